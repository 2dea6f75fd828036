package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/parallel"
)

// slot numbers the nodes that have been explored. Slot 0 stands for all others, and no file reaches it.
type slot int32

// explored is the part of the graph that has been built. If it holds a node, it also holds the start and the gate of every
// edge into that node. So its file sets do not change when more is explored later.
type explored struct {
	slots []slot         // by node
	in    [][]reach.Edge // by slot
	// files holds the test files that reach each node.
	files fileSets
}

func (g *Graph) startExploring() {
	g.slots, g.in = make([]slot, g.Size), make([][]reach.Edge, 1)
	g.files = newFileSets(g.numberFiles(), 1)
}

// explore builds all that leads to some nodes, a level at a time and on all cores.
func (g *Graph) explore(starts ...reach.Node) {
	firstNew := slot(len(g.in))
	var nodes []reach.Node // by slot, from firstNew
	add := func(n reach.Node) {
		if n != reach.NoNode && g.slots[n] == 0 {
			g.slots[n], nodes = firstNew+slot(len(nodes)), append(nodes, n)
		}
	}
	for _, n := range starts {
		add(n)
	}
	for done := 0; done < len(nodes); {
		level := nodes[done:]
		g.in = slices.Grow(g.in, len(level))[:len(g.in)+len(level)]
		found := g.in[len(g.in)-len(level):]
		parallel.Each(len(level), func(i int) { found[i] = g.edgesInto(level[i]) })
		for _, edges := range found {
			for i := range edges {
				add(edges[i].From)
				add(edges[i].Gate)
			}
		}
		done += len(level)
	}
	g.fillFiles(firstNew, nodes)
}

// postorder returns the slots from first on. Outside cycles, each comes after those that lead to it.
func (g *Graph) postorder(first slot) []slot {
	type frame struct {
		slot
		left []reach.Edge
	}
	count := len(g.in) - int(first)
	order, isSeen, stack := make([]slot, 0, count), make([]bool, count), []frame(nil)
	enter := func(s slot) {
		if s >= first && !isSeen[s-first] {
			isSeen[s-first], stack = true, append(stack, frame{s, g.in[s]})
		}
	}
	for start := first; int(start) < len(g.in); start++ {
		for enter(start); len(stack) > 0; {
			if top := &stack[len(stack)-1]; len(top.left) > 0 {
				from := top.left[0].From
				top.left = top.left[1:]
				enter(g.slots[from])
			} else {
				order, stack = append(order, top.slot), stack[:len(stack)-1]
			}
		}
	}
	return order
}
