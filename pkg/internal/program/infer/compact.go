package infer

// compact returns a smaller set of bundles in which each root still leads to the same keys, and renumbers the roots.
// A bundle that only one other holds is merged into that one.
func (t *tracker) compact(roots []dependency) (members []dependency, ends []uint32) {
	// owners holds, by bundle, the kept bundle that it becomes a part of, or 0 if nothing needs it.
	owners := make([]uint32, len(t.ends))
	for _, root := range roots {
		owners[root&^bundled] = uint32(root &^ bundled)
	}
	for b := len(owners) - 1; b > 0; b-- {
		if owners[b] == 0 {
			continue
		}
		for _, d := range t.storedMembers(dependency(b)) {
			if inner := uint32(d &^ bundled); d&bundled != 0 && owners[inner] == 0 {
				owners[inner] = owners[b]
			} else if d&bundled != 0 && owners[inner] != owners[b] {
				owners[inner] = inner
			}
		}
	}

	numbers := make([]dependency, len(owners)) // of the kept bundles; any other is marked here once it is merged
	members, ends = make([]dependency, 0, len(t.members)/2), []uint32{0}
	clear(t.recent[:])
	var waiting []dependency
	for b := uint32(1); int(b) < len(owners); b++ {
		if owners[b] != b {
			continue
		}
		for waiting = append(waiting, dependency(b)); len(waiting) > 0; {
			next := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			for _, d := range t.storedMembers(next) {
				if inner := uint32(d &^ bundled); d&bundled != 0 && owners[inner] != inner {
					if numbers[inner] == 0 {
						numbers[inner], waiting = bundled, append(waiting, d)
					}
					continue
				} else if d&bundled != 0 {
					d = numbers[inner]
				}
				if pair := uint64(b)<<32 | uint64(d); t.recent[pair*golden>>53] != pair {
					t.recent[pair*golden>>53], members = pair, push(members, d)
				}
			}
		}
		if last := len(members) - 1; last == int(ends[len(ends)-1]) {
			numbers[b], members = members[last], members[:last]
		} else {
			numbers[b], ends = bundled|dependency(len(ends)), push(ends, uint32(len(members)))
		}
	}
	for i, root := range roots {
		roots[i] = numbers[root&^bundled]
	}
	return members, ends
}

func (t *tracker) storedMembers(bundle dependency) []dependency {
	members := t.membersOf(bundle)
	if len(members) > 0 && members[0] == 0 {
		return members[1:2]
	}
	return members
}
