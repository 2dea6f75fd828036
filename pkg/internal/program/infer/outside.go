package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

func (r *resolver) outside(dotted string) meaning {
	name := r.intern(dotted)
	return meaning{r.one(outsideAtom(name)), r.pseudoRef(outsideName, uint32(name))}
}

func (r *resolver) builtin(name string) value {
	return r.one(outsideAtom(r.intern("builtins." + name)))
}

// outsideAttribute returns an attribute of a module, class or object of another distribution.
func (r *resolver) outsideAttribute(owner word, name word) meaning {
	const maxParts = 8
	if found, ok := r.setting(owner, name); ok {
		return found
	}
	dotted := r.texts[owner]
	if strings.Count(dotted, ".") >= maxParts {
		return meaning{open, r.unknownRef(anyMember, name)}
	}
	found := r.outside(dotted + "." + r.texts[name])
	if strings.HasPrefix(dotted, "builtins.") {
		found.refs = 0
	}
	// An object such as flask.current_app or sys.stdout may be an instance of a project's class. A module or a class cannot.
	mayBeProjectObject := strings.Contains(dotted, ".") && !looksLikeClass(dotted) && !r.isOutsideModule(dotted)
	if stdlib.Has(dotted) {
		mayBeProjectObject = strings.HasPrefix(dotted, "sys.std")
	}
	if r.installed.Set != nil && isThirdParty(dotted) {
		// An installed variable has the attributes of what it holds.
		switch held := r.installedValue(owner); {
		case r.isOpen(held):
			mayBeProjectObject = mayBeProjectObject || r.installed.Resolve(dotted)[0].Kind == libraries.IsVariable && !looksLikeClass(dotted)
		case r.onlyKind(held, outsideKind) != held:
			return meaning{found.value, r.bothRefs(found.refs, r.attribute(r.mapAtoms(held, r.unlessOutside), name).refs)}
		default:
			mayBeProjectObject = mayBeProjectObject && r.installed.Resolve(dotted)[0].Kind == libraries.IsFunction
		}
	}
	if mayBeProjectObject {
		found.refs = r.bothRefs(found.refs, r.unknownRef(anyMember, name))
	}
	return found
}

func (r *resolver) unlessOutside(a atom) value {
	if a.kind == outsideKind {
		return empty
	}
	return r.one(a)
}

// looksLikeClass reports whether the last part of a dotted name is in CapWords.
func looksLikeClass(dotted string) bool {
	last := strings.TrimLeft(pyname.Last(dotted), "_")
	return last != "" && 'A' <= last[0] && last[0] <= 'Z' && last != strings.ToUpper(last)
}

func firstPart(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	return first
}

// noteOutsideModules collects the outside names that the project's imports prove to be modules.
func (r *resolver) noteOutsideModules(u *unit) {
	for _, edge := range u.Edges {
		for name := edge.Name; edge.To == nil && name != "" && !r.outsideModules[name]; name = pyname.Parent(name) {
			r.outsideModules[name] = true
		}
	}
}

// objectAttribute returns an attribute of an instance of a class outside the project.
func (r *resolver) objectAttribute(id atomID, name word) meaning {
	a := r.atoms[id]
	class, text := r.texts[a.outsideName()], r.texts[name]
	if installed := r.libraryClass(class); installed != nil {
		return r.installedObjectAttribute(a, installed, name)
	}
	found := meaning{value: r.one(methodAtom(id, name))}
	if !strings.HasPrefix(class, "builtins.") && containerMethods[text] == noResult {
		found.value = open
	}
	switch {
	case text == "load_module" && firstPart(class) == "importlib":
		return meaning{value: r.one(outsideAtom(r.intern(class + "." + text)))}
	case isStructural(class), a.flags&exact != 0 && !stdlib.MayDefine(class, text) && !slices.Contains([]string{"is_integer", "hex"}, text):
		return meaning{r.union(found.value, open), r.unknownRef(anyMember, name)}
	case a.flags&exact == 0:
		var list refList
		for _, c := range r.derivedFromOutside(class, name) {
			list.add(r, r.declaredRefs(c, name), facts.Possibly)
		}
		if found.refs = list.set(r); list != nil && a.items() == empty || !stdlib.MayDefine(class, text) {
			found.value = r.union(found.value, open)
		}
	}
	return found
}
