package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
)

// maxFileBits bounds the size of a file set, which keeps the walks linear. With more test files, neighbours share a bit.
const maxFileBits = 1024

// fileSets holds a set of test files for each slot.
type fileSets struct {
	words []uint64
	width int
}

func newFileSets(bits, count int) fileSets {
	width := bits/64 + 1
	return fileSets{make([]uint64, count*width), width}
}

func (m fileSets) of(s slot) []uint64 { return m.words[int(s)*m.width:][:m.width] }

func (m fileSets) blank() fileSets { return fileSets{make([]uint64, len(m.words)), m.width} }

// has reports whether a set holds the file with this bit.
func has(mask []uint64, bit int) bool { return mask[bit/64]>>(bit%64)&1 == 1 }

// numberFiles gives each test file its bit, and returns how many bits there are.
func (g *Graph) numberFiles() int {
	var modules []int
	for i := range g.suite.Tests {
		if module := g.suite.Tests[i].Module; modules == nil || modules[len(modules)-1] != module {
			modules = append(modules, module)
		}
	}
	bits := min(len(modules), maxFileBits)
	g.bitOf = make(map[int]int, len(modules))
	for i, module := range modules {
		g.bitOf[module] = i * bits / len(modules)
	}
	return bits
}

// fillFiles works out which test files reach the nodes that were just explored, whose slots start at first.
func (g *Graph) fillFiles(first slot, nodes []reach.Node) {
	g.files.words = append(g.files.words, make([]uint64, len(nodes)*g.files.width)...)
	for i, n := range nodes {
		if test := int(n - g.firstTest); test >= 0 && test < len(g.suite.Tests) {
			bit := g.bitOf[g.suite.Tests[test].Module]
			g.files.of(first + slot(i))[bit/64] = 1 << (bit % 64)
		}
	}
	// In this order most users of a node come before it, so few rounds are needed.
	order := g.postorder(first)
	passages := g.passagesInto(order)
	// After the first round, a passage is taken only if its start or gate has grown in this round or the one before.
	grewIn := make([]int32, len(g.in)-int(first)+1)
	roundOf := func(s slot) int32 { return grewIn[max(s-first+1, 0)] }
	for round, grew := int32(1), true; grew; round++ {
		grew = false
		for _, p := range passages {
			if max(roundOf(p.from), roundOf(p.gate)) >= round-1 && g.files.pass(p) {
				grewIn[p.to-first+1], grew = round, true
			}
		}
	}
}

// passage is an edge between slots. A list of them is quicker to go through than the edges.
type passage struct{ from, gate, to slot }

func (g *Graph) passagesInto(order []slot) []passage {
	count := 0
	for _, to := range order {
		count += len(g.in[to])
	}
	passages := make([]passage, 0, count)
	for _, to := range order {
		for i := range g.in[to] {
			passages = append(passages, passage{g.slots[g.in[to][i].From], g.gateOf(&g.in[to][i]), to})
		}
	}
	return passages
}

// gateOf returns the slot with the files for which an edge holds, given that they reach its start.
func (g *Graph) gateOf(e *reach.Edge) slot {
	if e.Gate == reach.NoNode {
		return g.slots[e.From]
	}
	return g.slots[e.Gate]
}

// pass adds to a passage's end the files that reach both its start and its gate.
func (m fileSets) pass(p passage) (grew bool) {
	target := m.of(p.to)
	source, allowed := m.of(p.from)[:len(target)], m.of(p.gate)[:len(target)]
	var fresh uint64
	for i := range target {
		fresh |= source[i] & allowed[i] &^ target[i]
		target[i] |= source[i] & allowed[i]
	}
	return fresh != 0
}

// filesReaching returns the test files that may run a node.
func (g *Graph) filesReaching(n reach.Node) []uint64 {
	if g.slots[n] == 0 {
		g.explore(n)
	}
	return g.files.of(g.slots[n])
}

// IsReached reports whether any test may run a symbol.
func (g *Graph) IsReached(id index.SymbolID) bool {
	return slices.ContainsFunc(g.filesReaching(g.NodeOf(id)), func(word uint64) bool { return word != 0 })
}
