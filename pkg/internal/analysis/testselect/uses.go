package testselect

import (
	"iter"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// hubKind is what some uses of a group do with its targets. A group has a hub for each kind, and so has a list of namesakes.
type hubKind = reach.Node

const (
	running hubKind = iota
	mocking
	// inspecting is for a use such as "f.__doc__" or "isinstance(x, C)", which runs neither f nor C.
	inspecting
	// labelling is the same at module level, where such a use of a function only copies its docstring or name.
	labelling
	// loading is only for a list. It stands for those of its groups that may load the module of a target.
	loading
	hubKinds
)

// hubEdges holds the edges into each hub of a group.
type hubEdges [loading][]reach.Edge

func (g *Graph) hubOf(group int32, kind hubKind) reach.Node {
	return g.firstHub + reach.Node(group)*hubKinds + kind
}

func (g *Graph) listHubOf(list int32, kind hubKind) reach.Node {
	return g.firstListHub + reach.Node(list)*hubKinds + kind
}

func (g *Graph) hubEdgesOf(group int) *hubEdges {
	if known := g.hubs[group].Load(); known != nil {
		return known
	}
	hubs := new(hubEdges)
	for use := range g.Group(group).Uses {
		source := g.SourceOf(&use)
		if kind, counts := g.kindOf(source, &use); counts && (hubs[kind] == nil || hubs[kind][len(hubs[kind])-1].From != source) {
			hubs[kind] = append(hubs[kind], reach.Edge{From: source, To: g.hubOf(int32(group), kind), Gate: reach.NoNode, Line: int32(use.Line), Kind: reach.Uses})
		}
	}
	g.hubs[group].Store(hubs)
	return hubs
}

func (g *Graph) isUsedFor(group int32, kind hubKind) bool {
	return g.hubEdgesOf(int(group))[kind] != nil
}

func (g *Graph) kindOf(source reach.Node, use *index.Use) (kind hubKind, counts bool) {
	switch use.Role {
	case facts.RequestsFixture: // a test's fixtures depend on where it is collected, so connectTests adds these edges
		return running, !g.suite.resolvesRequestsOf(source)
	case facts.Annotates:
		return running, g.readsAnnotations(source, use)
	case facts.Mocks:
		return mocking, true
	case facts.Inspects:
		if g.Symbol(source).Name == "" {
			return labelling, true
		}
		return inspecting, true
	}
	return running, reach.MayRun(use.Role)
}

// readsAnnotations reports whether a library may act on an annotation at run time, as Pydantic and FastAPI do.
// It may in a subclass of a library's class, in a global variable and in the header of a decorated function.
func (g *Graph) readsAnnotations(source reach.Node, use *index.Use) bool {
	s := g.Symbol(source)
	if s.Kind == index.VariableTarget && s.Class != reach.NoNode {
		source = s.Class
	}
	if g.Symbol(source).Kind == index.ClassTarget {
		return g.Symbol(source).UnknownBase || g.HasOutsideBase(source, reach.IsThirdParty)
	}
	return !use.InBody && (s.Kind == index.VariableTarget || s.Decorator > 0)
}

// hubsFor yields the hubs of one kind that have a symbol as a target, each with the way that it was found.
func (g *Graph) hubsFor(s *reach.Symbol, kind hubKind) iter.Seq2[reach.Node, facts.How] {
	return func(yield func(reach.Node, facts.How) bool) {
		for _, group := range s.OwnReaches {
			if g.isUsedFor(group.Number, kind) && !yield(g.hubOf(group.Number, kind), group.How) {
				return
			}
		}
		for _, list := range s.Namesakes {
			if !yield(g.listHubOf(list.Number, kind), list.How) {
				return
			}
		}
	}
}

func (g *Graph) edgesIntoList(hub reach.Node) (edges []reach.Edge) {
	list, kind := int((hub-g.firstListHub)/hubKinds), (hub-g.firstListHub)%hubKinds
	for _, group := range g.Reader.Namesakes(list).Groups {
		from := kind
		if kind == loading {
			from = running
		}
		if (kind != loading || g.Group(group).MayLoad) && g.isUsedFor(int32(group), from) {
			edges = append(edges, reach.Edge{From: g.hubOf(int32(group), from), To: hub, Gate: reach.NoNode, Kind: reach.MayUse})
		}
	}
	return edges
}

// appendUsers appends the edges from the uses that run or read a symbol.
func (g *Graph) appendUsers(edges []reach.Edge, n reach.Node, s *reach.Symbol) []reach.Edge {
	for hub, how := range g.hubsFor(s, running) {
		// In "apply(f)", the edge to f starts at the code that passes it. An edge from the call inside apply
		// would lead every caller of apply to every callback.
		if how != facts.ByValue || s.IsCalledImplicitly() {
			edges = append(edges, g.edgeTo(hub, n, how))
		}
	}
	if !isRunByInspection(s) {
		return edges
	}
	for _, kind := range [...]hubKind{inspecting, labelling} {
		for hub, how := range g.hubsFor(s, kind) {
			edges = append(edges, g.edgeTo(hub, n, how))
		}
	}
	return edges
}

func isRunByInspection(s *reach.Symbol) bool {
	return s.Kind == index.VariableTarget || s.Kind == index.PropertyTarget
}

// inspectorsOf returns the hubs that look at a symbol without running it. They count only where that symbol is what changed.
func (g *Graph) inspectorsOf(s *reach.Symbol) (hubs []reach.Node) {
	if isRunByInspection(s) {
		return nil
	}
	kinds := []hubKind{inspecting}
	if s.Kind == index.ClassTarget {
		kinds = append(kinds, labelling)
	}
	for _, kind := range kinds {
		for hub, how := range g.hubsFor(s, kind) {
			if how.IsResolved() {
				hubs = append(hubs, hub)
			}
		}
	}
	return hubs
}

// mocksOf is inspectorsOf for the hubs that replace a symbol with a mock.
func (g *Graph) mocksOf(s *reach.Symbol) (hubs []reach.Node) {
	for _, group := range g.Reader.Reaches(s.SymbolUsage) {
		if g.isUsedFor(group.Number, mocking) {
			hubs = append(hubs, g.hubOf(group.Number, mocking))
		}
	}
	return hubs
}

// appendLoaders appends the edges from the uses that may load a module although nothing imports it by name.
func (g *Graph) appendLoaders(edges []reach.Edge, module int) []reach.Edge {
	var hubs []reach.Node
	for _, s := range g.SymbolsOf(module) {
		for _, group := range s.OwnReaches {
			if g.Group(int(group.Number)).MayLoad {
				hubs = append(hubs, g.hubOf(group.Number, running))
			}
		}
		for _, list := range s.Namesakes {
			hubs = append(hubs, g.listHubOf(list.Number, loading))
		}
	}
	for _, hub := range lists.SortedSet(hubs) {
		edges = append(edges, reach.Edge{From: hub, To: g.ImportNode(module), Gate: reach.NoNode, Kind: reach.MayImport})
	}
	return edges
}

func (g *Graph) edgeTo(hub, target reach.Node, how facts.How) reach.Edge {
	e := reach.Edge{From: hub, To: target, Gate: reach.NoNode, Kind: reach.KindOf(how)}
	if how != facts.ByName && how != facts.ByFramework {
		e.Gate = g.gateFor(target)
	}
	// Nothing runs in a module that is not loaded. A name or a string that leads to a symbol may load it, and a receiver cannot.
	if e.Gate == reach.NoNode && how != facts.ByName && how != facts.ByString && how != facts.ByFramework {
		e.Gate = g.ImportNode(g.ModuleOf(target))
	}
	return e
}

// gateFor returns a member's class if some code uses that. Any other class must get its instances in a way that
// the index cannot see, so its methods are not gated.
func (g *Graph) gateFor(member reach.Node) reach.Node {
	const notAsked, isGate, isNoGate = 0, 1, 2
	class := g.Symbol(member).Class
	if class == reach.NoNode {
		return reach.NoNode
	}
	answer := g.gates[class].Load()
	if answer == notAsked {
		if answer = isNoGate; g.Symbol(class).Kind == index.ClassTarget && g.IsUsed(class, nil) {
			answer = isGate
		}
		g.gates[class].Store(answer)
	}
	if answer == isNoGate {
		return reach.NoNode
	}
	return class
}
