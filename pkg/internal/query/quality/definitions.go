package quality

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// nameCounts holds, by module, how many rows have each qualified name.
type nameCounts map[int]map[string]int

// definitionOf is View.Definition for a command that asks about every symbol. That searches the module for later rows
// of the same name, which most symbols do not have.
func definitionOf(v *view.View, id index.SymbolID) *index.Symbol {
	known, _ := view.Derived(v, func() (*nameCounts, error) { return &nameCounts{}, nil })
	symbols, counts := v.Module(id.Module).Symbols, (*known)[id.Module]
	if counts == nil {
		counts = make(map[string]int, len(symbols))
		for i := range symbols {
			counts[symbols[i].QualifiedName]++
		}
		(*known)[id.Module] = counts
	}
	if symbol := &symbols[id.Position]; counts[symbol.QualifiedName] == 1 {
		return symbol
	}
	return v.Definition(id)
}
