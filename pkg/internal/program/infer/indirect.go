package infer

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// indirectFinder collects the modules that one module depends on without importing them:
//
//	from shop import Cart  # shop/__init__.py has it from shop.cart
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
	for _, i := range u.stars {
		if source, _ := u.Imported(i); source.Module() != nil {
			for _, sample := range r.samplesOf(source.Place) {
				f.see(sample.refs, sample.name, u.Facts.Imports[i].Line)
			}
		}
	}
	return f
}

// starSample is a name that a star import takes.
type starSample struct {
	name word
	refs refs
}

// maxStarOrigins bounds the modules that are listed for one star import. Without it, each user of a hub would list every module behind the hub.
const maxStarOrigins = 500

// samplesOf returns the first of a module's public names to come from each other module, or else just passedFar.
func (r *resolver) samplesOf(place imports.Place) []starSample {
	return r.stars.samples.get(&r.tracker, place, func() (samples []starSample) {
		origins := map[uint32]bool{}
		for _, name := range r.units[place.Module().ID].publicNames() {
			sample, known := starSample{name: r.intern(name)}, len(origins)
			sample.refs = r.attribute(r.moduleValue(place), sample.name).refs
			ways := r.modulesOf(sample.refs)
			if slices.ContainsFunc(ways, pseudo.isWay) {
				for _, p := range ways {
					origins[p.id] = true
				}
			}
			if len(origins) > maxStarOrigins || slices.ContainsFunc(ways, func(p pseudo) bool { return p.kind == passedFar }) {
				return []starSample{{refs: r.pseudoRef(passedFar, uint32(place.Module().ID))}}
			}
			if len(origins) > known {
				samples = append(samples, sample)
			}
		}
		return samples
	})
}

// modulesOf returns the modules that a set names, and those that it has passed through.
func (r *resolver) modulesOf(set refs) (modules []pseudo) {
	for target := range r.eachRef(set) {
		if p, isPseudo := r.pseudoOf(target); isPseudo && p.isModule() {
			modules = append(modules, p)
		}
	}
	return modules
}

// see records the modules that a name was re-exported from, unless the unit imports them itself.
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
		if !isPseudo || !p.isModule() {
			continue
		}
		if p.kind == passedFar {
			origins = append(origins, f.noteUntraced(set, line)...)
		}
		if !f.direct[int(p.id)] {
			origins = append(origins, int(p.id))
		}
		if p.isWay() && int(p.id) != f.unit.ID && (via < 0 || f.isBetterWay(int(p.id), via)) {
			via = int(p.id)
		}
	}
	for _, origin := range origins {
		if _, known := f.found[origin]; !known && via >= 0 && via != origin {
			f.found[origin] = Indirect{origin, via, f.texts[name], line}
		}
	}
}

// noteUntraced records that a name may have come through any module. It returns those that define it, unless the unit imports them.
func (f *indirectFinder) noteUntraced(set refs, line int) (origins []int) {
	if _, known := f.found[f.unit.ID]; !known {
		f.found[f.unit.ID] = Indirect{f.unit.ID, f.unit.ID, index.Untraced, line}
	}
	for _, id := range f.idsOf(set) {
		if !f.direct[id.Module] {
			origins = append(origins, id.Module)
		}
	}
	return origins
}

// isBetterWay prefers a module that the unit imports, and then the first.
func (f *indirectFinder) isBetterWay(a, b int) bool {
	if f.direct[a] != f.direct[b] {
		return f.direct[a]
	}
	return a < b
}

func (f *indirectFinder) finish() []Indirect {
	return slices.SortedFunc(maps.Values(f.found), func(a, b Indirect) int { return cmp.Compare(a.Origin, b.Origin) })
}
