package infer

import "codemap/pkg/internal/python/facts"

// evaluate returns the value and the refs of an expression.
func (r *resolver) evaluate(u *unit, id facts.ID) meaning {
	entry := u.result(id)
	if r.isKnown(entry) {
		return entry.meaning
	}
	return r.solve(entry, origin{unit: u, id: id}, nil)
}

func valueOf[ID ~uint32](r *resolver, u *unit, id ID) value { return r.evaluate(u, facts.ID(id)).value }

// compute handles the expressions that name definitions.
func (r *resolver) compute(u *unit, id facts.ID) meaning {
	e := u.code.Exprs[id]
	switch e.Op {
	case facts.OpGlobal:
		return r.global(u, u.words[e.A])
	case facts.OpOuter:
		return r.outer(u, u.words[e.A])
	case facts.OpStarred:
		return r.starred(u, u.words[e.A])
	case facts.OpImport:
		return r.imported(u, int(e.A))
	case facts.OpFunction:
		f := &u.functions[e.A]
		return meaning{r.one(functionAtom(f.id)), r.ownRef(u, f.Symbol)}
	case facts.OpClass:
		c := u.classes[e.A]
		return meaning{r.one(classAtom(c.id, exact)), r.ownRef(c.unit, c.Symbol)}
	case facts.OpVariable:
		return meaning{valueOf(r, u, e.B), r.ownRef(u, int32(e.A))}
	case facts.OpAttribute:
		if given := r.requestParam(u, e); given != empty {
			return meaning{value: given}
		}
		return r.attribute(valueOf(r, u, e.A), u.words[e.B])
	case facts.OpPath:
		return r.path(u, facts.ID(e.A), u.words[e.B])
	case facts.OpPhi:
		return r.both(r.evaluate(u, facts.ID(e.A)), r.evaluate(u, facts.ID(e.B)))
	case facts.OpForward:
		return r.cut(u, facts.ID(e.A))
	case facts.OpUpdated:
		found := r.evaluate(u, facts.ID(e.A))
		return meaning{r.updated(found.value, update{u, e.Operator, facts.ID(e.B)}), found.refs}
	case facts.OpSpecial:
		return r.special(valueOf(r, u, e.A), u.words[e.B])
	case facts.OpOperator:
		return r.operator(e.Operator, valueOf(r, u, e.A), valueOf(r, u, e.B))
	case facts.OpParam:
		return r.parameter(&u.functions[e.A], e.B)
	case facts.OpFixture:
		if fixture := r.visibleFixture(u, int32(e.B)-1, u.words[e.A], nil); fixture != nil {
			return meaning{refs: r.relabeled(r.ownRef(fixture.unit, fixture.Symbol), facts.ByString)}
		}
		return meaning{}
	case facts.OpField:
		return meaning{refs: r.field(u, facts.ID(e.A), u.words[e.B])}
	}
	return meaning{value: r.computeValue(u, e)}
}

// computeValue handles the expressions that only have a value.
func (r *resolver) computeValue(u *unit, e facts.Expr) value {
	switch e.Op {
	case facts.OpNothing:
		return empty
	case facts.OpNone:
		return r.none
	case facts.OpLiteral:
		return r.literals[e.A]
	case facts.OpInteger:
		return r.literals[facts.Number]
	case facts.OpString, facts.OpDottedString, facts.OpText, facts.OpPattern:
		return r.literals[facts.Str]
	case facts.OpEither:
		return r.union(valueOf(r, u, e.A), valueOf(r, u, e.B))
	case facts.OpThisModule:
		return r.moduleValue(u.Place())
	case facts.OpAnyModule:
		return r.anyModule
	case facts.OpCall:
		return r.callResult(valueOf(r, u, e.A), arguments{u, facts.ID(e.B)})
	case facts.OpReflect:
		return r.reflectedValue(u, e)
	case facts.OpSubscript:
		return r.subscript(valueOf(r, u, e.A), u, facts.ID(e.B))
	case facts.OpSlice:
		return r.slice(valueOf(r, u, e.A))
	case facts.OpIterate:
		if e.B == 1 {
			return r.iterateAsync(valueOf(r, u, e.A))
		}
		return r.iterate(valueOf(r, u, e.A))
	case facts.OpUnpack:
		return r.unpack(valueOf(r, u, e.A), int(e.B))
	case facts.OpEnter:
		return r.entered(valueOf(r, u, e.A), e.B == 1)
	case facts.OpAwait:
		return r.awaited(valueOf(r, u, e.A))
	case facts.OpTuple:
		return r.one(tupleAtom(u, facts.ID(e.A)))
	case facts.OpContainer:
		return r.mutableContainer(facts.Builtin(e.A), valueOf(r, u, e.B), empty)
	case facts.OpDict:
		return r.mutableContainer(facts.Dict, valueOf(r, u, e.B), valueOf(r, u, e.A))
	case facts.OpAddition:
		return r.projectPart(r.one(additionAtom(r.withoutSelf(valueOf(r, u, e.B)), r.withoutSelf(valueOf(r, u, e.A)))))
	case facts.OpInstance:
		var around *class
		if e.B > 0 {
			around = u.classes[e.B-1]
		}
		return r.instanceOf(valueOf(r, u, e.A), around)
	case facts.OpDeclared:
		return r.declaredVariable(valueOf(r, u, e.A), valueOf(r, u, e.B))
	case facts.OpNarrow:
		return r.narrowed(valueOf(r, u, e.A), valueOf(r, u, e.B))
	case facts.OpInPlace:
		return r.inPlace(e.Operator, valueOf(r, u, e.A), valueOf(r, u, e.B))
	case facts.OpConcat:
		return r.unlessOverloaded(u, facts.ID(e.A), u.code.Exprs[e.B])
	case facts.OpDecorated:
		return r.decorated(u, u.code.Exprs[e.B])
	case facts.OpEnum:
		return r.enumerations(valueOf(r, u, e.A))
	case facts.OpSuper:
		return r.super(valueOf(r, u, e.A), valueOf(r, u, e.B))
	}
	return open
}
