package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

type operatorNames struct{ direct, reflected, inPlace word }

// operator returns the method behind an operator, and its result.
func (r *resolver) operator(operator facts.Operator, left, right value) meaning {
	if left.isUnknown() && right.isUnknown() {
		return meaning{value: open}
	}
	return r.remember(&r.operations[operator], pairKey(left, right), func() meaning { return r.computeOperator(operator, left, right) })
}

func (r *resolver) computeOperator(operator facts.Operator, left, right value) meaning {
	names := r.operatorNames[operator]
	direct := r.operatorMethod(left, names.direct)
	if direct.refs == 0 && operator == facts.Ne {
		direct = r.operatorMethod(left, r.operatorNames[facts.Eq].direct)
	}
	if direct.refs != 0 {
		// The reflected method, such as __radd__, counts too if the direct one may decline, or if it belongs to a subclass.
		result, declines := r.withoutNotImplemented(direct.value)
		if direct.value = result; declines && (left != right || operator >= facts.Eq) || r.holdsSubclassOf(right, left) {
			return r.both(direct, r.overload(right, names.reflected))
		}
		return direct
	}
	if r.has(left, r.isQueryset) && !r.has(left, func(a atom) bool { return !r.isQueryset(a) }) {
		return meaning{value: left} // querysets combine into one like the first
	}
	if found := r.overload(right, names.reflected); found.refs != 0 {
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
	if operator == facts.Add || operator == facts.Or { // joining containers keeps their items, whatever else the operands may be
		return meaning{value: r.union(open, r.onlyKind(r.projectPart(r.union(left, right)), objectKind))}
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
		result := r.specialResult(method.value)
		if r.has(method.value, func(a atom) bool {
			return a.kind == functionKind && r.functions[a.function()].Flags&facts.Declines != 0
		}) {
			result = r.union(result, r.notImplemented) // annotations leave it out
		}
		return meaning{result, method.refs}
	})
}

// overload returns what an operand's own method may make of an operator. It is nothing if the operand surely has none in the project.
func (r *resolver) overload(operand value, name word) meaning {
	if found := r.operatorMethod(operand, name); found.refs != 0 {
		found.value, _ = r.withoutNotImplemented(found.value)
		return found
	}
	if name != 0 && r.isOpen(operand) && r.hasDefiners(name) {
		return meaning{value: open}
	}
	return meaning{}
}

func (r *resolver) withoutNotImplemented(v value) (rest value, hadIt bool) {
	marker := r.atomsOf(r.notImplemented)[0]
	if !slices.Contains(r.atomsOf(v), marker) {
		return v, false
	}
	return r.rewrite(v, implementedRule, func(a atom) value {
		if a.id == marker {
			return empty
		}
		return r.one(a)
	}), true
}

// holdsSubclassOf reports whether one value may be an instance of a class that derives from the other's.
func (r *resolver) holdsSubclassOf(v, other value) bool {
	return v != other && r.traits[v].hasProjectAtom && r.has(v, func(a atom) bool {
		return a.kind == instanceKind && r.has(other, func(b atom) bool {
			return b.kind == instanceKind && a.class() != b.class() && r.classes[a.class()].derivesFrom(r.classes[b.class()])
		})
	})
}

// unlessOverloaded evaluates facts.OpConcat.
func (r *resolver) unlessOverloaded(u *unit, usual facts.ID, operation facts.Expr) value {
	result, names := valueOf(r, u, usual), r.operatorNames[operation.Operator]
	if r.hasDefiners(names.direct) {
		result = r.union(result, r.overload(valueOf(r, u, operation.A), names.direct).value)
	}
	if r.hasDefiners(names.reflected) {
		result = r.union(result, r.overload(valueOf(r, u, operation.B), names.reflected).value)
	}
	return result
}

// inPlace returns what "left += right" assigns.
func (r *resolver) inPlace(operator facts.Operator, left, right value) value {
	found := r.operatorMethod(left, r.operatorNames[operator].inPlace)
	result, declines := r.withoutNotImplemented(found.value)
	if found.refs != 0 && !declines && !r.isOpen(result) {
		return result
	}
	if found.refs == 0 {
		result = empty
	}
	return r.union(result, r.operator(operator, left, right).value)
}

// update is an augmented assignment whose result is not followed through the flow of control.
type update struct {
	unit     *unit
	operator facts.Operator
	operand  facts.ID
}

// updated adds to a value the project's objects that augmented assignments may turn it into.
func (r *resolver) updated(v value, updates ...update) value {
	for _, change := range updates[:min(len(updates), maxStores)] {
		if objects := r.onlyKind(v, instanceKind); objects != empty {
			v = r.union(v, r.projectPart(r.inPlace(change.operator, objects, empty)))
		}
		if reflected := r.operatorNames[change.operator].reflected; r.hasDefiners(reflected) && !r.isOpen(v) && r.onlyKind(v, objectKind) != empty {
			v = r.union(v, r.projectPart(r.overload(r.cutValue(change.unit, change.operand), reflected).value))
		}
	}
	return v
}

// specialResult returns what calling some special methods gives, with the arguments unknown.
func (r *resolver) specialResult(methods value) value {
	return r.rememberFor(methodsResult, uint32(methods), func() meaning {
		return meaning{value: r.callResult(methods, arguments{})}
	}).value
}

// entered returns the x of "with manager as x".
func (r *resolver) entered(manager value, isAsync bool) value {
	return r.mapAtoms(r.orOpen(manager), func(a atom) value {
		switch a.kind {
		case pendingKind:
			return a.result()
		case instanceKind, classKind:
			if method := r.special(r.one(a), r.enter); method.refs != 0 && !isAsync {
				return r.specialResult(method.value)
			}
			if method := r.special(r.one(a), r.aenter); method.refs != 0 && isAsync {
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
