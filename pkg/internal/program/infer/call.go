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

// forParam returns the argument that a call gives to one of f's parameters. The
// first skipped parameters, such as self, are filled before the call's own arguments.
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
	if callee.isUnknown() {
		return unknownPart(callee)
	}
	return r.mapAtoms(r.orOpen(callee), func(a atom) value { return r.atomCallResult(a, given) })
}

func (r *resolver) atomCallResult(a atom, given arguments) value {
	switch a.kind {
	case unknownKind:
		return r.one(a)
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
		if result := r.ormCallResult(a, given); result != empty {
			return result
		}
		return r.outsideCallResult(a, given)
	case ormMethodKind:
		return r.ormMethodResult(r.atoms[a.object()], r.texts[a.methodName()], given)
	case methodKind:
		return r.objectMethodResult(r.atoms[a.object()], r.texts[a.methodName()], given)
	case noneKind, additionKind:
		return empty
	}
	return open
}

// constructed returns what calling a class gives. A __new__ may return anything.
func (r *resolver) constructed(a atom) value {
	return r.rememberFor(instancesMade, uint32(r.atomID(a)), func() meaning {
		c, instance := r.resolveBases(r.classes[a.class()]), r.one(instanceAtom(a.class(), a.flags&^replaceable).withQuerysets(a.querysets()))
		if c.metaclass != empty {
			instance = r.union(instance, r.projectPart(r.withoutSelf(r.specialResult(r.special(r.instanceOf(c.metaclass, nil), r.call).value))))
		}
		if c.definer(r.new) == nil || c.isEnum {
			return meaning{value: instance}
		}
		made := r.mapAtoms(r.attribute(r.one(a), r.new).value, func(method atom) value {
			if method.kind != functionKind {
				return empty
			}
			return r.withSelfAs(r.returned(r.functions[method.function()]), r.atomID(a))
		})
		// If __new__ may return an unrelated class, the result is open. That class is left out, since callers rarely mean it.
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
		result, skipped = r.forManager(r.withSelfAs(result, a.receiver()), r.atoms[a.receiver()]), 1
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

// withSelfAsFirstArgument replaces self in the result of "Class.method(instance)" with that instance.
func (r *resolver) withSelfAsFirstArgument(result value, given arguments) value {
	return r.mapAtoms(r.orOpen(given.at(r, 0)), func(first atom) value {
		if first.kind == instanceKind || first.kind == classKind {
			return r.withSelfAs(result, r.atomID(first))
		}
		return r.withoutSelf(result)
	})
}

// returnedArgument returns the value that one call gives to a parameter that the function returns.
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

// returned returns the part of a function's result that does not depend on its
// arguments. Atoms that are self keep their flag, for withSelfAs.
func (r *resolver) returned(f *function) value {
	found, ok := r.resultOf(f)
	if !ok && f.Yields == facts.Nothing && f.Flags&facts.ContextManager == 0 {
		return r.union(r.union(open, r.cutValue(f.unit, f.Annotation)), r.alternatives(f.unit, f.returns()).value)
	}
	return found.value
}

func (r *resolver) computeReturned(f *function) value {
	result := r.declaredResult(f)
	switch {
	case result != empty && !r.isOpen(result) && f.Annotation == facts.Nothing: // a stub may have drifted from its source
		result = r.union(result, r.undeclared(valueOf(r, f.unit, f.returns()), result))
	case result != empty && !r.isOpen(result):
		budget := maxAtoms
		result = r.union(result, r.undeclared(r.plainlyReturned(f.unit, f.returns(), &budget), result))
	case f.Yields != facts.Nothing:
		result = r.mutableContainer(facts.Generator, valueOf(r, f.unit, f.yields()), empty)
	case f.unit.IsStub() || f.Flags&facts.Overload != 0:
		result = r.union(result, open)
	default:
		result = r.union(result, valueOf(r, f.unit, f.returns()))
	}
	if f.Flags&facts.ContextManager != 0 {
		result = r.one(pendingAtom(r.iterate(result)))
	}
	if f.Flags&(facts.Wrapped|facts.Abstract) == facts.Wrapped {
		result = r.union(result, open)
	}
	return result
}

// plainlyReturned returns the globals and the new instances that a function's return statements name.
// It follows no call, since an annotated function must stay a point at which cycles end.
func (r *resolver) plainlyReturned(u *unit, id facts.ID, budget *int) value {
	if *budget--; *budget < 0 {
		return empty
	}
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpEither, facts.OpPhi:
		return r.union(r.plainlyReturned(u, facts.ID(e.B), budget), r.plainlyReturned(u, facts.ID(e.A), budget))
	case facts.OpImport, facts.OpClass:
		return valueOf(r, u, id)
	case facts.OpGlobal:
		return r.plainlyReturned(u, u.global(u.words[e.A]), budget)
	case facts.OpVariable, facts.OpDeclared:
		return r.plainlyReturned(u, facts.ID(e.B), budget)
	case facts.OpAttribute:
		if modules := r.onlyKind(r.plainlyReturned(u, facts.ID(e.A), budget), moduleKind); modules != empty {
			return r.attribute(modules, u.words[e.B]).value
		}
	case facts.OpCall:
		return r.mapAtoms(r.onlyKind(r.plainlyReturned(u, facts.ID(e.A), budget), classKind), func(a atom) value {
			return r.one(instanceAtom(a.class(), a.flags&exact))
		})
	}
	return empty
}

// decorated returns what a call of a class's decorator may put in the place of the class. A library's is taken to keep the class.
func (r *resolver) decorated(u *unit, call facts.Expr) value {
	decorator := r.projectPart(valueOf(r, u, call.A))
	if decorator == empty {
		return empty
	}
	result := r.callResult(decorator, arguments{u, facts.ID(call.B)})
	if r.epoch == hierarchyEpoch {
		return r.onlyKind(result, classKind)
	}
	return result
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
