package infer

import "codemap/pkg/internal/python/facts"

// parameter returns the value of a parameter, by its position in the unit's table. If it requests a fixture, its refs name that fixture.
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
			found.value = r.union(found.value, open) // a subclass or another folder may override the fixture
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

// undeclaredInstances returns the hints that a parameter's annotation does not cover. Tests pass such fakes:
//
//	def send(client: Client): client.post()
//	send(FakeClient())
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
