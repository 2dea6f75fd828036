package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// modelField is a field in the body of a model.
type modelField struct {
	owner *model
	name  word
	kind  frameworks.FieldKind
	holds string // see frameworks.FieldOf
	// given is for the field's own module. Others must not read it, since modelWordKey does not cover it.
	given      arguments
	hasChoices bool
	// target is an instance of the model that a relation leads to.
	target value
}

// farEnd is a relation as its target sees it.
type farEnd struct {
	target value
	source *model
	// field is nil for the link from a model to its parent, which Django adds.
	field  *modelField
	isMany bool
	// isDerived is set if its name comes from that of the source.
	isDerived bool
}

// findModelMembers lists the fields and the managers in a model's body.
func (r *resolver) findModelMembers(m *model) {
	m.fields = map[word]*modelField{}
	for _, name := range m.names {
		d := m.member(name)[0]
		callee, given, isCall := r.declaredCall(d)
		if !isCall && d.unit.code.Exprs[d.Value].Op != facts.OpPhi {
			continue
		}
		made := valueOf(r, d.unit, d.assigned())
		if r.has(made, r.isManager) {
			m.managers = append(m.managers, name)
			continue
		}
		f := &modelField{owner: m, name: name, given: given}
		isUsual := true
		for a := range r.each(callee) {
			kind, holds, takesUsual := r.fieldKindOf(a)
			if f.kind != frameworks.NoField && f.kind != kind {
				kind = frameworks.OtherField
			}
			f.kind, f.holds, isUsual = kind, holds, isUsual && takesUsual
		}
		if f.kind == frameworks.NoField {
			if r.isManagerName(name) || !r.has(made, r.mayBeField) || r.traits[made].hasProjectAtom && r.isOpen(made) {
				continue
			}
			f.kind = frameworks.OtherField // a function or a branch makes it
		}
		if f.kind.IsRelation() {
			if f.target = r.rowsNamedBy(given.written(0, frameworks.TargetKeyword), m); !isUsual {
				f.target = r.union(f.target, open)
			}
		}
		f.hasChoices = !given.written(-1, frameworks.ChoicesKeyword).isMissing()
		m.fields[name], r.editModelWord(name).fields = f, append(r.editModelWord(name).fields, f)
	}
}

func (r *resolver) mayBeField(a atom) bool {
	switch a.kind {
	case instanceKind:
		a = classAtom(a.class(), 0)
	case objectKind:
		a = outsideAtom(a.outsideName())
	default:
		return a.kind == unknownKind
	}
	kind, _, _ := r.fieldKindOf(a)
	return kind != frameworks.NoField
}

// fieldKindOf returns the kind of the fields that a class makes. takesUsual is false if its own constructor may read the arguments in another way.
func (r *resolver) fieldKindOf(a atom) (kind frameworks.FieldKind, holds string, takesUsual bool) {
	if a.kind == outsideKind {
		name := r.texts[a.outsideName()]
		if kind, holds = frameworks.FieldOf(name); kind <= frameworks.OtherField {
			for _, relation := range []frameworks.FieldKind{frameworks.OneToOne, frameworks.ManyToOne, frameworks.ManyToMany} {
				if r.isOutsideSubclass(name, frameworks.RelationClasses[relation]) {
					return relation, "", false
				}
			}
		}
		return kind, holds, true
	}
	if a.kind != classKind {
		return frameworks.NoField, "", false
	}
	c := r.classes[a.class()]
	for _, base := range c.outside {
		if kind, _, takesUsual = r.fieldKindOf(outsideAtom(r.intern(base))); kind.IsRelation() {
			return kind, "", takesUsual && c.definer(r.init) == nil
		} else if kind != frameworks.NoField {
			return frameworks.OtherField, "", false // it may turn what the database holds into anything
		}
	}
	return frameworks.NoField, "", false
}

// addFarEnds gives the targets of a model's relations their accessors, and its parent one for the model itself.
func (r *resolver) addFarEnds(m *model) {
	const asAccessor, inLookups = true, false
	add := func(isAccessor bool, name string, end farEnd) {
		name = strings.ReplaceAll(name, frameworks.ClassPlaceholder, end.source.lowerName())
		if known := r.editModelWord(r.intern(strings.ReplaceAll(name, frameworks.AppPlaceholder, strings.ToLower(end.source.app)))); isAccessor {
			known.accessors = append(known.accessors, end)
		} else {
			known.queryNames = append(known.queryNames, end)
		}
	}
	for _, name := range m.names {
		f := m.fields[name]
		if f == nil || !f.kind.IsRelation() {
			continue
		}
		givenName, queryName := f.given.written(-1, frameworks.RelatedNameKeyword), r.onlyText(f.given.written(-1, frameworks.QueryNameKeyword))
		for _, heir := range r.heirs(m) {
			end := farEnd{target: f.target, source: heir, field: f, isMany: f.kind != frameworks.OneToOne}
			if text, _ := f.given.written(0, frameworks.TargetKeyword).text(); text.Value == frameworks.OwnModel {
				end.target = r.rowOf(heir.class)
			}
			if queryName != "" {
				add(inLookups, queryName, end)
			}
			related := cmp.Or(r.onlyText(givenName), r.onlyText(r.classVariable(r.optionsOf(heir.class), frameworks.RelatedNameOption)))
			if f.kind == frameworks.GenericRelation || strings.HasSuffix(related, frameworks.HiddenRelation) || related == "" && givenName.id > facts.NoneValue {
				continue
			}
			accessor := related
			if end.isDerived = related == "" || strings.Contains(related, frameworks.ClassPlaceholder); related == "" {
				if related, accessor = heir.lowerName(), heir.lowerName(); end.isMany {
					accessor += frameworks.AccessorSuffix
				}
			}
			if add(asAccessor, accessor, end); queryName == "" {
				add(inLookups, related, end)
			}
		}
	}
	for _, base := range m.bases {
		if parent := r.models.byClass[base]; parent != nil && !parent.isAbstract && !m.isAbstract && !m.isProxy {
			end := farEnd{target: r.rowOf(base), source: m, isDerived: true}
			add(asAccessor, m.lowerName(), end)
			add(inLookups, m.lowerName(), end)
		}
	}
}

// reaches reports whether an instance of a model, or the model, may have the far end of a relation. isSure is set if it is known to.
func (r *resolver) reaches(end farEnd, receiver atom) (may, isSure bool) {
	for target := range r.each(end.target) {
		switch isOwn := receiver.kind == instanceKind || receiver.kind == classKind; {
		case target.kind == unknownKind || receiver.kind == unknownKind:
			may = true
		case isOwn && target.kind == instanceKind:
			c, wanted := r.classes[receiver.class()], r.classes[target.class()]
			if m := r.models.byClass[wanted]; m != nil && m.isProxy && c.derivesFrom(r.tableOf(m)) || c.derivesFrom(wanted) || receiver.flags&exact == 0 && wanted.derivesFrom(c) {
				return true, true
			}
		case isOwn:
			may = may || slices.Contains(r.classes[receiver.class()].outside, r.texts[target.outsideName()])
		case receiver.kind == objectKind && target.kind == objectKind && receiver.outsideName() == target.outsideName():
			return true, true
		}
	}
	return may, false
}

// tableOf returns the model that a proxy stands for.
func (r *resolver) tableOf(m *model) *class {
	for _, base := range m.mro {
		if found := r.models.byClass[base]; found != nil && !found.isProxy && !found.isAbstract {
			return base
		}
	}
	return m.class
}

// accessorValue returns what the far end of a relation gives as an attribute of an instance, or empty if there is none of that name.
func (r *resolver) accessorValue(receiver atom, name word) (found value) {
	isKnown := false
	for _, end := range r.modelWord(name).accessors {
		may, isSure := r.reaches(end, receiver)
		if isKnown = isKnown || isSure; may && end.isMany {
			found = r.union(found, r.defaultManager(r.rowOf(end.source.class)))
		} else if may {
			found = r.union(found, r.rowOf(end.source.class))
		}
	}
	if !isKnown && found != empty {
		return r.union(found, open)
	}
	return found
}

// fieldValue returns what a field gives as an attribute of an instance.
func (r *resolver) fieldValue(f *modelField) (found value) {
	switch f.kind {
	case frameworks.ManyToOne, frameworks.OneToOne:
		return f.target
	case frameworks.ManyToMany, frameworks.GenericRelation:
		return r.defaultManager(f.target)
	case frameworks.TextField:
		found = r.literals[facts.Str]
	case frameworks.NumberField:
		found = r.literals[facts.Number]
	case frameworks.ObjectField:
		found = r.one(objectAtom(r.intern(f.holds), 0, empty, empty))
	default:
		return open
	}
	if f.hasChoices {
		return r.union(found, open) // until it is loaded again, it may hold a member of an enumeration
	}
	return found
}

// modelMember returns the value of a field or a manager that a lookup has found. usual is what it would be in an ordinary class.
func (r *resolver) modelMember(found *lookup, key lookupKey, receiver atomID, usual value) value {
	self := r.atoms[receiver]
	if r.modelWord(key.name).fields == nil && !r.has(usual, r.isManager) {
		return usual
	}
	var typed, others, stored value
	for _, c := range slices.Concat(found.own, found.overrides) {
		m := r.models.byClass[c]
		for _, d := range c.member(key.name) {
			switch {
			case d.Flags&facts.OnSelf != 0:
				stored = r.union(stored, r.memberValue(c, d, key.name, receiver))
			case m != nil && m.fields[key.name] != nil && self.kind == instanceKind:
				typed = r.union(typed, r.withDeclaredType(r.fieldValue(m.fields[key.name]), valueOf(r, d.unit, d.Annotation)))
			case m != nil && slices.Contains(m.managers, key.name):
				owner := c
				if key.class.derivesFrom(c) {
					owner = key.class
				}
				typed = r.union(typed, r.managerFor(c, key.name, r.rowOf(owner)))
			default:
				others = r.union(others, r.memberValue(c, d, key.name, receiver))
			}
		}
	}
	if typed == empty {
		return usual
	}
	if r.storesTo(key.name) != nil {
		stored = r.union(stored, r.storedOn(key.class, key.name))
	}
	// Django checks what a relation is given, and converts what it loads. So only a field of the model itself rules out the unknown.
	if !slices.ContainsFunc(found.own, func(c *class) bool { return r.models.byClass[c] != nil && hasClassLevel([]*class{c}, key.name) }) {
		others = r.union(others, stored)
	}
	if found.possible != nil {
		others = r.union(others, open)
	}
	return r.union(r.union(typed, others), r.undeclared(stored, typed))
}

// addedToModel returns an attribute that Django or a library's base gives to a model or its instances, or empty.
func (r *resolver) addedToModel(key lookupKey, self atom) value {
	c, name := key.class, r.texts[key.name]
	switch name {
	case frameworks.ImplicitManager:
		return r.plainManager(r.rowOf(c))
	case frameworks.DefaultManager:
		return r.defaultManager(r.one(instanceAtom(c.id, self.flags&exact)))
	case frameworks.BaseManager:
		if named := r.onlyText(r.classVariable(r.optionsOf(c), frameworks.BaseManagerOption)); named != "" {
			return r.attribute(r.one(classAtom(c.id, 0)), r.intern(named)).value
		}
		return r.plainManager(r.rowOf(c))
	}
	if r.treeMethod(c, name) != frameworks.UnknownResult {
		return r.one(ormMethodAtom(r.atomID(self), key.name))
	}
	if self.kind == instanceKind {
		return r.accessorValue(self, key.name)
	}
	return empty
}

func (r *resolver) treeMethod(c *class, name string) frameworks.QueryResult {
	for _, base := range c.outside {
		if result := frameworks.TreeMethod(base, name); result != frameworks.UnknownResult {
			return result
		}
	}
	return frameworks.UnknownResult
}

// treeResult returns what a method gives that finds other rows of a tree. Those belong to the topmost model that has a table.
func (r *resolver) treeResult(c *class, name string, given arguments) value {
	if added := given.written(-1, frameworks.TreeNodeKeyword); !added.isMissing() && !r.isOpen(added.value(r)) {
		return r.withoutSelf(added.value(r))
	}
	top := c
	for _, base := range c.mro {
		if m := r.models.byClass[base]; m != nil && !m.isAbstract && r.treeMethod(base, name) != frameworks.UnknownResult {
			top = base
		}
	}
	if r.treeMethod(c, name) == frameworks.OneRow {
		return r.rowOf(top)
	}
	return r.querysetsOf(r.attribute(r.one(classAtom(top.id, exact)), r.intern(frameworks.ImplicitManager)).value)
}
