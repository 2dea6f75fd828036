package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// store is an assignment to an attribute of something other than self.
type store struct {
	unit            *unit
	receiver, value facts.ID
}

// storedOn returns what code outside a class may put in an attribute of its instances.
func (r *resolver) storedOn(c *class, name word) value {
	return r.stored(name, func(a atom) bool {
		return (a.kind == instanceKind || a.kind == classKind) && (r.classes[a.class()].derivesFrom(c) || c.derivesFrom(r.classes[a.class()]))
	}, true)
}

// replacedMethod returns what assignments such as "Cart.total = better" put in the place of a method.
func (r *resolver) replacedMethod(key lookupKey, receiver atomID) value {
	storedOnKind := func(wanted kind) value {
		return r.stored(key.name, func(a atom) bool {
			return a.kind == wanted && (key.class.derivesFrom(r.classes[a.class()]) || !key.exact && r.classes[a.class()].derivesFrom(key.class))
		}, false)
	}
	if len(r.storesTo(key.name)) > maxStores {
		return weaklyOpen
	}
	return r.union(r.readFromClass(storedOnKind(classKind), receiver), storedOnKind(instanceKind))
}

// maxStores is how many assignments to attributes of one name are followed. With more, such an attribute may hold anything.
const maxStores = 64

func (r *resolver) storedOnModule(u *unit, name word) value {
	return r.stored(name, func(a atom) bool { return a.kind == moduleKind && r.places.items[a.place()].Module() == u.Module }, false)
}

// stored returns all that is assigned to an attribute of the receivers that match.
// With unknownCounts, an assignment on an unknown receiver opens the result, unless it stores only builtins.
func (r *resolver) stored(name word, matches func(atom) bool, unknownCounts bool) (all value) {
	if len(r.storesTo(name)) > maxStores {
		return weaklyOpen
	}
	for _, s := range r.storesTo(name) {
		receiver := r.orOpen(r.cutValue(s.unit, s.receiver))
		var given value
		if r.has(receiver, matches) {
			given = r.withoutSelf(r.cutValue(s.unit, s.value))
		} else if unknownCounts && r.isOpen(receiver) && !r.isOnlyBuiltins(r.cutValue(s.unit, s.value)) {
			given = open
		}
		if s.unit.Entity == "test" {
			given = r.weakened(given)
		}
		all = r.union(all, given)
	}
	return all
}

// findComputedStores marks the classes whose instances get attributes by
// setattr(x, name, ...), with their bases and subclasses. It runs before there
// are hints, so it does not see a receiver that is only known from a call's argument.
func (r *resolver) findComputedStores() {
	for _, s := range r.storesTo(0) {
		for a := range r.each(valueOf(r, s.unit, s.receiver)) {
			if a.kind == instanceKind || a.kind == classKind {
				for _, related := range slices.Concat(r.classes[a.class()].mro, r.classes[a.class()].subclasses) {
					related.isSetByName = true
				}
			}
		}
	}
	// A __setattr__ may store something else than it is given.
	for _, c := range r.definersOf(r.setattr) {
		for _, related := range slices.Concat(c.mro, c.subclasses) {
			related.hasStoreHook = true
		}
	}
}

// findClassChanges records what "x.__class__ = Other" may turn the instances of each class into.
func (r *resolver) findClassChanges() {
	change := func(c *class, others value) {
		for other := range r.each(r.onlyKind(others, classKind)) {
			for _, related := range slices.Concat(c.mro, c.subclasses) {
				related.becomes = append(related.becomes, r.classes[other.class()])
			}
		}
	}
	for _, s := range r.storesTo(r.class) {
		for a := range r.each(r.onlyKind(valueOf(r, s.unit, s.receiver), instanceKind)) {
			change(r.classes[a.class()], valueOf(r, s.unit, s.value))
		}
	}
	for _, c := range r.definersOf(r.class) {
		for _, d := range c.member(r.class) {
			change(c, valueOf(r, d.unit, d.Value))
		}
	}
}
