package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// narrow applies the isinstance checks of a condition, given that the condition is true or false. The condition has been walked already.
func (l *Lowerer) narrow(test *syntax.Node, truth bool) {
	switch {
	case test.Kind == syntax.UnaryOp && test.Op == syntax.Not:
		l.narrow(test.First, !truth)
	case test.Kind == syntax.BoolOp && (test.Op == syntax.And) == truth:
		for operand := range test.Children(syntax.Values) {
			l.narrow(operand, truth)
		}
	case test.Kind == syntax.Call && truth && l.IsName(test.First, "isinstance"):
		l.narrowName(l.Argument(test, 0, ""), l.peek(l.Argument(test, 1, "")))
	}
}

func (l *Lowerer) narrowName(subject *syntax.Node, classes facts.ID) {
	if subject.Is(syntax.NamedExpr) {
		subject = subject.First
	}
	if !subject.Is(syntax.Name) {
		return
	}
	v := l.lookUp(l.visible[l.mangled(l.intern(l.Name(subject)))])
	if v != nil && v.scope.flow == l.scope.flow && v.scope.kind != moduleScope && v.scope.kind != classScope && !v.imported {
		l.set(v, node(l, facts.OpNarrow, v.current, classes))
	}
}

func (l *Lowerer) matchStatement(n *syntax.Node) {
	subject := l.expression(n.First, facts.Reads)
	outcomes := []outcome{{}}
	for matchCase := range n.Children(syntax.Cases) {
		outcomes = append(outcomes, l.branch(func() bool {
			if pattern := matchCase.Child(syntax.Pattern); pattern != nil {
				if matched := l.pattern(pattern, subject); l.op(matched) == facts.OpNarrow {
					l.narrowName(n.First, facts.ID(l.code.Exprs[matched].B))
				}
			}
			l.expression(matchCase.Child(syntax.Guard), facts.Reads)
			return l.block(matchCase, syntax.Body)
		}))
	}
	l.merge(outcomes...)
}

// pattern binds a pattern's names, and returns what is known of a subject that matches it.
func (l *Lowerer) pattern(n *syntax.Node, subject facts.ID) (matched facts.ID) {
	matched = subject
	part, position := facts.Anything, 0
	for c := n.First; c != nil; c = c.Next {
		switch {
		case c.Field == syntax.Cls:
			matched = node(l, facts.OpNarrow, subject, l.expression(c, facts.Reads))
		case c.Kind == syntax.Ident:
			word := l.countWord(c)
			part = node(l, facts.OpAttribute, matched, word)
			l.use(part, word, facts.Reads, c.Start)
		case c.Kind.IsExpression():
			l.expression(c, facts.Reads)
		case n.Kind == syntax.MatchClass && c.Field == syntax.Patterns:
			name := node(l, facts.OpUnpack, node(l, facts.OpAttribute, l.peek(n.First), l.intern(facts.MatchArgs)), position)
			l.pattern(c, l.either(facts.Anything, l.reflect(matched, name, facts.Reflects, c.Start)))
			position++
		case n.Kind == syntax.MatchAs:
			matched = l.pattern(c, subject)
		default:
			l.pattern(c, pick(n.Kind == syntax.MatchOr, subject, part))
		}
	}
	if n.NameEnd > n.NameStart {
		l.assignName(n, pick(n.Kind == syntax.MatchAs, matched, facts.Anything))
	}
	return matched
}
