package infer

import "codemap/pkg/internal/python/facts"

// targets returns the refs of a use, and what its role adds to them. Calling a class, for example, also reaches its __init__.
func (e *emitter) targets(key useKey) refs {
	found := key.refs
	switch key.role {
	case facts.Reads:
		e.noteRead(key.refs)
	case facts.Passes:
		e.noteHandedOn(key.refs)
		for a := range e.each(key.value) {
			if a.kind == classKind && e.namesClass(key.refs, a) {
				found = e.bothRefs(found, e.constructors(a).refs)
			}
		}
	case facts.Calls, facts.CallsValue:
		found = e.bothRefs(found, e.rememberFor(definitionsRun, uint32(key.value), func() meaning {
			return meaning{refs: e.callees(key.value)}
		}).refs)
		found = e.withMembersOfFakes(found, key.value, e.call)
		if e.isOpen(e.orOpen(key.value)) && (key.role == facts.CallsValue || e.holdsVariable(key.refs)) {
			found = e.bothRefs(found, e.pseudoRef(anyCallee, uint32(key.name)))
		}
	}
	return found
}

func (e *emitter) namesClass(set refs, a atom) bool {
	c := e.classes[a.class()]
	own, _ := c.unit.symbol(c.Symbol)
	for target := range e.eachRef(set) {
		if target == own {
			return true
		}
	}
	return false
}

func (r *resolver) holdsVariable(set refs) bool {
	for target, how := range r.eachRef(set) {
		if target < r.symbolCount() && how.IsResolved() {
			if _, symbol := r.definition(target); symbol.Type == facts.Variable {
				return true
			}
		}
	}
	return false
}

// noteHandedOn records the definitions and modules that a use gives away as a value.
func (e *emitter) noteHandedOn(set refs) {
	for target, how := range e.eachRef(set) {
		switch p, isPseudo := e.pseudoOf(target); {
		case !how.IsResolved():
		case isPseudo && p.kind == moduleItself:
			e.raise(handedOnModuleKey.ofText(e.units[p.id].Name))
		case !isPseudo && e.symbolFlags[target]&variableSymbol == 0:
			e.contributeRefs(e.keyOf(handedOnKey, e.symbolWords[target]), e.refTo(target))
		}
	}
}

// noteRead records the functions that code reads without calling or passing them, as in a tuple that it loops over.
func (e *emitter) noteRead(set refs) {
	for target, how := range e.eachRef(set) {
		if target < e.symbolCount() && how.IsResolved() && e.symbolFlags[target]&functionSymbol != 0 {
			e.contributeRefs(e.keyOf(readKey, e.symbolWords[target]), e.refTo(target))
		}
	}
}

// callees returns the definitions that calling a value runs.
func (e *emitter) callees(callee value) refs {
	var list refList
	for a := range e.each(callee) {
		if a.kind == genericKind {
			a = e.atoms[a.origin()]
		}
		how := facts.ByValue
		if a.flags&replaceable != 0 {
			how = facts.Possibly
		}
		switch a.kind {
		case functionKind:
			f := e.functions[a.function()]
			list.add(e.resolver, e.ownRef(f.unit, f.Symbol), how)
		case classKind:
			c := e.classes[a.class()]
			list.add(e.resolver, e.ownRef(c.unit, c.Symbol), how)
			list.add(e.resolver, e.constructors(a).refs, facts.ByConstructor)
			if c.metaclass != empty {
				list.add(e.resolver, e.special(e.instanceOf(c.metaclass, nil), e.call).refs, facts.ByConstructor)
			}
			list.add(e.resolver, e.fieldSetters(c), facts.ByConstructor)
			if hook := c.definer(e.postInit); hook != nil {
				list.add(e.resolver, e.declaredRefs(hook, e.postInit), facts.ByConstructor)
			}
		case instanceKind:
			list.add(e.resolver, e.special(e.one(a), e.call).refs, facts.ByValue)
		}
	}
	return list.set(e.resolver)
}

// definedFunction returns what a def names: itself, and the members that it overrides.
func (e *emitter) definedFunction(f *function) refs {
	var list refList
	list.add(e.resolver, e.ownRef(f.unit, f.Symbol), facts.ByName)
	if f.Class >= 0 {
		for _, base := range e.overridden(f.unit.classes[f.Class], f.unit.words[f.Word]) {
			list.add(e.resolver, e.declaredRefs(base, f.unit.words[f.Word]), facts.ByOverride)
		}
	}
	return list.set(e.resolver)
}
