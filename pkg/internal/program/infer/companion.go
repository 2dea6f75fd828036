package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// findInCompanion notes the names in a class that is written for a model: a form, a serializer, a filter set, an admin class or a view.
func (r *resolver) findInCompanion(c *class) {
	options := r.optionsOf(c)
	rows := r.union(r.contributedValue(adminKey.of(c.identity)), r.rowsOfOption(r.classVariable(options, frameworks.ModelOption)))
	family := companionOf(c)
	if family == nil && (rows == empty || options == nil) {
		return
	} else if family == nil {
		family = &frameworks.Companions[len(frameworks.Companions)-1]
	}
	if family.Options == nil {
		rows = r.union(rows, r.union(r.rowsOfOption(r.classVariable(c, frameworks.ModelOption)), r.rowsOfOption(r.classVariable(c, frameworks.QuerySetOption))))
	}
	s := search{rows: r.orOpen(rows), holder: c}
	r.findInOptions(options, family.Options, s)
	r.findInOptions(c, family.Variables, s)
	for _, base := range c.mro {
		for _, name := range base.memberNames() {
			r.findInMember(base, name, family, s, rows != empty)
		}
	}
}

func companionOf(c *class) *frameworks.Companion {
	for _, base := range c.outside {
		if family := frameworks.CompanionOf(base); family != nil {
			return family
		}
	}
	return nil
}

// rowsOfOption returns the instances of the model that an option gives as a class or a queryset, or empty if it is not set.
func (r *resolver) rowsOfOption(w written) value {
	if w.isMissing() || w.id == facts.NoneValue {
		return empty
	}
	return r.union(r.modelRows(w.value(r)), r.queriedRows(w.value(r)))
}

// findAdminModels notes the rows that a module registers classes for, by @register(Book) or by site.register(Book, BookAdmin).
func (r *resolver) findAdminModels(u *unit) {
	isRegistration := func(call written) bool {
		_, method := call.method()
		return method == frameworks.AdminRegistration ||
			slices.ContainsFunc(r.libraryCallees(call), func(name string) bool { return pyname.Last(name) == frameworks.AdminRegistration })
	}
	add := func(c *class, models value) {
		listed := r.iterate(r.union(r.onlyKind(models, tupleKind), r.onlyKind(models, objectKind)))
		if r.has(models, func(a atom) bool { return a.kind == tupleKind || a.kind == objectKind }) {
			models = listed
		}
		r.contributeAtoms(adminKey.of(c.identity), r.modelRows(models))
	}
	for c := range u.ownClasses {
		for id := range c.unit.code.Items(c.Decorators) {
			if call := (written{c.unit, id}); call.expr().Op == facts.OpCall && isRegistration(call) {
				for keyword, argument := range call.arguments().each {
					if keyword == "" {
						add(c, argument.value(r))
					}
				}
			}
		}
	}
	for call := range u.callsWithArguments {
		if _, method := call.method(); method == frameworks.AdminRegistration {
			for a := range r.each(r.onlyKind(call.arguments().written(1, frameworks.AdminKeyword).value(r), classKind)) {
				add(r.classes[a.class()], call.arguments().written(0, "").value(r))
			}
		}
	}

}

// isCompanionField reports whether a member of a form or the like is assigned a call in its body, as fields are.
func (r *resolver) isCompanionField(c *class, name word) bool {
	_, _, isCall := r.declaredCall(c.member(name)[0])
	return isCall
}

// standsForMember reports whether a companion's field gets its value from the model's member of the same name.
func (r *resolver) standsForMember(c *class, name word) bool {
	_, given, _ := r.declaredCall(c.member(name)[0])
	return !r.isMethodField(c, name) && given.written(-1, frameworks.SourceKeyword).isMissing() && given.written(-1, frameworks.FilteredKeyword).isMissing()
}

func (r *resolver) isMethodField(c *class, name word) bool {
	callee, _, _ := r.declaredCall(c.member(name)[0])
	return r.has(callee, func(a atom) bool {
		return a.kind == outsideKind && pyname.Last(r.texts[a.outsideName()]) == frameworks.MethodField
	})
}

// findInMember handles one member that a companion has or inherits from base.
func (r *resolver) findInMember(base *class, name word, family *frameworks.Companion, s search, hasModel bool) {
	d := base.member(name)[0]
	if e := d.unit.code.Exprs[d.Value]; e.Op == facts.OpFunction {
		for id := range d.unit.code.Items(d.unit.functions[e.A].Decorators) {
			if call := (written{d.unit, id}); call.expr().Op == facts.OpCall {
				for _, decorator := range r.libraryCallees(call) {
					if naming := frameworks.DecoratorNaming(decorator); naming != nil {
						r.findInArguments(call.arguments(), naming, s)
					}
				}
			}
		}
		if field, isHook := strings.CutPrefix(r.texts[name], family.HookPrefix); isHook && family.HookPrefix != "" {
			r.noteDefinition(base, name, r.checkedFields(r.intern(field), s, hasModel))
		}
		return
	}
	_, given, isField := r.declaredCall(d)
	if isAnyClass := family.Packages == nil; !isField && (!isAnyClass || d.Flags&facts.OnSelf != 0) || family.Options == nil {
		return
	}
	if r.isMethodField(base, name) {
		r.findFieldMethod(base, name, given, s)
		return
	}
	r.findInArguments(given, &family.FieldNaming, s)
	if hasModel && r.standsForMember(base, name) {
		// To rename the model's field, this one needs either the new name or an argument with it.
		r.noteDefinition(base, name, r.relabeled(r.lookupStep(s.rows, name).refs, facts.Possibly))
	}
}

// checkedFields returns the fields that a method such as clean_title is for.
func (r *resolver) checkedFields(field word, s search, hasModel bool) (named refs) {
	if hasModel {
		named = r.lookupStep(s.rows, field).refs
	}
	own := s.holder.definer(field)
	switch {
	case own == nil || !r.isCompanionField(own, field):
		return named
	case r.standsForMember(own, field):
		return r.bothRefs(r.relabeled(named, facts.Possibly), r.memberRefs(own, field, facts.ByString))
	}
	return r.memberRefs(own, field, facts.ByString)
}

// findFieldMethod ties a field to the method that computes it.
func (r *resolver) findFieldMethod(base *class, name word, given arguments, s search) {
	if named := given.written(0, frameworks.MethodKeyword); !named.isMissing() {
		r.findNames(named, s.as(frameworks.OwnMember))
		return
	}
	method, d := r.intern(frameworks.MethodPrefix+r.texts[name]), base.member(name)[0]
	for _, owner := range s.holder.mro {
		if !owner.defines(method) {
			continue
		}
		r.noteDefinition(owner, method, r.memberRefs(base, name, facts.ByString))
		for _, use := range r.placesOf(written{d.unit, d.Value}) {
			r.note(d.unit, textOfUse(d.unit, use), 0, "", r.memberRefs(owner, method, facts.ByPattern), facts.Reflects)
		}
	}
}
