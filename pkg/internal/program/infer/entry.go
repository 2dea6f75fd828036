package infer

import "codemap/pkg/internal/python/facts"

// underKey narrows v, the value of an expression, if that reads a dictionary by a constant key. Inference merges all the items of a
// dictionary, so context["title"] holds every object in the context. This drops those that the project stores only under other keys.
func (e *emitter) underKey(u *unit, id facts.ID, v value) value {
	read := u.code.Exprs[id]
	if read.Op != facts.OpSubscript || u.code.Exprs[read.B].Op != facts.OpString || e.has(valueOf(e.resolver, u, read.A), func(a atom) bool {
		return a.kind == instanceKind || a.kind == classKind || a.kind == objectKind && a.flags&exact == 0
	}) {
		return v
	}
	if e.entries == nil {
		e.listEntries()
	}
	key := u.words[u.code.Exprs[read.B].A]
	return e.mapAtoms(v, func(a atom) value {
		if keys := e.entries[e.atomID(a)]; keys != nil && !keys[key] && !keys[0] {
			return empty
		}
		return e.one(a)
	})
}

// listEntries finds the keys under which each of the project's objects is put into dictionaries. A computed key is word 0.
func (e *emitter) listEntries() {
	e.entries = map[atomID]map[word]bool{}
	for _, u := range e.units {
		for _, entry := range u.code.Exprs {
			if entry.Op != facts.OpAddition || facts.ID(entry.A) == facts.Nothing {
				continue
			}
			var key word
			if given := u.code.Exprs[entry.A]; given.Op == facts.OpString {
				key = u.words[given.A]
			}
			for _, id := range e.atomsOf(e.projectPart(e.withoutSelf(valueOf(e.resolver, u, entry.B)))) {
				if e.entries[id] == nil {
					e.entries[id] = map[word]bool{}
				}
				e.entries[id][key] = true
			}
		}
	}
}
