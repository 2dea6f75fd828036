package infer

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// globalNames returns the sorted names that a module binds or serves; none for a bare folder.
func (r *resolver) globalNames(m *imports.Module) []string {
	if m == nil {
		return nil
	}
	u := r.units[m.ID]
	for _, starred := range r.starImports(u) {
		r.read(publicNamesKey.of(starred.identity))
	}
	names := slices.AppendSeq(r.unstarredNames(u), m.Starred())
	slices.Sort(names)
	return slices.Compact(names)
}

// unstarredNames is globalNames without those that only the module's star imports bind. It may repeat a name.
func (r *resolver) unstarredNames(u *unit) (names []string) {
	r.read(globalNamesKey.of(u.identity))
	for _, global := range u.code.Globals {
		names = append(names, u.code.Words[global.Word])
	}
	for _, lazy := range u.Facts.LazyNames {
		names = append(names, lazy.Name)
	}
	return append(names, r.globalNames(u.Stub)...)
}

// starCaches holds what is worked out once for a module, and not for each that star-imports it.
type starCaches struct {
	samples   trackedMap[imports.Place, []starSample]
	testNames trackedMap[*unit, []string]
}

// listReexports makes a module's record of index.Reexports.
func (r *resolver) listReexports(u *unit) {
	// A test module imports many names. Unless it is imported itself, only those that the test runner may pick up are kept.
	offersAll := u.Entity != "test" || u.isImported
	reexports, names := map[string][]Definition{}, r.unstarredNames(u)
	for _, source := range r.starImports(u) {
		if offersAll {
			reexports[index.TakesFrom] = append(reexports[index.TakesFrom], Definition{source.ID, facts.NoSymbol})
		} else {
			names = append(names, r.testNamesOf(source)...)
		}
	}
	for _, name := range names {
		found, _ := r.boundInModule(u, r.intern(name))
		definitions := r.definitionsOf(found.refs)
		if slices.ContainsFunc(definitions, func(d Definition) bool { return d.Module != u.ID && (offersAll || r.mayBeCollected(name, d)) }) {
			reexports[name] = definitions
		} else if offersAll && u.starSources(r.intern(name)) != nil {
			reexports[name] = nil
		}
	}
	r.listGiven(u, reexports)
	r.graph.Modules[u.ID].Reexports = reexports
}

func (r *resolver) mayBeCollected(name string, d Definition) bool {
	return frameworks.MayBeTestName(name) || r.units[d.Module].mattersToPytest()
}

// testNamesOf returns those of a module's public names that the test runner may pick up.
func (r *resolver) testNamesOf(u *unit) []string {
	return r.stars.testNames.get(&r.tracker, u, func() []string {
		return slices.DeleteFunc(slices.Clone(u.publicNames()), func(name string) bool {
			return !slices.ContainsFunc(r.givenBy(u, name), func(d Definition) bool { return r.mayBeCollected(name, d) })
		})
	})
}

func (r *resolver) givenBy(u *unit, name string) []Definition {
	return r.definitionsOf(r.attribute(r.moduleValue(u.Place()), r.intern(name)).refs)
}

// listGiven adds what a star import takes from a module.
func (r *resolver) listGiven(u *unit, reexports map[string][]Definition) {
	names := u.publicNames()
	if len(names) == 0 {
		return
	}
	// A plain module passes on what it star-imports as it is. Any other may hold a name back, or mean more by it.
	if r.read(aliasKey.of(^u.identity)); u.Facts.Exports == nil && !u.IsPackage() && u.standIns == nil {
		for _, source := range r.starImports(u) {
			reexports[index.PassesOn] = append(reexports[index.PassesOn], Definition{source.ID, facts.NoSymbol})
		}
		names = nil
		for _, global := range u.code.Globals {
			if name := u.code.Words[global.Word]; name[0] != '_' {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		reexports[index.GivesMark+name] = r.givenBy(u, name)
	}
}

func (u *unit) mattersToPytest() bool {
	return u.Entity == "test" || u.offersToTests.get(&u.r.tracker, func() bool {
		u.readFacts()
		return frameworks.MayOfferToTests(u.code.Words)
	})
}
