package flow

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// Runs is the graph of what running each test may run.
//
// A class's node stands for its being in use. A method that is reached through a receiver
// has that as its gate, since it cannot run in a test that never gets an instance.
type Runs struct {
	graph
	suite     *Suite
	firstTest node
	// unknownProgram stands for whatever a test's Python subprocess runs, where that could not be worked out.
	unknownProgram node
	// These hubs lead to a symbol without running it, so they count only where that symbol is what changed.
	mockedBy, inspectedBy map[node][]node

	// A class that no code is seen to use gets its instances from somewhere unseen, and is no gate.
	isGate []bool

	in edgeIndex
	// files holds, for each node, the test files that reach it.
	files masks
	bitOf map[int]int // by module
}

// NewRuns builds the graph of a suite.
func NewRuns(suite *Suite) *Runs {
	r := &Runs{graph: newGraph(suite.Project), suite: suite, mockedBy: map[node][]node{}, inspectedBy: map[node][]node{}}
	r.connectModules(index.Load | index.Lazy | index.Dynamic)
	r.connectUses()
	r.connectRegistries()
	r.unknownProgram = r.addNode()
	for m := range r.Modules {
		for n, s := range r.symbolsOf(m) {
			r.connectSymbol(n, s)
		}
		for _, spawn := range r.Wirings[m].Spawns {
			if spawn.Kind == facts.RunsUnknown && r.IsTest(m) {
				r.edges = append(r.edges, edge{r.spawner(m, spawn), r.unknownProgram, noNode, int32(spawn.Line), mayStart})
			}
		}
	}
	r.connectTests()
	r.in = r.indexBy(byTo)
	r.spreadFiles()
	return r
}

// users yields the symbols with a use, resolved or possible, that does more than name a symbol.
func (p *Project) users(n node) func(func(node) bool) {
	return func(yield func(node) bool) {
		usersIn := func(group int) bool {
			for use := range p.groups[group].Uses {
				if mayRun(use.Role) && !yield(p.source(&use)) {
					return false
				}
			}
			return true
		}
		for _, reach := range p.symbols[n].OwnReaches {
			if reach.How != facts.Escaping && !usersIn(int(reach.Number)) {
				return
			}
		}
		for _, list := range p.symbols[n].Namesakes {
			if list.How != facts.Escaping && slices.ContainsFunc(p.reader.Namesakes(int(list.Number)).Groups, func(group int) bool { return !usersIn(group) }) {
				return
			}
		}
	}
}

// isUsed reports whether a symbol has a user that passes a test (nil: any).
func (p *Project) isUsed(n node, by func(user *symbol) bool) bool {
	for user := range p.users(n) {
		if by == nil || by(&p.symbols[user]) {
			return true
		}
	}
	return false
}

func mayRun(role facts.Role) bool {
	switch role {
	case facts.Defines, facts.Imports, facts.Exported, facts.Configures, facts.Annotates, facts.Mocks, facts.Inspects:
		return false
	}
	return true
}

func (r *Runs) connectUses() {
	r.isGate = make([]bool, len(r.symbols))
	for n := range r.symbols {
		r.isGate[n] = r.symbols[n].Kind == index.ClassTarget && r.isUsed(node(n), nil)
	}
	run := r.newFan(r.connectTarget)
	inspect := r.newFan(func(hub node, target index.Target) { r.connectInspected(hub, target, true) })
	label := r.newFan(func(hub node, target index.Target) { r.connectInspected(hub, target, false) })
	for _, group := range r.groups {
		var running, mocking, inspecting, labelling hub
		for use := range group.Uses {
			switch source := r.source(&use); {
			case use.Role == facts.Requests && r.suite.resolvesRequestsOf(source):
				// What a test's fixtures are depends on where it is collected.
			case mayRun(use.Role) || use.Role == facts.Annotates && r.readsAnnotations(source, &use):
				if r.feed(&running, source, use.Line) {
					run.open(running.node, group)
				}
			case use.Role == facts.Mocks && r.feed(&mocking, source, use.Line):
				for target := range r.reader.Targets(group) {
					r.mockedBy[r.node(target.SymbolID)] = append(r.mockedBy[r.node(target.SymbolID)], mocking.node)
				}
			case use.Role == facts.Inspects && r.symbols[source].name != "" && r.feed(&inspecting, source, use.Line):
				inspect.open(inspecting.node, group)
			case use.Role == facts.Inspects && r.symbols[source].name == "" && r.feed(&labelling, source, use.Line):
				label.open(labelling.node, group)
			}
		}
	}
}

// connectInspected handles uses that run no function or class. On import, those of a function only set its docstring or the like.
func (r *Runs) connectInspected(hub node, target index.Target, withFunctions bool) {
	switch n := r.node(target.SymbolID); {
	case target.Kind == index.VariableTarget || target.Kind == index.PropertyTarget:
		r.edges = append(r.edges, r.edgeTo(hub, target))
	case target.How.IsResolved() && (withFunctions || target.Kind == index.ClassTarget):
		r.inspectedBy[n] = append(r.inspectedBy[n], hub)
	}
}

// readsAnnotations reports whether a library may act on an annotation: one in a class that derives from its own, or that of a decorated function.
func (r *Runs) readsAnnotations(source node, use *index.Use) bool {
	s := &r.symbols[source]
	if s.Kind == index.VariableTarget && s.class != noNode {
		source = s.class
	}
	if r.symbols[source].Kind == index.ClassTarget {
		return r.symbols[source].UnknownBase || r.hasOutsideBase(source, isThirdParty)
	}
	return !use.InBody && (s.Kind == index.VariableTarget || s.Decorator > 0)
}

func (r *Runs) connectTarget(hub node, target index.Target) {
	// Whoever passes a function on leads to it. Following the call of the parameter too would lead every caller to every callback.
	if target.How != facts.ByValue || r.symbols[r.node(target.SymbolID)].isCalledImplicitly() {
		r.edges = append(r.edges, r.edgeTo(hub, target))
	}
}

func (r *Runs) edgeTo(hub node, target index.Target) edge {
	e := edge{hub, r.node(target.SymbolID), noNode, 0, linkOf(target.How)}
	if target.How != facts.ByName && target.How != facts.ByString {
		e.gate = r.gateFor(e.to)
	}
	return e
}

func (r *Runs) gateFor(member node) node {
	if class := r.symbols[member].class; class != noNode && r.isGate[class] {
		return class
	}
	return noNode
}

// connectSymbol adds what runs with no use in sight.
func (r *Runs) connectSymbol(n node, s *symbol) {
	switch {
	case s.Kind == index.VariableTarget && s.class == noNode:
		// A value that nothing reads is computed for the effect.
		if len(s.Uses) > 1 && !r.isUsed(n, nil) && !r.isUnderMainGuard(int(s.module), s.Line) && !r.IsTest(int(s.module)) && r.callsOnImport(n) {
			r.connect(r.holder(s), n, registered)
		}
	case s.Kind == index.VariableTarget, s.Kind == index.ClassTarget && s.class != noNode && !r.IsTest(int(s.module)):
		r.connect(s.class, n, heldByClass)
	case s.isCalledImplicitly():
		r.connect(r.holder(s), n, callsItself)
	case s.Kind != index.ClassTarget && (s.Outside != nil || s.UnknownBase) && !isNamedAsTest([]string{"test"}, s.lastName()):
		r.connect(r.holder(s), n, calledByLibrary)
	}
	if s.Kind != index.ClassTarget {
		return
	}
	for _, member := range r.lentMembers(n) {
		r.connect(n, member, calledByLibrary)
	}
	for _, above := range s.Above {
		r.connect(n, r.node(above), derives)
	}
	for _, base := range r.lineage(n)[1:] {
		if r.symbols[base].SubclassesListed {
			r.edges = append(r.edges, edge{base, n, r.loading(int(s.module)), 0, registered})
		}
	}
}

func (r *Runs) callsOnImport(variable node) bool {
	for _, number := range r.symbols[variable].Uses {
		for use := range r.groups[number].Uses {
			if use.Role == facts.Calls && r.node(use.Owner) == variable {
				return true
			}
		}
	}
	return false
}

// connectTests adds a node for each test, and one for each scope and framework that tests share.
func (r *Runs) connectTests() {
	r.firstTest = r.size
	r.size += node(len(r.suite.Tests))
	scopes := map[*Scope]node{}
	var nodeOf func(*Scope) node
	nodeOf = func(scope *Scope) node {
		if n, known := scopes[scope]; known {
			return n
		}
		n := r.addNode()
		scopes[scope] = n
		r.connect(n, scope.owner, belongs)
		for _, hook := range scope.hooks {
			r.connect(n, hook, prepares)
		}
		if scope.outer != nil {
			r.connect(n, nodeOf(scope.outer), belongs)
		}
		return n
	}
	r.connectFrameworks()
	for i := range r.suite.Tests {
		test, n := &r.suite.Tests[i], r.firstTest+node(i)
		r.connect(n, test.function, belongs)
		r.connect(n, nodeOf(test.scope), belongs)
		closure := r.suite.Closure(test)
		for _, fixture := range closure {
			if fixture.Defined != nil {
				r.connect(n, fixture.node, requests)
			}
		}
		for _, guess := range slices.Concat(r.suite.guessFixtures(test, closure), r.suite.guessBodies(test)) {
			r.connect(n, guess, mayReach)
		}
	}
}

// connectFrameworks leads from the modules that import a framework to what it finds by convention.
func (r *Runs) connectFrameworks() {
	imported := r.importedNames()
	for _, c := range activeConventions(imported) {
		if !c.runsInTests {
			continue
		}
		framework := r.addNode()
		for _, found := range r.foundBy(c) {
			r.connect(framework, found, byConvention)
		}
		isUser := make([]bool, len(r.Modules))
		for name, id := range imported {
			if id >= 0 && pyname.IsIn(name, c.imported) && !c.needsClient {
				for _, site := range index.Get(r.reader, index.Importers, id).Sites {
					isUser[site.ID] = true
				}
			}
		}
		for m := range r.Modules {
			if isUser[m] || r.Wirings[m].HasClient {
				r.connect(r.loading(m), framework, byConvention)
			}
		}
	}
}
