package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
)

// writeWiring writes what reaches code other than by its name, and what dangles.
func writeWiring(w *index.Writer, program *imports.Program, projects []*packaging.Project, graph *infer.Graph) {
	plugins, count := preparePytest(program, projects), len(program.Modules)
	index.Put(w, index.Runtimes, count, func(id int) index.ModuleRuntime {
		m, info := program.Modules[id], &graph.Modules[id]
		wiring := index.ModuleRuntime{
			Acts: m.Facts.Acts, MainGuards: m.Facts.MainGuards, Exports: m.Facts.Exports != nil, Exported: info.Exported, Configured: info.Configured,
			Named: program.NamedByStrings(m), Spawns: info.Spawns, Patches: info.Patches, IsPlugin: plugins[m],
		}
		if parent := m.Parent(); parent != nil {
			wiring.Parent = parent.ID + 1
		}
		if config := packaging.PytestFor(projects, m.Path); config.Collects(m.Path) {
			wiring.Collected = &index.Collected{Fixtures: config.Fixtures, Root: config.Dir(), Generates: generatesTests(m.Facts.Code.Words)}
			wiring.Collected.Classes, wiring.Collected.Functions = config.Names()
		}
		isTestCode := wiring.Collected != nil || m.Entity == "test"
		wiring.Fixtures, wiring.Requests = fixturesOf(m, isTestCode)
		wiring.HasClient = isTestCode && slices.ContainsFunc(m.Facts.Code.Words, func(word string) bool {
			return strings.HasSuffix(word, "client") || strings.HasSuffix(word, "Client") || slices.Contains(driverWords, word)
		})
		return wiring
	})
	index.Put(w, index.Mentions, count, func(id int) []index.Mention { return graph.Modules[id].Mentions })
	index.Put(w, index.BrokenMentions, len(graph.BrokenMentions), func(i int) index.BrokenMention { return graph.BrokenMentions[i] })
	index.Put(w, index.Danglings, count, func(id int) []index.Dangling {
		m, danglings := program.Modules[id], graph.Modules[id].Danglings
		for _, edge := range m.Edges {
			if edge.Dangling && !m.IsStub() {
				danglings = append(danglings, index.Dangling{
					Kind: index.MissingModule, Owner: m.Facts.SymbolAt(edge.Line), InBody: edge.Kind != facts.Load, Line: edge.Line, Name: edge.Name,
					Holder: index.SymbolID{Module: -1},
				})
			}
		}
		return danglings
	})
}

// driverWords are how tests have a framework serve a URL or run a command, other than by a client.
var driverWords = []string{"call_command", "reverse", "reverse_lazy", "resolve", "live_server", "live_server_url"}

func generatesTests(words []string) bool {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("__test__") || has("test_", "Test") && has("setattr", "globals", "locals", "vars", "type")
}

// preparePytest checks each configuration against the files, and returns the modules that pytest loads as plugins.
func preparePytest(program *imports.Program, projects []*packaging.Project) map[*imports.Module]bool {
	plugins, files := map[*imports.Module]bool{}, make([]string, len(program.Modules))
	for i, m := range program.Modules {
		files[i] = m.Path
		for _, name := range m.Facts.Plugins {
			plugins[program.Locate(m, name).Module()] = true
		}
		if slices.ContainsFunc(m.EntryPoints, func(point packaging.EntryPoint) bool { return point.Group == "pytest11" }) {
			plugins[m] = true
		}
	}
	for _, project := range projects {
		if project.Pytest != nil {
			project.Pytest.DropMissingPaths(files)
			for _, name := range project.Pytest.Plugins {
				plugins[program.LocateFrom(path.Join(project.Dir, "pytest.ini"), name).Module()] = true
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
		if f.Symbol == facts.NoSymbol || f.Fixture == 0 && !isTestCode && (len(name) < 4 || name[:4] != "test") {
			continue
		}
		if f.Fixture != 0 {
			fixtures = append(fixtures, index.Fixture{
				Position: int(f.Symbol), Name: code.Words[f.Fixture], Scope: cmp.Or(code.Words[f.FixtureScope], "function"), Autouse: f.Flags&facts.Autouse != 0,
			})
		}
		for i, param := range code.Params[f.Params.Start:f.Params.End] {
			if isSelf := i == 0 && f.Class >= 0 && f.Flags&facts.Static == 0; !isSelf && param.Flags&(facts.NoFixture|facts.PositionalOnly) == 0 {
				request(f.Symbol, param.Word)
			}
		}
	}
	if !slices.ContainsFunc(code.Words, func(word string) bool {
		return word == "usefixtures" || word == "getfixturevalue" || word == "lazy_fixture"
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
