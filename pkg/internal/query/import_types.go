package query

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func importTypesCommand() *Command {
	return &Command{
		Name: "import-types", Operands: "MODULE", Summary: "Sort a module's imports into standard library, third party and internal",
		Example: "shop.cart", Result: new(importTypesResult), run: runImportTypes,
	}
}

type importTypesResult struct {
	versioned
	Module     string           `json:"module"`
	Stdlib     []string         `json:"stdlib"`
	ThirdParty []string         `json:"third_party"`
	Internal   []string         `json:"internal"`
	Possible   []PossibleImport `json:"possible_imports,omitempty"`
	covered
}

type importTypeRow struct {
	Module   string `json:"module"`
	Group    string `json:"group"`
	Importer string `json:"importer"`
}

func runImportTypes(s *Session, r *Request) (Result, error) {
	id, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	result, groups := &importTypesResult{Module: s.summary(id).Name}, map[string][]string{}
	for _, edge := range index.Get(s.index, index.Imports, id) {
		if edge.Kind == facts.Dynamic {
			continue
		}
		if groups[edge.Group] = append(groups[edge.Group], edge.Module); edge.Possible != nil {
			result.Possible = append(result.Possible, s.possibleImport(id, edge.Possible[0], edge.Line))
		}
	}
	result.Stdlib, result.ThirdParty, result.Internal = sortedSet(groups["stdlib"]), sortedSet(groups["third_party"]), sortedSet(groups["internal"])
	c := ofImports("")
	s.noteOwnFile(id, &c)
	result.Possible = notePossible(result.Possible, "possible_imports", &c)
	result.covered = s.cover(c)
	return result, nil
}

// sortedSet sorts items and drops repeats. It never returns nil.

func (r *importTypesResult) rows() (rows []importTypeRow) {
	for i, names := range [][]string{r.Stdlib, r.ThirdParty, r.Internal} {
		for _, name := range names {
			rows = append(rows, importTypeRow{name, []string{"stdlib", "third_party", "internal"}[i], r.Module})
		}
	}
	return rows
}

func (r *importTypesResult) Rows() render.Rows {
	return rowsOf(r.rows()).Under("stdlib", "third_party", "internal")
}

func (r *importTypesResult) Text(t *render.Text) {
	for _, row := range r.rows() {
		t.Line("%s %s", row.Group, row.Module)
	}
	writePossible(t, r.Possible)
}
