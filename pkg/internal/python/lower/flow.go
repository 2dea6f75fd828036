package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// change is a variable with one of its values.
type change struct {
	variable *variable
	value    facts.ID
}

// set changes a variable so that the enclosing branch can take it back.
func (l *Lowerer) set(v *variable, value facts.ID) {
	l.undoLog = append(l.undoLog, change{v, v.current})
	v.current = value
}

// outcome is how one branch leaves the variables.
type outcome struct {
	changes []change
	jumps   bool // it never reaches the code after the branches
}

// branch walks one way through the code, and then restores the variables.
func (l *Lowerer) branch(walk func() (jumps bool)) outcome {
	height := len(l.undoLog)
	result := outcome{jumps: walk()}
	for i := len(l.undoLog) - 1; i >= height; i-- {
		v := l.undoLog[i].variable
		if v.mark == 0 && !result.jumps {
			v.mark, result.changes = 1, append(result.changes, change{v, v.current})
		}
		v.current = l.undoLog[i].value
	}
	for _, c := range result.changes {
		c.variable.mark = 0
	}
	l.undoLog = l.undoLog[:height]
	return result
}

// merge goes on after branches, of which one is taken. It reports whether all of them jump.
func (l *Lowerer) merge(outcomes ...outcome) (jumps bool) {
	var merged []change
	var counts []int
	alive := 0
	for _, way := range outcomes {
		if way.jumps {
			continue
		}
		alive++
		for _, c := range way.changes {
			if c.variable.mark == 0 {
				merged, counts = append(merged, change{variable: c.variable}), append(counts, 0)
				c.variable.mark = len(merged)
			}
			at := c.variable.mark - 1
			merged[at].value = l.phi(merged[at].value, c.value)
			counts[at]++
		}
	}
	for at, c := range merged {
		if c.variable.mark = 0; counts[at] < alive {
			c.value = l.phi(c.value, c.variable.current)
		}
		l.set(c.variable, c.value)
	}
	return alive == 0
}

// optionally walks code that may be skipped.
func (l *Lowerer) optionally(walk func()) {
	l.merge(outcome{}, l.branch(func() bool {
		walk()
		return false
	}))
}

// tracked is a variable that a statement binds, and how long its history was before.
type tracked struct {
	variable *variable
	from     int
}

func (l *Lowerer) track(n *syntax.Node) (all []tracked) {
	l.bindings(n, func(name *syntax.Node, _ syntax.Kind) {
		if v := l.visible[l.mangled(l.intern(l.Name(name)))]; v != nil && v.scope == l.scope && v.refersTo == nil && v.mark == 0 {
			v.mark, all = 1, append(all, tracked{v, len(v.history)})
		}
	})
	for _, t := range all {
		t.variable.mark = 0
	}
	return all
}

// includeHistory lets each variable hold anything that it has held since it was tracked.
func (l *Lowerer) includeHistory(all []tracked) {
	for _, t := range all {
		l.set(t.variable, l.phi(t.variable.current, l.anyOf(t.variable.history[t.from:])))
	}
}

// loop walks a loop, whose start sees what its later statements bind.
func (l *Lowerer) loop(n *syntax.Node, body func()) {
	all := l.track(n)
	forwards := make([]facts.ID, len(all))
	for i, t := range all {
		forwards[i] = l.forward()
		l.set(t.variable, l.phi(t.variable.current, forwards[i]))
	}
	l.optionally(body)
	for i, t := range all {
		l.defineForward(forwards[i], l.anyOf(t.variable.history[t.from:]))
	}
	if n.Child(syntax.OrElse) != nil {
		l.optionally(func() { l.block(n, syntax.OrElse) })
	}
}

func (l *Lowerer) ifStatement(n *syntax.Node) (jumps bool) {
	l.expression(n.First, facts.Reads)
	way := func(f syntax.Field) outcome {
		return l.branch(func() bool {
			l.narrow(n.First, f == syntax.Body)
			return l.block(n, f)
		})
	}
	return l.merge(way(syntax.Body), way(syntax.OrElse))
}

func (l *Lowerer) tryStatement(n *syntax.Node) (jumps bool) {
	all := l.track(n)
	body := l.branch(func() bool { return l.block(n, syntax.Body) })
	var outcomes []outcome
	for handler := range n.Children(syntax.Handlers) {
		outcomes = append(outcomes, l.branch(func() bool {
			l.includeHistory(all)
			caught := l.expression(handler.Child(syntax.Type), facts.Inspects)
			if handler.NameEnd > handler.NameStart {
				l.assignName(handler, node(l, facts.OpNarrow, facts.Anything, caught))
			}
			return l.block(handler, syntax.Body)
		}))
	}
	jumps = l.merge(append(outcomes, l.branch(func() bool {
		l.merge(body)
		return l.block(n, syntax.OrElse) || body.jumps
	}))...)
	if n.Child(syntax.FinalBody) != nil {
		l.includeHistory(all)
		jumps = l.block(n, syntax.FinalBody) || jumps
	}
	return jumps
}

// narrow applies what a condition, already walked, proves about types when it has the given truth.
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

// peek gives the value of a simple expression that has been walked, without recording its uses.
func (l *Lowerer) peek(n *syntax.Node) facts.ID {
	switch {
	case n.Is(syntax.Name):
		value, _ := l.read(l.mangled(l.intern(l.Name(n))))
		return value
	case n.Is(syntax.Attribute):
		return node(l, facts.OpAttribute, l.peek(n.First), l.mangled(l.intern(l.Name(n))))
	case n.Is(syntax.Tuple), n.Is(syntax.BinOp):
		all := facts.Nothing
		for c := n.First; c != nil; c = c.Next {
			all = l.either(all, l.peek(c))
		}
		return all
	case n.Is(syntax.Call) && l.IsName(n.First, "type") && n.First.Next != nil:
		return node(l, facts.OpAttribute, l.peek(n.First.Next), l.intern("__class__"))
	}
	return facts.Anything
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
	part := facts.Anything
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
