package infer

import "codemap/pkg/internal/python/facts"

// parameter returns a parameter, by its position in the unit's table. Its refs are the fixture that it asks for.
func (r *resolver) parameter(f *function, position uint32) (found meaning) {
	u, param := f.unit, f.unit.code.Params[position]
	declared := r.declaredParam(f, int(position-f.Params.Start))
	switch {
	case param.Flags&facts.Variadic != 0 && param.Flags&facts.KeywordOnly != 0:
		return meaning{value: r.mutableContainer(facts.Dict, declared, empty)}
	case param.Flags&facts.Variadic != 0:
		return meaning{value: r.container(facts.Tuple, r.orOpen(r.withoutSelf(declared)), empty)}
	case position == f.Params.Start && f.Class >= 0 && f.Flags&facts.Static == 0 && param.Flags&facts.KeywordOnly == 0:
		return meaning{value: r.self(f)}
	}
	if fixture := r.requestedFixture(f, param); fixture != nil {
		found = meaning{r.fixtureValue(fixture), r.ownRef(fixture.unit, fixture.Symbol)}
		if len(r.byWord[u.words[param.Word]].fixtures) > 1 {
			found.value = r.union(found.value, open) // another class or folder may put its own in its place
		}
		found.value = r.withDeclaredType(found.value, declared)
		return found
	}
	r.provisional = true
	if declared != empty && !r.isOpen(declared) {
		return meaning{value: r.union(declared, r.undeclaredInstances(u.hints[position], declared))}
	}
	hints := r.union(u.hints[position], r.projectPart(r.withoutSelf(valueOf(r, u, param.Hint))))
	return meaning{value: r.union(r.union(declared, open), hints)}
}

// undeclaredInstances returns the instances that are passed although their class is not the declared one, as a test's fakes are.
func (r *resolver) undeclaredInstances(hints, declared value) value {
	return r.mapAtoms(hints, func(a atom) value {
		if a.kind != instanceKind || a.flags&exact == 0 || r.has(declared, func(d atom) bool {
			return d.kind == instanceKind && r.classes[a.class()].derivesFrom(r.classes[d.class()])
		}) {
			return empty
		}
		return r.one(a)
	})
}

func (r *resolver) declaredParam(f *function, position int) value {
	if f.params()[position].Annotation == facts.Nothing && f.stub != nil && position < len(f.stub.params()) {
		f = f.stub
	}
	return valueOf(r, f.unit, f.params()[position].Annotation)
}

func (r *resolver) self(f *function) value {
	self := instanceAtom(f.unit.classes[f.Class].id, isSelf)
	if f.Flags&facts.ClassMethod != 0 {
		self.kind = classKind
	}
	all := r.one(self)
	for _, c := range f.borrowers {
		all = r.union(all, r.one(self.withClass(c.id, 0)))
	}
	return all
}

// propagateHints passes the arguments of every call to the parameters, and reports whether any gained something.
func (r *resolver) propagateHints() (changed bool) {
	for _, u := range r.units {
		unsettled := u.calls[:0]
		for _, id := range u.calls {
			r.provisional = false
			e := u.code.Exprs[id]
			r.eachCallee(valueOf(r, u, e.A), func(f *function, skipped int) {
				changed = r.addHints(f, skipped, arguments{u, facts.ID(e.B)}) || changed
			})
			if r.provisional {
				unsettled = append(unsettled, id)
			}
		}
		u.calls = unsettled
	}
	return changed
}

// eachCallee visits the functions that calling a value runs, with the number of parameters that the call itself does not fill.
func (r *resolver) eachCallee(callee value, visit func(f *function, skipped int)) {
	method := func(v value, skipped int) {
		for a := range r.each(v) {
			if a.kind == functionKind && a.flags&partial == 0 {
				visit(r.functions[a.function()], max(skipped, a.boundParams()))
			}
		}
	}
	if callee <= open {
		return
	}
	method(callee, 0)
	for a := range r.each(callee) {
		switch a.kind {
		case classKind:
			method(r.constructors(a).value, 1)
		case instanceKind:
			method(r.special(r.one(a), r.call).value, 1)
		}
	}
}

// constructors returns the __new__ and __init__ that calling a class runs.
func (r *resolver) constructors(a atom) meaning {
	return r.rememberFor(constructorsRun, uint32(r.atomID(a)), func() meaning {
		found := r.both(r.attribute(r.one(a), r.init), r.attribute(r.one(a), r.new))
		return meaning{r.projectPart(found.value), r.relabeled(r.symbolsOnly(found.refs), facts.ByConstructor)}
	})
}

func (r *resolver) addHints(f *function, skipped int, given arguments) (changed bool) {
	for i, param := range f.params() {
		if i < skipped || param.Flags&facts.Variadic != 0 {
			continue
		}
		argument := given.forParam(f, i, skipped)
		if argument <= facts.NoneValue {
			continue
		}
		hints := &f.unit.hints[int(f.Params.Start)+i]
		if v := valueOf(r, given.unit, argument); v > open && !r.isOpen(*hints) {
			before := *hints
			*hints = r.union(before, r.projectPart(r.withoutSelf(v)))
			changed = changed || *hints != before
		}
	}
	return changed
}
