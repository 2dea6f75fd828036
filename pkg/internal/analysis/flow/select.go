package flow

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
)

// mostBits bounds the test files that are told apart, which keeps the walks linear. Beyond it, neighbours share a bit.
const mostBits = 1024

// masks holds a set of test files for each node.
type masks struct {
	words []uint64
	width int
}

func (m masks) of(n node) []uint64 { return m.words[int(n)*m.width:][:m.width] }

func (m masks) blank() masks { return masks{make([]uint64, len(m.words)), m.width} }

func has(mask []uint64, bit int) bool { return mask[bit/64]>>(bit%64)&1 == 1 }

// spreadFiles works out which test files reach each node.
func (r *Runs) spreadFiles() {
	var modules []int
	for _, test := range r.suite.Tests {
		modules = append(modules, test.Module)
	}
	modules, r.bitOf = slices.Compact(modules), map[int]int{}
	bits := min(len(modules), mostBits)
	for i, module := range modules {
		r.bitOf[module] = i * bits / len(modules)
	}
	r.files.width = bits/64 + 1
	r.files.words = make([]uint64, int(r.size)*r.files.width)

	out, gated, hasNews := r.indexBy(byFrom), r.indexBy(byGate), make([]bool, r.size)
	var tests []node
	for i, test := range r.suite.Tests {
		n, bit := r.firstTest+node(i), r.bitOf[test.Module]
		r.files.of(n)[bit/64], hasNews[n], tests = 1<<(bit%64), true, append(tests, n)
	}
	// In this order a node has heard from most of its users before it passes anything on.
	order := r.usersFirst(tests, out)
	for grew := true; grew; {
		grew = false
		for _, n := range order {
			if !hasNews[n] {
				continue
			}
			hasNews[n] = false
			for _, list := range [...][]int32{out.of(n), gated.of(n)} {
				for _, number := range list {
					if e := &r.edges[number]; r.passFiles(e) {
						hasNews[e.to], grew = true, true
					}
				}
			}
		}
	}
}

// gateOf returns the files for which an edge holds, given that they reach its start.
func (r *Runs) gateOf(e *edge) []uint64 {
	if e.gate == noNode {
		return r.files.of(e.from)
	}
	return r.files.of(e.gate)
}

func (r *Runs) passFiles(e *edge) (grew bool) {
	from, gate, to := r.files.of(e.from), r.gateOf(e), r.files.of(e.to)
	var fresh uint64
	for i := range to {
		fresh |= from[i] & gate[i] &^ to[i]
		to[i] |= from[i] & gate[i]
	}
	return fresh != 0
}

// IsReached reports whether any test may run a symbol.
func (r *Runs) IsReached(id index.SymbolID) bool {
	return slices.ContainsFunc(r.files.of(r.node(id)), func(word uint64) bool { return word != 0 })
}

// Change is what tests are selected for.
type Change struct {
	// Symbols holds what changed. A class stands for its own body, and ModuleCode for what runs on import.
	Symbols []index.SymbolID
	// Scripts are the modules whose main guard changed.
	Scripts []int
	// Loads are modules that may now fail on import. Any one test file that loads such a module shows that.
	Loads   []int
	NoMocks bool
}

// Selected is a test that a change may affect.
type Selected struct {
	*Test
	// Mocks is set if it only replaces what changed, and Unsure if it gets there only by something that may or may not happen.
	Mocks, Unsure bool
	// Via leads from the test to what changed. It is filled only on request.
	Via []Step
}

// walk goes backwards from what changed. Each node has the files for which it leads there.
type walk struct {
	*Runs
	leads, pending masks
	isPending      []bool
	next, visited  []node
	standsFor      map[node]node // the changed symbol behind a hub that only mocks or inspects it
	// The arrivals at a node are chained, the latest first; they are kept only if chains are wanted.
	latest   []int32
	arrivals []arrival
	gained   []uint64
}

type arrival struct{ edge, earlier int32 }

const atStart = -1

// Select returns the tests that a change may affect.
func (r *Runs) Select(change Change, withChains bool) []Selected {
	selected := r.walkFrom(change, withChains)
	for _, module := range change.Loads {
		if slices.ContainsFunc(selected, func(s Selected) bool { return has(r.files.of(r.loading(module)), r.bitOf[s.Module]) }) {
			continue
		}
		loaders := r.walkFrom(Change{Symbols: []index.SymbolID{r.id(r.loading(module))}}, true)
		slices.SortStableFunc(loaders, func(a, b Selected) int { return cmp.Or(rank(a.Unsure)-rank(b.Unsure), len(a.Via)-len(b.Via)) })
		selected = append(selected, loaders[:min(len(loaders), 1)]...)
	}
	return selected
}

func rank(isLater bool) int {
	if isLater {
		return 1
	}
	return 0
}

func (r *Runs) walkFrom(change Change, withChains bool) []Selected {
	w := &walk{Runs: r, leads: r.files.blank(), pending: r.files.blank(), isPending: make([]bool, r.size)}
	if withChains {
		w.latest, w.arrivals, w.gained = make([]int32, r.size), make([]arrival, 1), make([]uint64, r.files.width)
	}
	var starts, mocks, unknown []node
	w.standsFor = map[node]node{}
	for _, id := range change.Symbols {
		n := r.node(id)
		starts, mocks = append(append(starts, n), r.inspectedBy[n]...), append(mocks, r.mockedBy[n]...)
		for _, hub := range slices.Concat(r.inspectedBy[n], r.mockedBy[n]) {
			w.standsFor[hub] = n
		}
		if !r.IsTest(id.Module) {
			unknown = []node{r.unknownProgram}
		}
	}
	for _, module := range change.Scripts {
		starts, unknown = append(starts, r.script(module)), []node{r.unknownProgram}
	}
	if change.NoMocks {
		mocks = nil
	}
	found := make([]Selected, len(r.suite.Tests))
	for _, phase := range []struct {
		starts []node
		Selected
	}{{starts, Selected{}}, {mocks, Selected{Mocks: true}}, {unknown, Selected{Unsure: true}}} {
		w.run(phase.starts, phase.Unsure)
		for i := range found {
			if test := &r.suite.Tests[i]; found[i].Test == nil && has(w.leads.of(r.firstTest+node(i)), r.bitOf[test.Module]) {
				found[i] = phase.Selected
				if found[i].Test = test; withChains {
					found[i].Via = w.chain(r.firstTest+node(i), r.bitOf[test.Module])
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(s Selected) bool { return s.Test == nil })
}

func (w *walk) run(starts []node, followsUnsure bool) {
	bound := firstUnsure
	if followsUnsure {
		// The links that were passed over are open now.
		bound = link(len(linkReasons))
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
			for _, number := range w.in.of(n) {
				if e := &w.edges[number]; e.link < bound {
					w.arrive(e.from, news, w.gateOf(e), number)
				}
			}
		}
		w.visited = append(w.visited, level...)
	}
}

func (w *walk) enqueue(n node) {
	if !w.isPending[n] {
		w.isPending[n], w.next = true, append(w.next, n)
	}
}

// arrive notes that a node leads to the change for some more files, as far as they pass a gate and reach the node at all.
func (w *walk) arrive(n node, news, gate []uint64, by int32) {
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

// chain returns the way by which a file's bit came to a node.
func (w *walk) chain(n node, bit int) []Step {
	var path []edge
	for {
		at := w.latest[n]
		for !has(masks{w.gained, w.files.width}.of(node(at)), bit) {
			at = w.arrivals[at].earlier
		}
		if w.arrivals[at].edge == atStart {
			if symbol, ok := w.standsFor[n]; ok {
				n = symbol
			}
			return w.steps(path, n)
		}
		path = append(path, w.edges[w.arrivals[at].edge])
		n = path[len(path)-1].to
	}
}
