package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (f *file) ifStatement(n *syntax.Node, at place) {
	isMainGuard := at.global() && f.isMainGuard(n.First)
	f.out.MainGuard = f.out.MainGuard || isMainGuard
	taken, known := f.runTimeValue(n.First)
	for c := n.First.Next; c != nil; c = c.Next {
		branch := at
		branch.asScript = at.asScript || isMainGuard && c.Field == syntax.Body
		if isMainGuard && c.Field == syntax.Body && (c.Next == nil || c.Next.Field != syntax.Body) {
			_, last := f.span(c)
			f.out.MainGuards = append(f.out.MainGuards, facts.LineRange{f.line(n.Start), last})
		}
		if known && taken != (c.Field == syntax.Body) {
			branch.importKind = facts.TypeOnly
		}
		f.statement(c, branch)
	}
}

func (f *file) isMainGuard(test *syntax.Node) bool {
	if test.Kind == syntax.BoolOp {
		for operand := range test.Children(syntax.Values) {
			if f.isMainGuard(operand) {
				return true
			}
		}
	}
	if test.Kind != syntax.Compare || test.Op != syntax.Eq && test.Op != syntax.In {
		return false
	}
	name, value := test.First, test.First.Next
	if f.IsName(value, "__name__") {
		name, value = value, name
	}
	return f.IsName(name, "__name__") && strings.Contains(f.Text(value), "__main__")
}

func (f *file) isTypeCheckFlag(n *syntax.Node) bool {
	name := f.Name(n)
	return n.Kind == syntax.Attribute && name == "TYPE_CHECKING" ||
		n.Kind == syntax.Name && (strings.TrimLeft(name, "_") == "TYPE_CHECKING" || name == "MYPY" ||
			name == "MYPY_CHECK_RUNNING" || slices.Contains(f.typeCheckFlag, name))
}

// runTimeValue returns the truth of a condition at run time, where TYPE_CHECKING is false, and whether that is known.
func (f *file) runTimeValue(test *syntax.Node) (value, known bool) {
	switch test.Kind {
	case syntax.Constant:
		return test.Op == syntax.True, test.Op == syntax.True || test.Op == syntax.False || f.Text(test) == "0"
	case syntax.UnaryOp:
		value, known = f.runTimeValue(test.First)
		return !value, known && test.Op == syntax.Not
	case syntax.Compare:
		left, leftKnown := f.runTimeValue(test.First)
		right, rightKnown := f.runTimeValue(test.First.Next)
		equal := test.Op == syntax.Is || test.Op == syntax.Eq
		differ := test.Op == syntax.IsNot || test.Op == syntax.NotEq
		return left == right == equal, leftKnown && rightKnown && (equal || differ) && test.First.Next.Next == nil
	case syntax.BoolOp:
		decisive, allKnown := test.Op == syntax.Or, true
		for operand := range test.Children(syntax.Values) {
			if value, known = f.runTimeValue(operand); known && value == decisive {
				return decisive, true
			}
			allKnown = allKnown && known
		}
		return !decisive, allKnown
	case syntax.Call:
		attribute := f.Argument(test, 1, "")
		return false, f.IsName(test.First, "getattr") && attribute.IsString() && f.StringValue(attribute) == "TYPE_CHECKING"
	}
	return false, f.isTypeCheckFlag(test)
}
