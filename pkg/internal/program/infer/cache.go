package infer

// resultKind names one of the caches of rememberFor.
type resultKind uint32

const (
	instancesMade resultKind = iota
	constructorsRun
	methodsResult
	definitionsRun
	fixtureResult
	productsMade
	resultKinds
)

// sharedID is the number of a shared result, or 0 if there is none yet.
type sharedID uint32

// remember returns the shared result that is cached under a key.
func (r *resolver) remember(memo *flatMap[sharedID], key uint64, compute func() meaning) meaning {
	return r.computeOnce(memo.at(key), compute)
}

// rememberFor is like remember, for a result that is cached by the number of an atom, value or function.
func (r *resolver) rememberFor(kind resultKind, id uint32, compute func() meaning) meaning {
	return r.computeOnce(slot(&r.results[kind], id), compute)
}

func (r *resolver) computeOnce(id *sharedID, compute func() meaning) meaning {
	const chunk = 1 << 12
	if *id == 0 {
		if len(r.shared) == 0 || len(r.shared[len(r.shared)-1]) == chunk {
			r.shared = append(r.shared, make([]cached, 0, chunk))
		}
		last := &r.shared[len(r.shared)-1]
		*last = append(*last, cached{})
		*id = sharedID((len(r.shared)-1)*chunk + len(*last))
	}
	entry := &r.shared[(*id-1)/chunk][(*id-1)%chunk]
	if r.isKnown(entry) {
		return entry.meaning
	}
	return r.solve(entry, origin{}, compute)
}

// tracked is a cached value with what was read to compute it. Unlike a result of the solver, it must not be part of a cycle.
type tracked[T any] struct {
	value   T
	reads   dependency
	isKnown bool
}

// get returns the value, and computes it the first time.
func (c *tracked[T]) get(t *tracker, compute func() T) T {
	if c.isKnown && !t.isOutdated(c.reads) {
		t.depend(c.reads)
		return c.value
	}
	outer := t.collect()
	value := compute()
	*c = tracked[T]{value, t.bundle(outer), t.isTracking}
	return value
}

// trackedMap is a cache of tracked values. Its zero value is ready for use.
type trackedMap[K comparable, V any] map[K]*tracked[V]

func (m *trackedMap[K, V]) get(t *tracker, key K, compute func() V) V {
	entry := (*m)[key]
	if entry == nil {
		entry = new(tracked[V])
		put((*map[K]*tracked[V])(m), key, entry)
	}
	return entry.get(t, compute)
}
