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

// indexReaders takes bundles as a tracker has them.
func indexReaders(members []dependency, ends []uint32) readerIndex {
	var keys []dependency
	var nodes flatMap[uint32] // by key; at first, how often it is held
	for _, d := range members {
		if d&bundled == 0 {
			count := nodes.at(uint64(d))
			if *count++; *count == 1 {
				keys = push(keys, d)
			}
		}
	}
	slices.Sort(keys)
	next := make([]uint32, len(ends)+len(keys)) // by node: how often it is held, and then where its next holder goes
	for i, k := range keys {
		node := nodes.at(uint64(k))
		next[len(ends)+i], *node = *node, uint32(len(ends)+i)
	}
	for _, d := range members {
		if d&bundled != 0 {
			next[d&^bundled]++
		}
	}
	countsToStarts(next)
	holders := make(numbers, 4*len(members))
	for b := 1; b < len(ends); b++ {
		for _, d := range members[ends[b-1]:ends[b]] {
			node := uint32(d &^ bundled)
			if d&bundled == 0 {
				node = nodes.get(uint64(d))
			}
			littleEndian.PutUint32(holders[4*next[node]:], uint32(b))
			next[node]++
		}
	}
	return readerIndex{appendNumbers(nil, keys...), appendNumbers(nil, next...), holders}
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
