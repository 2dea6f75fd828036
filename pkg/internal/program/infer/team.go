package infer

import (
	"slices"
	"sync"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/imports"
)

// team runs the stale jobs on one core, or on two if there are many. Each worker has its own tables and caches, so they
// need no lock. They copy each other's contributions after every stage. The first worker decides which jobs are stale.
type team struct {
	workers []*emitter
	second  func() *emitter // sets up the second worker
	owners  []*emitter      // by module: who runs all of its jobs, or nil
	size    int             // of all modules, in expressions
}

func newTeam(program *imports.Program, isCold bool) *team {
	t := &team{owners: make([]*emitter, len(program.Modules)), second: sync.OnceValue(func() *emitter { return setUp(program) })}
	for _, m := range program.Modules {
		t.size += len(m.Facts.Code.Exprs)
	}
	if isCold && tuning.isWorthSharing(t.size, t.size) {
		go t.second()
	}
	t.workers = []*emitter{setUp(program)}
	return t
}

// runJobs runs the stale jobs. After each stage, the jobs that have read something it changed become stale too.
func (t *team) runJobs() {
	lead := t.workers[0]
	for current := stage(1); current <= routesStage; current++ {
		for {
			// A job that has only now become stale first repeats its earlier stages, for what they leave in its module.
			var ran []*job
			for at := min(current, gatherStage); at <= current; at++ {
				ran = t.runStage(at)
			}
			if lead.earlier == nil || current > gatherStage || !lead.markCallers(ran, current) {
				break
			}
		}
		if lead.earlier != nil {
			lead.markReaders(lead.changedContributions(current), current+1, routesStage)
		}
	}
}

// runStage runs a stage of the jobs for which it is due, and returns those of the first worker.
func (t *team) runStage(at stage) (due []*job) {
	var positions []int
	for i, j := range t.workers[0].jobs {
		if j.isDue(at) {
			positions, due = append(positions, i), append(due, j)
		}
	}
	if due == nil {
		return nil
	}
	if tuning.shuffle != nil {
		tuning.shuffle(len(due), func(i, j int) {
			positions[i], positions[j], due[i], due[j] = positions[j], positions[i], due[j], due[i]
		})
	}
	t.shareOut(due)
	if len(t.workers) > 1 {
		t.workers[1].catchUp(t.workers[0])
	}
	parallel.Each(len(t.workers), func(w int) {
		e := t.workers[w]
		e.enter(at)
		for _, i := range positions {
			if j := e.jobs[i]; t.ownerOf(j) == e {
				e.runStage(j, at)
			}
		}
	})
	if len(t.workers) > 1 {
		t.workers[0].catchUp(t.workers[1])
	}
	return due
}

func (t *team) ownerOf(j *job) *emitter {
	if j.unit == nil {
		return t.workers[0]
	}
	return t.owners[j.unit.ID]
}

// shareOut gives the modules of some jobs their owners. Each worker gets adjacent modules, since those tend to need the same results.
func (t *team) shareOut(jobs []*job) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return t.ownerOf(j) != nil })
	size, given := 0, 0
	for _, j := range jobs {
		size += len(j.unit.code.Exprs)
	}
	if len(t.workers) == 1 && tuning.isWorthSharing(size, t.size) {
		t.workers = append(t.workers, t.second().join(t.workers[0]))
	}
	for _, j := range jobs {
		if t.owners[j.unit.ID] == nil {
			t.owners[j.unit.ID] = t.workers[given*len(t.workers)/(size+1)]
		}
		if given += len(j.unit.code.Exprs); j.unit.partner() != nil {
			t.owners[j.unit.partner().ID] = t.owners[j.unit.ID]
		}
	}
}

// join gives the second worker what the first has worked out since the set-up.
func (e *emitter) join(lead *emitter) *emitter {
	e.graph.Symbols = lead.graph.Symbols // each writes only those of its own modules
	if lead.earlier != nil {
		e.earlier, _ = openState(lead.earlier.data, lead.setupDigest())
		e.matchJobs()
		e.removed = nil
	}
	for i, j := range lead.jobs {
		e.jobs[i].offered = j.offered
	}
	for i, f := range lead.functions {
		e.functions[i].deepHash = f.deepHash
	}
	return e
}

// catchUp copies the progress of the other worker.
func (e *emitter) catchUp(other *emitter) {
	for i, theirs := range other.jobs {
		ours := e.jobs[i]
		if theirs.isStale {
			e.markStale(ours)
		}
		if theirs.next <= ours.next {
			continue
		}
		ours.next, ours.summaries = theirs.next, theirs.summaries
		for _, position := range theirs.entries[len(ours.entries):] {
			entry := other.table.entries[position]
			known := slot(&e.table.copiedPayloads, entry.payload)
			if !known.isSet() {
				*known = some(e.payloadID(other.payloadOf(entry.payload)))
			}
			e.table.add(ours, entry.key, known.get(), entry.stage)
		}
	}
}

// enter prepares for a stage. Each round of hints starts an epoch, and so do the final values.
func (e *emitter) enter(at stage) {
	if next := firstJobEpoch + epoch(min(at, gatherStage)); e.epoch != next {
		e.epoch, e.stage, e.isTracking = next, at, true
		e.updateHints()
	}
}
