// Package callchain finds how one function reaches another.
//
// The chain with the fewest calls is often one that never runs. It may pass through a test's subclass, a function that is
// only stored, or the override of a class that the receiver cannot be. So the search gives each call a cost, and keeps track
// of the classes that self may have:
//
//	class Disk(Store):
//	    def open(self): self.load()  # Store.load calls self.read(), which is now Disk.read and not Memory.read
//
// A walk backwards from the goal collects the calls that can lead there, and each function's least distance. The search then
// goes forwards, cheapest first, with that distance as its estimate (A*). It parses only the files of the functions that it expands.
package callchain

import (
	"container/heap"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/view"
)

// Step is one call of a chain.
type Step struct {
	Caller index.SymbolID
	Site   view.Site
	Weak   Weakness
}

// Weakness says why a step may not happen. It is empty for a plain call.
type Weakness string

// The weaknesses.
const (
	Override Weakness = "override" // it takes a receiver of one subclass
	Value    Weakness = "value"    // a variable or a receiver may hold several things, and this is one
	Computed Weakness = "computed" // getattr takes a name that is computed, or chosen by the caller
	Passed   Weakness = "passed"   // the function is given to a library, which is known to call it
	Deferred Weakness = "deferred" // it is in a nested function that is returned or handed on
	Possible Weakness = "possible" // the name fits, and the receiver is unknown
	Receiver Weakness = "receiver" // the steps before it leave self a class that does not make this call
	InTest   Weakness = "test"     // it leads into test code, on the way to something else
)

// plainCost is the cost of a plain call. A weak step costs more, so that several plain calls are preferred to it.
const plainCost = 10

var weakCosts = map[Weakness]int{Override: 6, Value: 25, Computed: 40, Passed: 40, Deferred: 30, Possible: 60, Receiver: 150, InTest: 200}

// exampleCost is added for a step into examples and documentation, which production code does not need.
const exampleCost = 60

// Question asks for a chain.
type Question struct {
	From, To index.SymbolID
	// Receiver is the class of self in From, if the user named one.
	Receiver *index.SymbolID
	// MayGuess allows a few steps that are only possible.
	MayGuess bool
}

// Find returns the cheapest chain, which is empty if From is To. It passes through tests only if one of its ends is in a test.
func Find(v *view.View, q Question) (steps []Step, isFound bool) {
	s := &search{graph: newGraph(v, q), receivers: newReceivers(v), expansions: map[index.SymbolID][]state{}}
	if _, leadsThere := s.distances[q.From]; !leadsThere {
		return nil, false
	}
	s.push(&node{state: state{function: q.From, self: s.receivers.atStart(q)}})
	for len(s.queue) > 0 {
		n := heap.Pop(&s.queue).(*node)
		if n.function == q.To {
			return n.chain(), true
		}
		if s.claim(n.state) {
			s.expand(n)
		}
	}
	return nil, false
}

// state is a function, with what is known on the way to it.
type state struct {
	function index.SymbolID
	self     classSet
	guesses  int
	isRead   bool // it is a property that is only read
}

type node struct {
	state
	cost, estimate, order int
	// steps lead here from previous. There are two where a helper relays the call.
	steps    []Step
	previous *node
}

func (n *node) chain() (steps []Step) {
	for ; n != nil; n = n.previous {
		steps = slices.Concat(n.steps, steps)
	}
	return steps
}

type search struct {
	*graph
	receivers  *receivers
	queue      queue
	pushed     int
	expansions map[index.SymbolID][]state
}

// mostStates bounds how often one function is expanded, each time for other classes of self.
const mostStates = 16

// claim reports whether a state is still worth expanding, and notes that it has been.
func (s *search) claim(next state) bool {
	done := s.expansions[next.function]
	if len(done) == mostStates || slices.ContainsFunc(done, func(other state) bool {
		return other.self == next.self && other.isRead == next.isRead && other.guesses <= next.guesses
	}) {
		return false
	}
	s.expansions[next.function] = append(done, next)
	return true
}

func (s *search) push(n *node) {
	s.pushed++
	n.estimate, n.order = n.cost+plainCost*s.distances[n.function], s.pushed
	heap.Push(&s.queue, n)
}

func (s *search) expand(from *node) {
	for _, call := range s.callsOf(from.function) {
		last := call.steps[len(call.steps)-1]
		if last.Weak == Possible && from.guesses == mostGuesses || from.isRead && call.isInSetter() {
			continue
		}
		self, fits, isForced := s.receivers.after(from.state, call)
		isRead := last.Site.Target.Kind == index.PropertyTarget && slices.Contains([]facts.Role{facts.Reads, facts.Calls, facts.Passes, facts.Inspects}, last.Site.Role)
		next := &node{state: state{last.Site.Target.SymbolID, self, from.guesses, isRead}, cost: from.cost + call.extraCost, previous: from}
		switch {
		case !fits && last.Weak == Possible:
			continue
		case last.Weak == Possible:
			next.guesses++
		case !fits:
			last.Weak = Receiver
		case isForced && last.Weak == Override:
			last.Weak = ""
		}
		next.steps = append(slices.Clone(call.steps[:len(call.steps)-1]), last)
		for _, step := range next.steps {
			next.cost += plainCost + weakCosts[step.Weak]
		}
		s.push(next)
	}
}

// queue is a heap of nodes, the lowest estimate first.
type queue []*node

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool {
	return q[i].estimate < q[j].estimate || q[i].estimate == q[j].estimate && q[i].order < q[j].order
}

func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q *queue) Push(n any) { *q = append(*q, n.(*node)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
