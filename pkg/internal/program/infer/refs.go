package infer

import "codemap/pkg/internal/python/facts"

// refs is a set of definitions, each with the way that it is reached.
type refs uint32

// meaning is all that is known of an expression.
type meaning struct {
	value value
	refs  refs
}

// pseudo is a target that is no symbol. Pseudo targets are numbered after the symbols.
type pseudo struct {
	kind pseudoKind
	id   uint32
}

type pseudoKind uint8

const (
	anyMember     pseudoKind = iota // word: an attribute of an unknown receiver
	anyGlobal                       // word: a name in an unknown module
	anyCallee                       // word: a variable that holds an unknown function
	outsideName                     // word: a dotted name in another distribution
	moduleItself                    // module id
	passedThrough                   // module id: a module whose attribute the name is
	bareString                      // word: a string that a computed getattr may be given
)

const howBits = 4

func packRef(symbol Symbol, how facts.How) uint32 { return uint32(symbol)<<howBits | uint32(how) }

func (r *resolver) refTo(symbol Symbol, how facts.How) refs {
	return refs(r.refs.ofSorted([]uint32{packRef(symbol, how)}))
}

func (r *resolver) pseudoRef(kind pseudoKind, id uint32) refs {
	return r.refTo(r.symbolCount()+Symbol(r.pseudos.id(pseudo{kind, id})), facts.ByName)
}

// unknownRef says that a name may mean any of the project's symbols of that name, if it has one.
func (r *resolver) unknownRef(kind pseudoKind, name word) refs {
	if r.byWord[name].symbols == nil {
		return 0
	}
	known := &r.byWord[name].unknownRefs[kind]
	if *known == 0 {
		*known = r.pseudoRef(kind, uint32(name))
	}
	return *known
}

func (r *resolver) ownRef(u *unit, position int32) refs {
	if symbol, ok := u.symbol(position); ok {
		return refs(symbol + 1) // see numberOwnRefs
	}
	return 0
}

func (r *resolver) bothRefs(a, b refs) refs { return refs(r.refs.union(uint32(a), uint32(b))) }

func (r *resolver) both(a, b meaning) meaning {
	return meaning{r.union(a.value, b.value), r.bothRefs(a.refs, b.refs)}
}

// eachRef yields the targets of a set. Those from symbolCount on are pseudo targets.
func (r *resolver) eachRef(set refs) func(func(Symbol, facts.How) bool) {
	return func(yield func(Symbol, facts.How) bool) {
		for _, member := range r.refs.members(uint32(set)) {
			if !yield(Symbol(member>>howBits), facts.How(member&(1<<howBits-1))) {
				return
			}
		}
	}
}

func (r *resolver) pseudoOf(target Symbol) (pseudo, bool) {
	if target < r.symbolCount() {
		return pseudo{}, false
	}
	return r.pseudos.items[target-r.symbolCount()], true
}

// refList collects a large set without numbering each step on the way.
type refList []uint32

// add adds the symbols of a set as reached in another way. What is merely possible stays so.
func (list *refList) add(r *resolver, set refs, how facts.How) {
	for target, was := range r.eachRef(set) {
		if target >= r.symbolCount() || was == facts.Possibly {
			*list = append(*list, packRef(target, was))
		} else {
			*list = append(*list, packRef(target, how))
		}
	}
}

func (list refList) set(r *resolver) refs { return refs(r.refs.of(list)) }

func (r *resolver) relabeled(set refs, how facts.How) refs {
	var list refList
	list.add(r, set, how)
	return list.set(r)
}

// numberOwnRefs makes the sets of one symbol each first, in order, so that their numbers can be computed.
func (r *resolver) numberOwnRefs() {
	for symbol := range r.symbolCount() {
		r.refTo(symbol, facts.ByName)
	}
}
