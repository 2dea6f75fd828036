package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// rowsOf returns an instance of the model of a manager or a queryset. For self, that is any model, and most likely one that uses its class.
func (r *resolver) rowsOf(a atom) value {
	if a.rows() == empty && a.kind == instanceKind {
		return r.union(open, r.servedBy(r.classes[a.class()]).rows)
	}
	return r.orOpen(a.rows())
}

// yielded returns what a loop over a queryset gives.
func (r *resolver) yielded(a atom) value {
	if a.flags&plainRows != 0 {
		return open
	}
	if a.kind == instanceKind && slices.ContainsFunc(r.classes[a.class()].mro, func(c *class) bool { return r.models.makesOwnRows[c.unit] }) {
		return r.union(r.rowsOf(a), open)
	}
	return r.rowsOf(a)
}

// leavesToORM reports whether an atom is a queryset that has no special method of this name in the project.
func (r *resolver) leavesToORM(a atom, method word) bool {
	return r.isQueryset(a) && (a.kind == querysetKind || r.special(r.one(a), method).refs == 0)
}

// addedByORM returns an attribute that Django gives to one of the project's classes or to an instance of one.
func (r *resolver) addedByORM(key lookupKey, self atom) (found meaning, ok bool) {
	if !r.hasORM() || key.class.outside == nil && r.models.roles[key.class] == frameworks.NoRole {
		return found, false
	}
	switch role := r.models.roles[key.class]; {
	case role == frameworks.Model && r.models.isReady:
		found.value = r.addedToModel(key, self)
	case self.kind == classKind:
		found.value = r.managerClassMember(self, key.name)
	case role != frameworks.NoRole && r.models.isReady && !pyname.IsDunder(r.texts[key.name]):
		found = r.queryAttribute(self, key.name)
	}
	return found, found.value != empty
}

// queryAttribute returns an attribute of a manager or a queryset that its own class does not define. Its value is empty if Django has no such member.
func (r *resolver) queryAttribute(a atom, name word) meaning {
	text, method := r.texts[name], r.one(ormMethodAtom(r.atomID(a), name))
	result, _ := frameworks.QueryMethod(text)
	switch member := frameworks.ORMMemberNamed(text); {
	case member == frameworks.ModelMember:
		return meaning{value: r.classesOfRows(r.rowsOf(a), 0)}
	case (member == frameworks.PlainMember || member == frameworks.RelationEdit) && r.isManager(a) && slices.ContainsFunc(r.definersOf(name), r.mayBeQueryset):
		// A queryset of the project has a method of this name, which the manager may pass on.
	case member == frameworks.PlainMember:
		return meaning{value: open}
	case r.isQueryset(a) && result != frameworks.UnknownResult:
		return meaning{value: method}
	case r.isQueryset(a):
		return meaning{}
	case text == frameworks.QuerySetSource, member == frameworks.ManagerCopy, member == frameworks.QuerySetMaker, member == frameworks.RelationEdit:
		return meaning{value: method}
	case text[0] == '_':
		return meaning{}
	}
	querysets := r.querysetsOf(r.one(a))
	found := r.attribute(querysets, name)
	if a.flags&exact == 0 && result == frameworks.UnknownResult && r.symbolsOnly(found.refs) == 0 {
		found.refs = r.bothRefs(found.refs, r.unknownRef(anyMember, name)) // it may have been given any class of querysets
	}
	return found
}

// libraryQueryAttribute returns an attribute of a manager or a queryset whose class is a library's, or is not known.
func (r *resolver) libraryQueryAttribute(a atom, name word) meaning {
	found := r.queryAttribute(a, name)
	if found.value == empty {
		return meaning{open, r.unknownRef(anyMember, name)}
	}
	if a.flags&exact != 0 {
		return found
	}
	var list refList
	for _, c := range r.definersOf(name) {
		if c.unknownBase || r.mayPlay(c, r.roleOf(a)) {
			list.add(r, r.declaredRefs(c, name), facts.Possibly)
		}
	}
	return r.both(found, meaning{refs: list.set(r)})
}

// mayPlay reports whether the members of a class may be those of a manager or of a queryset.
func (r *resolver) mayPlay(c *class, role frameworks.ORMRole) bool {
	plays := func(c *class) bool {
		return r.models.roles[c] == role || slices.ContainsFunc(c.outside, func(base string) bool { return frameworks.IsNamedLike(base, role) })
	}
	return plays(c) || slices.ContainsFunc(c.allSubclasses(), plays)
}

func (r *resolver) mayBeQueryset(c *class) bool { return r.mayPlay(c, frameworks.QuerySet) }

// ormMethodResult returns what one of Django's methods gives.
func (r *resolver) ormMethodResult(receiver atom, name string, given arguments) value {
	switch member := frameworks.ORMMemberNamed(name); {
	case member == frameworks.FromQuerySet:
		return r.one(receiver.withQuerysets(r.orOpen(given.at(r, 0))))
	case member == frameworks.AsManager:
		return r.one(atom{kind: managerKind, flags: exact}.withQuerysets(r.withoutSelf(r.one(receiver))))
	case member == frameworks.ManagerCopy:
		return r.one(receiver)
	case member == frameworks.RelationEdit:
		return r.none
	case member == frameworks.QuerySetMaker, name == frameworks.QuerySetSource:
		return r.baseQuerysets(receiver)
	case !r.isQueryset(receiver):
		return r.treeResult(r.classes[receiver.class()], name, given)
	}
	result, isAsync := frameworks.QueryMethod(name)
	if isAsync {
		return r.one(pendingAtom(r.withoutSelf(r.queryResult(receiver, result))))
	}
	return r.queryResult(receiver, result)
}

func (r *resolver) queryResult(queryset atom, result frameworks.QueryResult) value {
	switch result {
	case frameworks.SameRows:
		return r.one(queryset)
	case frameworks.PlainRows:
		queryset = queryset.withRows(r.rowsOf(queryset))
		queryset.flags = queryset.flags&^isSelf | plainRows
		return r.one(queryset)
	case frameworks.OneRow:
		return r.yielded(queryset)
	case frameworks.RowAndFlag:
		return r.pair(r.yielded(queryset), r.literals[facts.Number])
	case frameworks.RowIterator:
		return r.container(facts.Generator, r.yielded(queryset), empty)
	case frameworks.RowsByKey:
		return r.container(facts.Dict, r.yielded(queryset), open)
	case frameworks.CountResult:
		return r.literals[facts.Number]
	}
	return open
}

// ormCallResult returns what a function or class of Django's ORM gives, or empty for any other.
func (r *resolver) ormCallResult(callee atom, given arguments) value {
	name := r.texts[callee.outsideName()]
	if !r.models.isReady {
		return empty
	}
	switch function := frameworks.ORMFunctionNamed(name); function {
	case frameworks.GetsModel:
		return r.classesOfRows(r.rowsByLabel(given), exact)
	case frameworks.GetsUserModel:
		return r.classesOfRows(r.userRows(), exact)
	case frameworks.NoFunction:
	default:
		found := r.mapAtoms(r.queried(given.at(r, 0)), func(a atom) value {
			if r.isQueryset(a) {
				return r.yielded(a)
			}
			return open
		})
		if function == frameworks.GetsRows || function == frameworks.AwaitsRows {
			found = r.container(facts.List, found, empty)
		}
		if function == frameworks.AwaitsRow || function == frameworks.AwaitsRows {
			found = r.one(pendingAtom(found))
		}
		return found
	}
	if callee.flags&bound != 0 || !looksLikeClass(name) {
		return empty
	}
	switch r.outsideRole(name) {
	case frameworks.Manager:
		return r.one(atom{kind: managerKind, flags: exact}.withQuerysets(callee.querysets()))
	case frameworks.QuerySet:
		return r.one(atom{kind: querysetKind, flags: exact})
	}
	return empty
}

// queried returns the querysets that get_object_or_404 makes of a model, a manager or a queryset.
func (r *resolver) queried(v value) value {
	return r.mapAtoms(r.orOpen(v), func(a atom) value {
		if a.kind == classKind || a.kind == outsideKind {
			return r.querysetsOf(r.defaultManager(r.rowsOfClasses(r.one(a))))
		}
		return r.querysetsOf(r.one(a))
	})
}
