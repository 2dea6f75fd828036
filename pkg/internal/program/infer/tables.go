package infer

import (
	"fmt"
	"path"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// stateVersion must be raised when a rule, a key or the format of the state changes.
const stateVersion = 3

// setupDigest covers what any job may depend on. If it changes, all modules are resolved again.
func (r *resolver) setupDigest() uint64 {
	if r.setupHash != 0 {
		return r.setupHash
	}
	hash := mix(mix(stateVersion, r.program.LayoutHash()), hashBits(r.hasORM(), r.dispatch.hasTasks, r.installed.Set != nil, r.models.byWord != nil))
	for _, u := range r.dispatch.settings.modules {
		hash = mix(hash, u.traits)
	}
	for name, caller := range r.calledMethods {
		hash += hashTexts([]string{name, caller})
	}
	for name := range r.installed.own {
		hash += hashText(name)
	}
	for _, base := range r.baseLibraries() {
		hash = mix(hash, hashText(base.Name))
	}
	r.setupHash = hash | 1
	return r.setupHash
}

// offerTables returns a hash for each key of the tables that the set-up has made.
func (e *emitter) offerTables() (list offers) {
	e.offerFiles(&list)
	for name := range e.outsideModules {
		list.add(outsideKey.ofText(name), 1)
	}
	offerAliases := func(k key, aliases []store) {
		for _, alias := range aliases {
			list.add(k, mix(alias.unit.traits, alias.unit.fingerprint(alias.value)))
		}
	}
	for name, aliases := range e.aliases {
		offerAliases(aliasKey.ofText(name), aliases)
	}
	for _, u := range e.units {
		offerAliases(aliasKey.of(^u.identity), u.standIns)
	}
	for _, name := range e.crowded {
		list.add(e.keyOf(crowdedKey, name), 1)
	}
	for _, c := range e.classes {
		for _, made := range c.made {
			list.add(madeKey.of(c.identity), made.shape)
		}
	}
	for _, name := range e.dispatch.settings.names {
		list.add(settingNamesKey.only(), e.wordHashes[name])
		for _, u := range e.dispatch.settings.binders[name] {
			list.add(e.keyOf(settingKey, name), u.traits)
		}
	}
	for _, u := range e.dispatch.dependencies.overriders {
		list.add(overridersKey.only(), u.digest)
	}
	for name := range e.declaredInDocs {
		list.add(documentedKey.ofText(name), 1)
	}
	for _, symbol := range e.loaders {
		list.add(e.keyOf(loaderKey, e.symbolWords[symbol]), e.symbolIdentity(symbol))
	}
	e.offerModels(&list)
	e.offerRoutes(&list)
	return list
}

func (r *resolver) offerFiles(list *offers) {
	var all uint64
	isListed := map[string]bool{".": true}
	for _, u := range r.units {
		all += u.traits
		stem, _, _ := strings.Cut(path.Base(u.Path), ".")
		names := append([]string{stem, u.Name}, u.Aliases...)
		if u.IsPackage() {
			names[0] = path.Base(path.Dir(u.Path))
		}
		for _, name := range names {
			list.add(fileKey.ofText(pyname.Last(name)), mix(u.traits, hashText(name)))
		}
		for folder := path.Dir(u.Path); !isListed[folder]; folder = path.Dir(folder) {
			isListed[folder] = true
			list.add(fileKey.ofText(path.Base(folder)), hashText(folder))
		}
	}
	list.add(filesKey.only(), all)
}

func (r *resolver) offerModels(list *offers) {
	fieldHash := func(f *modelField) uint64 {
		if f == nil {
			return 0
		}
		return mix(mix(mix(f.owner.shape, r.wordHashes[f.name]), hashText(f.holds)+uint64(f.kind)<<1+hashBits(f.hasChoices)), r.valueHash(f.target))
	}
	for name, known := range r.models.byWord {
		var hash uint64
		for _, fields := range [][]*modelField{known.fields, known.derived} {
			for _, f := range fields {
				hash = mix(hash, fieldHash(f))
			}
			hash = mix(hash, 1)
		}
		for _, ends := range [][]farEnd{known.accessors, known.queryNames, known.ordered} {
			for _, end := range ends {
				hash = mix(mix(mix(hash, fieldHash(end.field)), r.valueHash(end.target)), end.source.shape+hashBits(end.isMany, end.isDerived))
			}
			hash = mix(hash, 1)
		}
		for _, f := range known.keywords {
			hash = mix(mix(hash, f.owner.shape), r.wordHashes[f.name]+uint64(f.how))
		}
		list.add(r.keyOf(modelWordKey, name), hash)
	}
	for c, known := range r.models.served {
		list.add(servedKey.of(c.identity), mix(r.valueHash(known.rows), r.valueHash(known.querysets)))
	}
	for _, m := range r.models.list {
		list.add(labelKey.ofText(m.lowerName()), m.shape)
	}
	apps := r.valueHash(r.models.userRows)
	for app := range r.models.apps {
		list.add(labelKey.ofText(app), 1)
	}
	for name, label := range r.models.configured {
		apps += hashTexts([]string{name, label})
	}
	list.add(appsKey.only(), apps)
}

func (r *resolver) offerRoutes(list *offers) {
	list.add(routesKey.only(), hashBits(r.routes.exist, r.routes.hasEndpoints))
	for name, positions := range r.routes.byLastName {
		for _, position := range positions {
			route := &r.graph.Routes[position]
			hash := mix(hashTexts([]string{route.Name, route.Handler}), r.units[route.Module].identity+hashBits(route.IsLoose, route.PassesOn, route.IsEndpoint))
			for _, target := range route.Targets {
				hash = mix(hash, r.symbolIdentity(r.symbolOf(target)))
			}
			list.add(routeKey.ofText(name), hash)
		}
	}
	for name, all := range r.templates.registered {
		for _, each := range all {
			list.add(templateTagKey.ofText(name), mix(each.unit.traits+hashBits(each.IsDerived), hashTexts([]string{string(each.Kind), each.Target})))
		}
	}
	list.add(templateTagKey.only(), hashBits(len(r.templates.registered) > 0))
	for name, files := range r.templates.byName {
		for _, file := range files {
			var hash uint64
			for _, ref := range file.Refs {
				if isRunByTemplate(ref.Kind) {
					hash = mix(hash, hashText(ref.Text)+uint64(ref.Kind))
				}
			}
			list.add(templateKey.ofText(name), hash)
		}
	}
}

// filesDigest covers the names in configuration, templates and Cython, and what packaging metadata says.
func (r *resolver) filesDigest() (hash uint64) {
	for _, file := range r.program.OtherFiles {
		hash = mix(hash, hashText(file.Path))
		for _, ref := range file.Refs {
			hash = mix(mix(hash, hashText(ref.Text)), uint64(ref.Line)<<32^uint64(ref.Column)<<9^uint64(ref.Kind)<<1^hashBits(ref.MayBeData))
		}
	}
	for _, u := range r.units {
		if u.EntryPoints != nil || u.Hooks != nil {
			hash = mix(mix(hash, u.traits), hashText(fmt.Sprint(u.EntryPoints, u.Hooks)))
		}
	}
	return hash
}

func (r *resolver) pagesDigest() (sum uint64) {
	for file, refs := range r.program.Docs {
		hash := hashText(file)
		for _, ref := range refs {
			hash = mix(mix(hash, hashTexts([]string{ref.Role, ref.Target, ref.Module, ref.Class})), uint64(ref.Line)<<32^uint64(ref.Column)<<2^hashBits(ref.Fuzzy, ref.Declares))
		}
		sum += hash
	}
	return sum
}
