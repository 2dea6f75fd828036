package infer

import (
	"bytes"

	"codemap/pkg/internal/python/facts"
)

// Most edits of a function leave what it returns as it was. So a caller does not depend on all that went into a result, but only on
// its summary, a hash of the value. The function's own module depends on the rest. When that is resolved again, it compares its
// summaries with the stored ones, and only those that differ reach the callers.
//
// A result in a cycle has no summary, since a caller may join the cycle and get another value without any summary changing.

// summarySize is the number of bytes of one entry in job.summaries: a key and a hash.
const summarySize = 12

func (f *function) mayHaveSummary() bool {
	return f.Returns > facts.NoneValue || f.Yields != facts.Nothing
}

func (f *function) summaryKey() key { return summaryKey.of(f.identity()) }

// resultOf returns what a function returns. Like across, it reports false if the caller is in a cycle with the function.
func (r *resolver) resultOf(f *function) (found meaning, ok bool) {
	if f.summary != 0 && f.result.state == r.epoch {
		r.depend(f.summary)
		return f.result.meaning, true
	}
	outer := r.collect()
	if found, ok = r.across(&f.result, origin{unit: f.unit, function: f}); !ok || f.isInCycle || !r.isTracking || !f.mayHaveSummary() {
		r.bundle(outer)
		return found, ok
	}
	if r.drop(outer); f.summary == 0 {
		f.summary = r.newSummary(f.summaryKey(), f.result.reads)
	}
	r.depend(f.summary)
	return found, true
}

// summarize gives the running job the summaries of its module's functions.
func (r *resolver) summarize(u *unit) {
	for f := range u.eachFunction {
		if !f.mayHaveSummary() {
			continue
		}
		if found, _ := r.across(&f.result, origin{unit: u, function: f}); !f.isInCycle {
			r.job.summaries = littleEndian.AppendUint64(appendNumbers(r.job.summaries, f.summaryKey().dependency()), r.valueHash(found.value))
		}
	}
}

// addChangedSummaries adds the keys of the stored summaries that a job has not made again.
func (j *job) addChangedSummaries(changed keySet) {
	if j.earlier == nil || bytes.Equal(j.summaries, j.earlier.summaries) {
		return
	}
	now := map[[summarySize]byte]bool{}
	for rest := j.summaries; len(rest) > 0; rest = rest[summarySize:] {
		now[[summarySize]byte(rest)] = true
	}
	for rest := j.earlier.summaries; len(rest) > 0; rest = rest[summarySize:] {
		if !now[[summarySize]byte(rest)] {
			changed[dependency(littleEndian.Uint32(rest))] = true
		}
	}
}
