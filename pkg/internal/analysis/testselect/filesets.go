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
	// After the first round, an edge is taken only if its start or gate has grown in this round or the one before.
	// In an application many nodes are soon reached by every file, and their edges need no further visit.
	grewIn := make([]int32, len(g.in))
	for round, grew := int32(1), true; grew; round++ {
		grew = false
		order = slices.DeleteFunc(order, func(to slot) bool {
			for _, s := range g.sources[to] {
				if max(grewIn[s.from], grewIn[s.gate]) >= round-1 && g.files.pass(s, to) {
					if grewIn[to], grew = round, true; slices.Equal(g.files.of(to), g.allFiles) {
						return true
					}
				}
			}
			return false
		})
	}
}

// pass adds to an edge's end the files that reach both its start and its gate.
func (m fileSets) pass(s source, to slot) (grew bool) {
	target := m.of(to)
	reaching, allowed := m.of(s.from)[:len(target)], m.of(s.gate)[:len(target)]
	var fresh uint64
	for i := range target {
		fresh |= reaching[i] & allowed[i] &^ target[i]
		target[i] |= reaching[i] & allowed[i]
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
