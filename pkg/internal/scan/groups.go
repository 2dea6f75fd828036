package scan

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
)

// keyed numbers the groups, or the lists of namesakes, in order of their keys. Those with the same key get the same number.
type keyed struct {
	earlier []uint64 // the keys of the earlier index
	isKept  []bool   // by earlier number: the graph has it too
	dropped []int    // the earlier numbers of those that have no sites left
	added   []addition

	numbers []int32 // by the graph's number
	isNew   []bool  // by number
	// was and keys are by number. They are nil if nothing was added or dropped.
	was  []int32
	keys []uint64
}

// addition is a group or a list that the earlier index lacks.
type addition struct {
	key             uint64
	inGraph, number int32
}

// newKeyed finds the graph's keys among the earlier ones.
func newKeyed(earlier, inGraph []uint64) *keyed {
	k := &keyed{earlier: earlier, isKept: make([]bool, len(earlier))}
	for number, key := range inGraph {
		if key == 0 {
			continue
		}
		if at, isKnown := slices.BinarySearch(earlier, key); isKnown {
			k.isKept[at] = true
		} else {
			k.added = append(k.added, addition{key: key, inGraph: int32(number)})
		}
	}
	slices.SortFunc(k.added, func(a, b addition) int { return cmp.Compare(a.key, b.key) })
	k.added = slices.CompactFunc(k.added, func(a, b addition) bool { return a.key == b.key })
	return k
}

// number assigns the numbers. dropped must be sorted and complete. An item without a key gets index.Gone.
func (k *keyed) number(inGraph []uint64) {
	keys := k.earlier
	if k.isNew = make([]bool, len(k.earlier)-len(k.dropped)+len(k.added)); len(k.added)+len(k.dropped) > 0 {
		k.merge()
		keys = k.keys
	}
	k.numbers = make([]int32, len(inGraph))
	for i, key := range inGraph {
		if k.numbers[i] = index.Gone; key != 0 {
			number, _ := slices.BinarySearch(keys, key)
			k.numbers[i] = int32(number)
		}
	}
}

func (k *keyed) merge() {
	k.was, k.keys = make([]int32, 0, len(k.isNew)), make([]uint64, 0, len(k.isNew))
	for before, added, dropped := 0, k.added, k.dropped; len(k.keys) < len(k.isNew); {
		switch {
		case len(dropped) > 0 && dropped[0] == before:
			before, dropped = before+1, dropped[1:]
		case len(added) > 0 && (before == len(k.earlier) || added[0].key < k.earlier[before]):
			added[0].number, k.isNew[len(k.keys)] = int32(len(k.keys)), true
			k.was, k.keys, added = append(k.was, index.Gone), append(k.keys, added[0].key), added[1:]
		default:
			k.was, k.keys, before = append(k.was, int32(before)), append(k.keys, k.earlier[before]), before+1
		}
	}
}

// inGraph returns the graph's number for a new one.
func (k *keyed) inGraph(number int) int32 {
	if len(k.earlier) == 0 {
		return k.added[number].inGraph
	}
	at, _ := slices.BinarySearchFunc(k.added, number, func(a addition, number int) int { return int(a.number) - number })
	return k.added[at].inGraph
}

// numberGroups numbers the groups and lists, and tells a revision where they have moved.
func (t *useTables) numberGroups() {
	t.groups, t.lists = newKeyed(t.earlierGroups, t.groupKeys), newKeyed(t.earlierLists, t.listKeys)
	if !t.isWhole() {
		t.dropUnused()
	}
	t.groups.number(t.groupKeys)
	t.lists.number(t.listKeys)
	if !t.isWhole() && t.groups.was != nil {
		t.revision.MoveGroups(t.groups.was, t.groups.keys)
	}
	if !t.isWhole() && t.lists.was != nil {
		t.revision.MoveNamesakes(t.lists.was, t.lists.keys)
	}
}

// dropUnused finds the groups that have lost their last site, and the lists that have lost their last group.
func (t *useTables) dropUnused() {
	var suspects []int
	for _, usage := range t.replaced {
		for i := range usage {
			for _, number := range usage[i].Uses {
				if !t.groups.isKept[number] {
					suspects = append(suspects, number)
				}
			}
		}
	}
	slices.Sort(suspects)
	suspects = slices.Compact(suspects)
	unused := make([]*index.Group, len(suspects))
	parallel.Each(len(suspects), func(i int) {
		group := index.UnpackGroup(index.Get(t.earlier, index.Groups, suspects[i]))
		for use := range group.Uses {
			if t.replaced[use.Owner.Module] == nil {
				return
			}
		}
		unused[i] = group
	})
	lost := map[int]int{} // by list, how many of its groups
	for i, group := range unused {
		if group != nil {
			t.groups.dropped = append(t.groups.dropped, suspects[i])
			t.losesOutsideName = t.losesOutsideName || group.Outside != nil
			lost[group.Namesakes]++
		}
	}
	for list, count := range lost {
		if list != 0 && !t.lists.isKept[list-1] && len(t.earlier.Namesakes(list).Groups) == count {
			t.lists.dropped = append(t.lists.dropped, list-1)
		}
	}
	slices.Sort(t.lists.dropped)
}
