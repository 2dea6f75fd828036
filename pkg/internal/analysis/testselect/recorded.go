package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Recording is what a recorded run of the tests showed, and what has been edited since.
type Recording interface {
	// RunsOf returns who ran a function. isMeasured is false for a variable, a class, and a function that is new or was not measured.
	RunsOf(id index.SymbolID) (runs Runs, isMeasured bool)
	// Edits returns the symbols that differ from the recorded ones, each with the names that it has gained.
	Edits() map[index.SymbolID]map[string]bool
	// Knows reports whether a test took part in the run, though it may have been skipped.
	Knows(test *Test) bool
	// ImportedBy returns the modules that were first imported while a test ran.
	ImportedBy(test *Test) []int
}

// Runs says which tests ran a function.
type Runs struct {
	// Tests has all of them, and AroundTests those that ran it while fixtures were set up or torn down.
	Tests, AroundTests map[*Test]bool
	// OutsideTests is set if it also ran when no test did, as on import.
	OutsideTests bool
}

// Narrow keeps those of a change's selected tests that a recording does not rule out. Call Select for the same change first.
//
// A measured function is run by the tests that were seen to run it. For anything else the walk goes back along the graph,
// until it comes to a measured function or to a test. So a constant selects the tests that ran its readers, and a new
// function those that ran its callers. The walk also starts from what the recording could not show; see addHidden.
func (g *Graph) Narrow(change Change, selected []Selected, recording Recording) []Selected {
	starts := g.startsOf(change)
	n := &narrowing{
		Graph: g, Recording: recording, isKept: map[*Test]bool{}, isDone: map[visit]bool{}, isSharedDone: map[reach.Node]bool{},
		distances: g.distancesTo(starts, func(*reach.Edge) bool { return true }),
	}
	for _, start := range starts {
		n.queue = append(n.queue, visit{start, true})
	}
	n.addHidden(starts)
	for i := 0; i < len(n.queue); i++ {
		n.visit(n.queue[i])
	}
	edits := recording.Edits()
	return slices.DeleteFunc(selected, func(s Selected) bool {
		_, isEdited := edits[g.IDOf(s.function)]
		return !n.isKept[s.Test] && !s.Mocks && !s.Loads && !isEdited && recording.Knows(s.Test)
	})
}

type narrowing struct {
	*Graph
	Recording
	distances []int32 // by slot, along all edges
	isKept    map[*Test]bool
	queue     []visit
	isDone    map[visit]bool
	// isSharedDone holds the fixtures and imports whose other users have been kept.
	isSharedDone map[reach.Node]bool
}

// visit is a node on the walk. Unless inTests is set, it matters only for what it ran outside tests.
type visit struct {
	node    reach.Node
	inTests bool
}

func (n *narrowing) visit(at visit) {
	if n.isDone[at] {
		return
	}
	n.isDone[at] = true
	if test := int(at.node - n.firstTest); test >= 0 && test < len(n.suite.Tests) {
		n.isKept[&n.suite.Tests[test]] = n.isKept[&n.suite.Tests[test]] || at.inTests
		return
	}
	var runs Runs
	isMeasured := false
	if at.node < n.NodeCount() {
		runs, isMeasured = n.RunsOf(n.IDOf(at.node))
	}
	if at.inTests {
		if n.keep(runs); !isMeasured || n.isShared(at.node) {
			n.enqueueUsers(at.node)
		}
	}
	if runs.OutsideTests || !isMeasured && !at.inTests {
		n.enqueueOnImport(at.node)
	}
}

func (n *narrowing) enqueueUsers(used reach.Node) {
	// A test's data matters to the code that names it and to its class. Registries and namesakes would lead to most other tests.
	isTestData := used < n.NodeCount() && n.IsTest(n.ModuleOf(used)) && n.Symbol(used).Kind == index.VariableTarget
	for _, e := range n.in[n.slots[used]] {
		if !isTestData || e.Kind.IsSure() || e.From < n.firstHub {
			n.queue = append(n.queue, visit{e.From, true})
		}
	}
}

// enqueueOnImport looks for the variable, class or module that had something run on import, since that matters to its users.
// A recording does not say which it was. Possible calls are followed only if no resolved one explains the run.
func (n *narrowing) enqueueOnImport(used reach.Node) {
	edges := n.in[n.slots[used]]
	isExplained := slices.ContainsFunc(edges, func(e reach.Edge) bool {
		return e.Kind == reach.Resolves && slices.ContainsFunc(n.in[n.slots[e.From]], func(use reach.Edge) bool { return n.ranOnImport(use.From) })
	})
	for _, e := range edges {
		if !isExplained || e.Kind.IsSure() {
			isModule := e.From < n.NodeCount() && n.Symbol(e.From).Name == ""
			n.queue = append(n.queue, visit{e.From, isModule || e.Kind == reach.Uses && n.isComputedOnImport(e.From)})
		}
	}
}

func (n *narrowing) isComputedOnImport(at reach.Node) bool {
	s := n.Symbol(at)
	return s.Name == "" || s.Kind == index.ClassTarget || s.Kind == index.VariableTarget
}

func (n *narrowing) ranOnImport(at reach.Node) bool {
	if at >= n.NodeCount() {
		return false
	}
	runs, _ := n.RunsOf(n.IDOf(at))
	return runs.OutsideTests || n.isComputedOnImport(at)
}

// keep keeps the tests that ran a function. A shared fixture runs once, for its first test, and so does the import of
// a module. The other users of those are kept too.
func (n *narrowing) keep(runs Runs) {
	for test := range runs.Tests {
		n.isKept[test] = true
		for _, module := range n.ImportedBy(test) {
			n.visitImport(module)
		}
	}
	for test := range runs.AroundTests {
		for _, shared := range n.sharedBy(test) {
			own, isMeasured := n.RunsOf(n.IDOf(shared))
			if n.leads(shared) && (!isMeasured || own.AroundTests[test]) && !n.isSharedDone[shared] {
				n.isSharedDone[shared] = true
				n.enqueueUsers(shared)
			}
		}
	}
}

// visitImport goes on from what a module computes on import.
func (n *narrowing) visitImport(module int) {
	if n.isSharedDone[n.ImportNode(module)] {
		return
	}
	n.isSharedDone[n.ImportNode(module)] = true
	for at, end := n.NodesOf(module); at < end; at++ {
		if n.leads(at) && (at == n.ImportNode(module) || n.Symbol(at).Kind == index.VariableTarget) {
			n.queue = append(n.queue, visit{at, true})
		}
	}
}

// isShared reports whether a symbol is a fixture or a hook that runs once for several tests.
func (g *Graph) isShared(n reach.Node) bool {
	if fixture := g.Fixtures[n]; fixture != nil {
		return fixture.Scope != frameworks.DefaultScope
	}
	return frameworks.IsSharedHook(g.Symbol(n).LastName())
}

// sharedBy returns the fixtures and hooks of a test that run once for several tests.
func (g *Graph) sharedBy(test *Test) (shared []reach.Node) {
	for _, fixture := range g.suite.Closure(test) {
		if fixture.Defined != nil && fixture.Scope != frameworks.DefaultScope {
			shared = append(shared, fixture.node)
		}
	}
	for scope := test.scope; scope != nil; scope = scope.outer {
		for _, hook := range scope.hooks {
			if g.isShared(hook) {
				shared = append(shared, hook)
			}
		}
	}
	return shared
}

// addHidden starts the walk at the code that may lead to the change although the recording does not show it: the code that
// starts a subprocess or forks, edited test code, and any code that has gained a use which leads there.
func (n *narrowing) addHidden(starts []reach.Node) {
	for m := range n.Modules {
		for _, spawn := range n.Runtimes[m].Spawns {
			if spawner := n.Spawner(m, spawn); spawn.Kind != facts.LoadsFile && n.slots[spawner] != 0 && n.mayRunChange(spawn, m) {
				n.queue = append(n.queue, visit{spawner, true})
			}
		}
		for _, trigger := range n.Runtimes[m].Triggers {
			if owner := n.ownerOf(m, trigger); trigger.Kind == facts.Forks && n.leads(owner) {
				n.queue = append(n.queue, visit{owner, true})
			}
		}
	}
	surely := n.distancesTo(starts, func(e *reach.Edge) bool { return e.Kind.IsSure() })
	for id, added := range n.Edits() {
		if edited := n.NodeOf(id); n.leads(edited) && (n.IsTest(id.Module) || n.hasGainedWay(edited, added, surely, starts)) {
			n.queue = append(n.queue, visit{edited, true})
		}
	}
}

func (n *narrowing) mayRunChange(spawn index.Spawn, module int) bool {
	if spawn.Target.Module < 0 {
		return n.IsTest(module)
	}
	return spawn.Kind == facts.RunsCode && n.leads(n.Spawner(module, spawn)) ||
		n.leads(n.MainNode(spawn.Target.Module)) || n.leads(n.NodeOf(spawn.Target))
}

// nearEdges is the length of three calls. A call takes two edges, to a hub and from it.
const nearEdges = 6

// hasGainedWay reports whether a symbol has a new use of something that may run the change.
func (n *narrowing) hasGainedWay(edited reach.Node, added map[string]bool, surely []int32, starts []reach.Node) bool {
	for _, number := range n.UsesOf(edited) {
		group := n.Group(number)
		if !added[group.Name] {
			continue
		}
		for target := range n.Reader.Targets(group) {
			used := n.NodeOf(target.SymbolID)
			if !n.leads(used) || target.How == facts.Escaping {
				continue
			}
			distance := surely[n.slots[used]]
			if distance > 0 && distance <= nearEdges+1 || slices.ContainsFunc(starts, func(start reach.Node) bool { return n.goesWith(used, start, distance > 0) }) {
				return true
			}
		}
	}
	return false
}

// goesWith reports whether using one symbol is likely to run a distant changed one.
// If resolved calls join them, it is, unless both were recorded and no test ran both.
// Otherwise the used symbol must be a class that has the changed one, or a function that never ran without it.
func (n *narrowing) goesWith(used, changed reach.Node, isResolved bool) bool {
	if changed >= n.NodeCount() {
		return isResolved
	}
	if n.Symbol(used).Kind == index.ClassTarget {
		return isResolved || slices.Contains(n.MRO(used), n.Symbol(changed).Class)
	}
	first, _ := n.RunsOf(n.IDOf(used))
	second, _ := n.RunsOf(n.IDOf(changed))
	together := 0
	for test := range first.Tests {
		if second.Tests[test] {
			together++
		}
	}
	if isResolved {
		return together > 0 || len(first.Tests) == 0 || len(second.Tests) == 0 || second.OutsideTests
	}
	return together > 0 && together == len(first.Tests)
}

// distancesTo counts, by slot, the nodes on the shortest way to the starts along some edges. It is 0 where there is none. It ignores gates.
func (g *Graph) distancesTo(starts []reach.Node, follows func(*reach.Edge) bool) []int32 {
	distances, queue := make([]int32, len(g.in)), lists.Map(starts, func(n reach.Node) slot { return g.slots[n] })
	for _, at := range queue {
		distances[at] = 1
	}
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		for j, s := range g.sources[at] {
			if distances[s.from] == 0 && follows(&g.in[at][j]) {
				distances[s.from], queue = distances[at]+1, append(queue, s.from)
			}
		}
	}
	return distances
}

// leads reports whether the graph leads from a node to the change.
func (n *narrowing) leads(from reach.Node) bool {
	return n.slots[from] != 0 && n.distances[n.slots[from]] > 0
}
