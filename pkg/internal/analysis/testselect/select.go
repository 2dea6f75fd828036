package testselect

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
)

// Change is what tests are selected for.
type Change struct {
	// Symbols holds what changed. A class stands for its own body, and ModuleCode for what runs on import.
	Symbols []index.SymbolID
	// Scripts are the modules whose main guard changed.
	Scripts []int
	// Loads are modules that may now fail on import. Any one test file that loads such a module shows that.
	Loads   []int
	NoMocks bool
}

// Selected is a test that a change may affect.
type Selected struct {
	*Test
	// Mocks is set if the test only mocks what changed. Unsure is set if every chain to the change has a step that may not happen.
	Mocks, Unsure bool
	// Via leads from the test to what changed. It is filled only on request.
	Via []reach.Step
}

// Select returns the tests that a change may affect.
func (g *Graph) Select(change Change, withChains bool) []Selected {
	selected := g.walkFrom(change, withChains)
	for _, module := range change.Loads {
		if slices.ContainsFunc(selected, func(s Selected) bool { return has(g.filesReaching(g.ImportNode(module)), g.bitOf[s.Module]) }) {
			continue
		}
		loaders := g.walkFrom(Change{Symbols: []index.SymbolID{g.IDOf(g.ImportNode(module))}}, true)
		slices.SortStableFunc(loaders, func(a, b Selected) int { return cmp.Or(rank(a.Unsure)-rank(b.Unsure), len(a.Via)-len(b.Via)) })
		selected = append(selected, loaders[:min(len(loaders), 1)]...)
	}
	return selected
}

func rank(isLater bool) int {
	if isLater {
		return 1
	}
	return 0
}

func (g *Graph) walkFrom(change Change, withChains bool) []Selected {
	var starts, mocks, unknown []reach.Node
	standsFor := map[reach.Node]reach.Node{}
	for _, id := range change.Symbols {
		n := g.NodeOf(id)
		inspectors, mockers := g.inspectorsOf(g.Symbol(n)), g.mocksOf(g.Symbol(n))
		starts, mocks = append(append(starts, n), inspectors...), append(mocks, mockers...)
		for _, hub := range slices.Concat(inspectors, mockers) {
			standsFor[hub] = n
		}
		if !g.IsTest(id.Module) {
			unknown = []reach.Node{g.unknownProgram}
		}
	}
	for _, module := range change.Scripts {
		starts, unknown = append(starts, g.MainNode(module)), []reach.Node{g.unknownProgram}
	}
	if change.NoMocks {
		mocks = nil
	}
	g.explore(slices.Concat(starts, mocks, unknown)...)
	w := g.newWalk(standsFor, withChains)
	found := make([]Selected, len(g.suite.Tests))
	for _, phase := range []struct {
		starts []reach.Node
		Selected
	}{{starts, Selected{}}, {mocks, Selected{Mocks: true}}, {unknown, Selected{Unsure: true}}} {
		w.run(phase.starts, phase.Unsure)
		for i := range found {
			test, at := &g.suite.Tests[i], g.slots[g.firstTest+reach.Node(i)]
			if at != 0 && found[i].Test == nil && has(w.leads.of(at), g.bitOf[test.Module]) {
				found[i] = phase.Selected
				if found[i].Test = test; withChains {
					found[i].Via = w.chain(g.firstTest+reach.Node(i), g.bitOf[test.Module])
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(s Selected) bool { return s.Test == nil })
}
