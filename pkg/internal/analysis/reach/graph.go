package reach

// Graph holds the edges between a project's nodes, and the helper nodes that were added to it.
type Graph struct {
	*Project
	Size  Node
	Edges []Edge
}

// NewGraph returns a graph with no edges.
func NewGraph(p *Project) Graph {
	return Graph{Project: p, Size: p.NodeCount()}
}

// AddNode adds a helper node.
func (g *Graph) AddNode() Node {
	g.Size++
	return g.Size - 1
}

func (g *Graph) isSymbol(n Node) bool { return n < g.NodeCount() }

// Connect adds an edge that has no gate and no line.
func (g *Graph) Connect(from, to Node, why EdgeKind) {
	g.AddEdge(from, to, NoNode, 0, why)
}

// AddEdge adds an edge that may have a gate and a line.
func (g *Graph) AddEdge(from, to, gate Node, line int, why EdgeKind) {
	g.Edges = append(g.Edges, Edge{from, to, gate, int32(line), why})
}
