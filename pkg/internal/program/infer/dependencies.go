package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// dependencies is about the parameters that a framework fills by calling something:
//
//	def orders(user=Depends(current_user)): ...
type dependencies struct {
	overriders []*unit // the modules that mention dependency_overrides
	overrides  tracked[[]dependencyOverride]
}

// dependent is a parameter with one of its dependencies.
type dependent struct {
	function *function
	position int      // among its parameters
	written  facts.ID // the default or annotation that declares it
	callee   source
}

// dependencyOverride is an entry of an app's dependency_overrides.
type dependencyOverride struct{ replaced, by source }

func (r *resolver) findOverriders() {
	for _, u := range r.units {
		if r.importsAny(frameworks.DependencyPackage) && u.mentions(frameworks.DependencyOverrides) {
			r.dispatch.dependencies.overriders = append(r.dispatch.dependencies.overriders, u)
		}
	}
}

func (r *resolver) dependencyOverrides() []dependencyOverride {
	return r.dispatch.dependencies.overrides.get(&r.tracker, func() (all []dependencyOverride) {
		r.read(overridersKey.only())
		for _, u := range r.dispatch.dependencies.overriders {
			for use := range u.usesNamed(frameworks.DependencyOverrides) {
				all = append(all, r.overridesAt(use)...)
			}
		}
		return all
	})
}

// dependentsIn returns the parameters of a module that have dependencies.
func (r *resolver) dependentsIn(u *unit) (all []dependent) {
	if r.importsAny(frameworks.DependencyPackage) {
		for f := range u.eachFunction {
			all = append(all, r.dependentsOf(f)...)
		}
	}
	return all
}

func (r *resolver) dependentsOf(f *function) (all []dependent) {
	for i, param := range f.params() {
		r.eachDependency(f.unit, param.Hint, param.Annotation, func(written facts.ID, callee source) {
			all = append(all, dependent{f, i, written, callee})
		})
	}
	return all
}

// eachDependency visits what a default and an annotation declare. A marker without an argument means the annotated class.
func (r *resolver) eachDependency(u *unit, initial, annotation facts.ID, visit func(written facts.ID, callee source)) {
	declared := source{unit: u}
	if e := u.code.Exprs[annotation]; e.Op == facts.OpInstance {
		declared.id = facts.ID(e.A)
	}
	markers := func(written facts.ID, given, class source) {
		if given.unit.isBuiltinLiteral(given.id) {
			return
		}
		for _, marker := range r.sourcesOf(given) {
			if !r.isCallOf(marker, frameworks.DependencyMarkers...) {
				continue
			}
			if callee := marker.argument(frameworks.Dependency); !callee.isAbsent() {
				visit(written, callee)
			} else {
				visit(written, class)
			}
		}
	}
	markers(initial, source{unit: u, id: initial}, declared)
	const maxNesting = 4 // of aliases that add extras to each other
	types := []source{declared}
	for i := 0; i < len(types) && i < maxNesting && !types[i].isAbsent(); i++ {
		for _, form := range r.sourcesOf(types[i]) {
			if form.expr().Op != facts.OpSubscript || form.part(form.expr().B).expr().Op != facts.OpForward {
				continue
			}
			arguments := form.part(form.expr().B).expr() // see lower.typeArguments
			for extra := range form.unit.code.Items(facts.ID(arguments.B)) {
				written := declared.id
				if form.unit == u && form.id == declared.id {
					written = extra
				}
				markers(written, form.part(uint32(extra)), form.part(arguments.A))
			}
			types = append(types, form.part(arguments.A))
		}
	}
}

func (u *unit) isBuiltinLiteral(id facts.ID) bool { return u.code.Exprs[id].Op <= facts.OpPattern }

// overridesAt returns the entries that a use of dependency_overrides adds.
func (r *resolver) overridesAt(use placedUse) (all []dependencyOverride) {
	code, table := use.unit.code, source{unit: use.unit, id: use.Expr}
	const reach = 64
	for at := use.position + 1; at < min(use.position+reach, len(code.Uses)) && use.Role() == facts.AddsItems; at++ {
		switch later := table.part(uint32(code.Uses[at].Expr)); {
		case later.expr().Op == facts.OpStore && facts.ID(later.expr().A) == table.id:
			// The uses of "table[key] = value" end with the key, the call of __setitem__ and the store.
			return []dependencyOverride{{table.part(uint32(code.Uses[at-2].Expr)), table.part(later.expr().B)}}
		case at == use.position+1 && later.isCall():
			if object, _ := later.method(); object.id == table.id {
				return r.entriesOf(later.argument(frameworks.Argument{}))
			}
		}
	}
	for _, stored := range code.Stores {
		if use.Role() == facts.Writes && stored.Word == use.Word && stored.Receiver == facts.ID(table.expr().A) {
			all = append(all, r.entriesOf(table.part(uint32(stored.Value)))...)
		}
	}
	return all
}

// entriesOf pairs the keys and values of a dictionary that is written out.
func (r *resolver) entriesOf(table source) (all []dependencyOverride) {
	for _, mapping := range r.sourcesOf(table) {
		if mapping.expr().Op != facts.OpDict {
			continue
		}
		mapping.unit.readContent()
		keys, values := mapping.part(mapping.expr().A).alternatives(), mapping.part(mapping.expr().B).alternatives()
		for _, entry := range mapping.unit.code.Exprs {
			if entry.Op == facts.OpAddition && slices.Contains(keys, facts.ID(entry.A)) && slices.Contains(values, facts.ID(entry.B)) {
				all = append(all, dependencyOverride{mapping.part(entry.A), mapping.part(entry.B)})
			}
		}
	}
	return all
}

// alternatives returns the expressions that a chain of facts.OpEither joins.
func (s source) alternatives() []facts.ID {
	if e := s.expr(); e.Op == facts.OpEither {
		return append(s.part(e.A).alternatives(), s.part(e.B).alternatives()...)
	}
	return []facts.ID{s.id}
}

// replacements returns what tests may have the framework call in the place of a dependency.
func (r *resolver) replacements(callee value) (found value) {
	for _, override := range r.dependencyOverrides() {
		if replaced := r.projectPart(r.valueAt(override.replaced)); replaced != empty && replaced == r.projectPart(callee) {
			found = r.union(found, r.projectPart(r.valueAt(override.by)))
		}
	}
	return found
}

// addDependencyHints gives each parameter the result of its dependency.
func (r *resolver) addDependencyHints(u *unit) {
	for _, d := range r.dependentsIn(u) {
		callee := r.valueAt(d.callee)
		given := r.union(r.mapAtoms(callee, r.dependencyResult), r.mapAtoms(r.replacements(callee), r.dependencyResult))
		r.addHint(d.function.hintKey(d.function.params()[d.position]), given)
	}
}

// dependencyResult returns what the framework makes of a call: it awaits a coroutine, and takes what a generator yields.
func (r *resolver) dependencyResult(callee atom) value {
	switch callee.kind {
	case classKind:
		return r.constructed(callee)
	case instanceKind:
		return r.mapAtoms(r.onlyKind(r.special(r.one(callee), r.call).value, functionKind), r.dependencyResult)
	case functionKind:
		f, result := r.functions[callee.function()], r.result(callee, arguments{})
		switch {
		case f.Yields != facts.Nothing:
			return r.union(r.iterate(result), valueOf(r, f.unit, f.yields()))
		case f.Flags&facts.Async != 0:
			return r.awaited(result)
		}
		return result
	}
	return empty
}

// findDependencyCalls makes each function a caller of its dependencies.
func (e *emitter) findDependencyCalls(u *unit) {
	if !e.importsAny(frameworks.DependencyPackage) {
		return
	}
	for _, d := range e.dependentsIn(u) {
		if site, ok := d.function.headerSite(d.written, false); ok {
			e.addFrameworkCall(site, e.dependencyRun(d.callee))
		}
	}
	for c := range u.ownClasses {
		for _, name := range c.memberNames() {
			e.addFieldDependencies(c, name)
		}
	}
	e.findRouteDependencies(u)
}

// addFieldDependencies handles a field that is a parameter of a generated constructor. The class is the caller.
func (e *emitter) addFieldDependencies(c *class, name word) {
	field := c.member(name)[0]
	if field.Annotation == facts.Nothing || field.Flags&facts.OnSelf != 0 || field.unit != c.unit || c.Symbol == facts.NoSymbol {
		return
	}
	e.eachDependency(c.unit, field.Value, field.Annotation, func(_ facts.ID, callee source) {
		for symbol := range e.eachRef(e.symbolsOnly(e.declaredRefs(c, name))) {
			_, defined := e.definition(symbol)
			e.addFrameworkCall(Site{Module: int32(c.unit.ID), Owner: c.Symbol, InBody: true, Line: int32(defined.StartLine), Column: 1}, e.dependencyRun(callee))
		}
	})
}

func (e *emitter) dependencyRun(callee source) refs {
	v := e.valueAt(callee)
	return e.bothRefs(e.runBy(v, facts.ByFramework), e.runBy(e.replacements(v), facts.Possibly))
}

// listedDependencies returns what the argument "dependencies" of a call runs.
func (e *emitter) listedDependencies(call source) (found refs) {
	for _, marker := range e.itemsOf(call.argument(frameworks.Dependencies)) {
		if e.isCallOf(marker, frameworks.DependencyMarkers...) {
			found = e.bothRefs(found, e.dependencyRun(marker.argument(frameworks.Dependency)))
		}
	}
	return found
}

func (e *emitter) findIncludes(u *unit) {
	if e.importsAny(frameworks.DependencyPackage) && u.mentions(frameworks.IncludesHolder) {
		e.enlist(routerModulesKey)
	}
}

// includesByRouter returns the calls that include each router.
func (e *emitter) includesByRouter() map[source][]source {
	return e.includes.get(&e.tracker, func() (includes map[source][]source) {
		for _, u := range e.enlisted(routerModulesKey) {
			for call := range u.callsNamed(frameworks.IncludesHolder) {
				for _, router := range e.sourcesOf(call.argument(frameworks.IncludedHolder)) {
					put(&includes, router, append(includes[router], call.source))
				}
			}
		}
		return includes
	})
}

// findRouteDependencies handles the dependencies that a route gets from its decorator, its router, and whatever includes that router.
func (e *emitter) findRouteDependencies(u *unit) {

	known := map[source]refs{}
	var inherited func(call source) refs
	inherited = func(call source) refs {
		object, _ := call.method()
		found := e.listedDependencies(call)
		for _, router := range e.sourcesOf(object) {
			if _, isKnown := known[router]; !isKnown && e.isCallOf(router, frameworks.DependencyHolders...) {
				known[router] = e.listedDependencies(router) // first, in case routers include each other
				for _, include := range e.includesByRouter()[router] {
					known[router] = e.bothRefs(known[router], inherited(include))
				}
			}
			found = e.bothRefs(found, known[router])
		}
		return found
	}
	add := func(f *function, call source, written facts.ID) {
		if site, ok := f.headerSite(written, true); ok {
			e.addFrameworkCall(site, inherited(call))
		}
	}
	for f := range u.eachFunction {
		for decorator := range f.decorators() {
			if _, name := decorator.method(); slices.Contains(frameworks.DependentRouteDecorators, name) {
				add(f, decorator, decorator.id)
			}
		}
	}
	for call := range u.callsNamed(frameworks.DependentRouteAdders...) {
		for a := range e.each(e.onlyKind(e.valueAt(call.argument(frameworks.DependentEndpoint)), functionKind)) {
			add(e.functions[a.function()], call.source, facts.Anything)
		}
	}
}
