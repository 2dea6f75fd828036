package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
)

// templates leads from a string that names a template to the functions that the template runs.
type templates struct {
	// byName holds the templates by their path within a templates folder.
	byName map[string][]*imports.OtherFile
	runs   map[string]refs // the cache of templateRuns
	files  *fileResolver
}

func (e *emitter) findTemplates() {
	t := &e.routes.templates
	for i := range e.program.OtherFiles {
		file := &e.program.OtherFiles[i]
		for folder, rest, more := strings.Cut(file.Path, "/"); more; folder, rest, more = strings.Cut(rest, "/") {
			if !slices.Contains(frameworks.TemplateFolders, folder) {
				continue
			}
			if t.byName == nil {
				t.byName, t.runs, t.files = map[string][]*imports.OtherFile{}, map[string]refs{}, e.newFileResolver()
			}
			t.byName[rest] = append(t.byName[rest], file)
		}
	}
}

// emitTemplateUses makes the code that names a template a caller of the template's own tags and filters.
func (e *emitter) emitTemplateUses(u *unit) {
	if t := &e.routes.templates; t.files == nil || len(t.files.registered) == 0 {
		return
	}
	for _, text := range u.code.Texts {
		if e.routes.templates.byName[text.Value] != nil {
			site := u.siteAt(text.Line, facts.Reflects)
			site.Column = int32(max(text.Column, 1))
			e.emit(e.group(0, e.templateRuns(text.Value)), site)
		}
	}
}

func (e *emitter) templateRuns(name string) refs {
	t := &e.routes.templates
	if found, isCached := t.runs[name]; isCached {
		return found
	}
	var targets refList
	for _, file := range t.byName[name] {
		var loaded []*unit
		for _, placed := range file.Refs {
			switch placed.Kind {
			case fileref.Library:
				loaded = append(loaded, t.files.tagLibraries(placed.Text)...)
			case fileref.Tag, fileref.Filter, fileref.Callee:
				if found := t.files.registrations(placed.Ref, loaded); len(found) == 1 && !found[0].mayBeAnother(loaded) {
					for _, target := range e.namedIn(found[0].unit, found[0].Target) {
						targets = append(targets, packRef(e.symbolOf(target), facts.ByString))
					}
				}
			}
		}
	}
	t.runs[name] = targets.set(e.resolver)
	return t.runs[name]
}
