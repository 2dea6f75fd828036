package infer

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// tupleItem returns one item of a tuple, or any if position is negative.
func (r *resolver) tupleItem(a atom, position int) (item value) {
	u, count := r.units[a.unit()], 0
	last := facts.Nothing
	for id := range u.code.Items(a.itemList()) {
		if last = id; position < 0 || position == count {
			item = r.union(item, r.cutValue(u, id))
		}
		count++
	}
	if a.flags&annotated == 0 {
		return r.withoutSelf(item)
	}
	if count == 2 && last == facts.Anything { // tuple[T, ...]
		item = valueOf(r, u, u.code.Exprs[a.itemList()].A)
	}
	return r.instanceOf(item, nil)
}

func (r *resolver) isMapping(a atom) bool { return a.keys != empty && a.kind != pairKind }

// iterate returns an item that a loop over a value gives.
func (r *resolver) iterate(iterable value) value {
	return r.mapAtoms(r.orOpen(iterable), func(a atom) value {
		if r.leavesToORM(a, r.iter) {
			return r.yielded(a)
		}
		switch a.kind {
		case objectKind, additionKind:
			switch {
			case r.isMapping(a):
				return a.keys
			case a.kind == objectKind && a.outsideName() == r.builtinNames[facts.Str]:
				return r.literals[facts.Str]
			case a.kind == objectKind:
				return r.orOpen(a.items())
			}
			return a.items()
		case tupleKind:
			return r.tupleItem(a, -1)
		case pairKind:
			return r.union(a.first(), a.second())
		case instanceKind:
			return r.iterateInstance(a, r.iter, r.next)
		case classKind:
			if r.classes[a.class()].isEnum {
				return r.one(instanceAtom(a.class(), a.flags&exact))
			}
			return r.iterateInstance(a, r.iter, r.next)
		case noneKind:
			return empty
		}
		return open
	})
}

// iterateAsync returns an item that "async for" gives.
func (r *resolver) iterateAsync(iterable value) value {
	return r.mapAtoms(r.orOpen(iterable), func(a atom) value {
		if (a.kind == instanceKind || a.kind == classKind) && !r.leavesToORM(a, r.aiter) {
			return r.iterateInstance(a, r.aiter, r.anext)
		}
		return r.iterate(r.one(a))
	})
}

func (r *resolver) iterateInstance(a atom, begin, step word) value {
	start := r.special(r.one(a), begin)
	return r.mapAtoms(r.orOpen(r.specialResult(start.value)), func(iterator atom) value {
		if iterator.kind != instanceKind {
			return r.iterate(r.one(iterator))
		}
		item := r.withoutSelf(r.specialResult(r.special(r.one(iterator), step).value))
		if step == r.anext {
			return r.awaited(item)
		}
		return item
	})
}

func (r *resolver) unpack(sequence value, position int) value {
	return r.mapAtoms(r.orOpen(sequence), func(a atom) value {
		switch {
		case a.kind == tupleKind:
			return r.orOpen(r.tupleItem(a, position))
		case a.kind == pairKind && position == 0:
			return a.first()
		case a.kind == pairKind:
			return a.second()
		}
		return r.iterate(r.one(a))
	})
}

func (r *resolver) subscript(container value, u *unit, index facts.ID) value {
	if container.isUnknown() {
		return unknownPart(container)
	}
	return r.mapAtoms(r.orOpen(container), func(a atom) value {
		if r.leavesToORM(a, r.getitem) {
			if u.code.Exprs[index].Op == facts.OpInteger {
				return r.yielded(a)
			}
			return r.union(r.yielded(a), open) // the index may be a slice
		}
		switch a.kind {
		case objectKind, additionKind:
			if r.isMapping(a) {
				return a.items()
			}
		case tupleKind, pairKind:
			if e := u.code.Exprs[index]; e.Op == facts.OpInteger {
				return r.unpack(r.one(a), int(e.A))
			}
		case instanceKind:
			return r.specialResult(r.special(r.one(a), r.getitem).value)
		case classKind:
			return r.subscriptClass(a, valueOf(r, u, index))
		case outsideKind, genericKind:
			if a.kind == outsideKind && frameworks.IsMappedType(r.texts[a.outsideName()]) {
				return valueOf(r, u, index)
			}
			return r.generic(a, valueOf(r, u, index))
		}
		return r.iterate(r.one(a))
	})
}

// subscriptClass returns "Class[index]". A metaclass's __getitem__ comes before __class_getitem__, and either may return anything.
func (r *resolver) subscriptClass(a atom, index value) value {
	result, c := r.generic(a, index), r.resolveBases(r.classes[a.class()])
	var made value
	if method := r.special(r.one(a), r.getitem); method.refs != 0 {
		made = r.specialResult(method.value)
	} else if c.definer(r.classGetitem) != nil {
		made = r.specialResult(r.attribute(r.one(a), r.classGetitem).value)
	}
	if r.epoch == hierarchyEpoch { // as a base, it nearly always means the class
		made = r.onlyKind(made, classKind)
	}
	return r.union(result, made)
}

// enumerations returns the classes of a value that are enumerations.
func (r *resolver) enumerations(v value) value {
	if !r.traits[v].hasProjectAtom {
		return empty
	}
	return r.mapAtoms(v, func(a atom) value {
		if a.kind == classKind && r.classes[a.class()].isEnum {
			return r.one(a)
		}
		return empty
	})
}

func (r *resolver) slice(container value) value {
	return r.mapAtoms(r.orOpen(container), func(a atom) value {
		if r.leavesToORM(a, r.getitem) {
			return r.one(a)
		}
		switch a.kind {
		case objectKind, additionKind:
			if a.kind == additionKind || firstPart(r.texts[a.outsideName()]) == "builtins" || isStructural(r.texts[a.outsideName()]) {
				return r.one(a)
			}
		case tupleKind, pairKind:
			return r.container(facts.Tuple, r.iterate(r.one(a)), empty)
		case instanceKind:
			return r.union(open, r.specialResult(r.special(r.one(a), r.getitem).value))
		case noneKind:
			return empty
		}
		return open
	})
}

// methodResult is what a method of a built-in container returns.
type methodResult uint8

const (
	noResult methodResult = iota
	anItem
	allItems
	allKeys
	allPairs
	aCopy
)

var containerMethods = map[string]methodResult{
	"get": anItem, "pop": anItem, "popleft": anItem, "setdefault": anItem,
	"values": allItems, "keys": allKeys, "items": allPairs,
	"copy": aCopy, "union": aCopy, "intersection": aCopy, "difference": aCopy,
}

// objectMethodResult returns what a method of an instance of an outside class gives.
func (r *resolver) objectMethodResult(receiver atom, name string, given arguments) value {
	if receiver.kind == objectKind && receiver.outsideName() == r.builtinNames[facts.Str] {
		switch name {
		case "split", "rsplit", "splitlines", "partition", "rpartition":
			return r.container(facts.List, r.literals[facts.Str], empty)
		case "encode":
			return r.literals[facts.Bytes]
		}
		return r.literals[facts.Str]
	}
	items, keys := receiver.items(), receiver.keys
	if receiver.kind == objectKind {
		if items, keys = r.orOpen(items), r.orOpen(keys); receiver.items() == empty && firstPart(r.texts[receiver.outsideName()]) != "builtins" {
			return open
		}
	}
	switch containerMethods[name] {
	case anItem:
		return r.union(r.union(items, given.at(r, 1)), r.keywordArgument(given, "default"))
	case allItems:
		return r.container(facts.Generator, items, empty)
	case allKeys:
		return r.container(facts.Set, keys, empty)
	case allPairs:
		return r.container(facts.Set, r.pair(keys, items), empty)
	case aCopy:
		if name == "union" {
			return r.union(r.one(receiver), r.container(facts.Set, r.iterate(given.at(r, 0)), empty))
		}
		return r.one(receiver)
	}
	return open
}

func (r *resolver) pair(first, second value) value {
	return r.one(pairAtom(first, second))
}
