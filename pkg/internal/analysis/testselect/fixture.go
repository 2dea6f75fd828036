package testselect

import (
	"cmp"
	"slices"
	"sync"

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
	// made holds the fixtures that calls and unusual decorators make.
	made map[string][]reach.Node
	// Every test in it may get madeAutouse, and the fixtures in mayAsk, which hooks and class decorators ask for.
	madeAutouse []reach.Node
	mayAsk      []string

	// Most tests ask for nothing themselves, so those of one scope share their closure and their guesses.
	sharedClosure once[[]Fixture]
	sharedGuesses once[[]reach.Node]
}

type once[T any] struct {
	done  sync.Once
	value T
}

func (o *once[T]) get(compute func() T) T {
	o.done.Do(func() { o.value = compute() })
	return o.value
}

func (s *Suite) newScope(outer *Scope, owner reach.Node, names []reach.Binding, isHook func(name string) bool) *Scope {
	scope := &Scope{outer: outer, owner: owner, fixtures: map[string][]reach.Node{}, variables: map[string]reach.Node{}}
	if outer != nil {
		scope.always, scope.madeAutouse, scope.mayAsk = slices.Clip(outer.always), slices.Clip(outer.madeAutouse), slices.Clip(outer.mayAsk)
	}
	if s.Symbol(owner).Kind == index.ClassTarget {
		for _, class := range s.MRO(owner) {
			scope.always, scope.mayAsk = append(scope.always, s.requestsOf(class)...), appendNew(scope.mayAsk, s.asked[class]...)
		}
	}
	boundAs := map[reach.Node]string{}
	for _, name := range names {
		scope.addMade(name, s.made[name.Target])
		if fixture := s.Fixtures[name.Target]; fixture != nil {
			known := fixture.Name
			if known == s.Symbol(name.Target).LastName() {
				known = name.Name // it may be imported under another name
			}
			boundAs[name.Target] = name.Name
			if scope.fixtures[known] = append(scope.fixtures[known], name.Target); fixture.Autouse {
				scope.always = append(scope.always, known)
			}
		} else if isHook(name.Name) {
			scope.hooks, scope.always = append(scope.hooks, name.Target), append(scope.always, s.requestsOf(name.Target)...)
			scope.mayAsk = appendNew(scope.mayAsk, s.asked[name.Target]...)
		} else if s.Symbol(name.Target).Kind == index.VariableTarget {
			scope.variables[name.Name] = name.Target
		}
	}
	// pytest reads the names in alphabetical order, and a later fixture overrides an earlier one.
	for _, namesakes := range scope.fixtures {
		slices.SortStableFunc(namesakes, func(a, b reach.Node) int { return cmp.Compare(boundAs[b], boundAs[a]) })
	}
	return scope
}

func (scope *Scope) addMade(holder reach.Binding, fixtures []index.MadeFixture) {
	for _, made := range fixtures {
		if scope.made == nil {
			scope.made = map[string][]reach.Node{}
		}
		name := madeName(made, holder.Name)
		if scope.made[name] = append(scope.made[name], holder.Target); made.Autouse {
			scope.madeAutouse = append(scope.madeAutouse, holder.Target)
		}
	}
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
	// In "db(user)" and "user(db)", user gets the db that the first one overrides.
	if fixtures != nil && !slices.Contains(s.requestsOf(fixture.node), fixture.Name) {
		if overridden := s.find(scope, fixture.Name, fixture.node); overridden.Defined != nil && s.leadsTo(scope, fixture.node, fixture.Name, map[reach.Node]bool{}) {
			fixtures = append(fixtures, overridden)
		}
	}
	return fixtures
}

// leadsTo reports whether a fixture asks for a name, itself or through others.
func (s *Suite) leadsTo(scope *Scope, from reach.Node, wanted string, seen map[reach.Node]bool) bool {
	if from == reach.NoNode || seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(s.requestsOf(from), func(name string) bool {
		next := s.find(scope, name, reach.NoNode).node
		if next == from {
			next = s.find(scope, name, from).node
		}
		return name == wanted || s.leadsTo(scope, next, wanted, seen)
	})
}

// Closure returns every fixture that is set up for a test. The caller must not change the list.
func (s *Suite) Closure(test *Test) []Fixture {
	compute := func() []Fixture { return slices.Clip(s.withNeeds(test.scope, s.Requested(test))) }
	if s.requestsOf(test.function) == nil {
		return test.scope.sharedClosure.get(compute)
	}
	return compute()
}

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
