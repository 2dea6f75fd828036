package quality

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"
)

func bindAll(f command.Flags, all *bool) { f.Switch(all, "all", "take every module that is no test") }

// Selection says which modules an answer is about.
type Selection struct {
	Scope               string `json:"scope"`
	MatchedModules      int    `json:"matched_modules"`
	IncludesDescendants bool   `json:"includes_descendants"`
}

// selectModules returns the module that is named, or else, if all is set, every module but tests, stubs and notebooks.
func selectModules(v *view.View, operands []string, all bool, c *view.Completeness) (ids []int, _ Selection, _ error) {
	if len(operands) > 0 {
		id, err := v.ModuleTarget(operands[0], false)
		if err == nil {
			v.CheckOwnFile(id, c)
		}
		return []int{id}, Selection{"exact-module", 1, false}, err
	}
	if !all {
		return nil, Selection{}, view.NewFailure(process.Usage, "a module or --all is needed", "")
	}
	isWanted := func(id int) bool {
		return v.Summary(id).Entity != "test" && !strings.HasSuffix(v.Path(id), ".pyi") && !source.IsNotebook(v.Path(id))
	}
	ids, c.Unparsed = slices.DeleteFunc(v.ModuleIDs(), func(id int) bool { return !isWanted(id) }), v.Unparsed(isWanted, nil)
	v.CheckUnseenModules(c)
	return ids, Selection{"all-non-test-modules", len(ids), false}, nil
}

func onlyModule(v *view.View, operands []string, ids []int) string {
	if len(operands) == 0 {
		return ""
	}
	return v.Summary(ids[0]).Name
}

// publicSymbols yields each public function and class of some modules once, with all the rows that define it.
func publicSymbols(v *view.View, modules []int) func(func(index.SymbolID, []index.Symbol) bool) {
	return func(yield func(index.SymbolID, []index.Symbol) bool) {
		for _, module := range modules {
			symbols, rows := v.Module(module).Symbols, map[string][]index.Symbol{}
			for _, symbol := range symbols {
				rows[symbol.QualifiedName] = append(rows[symbol.QualifiedName], symbol)
			}
			for position, symbol := range symbols {
				own := rows[symbol.QualifiedName]
				delete(rows, symbol.QualifiedName)
				if own != nil && symbol.Type != facts.Variable && reach.IsPublic(symbol.QualifiedName) && !yield(index.SymbolID{Module: module, Position: position}, own) {
					return
				}
			}
		}
	}
}

// Uniques counts findings by qualified name alone, whichever module they are in.
type Uniques struct {
	UniqueTotal int               `json:"unique_total"`
	UniqueNames []string          `json:"unique_qualified_names"`
	Semantics   map[string]string `json:"count_semantics"`
}

func uniquesOf(names []string, total string) Uniques {
	names = lists.OrEmpty(lists.SortedSet(names))
	return Uniques{len(names), names, map[string]string{"total": total, "unique_total": "the same, with a qualified name that several modules have counted once"}}
}
