package flow

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// Life says what can be reached from any entry point. Whatever may be used counts as used.
type Life struct {
	graph
	out, gated edgeIndex
	// arrival holds the edge by which a node was first reached, or one of the marks below.
	arrival []int32
	roots   map[node]Root
	// public marks what only code outside the project could reach.
	public []bool
}

const (
	unreached = -1
	isRoot    = -2
)

// Root says why something needs no user.
type Root struct {
	Reason string
	// File and Line are set where configuration says so.
	File string
	Line int
}

// InTests is the reason of a root that is neither a test nor a hook, and only lies among them.
const InTests = "it is test code"

// NewLife walks a project from its entry points and tests.
func NewLife(suite *Suite) *Life {
	p := suite.Project
	l := &Life{graph: newGraph(p), roots: map[node]Root{}}
	l.connectModules(index.AllKinds)
	decorators := l.connectUses()
	for m := range p.Modules {
		for n, s := range p.symbolsOf(m) {
			l.connectSymbol(n, s, decorators[n])
		}
	}
	l.out, l.gated, l.arrival = l.indexBy(byFrom), l.indexBy(byGate), slices.Repeat([]int32{unreached}, int(l.size))

	// What is sure goes first, and real entry points before tests, so that chains are the most telling ones.
	var reached []node
	for _, roots := range [][]node{l.entryPoints(), l.testRoots(suite)} {
		reached = append(reached, l.spread(l.arrival, l.plant(l.arrival, roots), firstUnsure)...)
	}
	l.spread(l.arrival, reached, link(len(linkReasons)))

	outside := slices.Clone(l.arrival)
	l.public = make([]bool, l.size)
	for _, n := range l.spread(outside, l.plant(outside, l.publicNames()), link(len(linkReasons))) {
		l.public[n] = true
	}
	return l
}

// connectUses adds every use that is more than naming. It returns the outside names that decorate each class.
func (l *Life) connectUses() map[node][]string {
	decorators, targets := map[node][]string{}, l.newFan(l.connectTarget)
	for _, group := range l.groups {
		var h hub
		for use := range group.Uses {
			if use.Role == facts.Defines || use.Role == facts.Imports || use.Role == facts.Exported || use.Role == facts.Configures {
				continue
			}
			source := l.source(&use)
			if s := &l.symbols[source]; !use.InBody && s.name != "" {
				if s.Kind == index.ClassTarget && use.Line < s.Line {
					decorators[source] = append(decorators[source], group.Outside...)
				}
				// This runs on import, whether or not what it helps to define is ever used.
				if s.Kind == index.VariableTarget || use.Role == facts.Calls || use.Role == facts.CallsValue || use.Line < s.Line {
					source = l.loading(use.Owner.Module)
				}
			}
			if l.feed(&h, source, use.Line) {
				targets.open(h.node, group)
			}
		}
	}
	return decorators
}

func (l *Life) connectTarget(hub node, target index.Target) {
	e := edge{hub, l.node(target.SymbolID), noNode, 0, linkOf(target.How)}
	// A namesake or an override in a module that is never loaded cannot be meant.
	if e.link == mayReach || target.How == facts.ByOverride || target.How == facts.ByPattern || target.How == facts.ByConstructor {
		e.gate = l.loading(target.Module)
	}
	l.edges = append(l.edges, e)
}

func isThirdParty(name string) bool {
	return !stdlib.Has(name) && !strings.HasPrefix(name, "builtins.")
}

// connectSymbol adds the ways to a symbol that need no use, and what it keeps alive.
func (l *Life) connectSymbol(n node, s *symbol, decorators []string) {
	loading := l.loading(int(s.module))
	l.connect(n, loading, belongs)
	switch {
	case s.Decorator > 0:
		l.connect(l.holder(s), n, registered)
	case s.isCalledImplicitly():
		l.connect(l.holder(s), n, callsItself)
	case s.Kind == index.FunctionTarget && matchesAny([]string{"pytest_*", "*.pytest_*", "test_*"}, s.name), s.Kind != index.ClassTarget && (s.Outside != nil || s.UnknownBase):
		l.connect(l.holder(s), n, calledByLibrary)
	}
	for _, above := range s.Above {
		if base := l.node(above); s.Kind != index.ClassTarget {
			l.connect(n, base, declares)
			l.edges = append(l.edges, edge{base, n, s.class, 0, declares})
		}
	}
	if s.Kind != index.ClassTarget {
		return
	}
	for _, member := range l.lentMembers(n) {
		l.connect(n, member, calledByLibrary)
	}
	// A metaclass may keep every class that it makes, and read whatever they hold.
	isForeign := s.UnknownBase || l.hasOutsideBase(n, func(base string) bool { return isThirdParty(base) && !usesFields(base) })
	if isForeign || s.HasCreationHook || slices.ContainsFunc(l.lineage(n)[1:], func(base node) bool { return l.symbols[base].SubclassesListed }) {
		l.connect(loading, n, registered)
	}
	hasFields := isForeign || s.HasCreationHook || s.Decorator > 0 || slices.ContainsFunc(decorators, usesFields) ||
		l.hasOutsideBase(n, func(base string) bool {
			return !strings.HasPrefix(base, "builtins.") && !strings.HasPrefix(base, "abc.") && base != "typing.Generic"
		})
	for _, member := range s.members {
		if m := &l.symbols[member]; hasFields && (m.Kind == index.VariableTarget || m.Kind == index.ClassTarget) {
			l.connect(n, member, heldByClass)
			for _, option := range m.members { // as of an inner Meta
				l.connect(member, option, heldByClass)
			}
		}
	}
}

func (l *Life) addRoot(roots []node, n node, root Root) []node {
	if _, known := l.roots[n]; !known {
		l.roots[n] = root
	}
	return append(roots, n)
}

func (l *Life) entryPoints() (roots []node) {
	for m, module := range l.Modules {
		wiring := &l.Wirings[m]
		for _, named := range wiring.Configured {
			for n := l.node(named.Target); n != noNode; n = l.symbols[n].class {
				roots = l.addRoot(roots, n, Root{"configuration names it", named.File, named.Line})
			}
		}
		isLoose := wiring.Parent == 0 && !strings.HasSuffix(module.Path, "__init__.py")
		switch {
		case l.IsTest(m):
			continue
		case wiring.MainGuards != nil:
			roots = l.addRoot(roots, l.script(m), Root{Reason: "it has a main guard"})
		case module.Entity != "pkg", wiring.Acts && isLoose:
			roots = l.addRoot(roots, l.loading(m), Root{Reason: "it is a script"})
		case wiring.IsPlugin:
			roots = l.addRoot(roots, l.loading(m), Root{Reason: "pytest loads it"})
		}
	}
	for _, c := range activeConventions(l.importedNames()) {
		for _, n := range l.foundBy(c) {
			roots = l.addRoot(roots, n, Root{Reason: c.name + " finds it by convention"})
		}
	}
	for m, module := range l.Modules {
		for _, id := range l.Wirings[m].Exported {
			roots = l.addRoot(roots, l.node(id), Root{Reason: "__all__ of " + module.Name + " has it"})
			roots = l.addRoot(roots, l.loading(m), Root{Reason: "it has an __all__"})
		}
	}
	return roots
}

func (l *Life) testRoots(suite *Suite) (roots []node) {
	// A test class may get its tests and its set-up from a base outside the tests' folders.
	seen := map[*Scope]bool{}
	for _, test := range suite.Tests {
		roots = l.addRoot(roots, test.function, Root{Reason: "it is a test"})
		for scope := test.scope; scope != nil && !seen[scope]; scope = scope.outer {
			for _, hook := range scope.hooks {
				roots = l.addRoot(roots, hook, Root{Reason: "pytest calls it"})
			}
			seen[scope] = true
		}
	}
	for m := range l.Modules {
		for n := l.first[m]; n < l.first[m+1] && l.IsTest(m); n++ {
			roots = l.addRoot(roots, n, Root{Reason: InTests})
		}
	}
	return roots
}

// IsPublic reports whether no part of a dotted name marks it as private.
func IsPublic(dotted string) bool {
	return !strings.HasPrefix(dotted, "_") && !strings.Contains(dotted, "._")
}

// publicNames returns what another project may import by public names, or is told of by the docs.
func (l *Life) publicNames() (names []node) {
	seen := map[node]bool{}
	var add func(n node)
	add = func(n node) {
		if seen[n] {
			return
		}
		if seen[n], names = true, append(names, n); l.symbols[n].Kind != index.ClassTarget {
			return
		}
		for _, member := range l.attributes(n) {
			if IsPublic(member.name) {
				add(member.target)
			}
		}
	}
	mentions := index.Read(l.reader, index.Mentions)
	for m, module := range l.Modules {
		for _, id := range l.Wirings[m].Exported {
			add(l.node(id))
		}
		for _, mention := range mentions.Get(m) {
			if !strings.HasSuffix(mention.File, ".py") {
				add(l.node(index.SymbolID{Module: m, Position: mention.Position}))
			}
		}
		if !IsPublic(module.Name) || l.IsTest(m) || module.Entity != "pkg" {
			continue
		}
		add(l.loading(m))
		for _, global := range l.globals(m) {
			isOffered := int(l.symbols[global.target].module) == m || strings.Contains(module.Path, "__init__.py")
			// A class that is left out of __all__ may still be what a public function returns.
			isLeftOut := l.Wirings[m].Exports && (l.symbols[global.target].Kind != index.ClassTarget || l.arrival[global.target] == unreached)
			if IsPublic(global.name) && isOffered && !isLeftOut {
				add(global.target)
			}
		}
	}
	return names
}

// plant marks the roots that have not been reached yet, and returns them.
func (l *Life) plant(arrival []int32, roots []node) (fresh []node) {
	for _, n := range roots {
		if arrival[n] == unreached {
			arrival[n], fresh = isRoot, append(fresh, n)
		}
	}
	return fresh
}

// spread follows the links below a bound from some reached nodes, and returns those with all that it reaches.
func (l *Life) spread(arrival []int32, queue []node, bound link) []node {
	for i := 0; i < len(queue); i++ {
		for _, list := range [...][]int32{l.out.of(queue[i]), l.gated.of(queue[i])} {
			for _, number := range list {
				e := &l.edges[number]
				if arrival[e.to] == unreached && e.link < bound && arrival[e.from] != unreached && (e.gate == noNode || arrival[e.gate] != unreached) {
					arrival[e.to], queue = number, append(queue, e.to)
				}
			}
		}
	}
	return queue
}

// Dead is a symbol or module that nothing in the project reaches.
type Dead struct {
	ID             index.SymbolID
	PossiblyPublic bool
}

// Dead returns what is unreached outside tests and stubs. A module is given by its ModuleCode.
func (l *Life) Dead() (dead []Dead) {
	for m, module := range l.Modules {
		for n := l.first[m]; n <= l.loading(m) && !strings.HasSuffix(module.Path, ".pyi"); n++ {
			if l.arrival[n] == unreached && (l.symbols[n].name != "" || n == l.loading(m)) {
				dead = append(dead, Dead{l.id(n), l.public[n]})
			}
		}
	}
	return dead
}

// Why returns the chain from a root to a symbol or module; nil if it is dead.
func (l *Life) Why(id index.SymbolID) (root Root, chain []Step, possiblyPublic bool) {
	last := l.node(id)
	if l.arrival[last] == unreached {
		return root, nil, l.public[last]
	}
	var path []edge
	n := last
	for ; l.arrival[n] != isRoot; n = path[len(path)-1].from {
		path = append(path, l.edges[l.arrival[n]])
	}
	slices.Reverse(path)
	return l.roots[n], slices.CompactFunc(l.steps(path, last), func(a, b Step) bool { return a.ID == b.ID }), false
}
