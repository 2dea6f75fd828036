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

// set changes a variable, and logs the old value so that branch can undo the change.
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

// merge continues after alternative branches: each variable that one of them
// changed becomes a phi of its outcomes. It reports whether every branch jumps away.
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

// tracked is a variable that a statement binds, with the length of its history before that statement.
type tracked struct {
	variable *variable
	from     int
}

// track returns the current scope's variables that a statement binds.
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

// includeHistory lets each variable hold any value that it has had since it was
// tracked. An exception may end a block at any point:
//
//	try: x = A(); x = B()
//	except Error: x.close()  # x may be an A
func (l *Lowerer) includeHistory(all []tracked) {
	for _, t := range all {
		l.set(t.variable, l.phi(t.variable.current, l.anyOf(t.variable.history[t.from:])))
	}
}

// loop walks a loop's body once. Each variable that the body binds starts with a forward for what an earlier pass may have left in it.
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
	outcomes := []outcome{way(syntax.Body)}
	// A run of elifs is merged once. Merging at each of them would repeat the variables of all that follow.
	for elif := n.Child(syntax.OrElse); elif.Is(syntax.If) && elif.Next == nil && isInert(n.First) && isInert(elif.First); elif = n.Child(syntax.OrElse) {
		n, l.inExports = elif, false
		l.expression(n.First, facts.Reads)
		outcomes = append(outcomes, way(syntax.Body))
	}
	return l.merge(append(outcomes, way(syntax.OrElse))...)
}

// isInert reports whether a condition can neither bind nor narrow a variable.
func isInert(condition *syntax.Node) bool {
	inert := true
	condition.Walk(func(n *syntax.Node) bool {
		inert = inert && n.Kind != syntax.Call && n.Kind != syntax.NamedExpr
		return inert
	})
	return inert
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
