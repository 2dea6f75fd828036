package infer

import "slices"

// segmentWriter holds what goes into a segment.
type segmentWriter struct {
	setupDigest uint64
	isFirst     bool
	*tracker
	table   *contributions
	jobs    []*job
	removed []*storedJob
}

// newSegmentWriter prepares a segment for the wanted jobs. The first worker's also lists the jobs of deleted modules.
// The writer does not refer to the resolver, which may then be freed.
func (r *resolver) newSegmentWriter(isWanted func(*job) bool) *segmentWriter {
	w := &segmentWriter{
		setupDigest: r.setupDigest(), isFirst: r.earlier == nil, removed: r.removed,
		tracker: &tracker{members: r.members, ends: r.ends}, table: &contributions{entries: r.table.entries, payloads: r.table.payloads},
	}
	for _, j := range r.jobs {
		if isWanted(j) {
			if !j.isChanged() {
				j.offered = j.earlier.offered
			}
			w.jobs = append(w.jobs, &job{id: j.id, digest: j.digest, reads: j.reads, entries: j.entries, offered: j.offered, summaries: j.summaries})
		}
	}
	return w
}

// followedBy returns what to store after a run. Usually that is the run's segments, to be appended to the state. Once the
// state has grown by half, it is a single segment with the latest results of all jobs, to replace it. The state may be nil.
func (state *storedState) followedBy(segments []byte, setupDigest uint64) (data []byte, extends bool) {
	const leastGrowth = 1 << 16
	if state == nil || len(state.data)+len(segments) <= state.firstSize+max(state.firstSize/2, leastGrowth) {
		return segments, state != nil
	}
	all, _ := openState(state.data, setupDigest)
	_ = all.read(segments, setupDigest)
	w := segmentWriter{setupDigest: setupDigest, isFirst: true, tracker: &tracker{ends: []uint32{0}}, table: new(contributions)}
	for _, s := range all.segments {
		w.addLatest(s)
	}
	return w.encode(), false
}

// addLatest adds the jobs of a segment that no later one has.
func (w *segmentWriter) addLatest(s *segment) {
	offset := s.readers.addTo(w.tracker)
	for i := range s.jobs {
		if stored := &s.jobs[i]; stored.isLatest {
			j := &job{id: stored.id, digest: stored.digest, reads: []dependency{stored.reads}, offered: stored.offered, summaries: stored.summaries}
			if stored.reads&bundled != 0 {
				j.reads[0] += offset
			}
			for entry := range stored.contributions {
				w.table.add(j, entry.key, payloadID(w.table.payloads.id(string(s.payload(entry.payload)))), entry.stage)
			}
			w.jobs = append(w.jobs, j)
		}
	}
}

func (w *segmentWriter) encode() []byte {
	roots, entries := make([]dependency, len(w.jobs)), 0
	for i, j := range w.jobs {
		roots[i], entries = w.newBundle(j.reads...), entries+len(j.entries)
	}
	readers := indexReaders(w.compact(roots))

	var parts [sections][]byte
	if parts[setupSection] = littleEndian.AppendUint64(nil, w.setupDigest); w.isFirst {
		parts[isFirstSection] = []byte{1}
	}
	parts[keysSection], parts[endsSection], parts[holdersSection] = readers.keys, readers.ends, readers.holders
	parts[payloadEndsSection], parts[entriesSection] = appendNumbers[uint32](nil, 0), make([]byte, 0, entrySize*entries)
	buckets, payloadNumbers := make([]uint32, entries/2+1), make([]uint32, len(w.table.payloads.items))
	addJob := func(id, digest uint64, fields ...uint32) {
		parts[jobsSection] = appendNumbers(littleEndian.AppendUint64(littleEndian.AppendUint64(parts[jobsSection], id), digest), fields...)
	}
	add := func(section int, data []byte) (start, end uint32) {
		parts[section] = push(parts[section], data...)
		return uint32(len(parts[section]) - len(data)), uint32(len(parts[section]))
	}
	written := uint32(0)
	for i, j := range w.jobs {
		for _, position := range j.entries {
			entry := w.table.entries[position]
			if payloadNumbers[entry.payload] == 0 {
				payloadNumbers[entry.payload] = uint32(numbers(parts[payloadEndsSection]).count())
				_, end := add(payloadsSection, []byte(w.table.payloads.items[entry.payload]))
				parts[payloadEndsSection] = appendNumbers(parts[payloadEndsSection], end)
			}
			bucket := &buckets[bucketOf(entry.key, len(buckets))]
			parts[entriesSection] = littleEndian.AppendUint64(parts[entriesSection], uint64(entry.key))
			parts[entriesSection] = appendNumbers(parts[entriesSection], payloadNumbers[entry.payload], uint32(i)<<8|uint32(entry.stage), *bucket)
			written++
			*bucket = written
		}
		offeredStart, offeredEnd := add(offeredSection, j.offered)
		summariesStart, summariesEnd := add(summariesSection, j.summaries)
		addJob(j.id, j.digest, uint32(roots[i]), written-uint32(len(j.entries)), written, offeredStart, offeredEnd, summariesStart, summariesEnd, 1)
	}
	for _, gone := range w.removed {
		addJob(gone.id, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	}
	parts[bucketsSection] = appendNumbers(nil, buckets...)

	var pieces [][]byte
	for _, part := range parts {
		pieces = append(pieces, appendNumbers(nil, uint32(len(part))), part)
	}
	return slices.Concat(pieces...)
}
