package infer

import "slices"

// These bound the size of a value, and so the cost of each operation on it.
const (
	maxAtoms     = 12 // a larger value becomes open
	maxInstances = 4  // more are replaced by their common bases
)

// traits caches the answers to the commonest questions about a value.
type traits struct {
	identity uint64
	// widened is the value that stands for this set of atoms, or empty if that has yet to be worked out.
	widened        value
	open, hasSelf  bool
	informative    bool // it holds more than None and additions
	hasNonBuiltin  bool // it holds more than None and instances of builtins
	hasProjectAtom bool // see isProjectAtom
}

// widen returns the value for a set of atoms: the set itself, or a smaller one that covers it.
func (r *resolver) widen(set uint32) value {
	if int(set) == len(r.traits) {
		r.addTraits(set)
	}
	if r.traits[set].widened == empty && set != 0 {
		r.traits[set].widened = value(set)
		if ids := r.atomsOf(value(set)); len(ids) > 1 {
			var buffer [2 * maxAtoms]atomID
			smaller := r.valueOfAtoms(r.simplify(append(buffer[:0], ids...), r.traits[set].open))
			r.traits[set].widened = smaller
		}
	}
	return r.traits[set].widened
}

func (r *resolver) addTraits(set uint32) {
	start := len(r.ordered)
	r.ordered = push(r.ordered, r.values.members(set)...)
	var t traits
	for _, id := range r.inOrder(r.ordered[start:]) {
		a := r.atoms[id]
		isTypeless := a.isTypeless()
		t.identity = mix(t.identity+1, r.atomHashes[id])
		t.open, t.hasSelf, t.hasProjectAtom = t.open || a.kind == unknownKind, t.hasSelf || a.flags&isSelf != 0, t.hasProjectAtom || r.isProjectAtom(a)
		t.informative = t.informative || !isTypeless
		t.hasNonBuiltin = t.hasNonBuiltin || !isTypeless && a.kind != tupleKind && (a.kind != objectKind || a.flags&exact == 0 || r.installed.Set != nil && isThirdParty(r.texts[a.outsideName()]))
	}
	r.traits = push(r.traits, t)
}

// forgetWidened drops what widen has worked out, since it depends on the hierarchy.
func (r *resolver) forgetWidened() {
	for i := range r.traits {
		r.traits[i].widened = empty
	}
	r.rewritten = flatMap[optional[value]]{}
}

// isProjectAtom reports whether an atom is defined in the project, or is a container that holds such an atom.
func (r *resolver) isProjectAtom(a atom) bool {
	switch a.kind {
	case moduleKind, anyModuleKind, classKind, instanceKind, functionKind:
		return true
	case objectKind, pairKind, additionKind:
		return r.traits[a.items()].hasProjectAtom || r.traits[a.keys].hasProjectAtom
	case managerKind, querysetKind:
		return r.traits[a.rows()].hasProjectAtom || r.traits[a.querysets()].hasProjectAtom
	}
	return false
}

// simplify brings a set of atoms within the bounds, reusing ids.
func (r *resolver) simplify(ids []atomID, isOpen bool) []atomID {
	instances, unknown := 0, weakAtom
	if ids[0] == unknownAtom {
		unknown = unknownAtom
	}
	ids = slices.DeleteFunc(ids, func(id atomID) bool {
		a := r.atoms[id]
		if a.kind == instanceKind && a.flags&isSelf == 0 {
			instances++
		}
		if id == weakAtom {
			return unknown != weakAtom
		}
		// An open value may be anything already, and these lead to no target in the project.
		return isOpen && (a.kind == noneKind || a.kind == objectKind && !r.isProjectAtom(a) || a.kind == methodKind && !r.isProjectAtom(r.atoms[a.object()]))
	})
	if instances > maxInstances && r.epoch != hierarchyEpoch {
		ids = r.mergeInstances(ids)
	}
	if len(ids) <= maxAtoms {
		return ids
	}
	// The unknown atom takes the last place, and covers all that is dropped.
	slices.SortStableFunc(ids, func(a, b atomID) int { return r.dropRank(r.atoms[a]) - r.dropRank(r.atoms[b]) })
	ids[maxAtoms-1] = unknown
	return ids[:maxAtoms]
}

// dropRank orders the atoms of a value that is too large. Those of the highest rank are dropped first.
func (r *resolver) dropRank(a atom) int {
	switch {
	case a.kind == instanceKind:
		return 0
	case r.isProjectAtom(a):
		return 1
	}
	return 2
}

// mergeInstances replaces instances of related classes by an instance of their nearest common base.
func (r *resolver) mergeInstances(ids []atomID) []atomID {
	var families []atom
	ids = slices.DeleteFunc(ids, func(id atomID) bool {
		a := r.atoms[id]
		if a.kind != instanceKind || a.flags&isSelf != 0 {
			return false
		}
		for i, family := range families {
			if base := commonBase(r.classes[family.class()], r.classes[a.class()]); base != nil {
				families[i] = instanceAtom(base.id, widened)
				if a.class() == base.id && a.flags == 0 || family.class() == base.id && family.flags == 0 {
					families[i].flags = 0 // one of them may be any subclass already
				}
				if a.rows() != empty || family.rows() != empty {
					families[i] = families[i].withRows(r.union(r.orOpen(a.rows()), r.orOpen(family.rows())))
					families[i].flags |= (a.flags | family.flags) & plainRows
				}
				return true
			}
		}
		families = append(families, a)
		return true
	})
	for _, family := range families {
		ids = append(ids, r.atomID(family))
	}
	return ids
}

func commonBase(a, b *class) *class {
	if position := slices.IndexFunc(a.mro, b.derivesFrom); position >= 0 {
		return a.mro[position]
	}
	return nil
}
