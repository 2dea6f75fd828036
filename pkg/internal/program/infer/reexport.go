package infer

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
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

// listReexports notes each global name that does not simply mean the module's own definition.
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
		// Tests import much, and offer nothing but what pytest finds in them.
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

func (r *resolver) definitionsOf(set refs) (definitions []Definition) {
	for target, how := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); !isPseudo && how.IsResolved() {
			owner, _ := r.definition(target)
			definitions = append(definitions, Definition{owner.ID, int32(target - owner.firstSymbol)})
		} else if isPseudo && p.kind == moduleItself {
			definitions = append(definitions, Definition{int(p.id), facts.NoSymbol})
		}
	}
	return slices.Compact(definitions)
}

// indirectFinder collects the modules whose names one module gets without importing them.
type indirectFinder struct {
	*resolver
	unit   *unit
	direct map[int]bool
	found  map[int]Indirect
}

func newIndirectFinder(r *resolver, u *unit) *indirectFinder {
	f := &indirectFinder{r, u, map[int]bool{u.ID: true}, map[int]Indirect{}}
	for _, edge := range u.Edges {
		if edge.To != nil && edge.Kind != facts.Dynamic {
			f.direct[edge.To.ID] = true
		}
	}
	for i, statement := range u.Facts.Imports {
		if source, _ := u.Imported(i); statement.Name == "*" && source.Module() != nil {
			for _, name := range source.Module().Public() {
				f.see(r.attribute(r.moduleValue(source.Place), r.intern(name)).refs, r.intern(name), statement.Line)
			}
		}
	}
	return f
}

// see notes the modules that a name came through.
func (f *indirectFinder) see(set refs, name word, line int) {
	seenIn := slot(&f.lastSeenIn, set)
	if *seenIn == some(int32(f.unit.ID)) {
		return
	}
	*seenIn = some(int32(f.unit.ID))
	var origins []int
	via := -1
	for target := range f.eachRef(set) {
		p, isPseudo := f.pseudoOf(target)
		if !isPseudo || p.kind != passedThrough && p.kind != moduleItself {
			continue
		}
		if !f.direct[int(p.id)] {
			origins = append(origins, int(p.id))
		}
		if p.kind == passedThrough && int(p.id) != f.unit.ID && (via < 0 || f.direct[int(p.id)]) {
			via = int(p.id)
		}
	}
	for _, origin := range origins {
		if _, known := f.found[origin]; !known && via >= 0 && via != origin {
			f.found[origin] = Indirect{origin, via, f.texts[name], line}
		}
	}
}

func (f *indirectFinder) finish() []Indirect {
	return slices.SortedFunc(maps.Values(f.found), func(a, b Indirect) int { return cmp.Compare(a.Origin, b.Origin) })
}
