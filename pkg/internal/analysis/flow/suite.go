package flow

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
)

// Test is one test as pytest collects it, with all its parameters.
type Test struct {
	ID     string // pytest's
	Module int    // the file that it is collected from, which may inherit or import it

	function node
	classes  []node // from the outside in
	scope    *Scope
}

// Suite is a project's tests, with the fixtures that each can see.
type Suite struct {
	*Project
	Tests []Test // by module

	conftests map[string]int // by folder
	plugins   *Scope
	scopes    map[int]*Scope // of modules
	// strays holds the fixtures outside tests and conftests by name, since a computed pytest_plugins may load any.
	strays map[string][]node
}

var (
	moduleHooks = []string{"pytest_*", "collect_ignore*", "pytestmark", "set[uU]p*[mM]odule", "tear[dD]own*[mM]odule", "setup_function", "teardown_function", "setup", "teardown"}
	classHooks  = []string{
		"pytest_generate_tests", "pytestmark", "setUp*", "tearDown*", "asyncSetUp", "asyncTearDown",
		"setup", "teardown", "setup_class", "teardown_class", "setup_method", "teardown_method",
	}
)

// IsHook reports whether pytest or unittest calls a test module's function of this name by itself.
func IsHook(name string) bool { return matchesAny(moduleHooks, name) || matchesAny(classHooks, name) }

// NewSuite collects a project's tests.
func NewSuite(p *Project) *Suite {
	s := &Suite{Project: p, conftests: map[string]int{}, scopes: map[int]*Scope{}, strays: map[string][]node{}}
	for m, module := range p.Modules {
		switch {
		case path.Base(module.Path) == "conftest.py":
			s.conftests[path.Dir(module.Path)] = m
		case p.Wirings[m].IsPlugin:
			s.plugins = s.newScope(s.plugins, p.loading(m), p.globals(m), []string{"pytest_*"})
		case p.Wirings[m].Collected == nil:
			for _, fixture := range p.Wirings[m].Fixtures {
				s.strays[fixture.Name] = append(s.strays[fixture.Name], p.node(index.SymbolID{Module: m, Position: fixture.Position}))
			}
		}
	}
	for m, module := range p.Modules {
		if collected := p.Wirings[m].Collected; collected != nil {
			file := Test{ID: module.Path, Module: m, function: p.loading(m), scope: s.ScopeOf(m)}
			file.scope.always = append(file.scope.always, collected.Fixtures...)
			if s.collect(file, p.globals(m), false); collected.Generates {
				s.Tests = append(s.Tests, file)
			}
		}
	}
	return s
}

// Function returns what defines a test.
func (s *Suite) Function(test *Test) index.SymbolID { return s.id(test.function) }

// ScopeOf returns the scope of a module's top.
func (s *Suite) ScopeOf(module int) *Scope {
	if s.scopes[module] != nil {
		return s.scopes[module]
	}
	outer, hooks := s.plugins, moduleHooks
	if path.Base(s.Modules[module].Path) == "conftest.py" {
		hooks = moduleHooks[:2]
	}
	for dir := s.Modules[module].Path; dir != "."; {
		dir = path.Dir(dir)
		if conftest, ok := s.conftests[dir]; ok && conftest != module {
			outer = s.ScopeOf(conftest)
			break
		}
	}
	s.scopes[module] = s.newScope(outer, s.loading(module), s.globals(module), hooks)
	for parent := s.Wirings[module].Parent; parent > 0 && s.IsTest(parent-1); parent = s.Wirings[parent-1].Parent {
		s.scopes[module].hooks = append(s.scopes[module].hooks, s.newScope(nil, s.loading(parent-1), s.globals(parent-1), moduleHooks).hooks...)
	}
	return s.scopes[module]
}

// isNamedAsTest matches a name against pytest's prefixes and patterns.
func isNamedAsTest(options []string, name string) bool {
	return slices.ContainsFunc(options, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) || matchesAny(options, name)
}

// collect adds the tests among the names of a module or class, which at describes.
func (s *Suite) collect(at Test, names []binding, inTestCase bool) {
	collected := s.Wirings[at.Module].Collected
	functions := collected.Functions
	if inTestCase {
		functions = []string{"test", "runTest"}
	}
	for _, name := range names {
		test, defined := at, &s.symbols[name.target]
		test.ID, test.function = at.ID+"::"+name.name, name.target
		switch {
		case defined.name == "" || s.fixtures[name.target] != nil || slices.Contains(at.classes, name.target):
		case defined.Kind == index.ClassTarget:
			s.collectClass(test, isNamedAsTest(collected.Classes, name.name))
		case defined.Kind == index.FunctionTarget && isNamedAsTest(functions, name.name):
			s.Tests = append(s.Tests, test)
		case defined.Kind == index.VariableTarget && (isNamedAsTest(functions, name.name) || isNamedAsTest(collected.Classes, name.name)) && s.mayHoldTest(name.target):
			s.Tests = append(s.Tests, test)
		}
	}
}

// mayHoldTest tells "test_b = make_test(2)" from "test_cases = [...]": no code reads a test.
func (s *Suite) mayHoldTest(variable node) bool {
	return len(s.symbols[variable].Uses) > 1 && !s.isUsed(variable, nil)
}

func (s *Suite) collectClass(test Test, isNamedSo bool) {
	class := test.function
	members := s.attributes(class)
	isTestCase := s.hasOutsideBase(class, func(base string) bool { return strings.HasSuffix(base, "TestCase") })
	if !isTestCase && (!isNamedSo || slices.ContainsFunc(members, func(b binding) bool { return b.name == "__init__" })) {
		return
	}
	test.classes, test.scope = append(slices.Clip(test.classes), class), s.newScope(test.scope, class, members, classHooks)
	before := len(s.Tests)
	s.collect(test, members, isTestCase)
	// Its tests may all come from a base that is not in the project.
	if len(s.Tests) == before && isNamedSo && !isTestCase && (s.symbols[class].UnknownBase || s.hasOutsideBase(class, isThirdParty)) {
		s.Tests = append(s.Tests, test)
	}
}

// guessBodies returns what may be the code of tests that are made as a module runs.
func (s *Suite) guessBodies(test *Test) (guesses []node) {
	if test.function == s.loading(test.Module) {
		for n := range s.symbolsOf(test.Module) {
			guesses = append(guesses, n)
		}
	}
	if s.symbols[test.function].Kind != index.VariableTarget {
		return guesses
	}
	for _, number := range s.symbols[test.function].Uses {
		for target := range s.reader.Targets(s.groups[number]) {
			for _, member := range s.attributes(s.node(target.SymbolID)) {
				guesses = append(guesses, member.target)
			}
		}
	}
	return guesses
}
