package constant

import (
	"cmp"
	"slices"
	"sort"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// Budgets, in nodes visited plus items and bytes copied. One huge statement
// must leave enough for the others.
const (
	fileBudget      = 20_000_000
	statementBudget = 1_000_000
	maxDepth        = 200
)

// Scope holds the variables of a module or function.
type Scope struct {
	values map[string]Value
	outer  *Scope
}

// Lookup returns the value of a variable.
func (s *Scope) Lookup(name string) Value {
	value, _ := s.find(name)
	return value
}

func (s *Scope) find(name string) (Value, bool) {
	for ; s != nil; s = s.outer {
		if value, ok := s.values[name]; ok {
			return value, true
		}
	}
	return nil, false
}

func (s *Scope) inner() *Scope { return &Scope{values: map[string]Value{}, outer: s} }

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
	fileLeft      int
	statementLeft int // what the current statement has left
	depth         int
}

type deferredBody struct {
	def   *syntax.Node
	outer *Scope
}

// New returns an interpreter that asks onCall for the value of each watched call that it reaches.
func New(tree *syntax.Tree, watched []*syntax.Node, onCall func(call *syntax.Node, evaluate func(*syntax.Node) Value) Value) *Interpreter {
	watched = slices.SortedFunc(slices.Values(watched), func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	return &Interpreter{tree: tree, hookedCalls: watched, onCall: onCall, fileLeft: fileBudget}
}

// RunModule steps through the module and returns its variables. Then it steps,
// with unknown arguments, through each function but skip that holds a watched call.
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

func (in *Interpreter) spend(cost int) bool {
	in.fileLeft -= cost
	in.statementLeft -= cost
	return in.fileLeft > 0 && in.statementLeft > 0
}

// hookedCallsIn returns the watched calls that start in the span from start up to end.
func (in *Interpreter) hookedCallsIn(start, end uint32) []*syntax.Node {
	position := func(offset uint32) int {
		return sort.Search(len(in.hookedCalls), func(i int) bool { return in.hookedCalls[i].Start >= offset })
	}
	return in.hookedCalls[position(start):position(end)]
}

func (in *Interpreter) hasHookedCall(n *syntax.Node) bool {
	return len(in.hookedCallsIn(n.Start, n.End)) > 0
}

// block runs statements and reports whether they surely end in a jump.
func (in *Interpreter) block(owner *syntax.Node, f syntax.Field) (jumps bool) {
	for statement := range owner.Children(f) {
		in.statementLeft = statementBudget
		if !in.spend(1) || in.statement(statement) {
			return true
		}
	}
	return false
}

// optionalBlock runs a block that may be skipped.
func (in *Interpreter) optionalBlock(owner *syntax.Node, f syntax.Field) (jumps bool) {
	in.uncertain++
	defer func() { in.uncertain-- }()
	return in.block(owner, f)
}

func (in *Interpreter) statement(n *syntax.Node) (jumps bool) {
	switch n.Kind {
	case syntax.Assign, syntax.AnnAssign:
		if source := n.Child(syntax.Value); source != nil {
			value := in.evaluate(source)
			for target := n.First; target.Field == syntax.Target || target.Field == syntax.Targets; target = target.Next {
				in.assign(target, value)
			}
		}
	case syntax.AugAssign:
		in.augment(n)
	case syntax.Import, syntax.ImportFrom:
		in.bindImports(n)
	case syntax.If:
		return in.branch(n)
	case syntax.For, syntax.AsyncFor:
		in.iterate(n.First, in.evaluate(n.Child(syntax.Iter)), func() { in.block(n, syntax.Body) })
		in.optionalBlock(n, syntax.OrElse)
	case syntax.While:
		in.otherStatement(n)
		if in.hasHookedCall(n) { // again, with what the first pass has bound
			in.otherStatement(n)
		}
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef:
		in.define(n)
	case syntax.Return:
		in.returned = append(in.returned, Alternatives(in.evaluate(n.First))...)
		return true
	case syntax.Raise, syntax.Break, syntax.Continue:
		in.otherStatement(n)
		return true
	default:
		in.otherStatement(n)
	}
	return false
}

// otherStatement evaluates the expressions of any other statement and may run each of its blocks.
func (in *Interpreter) otherStatement(n *syntax.Node) {
	for c := n.First; c != nil; c = c.Next {
		switch {
		case c.Flags&syntax.Store != 0:
			in.assign(c, nil)
		case c.Kind.IsExpression():
			in.evaluate(c)
		case c.Field != syntax.Body && c.Field != syntax.OrElse && c.Field != syntax.FinalBody:
			in.otherStatement(c)
		case c == n.Child(c.Field):
			in.optionalBlock(n, c.Field)
		}
	}
}

func (in *Interpreter) branch(n *syntax.Node) (jumps bool) {
	if taken, known := truth(in.evaluate(n.First)); known && taken {
		return in.block(n, syntax.Body)
	} else if known {
		return in.block(n, syntax.OrElse)
	}
	bodyJumps := in.optionalBlock(n, syntax.Body)
	return in.optionalBlock(n, syntax.OrElse) && bodyJumps
}

// iterate runs body with target bound to each item of a sequence.
func (in *Interpreter) iterate(target *syntax.Node, sequence Value, body func()) {
	uncertain := in.uncertain
	for _, alternative := range Alternatives(sequence) {
		all := items(alternative)
		if len(all) == 0 {
			all = []Value{splice{}} // probably filled by code that is not followed
		}
		for _, item := range all {
			if in.fileLeft -= int(target.End-target.Start) + 1; in.fileLeft <= 0 {
				return
			}
			if isSplice(item) {
				item = nil
			}
			in.uncertain = 0 // the loop variable is certain within the loop
			in.assign(target, item)
			in.uncertain = uncertain
			body()
		}
	}
}

func (in *Interpreter) define(n *syntax.Node) {
	in.bind(in.tree.Name(n), definition(in.tree.Name(n)))
	switch {
	case !in.hasHookedCall(n):
	case n.Kind == syntax.ClassDef:
		outer := in.scope
		in.scope = outer.inner()
		in.block(n, syntax.Body)
		in.scope = outer
	default:
		in.deferred = append(in.deferred, deferredBody{n, in.scope})
	}
}
