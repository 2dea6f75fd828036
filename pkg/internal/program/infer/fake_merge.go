package infer

import (
	"cmp"
	"slices"
)

// fakeMerger joins the routes of all modules.
type fakeMerger struct {
	*resolver
	types []atom // the keys of found, in a fixed order
	found map[annotatedType]*arrivals
}

// mergeFakes gives each annotated type the objects that may take its place.
func (e *emitter) mergeFakes() {
	m := fakeMerger{resolver: e.resolver, found: map[annotatedType]*arrivals{}}
	supplies := map[key][]atom{}
	supplied := func(k key) []atom {
		if _, isKnown := supplies[k]; !isKnown {
			supplies[k] = nil
			for _, id := range e.contributedAtoms(k) {
				supplies[k] = append(supplies[k], e.atoms[id])
			}
		}
		return supplies[k]
	}
	for _, payload := range e.contributed(fakeRoutesKey.only()) {
		p := e.readPayload(payload)
		switch declared, isPacked, method := p.atoms(), p.flag(), p.word(); {
		case isPacked:
			m.add(supplied(packedKey.only()), declared)
		case method != 0:
			m.add(supplied(e.keyOf(givenKey, method)), declared)
		default:
			m.add(p.atoms(), declared)
		}
	}
	m.addResults()
	for _, genuine := range m.types {
		fakes, p := m.found[typeOfAtom(genuine)], e.newPayload()
		if p.flag(fakes.isCrowded); fakes.isCrowded {
			fakes.list = nil
		}
		slices.SortFunc(fakes.list, func(a, b atom) int { return cmp.Compare(e.atomHashes[e.atomID(a)], e.atomHashes[e.atomID(b)]) })
		p.atoms(fakes.list)
		e.contribute(e.fakesKeyOf(typeOfAtom(genuine)), p.String())
	}
}

// add handles one route. An object that the signature allows is taken to go where it belongs.
func (m *fakeMerger) add(from, declared []atom) {
	for _, genuine := range declared {
		found := m.found[typeOfAtom(genuine)]
		for i := 0; i < len(from) && mayBeFaked(genuine) && (found == nil || !found.isCrowded); i++ {
			if found != nil && found.has(m.atomID(from[i])) || !m.isFake(from[i], genuine, declared) {
				continue
			}
			if found == nil {
				found = new(arrivals)
				m.found[typeOfAtom(genuine)], m.types = found, append(m.types, genuine)
			}
			m.addObjects(&found.objects, m.one(from[i]))
			found.isCrowded = len(found.list) > maxFakes
		}
	}
}

// addResults lets what a fake's member holds or returns take the place of what the real one's does, as in client.session().close().
func (m *fakeMerger) addResults() {
	results := func(a atom, name word) value {
		member := m.attribute(m.one(a), name).value
		return m.union(member, m.callResult(m.onlyKind(member, functionKind), arguments{}))
	}
	followed := map[*arrivals]int{} // how many of the fakes
	for range maxNesting {
		for _, genuine := range m.types {
			fakes := m.found[typeOfAtom(genuine)]
			if genuine.kind == objectKind || len(fakes.list) > maxFollowedFakes || followed[fakes] == len(fakes.list) {
				continue
			}
			added := fakes.list[followed[fakes]:]
			followed[fakes] = len(fakes.list)
			for _, base := range m.classes[genuine.class()].mro {
				for _, name := range base.memberNames() {
					having := m.having(added, name)
					if having == nil {
						continue
					}
					if declared := m.flatten(nil, results(genuine, name), maxNesting); slices.ContainsFunc(declared, mayBeFaked) {
						made := new(objects)
						for _, fake := range having {
							m.addObjects(made, results(fake, name))
						}
						m.add(made.list, declared)
					}
				}
			}
		}
	}
}

// isFake reports whether an object can serve as genuine, though no annotation of a signature covers it. See undeclared.
func (r *resolver) isFake(a, genuine atom, declared []atom) bool {
	if a.kind == moduleKind {
		return true
	}
	c := r.classes[a.class()]
	if (a.kind == classKind) != (genuine.kind == classKind) || a.flags&(exact|widened) == 0 && (c.subclasses != nil || c.isProtocol) {
		return false
	}
	return !slices.ContainsFunc(declared, func(d atom) bool { return d.kind == a.kind && c.derivesFrom(r.classes[d.class()]) })
}
