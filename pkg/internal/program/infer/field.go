package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// field returns the field that a keyword argument sets, if the class has a
// generated constructor, as a dataclass does: the x of Point(x=1).
func (r *resolver) field(u *unit, call facts.ID, name word) refs {
	if !r.hasDefiners(name) && r.modelWord(name).keywords == nil {
		return 0
	}
	owners, _ := r.fieldOwners(u, call)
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
		owner, custom := c.definer(name), c.definer(r.init)
		if custom != nil && r.takesKeyword(custom, name) {
			continue
		}
		if other := r.fieldWithKeyword(c, name); other != 0 {
			list = append(list, r.refs.members(uint32(other))...)
		} else if owner != nil && owner.outline(name)[0].Flags&facts.OnSelf == 0 {
			list.add(r, r.variablesOnly(r.declaredRefs(owner, name)), facts.ByType)
		}
	}
	return list.set(r)
}

// fieldOwners returns the classes whose fields a call may set. isCopy is set for dataclasses.replace and _replace, which take only keywords.
func (r *resolver) fieldOwners(u *unit, call facts.ID) (owners value, isCopy bool) {
	e := u.code.Exprs[call]
	callee := u.code.Exprs[e.A]
	owners = valueOf(r, u, e.A)
	if callee.Op == facts.OpAttribute && u.words[callee.B] == r.replace {
		return r.typeOf(valueOf(r, u, callee.A)), true
	}
	if callee.Op == facts.OpAttribute && u.words[callee.B] == r.init && u.code.Exprs[callee.A].Op == facts.OpSuper {
		return valueOf(r, u, u.code.Exprs[callee.A].A), false // its fields are its bases'
	}
	if !r.traits[owners].hasProjectAtom && r.has(owners, func(a atom) bool { return a.kind == outsideKind && frameworks.CopiesFields(r.texts[a.outsideName()]) }) {
		return r.typeOf(arguments{u, facts.ID(e.B)}.at(r, 0)), true
	}
	return owners, false
}

// mayGenerateConstructor reports whether a decorator, a metaclass or a library's base may make a constructor from a class's annotations.
func (c *class) mayGenerateConstructor() bool {
	return c.Flags&facts.Dataclass != 0 || c.Decorator != 0 || c.outside != nil || c.unknownBase || c.metaclass != empty
}

// findFields marks the classes whose constructor may be generated from fields. Few have any, and most calls are spared a search.
func (r *resolver) findFields() {
	for _, c := range r.classes {
		if c.mayGenerateConstructor() && (c.Flags&facts.Dataclass != 0 || c.definer(r.new) == nil) && slices.ContainsFunc(c.names, func(name word) bool { return c.member(name)[0].isField() }) {
			c.hasFields = true
			for _, sub := range c.subclasses {
				sub.hasFields = sub.hasFields || c.Flags&facts.Dataclass != 0 || sub.definer(r.new) == nil
			}
		}
	}
}

// addFieldHints gives the arguments of a generated constructor to the fields, as addHints does to parameters.
func (r *resolver) addFieldHints(u *unit, call facts.ID) {
	owners, isCopy := r.fieldOwners(u, call)
	for a := range r.each(owners) {
		if a.kind == genericKind {
			a = r.atoms[a.origin()]
		}
		if a.kind != classKind || !r.classes[a.class()].hasFields {
			continue
		}
		c, position := r.classes[a.class()], 0
		fields := r.positionalFields(c)
		for argument := range u.code.Items(facts.ID(u.code.Exprs[call].B)) {
			var name word
			if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
				name, argument = u.words[e.A], facts.ID(e.B)
			} else if position++; !isCopy && position <= len(fields) {
				name = fields[position-1]
			}
			if name != 0 {
				r.addFieldHint(c, name, valueOf(r, u, argument))
			}
		}
		if spread := r.spreadItems(arguments{u, facts.ID(u.code.Exprs[call].B)}); spread != empty {
			r.addSpreadToFields(c, spread)
		}
	}
}

func (r *resolver) addFieldHint(c *class, name word, v value) {
	owner := c.definer(name)
	if owner == nil {
		name = r.intern("_" + r.texts[name]) // attrs leaves the underscore out of the keyword
		owner = c.definer(name)
	}
	if owner == nil || !owner.outline(name)[0].isField() {
		return
	}
	r.addHint(fieldHintKey.ofBoth(owner.identity, r.wordHashes[name]), v)
	if hook := c.definer(r.postInit); hook != nil { // it is given the fields that are an InitVar
		r.eachCallee(valueOf(r, hook.unit, hook.member(r.postInit)[0].Value), func(f *function, _ int) {
			for i, param := range f.params() {
				if f.unit.words[param.Word] == name {
					r.addHint(f.hintKey(f.params()[i]), v)
				}
			}
		})
	}
}

// addSpreadToFields gives every field the items of * and ** that no field's annotation covers.
func (r *resolver) addSpreadToFields(c *class, spread value) {
	var names []word
	for _, base := range c.mro {
		for _, name := range base.memberNames() {
			if d := base.member(name)[0]; d.isField() {
				if declared := r.projectPart(valueOf(r, d.unit, d.Annotation)); declared != empty {
					names, spread = append(names, name), r.undeclared(spread, declared)
				}
			}
		}
	}
	for _, name := range names {
		r.addFieldHint(c, name, spread)
	}
}

// fieldSetters returns the properties that a generated constructor sets, since they take the place of fields.
func (r *resolver) fieldSetters(c *class) (setters refs) {
	for _, base := range c.mro {
		if base.Flags&facts.Dataclass == 0 {
			continue
		}
		for _, name := range base.memberNames() {
			if base.outline(name)[0].isField() {
				properties, _ := r.splitProperties(r.declaredRefs(c.definer(name), name))
				setters = r.bothRefs(setters, properties)
			}
		}
	}
	return setters
}

// isField reports whether a declaration is an annotated variable in the body of a class.
func (d declaration) isField() bool {
	return d.Annotation != facts.Nothing && d.Flags&(facts.OnSelf|facts.NoField) == 0
}

// positionalFields returns the fields that a generated constructor takes by position, in order.
func (r *resolver) positionalFields(c *class) []word {
	return c.fields.get(&r.tracker, func() (fields []word) {
		for _, base := range slices.Backward(c.mro) {
			for _, name := range base.memberNames() {
				if base.outline(name)[0].isField() && base.mayGenerateConstructor() && !base.member(name)[0].isKeywordOnly() && !slices.Contains(fields, name) {
					fields = append(fields, name)
				}
			}
		}
		return fields
	})
}

// isKeywordOnly reports whether a field's options, as in field(init=False), take it out of the positional ones.
func (d declaration) isKeywordOnly() bool {
	if d.Flags&facts.KeywordOnly != 0 {
		return true
	}
	code := d.unit.code
	e := code.Exprs[d.Value]
	for e.Op == facts.OpVariable || e.Op == facts.OpDeclared {
		e = code.Exprs[e.B]
	}
	if e.Op != facts.OpCall {
		return false
	}
	for argument := range code.Items(facts.ID(e.B)) {
		if option := code.Exprs[argument]; option.Op == facts.OpKeyword && (code.Words[option.A] == "init" || code.Words[option.A] == "kw_only") {
			return true
		}
	}
	return false
}

// givenToField returns what calls of a generated constructor give to a field beyond its annotation.
func (r *resolver) givenToField(c *class, d declaration, name word) value {
	if !c.hasFields || !d.isField() {
		return empty
	}

	given := r.hinted(fieldHintKey.ofBoth(c.identity, r.wordHashes[name]))
	if declared := r.cutValue(d.unit, d.Annotation); !r.isOpen(declared) {
		return r.undeclared(given, declared)
	}
	return r.union(open, given)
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
