package infer

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// docResolver resolves the references in documentation.
type docResolver struct{ *resolver }

// findDeclaredInDocs lists the names that directives define. The code need not have them.
func (r *resolver) findDeclaredInDocs() {
	r.declaredInDocs = map[string]bool{}
	for _, refs := range r.program.Docs {
		for _, ref := range refs {
			if ref.Declares && ref.Role != frameworks.CurrentModuleRole {
				r.declaredInDocs[pyname.Last(ref.Target)] = true
			}
		}
	}
}

func (d *docResolver) isDeclared(name string) bool {
	d.read(documentedKey.ofText(name))
	return d.declaredInDocs[name]
}

func (r *resolver) resolveDocstrings(u *unit) {
	d := docResolver{r}
	for _, ref := range u.Facts.DocRefs {
		d.resolve(u.Path, u, ref)
	}
}

func (e *emitter) resolvePages() {
	d := docResolver{e.resolver}
	for _, file := range slices.Sorted(maps.Keys(e.program.Docs)) {
		for _, ref := range e.program.Docs[file] {
			d.resolve(file, nil, ref)
		}
	}
}

func isBuiltinName(name string) bool { return stdlib.IsBuiltin(name) && name[0] != '_' }

// absolute follows a dotted name that starts with a top-level package. The result has no steps if the package is not the project's.
func (d *docResolver) absolute(file, dotted string) dottedPath {
	parts := strings.Split(dotted, ".")
	if d.mayOffer(parts[0]) && parts[0] != "" {
		if source := d.program.LocateFrom(file, parts[0]); source.Exists() {
			return d.follow(d.placeMeaning(source.Place), parts[1:])
		}
	}
	return dottedPath{}
}

// scopes returns where a relative name is looked for, the innermost first. u is nil outside a docstring.
func (d *docResolver) scopes(file string, u *unit, ref facts.DocRef) (scopes []value) {
	reached := func(t dottedPath) value {
		if t.isBroken || t.steps == nil {
			return empty
		}
		return t.end().value
	}
	module := d.onlyKind(reached(d.absolute(file, ref.Module)), moduleKind)
	if module == empty && u != nil {
		module = d.moduleValue(u.Place())
	}
	if ref.Class != "" {
		class := reached(d.absolute(file, ref.Class))
		if class == empty && module != empty {
			class = reached(d.follow(meaning{value: module}, strings.Split(ref.Class, ".")))
		}
		scopes = append(scopes, d.onlyKind(class, classKind))
	}
	if ref.Role == frameworks.MembersRole {
		return scopes
	}
	return append(scopes, module)
}

func (d *docResolver) resolve(file string, u *unit, ref facts.DocRef) {
	parts, place := strings.Split(ref.Target, "."), index.DocPlace{File: file, Line: ref.Line, Column: ref.Column, Role: ref.Role, Text: ref.Target}
	scopes := d.scopes(file, u, ref)
	best := d.absolute(file, ref.Target)
	for _, scope := range scopes {
		if first := d.step(scope, d.intern(parts[0])); d.definitionsOf(first.refs) != nil || d.outsideNames(first.refs) != nil {
			// The absolute name wins, unless it is a single word: a member may have the same name as a package.
			if t := d.follow(first, parts[1:]); best.steps == nil || !t.isBroken && (best.isBroken || len(parts) == 1 && !frameworks.IsModuleRole(ref.Role)) {
				best = t
			}
			break
		}
	}
	if ref.Role == frameworks.MembersRole && len(scopes) > 0 {
		if best = d.follow(meaning{value: scopes[0]}, parts); scopes[0] == empty {
			return
		}
		best.steps = best.steps[1:]
	}
	isUnsure := false
	if best.steps == nil || best.isBroken && ref.Fuzzy {
		if loose := d.bySuffix(parts); loose.steps != nil {
			best, isUnsure = loose, !ref.Fuzzy
		}
	}
	d.addDocLinks(best, parts, place, isUnsure)
	if d.isDeclared(pyname.Last(ref.Target)) || ref.Declares {
		return
	}
	broken := index.BrokenDocLink{DocPlace: place, Module: -1}
	switch {
	case best.isBroken && !isUnsure && d.isMissingForDocs(best.holder, ref):
		holder := d.units[best.holder.Module]
		broken.Module, broken.Target = holder.ID, holder.Name+"::"+strings.Join(parts[len(best.steps):], ".")
		if best.holder.Position != index.ModuleCode {
			broken.Target = strings.Replace(broken.Target, "::", "::"+holder.Facts.Symbols[best.holder.Position].QualifiedName+".", 1)
		}
	case best.steps == nil && len(parts) == 1 && d.isUndefined(parts[0], ref.Role, scopes):
		if broken.Target = ref.Target; len(scopes) > 0 {
			for a := range d.each(d.onlyKind(scopes[len(scopes)-1], moduleKind)) {
				if m := d.places.items[a.place()].Module(); m != nil {
					broken.Module, broken.Target = m.ID, m.Name+"::"+ref.Target
				}
			}
		}
	default:
		return
	}
	d.graph.BrokenDocLinks = append(d.graph.BrokenDocLinks, broken)
}

// isMissingForDocs reports whether a missing name breaks a reference. A class's attribute does not, since a docstring alone may define it.
func (d *docResolver) isMissingForDocs(holder index.SymbolID, ref facts.DocRef) bool {
	return holder.Position == index.ModuleCode || !frameworks.MayBeAttributeRole(ref.Role)
}

// isUndefined reports whether a reference to a function or class by a single name matches nothing in the project or among the builtins.
func (d *docResolver) isUndefined(text, role string, scopes []value) bool {
	name := d.intern(text)
	if d.hasSymbols(name) || stdlib.IsBuiltin(text) || stdlib.Has(text) || pyname.IsDunder(text) ||
		!frameworks.IsDefinitionRole(role) {
		return false
	}
	return !slices.ContainsFunc(scopes, func(scope value) bool {
		_, proven := d.lacks(scope, name)
		return scope != empty && !proven
	})
}

// bySuffix resolves a name that leaves out its package, as "Cart.total" does. It finds nothing unless exactly one symbol or module fits.
func (d *docResolver) bySuffix(parts []string) (found dottedPath) {
	var starts []meaning
	for _, symbol := range d.symbolsNamed(d.intern(parts[0])) {
		if u, defined := d.definition(symbol); u.Entity != "test" && (len(parts) == 1 || defined.Type == facts.Class) {
			own := d.follow(meaning{value: d.moduleValue(u.Place())}, strings.Split(defined.QualifiedName, "."))
			starts = append(starts, meaning{own.end().value, d.refTo(symbol)})
		}
		if len(starts) > maxAtoms {
			return dottedPath{}
		}
	}
	if len(starts) == 0 && len(parts) > 1 && !stdlib.Has(parts[0]) {
		for _, u := range d.unitsNamed(parts[0]) {
			starts = append(starts, d.placeMeaning(u.Place()))
		}
	}
	for _, start := range starts {
		switch t := d.follow(start, parts[1:]); {
		case t.isBroken && len(starts) > 1:
		case found.steps != nil:
			return dottedPath{}
		default:
			found = t
		}
	}
	return found
}

func (d *docResolver) addDocLinks(t dottedPath, parts []string, place index.DocPlace, isUnsure bool) {
	for i, step := range t.steps {
		definitions, isLast := d.definitionsOf(step.refs), i == len(parts)-1
		// If a function has the name of its module, the module is meant where more parts follow or the role asks for one.
		if wanted := slices.DeleteFunc(slices.Clone(definitions), func(found Definition) bool {
			return (found.Symbol == facts.NoSymbol) != (!isLast || frameworks.IsModuleRole(place.Role))
		}); len(wanted) > 0 {
			definitions = wanted
		}
		for _, found := range definitions {
			info := &d.graph.Modules[found.Module]
			info.DocLinks = append(info.DocLinks, index.DocLink{DocPlace: place, Position: int(found.Symbol), Name: parts[i], Leading: !isLast, Unsure: isUnsure})
		}
		place.Column += len(parts[i]) + 1
	}
}
