package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// block walks statements, and reports whether they surely jump away: by return, raise, break or continue.
func (l *Lowerer) block(owner *syntax.Node, f syntax.Field) (jumps bool) {
	for statement := range owner.Children(f) {
		jumps = l.statement(statement) || jumps
	}
	return jumps
}

func (l *Lowerer) statement(n *syntax.Node) (jumps bool) {
	l.inExports = l.scope.kind == moduleScope && l.changesExports(n)
	switch n.Kind {
	case syntax.Expr:
		if !n.First.IsString() {
			l.expression(n.First, facts.Reads)
		}
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign, syntax.TypeAlias:
		l.assignment(n)
	case syntax.Return:
		l.returns(l.valueOr(n.First, facts.NoneValue))
		return true
	case syntax.Raise:
		l.expression(n.Child(syntax.Exc), facts.Calls) // raising a class calls it
		l.expression(n.Child(syntax.Cause), facts.Reads)
		return true
	case syntax.Break, syntax.Continue:
		return true
	case syntax.If:
		return l.ifStatement(n)
	case syntax.Try, syntax.TryStar:
		return l.tryStatement(n)
	case syntax.For, syntax.AsyncFor:
		item := l.iterate(n.Child(syntax.Iter), n.Kind == syntax.AsyncFor)
		l.loop(n, func() {
			l.store(n.First, item)
			l.block(n, syntax.Body)
		})
	case syntax.While:
		l.loop(n, func() {
			l.expression(n.First, facts.Reads)
			l.narrow(n.First, true)
			l.block(n, syntax.Body)
		})
	case syntax.With, syntax.AsyncWith:
		l.withStatement(n)
	case syntax.Match:
		l.matchStatement(n)
	case syntax.FunctionDef, syntax.AsyncFunctionDef:
		l.functionDef(n)
	case syntax.ClassDef:
		l.classDef(n)
	case syntax.Import, syntax.ImportFrom:
		l.importStatement(n)
	default:
		l.otherStatement(n)
	}
	return false
}

func (l *Lowerer) otherStatement(n *syntax.Node) {
	for c := n.First; c != nil; c = c.Next {
		switch {
		case c.Kind == syntax.Ident: // of a global or nonlocal statement
			word := l.countWord(c)
			if n.Kind == syntax.Global {
				l.use(node(l, facts.OpGlobal, l.mangled(word), 0), word, facts.Reads, c.Start)
			}
		case c.Flags&syntax.Del != 0:
			l.store(c, facts.Nothing)
		case c.Kind.IsExpression():
			l.expression(c, facts.Reads)
		default: // in what did not parse
			l.statement(c)
		}
	}
	if n.Kind == syntax.Assert {
		l.narrow(n.First, true)
	}
}

func (l *Lowerer) changesExports(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign:
		return l.IsName(n.First, "__all__")
	case syntax.Expr:
		return n.First.Kind == syntax.Call && n.First.First.Kind == syntax.Attribute && l.IsName(n.First.First.First, "__all__")
	}
	return false
}

func (l *Lowerer) valueOr(n *syntax.Node, absent facts.ID) facts.ID {
	if n == nil {
		return absent
	}
	return l.expression(n, facts.Passes)
}

// iterate returns an item of an iterable.
func (l *Lowerer) iterate(iterable *syntax.Node, isAsync bool) facts.ID {
	if iterable.Kind == syntax.List || iterable.Kind == syntax.Set {
		return l.elements(iterable, facts.Passes) // nothing can change such a list
	}
	value := l.expression(iterable, facts.Reads)
	l.implicitCall(value, pick(isAsync, "__aiter__", "__iter__"), iterable.Start)
	return node(l, facts.OpIterate, value, pick(isAsync, 1, 0))
}

func (l *Lowerer) withStatement(n *syntax.Node) {
	for item := range n.Children(syntax.Items) {
		manager := l.expression(item.First, facts.Reads)
		l.implicitCall(manager, pick(n.Kind == syntax.With, "__enter__", "__aenter__"), item.Start)
		l.implicitCall(manager, pick(n.Kind == syntax.With, "__exit__", "__aexit__"), item.Start)
		if target := item.Child(syntax.OptionalVars); target != nil {
			l.store(target, node(l, facts.OpEnter, manager, pick(n.Kind == syntax.With, 0, 1)))
		}
	}
	// Any context manager may swallow an exception, so the block never surely jumps.
	// After one that exists to do so, a variable may also hold any of its earlier values.
	var interrupted []tracked
	if manager := l.Text(n.First); strings.Contains(manager, "suppress") || frameworks.MayExpectException(manager) {
		interrupted = l.track(n)
	}
	for i := range interrupted {
		interrupted[i].from = max(interrupted[i].from-1, 0)
	}
	l.block(n, syntax.Body)
	l.includeHistory(interrupted)
}

func (l *Lowerer) importStatement(n *syntax.Node) {
	for part := range n.Children(syntax.Part) {
		l.countWord(part)
	}
	for alias := range n.Children(syntax.Names) {
		if l.Name(alias.First) == "*" {
			for _, v := range l.scope.variables {
				l.set(v, l.phi(v.current, node(l, facts.OpStarred, v.word, 0)))
			}
			continue
		}
		if l.Name(alias.First) == frameworks.Patch {
			l.patchAlias = l.Name(boundName(alias))
		}
		if n.Kind == syntax.ImportFrom && l.Name(alias.First) == "modules" && l.Path(n) == "sys" {
			l.modulesAlias = l.Name(boundName(alias))
		}
		value := facts.Anything
		if position, ok := slices.BinarySearch(l.importOffsets, alias.Start); ok {
			value = node(l, facts.OpImport, position, 0)
		}
		for c := alias.First; c != nil; c = c.Next {
			if word := l.countWord(c); n.Kind == syntax.ImportFrom && (c == alias.First || l.Name(c) == l.Name(alias.First)) {
				l.use(value, word, facts.Imports, c.Start)
			}
		}
		l.bind(l.target(l.mangled(l.intern(l.Name(boundName(alias))))), value)
	}
}
