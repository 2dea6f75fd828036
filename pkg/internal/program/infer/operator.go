package infer

import "codemap/pkg/internal/python/facts"

// operator returns the method behind an operator, and its result.
func (r *resolver) operator(operator facts.Operator, left, right value) meaning {
	if left <= open && right <= open {
		return meaning{value: open}
	}
	names := r.operatorNames[operator]
	if found := r.operatorMethod(left, names[0]); found.refs != 0 {
		return found
	}
	if operator == facts.Ne {
		if found := r.operatorMethod(left, r.operatorNames[facts.Eq][0]); found.refs != 0 {
			return found
		}
	}
	// The reflected method, such as __radd__, counts only if the left operand lacks the direct one.
	if found := r.operatorMethod(right, names[1]); found.refs != 0 {
		if r.isOpen(left) {
			found.value = r.union(found.value, open)
		}
		return found
	}
	if operator == facts.Or && !r.has(r.union(left, right), func(a atom) bool { return a.kind == instanceKind || a.kind == objectKind }) {
		return meaning{value: r.union(left, right)} // among types, "A | B" is either
	}
	if r.isOnlyBuiltins(r.orOpen(left)) && r.isOnlyBuiltins(right) {
		return meaning{value: r.union(left, right)}
	}
	return meaning{value: open}
}

func (r *resolver) operatorMethod(operand value, name word) meaning {
	if !r.traits[operand].hasProjectAtom || name == 0 {
		return meaning{}
	}
	return r.remember(&r.operators, pairKey(operand, name), func() meaning {
		method := r.special(operand, name)
		if r.isOpen(operand) {
			// In "x + y" with x partly unknown, record __add__ as a target and leave the result unknown.
			return meaning{open, method.refs}
		}
		return meaning{r.specialResult(method.value), method.refs}
	})
}

// specialResult returns what calling some special methods gives, with the arguments unknown.
func (r *resolver) specialResult(methods value) value {
	return r.rememberFor(methodsResult, uint32(methods), func() meaning {
		return meaning{value: r.callResult(methods, arguments{})}
	}).value
}

// entered returns the x of "with manager as x".
func (r *resolver) entered(manager value) value {
	return r.mapAtoms(r.orOpen(manager), func(a atom) value {
		switch a.kind {
		case pendingKind:
			return a.result()
		case instanceKind:
			if method := r.special(r.one(a), r.enter); method.refs != 0 {
				return r.specialResult(method.value)
			}
			if method := r.special(r.one(a), r.intern("__aenter__")); method.refs != 0 {
				return r.awaited(r.specialResult(method.value))
			}
			return r.union(open, r.one(a)) // most context managers return self
		case noneKind, additionKind:
			return empty
		}
		return open
	})
}

func (r *resolver) awaited(awaitable value) value {
	return r.mapAtoms(r.orOpen(awaitable), func(a atom) value {
		if a.kind == pendingKind {
			return a.result()
		}
		return open
	})
}
