package view

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Summary returns the name, path and counts of a file in any language.
func (v *View) Summary(id int) *index.Summary {
	if id >= 0 && id < len(v.catalog) {
		return &v.catalog[id]
	}
	switch {
	case v.summaries[id] != nil:
	case !IsPython(id):
		v.summaries[id] = v.Languages.summary(id)
	case isOtherFile(id):
		v.summaries[id] = v.otherFileSummary(id)
	default:
		v.summaries[id] = new(index.Get(v.Index, index.Catalog, id))
	}
	return v.summaries[id]
}

// Path returns a module's file.
func (v *View) Path(module int) string { return v.Summary(module).Path }

// Summaries returns the catalog, by id.
func (v *View) Summaries() []index.Summary {
	if v.catalog == nil {
		v.catalog = index.All(v.Index, index.Catalog)
	}
	return v.catalog
}

// ModuleIDs returns the ids of all modules.
func (v *View) ModuleIDs() []int {
	ids := make([]int, len(v.Summaries()))
	for id := range ids {
		ids[id] = id
	}
	return ids
}

// ModuleNames returns the dotted names of some modules.
func (v *View) ModuleNames(ids []int) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = v.Summary(id).Name
	}
	return names
}

// Links returns what each module imports, by id.
func (v *View) Links() [][]index.Link {
	if v.links == nil {
		v.Summaries()
		v.links = index.All(v.Index, index.Links)
	}
	return v.links
}

// Runtimes returns how each module takes part in programs and test runs, by id.
func (v *View) Runtimes() []index.ModuleRuntime {
	if v.runtimes == nil {
		v.runtimes = index.All(v.Index, index.Runtimes)
	}
	return v.runtimes
}

// Module returns a module's full record, with its symbols.
func (v *View) Module(id int) *index.Module {
	if v.modules[id] == nil {
		module := index.Get(v.Index, index.Modules, id)
		v.modules[id] = &module
	}
	return v.modules[id]
}

// IsModule tells an indexed module from a name that is only imported.
func (v *View) IsModule(id int) bool { return id >= 0 && id < v.Index.Header.Modules }

// Importers returns who imports a module, or a name that is only imported.
func (v *View) Importers(id int) *index.Imported {
	if v.importers[id] == nil {
		record := index.Get(v.Index, index.Importers, id)
		v.importers[id] = &record
	}
	return v.importers[id]
}

// Key looks up a module name, an alias or a path. The key's ID is -1 if there is none.
func (v *View) Key(text string) (index.Key, bool) {
	position := index.Seek(v.Index, index.Keys, func(key index.Key) bool { return key.Key >= text })
	if position < index.Count(v.Index, index.Keys) {
		if key := index.Get(v.Index, index.Keys, position); key.Key == text {
			return key, true
		}
	}
	return index.Key{ID: -1}, false
}

// ModuleAt returns the module of a file, by its path from the root, or -1.
func (v *View) ModuleAt(path string) int {
	module, known := v.modulesAt[path]
	if !known {
		key, _ := v.Key(path)
		if module = key.ID; !v.IsModule(module) || v.Path(module) != path {
			module = -1
		}
		v.modulesAt[path] = module
	}
	return module
}

// Submodules returns the modules and imported names whose name starts with a package's.
func (v *View) Submodules(name string) (ids []int) {
	position := index.Seek(v.Index, index.Keys, func(key index.Key) bool { return key.Key >= name+"." })
	for ; position < index.Count(v.Index, index.Keys); position++ {
		key := index.Get(v.Index, index.Keys, position)
		if !strings.HasPrefix(key.Key, name+".") {
			break
		}
		if key.ID >= 0 && (!v.IsModule(key.ID) || v.Summary(key.ID).Name == key.Key) {
			ids = append(ids, key.ID)
		}
	}
	return ids
}

// ModuleCode returns the id of a module's code outside any function.
func ModuleCode(module int) index.SymbolID {
	return index.SymbolID{Module: module, Position: index.ModuleCode}
}

// IsTestFile reports whether a path is that of a test module, or of any other file in a folder of tests.
func (v *View) IsTestFile(file string) bool {
	if workspace.IsPython(file) && v.ModuleAt(file) >= 0 {
		return v.Summary(v.ModuleAt(file)).Entity == "test"
	}
	return TestFolder(file) != ""
}
