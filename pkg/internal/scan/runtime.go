package scan

import (
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// placeInRuns returns the parts of each module's runtime that other files and the configuration decide.
func placeInRuns(program *imports.Program, projects []*packaging.Project) []index.ModuleRuntime {
	pytest, runtimes := preparePytest(program, projects), make([]index.ModuleRuntime, len(program.Modules))
	parallel.Each(len(runtimes), func(id int) {
		m, runtime := program.Modules[id], &runtimes[id]
		runtime.Named = program.NamedByStrings(m)
		if parent := m.Parent(); parent != nil {
			runtime.Parent = parent.ID + 1
		}
		pytest.place(runtime, m)
	})
	return runtimes
}

// writeRuntimes writes how each module is run and tested, and its uses that lead nowhere. Those records hold results of
// both imports and inference. For a module that was not resolved again, the inferred parts come from the earlier record.
func writeRuntimes(o *output, modules *moduleTables, found *inferred) {
	isChanged := slices.Clone(modules.isChanged)
	for id, isResolved := range found.isResolved {
		isChanged[id] = isChanged[id] || isResolved
	}
	putChanged(o, index.Runtimes, isChanged, func(id int) index.ModuleRuntime {
		runtime, info := withFacts(modules.runtimes[id], modules.modules[id]), &found.Modules[id]
		if found.isResolved[id] {
			runtime.Exported, runtime.Spawns, runtime.Patches = info.Exported, info.Spawns, info.Patches
		} else {
			earlier := index.Get(o.revision.Reader, index.Runtimes, id)
			runtime.Exported, runtime.Spawns, runtime.Patches = earlier.Exported, earlier.Spawns, earlier.Patches
		}
		return runtime
	})
	danglingsOf := func(id int, hasSupplier bool) []index.Dangling {
		return slices.DeleteFunc(slices.Clone(found.Modules[id].Danglings), func(d index.Dangling) bool { return d.Supplier != "" != hasSupplier })
	}
	putChanged(o, index.Unbound, found.isResolved, func(id int) []index.Dangling { return orNil(danglingsOf(id, true)) })
	putChanged(o, index.Danglings, isChanged, func(id int) []index.Dangling {
		danglings := danglingsOf(id, false)
		if !found.isResolved[id] {
			danglings = slices.DeleteFunc(index.Get(o.revision.Reader, index.Danglings, id), func(d index.Dangling) bool { return d.Kind == index.MissingModule })
		}
		return orNil(appendMissingModules(danglings, modules.modules[id]))
	})
}

// orNil gives all empty lists the same record.
func orNil[T any](items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return items
}

// withFacts completes a runtime from placeInRuns with what the module's own file says.
func withFacts(runtime index.ModuleRuntime, m *imports.Module) index.ModuleRuntime {
	runtime.HasTopLevelCall, runtime.MainGuards, runtime.Exports = m.Facts.HasTopLevelCall, m.Facts.MainGuards, m.Facts.Exports != nil
	isTestCode := runtime.IsTestFile() || m.Entity == "test"
	addPytestFacts(&runtime, m, isTestCode)
	runtime.HasClient = isTestCode && slices.ContainsFunc(m.Facts.Code.Words, frameworks.IsClientWord)
	runtime.Triggers = triggersOf(m.Facts, isTestCode)
	return runtime
}

// triggersOf leaves out the requests of code other than tests, whose clients talk to other servers.
func triggersOf(file *facts.File, isTestCode bool) (triggers []index.Trigger) {
	isListed := map[index.Trigger]bool{}
	for _, found := range file.Triggers {
		if !isTestCode && found.Kind.IsRequest() {
			continue
		}
		if trigger := (index.Trigger{Owner: file.SymbolAt(found.Line), Kind: found.Kind, Text: found.Text}); !isListed[trigger] {
			isListed[trigger] = true
			trigger.Line = found.Line
			triggers = append(triggers, trigger)
		}
	}
	return triggers
}

func appendMissingModules(danglings []index.Dangling, m *imports.Module) []index.Dangling {
	for _, edge := range m.Edges {
		if edge.Dangling && !m.IsStub() {
			danglings = append(danglings, index.Dangling{
				Kind: index.MissingModule, Owner: m.Facts.SymbolAt(edge.Line), InBody: edge.Kind != facts.Load, Line: edge.Line, Name: edge.Name,
				Holder: index.SymbolID{Module: -1},
			})
		}
	}
	return danglings
}
