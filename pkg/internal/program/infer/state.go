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
	setupSection     = iota // see setupDigest
	isFirstSection          // one byte if the segment follows no earlier run
	jobsSection             // for each job: its id, digest and reads, its ranges in three sections, and whether it exists
	offeredSection          // the bytes of job.offered
	summariesSection        // those of job.summaries
	keysSection             // these three are a readerIndex
	endsSection
	holdersSection
	entriesSection     // for each contribution: its key, payload, job and stage, and the next entry of its bucket plus one
	bucketsSection     // by key: the first entry plus one
	payloadEndsSection // where each payload ends
	payloadsSection
	sections
)

const (
	jobSize   = 48
	entrySize = 20
)

var littleEndian = binary.LittleEndian

// numbers is a list of uint32.
type numbers []byte

func (n numbers) count() int { return len(n) / 4 }

func (n numbers) at(i uint32) uint32 { return littleEndian.Uint32(n[4*i:]) }

func appendNumbers[T ~uint32](to []byte, list ...T) []byte {
	to = slices.Grow(to, 4*len(list))
	for _, n := range list {
		to = littleEndian.AppendUint32(to, uint32(n))
	}
	return to
}

// storedState is the state of the earlier runs.
type storedState struct {
	data      []byte
	firstSize int // of the segments that follow no earlier run
	segments  []*segment
	jobs      map[uint64]*storedJob
}

type segment struct {
	jobs                 []storedJob
	readers              readerIndex
	buckets, payloadEnds numbers
	entries, payloads    []byte

	known     []optional[payloadID] // by payload: its number in this run
	isChanged []bool                // by bundle; see spread
}

type storedJob struct {
	id, digest           uint64
	segment              *segment
	reads                dependency
	firstEntry, endEntry uint32
	offered, summaries   []byte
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
	if whyNot = state.read(data, setupDigest); whyNot != "" {
		return nil, whyNot
	}
	return state, ""
}

// read adds the segments in data.
func (state *storedState) read(data []byte, setupDigest uint64) (whyNot string) {
	for rest := data; len(rest) > 0 || state.segments == nil; {
		var parts [sections][]byte
		for i := range parts {
			if len(rest) < 4 || int(littleEndian.Uint32(rest)) > len(rest)-4 {
				return "the last scan left no state"
			}
			end := 4 + int(littleEndian.Uint32(rest))
			parts[i], rest = rest[4:end], rest[end:]
		}
		if !bytes.Equal(parts[setupSection], littleEndian.AppendUint64(nil, setupDigest)) {
			return "the project's layout, settings or frameworks changed"
		}
		if state.add(&parts); len(parts[isFirstSection]) > 0 {
			state.firstSize = len(data) - len(rest)
		}
	}
	return ""
}

func (state *storedState) add(parts *[sections][]byte) {
	s := &segment{
		jobs: make([]storedJob, len(parts[jobsSection])/jobSize), readers: readerIndex{parts[keysSection], parts[endsSection], parts[holdersSection]},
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
			firstEntry: n.at(1), endEntry: n.at(2), offered: parts[offeredSection][n.at(3):n.at(4)],
			summaries: parts[summariesSection][n.at(5):n.at(6)], isLatest: n.at(7) == 1,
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

// spread marks the bundles that hold a changed key. Call it before hasRead.
func (state *storedState) spread(changed keySet) {
	for _, s := range state.segments {
		s.isChanged = s.readers.reach(changed)
	}
}

func (j *storedJob) hasRead(changed keySet) bool {
	if j.reads&bundled != 0 {
		return j.segment.isChanged[j.reads&^bundled]
	}
	return changed[j.reads]
}
