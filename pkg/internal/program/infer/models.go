package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Django builds most of a model at run time. Its fields turn into values, its relations give accessors
// to other models, and a manager passes its calls on to a queryset:
//
//	class Book(Model):
//	    author = ForeignKey("people.Author", related_name="books")
//	    objects = BookQuerySet.as_manager()
//	Book.objects.in_print().get().author.books  # a manager of Book again
//
// This file finds the models. modelfield.go gives types to their attributes, and queryset.go to what managers
// and querysets return. modelname.go then finds where strings and keywords name models and fields.

// models holds what is known of the project's models.
type models struct {
	// usesORM is 0 until hasORM is first asked.
	usesORM int8
	// isReady is set once findModels has listed the models. Before that, bases are still being worked out.
	isReady bool

	list    []*model
	byClass map[*class]*model
	roles   map[*class]frameworks.ORMRole
	labels

	byWord     map[word]*modelWord
	unusedWord modelWord
	// served says which models a class of managers or querysets is used for.
	served map[*class]served
	// makesOwnRows holds the modules in which querysets are given something else than models to yield.
	makesOwnRows map[*unit]bool

	anyOf trackedMap[fieldRange, refs] // the cache of anyOfFields
}

// modelWord lists the fields and relations that have or make one name.
type modelWord struct {
	fields []*modelField
	// accessors and queryNames hold the far ends of relations, by their names as attributes and in lookups.
	accessors, queryNames []farEnd
	// derived holds the fields from which Django makes an attribute of this name.
	derived []*modelField
	// ordered holds the relations that give their targets a method such as get_part_order.
	ordered []farEnd
	// keywords holds the fields that constructors take under this name, which is not their own.
	keywords []renamedField
}

func (r *resolver) editModelWord(name word) *modelWord {
	if r.models.byWord[name] == nil {
		put(&r.models.byWord, name, new(modelWord))
	}
	return r.models.byWord[name]
}

// model is a class that Django makes a model of.
type model struct {
	*class
	app                 string
	isAbstract, isProxy bool
	// fields and managers are those of its own body.
	fields   map[word]*modelField
	managers []word
}

// served holds the rows and the classes of querysets that a class is seen to be used with.
type served struct{ rows, querysets value }

// hasORM reports whether the project imports Django.
func (r *resolver) hasORM() bool {
	if r.models.usesORM == 0 {
		if r.models.usesORM = -1; r.outsideModules[frameworks.ORMPackage] {
			r.models.usesORM = 1
		}
	}
	return r.models.usesORM > 0
}

// findModels lists the models with their fields, relations and managers.
func (r *resolver) findModels() {
	if !r.hasORM() {
		return
	}
	m := &r.models
	m.byClass, m.roles, m.served = map[*class]*model{}, map[*class]frameworks.ORMRole{}, map[*class]served{}
	m.byWord = map[word]*modelWord{}
	r.findRoles()
	for _, c := range r.classes {
		if m.roles[c] == frameworks.Model && !c.replaced {
			found := &model{class: c, isAbstract: r.isOptionSet(c, frameworks.AbstractOption), isProxy: r.isOptionSet(c, frameworks.ProxyOption)}
			m.list, m.byClass[c] = append(m.list, found), found
		}
	}
	r.findLabels()
	r.findRowMakers()
	m.isReady = true
	r.epoch++ // what was evaluated so far knew no models
	for _, each := range m.list {
		r.findModelMembers(each)
	}
	for _, each := range m.list {
		r.addFarEnds(each)
		r.noteServed(each)
	}
	r.epoch++
	r.findDerivedNames()
}

func (r *resolver) findRoles() {
	roles := r.models.roles
	for _, c := range r.classes {
		if role := r.roleByBases(c); role != frameworks.NoRole {
			roles[c] = role
		} else if (c.unknownBase || slices.ContainsFunc(c.outside, isThirdParty)) && r.declaresORMField(c) {
			for _, each := range append([]*class{c}, c.subclasses...) {
				roles[each] = frameworks.Model
			}
		}
	}
	// The self of a mixin is a queryset if nothing else uses the mixin. The same goes for managers.
	for _, c := range r.classes {
		if roles[c] != frameworks.NoRole || c.outside != nil || c.unknownBase || c.subclasses == nil {
			continue
		}
		leaves := slices.DeleteFunc(slices.Clone(c.subclasses), func(sub *class) bool { return sub.subclasses != nil })
		if role := roles[leaves[0]]; role > frameworks.Model && !slices.ContainsFunc(leaves, func(sub *class) bool { return roles[sub] != role }) {
			roles[c] = role
		}
	}
}

func (r *resolver) roleByBases(c *class) frameworks.ORMRole {
	for _, base := range c.outside {
		if role := r.outsideRole(base); role != frameworks.NoRole {
			return role
		}
	}
	return frameworks.NoRole
}

func (r *resolver) outsideRole(class string) frameworks.ORMRole {
	switch role := frameworks.ORMRoleOf(class); {
	case role != frameworks.NoRole || !isThirdParty(class):
		return role
	case r.isOutsideSubclass(class, frameworks.ModelClass):
		return frameworks.Model
	case r.isOutsideSubclass(class, frameworks.ManagerClass):
		return frameworks.Manager
	case r.isOutsideSubclass(class, frameworks.QuerySetClass):
		return frameworks.QuerySet
	}
	return frameworks.NoRole
}

func (r *resolver) declaresORMField(c *class) bool {
	return slices.ContainsFunc(c.names, func(name word) bool {
		callee, _, isCall := r.declaredCall(c.member(name)[0])
		return isCall && r.has(callee, func(a atom) bool { return a.kind == outsideKind && frameworks.IsORMField(r.texts[a.outsideName()]) })
	})
}

// assigned returns the expression that a declaration assigns.
func (d declaration) assigned() facts.ID {
	id := d.Value
	for e := d.unit.code.Exprs[id]; e.Op == facts.OpVariable || e.Op == facts.OpDeclared; e = d.unit.code.Exprs[id] {
		id = facts.ID(e.B)
	}
	return id
}

// declaredCall returns the call whose result the body of a class assigns to a member.
func (r *resolver) declaredCall(d declaration) (callee value, given arguments, ok bool) {
	e := d.unit.code.Exprs[d.assigned()]
	if e.Op != facts.OpCall || d.Flags&facts.OnSelf != 0 {
		return empty, given, false
	}
	return valueOf(r, d.unit, e.A), arguments{d.unit, facts.ID(e.B)}, true
}

// classVariable returns what the body of a class, or of a base, assigns to a name.
func (r *resolver) classVariable(c *class, name string) written {
	if c == nil {
		return written{}
	}
	w := r.intern(name)
	for _, base := range c.mro {
		if base.defines(w) && base.member(w)[0].Flags&facts.OnSelf == 0 {
			return written{base.member(w)[0].unit, base.member(w)[0].assigned()}
		}
	}
	return written{}
}

// optionsOf returns the class Meta that a class has or inherits, or nil.
func (r *resolver) optionsOf(c *class) *class {
	for a := range r.each(r.onlyKind(r.classVariable(c, frameworks.OptionsClass).value(r), classKind)) {
		return r.classes[a.class()]
	}
	return nil
}

// isOptionSet reports whether a class's own Meta sets an option to something else than False.
func (r *resolver) isOptionSet(c *class, option string) bool {
	options := r.optionsOf(c)
	if options == nil || !c.defines(r.intern(frameworks.OptionsClass)) || !options.defines(r.intern(option)) {
		return false
	}
	return r.classVariable(options, option).expr() != facts.Expr{Op: facts.OpInteger}
}

// heirs returns the models that have a table with a model's own fields: itself, or those that derive from it if it is abstract.
func (r *resolver) heirs(m *model) (heirs []*model) {
	if !m.isAbstract {
		return []*model{m}
	}
	hasTable := func(c *class) bool {
		return r.models.byClass[c] != nil && !r.models.byClass[c].isAbstract && c.derivesFrom(m.class)
	}
	for _, sub := range m.allSubclasses() {
		if hasTable(sub) && !slices.ContainsFunc(sub.mro[1:], hasTable) {
			heirs = append(heirs, r.models.byClass[sub])
		}
	}
	return heirs
}

// rowOf returns an instance of a model. It may be one of a subclass: querysets can be made to yield those, and relations accept them.
func (r *resolver) rowOf(c *class) value { return r.one(instanceAtom(c.id, fetched)) }

// rowsOfClasses returns the instances of the models that a value may be.
func (r *resolver) rowsOfClasses(classes value) value {
	return r.mapAtoms(r.orOpen(classes), func(a atom) value {
		switch {
		case a.kind == classKind:
			return r.rowOf(r.classes[a.class()])
		case a.kind == outsideKind && looksLikeClass(r.texts[a.outsideName()]):
			return r.one(objectAtom(a.outsideName(), 0, empty, empty))
		case a.isTypeless():
			return empty
		}
		return open
	})
}
