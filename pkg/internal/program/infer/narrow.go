package infer

import "slices"

// narrowed returns what v may be where isinstance(v, classes) is true.
func (r *resolver) narrowed(v, classes value) value {
	types := r.instanceOf(r.typeArgument(classes, -1), nil)
	if r.isOpen(types) || r.has(types, func(t atom) bool {
		return t.kind == anyModuleKind || t.kind == objectKind && isStructural(r.texts[t.outsideName()]) || t.kind == instanceKind && (r.resolveBases(r.classes[t.class()]).isProtocol || r.classes[t.class()].unknownBase || r.classes[t.class()].hasInstanceHook)
	}) {
		return r.union(v, r.projectPart(types))
	}
	kept := r.mapAtoms(r.orOpen(v), func(a atom) value {
		switch a.kind {
		case noneKind:
			return empty
		case unknownKind:
			return types
		case instanceKind:
			return r.narrowedInstance(a, types)
		case objectKind:
			if a.flags&exact == 0 {
				return r.union(r.one(a), r.projectPart(types))
			}
		}
		isDefinition := a.kind == classKind || a.kind == functionKind || a.kind == moduleKind
		if r.has(types, func(t atom) bool { return t.kind != instanceKind && (!isDefinition || !r.isBuiltinData(t)) }) {
			return r.one(a)
		}
		return empty
	})
	if kept == empty {
		return types
	}
	return kept
}

func (r *resolver) narrowedInstance(a atom, types value) value {
	c := r.resolveBases(r.classes[a.class()])
	return r.mapAtoms(types, func(t atom) value {
		switch {
		case t.kind != instanceKind && (c.outside != nil || c.unknownBase), t.kind == instanceKind && c.derivesFrom(r.classes[t.class()]):
			return r.one(a)
		case a.flags&exact == 0:
			return r.one(t)
		}
		return empty
	})
}

// isBuiltinData reports whether an atom is a string, a number or a built-in container. No class, function or module is one.
func (r *resolver) isBuiltinData(a atom) bool {
	return a.kind == objectKind && slices.Contains(r.builtinNames[:], a.outsideName())
}
