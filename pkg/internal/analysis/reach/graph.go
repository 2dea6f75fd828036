package reach

import (
	"codemap/pkg/internal/index"
)

// Graph holds the edges between a project's nodes, and the helper nodes that were added to it.
type Graph struct {
	*Project
	Size  Node
	Edges []Edge
}

// NewGraph returns a graph with no edges.
func NewGraph(p *Project) Graph {
	return Graph{Project: p, Size: Node(len(p.Symbols)), Edges: make([]Edge, 0, 8*len(p.Symbols))}
}

// AddNode adds a helper node.
func (g *Graph) AddNode() Node {
	g.Size++
	return g.Size - 1
}

func (g *Graph) isSymbol(n Node) bool { return int(n) < len(g.Symbols) }

// Connect adds an edge that has no gate and no line.
func (g *Graph) Connect(from, to Node, why EdgeKind) {
	g.AddEdge(from, to, NoNode, 0, why)
}

// AddEdge adds an edge that may have a gate and a line.
func (g *Graph) AddEdge(from, to, gate Node, line int, why EdgeKind) {
	g.Edges = append(g.Edges, Edge{from, to, gate, int32(line), why})
}

// Hub is the node through which some uses of one group reach its targets. The zero value has no node yet.
type Hub struct{ Node, lastSource Node }

// ConnectUse adds an edge from a use to a hub. It reports whether that created the hub's node, whose targets the caller must then connect.
func (g *Graph) ConnectUse(h *Hub, source Node, line int) (isNew bool) {
	if isNew = h.Node == 0; isNew {
		h.Node, h.lastSource = g.AddNode(), NoNode
	}
	if source != h.lastSource {
		h.lastSource, g.Edges = source, append(g.Edges, Edge{source, h.Node, NoNode, int32(line), Uses})
	}
	return isNew
}

// FanOut connects hubs to the targets of their groups, by one rule.
// A use on an unknown receiver may mean every member of its name. Hubs with the same such list share one node for it.
type FanOut struct {
	*Graph
	connectTarget func(hub Node, target index.Target)
	lists         []Node
}

// NewFanOut returns a FanOut that calls connectTarget for each target.
func (g *Graph) NewFanOut(connectTarget func(hub Node, target index.Target)) FanOut {
	return FanOut{g, connectTarget, make([]Node, index.Count(g.Reader, index.NamesakeLists)+1)}
}

// ConnectTargets connects a hub to its group's targets.
func (f FanOut) ConnectTargets(hub Node, group *index.Group) {
	for target := range group.OwnTargets {
		f.connectTarget(hub, target)
	}
	if group.Namesakes == 0 {
		return
	}
	list := &f.lists[group.Namesakes]
	if *list == 0 {
		*list = f.AddNode()
		for _, target := range f.Reader.Namesakes(group.Namesakes).Targets {
			f.connectTarget(*list, target)
		}
	}
	f.Connect(hub, *list, MayUse)
}
