package infer

import (
	"maps"
	"slices"

	"codemap/pkg/internal/python/facts"
)

// reflection is one place that reaches an attribute by a name in a string: getattr, hasattr, setattr, vars(x)[name] and the like.
type reflection struct {
	unit     *unit
	position int // in code.Uses
	expr     facts.Expr
	role     facts.Role
	names    reflectedNames
	reached
}

// reached is what a reflection may get at, for the names of its own module or of one caller.
type reached struct {
	refs refs
	// properties holds those that hasattr, setattr or delattr may run by a computed name.
	properties refs
	patterns   []pattern
}

// reflectionsIn returns the reflections of a module. They have reached nothing yet.
func (r *resolver) reflectionsIn(u *unit) (all []*reflection) {
	u.readContent()
	for position, use := range u.code.Uses {
		if use.Word != 0 || use.Role() == facts.CallsValue || use.Role().IsEscape() || u.code.Exprs[use.Expr].Op != facts.OpReflect {
			continue
		}
		expr := u.code.Exprs[use.Expr]
		if u.code.Exprs[expr.A].Op == facts.OpEnum && valueOf(r, u, expr.A) == empty {
			continue // an ordinary subscript
		}
		all = append(all, &reflection{unit: u, position: position, expr: expr, role: use.Role(), names: r.namesOf(u, facts.ID(expr.B))})
	}
	return all
}

// findReflections lists a module's reflections, and marks its helpers. Those are the functions that pass a parameter on to one:
//
//	def call(obj, name): getattr(obj, name)()
//	call(cart, "total")  # reaches Cart.total
func (r *resolver) findReflections(u *unit) {
	u.reflections = map[int]*reflection{}
	for _, site := range r.reflectionsIn(u) {
		u.reflections[site.position] = site
		for _, param := range site.names.params {
			r.raise(helperKey.of(u.functions[param.function].identity()))
		}
	}
}

// reflectionsThrough returns the reflections to which a function passes a name.
func (e *emitter) reflectionsThrough(f *function) []*reflection {
	return f.passesNamesTo.get(&e.tracker, func() (sites []*reflection) {
		if !e.isRaised(helperKey.of(f.identity())) {
			return nil
		}
		for _, site := range e.helperModules.get(&e.tracker, f.unit, func() []*reflection { return e.reflectionsIn(f.unit) }) {
			if slices.ContainsFunc(site.names.params, func(param nameParam) bool { return &f.unit.functions[param.function] == f }) {
				sites = append(sites, site)
			}
		}
		return sites
	})
}

// helperIsHandedOn is sent to a reflection instead of a parameter's position when its function is used as a value.
const helperIsHandedOn = -1

// reflectInModule finds what the names that are written in a module reach, through its own reflections and through any helper.
func (e *emitter) reflectInModule(u *unit) {
	for _, site := range u.reflectionsInOrder() {
		e.reflect(site, &site.reached, valueOf(e.resolver, u, site.expr.A), site.names, false)
	}
	for _, use := range u.code.Uses {
		switch expr := u.code.Exprs[use.Expr]; {
		case use.Role() == facts.Passes && use.Word != 0:
			e.eachCallee(valueOf(e.resolver, u, use.Expr), func(f *function, _ int) {
				for _, site := range e.reflectionsThrough(f) {
					e.tellReflection(site, helperIsHandedOn, reached{})
				}
			})
		case (use.Role() == facts.RunsText || use.Role() == facts.Formats) && expr.Op == facts.OpPattern && expr.A == 0 && expr.B == 0:
			e.raise(blindKey.only())
		}
	}
	for _, call := range u.code.Exprs {
		if call.Op != facts.OpCall {
			continue
		}
		e.eachCallee(valueOf(e.resolver, u, call.A), func(f *function, skipped int) {
			for _, site := range e.reflectionsThrough(f) {
				e.reflectInCall(site, f, skipped, arguments{u, facts.ID(call.B)})
			}
		})
	}
}

func (u *unit) reflectionsInOrder() []*reflection {
	return slices.SortedFunc(maps.Values(u.reflections), func(a, b *reflection) int { return a.position - b.position })
}

func (e *emitter) reflectInCall(site *reflection, f *function, skipped int, given arguments) {
	receiver := valueOf(e.resolver, site.unit, site.expr.A)
	if owner := site.unit.code.Exprs[site.expr.A]; owner.Op == facts.OpParam && &site.unit.functions[owner.A] == f {
		if position := int(owner.B - f.Params.Start); position >= skipped {
			receiver = valueOf(e.resolver, given.unit, given.forParam(f, position, skipped))
		}
	}
	for _, param := range site.names.params {
		if &site.unit.functions[param.function] != f {
			continue
		}
		passed := e.namesIn(given.unit, given.forParam(f, int(param.position-f.Params.Start), skipped), param.holdsNames)
		if passed.params != nil {
			passed.patterns = append(passed.patterns, pattern{})
		}
		var found reached
		e.reflect(site, &found, receiver, passed, true)
		e.tellReflection(site, int(param.position), found)
	}
}

func (r *resolver) tellReflection(site *reflection, filled int, found reached) {
	p := r.newPayload()
	p.number(site.position)
	p.number(filled)
	p.refs(found.refs)
	p.refs(found.properties)
	for _, each := range found.patterns {
		p.text(each.start)
		p.text(each.end)
	}
	r.contribute(reflectionKey.of(site.unit.identity), p.String())
}

// completeReflections adds what callers have found. A helper whose callers are not all seen may be given any name.
func (e *emitter) completeReflections(u *unit) {
	isFilled := map[[2]int]bool{}
	for _, payload := range e.contributed(reflectionKey.of(u.identity)) {
		p := e.readPayload(payload)
		site := u.reflections[p.number()]
		isFilled[[2]int{site.position, p.number()}] = true
		site.refs = e.bothRefs(site.refs, p.refs())
		for site.properties = e.bothRefs(site.properties, p.refs()); !p.isDone(); {
			site.patterns = append(site.patterns, pattern{p.text(), p.text()})
		}
	}
	e.takeSpellings(u, relateStage)
	for _, site := range u.reflectionsInOrder() {
		if isFilled[[2]int{site.position, helperIsHandedOn}] || slices.ContainsFunc(site.names.params, func(param nameParam) bool {
			return u.code.Params[param.position].Flags&facts.Parametrized == 0 && !isFilled[[2]int{site.position, int(param.position)}]
		}) {
			e.reflect(site, &site.reached, valueOf(e.resolver, u, site.expr.A), reflectedNames{patterns: []pattern{{}}}, false)
		}
	}
}

func (e *emitter) reflect(site *reflection, found *reached, receiver value, given reflectedNames, throughHelper bool) {
	for _, name := range given.literals {
		named := spelling{e.relabeled(e.attribute(receiver, name.name).refs, facts.ByString), facts.NamesInString, throughHelper && site.role == facts.Reflects}
		if found.refs = e.bothRefs(found.refs, named.refs); site.role == facts.Mocks {
			named.role = facts.Mocks
		}
		e.addSpelling(name.unit, name.use, named)
	}
	for _, p := range given.patterns {
		if objects := e.onlyKind(receiver, instanceKind); site.role == facts.Probes && objects != empty {
			properties, _ := e.splitProperties(e.matchingAttributes(objects, p))
			found.properties = e.bothRefs(found.properties, properties)
		}
		if site.role == facts.Reflects {
			found.refs, found.patterns = e.bothRefs(found.refs, e.reachedByPattern(receiver, p)), append(found.patterns, p)
		}
	}
	if site.unit.code.Exprs[site.expr.A].Op == facts.OpEnum {
		found.refs = e.withoutMethods(found.refs) // a subscript finds only members
	}
}

type patternKey struct {
	receiver value
	pattern  pattern
}

func (e *emitter) reachedByPattern(receiver value, p pattern) refs {
	if p == (pattern{}) && e.has(e.orOpen(receiver), func(a atom) bool { return a.kind == unknownKind || a.kind == anyModuleKind }) {
		e.raise(blindKey.only())
	}
	return e.patterns.get(&e.tracker, patternKey{receiver, p}, func() refs {
		if p == (pattern{}) {
			return e.matchingAttributes(receiver, p)
		}
		return e.relabeled(e.matchingAttributes(receiver, p), facts.ByPattern)
	})
}

// reflectsBlindly reports whether some getattr knows neither its receiver nor its name.
func (e *emitter) reflectsBlindly() bool {
	return e.isBlind.get(&e.tracker, func() bool { return e.isRaised(blindKey.only()) })
}
