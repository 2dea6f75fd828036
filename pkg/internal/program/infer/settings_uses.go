package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// findSettingUses finds the uses of settings other than attributes: keywords, strings and computed names.
func (e *emitter) findSettingUses(u *unit) {
	s := &e.dispatch.settings
	if s.object == empty {
		return
	}
	var names []string
	for local, text := range u.code.Words {
		if frameworks.IsSettingName(text) && e.settingBinders(u.words[local]) != nil {
			names = append(names, text)
		}
	}
	for use := range u.usesNamed(names...) {
		switch expr := use.unit.code.Exprs[use.Expr]; expr.Op {
		case facts.OpField:
			e.addSettingKeyword(use, source{unit: use.unit, id: facts.ID(expr.A)})
		case facts.OpPath:
			e.addSettingInPath(use, facts.ID(expr.A))
		default:
			e.respellSetting(use)
		}
	}
	for call := range u.allCalls() {
		e.addSpreadSettings(call)
	}
	if isComputed := e.addComputedSettings(u); isComputed || e.passesSettings(u) {
		// An unknown receiver may now be the settings object, and so has the attributes that its modules have.
		for _, each := range s.modules {
			e.noteHandedOn(e.pseudoRef(moduleItself, uint32(each.ID)))
		}
	}
}

func (r *resolver) isSettings(v value) bool {
	return r.has(v, func(a atom) bool { return a.kind == outsideKind && a.outsideName() == r.dispatch.settings.owner })
}

// passesSettings reports whether the settings object is used as a value. A test that has it as a fixture may pass it on unseen.
func (r *resolver) passesSettings(u *unit) bool {
	return slices.ContainsFunc(u.code.Uses, func(use facts.Use) bool {
		return (use.Role() == facts.Passes || use.Role() == facts.RequestsFixture) && r.isSettings(valueOf(r, u, use.Expr))
	})
}

// overridesSettings reports whether the keywords of a call are settings.
func (r *resolver) overridesSettings(call source) bool {
	if r.isCallOf(call, frameworks.SettingsOverriders...) {
		return true
	}
	receiver, name := call.method()
	return slices.Contains(frameworks.SettingsMethods, name) && r.symbolsOnly(r.evaluate(call.unit, call.callee().id).refs) == 0 &&
		r.onlyKind(r.valueAt(receiver), instanceKind) != empty
}

// addSettingKeyword handles a keyword with the name of a setting. Where no parameter takes it, it may be passed on to override_settings.
func (e *emitter) addSettingKeyword(use placedUse, call source) {
	name := use.unit.words[use.Word]
	if e.overridesSettings(call) {
		e.addDispatch(use.site, name, e.settingRefs(name))
		return
	}
	isTaken := slices.Contains(e.dispatch.settings.modules, use.unit) || e.evaluate(use.unit, use.Expr).refs != 0
	e.eachCallee(e.valueAt(call.callee()), func(f *function, _ int) {
		isTaken = isTaken || slices.ContainsFunc(f.params(), func(p facts.Param) bool { return f.unit.words[p.Word] == name })
	})
	if !isTaken {
		e.addDispatch(use.site, name, e.relabeled(e.settingRefs(name), facts.Possibly))
	}
}

// addSpreadSettings handles override_settings(**{"NAME": 1}).
func (e *emitter) addSpreadSettings(call placedCall) {
	for id := range call.unit.code.Items(facts.ID(call.expr().B)) {
		if spread := call.unit.code.Exprs[id]; spread.Op == facts.OpKeyword && spread.A == 0 && e.overridesSettings(call.source) {
			for _, key := range e.keysOf(call.part(spread.B)) {
				if text := key.expr(); text.Op == facts.OpString && e.settingBinders(key.unit.words[text.A]) != nil {
					e.addSpelling(key.unit, text.B, spelling{refs: e.settingRefs(key.unit.words[text.A]), role: facts.NamesInString})
				}
			}
		}
	}
}

// respellSetting makes the string of getattr(settings, "NAME") name the definitions as the attribute does, so that a rename keeps them together.
func (e *emitter) respellSetting(use placedUse) {
	name, spelled := use.unit.words[use.Word], use.unit.spelled[uint32(use.position)].refs
	if slices.Contains(e.outsideNames(spelled), frameworks.SettingsObject+"."+e.texts[name]) {
		var list refList
		own := e.settingRefs(name)
		for target, how := range e.eachRef(spelled) {
			if !slices.Contains(e.refs.members(uint32(own)), packRef(target, facts.ByName)) {
				list = append(list, packRef(target, how))
			}
		}
		use.unit.spell(uint32(use.position), e.bothRefs(own, list.set(e.resolver)))
	}
}

// addSettingInPath handles patch("shop.views.settings.NAME") and patch("django.conf.settings.NAME").
func (e *emitter) addSettingInPath(use placedUse, before facts.ID) {
	dotted := ""
	for id := before; id != facts.Nothing; id = facts.ID(use.unit.code.Exprs[id].A) {
		dotted = "." + use.unit.code.Words[use.unit.code.Exprs[id].B] + dotted
	}
	if name := use.unit.words[use.Word]; dotted == "."+frameworks.SettingsObject || e.isSettings(valueOf(e.resolver, use.unit, before)) {
		e.addDispatch(use.site, name, e.settingRefs(name))
	}
}

// addComputedSettings handles getattr(settings, name), and reports whether some name is wholly unknown.
func (e *emitter) addComputedSettings(u *unit) (isUnknown bool) {
	for _, site := range u.reflectionsInOrder() {
		if site.patterns == nil || !e.isSettings(valueOf(e.resolver, u, site.expr.A)) {
			continue
		}
		e.read(settingNamesKey.only())
		var list refList
		for _, p := range site.patterns {
			how := facts.ByPattern
			if p == (pattern{}) {
				how, isUnknown = facts.Escaping, true
			}
			for _, name := range e.dispatch.settings.names {
				if p.matches(e.texts[name]) {
					list.add(e.resolver, e.settingRefs(name), how)
				}
			}
		}
		site.refs = e.bothRefs(site.refs, list.set(e.resolver))
	}
	return isUnknown
}

// withoutOutsideSettings drops the outside names of the settings that the project defines. It is for a site that does not spell
// the name, as getattr does not, since a rename would take the change of that name for a change of meaning.
func (r *resolver) withoutOutsideSettings(set refs) refs {
	if r.dispatch.settings.object == empty {
		return set
	}
	var list refList
	for target, how := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); isPseudo && p.kind == outsideName {
			if dotted := r.texts[p.id]; pyname.Parent(dotted) == frameworks.SettingsObject && r.settingBinders(r.intern(pyname.Last(dotted))) != nil {
				continue
			}
		}
		list = append(list, packRef(target, how))
	}
	return list.set(r)
}
