package modules

import (
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func ImportTypes() *command.Command {
	return &command.Command{
		Name: "import-types", Operands: "MODULE", Summary: "Sort a module's imports into standard library, third party and internal",
		Example: "shop.cart", Result: new(importTypesResult), TakesDraft: true, New: command.WithoutFlags(runImportTypes),
	}
}

type importTypesResult struct {
	command.Versioned
	Module     string                   `json:"module"`
	Stdlib     []string                 `json:"stdlib"`
	ThirdParty []string                 `json:"third_party"`
	Internal   []string                 `json:"internal"`
	Possible   []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment
}

type importTypeRow struct {
	Module   string `json:"module"`
	Group    string `json:"group"`
	Importer string `json:"importer"`
}

func runImportTypes(v *view.View, operands []string) (command.Result, error) {
	id, err := v.ModuleTarget(operands[0], false)
	if err != nil {
		return nil, err
	}
	result, groups := &importTypesResult{Module: v.Summary(id).Name}, map[string][]string{}
	for _, edge := range index.Get(v.Index, index.Imports, id) {
		if edge.Kind == facts.Dynamic {
			continue
		}
		if groups[edge.Group] = append(groups[edge.Group], edge.Module); edge.Possible != nil {
			result.Possible = append(result.Possible, command.NewPossibleImport(v, id, edge.Possible[0], edge.Line))
		}
	}
	result.Stdlib, result.ThirdParty, result.Internal = lists.SortedSet(groups["stdlib"]), lists.SortedSet(groups["third_party"]), lists.SortedSet(groups["internal"])
	c := view.FromImports("")
	v.CheckOwnFile(id, &c)
	result.Possible = command.CountPossibleImports(result.Possible, "possible_imports", &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *importTypesResult) rows() (rows []importTypeRow) {
	for i, names := range [][]string{r.Stdlib, r.ThirdParty, r.Internal} {
		for _, name := range names {
			rows = append(rows, importTypeRow{name, []string{"stdlib", "third_party", "internal"}[i], r.Module})
		}
	}
	return rows
}

func (r *importTypesResult) Rows() render.Rows {
	return command.RowsOf(r.rows()).Under("stdlib", "third_party", "internal")
}

func (r *importTypesResult) Text(t *render.Text) {
	t.IfNone(len(r.rows()), "no imports")
	for _, row := range r.rows() {
		t.Line("%s %s", row.Group, row.Module)
	}
	command.WritePossibleImports(t, r.Possible)
}
