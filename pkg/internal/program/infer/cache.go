package infer

// epoch is the round in which a result was computed, or 0 if it never was.
type epoch uint8

const (
	hierarchyEpoch epoch = 1    // the first round, while classes still lack their subclasses
	inProgress     epoch = 0x40 // added to the current epoch
	stable         epoch = 0x80 // no later round can change it
)

// maxDepth bounds the recursion of evaluate, which may cross any number of modules.
const maxDepth = 1500

// cached is a result with the round in which it was computed.
type cached struct {
	meaning
	epoch epoch
}

// resultKind names one of the caches of rememberFor.
type resultKind uint32

const (
	instancesMade resultKind = iota
	constructorsRun
	functionResult
	methodsResult
	definitionsRun
	fixtureResult
	productsMade
	resultKinds
)

// begin starts to compute a cached result. If mustCompute is set, the caller must
// compute it and then call finish. Otherwise answer is the result to use. In a
// cycle, that is the result of the round before, made open.
func (r *resolver) begin(at *epoch, last meaning) (answer meaning, mustCompute bool) {
	switch {
	case *at == stable:
		return last, false
	case *at == r.epoch:
	case *at == r.epoch|inProgress || r.depth >= maxDepth:
		last.value = r.union(last.value, open)
	default:
		*at = r.epoch | inProgress
		r.depth++
		return last, true
	}
	r.provisional = true
	return last, false
}

// finish ends what begin started. The caller cleared r.provisional before it
// computed, and outer is the earlier setting. A result that is not provisional is kept for good.
func (r *resolver) finish(at *epoch, outer bool) {
	r.depth--
	if *at = stable; r.provisional || r.epoch == hierarchyEpoch {
		*at = r.epoch
	}
	r.provisional = r.provisional || outer
}

// remember returns the result that is cached under a key. It calls compute at most once in a round.
func (r *resolver) remember(memo *flatMap[cached], key uint64, compute func() meaning) meaning {
	return r.computeOnce(func() *cached { return memo.at(key) }, compute)
}

// rememberFor is like remember, for a result that is cached by the number of an atom, value or function.
func (r *resolver) rememberFor(kind resultKind, id uint32, compute func() meaning) meaning {
	return r.computeOnce(func() *cached { return slot(&r.results[kind], id) }, compute)
}

// computeOnce implements remember. It calls find again after computing, since the table may have grown and moved the entry.
func (r *resolver) computeOnce(find func() *cached, compute func() meaning) meaning {
	entry := find()
	answer, mustCompute := r.begin(&entry.epoch, entry.meaning)
	if !mustCompute {
		return answer
	}
	outer := r.provisional
	r.provisional = false
	answer = compute()
	entry = find()
	entry.meaning = answer
	r.finish(&entry.epoch, outer)
	return answer
}
