package infer

import (
	"maps"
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
	case e.Op == facts.OpGlobal && u.globals[u.words[e.A]] != facts.Nothing && r.byWord[u.words[e.A]].stores == nil:
		next(uint32(u.globals[u.words[e.A]]), items)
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

// matchingAttributes returns the attributes of a receiver whose names fit a pattern, labelled with how.
func (r *resolver) matchingAttributes(receiver value, p pattern, how facts.How) refs {
	var list refList
	addClass := func(c *class) {
		for _, name := range c.names {
			if p.matches(r.texts[name]) && !pyname.IsDunder(r.texts[name]) {
				list.add(r, r.declaredRefs(c, name), how)
			}
		}
	}
	for a := range r.each(r.orOpen(receiver)) {
		switch a.kind {
		case instanceKind, classKind, superKind:
			c := r.classes[a.class()]
			// A loop that feeds itself with __subclasses__ leaves only the first class known.
			for _, related := range c.suppliers(a.flags&exact != 0 && (!c.subclassesListed || !r.isOpen(receiver))) {
				addClass(related)
			}
			for _, made := range c.made {
				if a.kind == instanceKind {
					addClass(made)
				}
			}
		case moduleKind:
			for _, name := range r.globalNames(r.places.items[a.place()].Module()) {
				if p.matches(name) {
					list.add(r, r.symbolsOnly(r.attribute(r.one(a), r.intern(name)).refs), how)
				}
			}
		case unknownKind, anyModuleKind:
			if p == (pattern{}) {
				r.reflectsBlindly = true
				continue
			}
			for _, name := range r.symbolNames {
				if p.matches(r.texts[name]) {
					list.add(r, r.unknownRef(map[kind]pseudoKind{unknownKind: anyMember, anyModuleKind: anyLoaded}[a.kind], name), how)
				}
			}
		}
	}
	return list.set(r)
}

// spelling is what a string literal names once it reaches a reflection.
type spelling struct {
	refs refs
	role facts.Role
	// calls is set if the string is passed to a helper that calls getattr. The code that passes it then counts as a caller.
	calls bool
}

// reflection is one place that reaches an attribute by a name in a string: getattr, hasattr, setattr, vars(x)[name] and the like.
type reflection struct {
	unit *unit
	expr facts.Expr
	role facts.Role
	refs refs
	// properties holds those that hasattr, setattr or delattr may run by a computed name.
	properties refs
	// unfilled has an entry for each parameter that supplies the name. It is true until a call is seen to fill it.
	unfilled map[nameParam]bool
	params   []nameParam // the same, in order
	// isHandedOn is set if its function is used as a value, and so may be given any name.
	isHandedOn bool
}

// reflectAll finds what each reflection reaches, and what each string that it is given names.
func (e *emitter) reflectAll() {
	helpers := map[*function][]*reflection{}
	var all []*reflection
	for _, u := range e.units {
		for position, use := range u.code.Uses {
			if use.Word != 0 || use.Role() == facts.CallsValue || use.Role().IsEscape() || u.code.Exprs[use.Expr].Op != facts.OpReflect {
				continue
			}
			if owner := u.code.Exprs[use.Expr].A; u.code.Exprs[owner].Op == facts.OpEnum && valueOf(e.resolver, u, owner) == empty {
				continue // an ordinary subscript
			}
			site := &reflection{unit: u, expr: u.code.Exprs[use.Expr], role: use.Role(), unfilled: map[nameParam]bool{}}
			given := e.namesOf(u, facts.ID(site.expr.B))
			e.reflect(site, valueOf(e.resolver, u, site.expr.A), given, false)
			for _, param := range given.params {
				f := &u.functions[param.function]
				site.unfilled[param], helpers[f] = u.code.Params[param.position].Flags&facts.Parametrized == 0, append(helpers[f], site)
			}
			site.params = given.params
			e.reflections[usePosition{u, position}], all = site, append(all, site)
		}
	}
	if len(helpers) > 0 {
		e.reflectThroughHelpers(helpers)
	}
	for _, site := range all {
		if site.isHandedOn || slices.Contains(slices.Collect(maps.Values(site.unfilled)), true) {
			e.reflect(site, valueOf(e.resolver, site.unit, site.expr.A), reflectedNames{patterns: []pattern{{}}}, false)
		}
	}
}

func (e *emitter) reflect(site *reflection, receiver value, given reflectedNames, throughHelper bool) {
	for _, name := range given.literals {
		found := e.relabeled(e.attribute(receiver, name.name).refs, facts.ByString)
		site.refs = e.bothRefs(site.refs, found)
		if name.unit.spelled == nil {
			name.unit.spelled = map[uint32]spelling{}
		}
		known := name.unit.spelled[name.use]
		known.refs, known.calls = e.bothRefs(known.refs, found), known.calls || throughHelper && site.role == facts.Reflects
		if known.role = facts.NamesInString; site.role == facts.Mocks {
			known.role = facts.Mocks
		}
		name.unit.spelled[name.use] = known
	}
	for _, p := range given.patterns {
		if site.role == facts.Probes && e.traits[receiver].hasProjectAtom {
			objects := e.onlyKind(receiver, instanceKind)
			if objects != empty {
				properties, _ := e.splitProperties(e.matchingAttributes(objects, p, facts.Escaping))
				site.properties = e.bothRefs(site.properties, properties)
			}
		}
		key := patternKey{receiver, p}
		if _, known := e.patterns[key]; !known && site.role == facts.Reflects {
			if e.patterns[key] = e.matchingAttributes(receiver, p, facts.Escaping); p != (pattern{}) {
				e.patterns[key] = e.relabeled(e.patterns[key], facts.ByPattern)
			}
		}
		if site.role == facts.Reflects {
			site.refs = e.bothRefs(site.refs, e.patterns[key])
		}
	}
	if site.unit.code.Exprs[site.expr.A].Op == facts.OpEnum {
		site.refs = e.withoutMethods(site.refs) // a subscript finds only members
	}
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

type patternKey struct {
	receiver value
	pattern  pattern
}

// reflectThroughHelpers follows names through helpers, which are the functions that pass a parameter on to a reflection:
//
//	def call(obj, name): getattr(obj, name)()
//	call(cart, "total")  # reaches Cart.total
func (e *emitter) reflectThroughHelpers(helpers map[*function][]*reflection) {
	names := make([]bool, len(e.texts))
	for f := range helpers {
		names[f.unit.words[f.Word]] = true
	}
	for _, u := range e.units {
		for _, use := range u.code.Uses {
			if use.Role() == facts.Passes && use.Word != 0 && names[u.words[use.Word]] {
				e.eachCallee(valueOf(e.resolver, u, use.Expr), func(f *function, _ int) {
					for _, site := range helpers[f] {
						site.isHandedOn = true
					}
				})
			}
		}
		for _, call := range u.code.Exprs {
			if call.Op != facts.OpCall {
				continue
			}
			given := arguments{u, facts.ID(call.B)}
			e.eachCallee(valueOf(e.resolver, u, call.A), func(f *function, skipped int) {
				for _, site := range helpers[f] {
					e.reflectInCall(site, f, skipped, given)
				}
			})
		}
	}
}

func (e *emitter) reflectInCall(site *reflection, f *function, skipped int, given arguments) {
	receiver := valueOf(e.resolver, site.unit, site.expr.A)
	if owner := site.unit.code.Exprs[site.expr.A]; owner.Op == facts.OpParam && &site.unit.functions[owner.A] == f {
		if position := int(owner.B - f.Params.Start); position >= skipped {
			receiver = valueOf(e.resolver, given.unit, given.forParam(f, position, skipped))
		}
	}
	for _, param := range site.params {
		if &site.unit.functions[param.function] == f {
			passed := e.namesIn(given.unit, given.forParam(f, int(param.position-f.Params.Start), skipped), param.holdsNames)
			if site.unfilled[param] = false; passed.params != nil {
				passed.patterns = append(passed.patterns, pattern{})
			}
			e.reflect(site, receiver, passed, true)
		}
	}
}
