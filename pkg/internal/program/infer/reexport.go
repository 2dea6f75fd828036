package infer

import (
	"slices"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/frameworks"
)

// globalNames returns the sorted names that a module binds or serves; none for a bare folder.
func (r *resolver) globalNames(m *imports.Module) (names []string) {
	if m == nil {
		return nil
	}
	u := r.units[m.ID]
	r.read(globalNamesKey.of(u.identity))
	for _, starred := range r.starImports(u) {
		r.read(publicNamesKey.of(starred.identity))
	}
	for _, global := range m.Facts.Code.Globals {
		names = append(names, m.Facts.Code.Words[global.Word])
	}
	for _, lazy := range m.Facts.LazyNames {
		names = append(names, lazy.Name)
	}
	names = append(slices.AppendSeq(names, m.Starred()), r.globalNames(m.Stub)...)
	slices.Sort(names)
	return slices.Compact(names)
}

// listReexports records each global name of a module that means a definition in another.
func (r *resolver) listReexports(u *unit) {
	// A test module imports many names. Unless it is imported itself, only those that the test runner may pick up are kept.
	offersAll := u.Entity != "test" || u.isImported
	reexports := map[string][]Definition{}
	for _, name := range r.globalNames(u.Module) {
		found, _ := r.boundInModule(u, r.intern(name))
		definitions := r.definitionsOf(found.refs)
		if slices.ContainsFunc(definitions, func(d Definition) bool {
			return d.Module != u.ID && (offersAll || frameworks.MayBeTestName(name) || r.units[d.Module].mattersToPytest())
		}) {
			reexports[name] = definitions
		}
	}
	r.graph.Modules[u.ID].Reexports = reexports
}

func (u *unit) mattersToPytest() bool {
	return u.Entity == "test" || u.offersToTests.get(&u.r.tracker, func() bool {
		u.readFacts()
		return frameworks.MayOfferToTests(u.code.Words)
	})
}
