package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
)

// settings holds the modules whose globals the settings object has as its attributes. Which of them is in use
// is decided at run time, so a read reaches the definitions in all.
type settings struct {
	owner   word  // the object's dotted name
	object  value // empty if the project has no settings module
	modules []*unit
	// binders lists, by the name of a setting, the modules that bind it.
	binders map[word][]*unit
	names   []word
}

func (r *resolver) findSettings() {
	if !r.importsAny(frameworks.SettingsPackage) && !slices.ContainsFunc(r.units, r.listsApps) {
		return
	}
	s := &r.dispatch.settings
	s.modules, s.binders = r.withRelatedSettings(r.settingsRoots()), map[word][]*unit{}
	if s.modules == nil {
		return
	}
	s.owner = r.intern(frameworks.SettingsObject)
	s.object = r.one(outsideAtom(s.owner))
	for _, u := range s.modules {
		for _, global := range u.code.Globals {
			if name := u.words[global.Word]; frameworks.IsSettingName(r.texts[name]) {
				if s.binders[name] = append(s.binders[name], u); len(s.binders[name]) == 1 {
					s.names = append(s.names, name)
				}
			}
		}
	}
}

func (r *resolver) listsApps(u *unit) bool {
	name := r.intern(frameworks.InstalledApps)
	return slices.ContainsFunc(u.code.Globals, func(global facts.Member) bool { return u.words[global.Word] == name && global.Value != facts.Nothing })
}

// settingsRoots returns the modules that are named as the settings module, or that plainly are one.
func (r *resolver) settingsRoots() (roots []*unit) {
	variable := r.intern(frameworks.SettingsVariable)
	for _, u := range r.units {
		if r.listsApps(u) {
			roots = append(roots, u)
		}
		if !slices.Contains(u.words, variable) {
			continue
		}
		// There are many ways to set a variable of the environment, so any module that such a file names is looked at.
		for id := range u.code.Exprs {
			if text, ok := u.writtenText(facts.ID(id)); ok && !strings.HasPrefix(text.Value, ".") {
				if m := r.locate(u, text.Value).Module(); m != nil && r.mayBeSettings(r.units[m.ID]) {
					roots = append(roots, r.units[m.ID])
				}
			}
		}
	}
	for _, file := range r.program.OtherFiles {
		for _, ref := range file.Refs {
			if ref.Kind != fileref.Module && ref.Kind != fileref.Dotted {
				continue
			}
			if m, size := r.program.ModuleIn(file.Path, ref.Text); m != nil && size == strings.Count(ref.Text, ".")+1 && r.mayBeSettings(r.units[m.ID]) &&
				(ref.Kind == fileref.Module || r.setsDjangoSetting(r.units[m.ID])) {
				roots = append(roots, r.units[m.ID])
			}
		}
	}
	if roots != nil {
		return roots
	}
	return slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool {
		return path.Base(u.Path) != "settings.py" && !frameworks.IsInSettingsPackage(u.Path) || readsSettings(u)
	})
}

func (r *resolver) mayBeSettings(u *unit) bool {
	return !readsSettings(u) && !u.Facts.MainGuard && (frameworks.LooksLikeSettings(u.Path) || r.setsDjangoSetting(u))
}

func (r *resolver) setsDjangoSetting(u *unit) bool {
	return slices.ContainsFunc(u.code.Globals, func(global facts.Member) bool {
		return frameworks.IsSettingName(u.code.Words[global.Word]) && frameworks.IsDjangoSetting(u.code.Words[global.Word])
	})
}

// readsSettings reports whether a module imports the settings object. An app's settings.py that does only gives defaults of its own.
func readsSettings(u *unit) bool {
	return slices.ContainsFunc(u.Facts.Imports, func(i facts.Import) bool { return i.Global && i.Module+"."+i.Name == frameworks.SettingsObject })
}

// withRelatedSettings adds the modules that settings are split into. A deployment may name any of them, where the project does not show it.
func (r *resolver) withRelatedSettings(roots []*unit) (all []*unit) {
	importers, byFolder := map[*unit][]*unit{}, map[string][]*unit{}
	for _, u := range r.units {
		for _, starred := range r.starImports(u) {
			importers[starred] = append(importers[starred], u)
		}
		if frameworks.LooksLikeSettings(u.Path) && !readsSettings(u) {
			byFolder[settingsFolder(u.Path)] = append(byFolder[settingsFolder(u.Path)], u)
		}
	}
	isSettings := map[*unit]bool{}
	for pending := roots; len(pending) > 0; pending = pending[1:] {
		u := pending[0]
		if isSettings[u] || u.IsStub() {
			continue
		}
		isSettings[u] = true
		pending = append(append(pending, r.starImports(u)...), byFolder[settingsFolder(u.Path)]...)
		delete(byFolder, settingsFolder(u.Path))
		for _, importer := range importers[u] {
			// Any code may import a module of constants that the settings import too.
			if r.mayBeSettings(importer) || path.Dir(importer.Path) == path.Dir(u.Path) && r.setsDjangoSetting(u) && !readsSettings(importer) {
				pending = append(pending, importer)
			}
		}
	}
	for _, u := range r.units {
		if isSettings[u] {
			all = append(all, u)
		}
	}
	return all
}

// settingsFolder returns the settings package that a file lies in at any depth, or else its folder.
func settingsFolder(file string) string {
	dir := path.Dir(file)
	for frameworks.IsInSettingsPackage(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

func (r *resolver) starImports(u *unit) (modules []*unit) {
	for _, i := range u.starImports() {
		if imported, _ := u.Imported(i); imported.Module() != nil {
			modules = append(modules, r.units[imported.Module().ID])
		}
	}
	return modules
}

// setting returns an attribute of the settings object that a settings module binds. Its value is open, since tests and deployments override it.
func (r *resolver) setting(owner, name word) (meaning, bool) {
	s := &r.dispatch.settings
	switch {
	case owner != s.owner:
		return meaning{}, false
	case r.settingBinders(name) == nil:
		return meaning{value: s.object}, r.texts[name] == frameworks.WrappedSettings
	}
	found := meaning{open, r.bothRefs(r.settingRefs(name), r.outsideSetting(name))}
	for _, u := range r.settingBinders(name) {
		found.value = r.union(found.value, r.projectPart(r.ownGlobal(u, name).value))
	}
	return found, true
}

func (r *resolver) outsideSetting(name word) refs {
	return r.outside(frameworks.SettingsObject + "." + r.texts[name]).refs
}

// withSameSetting returns what the definition of a variable names. That of a setting names the attribute of the settings object too,
// and its definitions in the other settings modules, since they must all keep one name.
func (r *resolver) withSameSetting(defined refs, name word) refs {
	if r.settingBinders(name) == nil {
		return defined
	}
	if all := r.symbolsOnly(r.settingRefs(name)); r.bothRefs(all, r.symbolsOnly(defined)) == all {
		return r.bothRefs(r.bothRefs(defined, all), r.outsideSetting(name))
	}
	return defined
}

// settingRefs returns the definitions of a setting. Some libraries take settings from a class in the settings module.
func (r *resolver) settingRefs(name word) refs {
	var list refList
	s := &r.dispatch.settings
	for _, u := range r.settingBinders(name) {
		for symbol, how := range r.eachRef(r.ownGlobal(u, name).refs) {
			if symbol < r.symbolCount() {
				list = append(list, packRef(symbol, how))
			}
		}
	}
	for _, c := range r.definersOf(name) {
		if slices.Contains(s.modules, c.unit) {
			list.add(r, r.declaredRefs(c, name), facts.Possibly)
		}
	}
	return list.set(r)
}

// requestsSettings reports whether pytest gives a parameter the settings object.
func (r *resolver) requestsSettings(f *function, param facts.Param) bool {
	u := f.unit
	return r.dispatch.settings.object != empty && u.code.Words[param.Word] == frameworks.SettingsFixture && param.Flags&facts.NoFixture == 0 &&
		(f.Fixture != 0 || u.Entity == "test" && frameworks.IsTestFunction(u.code.Words[f.Word]))
}
