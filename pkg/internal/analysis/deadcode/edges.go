package deadcode

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// connectUses adds an edge for every use but definitions, imports and exports. It returns the libraries' decorators on each class.
func (g *Graph) connectUses() map[reach.Node][]string {
	decorators, targets := map[reach.Node][]string{}, g.newFanOut(g.connectTarget)
	loaded := g.newFanOut(func(from reach.Node, target index.Target) {
		g.Connect(from, g.NodeOf(target.SymbolID), reach.KindOf(target.How))
	})
	for number := range g.GroupCount() {
		group := g.Group(number)
		var h, loading hub
		for use := range group.Uses {
			if use.Role == facts.Defines || use.Role == facts.Imports || use.Role == facts.Exported {
				continue
			}
			source := g.SourceOf(&use)
			if s := g.Symbol(source); !use.InBody && s.Name != "" {
				if s.Kind == index.ClassTarget && use.Line < s.Line {
					decorators[source] = append(decorators[source], group.Outside...)
				}
				// A decorator, or the call in "def f(x=make())", runs on import even if f is never used.
				if s.Kind == index.VariableTarget || use.Role == facts.Calls || use.Role == facts.CallsValue || use.Line < s.Line {
					source = g.ImportNode(use.Owner.Module)
				}
			}
			// Such a use loads the target's module itself, by a computed name or by an import in text.
			if group.MayLoad || use.Role == facts.RunsText {
				if g.connectUse(&loading, source, use.Line) {
					loaded.connectTargets(loading.node, group)
				}
			} else if g.connectUse(&h, source, use.Line) {
				targets.connectTargets(h.node, group)
			}
		}
	}
	return decorators
}

func (g *Graph) connectTarget(from reach.Node, target index.Target) {
	e := reach.Edge{From: from, To: g.NodeOf(target.SymbolID), Gate: reach.NoNode, Kind: reach.KindOf(target.How)}
	// A possible target or an override counts only if its module is loaded.
	if !e.Kind.IsSure() || target.How == facts.ByOverride || target.How == facts.ByPattern || target.How == facts.ByConstructor {
		e.Gate = g.ImportNode(target.Module)
	}
	g.Edges = append(g.Edges, e)
}

// connectSymbol adds the edges that no use stands for: to a symbol that is called implicitly, and from a symbol to what it keeps alive.
func (g *Graph) connectSymbol(n reach.Node, s *reach.Symbol, decorators []string) {
	importNode := g.ImportNode(int(s.Module))
	g.Connect(n, importNode, reach.DefinedIn)
	switch {
	case s.Decorator > 0:
		g.Connect(g.Enclosing(s), n, reach.Registers)
	case s.IsCalledImplicitly():
		g.Connect(g.Enclosing(s), n, reach.HasSpecialMember)
	case s.Kind == index.FunctionTarget && frameworks.PytestMayCall(s.Name), s.Kind != index.ClassTarget && (s.Outside != nil || s.UnknownBase || s.CalledBy != ""):
		g.Connect(g.Enclosing(s), n, reach.CalledByLibrary)
	}
	for _, above := range s.Parents {
		if base := g.NodeOf(above); s.Kind != index.ClassTarget {
			g.Connect(n, base, reach.Overrides)
			g.AddEdge(base, n, s.Class, 0, reach.Overrides)
		}
	}
	if s.Kind != index.ClassTarget {
		return
	}
	for _, member := range g.ExposedMembers(n) {
		g.Connect(n, member, reach.CalledByLibrary)
	}
	// A metaclass may keep every class that it makes, and read whatever they hold.
	hasLibraryBase := s.UnknownBase || g.HasOutsideBase(n, func(base string) bool { return reach.IsThirdParty(base) && !frameworks.UsesFields(base) })
	if hasLibraryBase || s.HasCreationHook || slices.ContainsFunc(g.MRO(n)[1:], func(base reach.Node) bool { return g.Symbol(base).SubclassesListed }) {
		g.Connect(importNode, n, reach.Registers)
	}
	hasFields := hasLibraryBase || s.HasCreationHook || s.Decorator > 0 || slices.ContainsFunc(decorators, frameworks.UsesFields) ||
		g.HasOutsideBase(n, func(base string) bool {
			return !strings.HasPrefix(base, "builtins.") && !strings.HasPrefix(base, "abc.") && base != "typing.Generic"
		})
	for _, member := range s.Members {
		if m := g.Symbol(member); hasFields && (m.Kind == index.VariableTarget || m.Kind == index.ClassTarget) {
			g.Connect(n, member, reach.HasField)
			for _, option := range m.Members { // such as the options in an inner Meta class
				g.Connect(member, option, reach.HasField)
			}
		}
	}
}
