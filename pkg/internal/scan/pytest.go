package scan

import (
	"cmp"
	"path"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// pytestRun is what decides, beyond a module's own file, whether pytest collects it or loads it as a plugin.
type pytestRun struct {
	projects []*packaging.Project
	plugins  map[*imports.Module]pluginLoad
	// ignored and ignoredGlobs hold, by the folder of each conftest that has such a list, the paths in it.
	ignored, ignoredGlobs map[string][]string
}

type pluginLoad struct {
	by    string
	order int
}

// preparePytest checks each configuration against the files, and finds the plugins and what conftests leave out.
func preparePytest(program *imports.Program, projects []*packaging.Project) *pytestRun {
	run := &pytestRun{projects, map[*imports.Module]pluginLoad{}, map[string][]string{}, map[string][]string{}}
	var load func(m *imports.Module, by string, count *int)
	loadListed := func(m *imports.Module, by string, count *int) {
		for _, name := range m.Facts.Plugins {
			load(program.Locate(m, name).Module(), by, count)
		}
	}
	load = func(m *imports.Module, by string, count *int) {
		if _, isLoaded := run.plugins[m]; m != nil && !isLoaded {
			*count++
			run.plugins[m] = pluginLoad{by, *count}
			loadListed(m, by, count)
		}
	}
	files := lists.Map(program.Modules, func(m *imports.Module) string { return m.Path })
	for _, project := range projects {
		if project.Pytest != nil {
			project.Pytest.DropMissingPaths(files)
			config, count := path.Join(project.Dir, frameworks.PytestINI), 0
			for _, name := range project.Pytest.Plugins {
				load(program.LocateFrom(config, name).Module(), config, &count)
			}
		}
	}
	for _, m := range program.Modules {
		if slices.ContainsFunc(m.EntryPoints, func(point packaging.EntryPoint) bool { return point.Group == frameworks.PluginGroup }) {
			load(m, m.Path, new(int))
		}
		if frameworks.IsConftest(m.Path) {
			loadListed(m, m.Path, new(int))
			run.addIgnored(m)
		}
	}
	for _, m := range program.Modules {
		if m.Facts.Plugins != nil {
			loadListed(m, m.Path, new(int))
		}
	}
	return run
}

func (r *pytestRun) addIgnored(conftest *imports.Module) {
	dir, said := path.Dir(conftest.Path), cmp.Or(conftest.Facts.Pytest, new(facts.Pytest))
	inDir := func(name string) string { return path.Join(dir, name) }
	if slices.Contains(conftest.Facts.Code.Words, frameworks.IgnoredPaths) {
		r.ignored[dir] = lists.Map(said.Ignored, inDir)
	}
	if slices.Contains(conftest.Facts.Code.Words, frameworks.IgnoredGlobs) {
		r.ignoredGlobs[dir] = lists.Map(said.IgnoredGlobs, inDir)
	}
}

// isIgnored reports whether a conftest leaves out a file or folder. pytest reads only the nearest list of each kind.
func (r *pytestRun) isIgnored(place string) bool {
	nearest := func(byDir map[string][]string) []string {
		for dir := place; dir != "." && len(byDir) > 0; {
			dir = path.Dir(dir)
			if list, isSet := byDir[dir]; isSet {
				return list
			}
		}
		return nil
	}
	return slices.Contains(nearest(r.ignored), place) || packaging.MatchesGlob(nearest(r.ignoredGlobs), place)
}

// place fills in how pytest comes to a module.
func (r *pytestRun) place(runtime *index.ModuleRuntime, m *imports.Module) {
	config, plugin := packaging.PytestFor(r.projects, m.Path), r.plugins[m]
	runtime.IsPlugin, runtime.PluginOrder, runtime.LoadedBy, runtime.HasDoctestFiles = plugin.order > 0, plugin.order, plugin.by, config.HasDoctestFiles
	tests, doctests := config.Collects(m.Path, r.isIgnored)
	if doctests = doctests && m.Facts.Pytest != nil && m.Facts.Pytest.ExampleWords != ""; !tests && !doctests {
		return
	}
	runtime.Collected = &index.Collected{Fixtures: config.Fixtures, Root: config.Dir(), IsConfigured: config.Exists(), OnlyDoctests: !tests}
	if runtime.Collected.Classes, runtime.Collected.Functions = config.Names(); doctests {
		runtime.Collected.ExampleWords = m.Facts.Pytest.ExampleWords
	}
}

// addPytestFacts completes a runtime with what the module's own file tells pytest.
func addPytestFacts(runtime *index.ModuleRuntime, m *imports.Module, isTestCode bool) {
	said := cmp.Or(m.Facts.Pytest, new(facts.Pytest))
	if runtime.IsTestFile() {
		runtime.Collected.Generates = said.GeneratesTests || frameworks.MayGenerateTests(m.Facts.Code.Words)
	}
	runtime.HasComputedPlugins, runtime.NotTests, runtime.Parameters = said.HasComputedPlugins, said.NotTests, said.Parameters
	runtime.HasHooks = slices.ContainsFunc(m.Facts.Symbols, func(s facts.Symbol) bool {
		return s.Type == facts.Function && frameworks.IsPluginHook(s.QualifiedName)
	})
	var lookups map[int][]string
	runtime.Fixtures, runtime.Requests, lookups = fixturesOf(m, isTestCode || said.Made != nil)
	runtime.TestHelpers = testHelpersOf(m.Facts, said, lookups, isTestCode)
}

// fixturesOf returns the fixtures that a module defines, and those that its symbols ask for. lookups has those that are asked for by a string.
func fixturesOf(m *imports.Module, isTestCode bool) (fixtures []index.Fixture, requests, lookups map[int][]string) {
	code := &m.Facts.Code
	request := func(symbol int32, name facts.Word) {
		if requests == nil {
			requests = map[int][]string{}
		}
		if text := code.Words[name]; !slices.Contains(requests[int(symbol)], text) {
			requests[int(symbol)] = append(requests[int(symbol)], text)
		}
	}
	for _, f := range code.Functions {
		name := code.Words[f.Word]
		if f.Symbol == facts.NoSymbol || f.Fixture == 0 && !isTestCode && !frameworks.IsTestFunction(name) {
			continue
		}
		if f.Fixture != 0 {
			fixtures = append(fixtures, index.Fixture{
				Position: int(f.Symbol), Name: code.Words[f.Fixture], Scope: cmp.Or(code.Words[f.FixtureScope], frameworks.DefaultScope), Autouse: f.Flags&facts.Autouse != 0,
			})
		}
		for i, param := range code.Params[f.Params.Start:f.Params.End] {
			if isSelf := i == 0 && f.Class >= 0 && f.Flags&facts.Static == 0; !isSelf && param.Flags&(facts.NoFixture|facts.PositionalOnly) == 0 {
				request(f.Symbol, param.Word)
			}
		}
	}
	if !slices.ContainsFunc(code.Words, func(word string) bool {
		return frameworks.CallNamed(word).Effect == frameworks.RequestsFixtures
	}) {
		return fixtures, requests, nil
	}
	lookups = map[int][]string{}
	for i, run := range code.Runs {
		for _, use := range usesOfRun(code, i) {
			if code.Exprs[use.Expr].Op == facts.OpFixture {
				request(run.Symbol, use.Word)
				lookups[int(run.Symbol)] = append(lookups[int(run.Symbol)], code.Words[use.Word])
			}
		}
	}
	return fixtures, requests, lookups
}

// usesOfRun returns the uses that belong to one of code.Runs.
func usesOfRun(code *facts.Code, run int) []facts.Use {
	if run+1 < len(code.Runs) {
		return code.Uses[code.Runs[run].First:code.Runs[run+1].First]
	}
	return code.Uses[code.Runs[run].First:]
}
