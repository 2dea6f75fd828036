package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// viewClassOf returns the class of a call of as_view whose keywords set attributes. Flask's takes a name first, and gives the rest to the constructor.
func viewClassOf(call source) (view source, ok bool) {
	view, name := call.method()
	if name != frameworks.AsView || !call.isCall() {
		return view, false
	}
	_, isNamed := call.unit.writtenText(call.argument(frameworks.Argument{}).id)
	return view, !isNamed
}

// eachViewOption visits the keywords of as_view as assignments to the class's attributes, so that their values are followed.
func (u *unit) eachViewOption(visit func(name word, s store)) {
	if !u.mentions(frameworks.AsView) {
		return
	}
	for call := range u.callsWithArguments {
		view, ok := viewClassOf(source{unit: u, id: call.id})
		if !ok {
			continue
		}
		for argument := range u.code.Items(facts.ID(call.expr().B)) {
			if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword && e.A != 0 {
				visit(u.words[e.A], store{u, view.id, facts.ID(e.B)})
			}
		}
	}
}

// findViewUses finds the keywords and strings that name the members of class-based views.
func (e *emitter) findViewUses(u *unit) {
	if !e.importsAny(frameworks.SettingsPackage, frameworks.RestPackage) {
		return
	}
	for call := range u.callsNamed(frameworks.AsView) {
		if view, ok := viewClassOf(call.source); ok {
			e.addViewOptions(call, e.valueAt(view), nil)
			e.addMappedActions(call.source, e.valueAt(view))
		}
	}
	for c := range u.ownClasses {
		for id := range c.unit.code.Items(c.Decorators) {
			if decorator := (source{unit: c.unit, id: id}); e.isCallOf(decorator, frameworks.MethodDecorator) {
				e.spellMembers(decorator.argument(frameworks.DecoratedMethod), e.one(classAtom(c.id, exact)), true)
			}
		}
	}
	if e.importsAny(frameworks.RestPackage) {
		e.findActionUses(u)
	}
}

// addViewOptions makes each keyword of a call, other than its own, a write of a view's attribute.
func (e *emitter) addViewOptions(call placedCall, view value, own []string) {
	u := call.unit
	for _, position := range e.keywordUses(u)[call.id] {
		if name := u.words[u.code.Uses[position].Word]; !slices.Contains(own, e.texts[name]) {
			found := e.attribute(view, name).refs
			if !e.isOpen(e.orOpen(view)) {
				found = e.symbolsOnly(found)
			}
			e.addDispatch(u.siteOfUse(position), name, found)
		}
	}
	for id := range u.code.Items(facts.ID(call.expr().B)) {
		if spread := u.code.Exprs[id]; spread.Op == facts.OpKeyword && spread.A == 0 {
			for _, key := range e.keysOf(call.part(spread.B)) {
				e.spellMembers(key, view, false)
			}
		}
	}
}

// keywordUses returns the positions of the keywords of each of a module's calls.
func (r *resolver) keywordUses(u *unit) map[facts.ID][]int {
	if r.dispatch.keywordUses[u] == nil {
		found := map[facts.ID][]int{}
		for position, use := range u.code.Uses {
			if e := u.code.Exprs[use.Expr]; e.Op == facts.OpField {
				found[facts.ID(e.A)] = append(found[facts.ID(e.A)], position)
			}
		}
		put(&r.dispatch.keywordUses, u, found)
	}
	return r.dispatch.keywordUses[u]
}

// addMappedActions handles as_view({"get": "ping"}).
func (e *emitter) addMappedActions(call source, view value) {
	for _, mapping := range e.sourcesOf(call.argument(frameworks.ViewActions)) {
		if mapping.expr().Op == facts.OpDict {
			e.spellMembers(mapping.part(mapping.expr().B), view, true)
		}
	}
}

// spellMembers makes the strings that an expression may be name members of a class. With passes, the framework takes those as values.
func (r *resolver) spellMembers(names source, owner value, passes bool) {
	for _, s := range r.sourcesOf(names) {
		text := s.expr()
		if text.Op != facts.OpString {
			continue
		}
		found := r.attribute(owner, s.unit.words[text.A]).refs
		if !r.isOpen(r.orOpen(owner)) {
			found = r.relabeled(r.symbolsOnly(found), facts.ByString)
		}
		if found == 0 {
			continue
		}
		r.addSpelling(s.unit, text.B, spelling{refs: found, role: facts.NamesInString})
		if site := s.unit.siteOfUse(int(text.B)); passes {
			site.Role = facts.Passes
			r.addDispatch(site, 0, found)
		}
	}
}
