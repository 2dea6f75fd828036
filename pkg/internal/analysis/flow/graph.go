package flow

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// link is why one node leads to another.
type link uint8

// The links. Those from firstUnsure on stand for something that may or may not happen.
const (
	uses link = iota
	resolved
	imports
	derives
	requests
	prepares
	starts
	declares
	belongs

	mayReach
	mayImport
	callsItself
	calledByLibrary
	registered
	heldByClass
	byConvention
	mayStart

	firstUnsure = mayReach
)

var linkReasons = [...]string{
	uses: "uses", resolved: "uses", imports: "imports", derives: "derives from", requests: "asks for the fixture", prepares: "is set up by",
	starts: "runs in a subprocess", declares: "overrides or is overridden by", belongs: "is defined in",
	mayReach: "may use", mayImport: "may import", callsItself: "has the special member", calledByLibrary: "may have a library call",
	registered: "may register", heldByClass: "has the field", byConvention: "has a framework use", mayStart: "may run in a subprocess",
}

type edge struct {
	from, to, gate node
	line           int32 // in the file of from, or 0
	link           link
}

// graph holds edges between a project's nodes, and the nodes that it adds.
type graph struct {
	*Project
	size  node
	edges []edge
}

func newGraph(p *Project) graph {
	return graph{Project: p, size: node(len(p.symbols)), edges: make([]edge, 0, 8*len(p.symbols))}
}

func (g *graph) addNode() node {
	g.size++
	return g.size - 1
}

func (g *graph) isSymbol(n node) bool { return int(n) < len(g.symbols) }

func (g *graph) connect(from, to node, why link) {
	g.edges = append(g.edges, edge{from, to, noNode, 0, why})
}

// hub is the node through which some uses of one group reach its targets. It is made at first need.
type hub struct{ node, lastSource node }

// feed connects a use to a hub, and reports whether that made the hub.
func (g *graph) feed(h *hub, source node, line int) (isNew bool) {
	if isNew = h.node == 0; isNew {
		h.node, h.lastSource = g.addNode(), noNode
	}
	if source != h.lastSource {
		h.lastSource, g.edges = source, append(g.edges, edge{source, h.node, noNode, int32(line), uses})
	}
	return isNew
}

// fan connects hubs to their groups' targets in one way. All the hubs with one list of namesakes share a node for it.
type fan struct {
	*graph
	connectTarget func(hub node, target index.Target)
	lists         []node
}

func (g *graph) newFan(connectTarget func(hub node, target index.Target)) fan {
	return fan{g, connectTarget, make([]node, index.Count(g.reader, index.NamesakeLists)+1)}
}

func (f fan) open(hub node, group *index.Group) {
	for target := range group.OwnTargets {
		f.connectTarget(hub, target)
	}
	if group.Namesakes == 0 {
		return
	}
	list := &f.lists[group.Namesakes]
	if *list == 0 {
		*list = f.addNode()
		for _, target := range f.reader.Namesakes(group.Namesakes).Targets {
			f.connectTarget(*list, target)
		}
	}
	f.connect(hub, *list, mayReach)
}

func linkOf(how facts.How) link {
	if how.IsResolved() {
		return resolved
	}
	return mayReach
}

// connectModules adds what loading or running each module leads to, following some kinds of imports.
func (g *graph) connectModules(kinds index.Kinds) {
	for m := range g.Modules {
		loading, wiring := g.loading(m), &g.Wirings[m]
		g.connect(g.script(m), loading, belongs)
		if wiring.Parent > 0 {
			g.connect(loading, g.loading(wiring.Parent-1), imports)
		}
		for _, imported := range g.links[m] {
			if imported.Kinds()&kinds != 0 {
				g.connect(loading, g.loading(imported.ID()), imports)
			} else if imported.Possible()&kinds != 0 {
				g.connect(loading, g.loading(imported.ID()), mayImport)
			}
		}
		for _, named := range wiring.Named {
			g.connect(loading, g.loading(named), mayImport)
		}
		for _, spawn := range wiring.Spawns {
			g.connectSpawn(m, spawn)
		}
	}
}

func (g *graph) connectSpawn(module int, spawn index.Spawn) {
	if spawn.Target.Module < 0 {
		return
	}
	e := edge{g.spawner(module, spawn), g.script(spawn.Target.Module), noNode, int32(spawn.Line), starts}
	if spawn.Unsure {
		e.link = mayStart
	}
	switch spawn.Kind {
	case facts.RunsCommand:
		g.edges = append(g.edges, edge{e.from, g.node(spawn.Target), noNode, e.line, e.link})
		e.to = g.loading(spawn.Target.Module)
	case facts.RunsCode, facts.LoadsFile: // it may use whatever it imports
		e.to = g.loading(spawn.Target.Module)
		for _, global := range g.globals(spawn.Target.Module) {
			g.edges = append(g.edges, edge{e.from, global.target, noNode, e.line, mayStart})
		}
	}
	g.edges = append(g.edges, e)
}

func (g *graph) spawner(module int, spawn index.Spawn) node {
	return g.source(&index.Use{Owner: index.SymbolID{Module: module, Position: spawn.Owner}, Line: spawn.Line})
}

// edgeIndex lists edges by one of their nodes.
type edgeIndex struct {
	ends  []int32 // by node, after a leading 0
	edges []int32
}

func (g *graph) indexBy(key func(*edge) node) edgeIndex {
	x := edgeIndex{ends: make([]int32, g.size+2)}
	for i := range g.edges {
		if n := key(&g.edges[i]); n != noNode {
			x.ends[n+2]++
		}
	}
	for n := 1; n < len(x.ends); n++ {
		x.ends[n] += x.ends[n-1]
	}
	x.edges = make([]int32, x.ends[len(x.ends)-1])
	for i := range g.edges {
		if n := key(&g.edges[i]); n != noNode {
			x.edges[x.ends[n+1]] = int32(i)
			x.ends[n+1]++
		}
	}
	return x
}

func (x *edgeIndex) of(n node) []int32 { return x.edges[x.ends[n]:x.ends[n+1]] }

// usersFirst returns what some nodes lead to, each before those that it leads to unless they form a cycle: in reverse postorder.
func (g *graph) usersFirst(starts []node, out edgeIndex) (order []node) {
	type frame struct {
		node
		left []int32
	}
	isSeen, stack := make([]bool, g.size), []frame(nil)
	enter := func(n node) {
		if !isSeen[n] {
			isSeen[n], stack = true, append(stack, frame{n, out.of(n)})
		}
	}
	for _, start := range starts {
		for enter(start); len(stack) > 0; {
			if top := &stack[len(stack)-1]; len(top.left) > 0 {
				next := g.edges[top.left[0]].to
				top.left = top.left[1:]
				enter(next)
			} else {
				order, stack = append(order, top.node), stack[:len(stack)-1]
			}
		}
	}
	slices.Reverse(order)
	return order
}

func byFrom(e *edge) node { return e.from }
func byTo(e *edge) node   { return e.to }
func byGate(e *edge) node { return e.gate }

// Step is one symbol of a chain, and how it leads to the next. A module stands for its loading or its script.
type Step struct {
	ID     index.SymbolID
	Line   int // where it does so, or 0
	Reason string
	Unsure bool
}

// steps turns a path of edges into its symbols. What lies between two of them is told by the least sure link.
func (g *graph) steps(path []edge, last node) (steps []Step) {
	for _, e := range path {
		if g.isSymbol(e.from) {
			steps = append(steps, Step{ID: g.id(e.from), Line: int(e.line)})
		}
		if steps == nil {
			continue
		}
		if step := &steps[len(steps)-1]; !step.Unsure {
			step.Reason, step.Unsure = linkReasons[e.link], e.link >= firstUnsure
		}
	}
	if g.isSymbol(last) {
		steps = append(steps, Step{ID: g.id(last)})
	}
	return steps
}
