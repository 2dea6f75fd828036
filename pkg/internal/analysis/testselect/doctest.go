package testselect

import (
	"strings"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/python/pyname"
)

// guessExamples returns what a module's doctests may run. Their code is not indexed, so that is whatever has one of their names.
func (s *Suite) guessExamples(module int) (guesses []reach.Node) {
	for word := range strings.FieldsSeq(s.Runtimes[module].Collected.ExampleWords) {
		for _, n := range s.nodesByName()[word] {
			if m := s.ModuleOf(n); m == module || !s.Runtimes[m].IsTestFile() {
				guesses = append(guesses, n)
			}
		}
	}
	return guesses
}

// findNodesByName lists symbols and modules by their last name, and also by each name that they are imported under.
func (s *Suite) findNodesByName() map[string][]reach.Node {
	byName := map[string][]reach.Node{}
	for m, module := range s.Modules {
		byName[pyname.Last(module.Name)] = append(byName[pyname.Last(module.Name)], s.ImportNode(m))
		for n, symbol := range s.SymbolsOf(m) {
			byName[symbol.LastName()] = append(byName[symbol.LastName()], n)
		}
		for _, global := range s.Globals(m) {
			if global.Name != s.Symbol(global.Target).LastName() {
				byName[global.Name] = appendNew(byName[global.Name], global.Target)
			}
		}
	}
	return byName
}
