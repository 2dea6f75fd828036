package infer

import (
	"slices"
	"sort"
)

// readerIndex is the stored form of the bundles. It lists which bundles hold each bundle and each key,
// so that a refresh looks only at what its changes reach.
type readerIndex struct {
	keys numbers // sorted
	// The bundles and then the keys are nodes. The holders of node n are holders[ends[n-1]:ends[n]].
	ends, holders numbers
}

// indexReaders inverts some bundles, given in the form of tracker.members and tracker.ends.
func indexReaders(members []dependency, ends []uint32) readerIndex {
	// Keys are hashes, so their upper bits spread them evenly over ranges that are small enough to sort in the processor's cache.
	const rangeShift = 19
	place := func(d dependency) int {
		if d&bundled != 0 {
			return int(d &^ bundled)
		}
		return len(ends) + int(d>>rangeShift)
	}
	next := make([]uint32, len(ends)+int(bundled>>rangeShift)) // by place: how often it is held, and then where its next holder goes
	for _, d := range members {
		next[place(d)]++
	}
	countsToStarts(next)
	pairs := make([]uint64, len(members)) // a member and its holder
	for b := 1; b < len(ends); b++ {
		for _, d := range members[ends[b-1]:ends[b]] {
			at := &next[place(d)]
			pairs[*at] = uint64(d)<<32 | uint64(b)
			*at++
		}
	}
	for i := len(ends); i < len(next); i++ {
		slices.Sort(pairs[next[i-1]:next[i]])
	}

	x := readerIndex{ends: appendNumbers(nil, next[:len(ends)]...), holders: make(numbers, 4*len(pairs))}
	for i, pair := range pairs {
		littleEndian.PutUint32(x.holders[4*i:], uint32(pair))
		if d := dependency(pair >> 32); d&bundled == 0 && (i+1 == len(pairs) || pairs[i+1]>>32 != pair>>32) {
			x.keys, x.ends = appendNumbers(x.keys, d), appendNumbers(x.ends, uint32(i+1))
		}
	}
	return x
}

func countsToStarts(counts []uint32) {
	total := uint32(0)
	for i, count := range counts {
		counts[i], total = total, total+count
	}
}

func (x *readerIndex) bundleCount() int { return x.ends.count() - x.keys.count() }

func (x *readerIndex) holdersOf(node uint32) numbers {
	return x.holders[4*x.ends.at(node-1) : 4*x.ends.at(node)]
}

// reach returns the bundles that hold one of some keys, at any depth.
func (x *readerIndex) reach(keys keySet) []bool {
	isReached := make([]bool, x.bundleCount())
	var waiting []uint32
	for k := range keys {
		if at, ok := sort.Find(x.keys.count(), func(i int) int { return int(k) - int(x.keys.at(uint32(i))) }); ok {
			waiting = append(waiting, uint32(x.bundleCount()+at))
		}
	}
	for len(waiting) > 0 {
		holders := x.holdersOf(waiting[len(waiting)-1])
		waiting = waiting[:len(waiting)-1]
		for i := range uint32(holders.count()) {
			if b := holders.at(i); !isReached[b] {
				isReached[b], waiting = true, append(waiting, b)
			}
		}
	}
	return isReached
}

// addTo gives the bundles back to a tracker, and returns what must be added to their numbers.
func (x *readerIndex) addTo(t *tracker) (offset dependency) {
	offset, next := dependency(len(t.ends)-1), make([]uint32, x.bundleCount())
	next[0] = uint32(len(t.members))
	for i := range uint32(x.holders.count()) {
		next[x.holders.at(i)]++
	}
	countsToStarts(next)
	t.members = append(t.members, make([]dependency, x.holders.count())...)
	for node := 1; node < x.ends.count(); node++ {
		d := bundled | (dependency(node) + offset)
		if node >= len(next) {
			d = dependency(x.keys.at(uint32(node - len(next))))
		}
		holders := x.holdersOf(uint32(node))
		for i := range uint32(holders.count()) {
			t.members[next[holders.at(i)]] = d
			next[holders.at(i)]++
		}
	}
	t.ends = append(t.ends, next[1:]...)
	return offset
}
