package testselect

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
)

// plugins is what applies to all tests.
type plugins struct {
	// lastPlugin is the scope of the plugin that is loaded last. Each overrides those before it.
	lastPlugin *Scope
	// looseFixtures holds, by name, the fixtures outside tests, conftests and known plugins. Something unknown may load any of them.
	looseFixtures map[string][]reach.Node
	// mayAlwaysRun holds the hooks and autouse fixtures of what may be a plugin.
	mayAlwaysRun []reach.Node
}

func (s *Suite) loadPlugins() {
	s.looseFixtures = map[string][]reach.Node{}
	var known []int
	isOpen := s.loadObjects()
	for m := range s.Runtimes {
		isOpen = isOpen || s.Runtimes[m].HasComputedPlugins
		if s.Runtimes[m].IsPlugin && !frameworks.IsConftest(s.Modules[m].Path) {
			known = append(known, m)
		}
	}
	slices.SortStableFunc(known, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.Runtimes[a].LoadedBy, s.Runtimes[b].LoadedBy), s.Runtimes[a].PluginOrder-s.Runtimes[b].PluginOrder)
	})
	for _, m := range known {
		s.lastPlugin = s.newScope(s.lastPlugin, s.ImportNode(m), s.Globals(m), frameworks.IsPluginHook)
	}
	hasMade := map[int]bool{}
	for n := range s.made {
		hasMade[s.ModuleOf(n)] = true
	}
	for m := range s.Runtimes {
		runtime := &s.Runtimes[m]
		if runtime.IsPlugin || runtime.IsTestFile() || frameworks.IsConftest(s.Modules[m].Path) || runtime.Fixtures == nil && !hasMade[m] && !runtime.HasHooks {
			continue
		}
		var names []reach.Binding
		for n, symbol := range s.SymbolsOf(m) {
			names = append(names, reach.Binding{Name: symbol.LastName(), Target: n})
		}
		s.addLoose(s.ImportNode(m), names, isOpen)
	}
}

// loadObjects adds the classes that code which registers a plugin uses. It reports whether some such plugin was not found.
func (s *Suite) loadObjects() (isOpen bool) {
	s.eachHelper(func(n reach.Node, helper *index.TestHelper) {
		if !helper.Registers {
			return
		}
		isFound := false
		for _, class := range appendNew(nil, append(s.targetsOf(n), s.Enclosing(s.Symbol(n)))...) {
			if s.Symbol(class).Name != "" && s.Symbol(class).Kind == index.ClassTarget {
				isFound = s.addLoose(class, s.Attributes(class), true) || isFound
			}
		}
		isOpen = isOpen || !isFound
	})
	return isOpen
}

// addLoose notes the fixtures and hooks of a module or class, and reports whether it has any.
func (s *Suite) addLoose(owner reach.Node, names []reach.Binding, mayBePlugin bool) bool {
	scope := s.newScope(nil, owner, names, frameworks.IsPluginHook)
	for _, fixtures := range [...]map[string][]reach.Node{scope.fixtures, scope.made} {
		for name, nodes := range fixtures {
			s.looseFixtures[name] = append(s.looseFixtures[name], nodes...)
		}
	}
	hasAny := len(scope.fixtures)+len(scope.made)+len(scope.hooks) > 0
	if hasAny && mayBePlugin {
		s.mayAlwaysRun = slices.Concat(s.mayAlwaysRun, []reach.Node{owner}, scope.hooks, scope.madeAutouse)
		for _, name := range scope.always {
			s.mayAlwaysRun = append(s.mayAlwaysRun, scope.fixtures[name]...)
		}
	}
	return hasAny
}

// Collectors returns the hooks that make tests of files other than test modules. What those tests run is not known.
func (s *Suite) Collectors() (hooks []index.SymbolID) {
	for m := range s.Modules {
		if !s.Runtimes[m].IsPlugin && !frameworks.IsConftest(s.Modules[m].Path) {
			continue
		}
		for _, global := range s.globalsOf(m) {
			if global.Name == frameworks.FileCollectorHook {
				hooks = appendNew(hooks, s.IDOf(global.Target))
			}
		}
	}
	for _, n := range s.mayAlwaysRun {
		if s.Symbol(n).LastName() == frameworks.FileCollectorHook {
			hooks = appendNew(hooks, s.IDOf(n))
		}
	}
	return hooks
}
