package constant

import (
	"codemap/pkg/internal/python/syntax"
)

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

// otherStatement handles a statement without a rule of its own: it evaluates the expressions, and treats each block as optional.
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
