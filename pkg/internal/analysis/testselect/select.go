package testselect

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
)

// Change is what tests are selected for.
type Change struct {
	// Symbols holds what changed. A class stands for its own body, and ModuleCode for what runs on import.
	Symbols []index.SymbolID
	// Scripts are the modules whose main guard changed.
	Scripts []int
	// Loads are modules that may now fail on import. Any one test file that loads such a module shows that.
	Loads []int
	// Templates are changed templates, by their positions among the snapshot's files.
	Templates []int
	NoMocks   bool
}

// Detail says what is wanted besides the tests themselves.
type Detail struct{ Costs, Chains bool }

// Selected is a test that a change may affect.
type Selected struct {
	*Test
	// Mocks is set if the test only mocks what changed. Unsure is set if every chain to the change has a step that may not happen.
	Mocks, Unsure bool
	// Loads is set if it is the one test that shows whether a module of Change.Loads can be imported.
	Loads bool
	// Via leads from the test to what changed. It is filled only on request.
	Via []reach.Step
	// Cost is lower for a test that is likelier to run the change. It too is set only on request.
	Cost int

	node reach.Node
}

// Select returns the tests that a change may affect.
func (g *Graph) Select(change Change, wanted Detail) []Selected {
	selected := g.walkFrom(change, wanted)
	for _, module := range change.Loads {
		if slices.ContainsFunc(selected, func(s Selected) bool { return has(g.filesReaching(g.ImportNode(module)), g.bitOf[s.Module]) }) {
			continue
		}
		loaders := g.walkFrom(Change{Symbols: []index.SymbolID{g.IDOf(g.ImportNode(module))}}, Detail{true, true})
		slices.SortStableFunc(loaders, func(a, b Selected) int { return cmp.Or(lists.FalseFirst(a.Unsure, b.Unsure), len(a.Via)-len(b.Via)) })
		if len(loaders) > 0 {
			loaders[0].Loads = true
			selected = append(selected, loaders[0])
		}
	}
	return selected
}

// startsOf returns the nodes that changed, and the hubs that look at them without running them.
func (g *Graph) startsOf(change Change) (starts []reach.Node) {
	for _, id := range change.Symbols {
		starts = append(append(starts, g.NodeOf(id)), g.inspectorsOf(g.Symbol(g.NodeOf(id)))...)
	}
	for _, module := range change.Scripts {
		starts = append(starts, g.MainNode(module))
	}
	for _, file := range change.Templates {
		starts = append(starts, g.firstFile+reach.Node(file))
	}
	return starts
}

func (g *Graph) walkFrom(change Change, wanted Detail) []Selected {
	var mocks, unknown []reach.Node
	starts, standsFor := g.startsOf(change), map[reach.Node]reach.Node{}
	for _, id := range change.Symbols {
		n := g.NodeOf(id)
		mockers := g.mocksOf(g.Symbol(n))
		for _, hub := range slices.Concat(g.inspectorsOf(g.Symbol(n)), mockers) {
			standsFor[hub] = n
		}
		mocks = append(mocks, mockers...)
	}
	if change.Scripts != nil || slices.ContainsFunc(change.Symbols, func(id index.SymbolID) bool { return !g.IsTest(id.Module) }) {
		unknown = []reach.Node{g.unknownProgram}
	}
	if change.NoMocks {
		mocks = nil
	}
	g.explore(slices.Concat(starts, mocks, unknown)...)
	w := g.newWalk(standsFor, wanted.Chains)
	found, left := make([]Selected, len(g.suite.Tests)), len(g.suite.Tests)
	for _, phase := range []struct {
		starts []reach.Node
		Selected
	}{{starts, Selected{}}, {mocks, Selected{Mocks: true}}, {unknown, Selected{Unsure: true}}} {
		if left == 0 {
			break
		}
		w.run(phase.starts, phase.Unsure)
		for i := range found {
			test, at := &g.suite.Tests[i], g.slots[g.firstTest+reach.Node(i)]
			if at != 0 && found[i].Test == nil && has(w.leads.of(at), g.bitOf[test.Module]) {
				found[i], left = phase.Selected, left-1
				if found[i].Test, found[i].node = test, g.firstTest+reach.Node(i); wanted.Chains {
					found[i].Via = w.chain(g.firstTest+reach.Node(i), g.bitOf[test.Module])
				}
			}
		}
	}
	if found = slices.DeleteFunc(found, func(s Selected) bool { return s.Test == nil }); wanted.Costs {
		g.rank(found, starts)
	}
	return found
}

// AreTestCases reports whether all the tests of some files are methods of a TestCase, so that unittest finds them too. nil means all files.
func (s *Suite) AreTestCases(modules []int) bool {
	isAsked := map[int]bool{}
	for _, module := range modules {
		isAsked[module] = true
	}
	return !slices.ContainsFunc(s.Tests, func(test Test) bool {
		return (modules == nil || isAsked[test.Module]) && (len(test.classes) != 1 || !s.HasOutsideBase(test.classes[0], frameworks.IsTestCase))
	})
}
