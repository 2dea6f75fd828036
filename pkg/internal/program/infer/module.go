package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// global returns a variable of a module, as a function in it reads it.
func (r *resolver) global(u *unit, name word) meaning {
	if _, ok := u.globals[name]; !ok {
		return r.outer(u, name)
	}
	return r.ownGlobal(u, name)
}

func (r *resolver) ownGlobal(u *unit, name word) meaning {
	found := r.evaluate(u, u.globals[name])
	if u.Stub != nil {
		if stub := r.units[u.Stub.ID]; stub.code.Exprs[stub.globals[name]].Op == facts.OpVariable {
			found.value = r.withDeclaredType(found.value, valueOf(r, stub, stub.globals[name]))
		}
	}
	if r.byWord[name].stores != nil {
		found.value = r.union(found.value, r.storedOnModule(u, name))
	}
	return found
}

// outer returns a name that the module does not bind itself.
func (r *resolver) outer(u *unit, name word) meaning {
	text := r.texts[name]
	if u.StarSources(text) != nil {
		return r.starred(u, name)
	}
	if stdlib.IsBuiltin(text) {
		return meaning{value: r.builtin(text)}
	}
	if submodule := r.starredSubmodule(u, text, map[*unit]bool{}); submodule.Exists() {
		return r.placeMeaning(submodule)
	}
	// It comes from a star import of something outside, or is put there at run time.
	found := meaning{open, r.unknownRef(anyGlobal, name)}
	for i := range u.Facts.Imports {
		if source, _ := u.Imported(i); u.Facts.Imports[i].Name == "*" && !source.Internal {
			if source.Name == "typing" && looksLikeClass(text) && r.byWord[name].symbols == nil {
				return r.outside("typing." + text)
			}
			found.refs = r.bothRefs(found.refs, r.outside(source.Name+"."+text).refs)
		}
	}
	return found
}

// starred returns a name from the star imports. Any of them may be the one that runs.
func (r *resolver) starred(u *unit, name word) (found meaning) {
	for _, source := range u.StarSources(r.texts[name]) {
		found = r.both(found, r.attribute(r.moduleValue(source.Place()), name))
	}
	return found
}

func (r *resolver) outside(dotted string) meaning {
	name := r.intern(dotted)
	return meaning{r.one(outsideAtom(name)), r.pseudoRef(outsideName, uint32(name))}
}

func (r *resolver) builtin(name string) value {
	return r.one(outsideAtom(r.intern("builtins." + name)))
}

func (r *resolver) placeMeaning(place imports.Place) meaning {
	found := meaning{value: r.moduleValue(place)}
	if m := place.Module(); m != nil {
		found.refs = r.pseudoRef(moduleItself, uint32(m.ID))
	}
	return found
}

// sourceMeaning returns the module that an import names.
func (r *resolver) sourceMeaning(source imports.Source) meaning {
	switch {
	case source.Exists():
		return r.placeMeaning(source.Place)
	case !source.Internal && r.program.MayOffer(source.Name) && !stdlib.Has(source.Name):
		// sys.path may have been changed to reach one of ours.
		return r.both(r.outside(source.Name), meaning{value: r.anyModule})
	}
	return r.outside(source.Name)
}

func (r *resolver) imported(u *unit, position int) meaning {
	statement := &u.Facts.Imports[position]
	source, submodule := u.Imported(position)
	switch {
	case statement.Name == "" && statement.As == "" && strings.Contains(statement.Module, "."):
		return r.sourceMeaning(r.program.Locate(u.Module, statement.Binds()))
	case statement.Name == "":
		return r.sourceMeaning(source)
	case submodule.Exists() && (source.Module() == nil || source.Module() == u.Module):
		return r.placeMeaning(submodule) // "from . import x" in the package itself
	}
	name := r.intern(statement.Name)
	if source.Exists() {
		return r.attribute(r.moduleValue(source.Place), name)
	}
	found := r.outside(source.Name + "." + statement.Name)
	if r.has(r.sourceMeaning(source).value, func(a atom) bool { return a.kind == anyModuleKind }) {
		found = r.both(found, meaning{open, r.unknownRef(anyGlobal, name)})
	}
	return found
}

// moduleAttribute returns an attribute of a module or package.
func (r *resolver) moduleAttribute(place imports.Place, name word) meaning {
	var u *unit
	if m := place.Module(); m != nil {
		u = r.units[m.ID]
		if found, ok := r.boundInModule(u, name); ok {
			// A star import may bring back what another module has taken from this very package.
			if submodule := place.Child(r.texts[name]); r.isOpen(found.value) && submodule.Module() != nil && r.symbolsOnly(found.refs) == 0 {
				found = r.both(found, r.placeMeaning(submodule))
			}
			found.refs = r.bothRefs(found.refs, r.pseudoRef(passedThrough, uint32(m.ID)))
			return found
		}
	}
	if submodule := r.program.Submodule(place, r.texts[name]); submodule.Exists() {
		return r.placeMeaning(submodule)
	}
	if u != nil {
		if submodule := r.starredSubmodule(u, r.texts[name], map[*unit]bool{}); submodule.Exists() {
			return r.placeMeaning(submodule)
		}
	}
	// It is missing, or comes from a __getattr__, from globals() or from code that did not parse.
	if u != nil && r.mayServeAnything(u) {
		return meaning{open, r.unknownRef(anyGlobal, name)}
	}
	return meaning{value: open}
}

// starredSubmodule returns a submodule that a star import of a package without __all__ brings along, once it is loaded.
func (r *resolver) starredSubmodule(u *unit, name string, seen map[*unit]bool) (found imports.Place) {
	for i := range u.Facts.Imports {
		source, _ := u.Imported(i)
		m := source.Module()
		if u.Facts.Imports[i].Name != "*" || m == nil || m.Facts.Exports != nil && !slices.Contains(m.Exports, name) || name[0] == '_' || seen[r.units[m.ID]] {
			continue
		}
		seen[r.units[m.ID]] = true
		if child := source.Child(name); child.Module() != nil {
			found = child
		} else if child = r.starredSubmodule(r.units[m.ID], name, seen); child.Exists() {
			found = child
		}
	}
	return found
}

func (r *resolver) boundInModule(u *unit, name word) (found meaning, ok bool) {
	text := r.texts[name]
	if _, ok = u.globals[name]; ok {
		return r.ownGlobal(u, name), true
	}
	if u.StarSources(text) != nil {
		return r.starred(u, name), true
	}
	for _, lazy := range u.Facts.LazyNames {
		if lazy.Name != text {
			continue
		}
		target := r.sourceMeaning(r.program.Locate(u.Module, lazy.Target.Module))
		for part := range strings.FieldsFuncSeq(lazy.Target.Path, func(c rune) bool { return c == '.' }) {
			target = r.attribute(target.value, r.intern(part))
		}
		found, ok = r.both(found, target), true
	}
	if !ok && u.Stub != nil { // a lazy package often spells its names out only there
		return r.boundInModule(r.units[u.Stub.ID], name)
	}
	return found, ok
}

func (r *resolver) mayServeAnything(u *unit) bool {
	_, hasGetattr := u.globals[r.getattr]
	return hasGetattr || u.Facts.Problem != nil || u.ExportsOpen ||
		slices.Contains(u.code.Words, "globals") || slices.Contains(u.code.Words, "setattr") || slices.Contains(u.code.Words, "exec")
}

// outsideAttribute returns an attribute of a module, class or object of another distribution.
func (r *resolver) outsideAttribute(owner word, name word) meaning {
	const mostParts = 8
	dotted := r.texts[owner]
	if strings.Count(dotted, ".") >= mostParts {
		return meaning{open, r.unknownRef(anyMember, name)}
	}
	found := r.outside(dotted + "." + r.texts[name])
	if strings.HasPrefix(dotted, "builtins.") {
		found.refs = 0
	}
	// An object such as flask.current_app or sys.stdout may be one of ours. A module or a class cannot.
	isOurs := strings.Contains(dotted, ".") && !looksLikeClass(dotted) && !r.outsideModules[dotted]
	if stdlib.Has(dotted) {
		isOurs = strings.HasPrefix(dotted, "sys.std")
	}
	if isOurs {
		found.refs = r.bothRefs(found.refs, r.unknownRef(anyMember, name))
	}
	return found
}

// looksLikeClass reports whether the last part of a dotted name is in CapWords.
func looksLikeClass(dotted string) bool {
	last := strings.TrimLeft(pyname.Last(dotted), "_")
	return last != "" && 'A' <= last[0] && last[0] <= 'Z' && last != strings.ToUpper(last)
}

// noteOutsideModules collects the outside names that the project's imports prove to be modules.
func (r *resolver) noteOutsideModules(u *unit) {
	for _, edge := range u.Edges {
		for name := edge.Name; edge.To == nil && name != "" && !r.outsideModules[name]; name = pyname.Parent(name) {
			r.outsideModules[name] = true
		}
	}
}

// path returns one more part of a dotted name in a string. Unlike an attribute it is never merely possible.
func (r *resolver) path(u *unit, before facts.ID, name word) (found meaning) {
	if before == facts.Nothing {
		if text := r.texts[name]; text != "" && r.program.MayOffer(text) {
			if place := r.program.Locate(u.Module, text).Place; place.Exists() {
				return r.placeMeaning(place)
			}
		}
		return found
	}
	found = r.step(valueOf(r, u, before), name)
	named := r.relabeled(r.symbolsOnly(found.refs), facts.ByString)
	if module := r.moduleIn(found.refs); module >= 0 {
		named = r.bothRefs(named, r.pseudoRef(moduleItself, uint32(module)))
	}
	found.refs = named
	return found
}

// symbolsOnly keeps the symbols that a set resolves to.
func (r *resolver) symbolsOnly(set refs) refs {
	var list refList
	for target, how := range r.eachRef(set) {
		if target < r.symbolCount() && how.IsResolved() {
			list = append(list, packRef(target, how))
		}
	}
	return list.set(r)
}

// moduleIn returns the module that a set names, or -1.
func (r *resolver) moduleIn(set refs) int {
	members := r.refs.members(uint32(set))
	for i := len(members) - 1; i >= 0 && Symbol(members[i]>>howBits) >= r.symbolCount(); i-- {
		if p, _ := r.pseudoOf(Symbol(members[i] >> howBits)); p.kind == moduleItself {
			return int(p.id)
		}
	}
	return -1
}
