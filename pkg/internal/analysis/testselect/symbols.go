package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

func (g *Graph) edgesIntoSymbol(n reach.Node, s *reach.Symbol) []reach.Edge {
	if s.Name == "" {
		return nil
	}
	edges := g.appendUsers(make([]reach.Edge, 0, len(s.OwnReaches)+len(s.Namesakes)+1), n, s)
	if g.mayBeRegistered(n, s) {
		edges = append(edges, g.registries()[n]...)
	}
	if gate := max(g.viewGate(n, s), g.tagGate(n, s)); gate != reach.NoNode {
		edges = g.gateDeclarations(edges, gate)
	}
	edges = g.appendTemplateUsers(g.appendRequests(edges, n), n, s)
	if why, isRun := g.whyRunUnnamed(n, s); isRun {
		edges = append(edges, reach.Edge{From: g.Enclosing(s), To: n, Gate: reach.NoNode, Kind: why})
	}
	if s.Kind != index.ClassTarget {
		return edges
	}
	for _, below := range s.Children {
		edges = append(edges, reach.Edge{From: g.NodeOf(below), To: n, Gate: reach.NoNode, Kind: reach.Inherits})
	}
	for _, base := range s.MRO {
		if g.Symbol(g.NodeOf(base)).SubclassesListed {
			edges = append(edges, reach.Edge{From: g.NodeOf(base), To: n, Gate: g.ImportNode(int(s.Module)), Kind: reach.Registers})
		}
	}
	return edges
}

// whyRunUnnamed says why a symbol, such as a special method or a class variable, may run wherever its class or module is in use.
func (g *Graph) whyRunUnnamed(n reach.Node, s *reach.Symbol) (why reach.EdgeKind, isRun bool) {
	switch module := int(s.Module); {
	case s.Kind == index.VariableTarget && s.Class == reach.NoNode:
		// If nothing reads the variable in "_ = register(Plugin)", the call is there for its effect.
		return reach.Registers, len(s.Uses) > 1 && !g.IsTest(module) && !g.IsUnderMainGuard(module, s.Line) && !g.IsUsed(n, nil) && g.callsOnImport(n)
	case s.Kind == index.VariableTarget, s.Kind == index.ClassTarget && s.Class != reach.NoNode && !g.IsTest(module):
		return reach.HasField, true
	case s.IsCalledImplicitly():
		return reach.HasSpecialMember, true
	}
	return reach.CalledByLibrary, s.Kind != index.ClassTarget && (s.Outside != nil || s.UnknownBase || s.CalledBy != "") && !frameworks.IsTestFunction(s.LastName())
}

func (g *Graph) callsOnImport(variable reach.Node) bool {
	return slices.ContainsFunc(g.Symbol(variable).Uses, func(group int) bool {
		_, calls := slices.BinarySearch(g.callersIn(group), variable)
		return calls
	})
}

// callersIn returns the sorted owners of a group's calls. They are kept, since thousands of variables may call one function.
func (g *Graph) callersIn(group int) []reach.Node {
	if known := g.callers[group].Load(); known != nil {
		return *known
	}
	var owners []reach.Node
	for use := range g.Group(group).Uses {
		if use.Role == facts.Calls {
			owners = append(owners, g.NodeOf(use.Owner))
		}
	}
	owners = lists.SortedSet(owners)
	g.callers[group].Store(&owners)
	return owners
}

// gateDeclarations rewrites the edges into a view or a template tag, so that declaring it does not count as running it.
// A hub joins uses of both kinds, so each of its uses gets an edge of its own.
func (g *Graph) gateDeclarations(edges []reach.Edge, gate reach.Node) (gated []reach.Edge) {
	for _, e := range edges {
		if e.From < g.firstHub || e.From >= g.firstListHub || e.Kind == reach.Escapes {
			if e.Kind != reach.MayUse {
				e.Gate = gate
			}
			gated = append(gated, e)
			continue
		}
		for use := range g.Group(int((e.From - g.firstHub) / hubKinds)).Uses {
			source := g.SourceOf(&use)
			if kind, counts := g.kindOf(source, &use); counts && kind == running {
				own := reach.Edge{From: source, To: e.To, Gate: g.gateOfUse(&use, gate), Line: int32(use.Line), Kind: e.Kind}
				if own.Gate != reach.NoNode {
					own.Kind = reach.ByConvention
				}
				gated = append(gated, own)
			}
		}
	}
	return gated
}
