package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// reflectedNames lists what the name argument of a reflection may be.
type reflectedNames struct {
	literals []literal
	patterns []pattern // one with neither start nor end matches every name
	params   []nameParam
}

// nameParam is a parameter that gives the name, or with holdsNames a container of names.
type nameParam struct {
	function, position uint32
	holdsNames         bool
}

// literal is a constant string, and the position of its use.
type literal struct {
	unit *unit
	name word
	use  uint32
}

type pattern struct{ start, end string }

func (p pattern) matches(name string) bool {
	return len(name) >= len(p.start)+len(p.end) && strings.HasPrefix(name, p.start) && strings.HasSuffix(name, p.end)
}

// collectNames traces a name argument back to the strings that it may be, within
// one file. With items set, id is a container of such names.
func (r *resolver) collectNames(u *unit, id facts.ID, items bool, found *reflectedNames, budget *int) {
	next := func(id uint32, items bool) { r.collectNames(u, facts.ID(id), items, found, budget) }
	e := u.code.Exprs[id]
	if *budget--; *budget < 0 {
		e.Op = facts.OpAnything
	}
	switch {
	case e.Op == facts.OpNothing, e.Op == facts.OpNone:
	case e.Op == facts.OpPhi, e.Op == facts.OpEither:
		next(e.A, items)
		next(e.B, items)
	case e.Op == facts.OpForward, e.Op == facts.OpConcat, e.Op == facts.OpUpdated:
		next(e.A, items)
	case e.Op == facts.OpVariable, e.Op == facts.OpDeclared:
		next(e.B, items)
	case e.Op == facts.OpGlobal && u.global(u.words[e.A]) != facts.Nothing && r.storesTo(u.words[e.A]) == nil:
		next(uint32(u.global(u.words[e.A])), items)
	case items && e.Op == facts.OpTuple:
		for item := range u.code.Items(facts.ID(e.A)) {
			next(uint32(item), false)
		}
	case items && (e.Op == facts.OpContainer || e.Op == facts.OpAddition):
		next(e.B, false)
	case !items && e.Op == facts.OpUnpack && u.code.Exprs[e.A].Op == facts.OpAttribute && u.code.Words[u.code.Exprs[e.A].B] == facts.MatchArgs:
		r.collectMatchArg(valueOf(r, u, e.A), int(e.B), found, budget)
	case !items && e.Op == facts.OpIterate:
		next(e.A, true)
	case !items && e.Op == facts.OpString:
		found.literals = append(found.literals, literal{u, u.words[e.A], e.B})
	case !items && e.Op == facts.OpPattern:
		found.patterns = append(found.patterns, pattern{u.code.Words[e.A], u.code.Words[e.B]})
	case e.Op == facts.OpParam && u.code.Params[e.B].Flags&facts.Variadic == 0:
		found.params = append(found.params, nameParam{e.A, e.B, items})
		next(uint32(u.code.Params[e.B].Hint), items)
	default:
		if !slices.Contains(found.patterns, pattern{}) {
			found.patterns = append(found.patterns, pattern{})
		}
	}
}

// collectMatchArg finds the attribute that a class pattern reads at a position. A generated __match_args__ names only plain fields.
func (r *resolver) collectMatchArg(matchArgs value, position int, found *reflectedNames, budget *int) {
	for a := range r.each(matchArgs) {
		switch a.kind {
		case tupleKind:
			r.collectNames(r.units[a.unit()], r.units[a.unit()].code.Argument(a.itemList(), position, 0), false, found, budget)
		case objectKind:
			found.patterns = append(found.patterns, pattern{})
		}
	}
}

func (r *resolver) namesOf(u *unit, id facts.ID) reflectedNames { return r.namesIn(u, id, false) }

func (r *resolver) namesIn(u *unit, id facts.ID, items bool) (found reflectedNames) {
	budget := 300
	r.collectNames(u, id, items, &found, &budget)
	return found
}

// reflectedValue returns what getattr gives.
func (r *resolver) reflectedValue(u *unit, e facts.Expr) (result value) {
	receiver, given := valueOf(r, u, e.A), r.namesOf(u, facts.ID(e.B))
	for _, name := range given.literals {
		result = r.union(result, r.attribute(receiver, name.name).value)
	}
	if given.patterns != nil || given.params != nil {
		result = r.union(result, open)
	}
	return result
}

// matchingAttributes returns the attributes of a receiver whose names fit a pattern, as escapes.
func (r *resolver) matchingAttributes(receiver value, p pattern) refs {
	var list refList
	addClass := func(c *class) {
		for _, name := range c.memberNames() {
			if p.matches(r.texts[name]) && !pyname.IsDunder(r.texts[name]) {
				list.add(r, r.declaredRefs(c, name), facts.Escaping)
			}
		}
	}
	for a := range r.each(r.orOpen(receiver)) {
		switch a.kind {
		case instanceKind, classKind, superKind:
			c := r.classes[a.class()]
			// A loop that feeds itself with __subclasses__ leaves only the first class known.
			for _, related := range c.suppliers(a.flags&exact != 0 && (!r.areSubclassesListed(c) || !r.isOpen(receiver))) {
				addClass(related)
			}
			for _, made := range c.madeClasses() {
				if a.kind == instanceKind {
					addClass(made)
				}
			}
		case moduleKind:
			for _, name := range r.globalNames(r.places.items[a.place()].Module()) {
				if p.matches(name) {
					list.add(r, r.symbolsOnly(r.attribute(r.one(a), r.intern(name)).refs), facts.Escaping)
				}
			}
		case unknownKind, anyModuleKind:
			if p == (pattern{}) {
				continue // see reflectsBlindly
			}
			for _, name := range r.namesMatching(p) {
				list.add(r, r.unknownRef(map[kind]pseudoKind{unknownKind: anyMember, anyModuleKind: anyLoaded}[a.kind], name), facts.Escaping)
			}
		}
	}
	return list.set(r)
}

func (r *resolver) withoutMethods(set refs) refs {
	var list refList
	for target, how := range r.eachRef(set) {
		if target >= r.symbolCount() {
			continue
		}
		if _, defined := r.definition(target); defined.Type == facts.Variable {
			list = append(list, packRef(target, how))
		}
	}
	return list.set(r)
}
