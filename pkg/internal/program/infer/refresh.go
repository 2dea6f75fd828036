package infer

import (
	"slices"
	"sync"
)

// startFrom marks the jobs whose stored results no longer hold. If it returns a reason, the earlier run is of no use, and all are marked.
func (e *emitter) startFrom(earlier *Earlier) (whyAll string) {
	if earlier != nil {
		e.earlier, whyAll = openState(earlier.State, e.setupDigest())
	}
	if e.earlier != nil && !e.matchJobs() {
		e.earlier, e.removed, whyAll = nil, nil, "most modules changed"
	}
	var changed []*unit
	for _, j := range e.jobs {
		if e.earlier == nil {
			j.earlier = nil
		}
		if j.isChanged() {
			if e.markStale(j); j.first == gatherStage {
				changed = append(changed, j.unit)
			}
		}
	}
	e.describeInterfaces(changed)
	if tables := e.project.tables; tables.isStale {
		tables.offered = moduleInterface{offers: e.tables}.encode()
	}
	if e.earlier != nil {
		e.markReaders(e.changedInterfaces(), 0)
	}
	return whyAll
}

func (j *job) isChanged() bool { return j.earlier == nil || j.earlier.digest != j.digest }

// matchJobs gives each job its stored results, and reports whether enough of them are of use.
func (r *resolver) matchJobs() bool {
	changed := 0
	for _, j := range r.jobs {
		if j.earlier = r.earlier.jobs[j.id]; j.earlier != nil {
			j.earlier.isMatched = true
		}
		if j.first == gatherStage && j.isChanged() {
			changed++
		}
	}
	for _, stored := range r.earlier.jobs {
		if !stored.isMatched {
			stored.isReplaced, r.removed = true, append(r.removed, stored)
		}
	}
	return !r.isMost(changed)
}

// isMost reports whether so many modules are to be resolved that it is quicker to write the whole index.
func (r *resolver) isMost(modules int) bool {
	const few = 50
	return modules > few && 2*modules > len(r.units)
}

// markReaders marks the jobs that have read a changed key, unless they ended with the stage that changed it or before.
func (r *resolver) markReaders(changed *keySet, done stage) {
	if changed.isEmpty() {
		return
	}
	r.earlier.spread(changed)
	stale := 0
	for _, j := range r.jobs {
		if !j.isStale && j.last > done && j.earlier.hasRead(changed) {
			r.markStale(j)
		}
		if j.isStale && j.first == gatherStage {
			stale++
		}
	}
	if !r.isMost(stale) || done >= finishStage {
		return
	}
	r.graph.WhyAll = "the change reaches most modules"
	for _, j := range r.jobs {
		if j.first >= gatherStage {
			r.markStale(j)
		}
	}
}

// keySet holds the keys that have changed.
type keySet struct {
	filter [1 << 10]uint64 // spares most lookups in the map
	keys   map[dependency]bool
}

func newKeySet() *keySet { return &keySet{keys: map[dependency]bool{}} }

func (s *keySet) isEmpty() bool { return len(s.keys) == 0 }

func (s *keySet) add(d dependency) {
	s.keys[d] = true
	s.filter[d/64%dependency(len(s.filter))] |= 1 << (d % 64)
}

func (s *keySet) has(d dependency) bool {
	return s.filter[d/64%dependency(len(s.filter))]>>(d%64)&1 == 1 && s.keys[d]
}

// finish hands over the sites, and says in the graph what was resolved.
func (e *emitter) finish(sink func(group int, site Site)) {
	g, p := e.graph, e.project
	g.ResolvedFiles, g.ResolvedPages, g.ResolvedRoutes = p.files.isStale, p.pages.isStale, p.routes.isStale
	var saver sync.WaitGroup
	saver.Go(func() { g.State = e.encodeState() })
	resolved := make([]bool, len(e.units))
	for _, u := range e.units {
		resolved[u.ID] = u.jobs[hintRounds].isStale
		for _, emitted := range u.sites {
			sink(int(emitted.group), emitted.Site)
		}
		for _, use := range u.moduleUses {
			g.Modules[use.group].Uses.Add(use.Use())
		}
		u.sites, u.moduleUses = nil, nil
	}
	e.finishGroups()
	saver.Wait()
	if e.earlier != nil && g.WhyAll == "" {
		g.Resolved = resolved
	} else if e.earlier != nil { // it still has the hints that were not passed on again
		g.State = slices.Concat(e.earlier.data, g.State)
	}
}
