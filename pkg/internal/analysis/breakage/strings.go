package breakage

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// stringsEqualTo returns the string constants of a module that have a value.
func (c *code) stringsEqualTo(value string) (found []nodePath) {
	if strings.Contains(c.Source, value) {
		c.walkRunning(nodePath{c.Root}, func(path nodePath) bool {
			if path.node().IsString() && c.StringValue(path.node()) == value {
				found = append(found, slices.Clone(path))
			}
			return true
		})
	}
	return found
}

// calleeOf returns the last name of the function that a node is an argument of, or "".
func (c *code) calleeOf(path nodePath) string {
	if path.up().node().Kind == syntax.Keyword {
		path = path.up()
	}
	if call := path.up().node(); call.Kind == syntax.Call {
		return c.Name(call.First)
	}
	return ""
}

// filesNaming returns the files of the new side in which a name may be left: those with some sites of the old side, and the changed ones.
func (b *finder) filesNaming(sites []index.FileSite) []int {
	files := map[int]bool{}
	for _, site := range sites {
		files[b.After.FileAt(b.Before.Path(view.OtherFile(site.File)))] = true
	}
	for _, file := range b.Files {
		files[file.NewModule] = true
	}
	for _, path := range b.Unmapped {
		files[b.After.FileAt(path)] = true
	}
	delete(files, -1)
	return slices.Sorted(maps.Keys(files))
}

// addNamesOfRemovedModule reports the dotted strings and the lines of configuration that still name a deleted module.
func (b *finder) addNamesOfRemovedModule(file *File) {
	if file.NewModule >= 0 {
		return
	}
	name := b.Before.Summary(file.OldModule).Name
	if b.After.FindModule(name, false) != nil || b.After.Submodules(name) != nil && slices.ContainsFunc(b.After.Submodules(name), b.After.IsModule) {
		return
	}
	var uses []index.Use
	for use := range index.UnpackGroup(index.Get(b.Before.Index, index.ModuleUses, file.OldModule)).Uses {
		if use.Role == facts.NamesInString {
			uses = append(uses, use)
		}
	}
	for _, site := range b.Before.Importers(file.OldModule).Sites {
		if site.Kind == facts.Dynamic && !site.Package {
			uses = append(uses, index.Use{Owner: view.ModuleCode(site.ID), Line: site.Line})
		}
	}
	for _, use := range b.Before.FileUses(view.ModuleCode(file.OldModule)) {
		if !use.Possible {
			uses = append(uses, index.Use{Owner: view.ModuleCode(view.OtherFile(use.File)), Line: use.Line})
		}
	}
	for _, use := range uses {
		if module := b.After.FileAt(b.Before.Path(use.Owner.Module)); module >= 0 {
			if line := b.sameLine(use, module); line > 0 && !b.isReported(module, line) {
				b.add(b.useAt(module, line, danglingText, name, true), "it names the module "+name+", which is gone")
			}
		}
	}
}

func (b *finder) isReported(module, line int) bool {
	return slices.ContainsFunc(b.sites, func(site Site) bool { return site.Line == line && site.Owner.Module == module })
}
