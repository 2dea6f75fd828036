package scan

import (
	"cmp"
	"path"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// preparePytest checks each configuration against the files, and returns the modules that pytest loads as plugins.
func preparePytest(program *imports.Program, projects []*packaging.Project) map[*imports.Module]bool {
	plugins, files := map[*imports.Module]bool{}, make([]string, len(program.Modules))
	for i, m := range program.Modules {
		files[i] = m.Path
		for _, name := range m.Facts.Plugins {
			plugins[program.Locate(m, name).Module()] = true
		}
		if slices.ContainsFunc(m.EntryPoints, func(point packaging.EntryPoint) bool { return point.Group == frameworks.PluginGroup }) {
			plugins[m] = true
		}
	}
	for _, project := range projects {
		if project.Pytest != nil {
			project.Pytest.DropMissingPaths(files)
			for _, name := range project.Pytest.Plugins {
				plugins[program.LocateFrom(path.Join(project.Dir, frameworks.PytestINI), name).Module()] = true
			}
		}
	}
	return plugins
}

// fixturesOf returns the fixtures that a module defines, and those that its symbols ask for.
func fixturesOf(m *imports.Module, isTestCode bool) (fixtures []index.Fixture, requests map[int][]string) {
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
		return fixtures, requests
	}
	for i, run := range code.Runs {
		uses := code.Uses[run.First:]
		if i+1 < len(code.Runs) {
			uses = code.Uses[run.First:code.Runs[i+1].First]
		}
		for _, use := range uses {
			if code.Exprs[use.Expr].Op == facts.OpFixture {
				request(run.Symbol, use.Word)
			}
		}
	}
	return fixtures, requests
}
