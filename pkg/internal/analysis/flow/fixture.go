package flow

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// Scope is a plugin, conftest, module or class, as a place where pytest looks for fixtures and hooks.
type Scope struct {
	outer    *Scope
	owner    node // a class, or the loading of a module
	fixtures map[string][]node
	hooks    []node
	// variables may hold fixtures that a call has made.
	variables map[string]node
	// always holds the fixtures that every test in it gets.
	always []string
}

func (s *Suite) newScope(outer *Scope, owner node, names []binding, hooks []string) *Scope {
	scope := &Scope{outer: outer, owner: owner, fixtures: map[string][]node{}, variables: map[string]node{}}
	if outer != nil {
		scope.always = slices.Clip(outer.always)
	}
	if s.symbols[owner].Kind == index.ClassTarget {
		for _, class := range s.lineage(owner) {
			scope.always = append(scope.always, s.requestsOf(class)...)
		}
	}
	for _, name := range names {
		if fixture := s.fixtures[name.target]; fixture != nil {
			known := fixture.Name
			if known == s.symbols[name.target].lastName() {
				known = name.name // it may be imported under another
			}
			if scope.fixtures[known] = append(scope.fixtures[known], name.target); fixture.Autouse {
				scope.always = append(scope.always, known)
			}
		} else if matchesAny(hooks, name.name) {
			scope.hooks, scope.always = append(scope.hooks, name.target), append(scope.always, s.requestsOf(name.target)...)
		} else if s.symbols[name.target].Kind == index.VariableTarget {
			scope.variables[name.name] = name.target
		}
	}
	return scope
}

// requestsOf returns the fixtures that a symbol asks for. Of the hooks, only pytestmark can.
func (s *Suite) requestsOf(n node) []string {
	id := s.id(n)
	if s.symbols[n].Kind == index.FunctionTarget && s.fixtures[n] == nil && IsHook(s.symbols[n].lastName()) {
		return nil
	}
	return s.Wirings[id.Module].Requests[id.Position]
}

// resolvesRequestsOf reports whether what a symbol asks for is looked up from each test, rather than from where it is written.
func (s *Suite) resolvesRequestsOf(n node) bool {
	own := &s.symbols[n]
	return s.fixtures[n] != nil || own.Kind == index.ClassTarget || own.lastName() == "pytestmark" || own.Kind == index.FunctionTarget && strings.HasPrefix(own.lastName(), "test")
}

// guessFixtures returns what may serve the names in a test's closure that are computed, or that no fixture is seen to have.
func (s *Suite) guessFixtures(test *Test, closure []Fixture) (guesses []node) {
	var found []Fixture
	add := func(nodes []node) {
		for _, n := range nodes {
			found = append(found, Fixture{Name: s.fixtures[n].Name, Defined: new(s.id(n)), node: n})
		}
	}
	for _, wanted := range closure {
		if wanted.Defined != nil {
			continue
		}
		add(s.strays[wanted.Name])
		for scope := test.scope; scope != nil; scope = scope.outer {
			add(scope.fixtures[facts.AnyFixture])
			if variable, ok := scope.variables[wanted.Name]; ok {
				guesses = append(guesses, variable)
			}
			for _, name := range slices.Sorted(maps.Keys(scope.fixtures)) {
				if wanted.Name == facts.AnyFixture {
					add(scope.fixtures[name])
				}
			}
		}
	}
	for _, fixture := range s.withNeeds(test.scope, found) {
		if fixture.Defined != nil {
			guesses = append(guesses, fixture.node)
		}
	}
	return guesses
}

// Fixture is what a name means to a test.
type Fixture struct {
	Name string
	// Defined is nil if the project has no such fixture in reach, as with pytest's own.
	Defined *index.SymbolID
	Scope   string

	node node
}

// find returns the nearest fixture of a name. One that asks for its own name, given as after, gets the next.
func (s *Suite) find(scope *Scope, name string, after node) Fixture {
	for ; scope != nil && name != facts.AnyFixture; scope = scope.outer {
		for _, n := range scope.fixtures[name] {
			if after == noNode {
				return Fixture{name, new(s.id(n)), s.fixtures[n].Scope, n}
			}
			if n == after {
				after = noNode
			}
		}
	}
	return Fixture{Name: name, node: noNode}
}

// Requested returns the fixtures that a test gets directly.
func (s *Suite) Requested(test *Test) (fixtures []Fixture) {
	for _, name := range slices.Concat(test.scope.always, s.requestsOf(test.function)) {
		if !slices.ContainsFunc(fixtures, func(f Fixture) bool { return f.Name == name }) {
			fixtures = append(fixtures, s.find(test.scope, name, noNode))
		}
	}
	return fixtures
}

// Offered returns the fixtures that a scope itself defines or imports.
func (s *Suite) Offered(scope *Scope) (fixtures []Fixture) {
	for name := range scope.fixtures {
		fixtures = append(fixtures, s.find(scope, name, noNode))
	}
	return fixtures
}

// Scope returns where a test looks for fixtures.
func (t *Test) Scope() *Scope { return t.scope }

// Needs returns what a fixture asks for. Names are looked up from the test, which may have overridden them.
func (s *Suite) Needs(scope *Scope, fixture Fixture) (fixtures []Fixture) {
	if fixture.Defined == nil {
		return nil
	}
	for _, name := range s.requestsOf(fixture.node) {
		after := noNode
		if name == fixture.Name {
			after = fixture.node
		}
		fixtures = append(fixtures, s.find(scope, name, after))
	}
	return fixtures
}

// Closure returns every fixture that is set up for a test.
func (s *Suite) Closure(test *Test) []Fixture { return s.withNeeds(test.scope, s.Requested(test)) }

func (s *Suite) withNeeds(scope *Scope, all []Fixture) []Fixture {
	for i := 0; i < len(all); i++ {
		for _, needed := range s.Needs(scope, all[i]) {
			if !slices.ContainsFunc(all, func(f Fixture) bool { return f.Name == needed.Name && f.node == needed.node }) {
				all = append(all, needed)
			}
		}
	}
	return all
}
