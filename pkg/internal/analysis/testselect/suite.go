package testselect

import (
	"iter"
	"path"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
)

// Test is one test as pytest collects it, with all its parameters.
type Test struct {
	ID     string // pytest's node id, such as tests/test_cart.py::TestCart::test_total
	Module int    // the file that it is collected from, which may inherit or import it

	function reach.Node
	classes  []reach.Node // from the outside in
	scope    *Scope
}

// Suite is a project's tests, with the fixtures that each can see.
type Suite struct {
	*reach.Project
	Tests []Test // by module

	globals   [][]reach.Binding // the cache of globalsOf
	conftests map[string]int    // by folder
	plugins   *Scope
	scopes    map[int]*Scope // of modules
	// looseFixtures holds, by name, the fixtures outside tests, conftests and known plugins. A computed pytest_plugins may load any of them.
	looseFixtures map[string][]reach.Node
}

// NewSuite collects a project's tests.
func NewSuite(p *reach.Project) *Suite {
	s := &Suite{Project: p, conftests: map[string]int{}, scopes: map[int]*Scope{}, looseFixtures: map[string][]reach.Node{}}
	s.globals = make([][]reach.Binding, len(p.Modules))
	parallel.Each(len(p.Modules), func(m int) {
		if p.Runtimes[m].Collected != nil {
			s.globalsOf(m)
		}
	})
	count := 0
	for m, module := range p.Modules {
		switch count += len(s.globals[m]); {
		case frameworks.IsConftest(module.Path):
			s.conftests[path.Dir(module.Path)] = m
		case p.Runtimes[m].IsPlugin:
			s.plugins = s.newScope(s.plugins, p.ImportNode(m), p.Globals(m), frameworks.IsPluginHook)
		case p.Runtimes[m].Collected == nil:
			for _, fixture := range p.Runtimes[m].Fixtures {
				s.looseFixtures[fixture.Name] = append(s.looseFixtures[fixture.Name], p.NodeOf(index.SymbolID{Module: m, Position: fixture.Position}))
			}
		}
	}
	s.Tests = make([]Test, 0, count)
	for m, module := range p.Modules {
		if collected := p.Runtimes[m].Collected; collected != nil {
			file := Test{ID: module.Path, Module: m, function: p.ImportNode(m), scope: s.ScopeOf(m)}
			file.scope.always = append(file.scope.always, collected.Fixtures...)
			if s.collect(file, s.globalsOf(m), false); collected.Generates {
				s.Tests = append(s.Tests, file)
			}
		}
	}
	return s
}

func (s *Suite) globalsOf(module int) []reach.Binding {
	if s.globals[module] == nil {
		s.globals[module] = s.Globals(module)
	}
	return s.globals[module]
}

// Function returns what defines a test.
func (s *Suite) Function(test *Test) index.SymbolID { return s.IDOf(test.function) }

// EntryPoints yields what pytest itself calls: each test's function, with true, and the hooks around it, with false.
func (s *Suite) EntryPoints() iter.Seq2[reach.Node, bool] {
	return func(yield func(n reach.Node, isTest bool) bool) {
		seen := map[*Scope]bool{}
		for _, test := range s.Tests {
			if !yield(test.function, true) {
				return
			}
			for scope := test.scope; scope != nil && !seen[scope]; scope = scope.outer {
				seen[scope] = true
				for _, hook := range scope.hooks {
					if !yield(hook, false) {
						return
					}
				}
			}
		}
	}
}

// ScopeOf returns the scope of a module's top level.
func (s *Suite) ScopeOf(module int) *Scope {
	if s.scopes[module] != nil {
		return s.scopes[module]
	}
	outer, isHook := s.plugins, frameworks.IsModuleHook
	if frameworks.IsConftest(s.Modules[module].Path) {
		isHook = frameworks.IsConftestHook
	}
	for dir := s.Modules[module].Path; dir != "."; {
		dir = path.Dir(dir)
		if conftest, ok := s.conftests[dir]; ok && conftest != module {
			outer = s.ScopeOf(conftest)
			break
		}
	}
	s.scopes[module] = s.newScope(outer, s.ImportNode(module), s.globalsOf(module), isHook)
	for parent := s.Runtimes[module].Parent; parent > 0 && s.IsTest(parent-1); parent = s.Runtimes[parent-1].Parent {
		s.scopes[module].hooks = append(s.scopes[module].hooks, s.newScope(nil, s.ImportNode(parent-1), s.globalsOf(parent-1), frameworks.IsModuleHook).hooks...)
	}
	return s.scopes[module]
}

// collect adds the tests among the names of a module or class. Each starts as a copy of at, which describes that place.
func (s *Suite) collect(at Test, names []reach.Binding, inTestCase bool) {
	collected := s.Runtimes[at.Module].Collected
	functions := collected.Functions
	if inTestCase {
		functions = frameworks.TestCaseMethods
	}
	for _, name := range names {
		test, defined := at, s.Symbol(name.Target)
		test.ID, test.function = at.ID+"::"+name.Name, name.Target
		switch {
		case defined.Name == "" || s.Fixtures[name.Target] != nil || slices.Contains(at.classes, name.Target):
		case defined.Kind == index.ClassTarget:
			s.collectClass(test, frameworks.MatchesTestOption(collected.Classes, name.Name))
		case defined.Kind == index.FunctionTarget && frameworks.MatchesTestOption(functions, name.Name):
			s.Tests = append(s.Tests, test)
		case defined.Kind == index.VariableTarget && (frameworks.MatchesTestOption(functions, name.Name) || frameworks.MatchesTestOption(collected.Classes, name.Name)) && s.mayHoldTest(name.Target):
			s.Tests = append(s.Tests, test)
		}
	}
}

// mayHoldTest tells "test_b = make_test(2)" from "test_cases = [...]": no code reads a test.
func (s *Suite) mayHoldTest(variable reach.Node) bool {
	return len(s.Symbol(variable).Uses) > 1 && !s.IsUsed(variable, nil)
}

func (s *Suite) collectClass(test Test, hasTestName bool) {
	class := test.function
	isTestCase := s.HasOutsideBase(class, frameworks.IsTestCase)
	if !isTestCase && !hasTestName {
		return
	}
	members := s.Attributes(class)
	if !isTestCase && slices.ContainsFunc(members, func(b reach.Binding) bool { return b.Name == "__init__" }) {
		return
	}
	test.classes, test.scope = append(slices.Clip(test.classes), class), s.newScope(test.scope, class, members, frameworks.IsClassHook)
	before := len(s.Tests)
	s.collect(test, members, isTestCase)
	// Its tests may all come from a base that is not in the project.
	if len(s.Tests) == before && hasTestName && !isTestCase && (s.Symbol(class).UnknownBase || s.HasOutsideBase(class, reach.IsThirdParty)) {
		s.Tests = append(s.Tests, test)
	}
}

// guessBodies returns the code that a generated test may run: all of its module if the module generates tests,
// or the members of the classes in "TestCart = make_tests(Cart)".
func (s *Suite) guessBodies(test *Test) (guesses []reach.Node) {
	if test.function == s.ImportNode(test.Module) {
		for n := range s.SymbolsOf(test.Module) {
			guesses = append(guesses, n)
		}
	}
	if s.Symbol(test.function).Kind != index.VariableTarget {
		return guesses
	}
	for _, number := range s.Symbol(test.function).Uses {
		for target := range s.Reader.Targets(s.Group(number)) {
			for _, member := range s.Attributes(s.NodeOf(target.SymbolID)) {
				guesses = append(guesses, member.Target)
			}
		}
	}
	return guesses
}
