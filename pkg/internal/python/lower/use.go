package lower

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// use records a use at an offset.
func (l *Lowerer) use(expr facts.ID, word facts.Word, role facts.Role, offset uint32) {
	c := &l.code
	if last := len(c.Runs) - 1; last < 0 || c.Runs[last].Symbol != l.owner.Symbol || c.Runs[last].Body != l.owner.Body {
		l.owner.First = uint32(len(c.Uses))
		c.Runs = append(c.Runs, l.owner)
	}
	line, column := l.lines.Position(offset + l.quoteOffset)
	if len(c.Uses) == cap(c.Uses) { // append adds only a quarter, which copies a large file's uses many times
		c.Uses = slices.Grow(c.Uses, len(c.Uses)+1024)
	}
	c.Uses = append(c.Uses, facts.NewUse(expr, word, role, line, column+1))
}

// changeRole gives another role to the use at an offset, searching from position first. It returns that use, or nil.
func (l *Lowerer) changeRole(first int, offset uint32, role facts.Role) *facts.Use {
	line, column := l.lines.Position(offset + l.quoteOffset)
	for i := first; i < len(l.code.Uses); i++ {
		if use := &l.code.Uses[i]; int(use.Line) == line && use.Column() == column+1 && use.Word != 0 {
			*use = facts.NewUse(use.Expr, use.Word, role, line, column+1)
			return use
		}
	}
	return nil
}

// setOwner makes a symbol the owner of the next uses, and returns the owner to
// restore. Inside a function it changes nothing, since the function owns all its code.
func (l *Lowerer) setOwner(symbol int32) facts.Run {
	earlier := l.owner
	if symbol != facts.NoSymbol && l.owner.Body == 0 {
		l.owner.Symbol = symbol
	}
	return earlier
}

// implicitCall records that syntax calls a special method, as a loop calls __iter__.
// It skips a receiver that is built in or wholly unknown, since that would have no target.
func (l *Lowerer) implicitCall(receiver facts.ID, method string, offset uint32) {
	if !l.isBuiltinValue(receiver) && receiver != facts.Anything {
		l.use(node(l, facts.OpSpecial, receiver, l.intern(method)), 0, facts.CallsImplicitly, offset)
	}
}

// mayHoldObject reports whether an expression may lead to an object of the project, itself or as a container.
func (l *Lowerer) mayHoldObject(id facts.ID) bool {
	op := l.op(id)
	return id != facts.Anything && (!l.isBuiltinValue(id) || op == facts.OpTuple || op == facts.OpContainer || op == facts.OpDict)
}

// escape records a use through which the members of a value may be reached.
func (l *Lowerer) escape(value facts.ID, role facts.Role, offset uint32) {
	if l.mayHoldObject(value) {
		l.use(value, 0, role, offset)
	}
}

// handOver records that a value is stored in an object, which may be a library's.
func (l *Lowerer) handOver(holder, value facts.ID, offset uint32) {
	if l.mayHoldObject(value) && !l.isBuiltinValue(holder) {
		l.use(node(l, facts.OpStore, holder, value), 0, facts.HandsOver, offset)
	}
}
