package infer

import "codemap/pkg/internal/python/facts"

// passHints passes the arguments of a module's calls to the parameters. It runs once in each round.
func (e *emitter) passHints(j *job, round stage) {
	u := j.unit
	for _, before := range u.jobs[:round-1] {
		if !before.isStale && !u.jobs[round-2].isStale {
			for entry := range before.earlier.contributions {
				e.isNews(entry.key, e.storedPayload(entry))
			}
		}
	}
	isFirst := u.callReads == nil
	if isFirst {
		for call := range u.callsWithArguments {
			u.calls = append(u.calls, call.id)
		}
		u.callReads = make([]dependency, len(u.calls))
	}
	for i, id := range u.calls {
		if !isFirst && !e.isOutdated(u.callReads[i]) {
			e.depend(u.callReads[i])
			continue
		}
		call, outer := u.code.Exprs[id], e.collect()
		e.eachCallee(valueOf(e.resolver, u, call.A), func(f *function, skipped int) {
			e.addHints(f, max(skipped, e.taskOf(f).supplied), arguments{u, facts.ID(call.B)})
		})
		e.addFieldHints(u, id)
		e.addTaskHints(u, call)
		u.callReads[i] = e.bundle(outer)
	}
	for f := range u.eachFunction {
		if f.Fixture == 0 && f.Flags&facts.Accessor != 0 && f.Class >= 0 && len(f.params()) == 2 {
			e.addHint(f.hintKey(f.params()[1]), e.assignedToProperty(f))
		}
	}
	e.addDependencyHints(u)
	e.summarize(u)
	if round == 1 {
		e.addSignalHints(u)
	}
}

func (f *function) hintKey(param facts.Param) key {
	return hintKey.ofBoth(f.identity(), f.unit.wordHash(param.Word))
}

// assignedToProperty returns what assignments may give to a property's setter.
func (r *resolver) assignedToProperty(setter *function) value {
	c, name := setter.unit.classes[setter.Class], setter.unit.words[setter.Word]
	given := r.storedOn(c, name)
	for _, definer := range r.definersOf(name) {
		for _, d := range definer.member(name) {
			if d.Flags&facts.OnSelf != 0 && (definer.derivesFrom(c) || c.derivesFrom(definer)) {
				given = r.union(given, valueOf(r, d.unit, d.Value))
			}
		}
	}
	return given
}

func (r *resolver) addHint(to key, v value) {
	if !v.isUnknown() {
		r.contributeAtoms(to, r.projectPart(r.withoutSelf(v)))
	}
}

// addHints adds the arguments of one call to the hints of f's parameters.
func (r *resolver) addHints(f *function, skipped int, given arguments) {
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
		r.addHint(f.hintKey(f.params()[i]), valueOf(r, given.unit, argument))
	}
	if spread == nil {
		return
	}
	// Which item goes where is not known, so each parameter gets those that no annotation covers.
	fakes := r.spreadItems(given)
	for i := range f.params() {
		fakes = r.undeclared(fakes, r.declaredParam(f, i))
	}
	for _, i := range spread {
		if r.projectPart(r.declaredParam(f, i)) != empty {
			r.addHint(f.hintKey(f.params()[i]), fakes)
		}
	}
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
	if callee.isUnknown() {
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
