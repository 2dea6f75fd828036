package callchain

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/view"
)

// Where no chain of resolved calls exists, a few steps may be possible calls. Almost any two functions are joined by
// those, so one is taken only if its receiver fits or few methods have its name.
const (
	mostGuesses = 4
	// mostNamesakes is the most symbols that a guessed call may mean.
	mostNamesakes = 200
	// mostFamilies is the most unrelated methods that it may mean, unless its receiver fits.
	mostFamilies = 4
)

// costOfGuess rates a possible call by its receiver, and by how many unrelated methods have its name. It is 0 for a resolved one.
func (g *graph) costOfGuess(site view.Site) (cost int, isWorthIt bool) {
	if site.Target.How != facts.Possibly {
		return 0, true
	}
	doubt, families := g.ranker.Judge(site), g.countFamilies(site.Group.Namesakes)
	if !g.speaksOfSubclass(view.CallerOf(site.Use), site.Target.SymbolID) {
		cost = plainCost
	}
	switch {
	case site.Role == facts.CallsImplicitly || doubt.IsUnlikely || doubt.HasWrongArguments:
		return 0, false
	case doubt.HasFittingReceiver:
		return cost + min(families, mostFamilies)*plainCost/2, true
	case site.Role != facts.Calls:
		return cost + 2*plainCost, families == 1
	}
	isBuiltinMethod := slices.ContainsFunc([]string{"builtins.dict", "builtins.list", "builtins.set", "builtins.str"}, func(class string) bool {
		return stdlib.MayDefine(class, site.Name)
	})
	return cost + (1+families)*plainCost, families <= mostFamilies && !isBuiltinMethod
}

// speaksOfSubclass reports whether a function has a word that tells an override's class from its base, as the Insert of
// InsertCompiler does. It then more likely calls that override. A method that overrides nothing needs no such sign.
func (g *graph) speaksOfSubclass(function, method index.SymbolID) bool {
	overridden, lines := g.Usage(method).Parents, g.File(function.Module).Lines
	if len(overridden) == 0 || lines == nil || function.Position == index.ModuleCode {
		return true
	}
	symbol := g.Definition(function)
	source, base := strings.ToLower(lines.Slice(symbol.StartLine, symbol.EndLine)), g.QualifiedName(overridden[0])
	return slices.ContainsFunc(pyname.CamelWords(pyname.Parent(g.QualifiedName(method))), func(word string) bool {
		return !strings.Contains(base, word) && strings.Contains(source, strings.ToLower(word))
	})
}

// countFamilies counts the namesakes outside tests that override nothing of the project.
func (g *graph) countFamilies(list int) int {
	if _, isKnown := g.families[list]; !isKnown {
		g.families[list] = len(slices.DeleteFunc(slices.Clone(g.Index.Namesakes(list).Targets), func(target index.Target) bool {
			return g.isTest(target.SymbolID) || target.Kind != index.ClassTarget && len(g.Usage(target.SymbolID).Parents) > 0
		}))
	}
	return g.families[list]
}
