package scan

import (
	"slices"

	"codemap/pkg/internal/index"
)

// output is where records go: into a whole index, or into a revision of the earlier one. The same code fills both.
// For a whole index, every module counts as new.
type output struct {
	whole *index.Writer

	revision *index.Revision
	earlier  *index.Reader
	// was maps current module ids to earlier ones, and now maps earlier ids to current ones. index.Gone means none.
	was, now []int32
	// earlierGroups and earlierLists are the keys in the earlier index.
	earlierGroups, earlierLists []uint64
}

func (o *output) isWhole() bool { return o.whole != nil }

// isNew reports whether there is no earlier record of a module.
func (o *output) isNew(module int) bool { return o.isWhole() || o.was[module] == index.Gone }

// isReordered reports whether some modules have changed places, as when a file gets another module name.
func (o *output) isReordered() bool { return !slices.IsSorted(withoutGone(o.was)) }

func withoutGone(numbers []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(numbers), func(number int32) bool { return number == index.Gone })
}

// putAll writes a section that is a plain list.
func putAll[T any](o *output, section index.Section[T], records []T) {
	record := func(position int) T { return records[position] }
	if o.isWhole() {
		index.Put(o.whole, section, len(records), record)
	} else {
		index.ReplaceAll(o.revision, section, len(records), record)
	}
}

// putChanged writes a section with a record for each module, group or the like. In a revision, it asks only for those that have changed.
func putChanged[T any](o *output, section index.Section[T], isChanged []bool, record func(position int) T) {
	if o.isWhole() {
		index.Put(o.whole, section, len(isChanged), record)
	} else {
		index.Replace(o.revision, section, positionsOf(isChanged), record)
	}
}

func positionsOf(flags []bool) (positions []int) {
	for position, isSet := range flags {
		if isSet {
			positions = append(positions, position)
		}
	}
	return positions
}

// match returns, for each item, the position of its equal among the earlier ones, or index.Gone. Repeats are paired in order.
func match[T comparable](earlier, items []T) []int32 {
	was, same := make([]int32, len(items)), 0
	for ; same < min(len(earlier), len(items)) && earlier[same] == items[same]; same++ {
		was[same] = int32(same)
	}
	positions := make(map[T][]int32, len(earlier)-same)
	for position := same; position < len(earlier); position++ {
		positions[earlier[position]] = append(positions[earlier[position]], int32(position))
	}
	for position := same; position < len(items); position++ {
		was[position] = index.Gone
		if found := positions[items[position]]; len(found) > 0 {
			was[position], positions[items[position]] = found[0], found[1:]
		}
	}
	return was
}

// inverse reverses the result of match: it maps earlier positions to current ones. count is the number of earlier items.
func inverse(was []int32, count int) []int32 {
	now := slices.Repeat([]int32{index.Gone}, count)
	for position, before := range was {
		if before != index.Gone {
			now[before] = int32(position)
		}
	}
	return now
}
