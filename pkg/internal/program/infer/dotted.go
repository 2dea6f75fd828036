package infer

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// step returns one more part of a dotted name in text, where a submodule is meant as well as the function that hides it.
func (r *resolver) step(owner value, name word) (found meaning) {
	for a := range r.each(owner) {
		if a.kind != moduleKind && a.kind != classKind {
			continue
		}
		if found = r.both(found, r.attribute(r.one(a), name)); a.kind == moduleKind {
			if submodule := r.places.items[a.place()].Child(r.texts[name]); submodule.Exists() {
				found = r.both(found, r.placeMeaning(submodule))
			}
		}
	}
	return found
}

// dottedPath is how far a dotted name in text leads.
type dottedPath struct {
	steps []meaning // one for each part that was followed
	// holder lacks the next part, if isBroken is set.
	holder   index.SymbolID
	isBroken bool
}

func (t *dottedPath) end() meaning { return t.steps[len(t.steps)-1] }

// follow walks the parts of a name that come after the first, whose meaning is given.
func (r *resolver) follow(first meaning, rest []string) dottedPath {
	t := dottedPath{steps: []meaning{first}}
	for _, part := range rest {
		owner, name := t.end().value, r.intern(part)
		// Of a module and the function that hides it, only the module has parts.
		if modules := r.onlyKind(owner, moduleKind); modules != empty {
			owner = modules
		}
		if t.holder, t.isBroken = r.lacks(owner, name); t.isBroken {
			break
		}
		next := r.step(owner, name)
		if next.value == empty && next.refs == 0 {
			next = r.attribute(owner, name)
		}
		t.steps = append(t.steps, next)
	}
	return t
}

func (r *resolver) onlyKind(v value, wanted kind) value {
	return r.mapAtoms(v, func(a atom) value {
		if a.kind == wanted {
			return r.one(a)
		}
		return empty
	})
}

// outsideNames returns the names in other distributions that a set holds.
func (r *resolver) outsideNames(set refs) (names []string) {
	for target := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); isPseudo && p.kind == outsideName {
			names = append(names, r.texts[p.id])
		}
	}
	return names
}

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
			t = e.follow(e.sourceMeaning(e.program.Locate(u.Module, parts[0])), parts[1:])
		}
		if t.isBroken {
			missing := parts[len(t.steps)-min(int(patch.Owner), 1)]
			// patch makes a builtin's name in a module by itself.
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

// namedIn returns the symbols that a dotted path leads to from a module.
func (r *resolver) namedIn(u *unit, path string) []index.SymbolID {
	if t := r.follow(meaning{value: r.moduleValue(u.Place())}, strings.Split(path, ".")); !t.isBroken {
		return r.idsOf(t.end().refs)
	}
	return nil
}

// listNamed notes what __all__, configuration and command lines name.
func (r *resolver) listNamed(u *unit) {
	info := &r.graph.Modules[u.ID]
	names := u.Exports
	if u.ExportsOpen {
		names = append(r.globalNames(u.Module), names...)
	}
	for i, name := range names {
		if found, ok := r.boundInModule(u, r.intern(name)); ok && (i >= len(names)-len(u.Exports) || name[0] != '_') {
			for _, d := range r.definitionsOf(found.refs) {
				info.Exported = append(info.Exported, index.SymbolID{Module: d.Module, Position: int(d.Symbol)})
			}
		} else if m := u.Place().Child(name).Module(); m != nil {
			info.Exported = append(info.Exported, r.units[m.ID].codeID())
		}
	}
	for _, name := range u.ConfigNames {
		for _, target := range append(r.namedIn(u, name.Path), u.codeID()) {
			info.Configured = append(info.Configured, index.Configured{Target: target, File: name.File, Line: name.Line})
		}
	}
	for _, spawn := range r.program.Spawns(u.Module) {
		found := index.Spawn{Owner: u.Facts.SymbolAt(spawn.Line), Line: spawn.Line, Kind: spawn.Kind, Target: index.SymbolID{Module: -1}, Unsure: spawn.Unsure}
		if spawn.To != nil {
			found.Target = append(r.namedIn(r.units[spawn.To.ID], spawn.Function), r.units[spawn.To.ID].codeID())[0]
		}
		info.Spawns = append(info.Spawns, found)
	}
}
