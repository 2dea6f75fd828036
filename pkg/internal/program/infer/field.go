package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// store is an assignment to an attribute of something other than self.
type store struct {
	unit            *unit
	receiver, value facts.ID
}

// storedOn returns what code outside a class may put in an attribute of its instances.
func (r *resolver) storedOn(c *class, name word) value {
	return r.stored(name, func(a atom) bool {
		return (a.kind == instanceKind || a.kind == classKind) && (r.classes[a.class()].derivesFrom(c) || c.derivesFrom(r.classes[a.class()]))
	}, true)
}

// findComputedStores marks the classes whose instances get attributes by computed names, with their relatives.
// It runs before any hint, so it knows self and what is constructed in place.
func (r *resolver) findComputedStores() {
	for _, s := range r.byWord[0].stores {
		for a := range r.each(valueOf(r, s.unit, s.receiver)) {
			if a.kind == instanceKind {
				for _, related := range slices.Concat(r.classes[a.class()].mro, r.classes[a.class()].subclasses) {
					related.isSetByName = true
				}
			}
		}
	}
}

func (r *resolver) storedOnModule(u *unit, name word) value {
	return r.stored(name, func(a atom) bool { return a.kind == moduleKind && r.places.items[a.place()].Module() == u.Module }, false)
}

// stored unites the values assigned to an attribute of the receivers that pass isOurs.
func (r *resolver) stored(name word, isOurs func(atom) bool, unknownCounts bool) (all value) {
	const mostStores = 64
	if len(r.byWord[name].stores) > mostStores {
		return open
	}
	for _, s := range r.byWord[name].stores {
		receiver := r.orOpen(valueOf(r, s.unit, s.receiver))
		if r.has(receiver, isOurs) {
			all = r.union(all, r.withoutSelf(valueOf(r, s.unit, s.value)))
		} else if unknownCounts && r.isOpen(receiver) && !r.isOnlyBuiltins(valueOf(r, s.unit, s.value)) {
			all = r.union(all, open)
		}
	}
	return all
}

// field returns the field that a keyword sets in a call of a class with a generated constructor.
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
		// With a constructor of its own, the keyword is that one's parameter.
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
