package infer

import "codemap/pkg/internal/python/facts"

// propagateHints passes the arguments of every call to the parameters, and reports whether any gained something.
func (r *resolver) propagateHints() (changed bool) {
	for _, u := range r.units {
		remaining := u.calls[:0]
		for _, id := range u.calls {
			r.provisional = false
			e := u.code.Exprs[id]
			r.eachCallee(valueOf(r, u, e.A), func(f *function, skipped int) {
				changed = r.addHints(f, max(skipped, r.taskOf(f).supplied), arguments{u, facts.ID(e.B)}) || changed
			})
			changed = r.addFieldHints(u, id) || changed
			changed = r.addTaskHints(u, e) || changed
			if r.provisional {
				remaining = append(remaining, id)
			}
		}
		u.calls = remaining
	}
	for _, f := range r.setters {
		changed = r.addHint(&f.unit.hints[f.Params.Start+1], r.assignedToProperty(f)) || changed
	}
	return r.addDependencyHints() || changed
}

// assignedToProperty returns what assignments may give to a property's setter.
func (r *resolver) assignedToProperty(setter *function) value {
	c, name := setter.unit.classes[setter.Class], setter.unit.words[setter.Word]
	given := r.storedOn(c, name)
	for _, definer := range r.byWord[name].definers {
		for _, d := range definer.member(name) {
			if d.Flags&facts.OnSelf != 0 && (definer.derivesFrom(c) || c.derivesFrom(definer)) {
				given = r.union(given, valueOf(r, d.unit, d.Value))
			}
		}
	}
	return given
}

func (r *resolver) addHint(hints *value, v value) (changed bool) {
	before := *hints
	if v > open && !r.isOpen(before) {
		*hints = r.union(before, r.projectPart(r.withoutSelf(v)))
	}
	return *hints != before
}

// addHints adds the arguments of one call to the hints of f's parameters.
func (r *resolver) addHints(f *function, skipped int, given arguments) (changed bool) {
	var spread []int // the annotated parameters that * or ** may fill
	for i, param := range f.params() {
		if i < skipped || param.Flags&facts.Variadic != 0 {
			continue
		}
		argument := given.forParam(f, i, skipped)
		if argument == facts.Anything && param.Annotation != facts.Nothing {
			spread = append(spread, i)
		}
		if argument <= facts.NoneValue {
			continue
		}
		changed = r.addHint(&f.unit.hints[int(f.Params.Start)+i], valueOf(r, given.unit, argument)) || changed
	}
	if spread == nil {
		return changed
	}
	// Which item goes where is not known, so each parameter gets those that no annotation covers.
	fakes := r.spreadItems(given)
	for i := range f.params() {
		fakes = r.undeclared(fakes, r.declaredParam(f, i))
	}
	for _, i := range spread {
		if r.projectPart(r.declaredParam(f, i)) != empty {
			changed = r.addHint(&f.unit.hints[int(f.Params.Start)+i], fakes) || changed
		}
	}
	return changed
}

// spreadItems returns the project's objects that a call gives by * and **.
func (r *resolver) spreadItems(given arguments) (items value) {
	for argument := range given.unit.code.Items(given.list) {
		if e := given.unit.code.Exprs[argument]; e.Op == facts.OpKeyword && e.A == 0 {
			items = r.union(items, r.mapAtoms(r.projectPart(valueOf(r, given.unit, e.B)), func(a atom) value {
				if a.kind == objectKind || a.kind == additionKind {
					return r.onlyKind(a.items(), instanceKind)
				}
				return r.onlyKind(r.one(a), instanceKind)
			}))
		}
	}
	return items
}

// eachCallee visits the functions that calling a value runs. skipped is 1 if Python supplies the first argument, as it does self.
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
