package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
)

// maxFileBits bounds the size of a file set, which keeps the walks linear. With more test files, neighbours share a bit.
const maxFileBits = 1024

// fileSets holds a set of test files for each node.
type fileSets struct {
	words []uint64
	width int
}

func (m fileSets) of(n reach.Node) []uint64 { return m.words[int(n)*m.width:][:m.width] }

func (m fileSets) blank() fileSets { return fileSets{make([]uint64, len(m.words)), m.width} }

// has reports whether a set holds the file with this bit.
func has(mask []uint64, bit int) bool { return mask[bit/64]>>(bit%64)&1 == 1 }

// propagateFiles works out which test files reach each node.
func (g *Graph) propagateFiles() {
	var modules []int
	for _, test := range g.suite.Tests {
		modules = append(modules, test.Module)
	}
	modules, g.bitOf = slices.Compact(modules), map[int]int{}
	bits := min(len(modules), maxFileBits)
	for i, module := range modules {
		g.bitOf[module] = i * bits / len(modules)
	}
	g.files.width = bits/64 + 1
	g.files.words = make([]uint64, int(g.Size)*g.files.width)

	out, gated, hasGrown := g.IndexBy(reach.ByFrom), g.IndexBy(reach.ByGate), make([]bool, g.Size)
	var tests []reach.Node
	for i, test := range g.suite.Tests {
		n, bit := g.firstTest+reach.Node(i), g.bitOf[test.Module]
		g.files.of(n)[bit/64], hasGrown[n], tests = 1<<(bit%64), true, append(tests, n)
	}
	// In this order most users of a node come before it, so few rounds are needed.
	order := g.ReversePostorder(tests, out)
	for grew := true; grew; {
		grew = false
		for _, n := range order {
			if !hasGrown[n] {
				continue
			}
			hasGrown[n] = false
			for _, list := range [...][]int32{out.Of(n), gated.Of(n)} {
				for _, number := range list {
					if e := &g.Edges[number]; g.passFiles(e) {
						hasGrown[e.To], grew = true, true
					}
				}
			}
		}
	}
}

// gateOf returns the files for which an edge holds, given that they reach its start.
func (g *Graph) gateOf(e *reach.Edge) []uint64 {
	if e.Gate == reach.NoNode {
		return g.files.of(e.From)
	}
	return g.files.of(e.Gate)
}

func (g *Graph) passFiles(e *reach.Edge) (grew bool) {
	from, gate, to := g.files.of(e.From), g.gateOf(e), g.files.of(e.To)
	var fresh uint64
	for i := range to {
		fresh |= from[i] & gate[i] &^ to[i]
		to[i] |= from[i] & gate[i]
	}
	return fresh != 0
}

// IsReached reports whether any test may run a symbol.
func (g *Graph) IsReached(id index.SymbolID) bool {
	return slices.ContainsFunc(g.files.of(g.NodeOf(id)), func(word uint64) bool { return word != 0 })
}
