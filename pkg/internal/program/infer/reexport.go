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

// listReexports records each global name that means a definition in another module.
func (r *resolver) listReexports() {
	isImported, mattersToPytest := make([]bool, len(r.units)), make([]bool, len(r.units))
	for _, u := range r.units {
		mattersToPytest[u.ID] = u.Entity == "test" || frameworks.MayOfferToTests(u.code.Words)
		for _, edge := range u.Edges {
			if edge.To != nil {
				isImported[edge.To.ID] = true
			}
		}
	}
	for _, u := range r.units {
		// A test module imports many names. Unless it is imported itself, only those that the test runner may pick up are kept.
		offersAll := u.Entity != "test" || isImported[u.ID]
		reexports := map[string][]Definition{}
		for _, name := range r.globalNames(u.Module) {
			found, _ := r.boundInModule(u, r.intern(name))
			definitions := r.definitionsOf(found.refs)
			if slices.ContainsFunc(definitions, func(d Definition) bool {
				return d.Module != u.ID && (offersAll || mattersToPytest[d.Module] || frameworks.MayBeTestName(name))
			}) {
				reexports[name] = definitions
			}
		}
		r.graph.Modules[u.ID].Reexports = reexports
	}
}
