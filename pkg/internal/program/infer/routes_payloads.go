package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// findPayloads lets the attributes escape of the objects that a framework makes from a request, or turns into a response.
// Their names are the keys that clients send and get.
func (e *emitter) findPayloads(u *unit) {
	if !e.importsAny(frameworks.DependencyPackage, frameworks.FlaskPackage) {
		return
	}

	for f := range u.eachFunction {
		for decorator := range f.decorators() {
			if _, name := decorator.method(); decorator.isCall() && slices.Contains(frameworks.RouteDecorators, name) {
				if site, ok := f.headerSite(decorator.id, true); ok {
					e.addRoutePayloads(f, placedCall{decorator, site})
				}
			}
		}
	}
	for call := range u.callsNamed(frameworks.DependentRouteAdders...) {
		for a := range e.each(e.onlyKind(e.valueAt(call.argument(frameworks.DependentEndpoint)), functionKind)) {
			e.addRoutePayloads(e.functions[a.function()], call)
		}
	}
	for _, d := range e.dependentsIn(u) {
		site, ok := d.function.headerSite(d.written, false)
		if !ok {
			continue
		}
		for a := range e.each(e.onlyKind(e.valueAt(d.callee), classKind)) {
			e.handOverFields(site, e.classes[a.class()])
		}
		e.eachCallee(e.valueAt(d.callee), func(f *function, _ int) { e.addRequest(site, f) })
	}
	for call := range u.callsNamed(frameworks.MakesJSON) {
		for id := range call.unit.code.Items(facts.ID(call.expr().B)) {
			if keyword := call.unit.code.Exprs[id]; keyword.Op == facts.OpKeyword {
				id = facts.ID(keyword.B)
			}
			e.handOverFields(call.site, e.classesWithin(valueOf(e.resolver, call.unit, id))...)
		}
	}
}

func (e *emitter) addRoutePayloads(f *function, route placedCall) {
	router, _ := route.method()
	budget := originBudget
	library := firstPart(e.origin(router.unit, router.id, &budget))
	returned := e.union(e.returned(f), valueOf(e.resolver, f.unit, f.returns()))
	switch isUnknown := library == "" && e.onlyKind(e.valueAt(route.callee()), functionKind) == empty; {
	case library == frameworks.DependencyPackage, isUnknown && e.importsAny(frameworks.DependencyPackage):
		e.addRequest(route.site, f)
		model := e.declaredResult(f)
		if given := route.argument(frameworks.ResponseModel); given.id > facts.NoneValue {
			model = e.instanceOf(e.valueAt(given), nil)
		}
		e.addResponse(route.site, e.classesWithin(e.union(returned, valueOf(e.resolver, f.unit, f.yields()))), e.classesWithin(model))
	case library == frameworks.FlaskPackage, isUnknown:
		e.handOverFields(route.site, e.classesWithin(returned)...)
	}
}

// addRequest handles the dataclasses that FastAPI builds for the parameters that no dependency fills.
func (e *emitter) addRequest(site Site, f *function) {
	injected := e.dependentsOf(f)
	for i, param := range f.params() {
		if !slices.ContainsFunc(injected, func(d dependent) bool { return d.position == i }) {
			e.handOverFields(site, e.classesWithin(valueOf(e.resolver, f.unit, param.Annotation))...)
		}
	}
}

// addResponse handles what a FastAPI route returns. All the data of a plain object is sent. Of any object, the response's model reads its own fields.
func (e *emitter) addResponse(site Site, returned, models []*class) {
	isModel, isField := map[*class]bool{}, map[word]bool{}
	for _, model := range models {
		for _, base := range model.mro {
			isModel[base] = true
			for _, name := range base.memberNames() {
				isField[name] = isField[name] || base.member(name)[0].isField()
			}
		}
	}
	e.handOverFields(site, models...)
	for _, c := range returned {
		e.addHandOver(site, e.membersWhere(c, func(owner *class, name word) bool {
			return isField[name] && !isModel[owner] || len(c.outside) == 0 && holdsData(owner, name)
		}))
	}
}

// holdsData reports whether a class's instances keep a member in their own namespace.
func holdsData(c *class, name word) bool {
	return slices.ContainsFunc(c.member(name), func(d declaration) bool { return d.isField() || d.Flags&facts.OnSelf != 0 })
}

// handOverFields lets the fields escape of the dataclasses among some classes, except those that a dependency fills.
func (e *emitter) handOverFields(site Site, classes ...*class) {
	for _, c := range classes {
		e.addHandOver(site, e.membersWhere(c, func(owner *class, name word) bool {
			field := owner.member(name)[0]
			isData := owner.Flags&facts.Dataclass != 0 && len(owner.outside) == 0 && field.isField()
			if isData {
				e.eachDependency(field.unit, field.Value, field.Annotation, func(facts.ID, source) { isData = false })
			}
			return isData
		}))
	}
}

// classesWithin returns the classes of the objects that a value is or holds, and of those in their attributes.
func (r *resolver) classesWithin(v value) (found []*class) {
	const maxClasses = 64
	add := func(v value) {
		for _, id := range r.held(v, false) {
			if a := r.atoms[id]; a.kind == instanceKind && len(found) < maxClasses && !slices.Contains(found, r.classes[a.class()]) {
				found = append(found, r.classes[a.class()])
			}
		}
	}
	add(v)
	for i := 0; i < len(found); i++ {
		for _, owner := range found[i].mro {
			for _, name := range owner.memberNames() {
				if holdsData(owner, name) && !pyname.IsDunder(r.texts[name]) {
					add(r.attribute(r.one(instanceAtom(found[i].id, exact)), name).value)
				}
			}
		}
	}
	return found
}
