package infer

// stage is one step of a run. Every job finishes a stage before any starts the next, and a job sees only the contributions
// of earlier stages. So the order of the jobs does not matter.
type stage uint8

// hintRounds is how many calls in a row an argument is followed through. The stages from 1 up to it pass on hints.
const hintRounds = 3

// From here on, values are final.
const (
	gatherStage   stage = hintRounds + 1 + iota // modules fill the tables that the frameworks' rules need
	relateStage                                 // they follow names to reflections, models and fields
	completeStage                               // they take in what others found about them
	emitStage                                   // they resolve their uses
	offerStage                                  // modules that are used as values offer their globals
	finishStage                                 // possible targets are added, and symbols described
	routesStage
)

// job is a piece of work whose results are kept until something that it has read changes.
// A module has one job for each round of hints, and one for all the later stages.
type job struct {
	id uint64
	// digest is a hash of the input that it reads without a key, such as its own module.
	digest      uint64
	unit        *unit // nil for a job of the whole project
	first, last stage
	work        func(*emitter, *job, stage)
	earlier     *storedJob

	isStale bool
	next    stage // the first that it has yet to run
	reads   []dependency
	entries []int32 // its contributions, by position in contributions.entries
	// offered is the encoded interface of its module, or the tables of the set-up.
	offered   []byte
	summaries []byte
}

// projectJobs are the jobs that belong to no module.
type projectJobs struct{ tables, fakes, files, pages, routes *job }

func (e *emitter) listJobs() {
	all := make([]job, 0, len(e.units)*(hintRounds+1)+5)
	add := func(j job) *job {
		all = append(all, j)
		e.jobs = append(e.jobs, &all[len(all)-1])
		return &all[len(all)-1]
	}
	for _, u := range e.units {
		for round := stage(1); round <= hintRounds; round++ {
			u.jobs[round-1] = add(job{id: mix(u.identity, uint64(round)), digest: u.digest, unit: u, first: round, last: round, work: (*emitter).passHints})
		}
		u.jobs[hintRounds] = add(job{id: u.identity, digest: u.digest, unit: u, first: gatherStage, last: finishStage, work: (*emitter).resolveModule})
	}
	whole := func(name string, digest uint64, at stage, work func(*emitter)) *job {
		return add(job{id: hashText(name + "\x00"), digest: digest, first: at, last: at, work: func(e *emitter, _ *job, _ stage) { work(e) }})
	}
	e.tables = e.offerTables()
	e.project = projectJobs{
		tables: whole("tables", e.tables.sum(), 0, nil),
		fakes:  whole("fakes", 0, relateStage, (*emitter).mergeFakes),
		files:  whole("files", e.filesDigest(), finishStage, (*emitter).resolveFiles),
		pages:  whole("pages", e.pagesDigest(), finishStage, (*emitter).resolvePages),
		routes: whole("routes", e.routes.digest, routesStage, (*emitter).listRouteNamings),
	}
}

// finalJob returns the job that follows the rounds of hints.
func (u *unit) finalJob() *job { return u.jobs[hintRounds] }

// resolveModule is a module's work once values are final.
func (e *emitter) resolveModule(j *job, at stage) {
	switch u := j.unit; at {
	case gatherStage:
		e.summarize(u)
		e.markListed(u)
		e.listEntries(u)
		e.findReflections(u)
		e.findFakes(u)
		e.gatherForModels(u)
		e.gatherForDispatches(u)
		e.findNamings(u)
		e.offerOptions(u)
	case relateStage:
		e.reflectInModule(u)
		e.findModelUses(u)
	case completeStage:
		e.completeReflections(u)
		e.findStrayExpressions(u)
		e.findDispatches(u)
	case emitStage:
		e.takeSpellings(u, completeStage)
		e.emitUnit(u)
		e.emitLoads(u)
		e.emitStringsForLibraries(u)
		e.emitModelUses(u)
		e.emitDispatches(u)
		e.emitRouteUses(u)
		e.listNamed(u)
		e.listLoads(u)
		e.markLoaded(u)
	case offerStage:
		e.offerIfLoose(u)
	case finishStage:
		e.findNamesakes(u)
		e.describeSymbols(u)
		e.listReexports(u)
		e.resolveDocstrings(u)
		e.addLoads(u)
	}
}

// markStale makes a job run, in place of what an earlier run stored.
func (r *resolver) markStale(j *job) {
	if j.isStale {
		return
	}
	if j.isStale, j.next = true, j.first; j.earlier != nil {
		j.earlier.isReplaced = true
	}
	switch u := j.unit; {
	case u == nil:
	case j.last < hintRounds: // the next round skips the hints that this one gave, so it must run too
		r.markStale(u.jobs[j.last])
	case j.first == gatherStage && u.partner() != nil: // they describe the same symbols
		r.markStale(u.partner().finalJob())
	}
}

// isDue reports whether a job has yet to run a stage, and has run those before it.
func (j *job) isDue(at stage) bool { return j.isStale && j.next == at && at <= j.last }

func (e *emitter) runStage(j *job, at stage) {
	e.job, e.stage = j, at
	e.turn++
	outer := e.collect()
	j.work(e, j, at)
	if reads := e.bundle(outer); reads != 0 {
		j.reads = append(j.reads, reads)
	}
	j.next, e.collected = at+1, e.collected[:0]
}
