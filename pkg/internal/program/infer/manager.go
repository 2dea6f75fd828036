package infer

import (
	"slices"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

func (r *resolver) roleOf(a atom) frameworks.ORMRole {
	switch a.kind {
	case managerKind:
		return frameworks.Manager
	case querysetKind:
		return frameworks.QuerySet
	case instanceKind:
		if r.models.isReady {
			return r.models.roles[r.classes[a.class()]]
		}
	}
	return frameworks.NoRole
}

func (r *resolver) isManager(a atom) bool { return r.roleOf(a) == frameworks.Manager }

func (r *resolver) isQueryset(a atom) bool { return r.roleOf(a) == frameworks.QuerySet }

func (r *resolver) plainManager(rows value) value {
	return r.one(atom{kind: managerKind, flags: exact}.withRows(rows))
}

// anyManager returns a manager of any class for any model.
func (r *resolver) anyManager() value { return r.one(atom{kind: managerKind}.withRows(open)) }

// managerFor returns the manager that a class's body declares, as it is for some rows.
func (r *resolver) managerFor(c *class, name word, rows value) value {
	d := c.member(name)[0]
	return r.mapAtoms(valueOf(r, d.unit, d.assigned()), func(a atom) value {
		if r.isManager(a) {
			a = a.withRows(rows)
		}
		return r.one(a)
	})
}

// defaultManager returns the default manager of the models of some rows. Related managers derive from its class.
func (r *resolver) defaultManager(rows value) value {
	return r.mapAtoms(r.orOpen(rows), func(a atom) value {
		if a.kind == objectKind {
			return r.plainManager(r.one(a))
		}
		if a.kind != instanceKind {
			return r.anyManager()
		}
		c := r.classes[a.class()]
		found := r.defaultManagerOf(c)
		if m := r.models.byClass[c]; m != nil && m.isAbstract {
			for _, heir := range r.heirs(m) {
				found = r.union(found, r.defaultManagerOf(heir.class))
			}
		}
		return found
	})
}

func (r *resolver) defaultManagerOf(c *class) value {
	named := r.intern(r.onlyText(r.classVariable(r.optionsOf(c), frameworks.DefaultManagerOption)))
	for _, base := range c.mro {
		if m := r.models.byClass[base]; m != nil && slices.Contains(m.managers, named) {
			return r.managerFor(base, named, r.rowOf(c))
		} else if m != nil && m.managers != nil && named == 0 {
			return r.managerFor(base, m.managers[0], r.rowOf(c))
		}
	}
	// A manager that some function makes is not among the known ones.
	if c.definer(r.intern(frameworks.ImplicitManager)) != nil || named != 0 || c.unknownBase {
		return r.one(atom{kind: managerKind}.withRows(r.rowOf(c)))
	}
	return r.plainManager(r.rowOf(c))
}

// noteServed records a model with the classes of its managers and their querysets, for the self in their methods.
func (r *resolver) noteServed(m *model) {
	note := func(a atom, querysets value) {
		if a.kind != instanceKind {
			return
		}
		for _, base := range r.classes[a.class()].mro {
			known := r.models.served[base]
			r.models.served[base] = served{r.union(known.rows, r.rowOf(m.class)), r.union(known.querysets, querysets)}
		}
	}
	for _, name := range m.managers {
		for manager := range r.each(r.managerFor(m.class, name, r.rowOf(m.class))) {
			if !r.isManager(manager) {
				continue
			}
			note(manager, r.querysetClasses(manager))
			for queryset := range r.each(r.union(r.baseQuerysets(manager), r.querysetsOf(r.one(manager)))) {
				note(queryset, empty)
			}
		}
	}
}

// querysetClasses returns the classes that a manager was given by from_queryset, or else Django's own.
func (r *resolver) querysetClasses(manager atom) value {
	if manager.querysets() != empty {
		return manager.querysets()
	}
	if manager.kind == instanceKind {
		c := r.classes[manager.class()]
		if known := r.servedBy(c).querysets; manager.flags&exact == 0 && known != empty {
			return known
		}
		for _, base := range c.mro {
			for id := range base.baseExpressions() {
				for a := range r.each(valueOf(r, base.unit, id)) {
					if (a.kind == classKind || a.kind == outsideKind && a.flags&bound == 0) && a.querysets() != empty {
						return a.querysets()
					}
				}
			}
		}
	}
	return r.one(outsideAtom(r.intern(frameworks.QuerySetClass)))
}

// baseQuerysets returns what Django's own get_queryset gives for a manager.
func (r *resolver) baseQuerysets(manager atom) value {
	flags := exact
	if manager.flags&isSelf != 0 {
		flags |= ofSelf
	}
	return r.mapAtoms(r.querysetClasses(manager), func(class atom) value {
		switch {
		case class.kind == classKind:
			return r.one(instanceAtom(class.class(), flags).withRows(r.rowsOf(manager)))
		case class.kind != outsideKind, manager.kind == managerKind && manager.flags&exact == 0:
			flags &^= exact
		}
		return r.one(atom{kind: querysetKind, flags: flags}.withRows(r.rowsOf(manager)))
	})
}

// querysetsOf returns the querysets that some managers pass their calls on to. A queryset stands for itself.
func (r *resolver) querysetsOf(managers value) value {
	return r.mapAtoms(r.orOpen(managers), func(a atom) value {
		switch {
		case r.isQueryset(a):
			return r.one(a)
		case r.isManager(a):
			return r.mapAtoms(r.callResult(r.attribute(r.one(a), r.intern(frameworks.QuerySetSource)).value, arguments{}), func(made atom) value {
				if made.kind == unknownKind { // whatever it is, it is a queryset
					made = atom{kind: querysetKind}.withRows(r.rowsOf(a))
				}
				return r.one(made)
			})
		}
		return open
	})
}

// forManager adapts the result of a manager's method to the manager that it is called on:
//
//	class Visible(Manager):
//	    def get_queryset(self): return super().get_queryset().filter(hidden=False)
//	Book.objects.all()  # only of books, and only of the class that Book.objects was given
func (r *resolver) forManager(result value, manager atom) value {
	if manager.flags&isSelf != 0 || !r.isManager(manager) {
		return result
	}
	return r.mapAtoms(result, func(a atom) value {
		switch {
		case a.flags&ofSelf != 0:
			return r.mapAtoms(r.baseQuerysets(manager), func(own atom) value {
				own.flags |= a.flags & plainRows
				return r.one(own)
			})
		case r.isQueryset(a) && a.rows() == empty:
			return r.one(a.withRows(manager.rows()))
		}
		return r.one(a)
	})
}

// managerClassMember returns Manager.from_queryset or QuerySet.as_manager, or empty for any other attribute of a class.
// It runs while bases are worked out too, since such a call may give one.
func (r *resolver) managerClassMember(class atom, name word) value {
	if member := frameworks.ORMMemberNamed(r.texts[name]); member != frameworks.FromQuerySet && member != frameworks.AsManager {
		return empty
	}
	return r.one(ormMethodAtom(r.atomID(class), name))
}

// ofLibraryClass returns what Django adds to a library's model, manager or queryset, or empty.
func (r *resolver) ofLibraryClass(class atom, name word) value {
	dotted := r.texts[class.outsideName()]
	if class.flags&bound != 0 || !looksLikeClass(dotted) {
		return empty
	}
	if r.isManagerName(name) && (frameworks.MayBeLibraryModel(dotted) || r.outsideRole(dotted) == frameworks.Model) {
		return r.plainManager(r.rowsOfClasses(r.one(class)))
	}
	return r.managerClassMember(class, name)
}

func (r *resolver) isManagerName(name word) bool {
	text := r.texts[name]
	return text == frameworks.ImplicitManager || text == frameworks.DefaultManager || text == frameworks.BaseManager
}

// managerNamed returns a manager if the project gives a name, such as "objects", only to managers. That then holds for any receiver.
func (r *resolver) managerNamed(name word) value {
	if !r.models.isReady || !r.isManagerName(name) || r.storesTo(name) != nil {
		return empty
	}
	if slices.ContainsFunc(r.definersOf(name), func(c *class) bool {
		return r.models.byClass[c] == nil || !slices.Contains(r.models.byClass[c].managers, name)
	}) {
		return empty
	}
	return r.anyManager()
}

// findRowMakers marks the modules that give querysets a maker of rows which is not known to yield models.
func (r *resolver) findRowMakers() {
	r.models.makesOwnRows = map[*unit]bool{}
	check := func(u *unit, makers value) {
		r.models.makesOwnRows[u] = r.models.makesOwnRows[u] || r.has(makers, func(a atom) bool {
			return a.kind == classKind && !slices.ContainsFunc(r.classes[a.class()].outside, func(base string) bool { return pyname.Last(base) == frameworks.ModelRowMaker }) ||
				a.kind == outsideKind && pyname.Last(r.texts[a.outsideName()]) != frameworks.ModelRowMaker
		})
	}
	name := r.intern(frameworks.RowMaker)
	for _, s := range r.allStoresTo(name) {
		check(s.unit, valueOf(r, s.unit, s.value))
	}
	for _, c := range r.definersOf(name) {
		for _, d := range c.member(name) {
			check(d.unit, valueOf(r, d.unit, d.Value))
		}
	}
}
