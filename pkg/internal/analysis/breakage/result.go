package breakage

import (
	"fmt"
	"slices"
	"strconv"

	"codemap/pkg/internal/python/syntax"
)

// use is one thing that code does with a value.
type use struct {
	kind useKind
	// count is the number of targets that it is unpacked into, the items of the tuple that it is compared with, or a constant index.
	count int
	// isOpenEnded is set if one of the targets has a star, or if count is not known.
	isOpenEnded bool
}

type useKind uint8

const (
	handedOn useKind = iota // passed, returned or stored, and so not followed
	discarded
	tested // for truth, or against None
	awaited
	iterated
	iteratedAsync
	entered
	enteredAsync
	unpacked
	indexed // or measured with len
	compared
	operatedOn // an attribute of it is read, it is called, or it is an operand
)

// consumers are the builtins that only iterate over their first argument.
var consumers = []string{"list", "tuple", "set", "frozenset", "sorted", "sum", "min", "max", "any", "all", "enumerate", "zip", "dict"}

// usesOf returns what is done with the value of an expression. It follows a local variable that is assigned once.
func (c *code) usesOf(path nodePath) []use {
	n, parent := path.node(), path.up().node()
	if parent.Kind != syntax.Assign || n.Field != syntax.Value || parent.First.Kind != syntax.Name || parent.First.Next != n {
		return []use{c.useOf(path)}
	}
	scope, name, bindings := path.function(), c.Name(parent.First), 0
	if scope == nil {
		return append(c.usesOfVariable(c.Root, name, &bindings), use{kind: handedOn}) // other modules may read it
	}
	if uses := c.usesOfVariable(scope, name, &bindings); bindings == 1 && uses != nil &&
		!slices.ContainsFunc(scope.Parameters(), func(p *syntax.Node) bool { return c.Name(p) == name }) {
		return uses
	}
	return []use{{kind: handedOn}}
}

// usesOfVariable returns the uses of a variable in a scope, or nil if it is bound more than once there.
func (c *code) usesOfVariable(scope *syntax.Node, name string, bindings *int) (uses []use) {
	walkOwn(scope, func(path nodePath) {
		switch n := path.node(); {
		case !c.IsName(n, name):
		case n.Flags&(syntax.Store|syntax.Del) != 0:
			*bindings++
		default:
			uses = append(uses, c.useOf(path))
		}
	})
	if *bindings > 1 {
		return nil
	}
	return uses
}

func (c *code) useOf(path nodePath) use {
	n, parent := path.node(), path.up().node()
	switch {
	case parent.Kind == syntax.Expr:
		return use{kind: discarded}
	case parent.Kind == syntax.Await:
		return use{kind: awaited}
	case n.Field == syntax.Test, n.Field == syntax.Ifs, parent.Kind == syntax.UnaryOp && parent.Op == syntax.Not:
		return use{kind: tested}
	case parent.Kind == syntax.BoolOp && n.Next != nil:
		return use{kind: tested}
	case parent.Kind == syntax.BoolOp, parent.Kind == syntax.IfExp:
		return c.useOf(path.up())
	case n.Field == syntax.Iter && (parent.Kind == syntax.AsyncFor || parent.Flags&syntax.Async != 0):
		return use{kind: iteratedAsync}
	case n.Field == syntax.Iter, parent.Kind == syntax.YieldFrom, parent.Kind == syntax.Starred && parent.Field != syntax.Args:
		return use{kind: iterated}
	case n.Field == syntax.ContextExpr && path.up().up().node().Kind == syntax.AsyncWith:
		return use{kind: enteredAsync}
	case n.Field == syntax.ContextExpr:
		return use{kind: entered}
	case parent.Kind == syntax.Assign && (parent.First.Kind == syntax.Tuple || parent.First.Kind == syntax.List):
		targets := slices.Collect(parent.First.Children(syntax.Elts))
		return use{unpacked, len(targets), slices.ContainsFunc(targets, isStarred)}
	case parent.Kind == syntax.Subscript && parent.First == n:
		position, err := strconv.Atoi(c.Text(n.Next))
		return use{indexed, position, err != nil}
	case parent.Kind == syntax.Compare:
		return comparison(parent, n)
	case parent.Kind == syntax.Attribute, parent.Kind == syntax.BinOp, parent.Kind == syntax.UnaryOp, parent.Kind == syntax.AugAssign, n.Field == syntax.Func:
		return use{kind: operatedOn}
	case parent.Kind == syntax.Call && parent.First.Next == n && c.IsName(parent.First, "len"):
		return use{kind: indexed, isOpenEnded: true}
	case parent.Kind == syntax.Call && parent.First.Next == n && n.Next == nil && parent.First.Kind == syntax.Name && slices.Contains(consumers, c.Name(parent.First)):
		return use{kind: iterated}
	}
	return use{kind: handedOn}
}

func comparison(compare, side *syntax.Node) use {
	other := compare.First
	if other == side {
		other = side.Next
	}
	switch {
	case compare.Op == syntax.Is || compare.Op == syntax.IsNot || other.Op == syntax.None:
		return use{kind: tested}
	case (compare.Op == syntax.In || compare.Op == syntax.NotIn) && side != compare.First:
		return use{kind: iterated}
	}
	items := slices.Collect(other.Children(syntax.Elts))
	return use{compared, len(items), other.Kind != syntax.Tuple || slices.ContainsFunc(items, isStarred)}
}

// verdict says how a use fares with a changed definition.
type verdict uint8

const (
	fine      verdict = iota
	unchecked         // it depends on code that was not followed
	likely            // it fails unless the result is of an unusual kind
	fails
)

// failsIf returns fails if a failure is certain, and otherwise a weaker verdict.
func failsIf(isCertain bool, otherwise verdict) verdict {
	if isCertain {
		return fails
	}
	return otherwise
}

// judgeResult says how one use of a call's result fares, and why.
func judgeResult(u use, now, earlier *shape) (verdict, string) {
	if now.flavor != earlier.flavor {
		return judgeFlavor(u, now, earlier), now.incompatibility(earlier)
	}
	if now.returnsOnlyNone() {
		return judgeNone(u), "now returns None"
	}
	return judgeTuple(u, now, earlier), fmt.Sprintf("now returns %d values", now.sizes[slices.IndexFunc(now.sizes, func(size int) bool { return !slices.Contains(earlier.sizes, size) })])
}

func judgeNone(u use) verdict {
	switch u.kind {
	case discarded:
		return fine
	case handedOn, tested:
		return unchecked
	case compared:
		return likely
	}
	return fails
}

// protocols has the uses that each flavor is made for.
var protocols = map[flavor][]useKind{
	coroutine: {awaited}, generator: {iterated, unpacked}, asyncGenerator: {iteratedAsync}, contextManager: {entered}, asyncContextManager: {enteredAsync},
}

func judgeFlavor(u use, now, earlier *shape) verdict {
	switch {
	case slices.Contains(protocols[now.flavor], u.kind):
		return fine
	case now.flavor == plain && !slices.Contains(protocols[earlier.flavor], u.kind):
		if earlier.flavor == generator && u.kind != discarded && u.kind != handedOn && u.kind != operatedOn {
			return fine
		}
		return unchecked
	case now.flavor == plain && (now.returnsOnlyNone() || earlier.flavor != generator && !now.mayReturnCallable):
		return fails
	case now.flavor == plain && earlier.flavor == generator: // it most likely returns a list now
		return fine
	case now.flavor == plain: // it may return what it used to be
		return likely
	case u.kind == handedOn, u.kind == operatedOn && now.flavor != coroutine:
		return unchecked
	case u.kind == tested && now.flavor != coroutine:
		return likely
	}
	return fails
}

func judgeTuple(u use, now, earlier *shape) verdict {
	misfits := func(size int) bool {
		switch {
		case u.kind == unpacked && u.isOpenEnded:
			return size < u.count-1
		case u.isOpenEnded:
			return false
		case u.kind == indexed:
			return u.count >= size || -u.count > size
		}
		return (u.kind == unpacked || u.kind == compared) && size != u.count
	}
	isNew := func(size int) bool { return misfits(size) && !slices.Contains(earlier.sizes, size) }
	switch {
	case slices.ContainsFunc(now.sizes, isNew) && now.returnsOnlyTuples() && u.kind != compared && !slices.ContainsFunc(now.sizes, func(size int) bool { return !misfits(size) }):
		return fails
	case slices.ContainsFunc(now.sizes, isNew):
		return likely
	case earlier.sizes == nil: // the size may be the same as before
		return fine
	case u.kind == handedOn, u.kind == iterated, u.kind == operatedOn, u.kind == compared && u.isOpenEnded, u.kind == indexed && (u.isOpenEnded || u.count < 0):
		return unchecked
	}
	return fine
}
