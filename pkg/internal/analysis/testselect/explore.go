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
	// sources has an item for each edge of in. The walks go over these many times, and need not look up slots.
	sources [][]source
	// files holds the test files that reach each node.
	files    fileSets
	allFiles []uint64
}

// source is where an edge comes from. The edge holds for the files that reach both slots, which are the same if it has no gate.
type source struct{ from, gate slot }

func (g *Graph) startExploring() {
	g.slots, g.in, g.sources = make([]slot, g.Size), make([][]reach.Edge, 1), make([][]source, 1)
	bits := g.numberFiles()
	g.files, g.allFiles = newFileSets(bits, 1), newFileSets(bits, 1).words
	for bit := range bits {
		g.allFiles[bit/64] |= 1 << (bit % 64)
	}
}

// explore builds all that leads to some nodes, a level at a time and on all cores.
func (g *Graph) explore(starts ...reach.Node) {
	firstNew := slot(len(g.in))
	var nodes []reach.Node // by slot, from firstNew
	add := func(n reach.Node) slot {
		if g.slots[n] == 0 {
			g.slots[n], nodes = firstNew+slot(len(nodes)), append(nodes, n)
		}
		return g.slots[n]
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
			sources := make([]source, len(edges))
			for i := range edges {
				from := add(edges[i].From)
				if sources[i] = (source{from, from}); edges[i].Gate != reach.NoNode {
					sources[i].gate = add(edges[i].Gate)
				}
			}
			g.sources = append(g.sources, sources)
		}
		done += len(level)
	}
	g.fillFiles(firstNew, nodes)
}

// postorder returns the slots from first on. Outside cycles, each comes after those that lead to it.
func (g *Graph) postorder(first slot) []slot {
	type frame struct {
		slot
		left []source
	}
	count := len(g.in) - int(first)
	order, isSeen, stack := make([]slot, 0, count), make([]bool, count), []frame(nil)
	enter := func(s slot) {
		if s >= first && !isSeen[s-first] {
			isSeen[s-first], stack = true, append(stack, frame{s, g.sources[s]})
		}
	}
	for start := first; int(start) < len(g.in); start++ {
		for enter(start); len(stack) > 0; {
			if top := &stack[len(stack)-1]; len(top.left) > 0 {
				from := top.left[0].from
				top.left = top.left[1:]
				enter(from)
			} else {
				order, stack = append(order, top.slot), stack[:len(stack)-1]
			}
		}
	}
	return order
}
