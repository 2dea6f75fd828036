package quality

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func CoverageGap() *command.Command {
	return &command.Command{
		Name: "coverage-gap", Operands: "[MODULE]", Summary: "List the measured functions and classes whose coverage is below a threshold",
		Details: "It needs scan-index --with-coverage, and MODULE or --all. What was not measured is counted in measurement, and is no gap.",
		Example: "--all --threshold 0.9", Result: new(gapResult), New: command.With[gapOptions],
	}
}

type gapOptions struct {
	all       bool
	threshold float64
}

func (o *gapOptions) Bind(f command.Flags) {
	bindAll(f, &o.all)
	o.threshold = 0.8
	f.Var((*shareValue)(&o.threshold), "threshold", "the `SHARE` of statements, from 0 to 1, that is enough")
}

type shareValue float64

func (v *shareValue) String() string { return strconv.FormatFloat(float64(*v), 'f', -1, 64) }

func (v *shareValue) Type() string { return "float" }

func (v *shareValue) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if isShare := number >= 0 && number <= 1; err != nil || !isShare {
		return errors.New("expected a number from 0 to 1, such as 0.8")
	}
	*v = shareValue(number)
	return nil
}

type gapResult struct {
	command.Versioned
	Gaps        []gapRow    `json:"coverage_gap"`
	Total       int         `json:"total"`
	Threshold   float64     `json:"threshold"`
	Measurement Measurement `json:"measurement"`
	Selection   Selection   `json:"selection"`
	view.Assessment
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

func (o *gapOptions) Run(v *view.View, operands []string) (command.Result, error) {
	c := view.FromSyntax("line-coverage-gap")
	modules, selection, err := selectModules(v, operands, o.all, &c)
	if err != nil {
		return nil, err
	}
	report, err := analysis.Coverage(v)
	if err != nil {
		return nil, err
	}
	result := &gapResult{Gaps: []gapRow{}, Threshold: o.threshold, Selection: selection, Module: onlyModule(v, operands, modules)}
	for _, module := range modules {
		rows, summary := coverageRows(v, report, module), v.Summary(module)
		result.Measurement.add(summary.Path, rows)
		for _, row := range rows {
			if row.Share != nil && *row.Share < o.threshold {
				result.Gaps = append(result.Gaps, gapRow{
					summary.Name, row.QualifiedName, row.Type, *row.Share, rounded(o.threshold - *row.Share), row.StartLine, row.EndLine, summary.Path, row.Stale, row.figure(),
				})
			}
		}
	}
	slices.SortStableFunc(result.Gaps, func(a, b gapRow) int {
		return cmp.Or(cmp.Compare(b.Gap, a.Gap), cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	result.Measurement.conclude(&c)
	result.Total, result.Assessment = len(result.Gaps), v.Assess(c)
	return result, nil
}

func (r *gapResult) Rows() render.Rows { return command.RowsOf(r.Gaps).Under("coverage_gap") }

func (r *gapResult) Text(t *render.Text) {
	t.IfNone(len(r.Gaps), "nothing that was measured is below the threshold")
	for _, row := range r.Gaps {
		t.RankedSite(row.Path, row.StartLine, row.QualifiedName+" "+row.figure)
	}
}
