package infer

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// The state is what a run leaves for the next: for each job that ran, what it read, offered and contributed. A run that
// resolves only some modules adds a segment, whose jobs take the place of those in the segments before. Segments are read
// where they lie, since decoding them would take longer than a refresh may.
//
// A segment is a number of sections, each with its length in front. All numbers are little-endian.
const (
	setupSection       = iota // see setupDigest
	jobsSection               // a jobRecord for each
	offeredSection            // the bytes of job.offered
	membersSection            // as in tracker
	endsSection               // as in tracker
	entriesSection            // for each contribution: its key, payload, job and stage, and the next entry of its bucket plus one
	bucketsSection            // by key: the first entry plus one
	payloadEndsSection        // where each payload ends
	payloadsSection
	sections
)

const (
	jobSize   = 40
	entrySize = 20
	// maxStateGrowth is how many times the size of its first segment the state may have.
	maxStateGrowth = 3
	minStateLimit  = 1 << 20
)

var littleEndian = binary.LittleEndian

// numbers is a list of uint32.
type numbers []byte

func (n numbers) count() int { return len(n) / 4 }

func (n numbers) at(i uint32) uint32 { return littleEndian.Uint32(n[4*i:]) }

func appendNumbers[T ~uint32](to []byte, list ...T) []byte {
	for _, n := range list {
		to = littleEndian.AppendUint32(to, uint32(n))
	}
	return to
}

// storedState is the state of the earlier runs.
type storedState struct {
	data     []byte
	segments []*segment
	jobs     map[uint64]*storedJob
}

type segment struct {
	jobs                                []storedJob
	members, ends, buckets, payloadEnds numbers
	entries, payloads                   []byte

	known     []optional[payloadID] // by payload: its number in this run
	isChanged []bool                // by bundle; see spread
}

type storedJob struct {
	id, digest           uint64
	segment              *segment
	reads                dependency
	firstEntry, endEntry uint32
	offered              []byte
	// isLatest is unset if a later segment has the job too, or says that it is gone.
	isLatest bool
	// isMatched is set if the job still exists, and isReplaced if its stored results no longer count.
	isMatched, isReplaced bool
}

type storedContribution struct {
	key     key
	payload uint32
	job     *storedJob
	stage   stage
}

// openState returns the state, or else the reason why it cannot be used.
func openState(data []byte, setupDigest uint64) (_ *storedState, whyNot string) {
	state := &storedState{data: data}
	for rest := data; len(rest) > 0 || state.segments == nil; {
		var parts [sections][]byte
		for i := range parts {
			if len(rest) < 4 || int(littleEndian.Uint32(rest)) > len(rest)-4 {
				return nil, "the last scan left no state"
			}
			end := 4 + int(littleEndian.Uint32(rest))
			parts[i], rest = rest[4:end], rest[end:]
		}
		switch {
		case !bytes.Equal(parts[setupSection], littleEndian.AppendUint64(nil, setupDigest)):
			return nil, "the project's layout, settings or frameworks changed"
		case state.segments == nil && len(data) > max(maxStateGrowth*(len(data)-len(rest)), minStateLimit):
			return nil, "many refreshes have added up"
		}
		state.add(&parts)
	}
	return state, ""
}

func (state *storedState) add(parts *[sections][]byte) {
	s := &segment{
		jobs: make([]storedJob, len(parts[jobsSection])/jobSize), members: parts[membersSection], ends: parts[endsSection],
		buckets: parts[bucketsSection], payloadEnds: parts[payloadEndsSection], entries: parts[entriesSection], payloads: parts[payloadsSection],
	}
	if state.segments = append(state.segments, s); state.jobs == nil {
		state.jobs = make(map[uint64]*storedJob, len(s.jobs))
	}
	for i := range s.jobs {
		record := parts[jobsSection][i*jobSize:]
		j, n := &s.jobs[i], numbers(record[16:])
		*j = storedJob{
			id: littleEndian.Uint64(record), digest: littleEndian.Uint64(record[8:]), segment: s, reads: dependency(n.at(0)),
			firstEntry: n.at(1), endEntry: n.at(2), offered: parts[offeredSection][n.at(3):n.at(4)], isLatest: n.at(5) == 1,
		}
		if before := state.jobs[j.id]; before != nil {
			before.isLatest = false
		}
		if state.jobs[j.id] = j; !j.isLatest {
			delete(state.jobs, j.id)
		}
	}
}

func (s *segment) entry(position uint32) (entry storedContribution, next uint32) {
	record := s.entries[position*entrySize:]
	n := numbers(record[8:])
	return storedContribution{key(littleEndian.Uint64(record)), n.at(0), &s.jobs[n.at(1)>>8], stage(n.at(1))}, n.at(2)
}

func (s *segment) payload(number uint32) []byte {
	return s.payloads[s.payloadEnds.at(number-1):s.payloadEnds.at(number)]
}

func bucketOf(k key, buckets int) uint32 { return uint32(uint64(k) >> 32 * uint64(buckets) >> 32) }

// contributionsTo yields what a key held after the last run.
func (state *storedState) contributionsTo(k key) iter.Seq[storedContribution] {
	return func(yield func(storedContribution) bool) {
		for _, s := range state.segments {
			var entry storedContribution
			for next := s.buckets.at(bucketOf(k, s.buckets.count())); next != 0; {
				if entry, next = s.entry(next - 1); entry.key == k && entry.job.isLatest && !yield(entry) {
					return
				}
			}
		}
	}
}

func (j *storedJob) contributions(yield func(storedContribution) bool) {
	for position := j.firstEntry; position < j.endEntry; position++ {
		if entry, _ := j.segment.entry(position); !yield(entry) {
			return
		}
	}
}

// spread works out which bundles hold a changed key. One pass is enough, since a bundle comes after its members.
func (state *storedState) spread(changed *keySet) {
	for _, s := range state.segments {
		if s.isChanged == nil {
			s.isChanged = make([]bool, s.ends.count())
		}
		for b := uint32(1); int(b) < len(s.isChanged); b++ {
			isChanged := false
			for rest := s.members[4*s.ends.at(b-1) : 4*s.ends.at(b)]; len(rest) >= 4 && !isChanged; rest = rest[4:] {
				isChanged = s.holds(dependency(littleEndian.Uint32(rest)), changed)
			}
			s.isChanged[b] = isChanged
		}
	}
}

func (s *segment) holds(d dependency, changed *keySet) bool {
	if d&bundled != 0 {
		return s.isChanged[d&^bundled]
	}
	return changed.has(d)
}

// hasRead reports whether a job has read one of the keys that were last given to spread.
func (j *storedJob) hasRead(changed *keySet) bool { return j.segment.holds(j.reads, changed) }

// encodeState returns a segment with the jobs that ran, and those that are gone.
func (r *resolver) encodeState() []byte {
	var ran []*job
	var roots []*dependency
	for _, j := range r.jobs {
		if j.isStale {
			root := r.newBundle(j.reads...)
			ran, roots = append(ran, j), append(roots, &root)
		}
	}
	members, ends := r.compact(roots)

	var parts [sections][]byte
	parts[setupSection] = littleEndian.AppendUint64(nil, r.setupDigest())
	parts[membersSection], parts[endsSection] = appendNumbers(make([]byte, 0, 4*len(members)), members...), appendNumbers(nil, ends...)
	parts[payloadEndsSection], parts[entriesSection] = appendNumbers[uint32](nil, 0), make([]byte, 0, entrySize*len(r.table.entries))
	buckets, payloadNumbers, entries := make([]uint32, len(r.table.entries)/2+1), make([]uint32, len(r.table.payloads.items)), uint32(0)
	addJob := func(id, digest uint64, fields ...uint32) {
		parts[jobsSection] = appendNumbers(littleEndian.AppendUint64(littleEndian.AppendUint64(parts[jobsSection], id), digest), fields...)
	}
	for i, j := range ran {
		firstEntry, firstOffered := entries, uint32(len(parts[offeredSection]))
		for _, position := range j.entries {
			entry := r.table.entries[position]
			if payloadNumbers[entry.payload] == 0 {
				payloadNumbers[entry.payload] = uint32(numbers(parts[payloadEndsSection]).count())
				parts[payloadsSection] = append(parts[payloadsSection], r.payloadOf(entry.payload)...)
				parts[payloadEndsSection] = appendNumbers(parts[payloadEndsSection], uint32(len(parts[payloadsSection])))
			}
			bucket := &buckets[bucketOf(entry.key, len(buckets))]
			parts[entriesSection] = littleEndian.AppendUint64(parts[entriesSection], uint64(entry.key))
			parts[entriesSection] = appendNumbers(parts[entriesSection], payloadNumbers[entry.payload], uint32(i)<<8|uint32(entry.stage), *bucket)
			entries++
			*bucket = entries
		}
		if !j.isChanged() {
			j.offered = j.earlier.offered
		}
		parts[offeredSection] = append(parts[offeredSection], j.offered...)
		addJob(j.id, j.digest, uint32(*roots[i]), firstEntry, entries, firstOffered, uint32(len(parts[offeredSection])), 1)
	}
	for _, gone := range r.removed {
		addJob(gone.id, 0, 0, 0, 0, 0, 0, 0)
	}
	parts[bucketsSection] = appendNumbers(nil, buckets...)

	var pieces [][]byte
	for _, part := range parts {
		pieces = append(pieces, appendNumbers(nil, uint32(len(part))), part)
	}
	return slices.Concat(pieces...)
}
