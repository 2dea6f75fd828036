package quality

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Undocumented() *command.Command {
	return &command.Command{
		Name: "undocumented", Operands: "[MODULE]", Summary: "List the public functions and classes without a docstring",
		Details: "Without MODULE it takes every module that is no test. Overloads and a property's accessors need one docstring between them.",
		Example: "shop.cart", Result: new(undocumentedResult), New: command.With[undocumentedOptions],
	}
}

type undocumentedOptions struct {
	all bool
}

func (o *undocumentedOptions) Bind(f command.Flags) {
	bindAll(f, &o.all)
}

type undocumentedResult struct {
	command.Versioned
	Undocumented []undocumentedRow `json:"undocumented"`
	Total        int               `json:"total"`
	Uniques
	view.Assessment
	Module string `json:"module,omitempty"`
}

type undocumentedRow struct {
	Name          string           `json:"name"`
	QualifiedName string           `json:"qualified_name"`
	Module        string           `json:"module"`
	Type          facts.SymbolType `json:"type"`
	LOC           int              `json:"loc"`
	StartLine     int              `json:"start_line"`
	EndLine       int              `json:"end_line"`
	FirstLine     *string          `json:"docstring_first_line"` // always null
	Path          string           `json:"path"`
}

func (o *undocumentedOptions) Run(v *view.View, operands []string) (command.Result, error) {
	c := view.FromSyntax("public-api-only")
	modules, _, err := selectModules(v, operands, true, &c)
	if err != nil {
		return nil, err
	}
	result := &undocumentedResult{Undocumented: []undocumentedRow{}, Module: onlyModule(v, operands, modules)}
	var names []string
	for id, rows := range publicSymbols(v, modules) {
		if slices.ContainsFunc(rows, func(row index.Symbol) bool { return row.Documented }) {
			continue
		}
		symbol, module := v.Definition(id), v.Summary(id.Module)
		names, result.Undocumented = append(names, symbol.QualifiedName), append(result.Undocumented, undocumentedRow{
			symbol.Name, symbol.QualifiedName, module.Name, symbol.Type, symbol.EndLine - symbol.StartLine, symbol.StartLine, symbol.EndLine, nil, module.Path,
		})
	}
	slices.SortStableFunc(result.Undocumented, func(a, b undocumentedRow) int {
		return cmp.Or(b.LOC-a.LOC, cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	result.Total, result.Uniques, result.Assessment = len(names), uniquesOf(names, "public symbols without a docstring"), v.Assess(c)
	return result, nil
}

func (r *undocumentedResult) Rows() render.Rows {
	return command.RowsOf(r.Undocumented).Under("undocumented")
}

func (r *undocumentedResult) Text(t *render.Text) {
	t.IfNone(len(r.Undocumented), "nothing public lacks a docstring")
	for _, row := range r.Undocumented {
		t.RankedSite(row.Path, row.StartLine, string(row.Type)+" "+row.QualifiedName)
	}
}
