package infer

import (
	"math/bits"
	"slices"
)

// optional is a number that may be absent. It is stored plus one, so that
// zeroed memory reads as absent and a new table needs no filling.
type optional[T ~int32 | ~uint32] uint32

func some[T ~int32 | ~uint32](n T) optional[T] { return optional[T](n + 1) }

func (o optional[T]) isSet() bool { return o != 0 }

func (o optional[T]) get() T { return T(o - 1) }

// table numbers things in the order that they are first seen.
type table[T comparable] struct {
	items []T
	ids   map[T]uint32
}

func (t *table[T]) id(item T) uint32 {
	id, ok := t.ids[item]
	if !ok {
		if t.ids == nil {
			t.ids = map[T]uint32{}
		}
		id = uint32(len(t.items))
		t.items, t.ids[item] = append(t.items, item), id
	}
	return id
}

// flatMap maps numbers other than 0 to small values. Resolving spends most of its
// time waiting for memory, and a lookup here touches one cache line where a Go map touches three.
type flatMap[V any] struct {
	slots []flatSlot[V]
	count int
	shift uint8
}

type flatSlot[V any] struct {
	key   uint64
	value V
}

func pairKey[A, B ~uint32](a A, b B) uint64 { return (uint64(a)<<32 | uint64(b)) + 1 }

const golden = 0x9e3779b97f4a7c15

// mix adds a number to a hash. The hash is scrambled first, so that equal or swapped arguments do not cancel out.
func mix(hash uint64, more uint64) uint64 {
	hash = ((hash+1)*golden ^ more) * golden
	return hash ^ hash>>29
}

// at returns the value of a key, which starts as zero. The pointer holds until the next call.
func (m *flatMap[V]) at(key uint64) *V {
	if 3*m.count >= 2*len(m.slots) {
		m.reserve(m.count)
	}
	for i := key * golden >> m.shift; ; i = (i + 1) & uint64(len(m.slots)-1) {
		switch slot := &m.slots[i]; slot.key {
		case key:
			return &slot.value
		case 0:
			slot.key = key
			m.count++
			return &slot.value
		}
	}
}

// get returns the value of a key, or zero.
func (m *flatMap[V]) get(key uint64) (found V) {
	for i := key * golden >> m.shift; m.count > 0 && m.slots[i].key != 0; i = (i + 1) & uint64(len(m.slots)-1) {
		if m.slots[i].key == key {
			return m.slots[i].value
		}
	}
	return found
}

// reserve makes room for a number of keys.
func (m *flatMap[V]) reserve(count int) {
	old := m.slots
	m.shift = uint8(bits.LeadingZeros64(uint64(3 * max(count, m.count, 64) / 2)))
	m.slots, m.count = make([]flatSlot[V], 1<<(64-m.shift)), 0
	for _, slot := range old {
		if slot.key != 0 {
			*m.at(slot.key) = slot.value
		}
	}
}

// slot returns an item of a list that grows on demand. Numbers that are given out
// in order are used in order, so such a list stays in the processor's cache where a hash table would not.
func slot[T any, Position ~uint32](list *[]T, position Position) *T {
	if int(position) >= len(*list) {
		grown := make([]T, max(int(position)+1, 2*len(*list), 1024))
		copy(grown, *list)
		*list = grown
	}
	return &(*list)[position]
}

// push is append for a list that grows to millions of items. It doubles the list, since the small steps of append leave much garbage.
func push[T any](list []T, items ...T) []T {
	if len(list)+len(items) > cap(list) {
		list = slices.Grow(list, len(list)+len(items))
	}
	return append(list, items...)
}

// put sets an entry of a map, and makes the map if it is nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
