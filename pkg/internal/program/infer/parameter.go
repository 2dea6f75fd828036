package infer

import (
	"strings"

	"codemap/pkg/internal/python/facts"
)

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
		if len(r.fixturesNamed(u.words[param.Word])) > 1 {
			found.value = r.union(found.value, open) // a subclass or another folder may override the fixture
		}
		found.value = r.withDeclaredType(found.value, declared)
		return found
	}
	if r.requestsSettings(f, param) {
		return meaning{value: r.dispatch.settings.object}
	}

	given := r.hinted(f.hintKey(param))
	if declared != empty && !r.isOpen(declared) {
		return meaning{value: r.union(declared, r.undeclared(r.union(given, r.projectPart(valueOf(r, u, param.Hint))), declared))}
	}
	hints := r.union(given, r.projectPart(r.withoutSelf(valueOf(r, u, param.Hint))))
	if hints != empty {
		return meaning{value: r.union(r.union(r.weakened(declared), weaklyOpen), hints)}
	}
	return meaning{value: r.union(declared, open)}
}

// undeclared returns the part of a value that an annotation does not cover. Tests pass such fakes, and a module may serve a protocol:
//
//	def send(client: Client): client.post()
//	send(FakeClient())
func (r *resolver) undeclared(given, declared value) value {
	if !r.traits[given].hasProjectAtom {
		return empty
	}
	return r.mapAtoms(given, func(a atom) value {
		switch a.kind {
		case moduleKind, anyModuleKind:
			return r.one(a)
		case instanceKind, classKind:
			// An object that may be of a subclass may be of one that the annotation covers.
			c := r.resolveBases(r.classes[a.class()])
			if (a.flags&exact != 0 || c.subclasses == nil && !c.isProtocol && r.epoch != hierarchyEpoch) &&
				!r.has(declared, func(d atom) bool { return d.kind == a.kind && c.derivesFrom(r.classes[d.class()]) }) {
				return r.withoutSelf(r.one(a))
			}
		case objectKind:
			items := r.mapAtoms(r.onlyKind(declared, objectKind), func(d atom) value { return d.items() })
			if strange := r.undeclared(a.items(), items); items != empty && strange != empty {
				return r.one(objectAtom(a.outsideName(), a.flags, strange, r.mapAtoms(r.onlyKind(declared, objectKind), func(d atom) value { return d.keys })))
			}
		}
		return empty
	})
}

// declaredParam returns what a parameter's annotation allows. A stub may list the parameters in another way than the source.
func (r *resolver) declaredParam(f *function, position int) value {
	param := f.params()[position]
	if param.Annotation != facts.Nothing || f.stub == nil {
		return valueOf(r, f.unit, param.Annotation)
	}
	for _, declared := range f.stub.params() {
		if strings.TrimLeft(f.stub.unit.code.Words[declared.Word], "_") == strings.TrimLeft(f.unit.code.Words[param.Word], "_") {
			return valueOf(r, f.stub.unit, declared.Annotation)
		}
	}
	return empty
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
