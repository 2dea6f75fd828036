package testselect

import (
	"codemap/pkg/internal/analysis/reach"
)

// walk goes backwards from what changed. For each node, leads holds the test files for which that node leads to the change.
type walk struct {
	*Graph
	leads, pending fileSets
	isPending      []bool
	next, visited  []reach.Node
	standsFor      map[reach.Node]reach.Node // the changed symbol behind a hub that only mocks or inspects it
	// These record how each bit got to each node, and are kept only if chains are wanted.
	// latest starts a linked list of a node's arrivals, and gained holds the files that each arrival added.
	latest   []int32
	arrivals []arrival
	gained   []uint64
}

type arrival struct{ edge, earlier int32 }

const atStart = -1

func (w *walk) run(starts []reach.Node, followsUnsure bool) {
	if followsUnsure {
		// Earlier phases skipped the unsure edges, so every node that they visited must be visited again.
		for _, n := range w.visited {
			copy(w.pending.of(n), w.leads.of(n))
			w.enqueue(n)
		}
	}
	for _, n := range starts {
		w.arrive(n, w.files.of(n), w.files.of(n), atStart)
	}
	news := make([]uint64, w.files.width)
	for len(w.next) > 0 {
		level := w.next
		w.next = nil
		for _, n := range level {
			copy(news, w.pending.of(n))
			clear(w.pending.of(n))
			w.isPending[n] = false
			for _, number := range w.in.Of(n) {
				if e := &w.Edges[number]; followsUnsure || e.Kind.IsSure() {
					w.arrive(e.From, news, w.gateOf(e), number)
				}
			}
		}
		w.visited = append(w.visited, level...)
	}
}

func (w *walk) enqueue(n reach.Node) {
	if !w.isPending[n] {
		w.isPending[n], w.next = true, append(w.next, n)
	}
}

// arrive notes that a node leads to the change for more files. Only files that reach both the node and the gate count.
func (w *walk) arrive(n reach.Node, news, gate []uint64, by int32) {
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
	if w.enqueue(n); w.latest != nil {
		w.arrivals, w.latest[n] = append(w.arrivals, arrival{by, w.latest[n]}), int32(len(w.arrivals))
	}
}

// chain returns the steps from a node to the change, for the test file with this bit.
func (w *walk) chain(n reach.Node, bit int) []reach.Step {
	var path []reach.Edge
	for {
		at := w.latest[n]
		for !has(fileSets{w.gained, w.files.width}.of(reach.Node(at)), bit) {
			at = w.arrivals[at].earlier
		}
		if w.arrivals[at].edge == atStart {
			if symbol, ok := w.standsFor[n]; ok {
				n = symbol
			}
			return w.Steps(path, n)
		}
		path = append(path, w.Edges[w.arrivals[at].edge])
		n = path[len(path)-1].To
	}
}
