package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// field returns the field that a keyword argument sets, if the class has a
// generated constructor, as a dataclass does: the x of Point(x=1).
func (r *resolver) field(u *unit, call facts.ID, name word) refs {
	if r.byWord[name].definers == nil {
		return 0
	}
	e := u.code.Exprs[call]
	callee := u.code.Exprs[e.A]
	owners := valueOf(r, u, e.A)
	if callee.Op == facts.OpAttribute && u.code.Words[callee.B] == "_replace" {
		owners = r.typeOf(valueOf(r, u, callee.A))
	} else if r.has(owners, func(a atom) bool { return a.kind == outsideKind && r.texts[a.outsideName()] == "dataclasses.replace" }) {
		owners = r.typeOf(arguments{u, facts.ID(e.B)}.at(r, 0))
	}
	var list refList
	for a := range r.each(owners) {
		if a.kind == genericKind {
			a = r.atoms[a.origin()]
		}
		if a.kind != classKind {
			continue
		}
		// If the class's own __init__ takes the keyword, it names that parameter and not the field.
		c := r.classes[a.class()]
		owner, custom := firstDefiner(c.mro, name), firstDefiner(c.mro, r.init)
		if owner != nil && owner.member(name)[0].Flags&facts.OnSelf == 0 && (custom == nil || !r.takesKeyword(custom, name)) {
			list.add(r, r.variablesOnly(r.declaredRefs(owner, name)), facts.ByType)
		}
	}
	return list.set(r)
}

func (r *resolver) takesKeyword(c *class, name word) bool {
	d := c.member(r.init)[0]
	return r.has(valueOf(r, d.unit, d.Value), func(a atom) bool {
		return a.kind != functionKind || slices.ContainsFunc(r.functions[a.function()].params(), func(p facts.Param) bool { return r.functions[a.function()].unit.words[p.Word] == name })
	})
}

func (r *resolver) variablesOnly(set refs) refs {
	for target := range r.eachRef(set) {
		if target >= r.symbolCount() {
			return 0
		}
		if _, symbol := r.definition(target); symbol.Type != facts.Variable {
			return 0
		}
	}
	return set
}
