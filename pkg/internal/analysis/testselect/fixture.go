package testselect

import (
	"maps"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Scope is a plugin, conftest, module or class, as a place where pytest looks for fixtures and hooks.
type Scope struct {
	outer    *Scope
	owner    reach.Node // a class, or the import node of a module
	fixtures map[string][]reach.Node
	hooks    []reach.Node
	// variables are kept because one may hold a fixture: "db = make_fixture()".
	variables map[string]reach.Node
	// always holds the fixtures that every test in it gets.
	always []string
}

func (s *Suite) newScope(outer *Scope, owner reach.Node, names []reach.Binding, isHook func(name string) bool) *Scope {
	scope := &Scope{outer: outer, owner: owner, fixtures: map[string][]reach.Node{}, variables: map[string]reach.Node{}}
	if outer != nil {
		scope.always = slices.Clip(outer.always)
	}
	if s.Symbol(owner).Kind == index.ClassTarget {
		for _, class := range s.MRO(owner) {
			scope.always = append(scope.always, s.requestsOf(class)...)
		}
	}
	for _, name := range names {
		if fixture := s.Fixtures[name.Target]; fixture != nil {
			known := fixture.Name
			if known == s.Symbol(name.Target).LastName() {
				known = name.Name // it may be imported under another name
			}
			if scope.fixtures[known] = append(scope.fixtures[known], name.Target); fixture.Autouse {
				scope.always = append(scope.always, known)
			}
		} else if isHook(name.Name) {
			scope.hooks, scope.always = append(scope.hooks, name.Target), append(scope.always, s.requestsOf(name.Target)...)
		} else if s.Symbol(name.Target).Kind == index.VariableTarget {
			scope.variables[name.Name] = name.Target
		}
	}
	return scope
}

// requestsOf returns the fixtures that a symbol asks for. Of the hooks, only pytestmark can.
func (s *Suite) requestsOf(n reach.Node) []string {
	id := s.IDOf(n)
	requests := s.Runtimes[id.Module].Requests[id.Position]
	if requests != nil && s.Symbol(n).Kind == index.FunctionTarget && s.Fixtures[n] == nil && frameworks.IsTestHook(s.Symbol(n).LastName()) {
		return nil
	}
	return requests
}

// resolvesRequestsOf reports whether a symbol's fixtures are looked up from each test that uses it, as pytest does, and not from where it is written.
func (s *Suite) resolvesRequestsOf(n reach.Node) bool {
	own := s.Symbol(n)
	return s.Fixtures[n] != nil || own.Kind == index.ClassTarget || own.LastName() == frameworks.MarksVariable || own.Kind == index.FunctionTarget && frameworks.IsTestFunction(own.LastName())
}

// guessFixtures returns what may provide the fixtures of a test that were not found, or whose names are computed.
func (s *Suite) guessFixtures(test *Test, closure []Fixture) (guesses []reach.Node) {
	var found []Fixture
	add := func(nodes []reach.Node) {
		for _, n := range nodes {
			found = append(found, Fixture{Name: s.Fixtures[n].Name, Defined: new(s.IDOf(n)), node: n})
		}
	}
	for _, wanted := range closure {
		if wanted.Defined != nil {
			continue
		}
		add(s.looseFixtures[wanted.Name])
		for scope := test.scope; scope != nil; scope = scope.outer {
			add(scope.fixtures[facts.AnyFixture])
			if variable, ok := scope.variables[wanted.Name]; ok {
				guesses = append(guesses, variable)
			}
			if wanted.Name == facts.AnyFixture {
				for _, name := range slices.Sorted(maps.Keys(scope.fixtures)) {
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

	node reach.Node
}

// find returns the nearest fixture of a name. A fixture that overrides another may ask for its own name.
// It is then passed as after, and the search starts beyond it.
func (s *Suite) find(scope *Scope, name string, after reach.Node) Fixture {
	for ; scope != nil && name != facts.AnyFixture; scope = scope.outer {
		for _, n := range scope.fixtures[name] {
			if after == reach.NoNode {
				return Fixture{name, new(s.IDOf(n)), s.Fixtures[n].Scope, n}
			}
			if n == after {
				after = reach.NoNode
			}
		}
	}
	return Fixture{Name: name, node: reach.NoNode}
}

// Requested returns the fixtures that a test gets directly.
func (s *Suite) Requested(test *Test) (fixtures []Fixture) {
	for _, name := range slices.Concat(test.scope.always, s.requestsOf(test.function)) {
		if !slices.ContainsFunc(fixtures, func(f Fixture) bool { return f.Name == name }) {
			fixtures = append(fixtures, s.find(test.scope, name, reach.NoNode))
		}
	}
	return fixtures
}

// Offered returns the fixtures that a scope itself defines or imports.
func (s *Suite) Offered(scope *Scope) (fixtures []Fixture) {
	for name := range scope.fixtures {
		fixtures = append(fixtures, s.find(scope, name, reach.NoNode))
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
		after := reach.NoNode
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
