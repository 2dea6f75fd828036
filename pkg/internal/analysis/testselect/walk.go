package testselect

import (
	"codemap/pkg/internal/analysis/reach"
	"slices"
)

// walk goes backwards from what changed. For each node, leads holds the test files for which that node leads to the change.
type walk struct {
	*Graph
	leads, pending fileSets
	// isSettled marks the nodes that lead to the change for every file that reaches them.
	isPending, isSettled []bool
	next, visited        []slot
	standsFor            map[reach.Node]reach.Node // the changed symbol behind a hub that only mocks or inspects it
	// These record how each bit got to each node, and are kept only if chains are wanted.
	// latest starts a linked list of a node's arrivals, and gained holds the files that each arrival added.
	latest   []int32
	arrivals []arrival
	gained   []uint64
}

type arrival struct {
	edge    *reach.Edge // nil at a start
	earlier int32
}

// newWalk starts a walk over what has been explored.
func (g *Graph) newWalk(standsFor map[reach.Node]reach.Node, withChains bool) *walk {
	w := &walk{Graph: g, leads: g.files.blank(), pending: g.files.blank(), isPending: make([]bool, len(g.in)), isSettled: make([]bool, len(g.in)), standsFor: standsFor}
	if withChains {
		w.latest, w.arrivals, w.gained = make([]int32, len(g.in)), make([]arrival, 1), make([]uint64, g.files.width)
	}
	return w
}

func (w *walk) run(starts []reach.Node, followsUnsure bool) {
	if followsUnsure {
		// Earlier phases skipped the unsure edges, so every node that they visited must be visited again.
		for _, n := range w.visited {
			copy(w.pending.of(n), w.leads.of(n))
			w.enqueue(n)
		}
	}
	for _, n := range starts {
		at := w.slots[n]
		w.arrive(at, w.files.of(at), w.files.of(at), nil)
	}
	news := make([]uint64, w.files.width)
	for len(w.next) > 0 {
		level := w.next
		w.next = nil
		for _, n := range level {
			copy(news, w.pending.of(n))
			clear(w.pending.of(n))
			w.isPending[n] = false
			for i, s := range w.sources[n] {
				if e := &w.in[n][i]; !w.isSettled[s.from] && (followsUnsure || e.Kind.IsSure()) {
					w.arrive(s.from, news, w.files.of(s.gate), e)
				}
			}
		}
		w.visited = append(w.visited, level...)
	}
}

func (w *walk) enqueue(n slot) {
	if !w.isPending[n] {
		w.isPending[n], w.next = true, append(w.next, n)
	}
}

// arrive notes that a node leads to the change for more files. Only files that reach both the node and the gate count.
func (w *walk) arrive(n slot, news, gate []uint64, by *reach.Edge) {
	reaching, leads := w.files.of(n), w.leads.of(n)
	var any uint64
	for i := range leads {
		any |= news[i] & gate[i] & reaching[i] &^ leads[i]
	}
	if any == 0 {
		return
	}
	for i, pending := 0, w.pending.of(n); i < len(leads); i++ {
		fresh := news[i] & gate[i] & reaching[i] &^ leads[i]
		if leads[i], pending[i] = leads[i]|fresh, pending[i]|fresh; w.latest != nil {
			w.gained = append(w.gained, fresh)
		}
	}
	w.isSettled[n] = slices.Equal(leads, reaching)
	if w.enqueue(n); w.latest != nil {
		w.arrivals, w.latest[n] = append(w.arrivals, arrival{by, w.latest[n]}), int32(len(w.arrivals))
	}
}

// chain returns the steps from a node to the change, for the test file with this bit.
func (w *walk) chain(n reach.Node, bit int) []reach.Step {
	var path []reach.Edge
	for {
		at := w.latest[w.slots[n]]
		for !has(fileSets{w.gained, w.files.width}.of(slot(at)), bit) {
			at = w.arrivals[at].earlier
		}
		if w.arrivals[at].edge == nil {
			if symbol, ok := w.standsFor[n]; ok {
				n = symbol
			}
			return w.Steps(path, n)
		}
		path = append(path, *w.arrivals[at].edge)
		n = path[len(path)-1].To
	}
}
