package testselect

import (
	"sync"
	"sync/atomic"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// Graph says what each test may run. Only the part that leads to what is asked about is ever built.
//
// A class's node is reached when the class is in use. It is the gate of each call to one of its methods
// through a receiver, since a method cannot run in a test that never gets an instance.
type Graph struct {
	// Graph has the edges that are few enough to be listed beforehand: those of modules, files and tests. listed has them by their end.
	reach.Graph
	listed reach.EdgeIndex

	suite     *Suite
	firstTest reach.Node
	bitOf     map[int]int // by module
	// unknownProgram stands for whatever a test's Python subprocess runs, where that could not be worked out.
	unknownProgram reach.Node
	// everyTest leads to what any test may use, such as the settings.
	everyTest reach.Node
	web
	templates

	// These helper nodes have a number whether or not they are needed. See hubOf, listHubOf and contentsOf.
	firstHub, firstListHub, firstContents reach.Node

	hubs       []atomic.Pointer[hubEdges]     // by group
	callers    []atomic.Pointer[[]reach.Node] // by group
	gates      []atomic.Int32                 // by class; see gateFor
	registries func() map[reach.Node][]reach.Edge

	explored
}

// New returns the graph of a suite.
func New(suite *Suite) *Graph {
	g := &Graph{Graph: reach.NewGraph(suite.Project), suite: suite}
	g.Edges = make([]reach.Edge, 0, 3*len(suite.Tests)+16*len(g.Modules))
	g.ConnectModules(index.Load | index.Lazy | index.Dynamic)
	g.connectTriggers()
	g.unknownProgram = g.AddNode()
	for m := range g.Modules {
		for _, spawn := range g.Runtimes[m].Spawns {
			if spawn.Kind == facts.RunsUnknown && g.IsTest(m) {
				g.AddEdge(g.Spawner(m, spawn), g.unknownProgram, reach.NoNode, spawn.Line, reach.MaySpawn)
			}
		}
	}
	g.connectConfigured()
	g.connectTests()
	g.listed = g.IndexBy(reach.ByTo)

	g.numberTemplates()
	g.firstHub = g.Size
	g.firstListHub = g.firstHub + reach.Node(g.GroupCount())*hubKinds
	g.firstContents = g.firstListHub + reach.Node(index.Count(g.Reader, index.NamesakeLists)+1)*hubKinds
	g.Size = g.firstContents + g.NodeCount()
	g.hubs, g.gates = make([]atomic.Pointer[hubEdges], g.GroupCount()), make([]atomic.Int32, g.NodeCount())
	g.callers = make([]atomic.Pointer[[]reach.Node], g.GroupCount())
	g.registries = sync.OnceValue(g.findRegistries)
	g.startExploring()
	return g
}

// edgesInto returns the edges that end at a node. It may be called from several goroutines.
func (g *Graph) edgesInto(n reach.Node) (edges []reach.Edge) {
	switch {
	case n >= g.firstContents:
		return g.registries()[n]
	case n >= g.firstListHub:
		return g.edgesIntoList(n)
	case n >= g.firstHub:
		return g.hubEdgesOf(int((n - g.firstHub) / hubKinds))[(n-g.firstHub)%hubKinds]
	case n >= g.firstFileName:
		return g.edgesIntoFileName(n)
	case n >= g.firstFile:
		return g.edgesIntoFile(n)
	}
	isSymbol := n < g.NodeCount() && n < g.ImportNode(g.ModuleOf(n))
	if isSymbol {
		edges = g.edgesIntoSymbol(n, g.Symbol(n))
	}
	for _, number := range g.listed.Of(n) {
		edges = append(edges, g.Edges[number])
	}
	if n < g.NodeCount() && n == g.ImportNode(g.ModuleOf(n)) {
		edges = g.appendTemplateUsers(g.appendLoaders(edges, g.ModuleOf(n)), n, g.Symbol(n))
	}
	return edges
}
