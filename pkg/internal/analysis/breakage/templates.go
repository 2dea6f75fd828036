package breakage

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// lostTemplate is the kind of a line that names a template which is gone.
const lostTemplate index.DanglingKind = "template"

// addLostTemplates reports the lines that still name a template that was deleted or moved.
func (b *finder) addLostTemplates() {
	if !slices.ContainsFunc(b.Unmapped, func(path string) bool { return b.After.FileAt(path) < 0 && b.Before.FileAt(path) >= 0 }) {
		return
	}
	named := map[string][]index.FileSite{}
	for _, include := range index.All(b.Before.Index, index.Includes) {
		if len(include.Targets) > 0 && !slices.ContainsFunc(include.Targets, func(target int) bool { return b.After.FileAt(b.Before.Path(view.OtherFile(target))) >= 0 }) {
			named[include.Name] = append(named[include.Name], include.FileSite)
		}
	}
	includes := index.All(b.After.Index, index.Includes)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		isGone, isUnsure := b.isTemplateGone(name)
		if !isGone {
			continue
		}
		reason := "there is no template " + name
		for _, include := range includes {
			if file := b.After.FileAt(b.After.Path(view.OtherFile(include.File))); include.Name == name && !b.After.IsModule(file) && (len(include.Targets) == 0 || name[0] != '.') &&
				!strings.Contains(b.After.LineText(file, include.Line), "ignore missing") {
				b.report(view.ModuleCode(file), include.Line, string(lostTemplate), reason, isUnsure)
			}
		}
		for _, file := range b.filesNaming(named[name]) {
			if c := b.codeOf(b.After, file); c != nil {
				for _, path := range c.stringsEqualTo(name) {
					b.add(b.useAt(file, c.Lines.Line(path.node().Start), lostTemplate, name, isUnsure || !c.loadsTemplate(path)), reason)
				}
			}
		}
	}
}

// isTemplateGone reports whether no templates folder has a name, and whether another folder or a library may.
func (b *finder) isTemplateGone(name string) (isGone, isUnsure bool) {
	for _, entry := range b.After.Index.Snapshot.Files {
		folder, endsSo := strings.CutSuffix("/"+entry.Path, "/"+name)
		if !endsSo || !workspace.IsTemplate(entry.Path) {
			continue
		}
		// Within a templates folder, only the path from there is a template's name.
		parts := strings.Split(folder, "/")
		if slices.Contains(frameworks.TemplateFolders, parts[len(parts)-1]) || !slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(frameworks.TemplateFolders, part) }) {
			return false, false
		}
	}
	folder, _, hasFolder := strings.Cut(name, "/")
	// A library's apps are often named after it, with a word added.
	for end := min(4, len(folder)); hasFolder && end <= len(folder); end++ {
		isUnsure = isUnsure || b.After.IsImportedLibrary(folder[:end])
	}
	return true, isUnsure || slices.Contains(frameworks.LibraryTemplateFolders, folder) || b.addsWord(frameworks.TemplateSearchWords...)
}

// loadsTemplate reports whether a string is the one template that a call or a view loads.
func (c *code) loadsTemplate(path nodePath) bool {
	parent := path.up().node()
	return slices.Contains(frameworks.TemplateLoaders, c.calleeOf(path)) || parent.Kind == syntax.Keyword && c.Name(parent) == frameworks.TemplateAttribute ||
		parent.Kind == syntax.Assign && c.Name(parent.First) == frameworks.TemplateAttribute
}
