package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// underKey narrows v, the value of an expression, if that reads a dictionary by a constant key. Inference merges all the items of a
// dictionary, so context["title"] holds every object in the context. This drops those that the project stores only under other keys.
func (e *emitter) underKey(u *unit, id facts.ID, v value) value {
	read := u.code.Exprs[id]
	if read.Op != facts.OpSubscript || u.code.Exprs[read.B].Op != facts.OpString || e.has(valueOf(e.resolver, u, read.A), func(a atom) bool {
		return a.kind == instanceKind || a.kind == classKind || a.kind == objectKind && a.flags&exact == 0
	}) {
		return v
	}
	key := u.code.Words[u.code.Exprs[read.B].A]
	return e.mapAtoms(v, func(a atom) value {
		if keys := e.entryKeys(a.id); keys != nil && !slices.Contains(keys, key) && !slices.Contains(keys, "") {
			return empty
		}
		return e.one(a)
	})
}

// entryKeys returns the keys under which one of the project's objects is put into dictionaries. A computed key is "".
func (r *resolver) entryKeys(id atomID) []string { return r.contributed(entryKey.of(r.atomHashes[id])) }

func (r *resolver) listEntries(u *unit) {
	for _, entry := range u.code.Exprs {
		if entry.Op != facts.OpAddition || facts.ID(entry.A) == facts.Nothing {
			continue
		}
		key := ""
		if given := u.code.Exprs[entry.A]; given.Op == facts.OpString {
			key = u.code.Words[given.A]
		}
		for _, id := range r.atomsOf(r.projectPart(r.withoutSelf(valueOf(r, u, entry.B)))) {
			r.contribute(entryKey.of(r.atomHashes[id]), key)
		}
	}
}
