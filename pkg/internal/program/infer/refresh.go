package infer

// startFrom marks the jobs whose stored results no longer hold. If the earlier run is of no use, it marks all.
func (e *emitter) startFrom(earlier *Earlier) {
	if earlier != nil {
		e.earlier, e.graph.WhyAll = openState(earlier.State, e.setupDigest())
	}
	if e.earlier != nil && !e.matchJobs() {
		e.earlier, e.removed, e.graph.WhyAll = nil, nil, "most modules changed"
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
		e.markReaders(e.changedInterfaces(), 1, routesStage)
	}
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

// markCallers marks as stale the readers of the summaries that the jobs in ran have changed. It reports whether any summary changed.
func (r *resolver) markCallers(ran []*job, at stage) bool {
	changed := keySet{}
	for _, j := range ran {
		j.addChangedSummaries(changed)
	}
	if at == gatherStage {
		r.markReaders(changed, at, routesStage)
	} else {
		r.markReaders(changed, at, at)
	}
	return len(changed) > 0
}

// markReaders marks as stale the jobs that have read a changed key, and whose last stage lies between from and to.
func (r *resolver) markReaders(changed keySet, from, to stage) {
	if len(changed) == 0 {
		return
	}
	r.earlier.spread(changed)
	stale := 0
	for _, j := range r.jobs {
		if !j.isStale && from <= j.last && j.last <= to && j.earlier.hasRead(changed) {
			r.markStale(j)
		}
		if j.isStale && j.first == gatherStage {
			stale++
		}
	}
	if !r.isMost(stale) || from > finishStage {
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
type keySet map[dependency]bool
