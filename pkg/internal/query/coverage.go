package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/telemetry"
)

// measured returns the coverage that scan-index has loaded, after loading it again if its data file is newer. It is empty if there is none.
func (s *Session) measured() (*coverage.Report, error) {
	if s.coverage != nil {
		return s.coverage, nil
	}
	s.coverage = new(coverage.Report)
	for _, location := range index.Locations(s.tree.Path) {
		if location.IndexPath() != s.index.Path {
			continue
		}
		report := coverage.Load(location)
		if report != nil && report.IsOutdated() && !s.frozen {
			if _, err := s.rescan(telemetry.SelfHeal, "--with-coverage", report.Source); err != nil {
				s.coverage = nil
				return nil, err
			}
			report = coverage.Load(location)
		}
		s.coverage = cmp.Or(report, s.coverage)
	}
	return s.coverage, nil
}

type coverageRow struct {
	QualifiedName string           `json:"qualified_name"`
	Type          facts.SymbolType `json:"type"`
	// Share is null, like the counts, for what was not measured.
	Share      *float64 `json:"coverage_pct"`
	CoveredBy  []string `json:"covered_by"`
	StartLine  int      `json:"start_line"`
	EndLine    int      `json:"end_line"`
	Statements *int     `json:"statements"`
	Covered    *int     `json:"covered_statements"`
	Missing    []int    `json:"missing_lines"`
	// Stale is set if the file has changed since it was measured.
	Stale bool `json:"stale"`
}

func rounded(share float64) float64 { return math.Round(share*1e4) / 1e4 }

func (row *coverageRow) fill(report *coverage.Report, region *coverage.Region) {
	row.Statements, row.Covered, row.Share = &region.Statements, new(region.Statements-len(region.Missing)), new(1.0)
	if region.Statements > 0 {
		row.Share = new(rounded(float64(*row.Covered) / float64(region.Statements)))
	}
	if !row.Stale {
		row.Missing = orEmpty(region.Missing)
	}
	row.CoveredBy = orEmpty(contextsOf(report, region))
}

// contextsOf returns the tests that ran a region, without the phase that pytest-cov adds.
func contextsOf(report *coverage.Report, region *coverage.Region) (names []string) {
	for _, position := range region.Contexts {
		if position >= 0 && position < len(report.Contexts) && report.Contexts[position] != "" {
			name := report.Contexts[position]
			for _, phase := range []string{"|setup", "|run", "|teardown"} {
				name = strings.TrimSuffix(name, phase)
			}
			names = append(names, name)
		}
	}
	return sortedSet(names)
}

// coverageRows returns a row for each def and class of a module, those inside functions included while the measurement holds.
func (s *Session) coverageRows(report *coverage.Report, module int) (rows []coverageRow) {
	summary := s.summary(module)
	file, isMeasured := report.Files[summary.Path]
	isStale := isMeasured && (file.Hash != s.index.Snapshot.Files[summary.File].Hash || s.frozen && report.IsOutdated())
	byName := map[string][]*coverage.Region{}
	for i := range file.Regions {
		region := &file.Regions[i]
		if byName[region.Name] = append(byName[region.Name], region); region.Nested && !isStale {
			row := coverageRow{QualifiedName: region.Name, Type: region.Type, StartLine: region.StartLine, EndLine: region.EndLine}
			row.fill(report, region)
			rows = append(rows, row)
		}
	}
	for _, symbol := range s.module(module).Symbols {
		if symbol.Type == facts.Variable {
			continue
		}
		row := coverageRow{
			QualifiedName: symbol.QualifiedName, Type: symbol.Type, StartLine: symbol.StartLine, EndLine: symbol.EndLine, CoveredBy: []string{}, Missing: []int{}, Stale: isStale,
		}
		if regions := byName[symbol.QualifiedName]; len(regions) > 0 {
			row.fill(report, regions[0])
			byName[symbol.QualifiedName] = regions[1:]
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b coverageRow) int { return a.StartLine - b.StartLine })
	return rows
}

// Measurement says how much of what was asked about has figures.
type Measurement struct {
	Status          string   `json:"status"` // empty, unavailable, partial or available
	Symbols         int      `json:"symbols"`
	MeasuredSymbols int      `json:"measured_symbols"`
	StaleFiles      []string `json:"stale_files,omitempty"`
}

func (m *Measurement) add(path string, rows []coverageRow) {
	for _, row := range rows {
		if m.Symbols++; row.Share != nil {
			m.MeasuredSymbols++
		}
		if row.Stale && !slices.Contains(m.StaleFiles[max(len(m.StaleFiles)-1, 0):], path) {
			m.StaleFiles = append(m.StaleFiles, path)
		}
	}
}

// settle sets the status, and says what keeps the figures from being the whole truth.
func (m *Measurement) settle(c *certainty) {
	const measureAgain = "run the tests under coverage.py, then scan-index --with-coverage .coverage"
	switch {
	case m.Symbols == 0:
		m.Status = "empty"
	case m.MeasuredSymbols == 0:
		m.Status = "unavailable"
	case m.MeasuredSymbols < m.Symbols:
		m.Status = "partial"
	default:
		m.Status = "available"
	}
	if m.StaleFiles != nil {
		c.others = append(c.others, Remedy{"coverage_stale", joinSome(m.StaleFiles, 3) + " changed since it was measured; " + measureAgain})
	}
	if left := m.Symbols - m.MeasuredSymbols; left > 0 {
		c.others = append(c.others, Remedy{"unmeasured", "no coverage is loaded for " + strconv.Itoa(left) + " " + plural(left, "symbol") + "; " + measureAgain})
	}
}

func coverageCommand() *Command {
	return &Command{
		Name: "coverage", Operands: "TARGET", Summary: "Show how much of a function, class or module ran under coverage.py",
		Details: "It needs scan-index --with-coverage. coverage_pct is the share of statements, from 0 to 1, and null for what was not measured. " +
			"A symbol gives the keys from qualified_name to stale, and a module gives symbols.",
		Example: "shop.cart", Result: new(coverageResult), run: runCoverage,
	}
}

type coverageResult struct {
	versioned
	Module string `json:"module"`
	*coverageRow
	Symbols     []coverageRow `json:"symbols,omitzero"`
	Total       *int          `json:"total,omitempty"`
	Measurement Measurement   `json:"measurement"`
	Selection   *Selection    `json:"selection,omitempty"`
	covered
}

func runCoverage(s *Session, r *Request) (Result, error) {
	id, _, isModule, err := s.anyTarget(r.Operands[0])
	if err != nil {
		return nil, err
	}
	report, err := s.measured()
	if err != nil {
		return nil, err
	}
	result, c := &coverageResult{Module: s.summary(id.Module).Name}, ofFlags("line-coverage")
	rows := s.coverageRows(report, id.Module)
	if isModule || id.Position == index.ModuleCode {
		result.Symbols, result.Total, result.Selection = orEmpty(rows), new(len(rows)), &Selection{"exact-module", 1, false}
	} else {
		symbol := s.definition(id)
		if rows = slices.DeleteFunc(rows, func(row coverageRow) bool {
			return row.StartLine != symbol.StartLine || row.QualifiedName != symbol.QualifiedName
		}); len(rows) == 0 {
			return nil, NewFailure(process.Usage, "coverage needs a function, class or module", "")
		}
		result.coverageRow = &rows[0]
	}
	result.Measurement.add(s.summary(id.Module).Path, rows)
	result.Measurement.settle(&c)
	s.noteOwnFile(id.Module, &c)
	result.covered = s.cover(c)
	return result, nil
}

func (r *coverageResult) rows() []coverageRow {
	if r.coverageRow != nil {
		return []coverageRow{*r.coverageRow}
	}
	return r.Symbols
}

func (r *coverageResult) Rows() render.Rows { return rowsOf(r.rows()).Under("symbols") }

func (row *coverageRow) figure() string {
	if row.Share == nil {
		return "unmeasured"
	}
	text := strconv.Itoa(*row.Covered) + "/" + strconv.Itoa(*row.Statements)
	if row.Stale {
		text += " (stale)"
	}
	return text
}

func (r *coverageResult) Text(t *render.Text) {
	for _, row := range r.rows() {
		t.Line("%d-%d %s %s", row.StartLine, row.EndLine, row.QualifiedName, row.figure())
	}
}
