package testselect

import (
	"iter"
	"path"
	"slices"
	"sync"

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
	// isGenerated is set if it stands for the tests that code adds to a module or class, and hasExamples if for a module's doctests.
	isGenerated, hasExamples bool
}

// IsGenerated reports whether it stands for tests whose names are known only at run time.
func (t *Test) IsGenerated() bool { return t.isGenerated || t.hasExamples }

// Suite is a project's tests, with the fixtures that each can see.
type Suite struct {
	*reach.Project
	Tests []Test // by module

	globals   [][]reach.Binding // the cache of globalsOf
	conftests map[string]int    // by folder
	scopes    map[int]*Scope    // of modules
	plugins
	helpers
	// libraryNeeds is what the known fixtures of libraries ask for. unasked are those that may lead to the project's for any test.
	libraryNeeds   map[string][]string
	unasked        []string
	requestedNames func() map[string]bool
	nodesByName    func() map[string][]reach.Node
}

// NewSuite collects a project's tests.
func NewSuite(p *reach.Project) *Suite {
	s := &Suite{Project: p, conftests: map[string]int{}, scopes: map[int]*Scope{}}
	s.requestedNames, s.nodesByName = sync.OnceValue(s.findRequestedNames), sync.OnceValue(s.findNodesByName)
	s.libraryNeeds, s.unasked = frameworks.LibraryFixtureNeeds()
	s.globals = make([][]reach.Binding, len(p.Modules))
	parallel.Each(len(p.Modules), func(m int) {
		if p.Runtimes[m].Collected != nil {
			s.globalsOf(m)
		}
	})
	count := 0
	for m, module := range p.Modules {
		if count += len(s.globals[m]); frameworks.IsConftest(module.Path) {
			s.conftests[path.Dir(module.Path)] = m
		}
	}
	s.followHelpers()
	s.unasked = s.thoseThatMatter(s.unasked)
	s.loadPlugins()
	s.Tests = make([]Test, 0, count)
	for m := range p.Modules {
		if p.Runtimes[m].Collected != nil {
			s.collectModule(m)
		}
	}
	return s
}

func (s *Suite) collectModule(m int) {
	runtime, before := &s.Runtimes[m], len(s.Tests)
	file := Test{ID: s.Modules[m].Path, Module: m, function: s.ImportNode(m), scope: s.ScopeOf(m)}
	file.scope.always = append(file.scope.always, runtime.Collected.Fixtures...)
	if runtime.IsTestFile() {
		s.collect(file, s.globalsOf(m), false)
		// A test file without tests that calls something is likely to get them from that call.
		file.isGenerated = runtime.Collected.Generates || len(s.Tests) == before && runtime.HasTopLevelCall || s.hasHook(file.scope.outer, frameworks.ItemCollectorHook)
	}
	if file.hasExamples = runtime.Collected.ExampleWords != ""; file.IsGenerated() {
		s.Tests = append(s.Tests, file)
	}
}

func (s *Suite) hasHook(scope *Scope, name string) bool {
	return scope != nil && (slices.ContainsFunc(scope.hooks, func(hook reach.Node) bool { return s.Symbol(hook).Name == name }) || s.hasHook(scope.outer, name))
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
	outer, isHook := s.lastPlugin, frameworks.IsModuleHook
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
			test.isGenerated = !frameworks.MatchesTestOption(functions, name.Name)
			s.Tests = append(s.Tests, test)
		}
	}
}

// mayHoldTest tells "test_b = make_test(2)" from "test_cases = [...]": no code reads a test.
func (s *Suite) mayHoldTest(variable reach.Node) bool {
	return len(s.Symbol(variable).Uses) > 1 && !s.IsUsed(variable, nil)
}

func (s *Suite) collectClass(test Test, hasTestName bool) {
	class, own := test.function, s.Symbol(test.function)
	isTestCase := s.HasOutsideBase(class, frameworks.IsTestCase)
	if !isTestCase && !hasTestName && !s.IsTest(int(own.Module)) {
		return
	}
	members := s.Attributes(class)
	member := func(passes func(name string) bool) int {
		return slices.IndexFunc(members, func(b reach.Binding) bool { return passes(b.Name) })
	}
	if flag := member(func(name string) bool { return name == frameworks.TestFlag }); flag >= 0 && !isTestCase {
		if !s.isFalse(members[flag].Target) {
			hasTestName = true
		} else if !own.HasCreationHook && own.Decorator == 0 && !s.Runtimes[test.Module].Collected.Generates {
			return // nothing can set it again
		}
	}
	// A base that is not in the project may be a TestCase under any name, and may have tests of its own.
	hasOtherBase := slices.ContainsFunc(s.MRO(class), func(n reach.Node) bool { return s.Symbol(n).UnknownBase }) || s.HasOutsideBase(class, reach.IsThirdParty)
	isPlain := hasTestName && member(func(name string) bool { return name == "__init__" }) < 0
	if !isTestCase && !isPlain {
		if !hasOtherBase || member(func(name string) bool { return frameworks.MatchesTestOption(frameworks.TestCaseMethods, name) }) < 0 {
			return
		}
		isTestCase = true
	}
	test.classes, test.scope = append(slices.Clip(test.classes), class), s.newScope(test.scope, class, members, frameworks.IsClassHook)
	before := len(s.Tests)
	s.collect(test, members, isTestCase)
	mayGetTests := (own.Decorator > 0 || own.HasCreationHook) && s.IsTest(int(own.Module)) && own.Children == nil || hasOtherBase && !isTestCase
	if test.isGenerated = true; len(s.Tests) == before && mayGetTests || slices.ContainsFunc(s.MRO(class), s.isDecoratedByProject) {
		s.Tests = append(s.Tests, test)
	}
}

// isFalse reports whether a variable is a __test__ that is set to False.
func (s *Suite) isFalse(flag reach.Node) bool {
	return slices.Contains(s.Runtimes[s.ModuleOf(flag)].NotTests, s.Symbol(flag).Line)
}

// guessBodies returns the code that a doctest or a generated test may run: all of its module if the module generates tests,
// or the members of the classes in "TestCart = make_tests(Cart)".
func (s *Suite) guessBodies(test *Test) (guesses []reach.Node) {
	if test.hasExamples {
		guesses = s.guessExamples(test.Module)
	}
	if test.isGenerated && test.function == s.ImportNode(test.Module) {
		for n := range s.SymbolsOf(test.Module) {
			guesses = append(guesses, n)
		}
	}
	if s.Symbol(test.function).Kind != index.VariableTarget {
		return guesses
	}
	for _, target := range s.targetsOf(test.function) {
		for _, member := range s.Attributes(target) {
			guesses = append(guesses, member.Target)
		}
	}
	return guesses
}
