package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// findLoadedModules lets the globals escape that a framework looks up in a module which it is given by name.
func (e *emitter) findLoadedModules(u *unit) {
	for _, loader := range frameworks.ConfigLoaders {
		if e.importsAny(loader.Package) {
			for call := range u.callsNamed(loader.Name) {
				e.addConfiguration(call, loader)
			}
		}
	}
	if e.importsAny(frameworks.SettingsPackage) {
		e.findURLModules(u)
		e.findFormatModules(u)
	}
}

// addHandOver adds a site at which a framework gets some symbols by their names.
func (r *resolver) addHandOver(site Site, targets refs) {
	site.Role = facts.HandsOver
	r.addDispatch(site, 0, r.relabeled(targets, facts.Escaping))
}

// handOverGlobals is addHandOver for the globals of a module that pass a test.
func (r *resolver) handOverGlobals(site Site, loaded *unit, isRead func(name string) bool) {
	var list refList
	for _, name := range r.globalNames(loaded.Module) {
		if !isRead(name) {
			continue
		}
		found, _ := r.boundInModule(loaded, r.intern(name))
		for symbol := range r.eachRef(r.symbolsOnly(found.refs)) {
			// What is imported under an alias may change its own name.
			if _, defined := r.definition(symbol); defined.QualifiedName == name {
				list = append(list, packRef(symbol, facts.Escaping))
			}
		}
	}
	r.addHandOver(site, list.set(r))
}

// namedBy returns what a string such as "shop.config" or "shop.config:Live" leads to.
func (r *resolver) namedBy(text placedText) value {
	parts := strings.Split(strings.Replace(text.Value, ":", ".", 1), ".")
	if slices.Contains(parts, "") {
		return empty
	}
	first := r.path(text.unit, facts.Nothing, r.intern(parts[0]))
	if found := r.follow(first, parts[1:]); first.value != empty && !found.isBroken {
		return found.end().value
	}
	return empty
}

// givenOrNamed returns the project's objects that an expression is, or that it names in a string.
func (r *resolver) givenOrNamed(s source) value {
	found := r.projectPart(r.valueAt(s))
	texts, _ := textsOf(r.sourcesOf(s))
	for _, text := range texts {
		found = r.union(found, r.projectPart(r.namedBy(text)))
	}
	return found
}

func (r *resolver) modulesAmong(v value) (modules []*unit) {
	for a := range r.each(r.onlyKind(v, moduleKind)) {
		if m := r.places.items[a.place()].Module(); m != nil {
			modules = append(modules, r.units[m.ID])
		}
	}
	return modules
}

// addConfiguration handles app.config.from_object("shop.config") and its kin.
func (e *emitter) addConfiguration(call placedCall, loader frameworks.ConfigLoader) {
	given := call.argument(loader.Argument)
	if given.isAbsent() || loader.Argument.Position < 0 && given.id == facts.Anything || e.onlyKind(e.valueAt(call.callee()), functionKind) != empty {
		return
	}
	texts, isAll := textsOf(e.sourcesOf(given))
	var loaded []*unit
	switch {
	case loader.TakesVariable:
		isAll = false
	case loader.TakesPath:
		for _, text := range texts {
			loaded = append(loaded, e.modulesAtPath(call.unit, text.Value)...)
		}
	default:
		objects := e.givenOrNamed(given)
		loaded, isAll = e.modulesAmong(objects), isAll || e.projectPart(e.valueAt(given)) != empty
		for a := range e.each(e.union(e.onlyKind(objects, classKind), e.onlyKind(objects, instanceKind))) {
			e.addHandOver(call.site, e.membersWhere(e.classes[a.class()], func(_ *class, name word) bool { return loader.Reads(e.texts[name]) }))
		}
	}
	if !isAll {
		for _, u := range e.allUnits() {
			if u.Entity != "test" && !u.IsStub() && frameworks.LooksLikeConfig(u.Path) && !slices.Contains(loaded, u) {
				loaded = append(loaded, u)
			}
		}
	}
	for _, u := range loaded {
		e.handOverGlobals(call.site, u, loader.Reads)
	}
}

// membersWhere returns the members of a class and its bases that pass a test.
func (r *resolver) membersWhere(c *class, passes func(owner *class, name word) bool) refs {
	var list refList
	for _, owner := range c.mro {
		for _, name := range owner.memberNames() {
			if passes(owner, name) {
				list.add(r, r.symbolsOnly(r.declaredRefs(owner, name)), facts.Escaping)
			}
		}
	}
	return list.set(r)
}

// modulesAtPath returns the module at a path from another's folder, or else all whose paths end so.
func (r *resolver) modulesAtPath(from *unit, file string) (found []*unit) {
	beside, end := path.Join(path.Dir(from.Path), file), "/"+strings.TrimLeft(path.Clean(file), "./")
	for _, u := range r.allUnits() {
		if u.Path == beside {
			return []*unit{u}
		}
		if strings.HasSuffix("/"+u.Path, end) {
			found = append(found, u)
		}
	}
	return found
}

// settingTexts returns the strings that a setting is, or lists, if a module is a settings module that binds it.
func (r *resolver) settingTexts(u *unit, setting string) (texts []placedText) {
	if name := r.intern(setting); u.global(name) != facts.Nothing && slices.Contains(r.settingBinders(name), u) {
		texts, _ = textsOf(r.itemsOf(source{unit: u, id: u.global(name)}))
	}
	return texts
}

// findGivenURLModules handles the modules that include and ROOT_URLCONF are given.
func (e *emitter) findGivenURLModules(u *unit) {
	if !e.importsAny(frameworks.SettingsPackage) {
		return
	}
	add := func(site Site, modules value) {
		for _, given := range e.modulesAmong(modules) {
			e.raise(urlModuleKey.of(given.identity))
			e.handOverGlobals(site, given, frameworks.IsURLModuleName)
		}
	}
	for _, text := range e.settingTexts(u, frameworks.RootURLsSetting) {
		add(text.site(facts.HandsOver), e.namedBy(text))
	}
	for call := range u.callsNamed(pyname.Last(frameworks.IncludesURLs)) {
		if given := call.argument(frameworks.IncludedURLs); e.isCallOf(call.source, frameworks.IncludesURLs) {
			if given.expr().Op == facts.OpTuple {
				given.id = given.unit.code.Argument(facts.ID(given.expr().A), 0, 0)
			}
			add(call.site, e.givenOrNamed(given))
		}
	}
}

// findURLModules handles any other module with patterns, which may be given by a computed name or by another project.
func (e *emitter) findURLModules(u *unit) {
	for use := range u.usesNamed(frameworks.URLPatterns) {
		if use.Role() == facts.Defines && !use.site.InBody && u.global(u.words[use.Word]) != facts.Nothing && !e.isRaised(urlModuleKey.of(u.identity)) {
			e.handOverGlobals(u.siteAt(int(use.Line), facts.HandsOver), u, frameworks.IsURLModuleName)
			return
		}
	}
}

func (e *emitter) findFormatModules(u *unit) {
	for _, text := range e.settingTexts(u, frameworks.FormatsSetting) {
		for _, formats := range e.unitsNamed(frameworks.FormatsModule) {
			if pyname.EndsIn(pyname.Parent(pyname.Parent(formats.Name)), text.Value) {
				e.handOverGlobals(text.site(facts.HandsOver), formats, frameworks.IsSettingName)
			}
		}
	}
}
