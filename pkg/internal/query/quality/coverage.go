package quality

import (
	"math"
	"slices"
	"strconv"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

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
		row.Missing = lists.OrEmpty(region.Missing)
	}
	row.CoveredBy = lists.OrEmpty(analysis.ContextsOf(report, region))
}

// coverageRows returns a row for each def and class of a module, those inside functions included while the measurement holds.
func coverageRows(v *view.View, report *coverage.Report, module int) (rows []coverageRow) {
	summary := v.Summary(module)
	file, isMeasured := report.Files[summary.Path]
	isStale := isMeasured && (file.Hash != v.Index.Snapshot.Files[summary.File].Hash || v.IsFrozen() && report.IsOutdated())
	byName := map[string][]*coverage.Region{}
	for i := range file.Regions {
		region := &file.Regions[i]
		if byName[region.Name] = append(byName[region.Name], region); region.Nested && !isStale {
			row := coverageRow{QualifiedName: region.Name, Type: region.Type, StartLine: region.StartLine, EndLine: region.EndLine}
			row.fill(report, region)
			rows = append(rows, row)
		}
	}
	for _, symbol := range v.Module(module).Symbols {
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

// conclude sets the status, and reports in c what is unmeasured or stale.
func (m *Measurement) conclude(c *view.Completeness) {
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
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "coverage_stale", Remedy: english.JoinSome(m.StaleFiles, 3) + " changed since it was measured; " + measureAgain})
	}
	if left := m.Symbols - m.MeasuredSymbols; left > 0 {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "unmeasured", Remedy: "no coverage is loaded for " + strconv.Itoa(left) + " " + english.Plural(left, "symbol") + "; " + measureAgain})
	}
}

func Coverage() *command.Command {
	return &command.Command{
		Name: "coverage", Operands: "TARGET", Summary: "Show how much of a function, class or module ran under coverage.py",
		Details: "It needs scan-index --with-coverage. coverage_pct is the share of statements, from 0 to 1, and null for what was not measured. " +
			"A symbol gives the keys from qualified_name to stale, and a module gives symbols.",
		Example: "shop.cart", Result: new(coverageResult), New: command.WithoutFlags(runCoverage),
	}
}

type coverageResult struct {
	command.Versioned
	Module string `json:"module"`
	*coverageRow
	Symbols     []coverageRow `json:"symbols,omitzero"`
	Total       *int          `json:"total,omitempty"`
	Measurement Measurement   `json:"measurement"`
	Selection   *Selection    `json:"selection,omitempty"`
	view.Assessment
}

func runCoverage(v *view.View, operands []string) (command.Result, error) {
	id, _, isModule, err := v.ResolveSymbolOrModule(operands[0])
	if err != nil {
		return nil, err
	}
	report, err := analysis.Coverage(v)
	if err != nil {
		return nil, err
	}
	result, c := &coverageResult{Module: v.Summary(id.Module).Name}, view.FromSyntax("line-coverage")
	rows := coverageRows(v, report, id.Module)
	if isModule || id.Position == index.ModuleCode {
		result.Symbols, result.Total, result.Selection = lists.OrEmpty(rows), new(len(rows)), &Selection{"exact-module", 1, false}
	} else {
		symbol := v.Definition(id)
		if rows = slices.DeleteFunc(rows, func(row coverageRow) bool {
			return row.StartLine != symbol.StartLine || row.QualifiedName != symbol.QualifiedName
		}); len(rows) == 0 {
			return nil, view.NewFailure(process.Usage, "coverage needs a function, class or module", "")
		}
		result.coverageRow = &rows[0]
	}
	result.Measurement.add(v.Path(id.Module), rows)
	result.Measurement.conclude(&c)
	v.CheckOwnFile(id.Module, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *coverageResult) rows() []coverageRow {
	if r.coverageRow != nil {
		return []coverageRow{*r.coverageRow}
	}
	return r.Symbols
}

func (r *coverageResult) Rows() render.Rows { return command.RowsOf(r.rows()).Under("symbols") }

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
