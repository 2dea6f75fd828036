package infer

import "slices"

const unionBits = 12

// sets interns sorted sets of numbers, so that equal sets have the same id. Set 0 is empty.
type sets[Member ~uint32] struct {
	arena   []Member
	ends    []uint32        // by set: where its members end in arena
	ids     flatMap[uint32] // by the hash of the members
	singles []uint32        // by member
	// unions caches only the recent results of union, so that it stays in the processor's cache.
	unions  [1 << unionBits]struct{ a, b, both uint32 }
	scratch []Member
}

func newSets[Member ~uint32]() sets[Member] { return sets[Member]{ends: []uint32{0, 0}} }

func (s *sets[Member]) reserve(count int) {
	s.ids.reserve(count / 2)
	s.arena, s.ends = slices.Grow(s.arena, 3*count), slices.Grow(s.ends, count)
}

func (s *sets[Member]) count() int { return len(s.ends) - 1 }

func (s *sets[Member]) members(id uint32) []Member {
	return s.arena[s.ends[id]:s.ends[id+1]:s.ends[id+1]]
}

// of returns the set of some members. It reorders them, and does not keep the slice.
func (s *sets[Member]) of(members []Member) uint32 {
	slices.Sort(members)
	return s.ofSorted(slices.Compact(members))
}

func (s *sets[Member]) ofSorted(members []Member) uint32 {
	switch len(members) {
	case 0:
		return 0
	case 1:
		id := slot(&s.singles, members[0])
		if *id == 0 {
			*id = s.add(members)
		}
		return *id
	}
	hash := uint64(len(members))
	for _, member := range members {
		hash = mix(hash, uint64(member))
	}
	for ; ; hash += 2 {
		id := s.ids.at(hash | 1)
		if *id == 0 {
			*id = s.add(members)
		}
		if slices.Equal(s.members(*id), members) {
			return *id
		}
	}
}

func (s *sets[Member]) add(members []Member) uint32 {
	s.arena = push(s.arena, members...)
	s.ends = push(s.ends, uint32(len(s.arena)))
	return uint32(s.count() - 1)
}

func (s *sets[Member]) union(a, b uint32) uint32 {
	if a > b {
		a, b = b, a
	}
	if a == 0 || a == b {
		return b
	}
	recent := &s.unions[pairKey(a, b)*golden>>(64-unionBits)]
	if recent.a != a || recent.b != b {
		left, right := s.members(a), s.members(b)
		for s.scratch = s.scratch[:0]; len(left) > 0 && len(right) > 0; {
			lowest := min(left[0], right[0])
			if s.scratch = append(s.scratch, lowest); left[0] == lowest {
				left = left[1:]
			}
			if right[0] == lowest {
				right = right[1:]
			}
		}
		s.scratch = append(append(s.scratch, left...), right...)
		recent.a, recent.b, recent.both = a, b, s.ofSorted(s.scratch)
	}
	return recent.both
}
