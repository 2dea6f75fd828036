package constant

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/syntax"
)

// combine applies f to each pair of alternatives.
func (in *Interpreter) combine(a, b Value, f func(a, b Value) Value) Value {
	left, right := Alternatives(a), Alternatives(b)
	if len(left)*len(right) > maxAlternatives || !in.spend(len(left)*len(right)) {
		return nil
	}
	var results []Value
	for _, x := range left {
		for _, y := range right {
			results = append(results, f(x, y))
		}
	}
	return Either(results...)
}

func unary(op syntax.Op, operand Value) Value {
	if number, ok := operand.(py.Int); ok && op == syntax.USub {
		return -number
	}
	if value, known := truth(operand); known && op == syntax.Not {
		return py.NewBool(!value)
	}
	return nil
}

func (in *Interpreter) operate(op syntax.Op, a, b Value) Value {
	_, aIsText := a.(py.String)
	_, bIsText := b.(py.String)
	_, aIsDict := a.(py.StringDict)
	switch {
	case op == syntax.Add && (aIsText || bIsText):
		return in.concatenate(a, b)
	case op == syntax.BitOr && aIsDict:
		merged := py.StringDict{}
		in.merge(merged, a)
		in.merge(merged, b)
		return merged
	case (op == syntax.Add || op == syntax.BitOr) && !isKnownScalar(a) && !isKnownScalar(b):
		return orUnknown(py.Add(newList(in.itemsOfAny(a)), newList(in.itemsOfAny(b))))
	case op == syntax.Mod && aIsText:
		arguments := []Value{b}
		if tuple, ok := b.(*py.List); ok {
			arguments = tuple.Items
		}
		return in.interpolate(strings.Split(Pattern(a), "%s"), "%", arguments)
	case op == syntax.In, op == syntax.Eq, op == syntax.Is:
		return in.compare(op, a, b)
	case op == syntax.NotIn, op == syntax.NotEq, op == syntax.IsNot:
		return unary(syntax.Not, in.compare(positiveOf[op], a, b))
	}
	return nil
}

func (in *Interpreter) concatenate(a, b Value) Value {
	left, right := Pattern(a), Pattern(b)
	if !in.spend(len(left) + len(right)) {
		return nil
	}
	return orUnknown(py.Add(py.String(left), py.String(right)))
}

var positiveOf = map[syntax.Op]syntax.Op{syntax.NotIn: syntax.In, syntax.NotEq: syntax.Eq, syntax.IsNot: syntax.Is}

func (in *Interpreter) compare(op syntax.Op, a, b Value) Value {
	switch container := b.(type) {
	case py.NoneType:
		if _, isList := a.(*py.List); op != syntax.In && (isList || isKnownScalar(a)) {
			return py.NewBool(a == py.None)
		}
	case py.StringDict:
		_, open := container[wildcard]
		key, known := String(a)
		if _, found := container[key]; op == syntax.In && known && (found || !open && len(container) > 0) {
			return py.NewBool(found)
		}
	case *py.List:
		if op == syntax.In && isKnownScalar(a) && len(container.Items) > 0 && in.spend(len(container.Items)) && isKnown(b) {
			found, err := py.SequenceContains(container, a)
			return orUnknown(py.NewBool(found), err)
		}
	case py.String:
		if op == syntax.Eq && isKnownScalar(a) && isKnownScalar(b) {
			return orUnknown(py.Eq(a, b))
		}
	}
	return nil
}

// interpolate puts arguments between pieces of a format, unless a piece holds a directive that is not understood.
func (in *Interpreter) interpolate(pieces []string, directives string, arguments []Value) Value {
	if slices.ContainsFunc(pieces, func(piece string) bool { return strings.ContainsAny(piece, directives) }) {
		return nil
	}
	text := Value(py.String(pieces[0]))
	for i, piece := range pieces[1:] {
		var argument Value
		if len(arguments) == len(pieces)-1 {
			argument = arguments[i]
		}
		text = in.combine(in.combine(text, argument, in.concatenate), py.String(piece), in.concatenate)
	}
	return text
}
