package constant

import (
	"cmp"
	"slices"
	"sort"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// The budgets count nodes visited, plus items and bytes copied. Each statement
// has its own, so that one huge statement leaves enough for the rest of the file.
const (
	fileBudget      = 20_000_000
	statementBudget = 1_000_000
	maxDepth        = 200
)

// Interpreter steps through one file.
type Interpreter struct {
	tree *syntax.Tree
	// hookedCalls are the calls that onCall wants to see, in source order.
	hookedCalls []*syntax.Node
	onCall      func(call *syntax.Node, evaluate func(*syntax.Node) Value) Value

	// additions holds, by variable, what functions add to a container: a call or an assignment to an item.
	additions map[string][]*syntax.Node

	scope         *Scope
	uncertain     int // how many enclosing branches may not be taken
	returned      []Value
	deferred      []deferredBody
	fileLeft      int // of fileBudget
	statementLeft int // of statementBudget
	depth         int
}

type deferredBody struct {
	def   *syntax.Node
	outer *Scope
}

// New returns an interpreter for a file. Each time it reaches one of the hooked calls, it asks onCall for that call's value.
func New(tree *syntax.Tree, hooked []*syntax.Node, onCall func(call *syntax.Node, evaluate func(*syntax.Node) Value) Value) *Interpreter {
	hooked = slices.SortedFunc(slices.Values(hooked), func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	return &Interpreter{tree: tree, hookedCalls: hooked, onCall: onCall, fileLeft: fileBudget}
}

// RunModule steps through the module and returns its variables. Then it steps
// through each function that contains a hooked call, except skip, with the arguments unknown.
func (in *Interpreter) RunModule(skip *syntax.Node) *Scope {
	module := &Scope{values: map[string]Value{"__name__": py.String(facts.ModuleName), "__package__": py.String(facts.PackageName)}}
	in.scope = module
	in.findAdditions()
	in.block(in.tree.Root, syntax.Body)
	if in.fileLeft <= 0 {
		return &Scope{}
	}
	in.tree.Root.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Global {
			for name := range n.Children(syntax.Part) {
				module.values[in.tree.Name(name)] = Either(module.values[in.tree.Name(name)], nil)
			}
		}
		return !n.Kind.IsExpression()
	})
	for i := 0; i < len(in.deferred); i++ {
		if body := in.deferred[i]; body.def != skip {
			in.Call(body.def, body.outer)
		}
	}
	return module
}

// Call steps through a function with its first arguments given, and returns what it may return.
func (in *Interpreter) Call(def *syntax.Node, outer *Scope, arguments ...Value) []Value {
	in.scope, in.returned, in.uncertain = outer.inner(), nil, 0
	for i, parameter := range def.Parameters() {
		in.scope.values[in.tree.Name(parameter)] = nil
		if i < len(arguments) {
			in.scope.values[in.tree.Name(parameter)] = arguments[i]
		}
	}
	in.block(def, syntax.Body)
	return in.returned
}

// Evaluate returns the value of an expression in a scope.
func (in *Interpreter) Evaluate(n *syntax.Node, scope *Scope) Value {
	in.scope, in.statementLeft = scope, statementBudget
	return in.evaluate(n)
}

// spend charges a cost to both budgets, and reports whether work may go on.
func (in *Interpreter) spend(cost int) bool {
	in.fileLeft -= cost
	in.statementLeft -= cost
	return in.fileLeft > 0 && in.statementLeft > 0
}

// hookedCallsIn returns the hooked calls that start between two offsets.
func (in *Interpreter) hookedCallsIn(start, end uint32) []*syntax.Node {
	position := func(offset uint32) int {
		return sort.Search(len(in.hookedCalls), func(i int) bool { return in.hookedCalls[i].Start >= offset })
	}
	return in.hookedCalls[position(start):position(end)]
}

func (in *Interpreter) hasHookedCall(n *syntax.Node) bool {
	return len(in.hookedCallsIn(n.Start, n.End)) > 0
}
