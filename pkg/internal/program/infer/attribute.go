package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// attribute returns an attribute of whatever a receiver may be.
func (r *resolver) attribute(receiver value, name word) meaning {
	if receiver.isUnknown() {
		return meaning{cmp.Or(r.managerNamed(name), unknownPart(receiver)), r.unknownRef(anyMember, name)}
	}
	return r.remember(&r.attributes, pairKey(receiver, name), func() (found meaning) {
		if atoms := r.atomsOf(r.orOpen(receiver)); len(atoms) > 1 {
			var values []atomID
			var list refList
			for _, id := range atoms {
				if a := r.atoms[id]; !a.isTypeless() {
					found = r.attribute(r.one(a), name)
					values, list = append(values, r.atomsOf(found.value)...), append(list, r.refs.members(uint32(found.refs))...)
				}
			}
			return r.both(meaning{r.valueOfAtoms(values), list.set(r)}, r.addedItemMethod(receiver, name))
		}
		return r.attributeOf(r.atomsOf(receiver)[0], name)
	})
}

// addedItemMethod returns the methods, such as get and pop, that give back what was added to a container.
func (r *resolver) addedItemMethod(receiver value, name word) meaning {
	return meaning{value: r.mapAtoms(receiver, func(a atom) value {
		if a.kind != additionKind || containerMethods[r.texts[name]] == noResult {
			return empty
		}
		return r.one(methodAtom(r.atomID(a), name))
	})}
}

func (r *resolver) attributeOf(id atomID, name word) meaning {
	unknown := meaning{open, r.unknownRef(anyMember, name)}
	switch a := r.atoms[id]; a.kind {
	case moduleKind:
		return r.withStandIns(r.moduleAttribute(r.places.items[a.place()], name), r.places.items[a.place()].Module(), name)
	case anyModuleKind:
		return meaning{r.union(open, r.anyModule), r.unknownRef(anyLoaded, name)}
	case outsideKind:
		found := r.outsideAttribute(a.outsideName(), name)
		if r.hasORM() {
			found.value = cmp.Or(r.ofLibraryClass(a, name), found.value)
		}
		return found
	case managerKind, querysetKind:
		return r.libraryQueryAttribute(a, name)
	case instanceKind, classKind:
		if name == r.class && a.kind == instanceKind {
			return meaning{value: r.one(classAtom(a.class(), a.flags))}
		}
		if text := r.texts[name]; a.kind == classKind && (text == "__mro__" || text == "__bases__") {
			return meaning{value: r.relatives(a)}
		}
		found := r.member(lookupKey{class: r.classes[a.class()], name: name, exact: a.flags&exact != 0}, id)
		if text := r.texts[name]; a.kind == classKind && (text == "__subclasses__" || text == "mro") {
			// Calling the method gives what copying such a list would.
			found.value = r.union(found.value, r.one(methodAtom(r.atomsOf(r.family(a, text))[0], r.intern("copy"))))
		}
		return found
	case superKind:
		self := r.atoms[a.receiver()]
		return r.member(lookupKey{r.classes[self.class()], r.classes[a.class()], name, self.flags&exact != 0}, a.receiver())
	case genericKind:
		return r.attributeOf(a.origin(), name)
	case objectKind:
		found := r.objectAttribute(id, name)
		if r.models.isReady && frameworks.MayBeLibraryModel(r.texts[a.outsideName()]) {
			found.value = cmp.Or(r.accessorValue(a, name), found.value)
		}
		return found
	case tupleKind, pairKind:
		if stdlib.MayDefine("builtins.tuple", r.texts[name]) {
			return meaning{value: open}
		}
	case functionKind, propertyKind:
		// Any other attribute is unknown, since a decorator may have replaced the function with an object.
		if text := r.texts[name]; pyname.IsDunder(text) || slices.Contains([]string{"setter", "getter", "deleter", "fget", "fset"}, text) {
			return meaning{value: open}
		}
	}
	return unknown
}

// relatives returns the __mro__ of a class. The class stands for its bases too, since it has all their members.
func (r *resolver) relatives(a atom) value {
	return r.container(facts.Tuple, r.union(open, r.withoutSelf(r.one(a))), empty)
}

// family returns the list that a class's __subclasses__ or mro gives. The class stands for its subclasses, but is not among them,
// so a call of an item is only possible.
func (r *resolver) family(a atom, method string) value {
	flags := a.flags&exact | replaceable
	if method == "__subclasses__" {
		flags = replaceable
	}
	return r.mutableContainer(facts.List, r.one(classAtom(a.class(), flags)), empty)
}

// special returns a special method that syntax calls, such as __iter__ for a
// loop. Unlike an attribute, it has no possible targets if the receiver is unknown.
func (r *resolver) special(receiver value, name word) (found meaning) {
	if !r.traits[receiver].hasProjectAtom {
		return meaning{value: open}
	}
	return r.remember(&r.specials, pairKey(receiver, name), func() meaning {
		for a := range r.each(receiver) {
			if a.kind == classKind && r.classes[a.class()].metaclass != empty {
				found = r.both(found, r.special(r.instanceOf(r.classes[a.class()].metaclass, nil), name))
				continue
			}
			if a.kind != instanceKind {
				if !a.isTypeless() {
					found.value = r.union(found.value, open)
				}
				continue
			}
			method := r.attribute(r.one(a), name)
			found = r.both(found, meaning{method.value, r.symbolsOnly(method.refs)})
		}
		return found
	})
}

// super returns super(after, self).
func (r *resolver) super(after, self value) value {
	return r.orOpen(r.mapAtoms(after, func(c atom) value {
		if c.kind != classKind {
			return open
		}
		return r.mapAtoms(r.orOpen(self), func(a atom) value {
			if a.kind != instanceKind && a.kind != classKind || !r.resolveBases(r.classes[a.class()]).derivesFrom(r.classes[c.class()]) {
				a = instanceAtom(c.class(), 0)
			}
			return r.one(superAtom(c.class(), r.atomID(a)))
		})
	}))
}
