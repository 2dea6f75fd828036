package query

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func coverageGapCommand() *Command {
	return &Command{
		Name: "coverage-gap", Operands: "[MODULE]", Summary: "List the measured functions and classes whose coverage is below a threshold",
		Details: "It needs scan-index --with-coverage, and MODULE or --all. What was not measured is counted in measurement, and is no gap.",
		Example: "--all --threshold 0.9", Result: new(gapResult), run: runCoverageGap,
		flags: []flag{allFlag, func(set *pflag.FlagSet, r *Request) {
			r.threshold = 0.8
			set.Var((*shareValue)(&r.threshold), "threshold", "the `SHARE` of statements, from 0 to 1, that is enough")
		}},
	}
}

type shareValue float64

func (v *shareValue) String() string { return strconv.FormatFloat(float64(*v), 'f', -1, 64) }
func (v *shareValue) Type() string   { return "float" }

func (v *shareValue) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if isShare := number >= 0 && number <= 1; err != nil || !isShare {
		return errors.New("expected a number from 0 to 1, such as 0.8")
	}
	*v = shareValue(number)
	return nil
}

type gapResult struct {
	versioned
	Gaps        []gapRow    `json:"coverage_gap"`
	Total       int         `json:"total"`
	Threshold   float64     `json:"threshold"`
	Measurement Measurement `json:"measurement"`
	Selection   Selection   `json:"selection"`
	covered
	Module string `json:"module,omitempty"`
}

type gapRow struct {
	Module        string           `json:"module"`
	QualifiedName string           `json:"qualified_name"`
	Type          facts.SymbolType `json:"type"`
	Share         float64          `json:"coverage_pct"`
	Gap           float64          `json:"gap"`
	StartLine     int              `json:"start_line"`
	EndLine       int              `json:"end_line"`
	Path          string           `json:"path"`
	Stale         bool             `json:"stale"`

	figure string
}

func runCoverageGap(s *Session, r *Request) (Result, error) {
	c := ofFlags("line-coverage-gap")
	modules, selection, err := s.selectModules(r, true, &c)
	if err != nil {
		return nil, err
	}
	report, err := s.measured()
	if err != nil {
		return nil, err
	}
	result := &gapResult{Gaps: []gapRow{}, Threshold: r.threshold, Selection: selection, Module: s.onlyModule(r, modules)}
	for _, module := range modules {
		rows, summary := s.coverageRows(report, module), s.summary(module)
		result.Measurement.add(summary.Path, rows)
		for _, row := range rows {
			if row.Share != nil && *row.Share < r.threshold {
				result.Gaps = append(result.Gaps, gapRow{
					summary.Name, row.QualifiedName, row.Type, *row.Share, rounded(r.threshold - *row.Share), row.StartLine, row.EndLine, summary.Path, row.Stale, row.figure(),
				})
			}
		}
	}
	slices.SortStableFunc(result.Gaps, func(a, b gapRow) int {
		return cmp.Or(cmp.Compare(b.Gap, a.Gap), cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	result.Measurement.settle(&c)
	result.Total, result.covered = len(result.Gaps), s.cover(c)
	return result, nil
}

func (r *gapResult) Rows() render.Rows { return rowsOf(r.Gaps).Under("coverage_gap") }

func (r *gapResult) Text(t *render.Text) {
	for _, row := range r.Gaps {
		t.Site(row.Path, row.StartLine, row.QualifiedName+" "+row.figure)
	}
}
