package infer

import (
	"slices"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// value is the set of atoms that an expression may be, by its number in resolver.values.
type value uint32

// The first values: the empty set, and the sets of just one unknown atom.
const (
	empty value = iota
	open
	weaklyOpen
)

// isUnknown reports whether nothing at all is known of a value.
func (v value) isUnknown() bool { return v <= weaklyOpen }

func (v value) isJustOpen() bool { return v == open || v == weaklyOpen }

// known holds the values and words that are needed all the time.
type known struct {
	none, anyModule, notImplemented                       value
	literals                                              [facts.Generator + 1]value
	builtinNames                                          [facts.Generator + 1]word
	operatorNames                                         [len(facts.Operators)]operatorNames
	setattr                                               word
	postInit, replace, subclasshook, aenter, classGetitem word
	init, new, call, get, getattr, getattribute           word
	iter, aiter, next, anext, getitem, enter, class       word
}

func (r *resolver) prepareKnown() {
	r.traits = []traits{{}}
	r.one(atom{kind: unknownKind}) // first, so that it is unknownAtom and its value is open
	r.one(atom{kind: unknownKind, flags: weak})
	r.none, r.anyModule = r.one(atom{kind: noneKind}), r.one(atom{kind: anyModuleKind})
	for builtin, name := range [...]string{
		facts.Str: "builtins.str", facts.Bytes: "builtins.bytes", facts.Number: "builtins.int", facts.List: "builtins.list",
		facts.Set: "builtins.set", facts.Tuple: "builtins.tuple", facts.Dict: "builtins.dict", facts.Generator: "types.GeneratorType",
	} {
		r.builtinNames[builtin] = r.intern(name)
		r.literals[builtin] = r.container(facts.Builtin(builtin), empty, empty)
	}
	r.init, r.new, r.call, r.get = r.intern("__init__"), r.intern("__new__"), r.intern("__call__"), r.intern("__get__")
	r.getattr, r.getattribute, r.class = r.intern("__getattr__"), r.intern("__getattribute__"), r.intern("__class__")
	r.iter, r.aiter, r.next, r.anext = r.intern("__iter__"), r.intern("__aiter__"), r.intern("__next__"), r.intern("__anext__")
	r.getitem, r.enter, r.postInit = r.intern("__getitem__"), r.intern("__enter__"), r.intern("__post_init__")
	r.subclasshook, r.aenter, r.classGetitem = r.intern("__subclasshook__"), r.intern("__aenter__"), r.intern("__class_getitem__")
	r.replace, r.setattr, r.notImplemented = r.intern("_replace"), r.intern("__setattr__"), r.builtin("NotImplemented")
	for operator, names := range facts.Operators {
		r.operatorNames[operator] = operatorNames{r.intern(names.Direct), r.intern(names.Reflected), r.intern(names.InPlace())}
	}
}

func (r *resolver) union(a, b value) value {
	if a == b || b == empty {
		return a
	}
	return r.widen(r.values.union(uint32(a), uint32(b)))
}

// atomsOf returns the atoms of a value in the order of their identities.
func (r *resolver) atomsOf(v value) []atomID {
	return r.ordered[r.values.ends[v]:r.values.ends[v+1]:r.values.ends[v+1]]
}

// each yields the atoms of a value.
func (r *resolver) each(v value) func(func(atom) bool) {
	return func(yield func(atom) bool) {
		for _, id := range r.atomsOf(v) {
			if !yield(r.atoms[id]) {
				return
			}
		}
	}
}

// mapAtoms applies f to each atom of a value, and returns the union of the results.
func (r *resolver) mapAtoms(v value, f func(atom) value) value {
	ids := r.atomsOf(v)
	if len(ids) == 1 {
		return f(r.atoms[ids[0]])
	}
	var buffer [2 * maxAtoms]atomID
	all := buffer[:0]
	for _, id := range ids {
		all = append(all, r.atomsOf(f(r.atoms[id]))...)
	}
	return r.valueOfAtoms(all)
}

func (r *resolver) valueOfAtoms(ids []atomID) value { return r.widen(r.values.of(ids)) }

func (r *resolver) has(v value, matches func(atom) bool) bool {
	return slices.ContainsFunc(r.atomsOf(v), func(id atomID) bool { return matches(r.atoms[id]) })
}

func (r *resolver) isOpen(v value) bool { return r.traits[v].open }

// isOnlyBuiltins reports whether a value surely holds nothing but None and instances of builtins.
func (r *resolver) isOnlyBuiltins(v value) bool { return !r.traits[v].hasNonBuiltin }

// orOpen opens a value that is empty or only None. If code calls a method on such
// a variable, something that was not seen must have assigned it.
func (r *resolver) orOpen(v value) value {
	if r.traits[v].informative {
		return v
	}
	return r.union(v, open)
}

func (r *resolver) moduleValue(place imports.Place) value {
	return r.one(moduleAtom(placeID(r.places.id(place))))
}

func (r *resolver) container(builtin facts.Builtin, items, keys value) value {
	return r.one(objectAtom(r.builtinNames[builtin], exact, items, keys))
}

// mutableContainer returns a container that other code may add to, so its items
// are open unless it is a tuple or a generator.
func (r *resolver) mutableContainer(builtin facts.Builtin, items, keys value) value {
	if builtin == facts.Dict {
		keys = r.union(r.withoutSelf(keys), open)
	}
	if items = r.withoutSelf(items); builtin != facts.Tuple && builtin != facts.Generator {
		items = r.union(items, open)
	}
	return r.container(builtin, items, keys)
}

// The rules of rewrite. withSelfAs has one for each receiver: firstReceiverRule plus the receiver's number.
const (
	withoutSelfRule = iota
	projectRule
	implementedRule
	firstReceiverRule
)

// rewrite is mapAtoms with a cache. rule identifies f.
func (r *resolver) rewrite(v value, rule uint32, f func(atom) value) value {
	if known := *r.rewritten.at(pairKey(v, rule)); known.isSet() {
		return known.get()
	}
	result := r.mapAtoms(v, f)
	*r.rewritten.at(pairKey(v, rule)) = some(result)
	return result
}

// withoutSelf turns self into an ordinary instance of its class. A value needs
// that when it is stored or passed, since self is another object in another method.
func (r *resolver) withoutSelf(v value) value {
	if !r.traits[v].hasSelf {
		return v
	}
	return r.rewrite(v, withoutSelfRule, func(a atom) value {
		a.flags &^= isSelf
		return r.one(a)
	})
}

// withSelfAs replaces self in a method's result with the receiver of one call.
//
//	class Base:
//	    def configure(self): return self
//	Sub().configure()  # an instance of Sub
func (r *resolver) withSelfAs(v value, receiver atomID) value {
	if !r.traits[v].hasSelf {
		return v
	}
	return r.rewrite(v, firstReceiverRule+uint32(receiver), func(a atom) value {
		if actual := r.atoms[receiver]; a.flags&isSelf != 0 {
			a = a.withClass(actual.class(), actual.flags).withRows(actual.rows()).withQuerysets(actual.querysets())
		}
		return r.one(a)
	})
}

// projectPart keeps the atoms that belong to the project, and the containers that hold such atoms.
func (r *resolver) projectPart(v value) value {
	if !r.traits[v].hasProjectAtom {
		return empty
	}
	return r.rewrite(v, projectRule, func(a atom) value {
		if r.isProjectAtom(a) {
			return r.one(a)
		}
		return empty
	})
}

// onlyKind returns the atoms of a value that are of one kind.
func (r *resolver) onlyKind(v value, wanted kind) value {
	return r.mapAtoms(v, func(a atom) value {
		if a.kind == wanted {
			return r.one(a)
		}
		return empty
	})
}
