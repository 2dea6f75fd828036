package testselect

import (
	"maps"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// guesser gathers what pytest may set up for one test, beyond its closure.
type guesser struct {
	*Suite
	scope      *Scope
	hasRequest bool
	seen       map[fixtureKey]bool
	guesses    []reach.Node
}

type fixtureKey struct {
	name string
	node reach.Node
}

// guessFixtures returns the fixtures and hooks that may run for a test, although its closure does not have them.
func (s *Suite) guessFixtures(test *Test, closure []Fixture) []reach.Node {
	compute := func() []reach.Node { return slices.Clip(s.findGuesses(test, closure)) }
	if n := test.function; s.isFunction(n) && s.requestsOf(n) == nil && s.asked[n] == nil && s.askedByRequest[n] == nil {
		return test.scope.sharedGuesses.get(compute)
	}
	return compute()
}

func (s *Suite) findGuesses(test *Test, closure []Fixture) []reach.Node {
	g := guesser{Suite: s, scope: test.scope, seen: map[fixtureKey]bool{}}
	for _, fixture := range closure {
		g.seen[fixtureKey{fixture.Name, fixture.node}], g.hasRequest = true, g.hasRequest || fixture.Name == frameworks.RequestFixture
	}
	for _, fixture := range closure {
		g.addAlternatives(fixture)
		g.addAsked(fixture.node)
	}
	g.addAsked(test.function)
	if test.isGenerated && test.function == s.ImportNode(test.Module) {
		for n := range s.SymbolsOf(test.Module) {
			g.wantAll(s.thoseThatMatter(s.requestsOf(n)))
			g.addAsked(n)
		}
	}
	g.addWrapped(test.function)
	g.wantAll(test.scope.mayAsk)
	g.wantAll(s.unasked)
	g.takeAll(test.scope.madeAutouse)
	g.takeAll(s.mayAlwaysRun)
	return g.guesses
}

func (g *guesser) wantAll(names []string) {
	for _, name := range names {
		g.add(g.find(g.scope, name, reach.NoNode))
	}
}

func (g *guesser) takeAll(nodes []reach.Node) {
	for _, n := range nodes {
		if fixture := g.Fixtures[n]; fixture != nil {
			g.add(Fixture{Name: fixture.Name, Defined: new(g.IDOf(n)), node: n})
		} else if key := (fixtureKey{node: n}); !g.seen[key] {
			g.seen[key], g.guesses = true, append(g.guesses, n)
			g.wantAll(g.thoseThatMatter(g.requestsOf(n)))
			g.addWrapped(n)
			g.addAsked(n)
		}
	}
}

func (g *guesser) add(fixture Fixture) {
	key := fixtureKey{fixture.Name, fixture.node}
	if g.seen[key] {
		return
	}
	if g.seen[key] = true; fixture.Defined != nil {
		g.guesses = append(g.guesses, fixture.node)
	}
	for _, needed := range g.Needs(g.scope, fixture) {
		g.add(needed)
	}
	g.addAlternatives(fixture)
	g.addAsked(fixture.node)
}

func (g *guesser) addAsked(n reach.Node) {
	if g.wantAll(g.asked[n]); g.hasRequest {
		g.wantAll(g.askedByRequest[n])
	}
}

// addWrapped adds the parameters of check in "test_a = partial(check, 1)" or "db = fixture(check)".
func (g *guesser) addWrapped(n reach.Node) {
	if g.Symbol(n).Kind == index.VariableTarget {
		for _, target := range g.targetsOf(n) {
			g.wantAll(g.thoseThatMatter(g.requestsOf(target)))
		}
	}
}

// addAlternatives adds what else a fixture's name may mean, and what a library's fixture may ask for.
func (g *guesser) addAlternatives(fixture Fixture) {
	name, isDefined := fixture.Name, fixture.Defined != nil
	for scope := g.scope; scope != nil; scope = scope.outer {
		g.takeAll(scope.made[name])
		if isDefined && slices.Contains(scope.fixtures[name], fixture.node) {
			g.addRivals(scope, name)
			return
		}
	}
	if isDefined {
		return
	}
	g.takeAll(g.looseFixtures[name])
	g.wantAll(g.thoseThatMatter(g.libraryNeeds[name]))
	isUnknown := g.isUnknownFixture(name) && !g.matters[name]
	for scope := g.scope; scope != nil; scope = scope.outer {
		g.takeAll(scope.fixtures[facts.AnyFixture])
		g.takeAll(scope.made[facts.AnyFixture])
		if variable, ok := scope.variables[name]; ok {
			g.takeAll([]reach.Node{variable})
		}
		if name == facts.AnyFixture {
			g.takeEach(scope.fixtures)
			g.takeEach(scope.made)
		} else if isUnknown {
			g.wantAll(g.forPlugins(scope))
		}
	}
}

func (g *guesser) takeEach(byName map[string][]reach.Node) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		g.takeAll(byName[name])
	}
}

// addRivals adds the namesakes of a plugin's fixture in other plugins, unless one list gives their order.
func (g *guesser) addRivals(scope *Scope, name string) {
	loadedBy := g.Runtimes[g.ModuleOf(scope.owner)].LoadedBy
	if loadedBy == "" {
		return
	}
	g.takeAll(g.looseFixtures[name])
	for other := g.lastPlugin; other != nil; other = other.outer {
		if g.Runtimes[g.ModuleOf(other.owner)].LoadedBy != loadedBy {
			g.takeAll(other.fixtures[name])
		}
	}
}

// forPlugins returns the fixtures of a scope that an unknown plugin may ask for: those that nothing in the project does, and the usual ones.
func (s *Suite) forPlugins(scope *Scope) (names []string) {
	requested := s.requestedNames()
	for name := range scope.fixtures {
		if !requested[name] || slices.Contains(frameworks.UsualPluginNeeds, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s *Suite) findRequestedNames() map[string]bool {
	requested := map[string]bool{}
	for m := range s.Runtimes {
		for position, names := range s.Runtimes[m].Requests {
			n := s.NodeOf(index.SymbolID{Module: m, Position: position})
			own := s.Fixtures[n]
			for _, name := range names {
				if (own == nil || own.Name != name) && s.resolvesRequestsOf(n) {
					requested[name] = true
				}
			}
		}
	}
	return requested
}
