package infer

import (
	"math"

	"codemap/pkg/internal/python/facts"
)

// Results are computed on demand and cached. They must not depend on which is asked for first, since a refresh asks in another
// order than a full scan. Only cycles could make them so:
//
//	def even(n): return Yes() if n == 0 else odd(n - 1)
//	def odd(n): return No() if n == 0 else even(n - 1)
//
// Cycles are therefore cut at fixed places, such as the result of a function: see [resolver.across]. There, a reader that is part
// of the same cycle gets an open value, and any other reader gets the result. So even gives {Yes, open} and odd gives {No, open},
// whichever is first. Tarjan's algorithm finds the cycles while the results are computed.
//
// A few cycles have no such place, as when two modules import a name from each other. These are called loops here. A loop is
// broken where it is entered, and its results are not cached.

// epoch numbers the passes over the program: the steps of the set-up, each round of hints, and then all the rest.
type epoch uint32

// The state of a cached result is 0 if it has not been computed, and otherwise the last epoch in which it was known to hold.
const (
	hierarchyEpoch epoch = 1       // the first one, while classes still lack their subclasses
	firstJobEpoch  epoch = 16      // a result from here on knows what it has read
	pending        epoch = 1 << 31 // added to a position in solver.stack
)

// cached is a result with its state, and with all that was read to compute it.
type cached struct {
	meaning
	state epoch
	reads dependency
}

// solver holds the state of the results that are being computed.
type solver struct {
	epoch epoch

	// stack holds the results that are being computed, and the finished ones that are in a cycle with those.
	stack []frame
	// cycleStart and loopStart are the lowest positions in stack that the result being computed leads back to.
	cycleStart, loopStart int32
	cuts                  int32 // how many calls of across are under way
	depth                 int

	shared [][]cached // in chunks, so that they do not move
}

const noCycle = math.MaxInt32

// origin says what a result is the result of. The unit is nil for a shared one, such as an attribute of a value.
type origin struct {
	unit     *unit
	function *function // for what a function returns
	id       facts.ID
}

type frame struct {
	entry    *cached
	function *function // as in origin
	// before is the state that entry had. It is pending if the result is being computed further down the stack too.
	before                        epoch
	cuts, loopStart               int32
	isShared, isFinished, isStale bool
}

// isKnown reports whether a cached result holds. If so, the result being computed now depends on it.
func (r *resolver) isKnown(entry *cached) bool {
	if entry.state != r.epoch {
		if entry.state < firstJobEpoch || entry.state&pending != 0 || r.isOutdated(entry.reads) {
			return false
		}
		entry.state = r.epoch
	}
	r.depend(entry.reads)
	return true
}

// solve computes a result that is not known, and caches it.
func (r *resolver) solve(entry *cached, from origin, computeShared func() meaning) meaning {
	if entry.state&pending != 0 {
		if answer, ok := r.revisit(entry); ok {
			return answer
		}
	}
	position, cycleStart, loopStart := int32(len(r.stack)), r.cycleStart, r.loopStart
	r.stack = append(r.stack, frame{entry: entry, function: from.function, before: entry.state, cuts: r.cuts, isShared: from.unit == nil})
	r.cycleStart, r.loopStart = noCycle, noCycle
	if entry.state&pending != 0 {
		r.cycleStart = int32(entry.state &^ pending)
	}
	if entry.state = pending | epoch(position); from.function != nil {
		from.function.isInCycle, from.function.summary = false, 0
	}

	var answer meaning
	outer := r.collect()
	if from.unit == nil {
		answer = computeShared()
	} else {
		answer = r.deeper(from)
	}
	*entry = cached{answer, pending | epoch(position), r.bundle(outer)}

	r.stack[position].isFinished, r.stack[position].loopStart = true, r.loopStart
	if r.loopStart == position {
		r.forgetLoop(position)
	}
	isOutdated := r.cycleStart >= position && r.settle(position) && entry.state == 0
	r.cycleStart, r.loopStart = min(r.cycleStart, cycleStart), min(r.loopStart, loopStart)
	if isOutdated { // the cycle is finished, so its reader must get the values that were cut off
		return r.solve(entry, from, computeShared)
	}
	return answer
}

// deeper computes an expression or what a function returns. A chain of those can be of any length, so it moves to a new stack now and then.
func (r *resolver) deeper(from origin) (answer meaning) {
	const depthOfOneStack = 1 << 14
	if r.depth++; r.depth%depthOfOneStack == 0 {
		answer = r.onNewStack(from)
	} else {
		answer = r.computeOwned(from)
	}
	r.depth--
	return answer
}

func (r *resolver) onNewStack(from origin) meaning {
	done := make(chan meaning)
	go func() { done <- r.computeOwned(from) }()
	return <-done
}

func (r *resolver) computeOwned(from origin) meaning {
	if from.function != nil {
		return meaning{value: r.computeReturned(from.function)}
	}
	return r.compute(from.unit, from.id)
}

// revisit answers for a result that is on the stack. It reports false if that must be computed again from here.
func (r *resolver) revisit(entry *cached) (_ meaning, ok bool) {
	position := int32(entry.state &^ pending)
	r.cycleStart = min(r.cycleStart, position)
	switch f := &r.stack[position]; {
	case f.isFinished && f.loopStart == noCycle:
		return entry.meaning, true
	case f.cuts != r.cuts: // the way back to it has a cut, where the second computation will end
		return meaning{}, false
	case f.isFinished:
		r.loopStart = min(r.loopStart, f.loopStart)
		return entry.meaning, true
	}
	r.loopStart = min(r.loopStart, position)
	return meaning{value: open}, true
}

// forgetLoop drops the results of the loop that starts at a position, since they depend on where it was entered.
func (r *resolver) forgetLoop(start int32) {
	for i := len(r.stack) - 1; i >= int(start); i-- {
		if f := &r.stack[i]; f.loopStart != noCycle && !f.isStale {
			if f.isStale, f.entry.state = true, 0; f.before&pending != 0 {
				f.entry.state = f.before
			}
		}
	}
	r.loopStart = noCycle
}

// settle caches the results from a position of the stack upwards. If there are several, they form a cycle.
// It reports whether it has cached any member of a cycle.
func (r *resolver) settle(start int32) (hasCached bool) {
	members := r.stack[start:]
	if r.stack = r.stack[:start]; r.cycleStart == noCycle {
		members[0].entry.state = r.epoch
		return false
	}
	r.cycleStart = noCycle
	reads := members[0].entry.reads
	for _, f := range members {
		if f.function != nil {
			f.function.isInCycle = true
		}
		switch {
		case f.isStale:
		case f.isShared: // a reader outside the cycle gets the values that were cut off here
			f.entry.state = 0
		default:
			f.entry.state, f.entry.reads, hasCached = r.epoch, reads, true
		}
	}
	return hasCached
}

// across reads a result at one of the places where cycles are cut. It reports false if the reader is in a cycle with that result.
func (r *resolver) across(entry *cached, from origin) (answer meaning, ok bool) {
	if r.isKnown(entry) {
		return entry.meaning, true
	}
	if entry.state&pending != 0 {
		r.cycleStart = min(r.cycleStart, int32(entry.state&^pending))
		return meaning{value: open}, false
	}
	cycleStart := r.cycleStart
	r.cycleStart = noCycle
	r.cuts++
	answer = r.solve(entry, from, nil)
	r.cuts--
	ok, r.cycleStart = r.cycleStart == noCycle, min(r.cycleStart, cycleStart)
	if !ok {
		return meaning{value: open}, false
	}
	return answer, true
}
