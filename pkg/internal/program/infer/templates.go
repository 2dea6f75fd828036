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
	// registered holds the tags, filters and globals by their name in templates.
	registered map[string][]registration
	runs       trackedMap[string, refs] // the cache of templateRuns
}

func (r *resolver) findTemplates() {
	t := &r.templates
	t.byName, t.registered = map[string][]*imports.OtherFile{}, map[string][]registration{}
	for _, u := range r.units {
		for _, name := range u.Facts.TemplateNames {
			t.registered[name.Name] = append(t.registered[name.Name], registration{name, u})
		}
	}
	for i := 0; i < len(r.program.OtherFiles) && len(t.registered) > 0; i++ {
		file := &r.program.OtherFiles[i]
		for folder, rest, more := strings.Cut(file.Path, "/"); more; folder, rest, more = strings.Cut(rest, "/") {
			if slices.Contains(frameworks.TemplateFolders, folder) {
				t.byName[rest] = append(t.byName[rest], file)
			}
		}
	}
}

// emitTemplateUses makes the code that names a template a caller of the template's own tags and filters.
func (e *emitter) emitTemplateUses(u *unit) {
	if e.read(templateTagKey.only()); len(e.templates.registered) == 0 {
		return
	}
	for _, text := range u.code.Texts {
		if e.read(templateKey.ofText(text.Value)); e.templates.byName[text.Value] != nil {
			site := u.siteAt(text.Line, facts.Reflects)
			site.Column = int32(max(text.Column, 1))
			e.emit(e.group(0, e.templateRuns(text.Value)), site)
		}
	}
}

func (r *resolver) registeredAs(name string) []registration {
	r.read(templateTagKey.ofText(name))
	return r.templates.registered[name]
}

// isRunByTemplate reports whether templateRuns looks at a kind of name.
func isRunByTemplate(kind fileref.Kind) bool {
	return kind == fileref.Library || kind == fileref.Tag || kind == fileref.Filter || kind == fileref.Callee
}

func (r *resolver) templateRuns(name string) refs {
	return r.templates.runs.get(&r.tracker, name, func() refs {
		var targets refList
		for _, file := range r.templates.byName[name] {
			var loaded []*unit
			for _, placed := range file.Refs {
				if placed.Kind == fileref.Library {
					loaded = append(loaded, r.tagLibraries(placed.Text)...)
				} else if !isRunByTemplate(placed.Kind) {
					continue
				} else if found := r.registrations(placed.Ref, loaded); len(found) == 1 && !found[0].mayBeAnother(loaded) {
					for _, target := range r.namedIn(found[0].unit, found[0].Target) {
						targets = append(targets, packRef(r.symbolOf(target), facts.ByString))
					}
				}
			}
		}
		return targets.set(r)
	})
}
