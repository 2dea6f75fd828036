package testselect

import (
	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Graph says what each test may run.
//
// A class's node is reached when the class is in use. It is the gate of each call to one of its methods
// through a receiver, since a method cannot run in a test that never gets an instance.
type Graph struct {
	reach.Graph
	suite     *Suite
	firstTest reach.Node
	// unknownProgram stands for whatever a test's Python subprocess runs, where that could not be worked out.
	unknownProgram reach.Node
	// These hubs lead to a symbol without running it, so they count only where that symbol is what changed.
	mockedBy, inspectedBy map[reach.Node][]reach.Node

	// isGate marks the classes that some code uses. Any other class must get its instances in a way that
	// the index cannot see, so its methods are not gated.
	isGate []bool

	in reach.EdgeIndex
	// files holds, for each node, the test files that reach it.
	files fileSets
	bitOf map[int]int // by module
}

// New builds the graph of a suite.
func New(suite *Suite) *Graph {
	g := &Graph{Graph: reach.NewGraph(suite.Project), suite: suite, mockedBy: map[reach.Node][]reach.Node{}, inspectedBy: map[reach.Node][]reach.Node{}}
	g.ConnectModules(index.Load | index.Lazy | index.Dynamic)
	g.connectUses()
	g.connectRegistries()
	g.ConnectFileNames()
	g.unknownProgram = g.AddNode()
	for m := range g.Modules {
		for n, s := range g.SymbolsOf(m) {
			g.connectSymbol(n, s)
		}
		for _, spawn := range g.Runtimes[m].Spawns {
			if spawn.Kind == facts.RunsUnknown && g.IsTest(m) {
				g.AddEdge(g.Spawner(m, spawn), g.unknownProgram, reach.NoNode, spawn.Line, reach.MaySpawn)
			}
		}
	}
	g.connectTests()
	g.in = g.IndexBy(reach.ByTo)
	g.propagateFiles()
	return g
}

func (g *Graph) connectUses() {
	g.isGate = make([]bool, len(g.Symbols))
	for n := range g.Symbols {
		g.isGate[n] = g.Symbols[n].Kind == index.ClassTarget && g.IsUsed(reach.Node(n), nil)
	}
	run := g.NewFanOut(g.connectTarget)
	load := g.NewFanOut(func(hub reach.Node, target index.Target) {
		g.Connect(hub, g.ImportNode(target.Module), reach.MayImport)
	})
	inspect := g.NewFanOut(func(hub reach.Node, target index.Target) { g.connectInspected(hub, target, true) })
	label := g.NewFanOut(func(hub reach.Node, target index.Target) { g.connectInspected(hub, target, false) })
	for _, group := range g.Groups {
		var running, mocking, inspecting, labelling reach.Hub
		for use := range group.Uses {
			switch source := g.SourceOf(&use); {
			case use.Role == facts.RequestsFixture && g.suite.resolvesRequestsOf(source):
				// A test's fixtures depend on where it is collected, so connectTests adds these edges.
			case reach.MayRun(use.Role) || use.Role == facts.Annotates && g.readsAnnotations(source, &use):
				if g.ConnectUse(&running, source, use.Line) {
					run.ConnectTargets(running.Node, group)
					if group.MayLoad {
						load.ConnectTargets(running.Node, group)
					}
				}
			case use.Role == facts.Mocks && g.ConnectUse(&mocking, source, use.Line):
				for target := range g.Reader.Targets(group) {
					g.mockedBy[g.NodeOf(target.SymbolID)] = append(g.mockedBy[g.NodeOf(target.SymbolID)], mocking.Node)
				}
			case use.Role == facts.Inspects && g.Symbols[source].Name != "" && g.ConnectUse(&inspecting, source, use.Line):
				inspect.ConnectTargets(inspecting.Node, group)
			case use.Role == facts.Inspects && g.Symbols[source].Name == "" && g.ConnectUse(&labelling, source, use.Line):
				label.ConnectTargets(labelling.Node, group)
			}
		}
	}
}

// connectInspected handles a use such as "f.__doc__" or "isinstance(x, C)", which runs neither f nor C.
// At module level, such a use of a function only copies its docstring or name, so withFunctions is false there.
func (g *Graph) connectInspected(hub reach.Node, target index.Target, withFunctions bool) {
	switch n := g.NodeOf(target.SymbolID); {
	case target.Kind == index.VariableTarget || target.Kind == index.PropertyTarget:
		g.Edges = append(g.Edges, g.edgeTo(hub, target))
	case target.How.IsResolved() && (withFunctions || target.Kind == index.ClassTarget):
		g.inspectedBy[n] = append(g.inspectedBy[n], hub)
	}
}

// readsAnnotations reports whether a library may act on an annotation at run time, as Pydantic and FastAPI do.
// It may in a subclass of a library's class, in a global variable and in the header of a decorated function.
func (g *Graph) readsAnnotations(source reach.Node, use *index.Use) bool {
	s := &g.Symbols[source]
	if s.Kind == index.VariableTarget && s.Class != reach.NoNode {
		source = s.Class
	}
	if g.Symbols[source].Kind == index.ClassTarget {
		return g.Symbols[source].UnknownBase || g.HasOutsideBase(source, reach.IsThirdParty)
	}
	return !use.InBody && (s.Kind == index.VariableTarget || s.Decorator > 0)
}

func (g *Graph) connectTarget(hub reach.Node, target index.Target) {
	// In "apply(f)", the edge to f starts at the code that passes it. An edge from the call inside apply
	// would lead every caller of apply to every callback.
	if target.How != facts.ByValue || g.Symbols[g.NodeOf(target.SymbolID)].IsCalledImplicitly() {
		g.Edges = append(g.Edges, g.edgeTo(hub, target))
	}
}

func (g *Graph) edgeTo(hub reach.Node, target index.Target) reach.Edge {
	e := reach.Edge{From: hub, To: g.NodeOf(target.SymbolID), Gate: reach.NoNode, Kind: reach.KindOf(target.How)}
	if target.How != facts.ByName && target.How != facts.ByString && target.How != facts.ByFramework {
		e.Gate = g.gateFor(e.To)
	}
	return e
}

func (g *Graph) gateFor(member reach.Node) reach.Node {
	if class := g.Symbols[member].Class; class != reach.NoNode && g.isGate[class] {
		return class
	}
	return reach.NoNode
}

// connectSymbol adds the edges to code that runs without being named, such as special methods and class variables.
func (g *Graph) connectSymbol(n reach.Node, s *reach.Symbol) {
	switch {
	case s.Kind == index.VariableTarget && s.Class == reach.NoNode:
		// If nothing reads the variable in "_ = register(Plugin)", the call is there for its effect.
		if len(s.Uses) > 1 && !g.IsUsed(n, nil) && !g.IsUnderMainGuard(int(s.Module), s.Line) && !g.IsTest(int(s.Module)) && g.callsOnImport(n) {
			g.Connect(g.Enclosing(s), n, reach.Registers)
		}
	case s.Kind == index.VariableTarget, s.Kind == index.ClassTarget && s.Class != reach.NoNode && !g.IsTest(int(s.Module)):
		g.Connect(s.Class, n, reach.HasField)
	case s.IsCalledImplicitly():
		g.Connect(g.Enclosing(s), n, reach.HasSpecialMember)
	case s.Kind != index.ClassTarget && (s.Outside != nil || s.UnknownBase || s.CalledBy != "") && !frameworks.IsTestFunction(s.LastName()):
		g.Connect(g.Enclosing(s), n, reach.CalledByLibrary)
	}
	if s.Kind != index.ClassTarget {
		return
	}
	for _, member := range g.ExposedMembers(n) {
		g.Connect(n, member, reach.CalledByLibrary)
	}
	for _, above := range s.Parents {
		g.Connect(n, g.NodeOf(above), reach.Inherits)
	}
	for _, base := range g.MRO(n)[1:] {
		if g.Symbols[base].SubclassesListed {
			g.AddEdge(base, n, g.ImportNode(int(s.Module)), 0, reach.Registers)
		}
	}
}

func (g *Graph) callsOnImport(variable reach.Node) bool {
	for _, number := range g.Symbols[variable].Uses {
		for use := range g.Groups[number].Uses {
			if use.Role == facts.Calls && g.NodeOf(use.Owner) == variable {
				return true
			}
		}
	}
	return false
}
