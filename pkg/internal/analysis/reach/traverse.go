package reach

import (
	"codemap/pkg/internal/index"
)

// EdgeIndex lists the edges of a graph by one of their nodes.
type EdgeIndex struct {
	ends  []int32 // by node, after a leading 0
	edges []int32
}

// IndexBy indexes the edges by ByFrom, ByTo or ByGate. Edges that are added later are not in the index.
func (g *Graph) IndexBy(key func(*Edge) Node) EdgeIndex {
	x := EdgeIndex{ends: make([]int32, g.Size+2)}
	for i := range g.Edges {
		if n := key(&g.Edges[i]); n != NoNode {
			x.ends[n+2]++
		}
	}
	for n := 1; n < len(x.ends); n++ {
		x.ends[n] += x.ends[n-1]
	}
	x.edges = make([]int32, x.ends[len(x.ends)-1])
	for i := range g.Edges {
		if n := key(&g.Edges[i]); n != NoNode {
			x.edges[x.ends[n+1]] = int32(i)
			x.ends[n+1]++
		}
	}
	return x
}

// Of returns a node's edges, as positions in Graph.Edges. A node that was added later has none.
func (x *EdgeIndex) Of(n Node) []int32 {
	if int(n)+1 >= len(x.ends) {
		return nil
	}
	return x.edges[x.ends[n]:x.ends[n+1]]
}

// ByFrom is the key for the edges that leave a node.
func ByFrom(e *Edge) Node { return e.From }

// ByTo is the key for the edges that enter a node.
func ByTo(e *Edge) Node { return e.To }

// ByGate is the key for the edges that a node is the gate of.
func ByGate(e *Edge) Node { return e.Gate }

// Step is one symbol of a chain, and how it leads to the next. An import node or a main node is shown as its module.
type Step struct {
	ID     index.SymbolID
	Line   int // where it does so, or 0
	Reason string
	Unsure bool
	Kind   EdgeKind // of the last edge that leaves it
}

// Steps turns a path into a chain of symbols, without helper nodes.
// Of the edges between two symbols, the first unsure one gives the reason, or else the last one.
func (g *Graph) Steps(path []Edge, last Node) (steps []Step) {
	for _, e := range path {
		if g.isSymbol(e.From) {
			steps = append(steps, Step{ID: g.IDOf(e.From), Line: int(e.Line)})
		}
		if steps == nil {
			continue
		}
		steps[len(steps)-1].Kind = e.Kind
		if step := &steps[len(steps)-1]; !step.Unsure {
			step.Reason, step.Unsure = reasons[e.Kind], !e.Kind.IsSure()
		}
	}
	if g.isSymbol(last) {
		steps = append(steps, Step{ID: g.IDOf(last)})
	}
	return steps
}
