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
	found.value = r.updated(found.value, r.byWord[name].updates...)
	return found
}

// outer returns a name that the module does not bind itself: one from a star import, or a builtin.
func (r *resolver) outer(u *unit, name word) meaning {
	text := r.texts[name]
	if u.StarSources(text) != nil {
		return r.starred(u, name)
	}
	if found, ok := r.starredFromLibrary(u, text); ok {
		return found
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

// starred returns a name that star imports supply. If several do, it may come from any of them.
func (r *resolver) starred(u *unit, name word) (found meaning) {
	for _, source := range u.StarSources(r.texts[name]) {
		found = r.both(found, r.attribute(r.moduleValue(source.Place()), name))
	}
	return found
}

// starredFromLibrary returns a name that a star import takes from an installed library.
func (r *resolver) starredFromLibrary(u *unit, name string) (meaning, bool) {
	for i := len(u.Facts.Imports) - 1; i >= 0 && r.installed.Set != nil; i-- {
		if source, _ := u.Imported(i); u.Facts.Imports[i].Name == "*" && !source.Internal && r.installed.Exports(source.Name, name) {
			return r.outside(source.Name + "." + name), true
		}
	}
	return meaning{}, false
}

func (r *resolver) placeMeaning(place imports.Place) meaning {
	found := meaning{value: r.moduleValue(place)}
	if m := place.Module(); m != nil {
		found.refs = r.pseudoRef(moduleItself, uint32(m.ID))
	}
	return found
}

func (r *resolver) placeOrOutside(source imports.Source) meaning {
	if source.Exists() {
		return r.placeMeaning(source.Place)
	}
	return r.outside(source.Name)
}

// sourceMeaning returns the module that a name in a string means.
func (r *resolver) sourceMeaning(source imports.Source) meaning {
	found := r.both(r.placeOrOutside(source), meaning{value: r.standIns(r.aliases[source.Name])})
	if !source.Exists() && !source.Internal && r.program.MayOffer(source.Name) && !stdlib.Has(source.Name) {
		// The project has a module of this name, and a change to sys.path may make the import find it.
		found.value = r.union(found.value, r.anyModule)
	}
	return found
}

// imported returns what an import statement binds.
func (r *resolver) imported(u *unit, position int) meaning {
	statement := &u.Facts.Imports[position]
	source, _ := u.Imported(position)
	found := r.boundByImport(u, position)
	if len(r.aliases) > 0 {
		found = r.both(found, r.aliased(source.Name, statement))
	}
	if !u.hasPossibleImports {
		return found
	}
	at, _ := slices.BinarySearchFunc(u.Edges, statement.Line, func(edge imports.Edge, line int) int { return edge.Line - line })
	for ; at < len(u.Edges) && u.Edges[at].Line == statement.Line; at++ {
		if edge := &u.Edges[at]; edge.Kind != facts.Dynamic && (statement.Name != "" || edge.Name == source.Name) {
			if edge.To != nil && edge.To == source.Module() && slices.ContainsFunc(edge.Possible, func(m *imports.Module) bool { return isRival(m, edge.To) }) {
				found = r.contested(found)
			}
			rivals := r.possiblyImported(edge.Possible, statement)
			// A module inside one of the project's packages is most unlikely to hide an installed library, so only its names stay possible.
			if edge.To == nil && r.installed.Module(edge.Name) != nil && !slices.ContainsFunc(edge.Possible, func(m *imports.Module) bool { return m.Name == edge.Name }) {
				rivals.value = empty
			}
			found = r.both(found, rivals)
		}
	}
	return found
}

func isRival(a, b *imports.Module) bool {
	return a != b && b != nil && pyname.Last(a.Name) == pyname.Last(b.Name)
}

// contested returns what is left of a meaning if another module may be found first. Were it kept as sure, a rename would edit uses that mean the other.
func (r *resolver) contested(found meaning) meaning {
	left := meaning{r.union(open, r.anyModule), r.relabeled(r.symbolsOnly(found.refs), facts.Possibly)}
	if module := r.moduleIn(found.refs); module >= 0 {
		left.refs = r.bothRefs(left.refs, r.pseudoRef(moduleItself, uint32(module)))
	}
	return left
}

// possiblyImported returns what an import binds if it means one of some modules that it is not bound to.
func (r *resolver) possiblyImported(modules []*imports.Module, statement *facts.Import) (found meaning) {
	for _, m := range modules {
		if statement.Name == "" || statement.Name == pyname.Last(m.Name) {
			found.value = r.union(found.value, r.anyModule)
		}
		if statement.Name == "" {
			continue
		}
		if bound, ok := r.boundInModule(r.units[m.ID], r.intern(statement.Name)); ok {
			found = r.both(found, meaning{open, r.relabeled(r.symbolsOnly(bound.refs), facts.Possibly)})
			if r.onlyKind(bound.value, moduleKind) != empty {
				found.value = r.union(found.value, r.anyModule)
			}
		}
	}
	return found
}

func (r *resolver) boundByImport(u *unit, position int) meaning {
	statement := &u.Facts.Imports[position]
	source, submodule := u.Imported(position)
	switch {
	case statement.Name == "" && strings.Contains(statement.Module, "."):
		if statement.As == "" {
			return r.placeOrOutside(r.program.Locate(u.Module, statement.Binds()))
		}
		// "import a.b as c" reads the attribute b of a, which the package may have bound to something else.
		found := r.placeOrOutside(source)
		if parent := r.program.Locate(u.Module, pyname.Parent(statement.Module)).Module(); parent != nil && parent != u.Module {
			bound, _ := r.boundInModule(r.units[parent.ID], r.intern(pyname.Last(statement.Module)))
			found = r.both(found, meaning{r.projectPart(bound.value), r.symbolsOnly(bound.refs)})
		}
		return found
	case statement.Name == "":
		return r.placeOrOutside(source)
	case submodule.Exists() && (source.Module() == nil || source.Module() == u.Module):
		return r.placeMeaning(submodule) // "from . import x" in the package itself
	case source.Exists():
		return r.attribute(r.moduleValue(source.Place), r.intern(statement.Name))
	}
	return r.outside(source.Name + "." + statement.Name)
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
		if slices.ContainsFunc(r.program.PossibleSubmodules(place, r.texts[name]), func(m *imports.Module) bool { return isRival(m, submodule.Module()) }) {
			return r.contested(r.placeMeaning(submodule))
		}
		return r.placeMeaning(submodule)
	}
	if u != nil {
		if submodule := r.starredSubmodule(u, r.texts[name], map[*unit]bool{}); submodule.Exists() {
			return r.placeMeaning(submodule)
		}
		if found, ok := r.starredFromLibrary(u, r.texts[name]); ok {
			return found
		}
	}
	if r.program.PossibleSubmodules(place, r.texts[name]) != nil {
		return meaning{value: r.union(open, r.anyModule)}
	}
	// It is missing, or comes from a __getattr__, from globals() or from code that did not parse.
	if u != nil && r.mayServeAnything(u) {
		return meaning{open, r.unknownRef(anyGlobal, name)}
	}
	return meaning{value: open}
}

// starredSubmodule returns a submodule that "from package import *" binds. Python
// includes it if __all__ lists it, or if there is no __all__ and it has been imported.
func (r *resolver) starredSubmodule(u *unit, name string, seen map[*unit]bool) (found imports.Place) {
	for i := range u.Facts.Imports {
		source, _ := u.Imported(i)
		m := source.Module()
		if u.Facts.Imports[i].Name != "*" || m == nil || m.Facts.Exports != nil && !slices.Contains(m.Exports, name) || strings.HasPrefix(name, "_") || seen[r.units[m.ID]] {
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
