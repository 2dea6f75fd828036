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
	if _, ok := u.binding(name); !ok {
		return r.outer(u, name)
	}
	return r.ownGlobal(u, name)
}

func (r *resolver) ownGlobal(u *unit, name word) meaning {
	var found meaning
	switch id := u.global(name); u.code.Exprs[id].Op {
	case facts.OpImport, facts.OpFunction, facts.OpClass: // a cut here would lose the definition that a chain of imports leads to
		found = r.evaluate(u, id)
	default:
		found = r.cut(u, id)
	}
	if u.Stub != nil {
		if stub := r.units[u.Stub.ID]; stub.code.Exprs[stub.global(name)].Op == facts.OpVariable {
			found.value = r.withDeclaredType(found.value, r.cutValue(stub, stub.global(name)))
		}
	}
	if r.storesTo(name) != nil {
		found.value = r.union(found.value, r.storedOnModule(u, name))
	}
	found.value = r.updated(found.value, r.updatesTo(name)...)
	return found
}

// outer returns a name that the module does not bind itself: one from a star import, or a builtin.
func (r *resolver) outer(u *unit, name word) meaning {
	text := r.texts[name]
	if u.starSources(name) != nil {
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
	for _, i := range u.starImports() {
		if source, _ := u.Imported(i); !source.Internal {
			if source.Name == "typing" && looksLikeClass(text) && !r.hasSymbols(name) {
				return r.outside("typing." + text)
			}
			found.refs = r.bothRefs(found.refs, r.outside(source.Name+"."+text).refs)
		}
	}
	return found
}

// starred returns a name that star imports supply. If several do, it may come from any of them.
func (r *resolver) starred(u *unit, name word) (found meaning) {
	for _, source := range u.starSources(name) {
		found = r.both(found, r.attribute(r.moduleValue(source.Place()), name))
	}
	return found
}

// starredFromLibrary returns a name that a star import takes from an installed library.
func (r *resolver) starredFromLibrary(u *unit, name string) (meaning, bool) {
	for _, i := range slices.Backward(u.starImports()) {
		if source, _ := u.Imported(i); r.installed.Set != nil && !source.Internal && r.installed.Exports(source.Name, name) {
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
	found := r.both(r.placeOrOutside(source), meaning{value: r.aliasesOf(source.Name)})
	if !source.Exists() && !source.Internal && r.mayOffer(source.Name) && !stdlib.Has(source.Name) {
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
	found = r.both(found, r.aliased(source.Name, statement))
	for _, edge := range u.possibleEdges(statement.Line) {
		if edge.Possible != nil && edge.Kind != facts.Dynamic && (statement.Name != "" || edge.Name == source.Name) {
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

// possibleEdges returns the imports in a line, unless no import of the module may mean several.
func (u *unit) possibleEdges(line int) []imports.Edge {
	if !u.hasPossibleImports {
		return nil
	}
	find := func(line int) int {
		at, _ := slices.BinarySearchFunc(u.Edges, line, func(edge imports.Edge, line int) int { return edge.Line - line })
		return at
	}
	return u.Edges[find(line):find(line+1)]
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
			return r.placeOrOutside(r.locate(u, statement.Binds()))
		}
		// "import a.b as c" reads the attribute b of a, which the package may have bound to something else.
		found := r.placeOrOutside(source)
		if parent := r.locate(u, pyname.Parent(statement.Module)).Module(); parent != nil && parent != u.Module {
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
			if r.isOpen(found.value) && r.symbolsOnly(found.refs) == 0 && r.child(place, r.texts[name]).Module() != nil {
				found = r.both(found, r.placeMeaning(place.Child(r.texts[name])))
			}
			found.refs = r.passedOn(found.refs, m.ID)
			return found
		}
	}
	r.readFiles(r.texts[name])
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
	for _, i := range u.starImports() {
		source, _ := u.Imported(i)
		m := source.Module()
		if m == nil {
			continue
		}
		r.read(starImportsKey.of(r.units[m.ID].identity))
		if r.read(publicKey.ofText(name)); m.Facts.Exports != nil && !slices.Contains(m.Exports, name) || strings.HasPrefix(name, "_") || seen[r.units[m.ID]] {
			continue
		}
		seen[r.units[m.ID]] = true
		if child := r.child(source.Place, name); child.Module() != nil {
			found = child
		} else if child = r.starredSubmodule(r.units[m.ID], name, seen); child.Exists() {
			found = child
		}
	}
	return found
}

func (r *resolver) boundInModule(u *unit, name word) (found meaning, ok bool) {
	if _, ok = u.binding(name); ok {
		return r.ownGlobal(u, name), true
	}
	if u.starSources(name) != nil {
		return r.starred(u, name), true
	}
	for _, lazy := range u.LazyTargets(r.texts[name]) {
		target := r.sourceMeaning(r.locate(u, lazy.Module))
		for part := range strings.FieldsFuncSeq(lazy.Path, func(c rune) bool { return c == '.' }) {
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
	_, hasGetattr := u.binding(r.getattr)
	return hasGetattr || u.hasProblem() || u.ExportsOpen ||
		u.mentions("globals") || u.mentions("setattr") || u.mentions("exec")
}
