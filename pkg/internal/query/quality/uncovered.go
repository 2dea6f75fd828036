package quality

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Uncovered() *command.Command {
	return &command.Command{
		Name: "uncovered", Operands: "[MODULE]", Summary: "List the public functions and classes that no test calls or mocks directly",
		Details: "It needs MODULE or --all, and no coverage data. indirect marks those that a test may still reach through other code, or by a possible call.",
		Example: "--all --sort name", Result: new(uncoveredResult), New: command.With[uncoveredOptions],
	}
}

type uncoveredOptions struct {
	all  bool
	top  int
	sort string
}

func (o *uncoveredOptions) Bind(f command.Flags) {
	bindAll(f, &o.all)
	f.Top(&o.top, 20)
	o.sort = "loc"
	f.Var(&cmdline.Choice{Value: &o.sort, Words: []string{"loc", "name", "module"}}, "sort", "order by `KEY`: loc, name or module")
}

func (o *uncoveredOptions) Run(v *view.View, operands []string) (command.Result, error) {
	c := view.FromSyntax("public-api-only")
	modules, selection, err := selectModules(v, operands, o.all, &c)
	if err != nil {
		return nil, err
	}
	var rows []uncoveredRow
	var names, lastNames []string
	runs := analysis.TestGraph(v)
	for id := range publicSymbols(v, modules) {
		if counts := v.CountUsers(id); counts.InTests+counts.Mocks == 0 {
			symbol, module := v.Definition(id), v.Summary(id.Module)
			names, lastNames = append(names, symbol.QualifiedName), append(lastNames, symbol.Name)
			rows = append(rows, uncoveredRow{symbol.Name, module.Name, symbol.QualifiedName, symbol.EndLine - symbol.StartLine, 0, 0, runs.IsReached(id), module.Path, symbol.StartLine})
		}
	}
	slices.SortStableFunc(rows, func(a, b uncoveredRow) int {
		first := map[string]int{"loc": b.LOC - a.LOC, "name": cmp.Compare(a.QualifiedName, b.QualifiedName)}[o.sort]
		return cmp.Or(first, cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	c.Unparsed = append(c.Unparsed, v.Unparsed(func(id int) bool { return v.Summary(id).Entity == "test" && !slices.Contains(modules, id) }, view.Mentioning(lastNames...))...)
	v.CheckUnseenUses(&c, lastNames...)
	result := &uncoveredResult{Uncovered: lists.OrEmpty(rows[:min(o.top, len(rows))]), Selection: selection, Total: len(rows), Module: onlyModule(v, operands, modules)}
	result.Showing, result.Uniques, result.Assessment = len(result.Uncovered), uniquesOf(names, "public symbols with no resolved use or mock in a test module"), v.Assess(c)
	return result, nil
}

type uncoveredResult struct {
	command.Versioned
	Uncovered []uncoveredRow `json:"uncovered"`
	Selection Selection      `json:"selection"`
	Total     int            `json:"total"`
	Showing   int            `json:"showing"`
	Uniques
	view.Assessment
	Module string `json:"module,omitempty"`
}

func (r *uncoveredResult) Rows() render.Rows { return command.RowsOf(r.Uncovered).Under("uncovered") }

func (r *uncoveredResult) Text(t *render.Text) {
	t.IfNone(r.Total, "nothing public lacks a test")
	for _, row := range r.Uncovered {
		if row.Indirect {
			row.QualifiedName += "  [indirect]"
		}
		t.RankedSite(row.Path, row.StartLine, row.QualifiedName)
	}
	if t.FirstOf(r.Showing, r.Total); r.Showing < r.Total && !t.IsGrouped() {
		t.Verbatim("(%d of %d; --top shows more)", r.Showing, r.Total)
	}
}

type uncoveredRow struct {
	Name          string `json:"name"`
	Module        string `json:"module"`
	QualifiedName string `json:"qualified_name"`
	LOC           int    `json:"loc"`
	TestCallers   int    `json:"fn_rdep_test_count"`
	Mocks         int    `json:"mock_rdep_count"`
	Indirect      bool   `json:"indirect"`
	Path          string `json:"path"`
	StartLine     int    `json:"start_line"`
}
