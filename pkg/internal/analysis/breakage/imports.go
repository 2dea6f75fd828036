package breakage

import (
	"os"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// judgeModule reports an import of a module that does not exist, unless a build may still produce it.
func (b *finder) judgeModule(d placedDangling) {
	if len(b.Before.FindModule(d.Name, false)) > 0 || !b.mayBeGenerated(d.Name) {
		b.addMissingModule(d)
	}
}

// addMissingModule reports a missing module. It is only possibly broken if the change may supply the module in another way: as
// a requirement, or through sys.modules.
func (b *finder) addMissingModule(d placedDangling) {
	paths := slices.Clone(b.Unmapped)
	for _, file := range b.Files {
		paths = append(paths, file.Path)
	}
	for _, file := range paths {
		content, _ := b.After.Tree.ReadThrough(b.After.Overlay(), file, workspace.MaxConfigSize, nil)
		isRequirements := !strings.Contains(d.Name, ".") && (workspace.IsMetadata(file) || path.Base(file) == frameworks.SetupScript)
		for line := range strings.Lines(string(content)) {
			d.Unsure = d.Unsure || (isRequirements || strings.Contains(line, "sys.modules[")) && view.Mentioning(pyname.Last(d.Name))(nil, strings.ReplaceAll(line, "-", "_"))
		}
	}
	b.add(d, "there is no module "+d.Name)
}

// mayBeGenerated reports whether a module that is not indexed may exist all the same: compiled, ignored by git, or written by a build.
func (b *finder) mayBeGenerated(dotted string) bool {
	name := pyname.Last(dotted)
	parents := b.After.FindModule(strings.TrimSuffix(dotted, "."+name), false)
	if len(parents) != 1 {
		return !strings.HasPrefix(dotted, ".") && strings.Contains(dotted, ".") && b.mayBeGenerated(strings.TrimSuffix(dotted, "."+name))
	}
	parent := b.After.Path(parents[0])
	if !strings.HasPrefix(path.Base(parent), "__init__.") {
		return false
	}
	entries, _ := os.ReadDir(b.After.Tree.Abs(path.Dir(parent)))
	return strings.HasPrefix(name, "_") || name == "version" || strings.Contains(name, "_pb2") || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		_, isOverlaid := b.After.Overlay()[path.Join(path.Dir(parent), entry.Name())]
		return !isOverlaid && (entry.Name() == name || strings.HasPrefix(entry.Name(), name+"."))
	})
}

// addImportsOfRemoved reports the imports of a deleted module. They do not dangle, since the name now looks like a third-party
// one.
func (b *finder) addImportsOfRemoved(file *File) {
	if file.NewModule >= 0 {
		return
	}
	for _, site := range b.Before.Importers(file.OldModule).Sites {
		importer := b.After.ModuleAt(b.Before.Path(site.ID))
		if importer < 0 {
			continue
		}
		for _, edge := range index.Get(b.After.Index, index.Imports, importer) {
			if edge.Group == "third_party" && slices.Contains(b.Before.FindModule(edge.Module, false), file.OldModule) {
				d := index.Dangling{Kind: index.MissingModule, Owner: index.ModuleCode, Line: edge.Line, Name: edge.Module}
				b.addMissingModule(placedDangling{d, importer})
			}
		}
	}
}
