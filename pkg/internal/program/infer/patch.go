package infer

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// emitPatches works out what each of a module's patches replaces.
func (e *emitter) emitPatches(u *unit) {
	for _, patch := range u.Facts.Patches {
		parts := strings.Split(u.Expand(patch.Path), ".")
		found := index.Patch{Line: patch.Line, Form: patch.Form, Name: parts[len(parts)-1], Holder: -1}
		if strings.Contains(found.Name, facts.Wildcard) {
			found.Name = ""
		}
		site := Site{Module: int32(u.ID), Owner: int32(patch.Symbol - 1), InBody: patch.Form != facts.AsDecorator, Line: int32(patch.Line), Role: facts.Mocks}
		var t dottedPath
		switch {
		case patch.Owner != facts.Nothing:
			t = e.follow(meaning{value: valueOf(e.resolver, u, patch.Owner)}, parts)
		case strings.Contains(patch.Path, facts.Wildcard) || len(parts) < 2 || parts[0] == "":
			t = e.follow(meaning{value: open}, []string{found.Name})
		default:
			t = e.follow(e.sourceMeaning(e.locate(u, parts[0])), parts[1:])
		}
		if t.isBroken {
			followed := len(t.steps)
			if patch.Owner != facts.Nothing {
				followed-- // the first step is the owner, which is not among the parts
			}
			missing := parts[followed]
			// patch("module.open") works although the module does not define the builtin.
			if !patch.Creates && (t.holder.Position != index.ModuleCode || !isBuiltinName(missing)) {
				e.addDangling(site, index.Dangling{Kind: index.MissingPatch, Name: missing, Holder: t.holder})
			}
			found.Holder = t.holder.Module
		} else {
			e.describePatch(&found, &t)
		}
		if site.Line, site.Column = int32(max(patch.NameLine, patch.Line)), int32(patch.NameColumn); patch.Computed && !t.isBroken {
			e.emit(e.group(0, e.relabeled(t.end().refs, facts.ByString)), site)
		}
		info := &e.graph.Modules[u.ID]
		info.Patches = append(info.Patches, found)
	}
}

func (r *resolver) describePatch(patch *index.Patch, t *dottedPath) {
	owner := t.steps[len(t.steps)-2].value
	patch.Targets, patch.Outside, patch.Unsure = r.idsOf(t.end().refs), r.outsideNames(t.end().refs), r.isOpen(owner)
	for a := range r.each(r.onlyKind(owner, moduleKind)) {
		if m := r.places.items[a.place()].Module(); m != nil {
			patch.Holder = m.ID
		}
	}
}
