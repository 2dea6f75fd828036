package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

var operators = [...]facts.Operator{
	syntax.Add: facts.Add, syntax.Sub: facts.Sub, syntax.Mult: facts.Mul, syntax.MatMult: facts.MatMul, syntax.Div: facts.TrueDiv,
	syntax.FloorDiv: facts.FloorDiv, syntax.Mod: facts.Mod, syntax.Pow: facts.Pow, syntax.LShift: facts.LShift, syntax.RShift: facts.RShift,
	syntax.BitOr: facts.Or, syntax.BitXor: facts.Xor, syntax.BitAnd: facts.And, syntax.Invert: facts.Invert, syntax.UAdd: facts.Pos, syntax.USub: facts.Neg,
	syntax.Eq: facts.Eq, syntax.NotEq: facts.Ne, syntax.Lt: facts.Lt, syntax.LtE: facts.Le, syntax.Gt: facts.Gt, syntax.GtE: facts.Ge,
}

func (l *Lowerer) binary(n *syntax.Node, role facts.Role) facts.ID {
	if role == facts.Annotates {
		return l.either(l.expression(n.First, role), l.expression(n.First.Next, role))
	}
	left, right := l.expression(n.First, facts.Reads), l.expression(n.First.Next, facts.Reads)
	if text, ok := l.stringOperation(n, left, right); ok {
		return text
	}
	if kind := l.op(left); (kind == facts.OpContainer || kind == facts.OpDict) && (n.Op == syntax.Mult || kind == l.op(right)) {
		return pick(n.Op == syntax.Mult, l.unlessOverloaded(left, left, right, facts.Mul), l.either(left, right))
	}
	return l.operator(left, right, operators[n.Op], n.First.End)
}

// unlessOverloaded returns the result of an operator on a built-in value, such as "a" + x. That is usual, unless the other side has its own method.
func (l *Lowerer) unlessOverloaded(usual, left, right facts.ID, operator facts.Operator) facts.ID {
	if l.isBuiltinValue(left) && l.isBuiltinValue(right) {
		return usual
	}
	return node(l, facts.OpConcat, usual, l.internExpr(facts.Expr{Op: facts.OpOperator, Operator: operator, A: uint32(left), B: uint32(right)}))
}

// operator records a binary operator, and returns its result.
func (l *Lowerer) operator(left, right facts.ID, operator facts.Operator, offset uint32) facts.ID {
	if l.isBuiltinValue(left) && l.isBuiltinValue(right) {
		switch l.op(left) {
		case facts.OpInteger:
			return l.either(l.literal(facts.Number), pick(l.op(right) == facts.OpInteger, facts.Nothing, right))
		case facts.OpTuple:
			return node(l, facts.OpContainer, facts.Tuple, node(l, facts.OpIterate, l.either(left, right), 0))
		}
		return l.either(left, right)
	}
	if (l.isBuiltinValue(left) || left == facts.Anything) && (l.isBuiltinValue(right) || right == facts.Anything) {
		return facts.Anything
	}
	result := l.internExpr(facts.Expr{Op: facts.OpOperator, Operator: operator, A: uint32(left), B: uint32(right)})
	l.use(result, 0, facts.CallsImplicitly, offset)
	return result
}

func (l *Lowerer) comparison(n *syntax.Node) facts.ID {
	left := l.key(n.First)
	if right := n.First.Next; (n.Op == syntax.In || n.Op == syntax.NotIn) && (right.Is(syntax.Tuple) || right.Is(syntax.List) || right.Is(syntax.Set)) {
		l.choices = right
	}
	right := l.expression(n.First.Next, pick(n.Op == syntax.In || n.Op == syntax.NotIn, facts.Inspects, facts.Reads))
	for more := n.First.Next.Next; more != nil; more = more.Next {
		l.key(more)
	}
	switch n.Op {
	case syntax.In, syntax.NotIn:
		l.implicitCall(right, "__contains__", n.First.End)
	case syntax.Is, syntax.IsNot:
	default:
		if result := l.operator(left, right, operators[n.Op], n.First.End); !l.isBuiltinValue(result) {
			return result
		}
	}
	return l.literal(facts.Number)
}

func (l *Lowerer) unary(n *syntax.Node) facts.ID {
	operand := l.expression(n.First, facts.Reads)
	if n.Op == syntax.Not || l.isBuiltinValue(operand) {
		return l.literal(facts.Number)
	}
	return l.operator(operand, facts.Nothing, operators[n.Op], n.Start)
}
