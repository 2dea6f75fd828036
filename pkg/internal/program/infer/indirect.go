package infer

import (
	"cmp"
	"maps"
	"slices"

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
			for _, name := range r.units[source.Module().ID].publicNames() {
				f.see(r.attribute(r.moduleValue(source.Place), r.intern(name)).refs, r.intern(name), u.Facts.Imports[i].Line)
			}
		}
	}
	return f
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
		if !isPseudo || p.kind != passedThrough && p.kind != moduleItself {
			continue
		}
		if !f.direct[int(p.id)] {
			origins = append(origins, int(p.id))
		}
		if p.kind == passedThrough && int(p.id) != f.unit.ID && (via < 0 || f.isBetterWay(int(p.id), via)) {
			via = int(p.id)
		}
	}
	for _, origin := range origins {
		if _, known := f.found[origin]; !known && via >= 0 && via != origin {
			f.found[origin] = Indirect{origin, via, f.texts[name], line}
		}
	}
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
