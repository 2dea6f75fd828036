package infer

import (
	"codemap/pkg/internal/python/facts"
)

// arguments are those of one call. The zero value is a call whose arguments are not known.
type arguments struct {
	unit *unit
	list facts.ID
}

// at returns the value of a positional argument.
func (given arguments) at(r *resolver, position int) value {
	if given.unit == nil {
		return open
	}
	return valueOf(r, given.unit, given.unit.code.Argument(given.list, position, 0))
}

// forParam returns the argument for one of a function's parameters, of which the first skipped are filled already.
func (given arguments) forParam(f *function, position, skipped int) facts.ID {
	if given.unit == nil {
		return facts.Anything
	}
	param, u := f.params()[position], given.unit
	found, remaining := facts.Nothing, position-skipped
	if param.Flags&facts.KeywordOnly != 0 {
		remaining = -1
	}
	for argument := range u.code.Items(given.list) {
		switch e := u.code.Exprs[argument]; {
		case e.Op != facts.OpKeyword && remaining == 0:
			return argument
		case e.Op != facts.OpKeyword:
			remaining--
		case e.A == 0:
			found, remaining = facts.Anything, -1
		case u.words[e.A] == f.unit.words[param.Word] && param.Flags&facts.PositionalOnly == 0:
			return facts.ID(e.B)
		}
	}
	return found
}

func (f *function) params() []facts.Param { return f.unit.code.Params[f.Params.Start:f.Params.End] }

// callResult returns what a call may return.
func (r *resolver) callResult(callee value, given arguments) value {
	if callee <= open {
		return open
	}
	return r.mapAtoms(r.orOpen(callee), func(a atom) value { return r.atomCallResult(a, given) })
}

func (r *resolver) atomCallResult(a atom, given arguments) value {
	switch a.kind {
	case functionKind:
		return r.result(a, given)
	case classKind:
		return r.constructed(a)
	case genericKind:
		return r.atomCallResult(r.atoms[a.origin()], given)
	case instanceKind:
		return r.mapAtoms(r.orOpen(r.special(r.one(a), r.call).value), func(method atom) value {
			if method.kind != functionKind {
				return open
			}
			return r.result(method, given)
		})
	case outsideKind:
		return r.outsideCallResult(r.texts[a.outsideName()], given)
	case methodKind:
		return r.objectMethodResult(r.atoms[a.object()], r.texts[a.methodName()], given)
	case noneKind, additionKind:
		return empty
	}
	return open
}

// resultKind is something that is worked out once for all the calls of a class, a function or some methods.
type resultKind uint32

const (
	instancesMade resultKind = iota
	constructorsRun
	functionResult
	methodsResult
	definitionsRun
	fixtureResult
	resultKinds
)

// constructed returns what calling a class gives. A __new__ may return anything.
func (r *resolver) constructed(a atom) value {
	return r.rememberFor(instancesMade, uint32(r.atomID(a)), func() meaning {
		c, instance := r.resolveBases(r.classes[a.class()]), r.one(instanceAtom(a.class(), a.flags&^replaceable))
		if c.metaclass != empty {
			instance = r.union(instance, r.projectPart(r.withoutSelf(r.specialResult(r.special(r.instanceOf(c.metaclass, nil), r.call).value))))
		}
		if firstDefiner(c.mro, r.new) == nil || c.isEnum {
			return meaning{value: instance}
		}
		made := r.mapAtoms(r.attribute(r.one(a), r.new).value, func(method atom) value {
			if method.kind != functionKind {
				return empty
			}
			return r.withSelfAs(r.returned(r.functions[method.function()]), r.atomID(a))
		})
		// What is made of other classes is rarely meant by the caller, and only leaves the answer open.
		if r.has(made, func(b atom) bool {
			return b.kind != noneKind && (b.kind != instanceKind || !r.classes[b.class()].derivesFrom(c))
		}) {
			instance = r.union(instance, open)
		}
		return meaning{value: r.union(instance, r.mapAtoms(made, func(b atom) value {
			if b.kind == instanceKind && r.classes[b.class()].derivesFrom(c) {
				return r.one(b)
			}
			return empty
		}))}
	}).value
}

// result returns what one call of a function gives.
func (r *resolver) result(a atom, given arguments) value {
	f := r.functions[a.function()]
	result, skipped := r.returned(f), 0
	switch {
	case a.flags&bound != 0:
		result, skipped = r.withSelfAs(result, a.receiver()), 1
	case r.traits[result].hasSelf:
		result = r.withSelfAsFirstArgument(result, given)
	}
	if f.Flags&facts.Returned != 0 && (r.declaredResult(f) == empty || r.isOpen(result)) {
		for i, param := range f.params() {
			if param.Flags&facts.Returned != 0 && f.Yields == facts.Nothing {
				result = r.union(result, r.returnedArgument(a, i, skipped, given))
			} else if param.Flags&facts.TypedAsResult != 0 && r.isOpen(r.declaredResult(f)) {
				result = r.union(result, r.markReplaceable(r.projectPart(r.returnedArgument(a, i, skipped, given))))
			}
		}
	}
	if f.Flags&facts.Async != 0 && f.Yields == facts.Nothing {
		return r.one(pendingAtom(r.withoutSelf(result)))
	}
	return result
}

// withSelfAsFirstArgument is receivedBy for "Class.method(instance)".
func (r *resolver) withSelfAsFirstArgument(result value, given arguments) value {
	return r.mapAtoms(r.orOpen(given.at(r, 0)), func(first atom) value {
		if first.kind == instanceKind || first.kind == classKind {
			return r.withSelfAs(result, r.atomID(first))
		}
		return r.withoutSelf(result)
	})
}

func (r *resolver) returnedArgument(a atom, position, skipped int, given arguments) value {
	f := r.functions[a.function()]
	switch argument := given.forParam(f, position, skipped); {
	case a.flags&partial != 0 || argument == facts.Anything:
		return open
	case position < skipped:
		return r.one(r.atoms[a.receiver()])
	case argument == facts.Nothing:
		return valueOf(r, f.unit, f.params()[position].Hint)
	default:
		return valueOf(r, given.unit, argument)
	}
}

func (r *resolver) declaredResult(f *function) value {
	if f.Annotation == facts.Nothing && f.stub != nil {
		f = f.stub
	}
	return valueOf(r, f.unit, f.Annotation)
}

// returned returns what a function gives whatever its arguments, with self still marked.
func (r *resolver) returned(f *function) value {
	return r.rememberFor(functionResult, uint32(f.id), func() meaning {
		result := r.declaredResult(f)
		switch {
		case result != empty && !r.isOpen(result):
		case f.Yields != facts.Nothing:
			result = r.mutableContainer(facts.Generator, valueOf(r, f.unit, f.Yields), empty)
		case f.unit.IsStub() || f.Flags&facts.Overload != 0:
			result = r.union(result, open)
		default:
			result = r.union(result, valueOf(r, f.unit, f.Returns))
		}
		if f.Flags&facts.ContextManager != 0 {
			result = r.one(pendingAtom(r.iterate(result)))
		}
		if f.Flags&(facts.Wrapped|facts.Abstract) == facts.Wrapped {
			result = r.union(result, open)
		}
		return meaning{value: result}
	}).value
}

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
	// The right side is asked only if the left has no such method.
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
			// The method is only one that the operand may have, so its result would be a guess upon a guess.
			return meaning{open, method.refs}
		}
		return meaning{r.specialResult(method.value), method.refs}
	})
}

// specialResult returns what special methods give, whatever the other operand.
func (r *resolver) specialResult(methods value) value {
	return r.rememberFor(methodsResult, uint32(methods), func() meaning {
		return meaning{value: r.callResult(methods, arguments{})}
	}).value
}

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
			return r.union(open, r.one(a)) // most managers give themselves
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

// typeOf returns type(v).
func (r *resolver) typeOf(v value) value {
	return r.mapAtoms(r.orOpen(v), func(a atom) value {
		if a.kind == instanceKind {
			return r.one(classAtom(a.class(), a.flags))
		}
		return open
	})
}
