package infer

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// refs is the set of definitions that an expression names, each with a facts.How, by its number in resolver.refs.
type refs uint32

// meaning is all that is known of an expression.
type meaning struct {
	value value
	refs  refs
}

// pseudo is a target that is not one symbol, such as "any member named save".
// Pseudo targets are numbered after the symbols, so they come last in a set of refs.
type pseudo struct {
	kind pseudoKind
	id   uint32
}

func (p pseudo) isModule() bool { return p.kind == moduleItself || p.isWay() }

func (p pseudo) isWay() bool { return p.kind == passedThrough || p.kind == passedFar }

// maxWays bounds the modules that a name is known to pass through. Without it, each module of a chain would list all before it.
const maxWays = 32

type pseudoKind uint8

// The comment on each kind starts with what pseudo.id holds.
const (
	anyMember     pseudoKind = iota // word: an attribute of an unknown receiver
	anyLoaded                       // word: a name in a module that is loaded by a computed name or path
	anyGlobal                       // word: a name in an unknown module
	anyCallee                       // word: a variable that holds an unknown function
	outsideName                     // word: a dotted name in another distribution
	moduleItself                    // module id
	passedThrough                   // module id: a module whose attribute the name is
	passedFar                       // module id: the same, for a name that came through more than maxWays others
	bareString                      // word: a string that a computed getattr may be given
	knownReceiver                   // 0: no target, but the mark of Group.HasKnownReceiver
)

const howBits = 4

func packRef(symbol Symbol, how facts.How) uint32 { return uint32(symbol)<<howBits | uint32(how) }

func (r *resolver) refTo(symbol Symbol) refs {
	return refs(r.refs.ofSorted([]uint32{packRef(symbol, facts.ByName)}))
}

func (r *resolver) pseudoRef(kind pseudoKind, id uint32) refs {
	return r.refTo(r.symbolCount() + Symbol(r.pseudos.id(pseudo{kind, id})))
}

// unknownRef returns the pseudo target for "any symbol of this name", or no refs if the project has no such symbol.
func (r *resolver) unknownRef(kind pseudoKind, name word) refs {
	if !r.hasSymbols(name) {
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

// passedOn adds to the refs of a name that it is an attribute of a module.
func (r *resolver) passedOn(set refs, module int) refs {
	set = r.bothRefs(set, r.pseudoRef(passedThrough, uint32(module)))
	ways, isFar := 0, false
	for target := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); isPseudo && p.isWay() {
			ways, isFar = ways+1, isFar || p.kind == passedFar
		}
	}
	if ways <= maxWays && !isFar {
		return set
	}
	others := slices.DeleteFunc(slices.Clone(r.refs.members(uint32(set))), func(member uint32) bool {
		p, isPseudo := r.pseudoOf(Symbol(member >> howBits))
		return isPseudo && p.isWay()
	})
	return r.bothRefs(refs(r.refs.ofSorted(others)), r.pseudoRef(passedFar, uint32(module)))
}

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

// refList collects refs for a large set. A chain of unions would intern every set on the way.
type refList []uint32

// add adds the symbols of a set, labelled with how. A symbol that is only possible stays so.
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

// numberOwnRefs interns the set {symbol} for each symbol in order, before any
// other. Set 0 is the empty one, so ownRef can compute such a set as symbol + 1.
func (r *resolver) numberOwnRefs() {
	for symbol := range r.symbolCount() {
		r.refTo(symbol)
	}
}

// symbolsOnly keeps the symbols that a set resolves to.
func (r *resolver) symbolsOnly(set refs) refs {
	var list refList
	for target, how := range r.eachRef(set) {
		if target < r.symbolCount() && how.IsResolved() {
			list = append(list, packRef(target, how))
		}
	}
	return list.set(r)
}

// moduleIn returns the module that a set names, or -1. Of several, it returns the last.
func (r *resolver) moduleIn(set refs) int {
	members, module := r.refs.members(uint32(set)), -1
	for i := len(members) - 1; i >= 0 && Symbol(members[i]>>howBits) >= r.symbolCount(); i-- {
		if p, _ := r.pseudoOf(Symbol(members[i] >> howBits)); p.kind == moduleItself {
			module = max(module, int(p.id))
		}
	}
	return module
}

// outsideNames returns the names in other distributions that a set holds.
func (r *resolver) outsideNames(set refs) (names []string) {
	for target := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); isPseudo && p.kind == outsideName {
			names = append(names, r.texts[p.id])
		}
	}
	slices.Sort(names)
	return names
}

func (r *resolver) definitionsOf(set refs) (definitions []Definition) {
	for target, how := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); !isPseudo && how.IsResolved() {
			owner, _ := r.definition(target)
			definitions = append(definitions, Definition{owner.ID, int32(target - owner.firstSymbol)})
		} else if isPseudo && p.kind == moduleItself {
			definitions = append(definitions, Definition{int(p.id), facts.NoSymbol})
		}
	}
	modules := slices.IndexFunc(definitions, func(d Definition) bool { return d.Symbol == facts.NoSymbol })
	if modules >= 0 {
		slices.SortFunc(definitions[modules:], func(a, b Definition) int { return a.Module - b.Module })
	}
	return slices.Compact(definitions)
}

// idsOf returns the symbols that a set resolves to.
func (r *resolver) idsOf(set refs) (ids []index.SymbolID) {
	for symbol := range r.eachRef(r.symbolsOnly(set)) {
		ids = append(ids, r.idOf(symbol))
	}
	return slices.Compact(ids)
}

func (r *resolver) idOf(symbol Symbol) index.SymbolID {
	u, _ := r.definition(symbol)
	return index.SymbolID{Module: u.ID, Position: int(symbol - u.firstSymbol)}
}

// idAt returns the symbol at a position of the unit, or the module for what is defined inside a function.
func (r *resolver) idAt(u *unit, position int32) index.SymbolID {
	if symbol, ok := u.symbol(position); ok {
		return r.idOf(symbol)
	}
	return u.codeID()
}

func (u *unit) codeID() index.SymbolID {
	return index.SymbolID{Module: u.ID, Position: index.ModuleCode}
}

func (r *resolver) holds(set refs, symbol Symbol) bool {
	_, found := slices.BinarySearch(r.refs.members(uint32(set)), packRef(symbol, facts.ByName))
	return found
}
