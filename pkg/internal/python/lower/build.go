package lower

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

type operand interface{ ~uint32 | ~int32 | ~int }

// node returns the interned expression with these operands.
func node[A, B operand](l *Lowerer, op facts.Op, a A, b B) facts.ID {
	return l.internExpr(facts.Expr{Op: op, A: uint32(a), B: uint32(b)})
}

func (l *Lowerer) internExpr(e facts.Expr) facts.ID {
	slot := l.slotOf(e)
	if *slot == facts.Nothing {
		*slot = l.appendExpr(e)
	}
	id := *slot
	if 2*len(l.code.Exprs) > len(l.slots) {
		l.resizeSlots(4 * len(l.slots))
	}
	return id
}

func (l *Lowerer) slotOf(e facts.Expr) *facts.ID {
	mask := uint64(len(l.slots) - 1)
	hash := (uint64(e.A)<<32 | uint64(e.B) + uint64(e.Op)<<26 + uint64(e.Operator)<<58) * 0x9e3779b97f4a7c15
	for i := hash >> 36; ; i++ {
		if slot := &l.slots[i&mask]; *slot == facts.Nothing || l.code.Exprs[*slot] == e {
			return slot
		}
	}
}

func (l *Lowerer) resizeSlots(size int) {
	for size < 2*len(l.code.Exprs) {
		size *= 2
	}
	l.slots = slices.Grow(l.slots[:0], size)[:size]
	clear(l.slots)
	for id, e := range l.code.Exprs {
		if e.Op > facts.OpNone && e.Op != facts.OpForward {
			*l.slotOf(e) = facts.ID(id)
		}
	}
}

// appendExpr adds an expression without interning it.
func (l *Lowerer) appendExpr(e facts.Expr) facts.ID {
	l.code.Exprs = append(l.code.Exprs, e)
	return facts.ID(len(l.code.Exprs) - 1)
}

// forward returns a placeholder for an expression that is not known yet. defineForward fills it in.
func (l *Lowerer) forward() facts.ID { return l.appendExpr(facts.Expr{Op: facts.OpForward}) }

func (l *Lowerer) defineForward(forward, meaning facts.ID) { l.code.Exprs[forward].A = uint32(meaning) }

func (l *Lowerer) op(id facts.ID) facts.Op { return l.code.Exprs[id].Op }

func (l *Lowerer) literal(kind facts.Builtin) facts.ID { return node(l, facts.OpLiteral, kind, 0) }

// phi joins two bindings of a variable. Unlike either, it keeps the definitions that they name.
func (l *Lowerer) phi(a, b facts.ID) facts.ID { return l.join(facts.OpPhi, a, b) }

// either joins two values, as "a or b" does.
func (l *Lowerer) either(a, b facts.ID) facts.ID { return l.join(facts.OpEither, a, b) }

func (l *Lowerer) join(op facts.Op, a, b facts.ID) facts.ID {
	// covers reports whether whole includes part already. It finds only the common cases:
	// a branch that leaves a variable as it was, or only narrows its type.
	covers := func(whole, part facts.ID) bool {
		e := l.code.Exprs[whole]
		narrower := l.code.Exprs[part]
		return part == facts.Nothing || part == whole || narrower.Op == facts.OpNarrow && facts.ID(narrower.A) == whole && whole > facts.Anything && op == facts.OpPhi ||
			e.Op == op && (facts.ID(e.A) == part || facts.ID(e.B) == part)
	}
	switch {
	case covers(a, b):
		return a
	case covers(b, a):
		return b
	}
	return node(l, op, a, b)
}

// push adds an item to the list that is being built.
func (l *Lowerer) push(item facts.ID) { l.stack = append(l.stack, item) }

// list pops the items above a height of the stack, and returns them as a list.
func (l *Lowerer) list(height int) (list facts.ID) {
	for _, item := range slices.Backward(l.stack[height:]) {
		list = node(l, facts.OpCell, item, list)
	}
	l.stack = l.stack[:height]
	return list
}

// isBuiltinValue reports whether an expression is surely None or an instance of a built-in type.
func (l *Lowerer) isBuiltinValue(id facts.ID) bool {
	switch l.op(id) {
	case facts.OpNothing, facts.OpNone, facts.OpLiteral, facts.OpInteger, facts.OpString, facts.OpDottedString, facts.OpText, facts.OpPattern,
		facts.OpTuple, facts.OpContainer, facts.OpDict:
		return true
	}
	return false
}
