package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// declaredRefs returns the symbols behind one class's member, without working out its value.
func (r *resolver) declaredRefs(c *class, name word) (found refs) {
	for _, d := range c.outline(name) {
		found = r.bothRefs(found, r.bindingRefs(d.unit, d.Value))
	}
	return found
}

func (r *resolver) bindingRefs(u *unit, id facts.ID) refs {
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpVariable:
		return r.ownRef(u, int32(e.A))
	case facts.OpPhi:
		return r.bothRefs(r.bindingRefs(u, facts.ID(e.A)), r.bindingRefs(u, facts.ID(e.B)))
	case facts.OpFunction:
		return r.ownRef(u, u.functions[e.A].Symbol)
	case facts.OpAddition:
		return 0
	case facts.OpImport:
		if u.Facts.Imports[e.A].Kind == facts.TypeOnly {
			return 0 // it gives the member a type, and binds nothing
		}
	}
	return r.evaluate(u, id).refs
}

// member returns an attribute of one of the project's classes, or of an instance of one.
func (r *resolver) member(key lookupKey, receiver atomID) meaning {
	found, self := r.lookUp(key), r.atoms[receiver]
	how := facts.ByType
	if self.flags&isSelf != 0 {
		how = facts.BySelf
	} else if self.kind == classKind && self.flags&exact != 0 {
		how = facts.ByName
	}
	var list refList
	var assigned, declared value
	isVariable := found.own == nil
	for i, c := range found.own {
		if i > 0 {
			how = facts.ByOverride
		}
		list.add(r, r.declaredRefs(c, key.name), how)
		for _, d := range c.member(key.name) {
			isVariable = isVariable || d.unit.code.Exprs[d.Value].Op != facts.OpFunction && d.unit.code.Exprs[d.Value].Op != facts.OpClass
			assigned = r.union(assigned, r.memberValue(c, d, key.name, receiver))
			declared = r.union(declared, r.withSelfAs(r.cutValue(d.unit, d.Annotation), receiver))
		}
	}
	// A widened receiver stands for only some of its subclasses, so a member that only a subclass has is just possible.
	if how = facts.ByOverride; self.flags&widened != 0 && found.own == nil || self.flags&fetched != 0 && found.own != nil && !isVariable {
		how = facts.Possibly
	}
	// A class variable, such as a view's model, is cheap to read, and each of many subclasses may set it.
	followsOverrides := (len(found.overrides) <= maxAtoms || isVariable && found.own != nil && len(found.overrides) <= maxStores) && how.IsResolved()
	if !followsOverrides {
		assigned = r.union(assigned, weaklyOpen)
	}
	for _, c := range found.overrides {
		list.add(r, r.declaredRefs(c, key.name), how)
		if followsOverrides {
			for _, d := range c.member(key.name) {
				assigned = r.union(assigned, r.memberValue(c, d, key.name, receiver))
			}
		}
	}
	for _, c := range found.possible {
		if list.add(r, r.declaredRefs(c, key.name), facts.Possibly); !isTypeOnly(c, key.name) {
			assigned = r.union(assigned, open)
		}
	}
	if isVariable && r.storesTo(key.name) != nil {
		assigned = r.union(assigned, r.storedOn(key.class, key.name))
	}
	if r.storesTo(key.name) != nil && !isVariable {
		assigned = r.union(assigned, r.replacedMethod(key, receiver))
	}
	assigned = r.updated(assigned, r.updatesTo(key.name)...)
	if isVariable && (key.class.isSetByName || key.class.hasStoreHook && self.kind == instanceKind) {
		assigned = r.union(assigned, open)
	}
	result := meaning{r.withDeclaredType(assigned, declared), list.set(r)}
	if isVariable && r.isOpen(result.value) && (r.isOverwritten(found.own, key.name) || key.class.becomes != nil && r.isOverwritten(found.overrides, key.name)) {
		result.value = r.markReplaceable(result.value)
	}
	if isVariable && self.kind == classKind && declared != empty && r.isMapped(found.own[0], key.name) {
		result.value = open // on the class it is a part of a query
	}
	if isVariable && r.models.isReady {
		result.value = r.modelMember(&found, key, receiver, result.value)
	}
	return r.both(result, r.beyondMembers(&found, key, self))
}

// markReplaceable flags the classes and functions of a value as replaceable, so that a call of one is only possible, and not resolved.
func (r *resolver) markReplaceable(v value) value {
	return r.mapAtoms(v, func(a atom) value {
		if a.kind == classKind || a.kind == functionKind {
			a.flags |= replaceable
		}
		return r.one(a)
	})
}

// isOverwritten reports whether a class-level member is also assigned something unknown on self.
func (r *resolver) isOverwritten(classes []*class, name word) bool {
	return hasClassLevel(classes, name) && slices.ContainsFunc(classes, func(c *class) bool {
		return slices.ContainsFunc(c.member(name), func(d declaration) bool {
			return d.Flags&facts.OnSelf != 0 && r.isOpen(r.cutValue(d.unit, d.Value))
		})
	})
}

// beyondMembers returns what an attribute may be besides the members that were
// found: a member of the metaclass or of an outside base, or something unknown.
func (r *resolver) beyondMembers(found *lookup, key lookupKey, self atom) meaning {
	if found.own == nil && self.kind == classKind && key.after == nil && key.class.metaclass != empty {
		ofMetaclass := r.attribute(r.instanceOf(key.class.metaclass, nil), key.name)
		if r.symbolsOnly(ofMetaclass.refs) != 0 && key.name != r.init && key.name != r.new {
			return ofMetaclass
		}
	}
	if found.own == nil {
		if added, ok := r.addedByORM(key, self); ok {
			if key.class.unknownBase {
				added.refs = r.bothRefs(added.refs, r.unknownRef(anyMember, key.name))
			}
			return added
		}
	}
	switch {
	case found.unknown:
		return meaning{open, r.unknownRef(anyMember, key.name)}
	case found.outside:
		return r.inherited(key, self)
	}
	return meaning{}
}

// memberValue returns what reading one declaration gives to a receiver.
func (r *resolver) memberValue(c *class, d declaration, name word, receiver atomID) value {
	v := r.cutValue(d.unit, d.Value)
	if d.Flags&facts.OnSelf != 0 {
		return r.withoutSelf(v)
	}
	if c.isEnum && d.unit.code.Exprs[d.Value].Op == facts.OpVariable && r.texts[name][0] != '_' {
		return r.one(instanceAtom(c.id, exact))
	}
	if r.installed.Set != nil && r.traits[v].hasNonBuiltin && r.epoch != hierarchyEpoch {
		v = r.asClassVariable(v, r.hasInstalledMetaclass(c))
	}
	return r.union(r.givenToField(c, d, name), r.readFromClass(v, receiver))
}

// readFromClass returns what reading a value in a class's namespace gives to a receiver. Functions and other descriptors give something else than themselves.
func (r *resolver) readFromClass(v value, receiver atomID) value {
	onInstance := r.atoms[receiver].kind == instanceKind
	return r.mapAtoms(v, func(a atom) value {
		switch {
		case a.kind == functionKind && a.flags&(bound|static) == 0:
			return r.bind(a, receiver, onInstance)
		case a.kind == propertyKind && onInstance:
			return r.callResult(r.mapAtoms(a.getter(), func(getter atom) value { return r.bind(getter, receiver, true) }), arguments{})
		case a.kind == instanceKind && r.resolveBases(r.classes[a.class()]).definer(r.get) != nil:
			return r.union(open, r.callResult(r.attribute(r.one(a), r.get).value, arguments{}))
		}
		return r.one(a)
	})
}

// bind returns what a function in a class is when it is read from a receiver.
func (r *resolver) bind(a atom, receiver atomID, onInstance bool) value {
	if a.kind != functionKind {
		return open
	}
	f, method := r.functions[a.function()], boundMethodAtom(a.function(), receiver)
	switch {
	case f.Flags&facts.Accessor != 0:
		return empty
	case f.Flags&facts.Property != 0 && onInstance:
		return r.result(method, arguments{})
	case f.Flags&facts.Property != 0:
		return r.union(r.one(propertyAtom(r.one(a))), r.projectPart(r.result(method, arguments{})))
	case f.Flags&facts.Static != 0, f.unit.words[f.Word] == r.new, !onInstance && f.Flags&facts.ClassMethod == 0:
		return r.one(a)
	}
	return r.one(method)
}
