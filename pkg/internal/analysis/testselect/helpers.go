package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// helpers says what the project's decorators, factories and other helpers do to the symbols that use them:
//
//	def with_db(test):
//	    def wrapper(db): return test()
//	    return wrapper
//
// A test under @with_db asks for db. Helpers are few, so this is worked out from each of them towards its users.
type helpers struct {
	// asked holds the fixtures that may be set up for a symbol, beyond those that it names.
	asked map[reach.Node][]string
	// askedByRequest holds those that a possible call may look up. That takes the fixture "request".
	askedByRequest map[reach.Node][]string
	// made holds the symbols that a call or a decorator turns into fixtures.
	made map[reach.Node][]index.MadeFixture
	// matters holds the names of the project's fixtures, and of the libraries' that may ask for one of those.
	matters map[string]bool
	// isParameter holds the names that a stored mark or a hook gives values to. They need no plugin's fixture.
	isParameter map[string]bool
}

// deepestFactory bounds a chain of functions that each return what the next one made.
const deepestFactory = 4

func (s *Suite) eachHelper(visit func(n reach.Node, helper *index.TestHelper)) {
	for m := range s.Runtimes {
		for i, helper := range s.Runtimes[m].TestHelpers {
			visit(s.NodeOf(index.SymbolID{Module: m, Position: helper.Position}), &s.Runtimes[m].TestHelpers[i])
		}
	}
}

func (s *Suite) followHelpers() {
	s.helpers = helpers{map[reach.Node][]string{}, map[reach.Node][]string{}, map[reach.Node][]index.MadeFixture{}, map[string]bool{}, map[string]bool{}}
	for m := range s.Runtimes {
		for _, name := range s.Runtimes[m].Parameters {
			s.isParameter[name] = true
		}
	}
	s.eachHelper(func(n reach.Node, helper *index.TestHelper) {
		for _, made := range helper.Makes {
			add := func(holder reach.Node) { s.made[holder] = appendNew(s.made[holder], made) }
			if made.IsSelf {
				add(n)
			}
			s.eachProduct(n, add)
		}
	})
	s.findNamesThatMatter()
	s.eachHelper(func(n reach.Node, helper *index.TestHelper) {
		for _, name := range helper.Lookups {
			s.spreadLookup(n, name, true)
		}
		if names := s.thoseThatMatter(helper.Inner); names != nil {
			add := func(holder reach.Node) { s.asked[holder] = appendNew(s.asked[holder], names...) }
			if !s.isFunction(n) {
				add(n)
			}
			s.eachProduct(n, add)
		}
	})
}

func appendNew[T comparable](all []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func (s *Suite) isFunction(n reach.Node) bool {
	return s.Symbol(n).Name != "" && s.Symbol(n).Kind == index.FunctionTarget
}

func (s *Suite) findNamesThatMatter() {
	for _, fixture := range s.Fixtures {
		s.matters[fixture.Name] = true
	}
	for n, all := range s.made {
		for _, made := range all {
			s.matters[madeName(made, s.Symbol(n).LastName())] = true
		}
	}
	for hasGrown := len(s.matters) > 0; hasGrown; {
		hasGrown = false
		for name, needs := range s.libraryNeeds {
			if !s.matters[name] && s.thoseThatMatter(needs) != nil {
				s.matters[name], hasGrown = true, true
			}
		}
	}
}

func (s *Suite) thoseThatMatter(names []string) (kept []string) {
	for _, name := range names {
		if s.matters[name] {
			kept = append(kept, name)
		}
	}
	return kept
}

func madeName(made index.MadeFixture, holder string) string {
	if made.Name == "" {
		return holder
	}
	return made.Name
}

// eachProduct visits what may hold a factory's result: what it decorates, and the variables and module code that call it.
func (s *Suite) eachProduct(factory reach.Node, visit func(reach.Node)) {
	seen, level := map[reach.Node]bool{factory: true}, []reach.Node{factory}
	for range deepestFactory {
		var next []reach.Node
		for _, n := range level {
			for _, group := range s.Symbol(n).OwnReaches {
				s.eachUser(int(group.Number), func(user reach.Node, inBody bool) {
					if !inBody {
						visit(user)
					}
					if !seen[user] && (inBody || s.Symbol(user).Kind == index.VariableTarget) {
						seen[user], next = true, append(next, user)
					}
				})
			}
		}
		level = next
	}
}

func (s *Suite) eachUser(group int, visit func(user reach.Node, inBody bool)) {
	for use := range s.Group(group).Uses {
		if reach.MayRun(use.Role) && use.Role != facts.RequestsFixture {
			visit(s.SourceOf(&use), use.InBody)
		}
	}
}

// spreadLookup notes that a symbol, and all code that uses it, may have a fixture set up.
func (s *Suite) spreadLookup(n reach.Node, name string, isSure bool) {
	table := s.asked
	if !isSure {
		table = s.askedByRequest
	}
	if slices.Contains(s.asked[n], name) || slices.Contains(table[n], name) {
		return
	}
	table[n] = append(table[n], name)
	follow := func(group int, isResolved bool) {
		s.eachUser(group, func(user reach.Node, _ bool) {
			// A method named "get" would otherwise lead to all code.
			if isResolved || s.IsTest(s.ModuleOf(user)) || s.Fixtures[user] != nil {
				s.spreadLookup(user, name, isSure && isResolved)
			}
		})
	}
	for _, group := range s.Symbol(n).OwnReaches {
		follow(int(group.Number), group.How.IsResolved())
	}
	for _, list := range s.Symbol(n).Namesakes {
		for _, group := range s.Reader.Namesakes(int(list.Number)).Groups {
			follow(group, false)
		}
	}
}

// targetsOf returns what a symbol's code uses.
func (s *Suite) targetsOf(n reach.Node) (targets []reach.Node) {
	for _, number := range s.Symbol(n).Uses {
		for target := range s.Reader.Targets(s.Group(number)) {
			targets = append(targets, s.NodeOf(target.SymbolID))
		}
	}
	return targets
}

// isDecoratedByProject reports whether a class's header uses a function of the project, which may add tests to it.
func (s *Suite) isDecoratedByProject(class reach.Node) bool {
	return s.Symbol(class).Decorator > 0 && slices.ContainsFunc(s.Symbol(class).Uses, func(number int) (found bool) {
		for use := range s.Group(number).Uses {
			if s.NodeOf(use.Owner) == class && use.Role == facts.Calls && use.Line < s.Symbol(class).Line {
				for target := range s.Reader.Targets(s.Group(number)) {
					found = found || target.How.IsResolved() && target.Kind == index.FunctionTarget
				}
				break
			}
		}
		return found
	})
}

// isUnknownFixture reports whether nothing is known of a fixture that the project does not define.
func (s *Suite) isUnknownFixture(name string) bool {
	_, isKnown := s.libraryNeeds[name]
	return !isKnown && !s.isParameter[name] && name != frameworks.StepFixture && name != facts.AnyFixture
}
