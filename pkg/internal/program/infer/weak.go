package infer

import "codemap/pkg/internal/python/facts"

// A value is weakly open if no code was seen to put anything unknown in it, and it still cannot be closed. There are three causes:
//
//	def show(thing): ...  # thing has hints, and anyone else may call show too
//	cart.store = Mock()   # in a test: the only unknown thing in Cart.store is a test's
//
// and a value that passed a bound. Inference treats it like any open value. But where the known types
// of such a receiver all have the member, the group is marked, and queries call its namesakes unlikely.

// weakened turns an open value into a weakly open one.
func (r *resolver) weakened(v value) value {
	if !r.isOpen(v) {
		return v
	}
	return r.mapAtoms(v, func(a atom) value {
		if a.kind == unknownKind {
			return weaklyOpen
		}
		return r.one(a)
	})
}

// unknownPart returns the value of an attribute, an item or a call of an unknown value. It is as open as that value.
func unknownPart(of value) value {
	if of == weaklyOpen {
		return weaklyOpen
	}
	return open
}

// withKnownReceiver marks the refs of an attribute whose receiver is weakly open, and has known types that all supply it.
func (r *resolver) withKnownReceiver(named refs, u *unit, use facts.Expr) refs {
	if use.Op != facts.OpAttribute || named == 0 {
		return named
	}
	receiver, name := valueOf(r, u, use.A), u.words[use.B]
	if receiver.isUnknown() || r.atomsOf(receiver)[0] != weakAtom {
		return named
	}
	isKnown, anything := false, r.unknownRef(anyMember, name)
	for a := range r.each(receiver) {
		if a.kind == unknownKind || a.isTypeless() {
			continue
		}
		own := r.attribute(r.one(a), name).refs
		if r.bothRefs(own, anything) == own {
			return named
		}
		isKnown = true
	}
	if !isKnown {
		return named
	}
	return r.bothRefs(named, r.pseudoRef(knownReceiver, 0))
}
