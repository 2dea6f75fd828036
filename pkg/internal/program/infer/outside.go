package infer

import (
	"strings"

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
	dotted := r.texts[owner]
	if strings.Count(dotted, ".") >= maxParts {
		return meaning{open, r.unknownRef(anyMember, name)}
	}
	found := r.outside(dotted + "." + r.texts[name])
	if strings.HasPrefix(dotted, "builtins.") {
		found.refs = 0
	}
	// An object such as flask.current_app or sys.stdout may be an instance of a project's class. A module or a class cannot.
	mayBeProjectObject := strings.Contains(dotted, ".") && !looksLikeClass(dotted) && !r.outsideModules[dotted]
	if stdlib.Has(dotted) {
		mayBeProjectObject = strings.HasPrefix(dotted, "sys.std")
	}
	if mayBeProjectObject {
		found.refs = r.bothRefs(found.refs, r.unknownRef(anyMember, name))
	}
	return found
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
