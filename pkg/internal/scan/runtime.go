package scan

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// writeRuntimes writes how each module is run, tested and documented, and its uses that lead nowhere.
func writeRuntimes(w *index.Writer, program *imports.Program, projects []*packaging.Project, graph *infer.Graph) {
	plugins, count := preparePytest(program, projects), len(program.Modules)
	index.Put(w, index.Runtimes, count, func(id int) index.ModuleRuntime {
		m, info := program.Modules[id], &graph.Modules[id]
		runtime := index.ModuleRuntime{
			HasTopLevelCall: m.Facts.HasTopLevelCall, MainGuards: m.Facts.MainGuards, Exports: m.Facts.Exports != nil, Exported: info.Exported,
			Named: program.NamedByStrings(m), Spawns: info.Spawns, Patches: info.Patches, IsPlugin: plugins[m],
		}
		if parent := m.Parent(); parent != nil {
			runtime.Parent = parent.ID + 1
		}
		if config := packaging.PytestFor(projects, m.Path); config.Collects(m.Path) {
			runtime.Collected = &index.Collected{Fixtures: config.Fixtures, Root: config.Dir(), Generates: frameworks.MayGenerateTests(m.Facts.Code.Words)}
			runtime.Collected.Classes, runtime.Collected.Functions = config.Names()
		}
		isTestCode := runtime.Collected != nil || m.Entity == "test"
		runtime.Fixtures, runtime.Requests = fixturesOf(m, isTestCode)
		runtime.HasClient = isTestCode && slices.ContainsFunc(m.Facts.Code.Words, frameworks.IsClientWord)
		return runtime
	})
	index.Put(w, index.DocLinks, count, func(id int) []index.DocLink { return graph.Modules[id].DocLinks })
	index.Put(w, index.BrokenDocLinks, len(graph.BrokenDocLinks), func(i int) index.BrokenDocLink { return graph.BrokenDocLinks[i] })
	danglingsOf := func(id int, hasSupplier bool) []index.Dangling {
		return slices.DeleteFunc(slices.Clone(graph.Modules[id].Danglings), func(d index.Dangling) bool { return d.Supplier != "" != hasSupplier })
	}
	index.Put(w, index.Unbound, count, func(id int) []index.Dangling { return danglingsOf(id, true) })
	index.Put(w, index.Danglings, count, func(id int) []index.Dangling {
		m, danglings := program.Modules[id], danglingsOf(id, false)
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
