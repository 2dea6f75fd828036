package syntax

import (
	"slices"
	"strings"
)

// IsTypeCheckFlag reports whether n is TYPE_CHECKING, under that name or one of its aliases.
func (t *Tree) IsTypeCheckFlag(n *Node, aliases []string) bool {
	name := t.Name(n)
	return n.Kind == Attribute && name == "TYPE_CHECKING" ||
		n.Kind == Name && (strings.TrimLeft(name, "_") == "TYPE_CHECKING" || name == "MYPY" ||
			name == "MYPY_CHECK_RUNNING" || slices.Contains(aliases, name))
}

// RunTimeValue returns the truth of a condition at run time, where TYPE_CHECKING is false, and whether that is known.
func (t *Tree) RunTimeValue(test *Node, aliases []string) (value, known bool) {
	switch test.Kind {
	case Constant:
		return test.Op == True, test.Op == True || test.Op == False || t.Text(test) == "0"
	case UnaryOp:
		value, known = t.RunTimeValue(test.First, aliases)
		return !value, known && test.Op == Not
	case Compare:
		left, leftKnown := t.RunTimeValue(test.First, aliases)
		right, rightKnown := t.RunTimeValue(test.First.Next, aliases)
		equal := test.Op == Is || test.Op == Eq
		differ := test.Op == IsNot || test.Op == NotEq
		return left == right == equal, leftKnown && rightKnown && (equal || differ) && test.First.Next.Next == nil
	case BoolOp:
		decisive, allKnown := test.Op == Or, true
		for operand := range test.Children(Values) {
			if value, known = t.RunTimeValue(operand, aliases); known && value == decisive {
				return decisive, true
			}
			allKnown = allKnown && known
		}
		return !decisive, allKnown
	case Call:
		attribute := t.Argument(test, 1, "")
		return false, t.IsName(test.First, "getattr") && attribute.IsString() && t.StringValue(attribute) == "TYPE_CHECKING"
	}
	return false, t.IsTypeCheckFlag(test, aliases)
}
