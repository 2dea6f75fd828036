package constant

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (in *Interpreter) evaluate(n *syntax.Node) Value {
	if n == nil || in.depth > maxDepth || !in.spend(1) {
		return nil
	}
	in.depth++
	defer func() { in.depth-- }()
	switch n.Kind {
	case syntax.Constant:
		return in.literal(n)
	case syntax.Name:
		return in.scope.Lookup(in.tree.Name(n))
	case syntax.NamedExpr:
		value := in.evaluate(n.Child(syntax.Value))
		in.assign(n.First, value)
		return value
	case syntax.Attribute:
		return in.attribute(n)
	case syntax.List, syntax.Tuple, syntax.Set:
		return in.sequence(n)
	case syntax.Dict:
		return in.dictionary(n)
	case syntax.ListComp, syntax.SetComp, syntax.GeneratorExp, syntax.DictComp:
		return in.comprehension(n)
	case syntax.JoinedStr:
		return in.fString(n)
	case syntax.Call:
		return in.call(n)
	case syntax.Subscript:
		return in.subscript(in.evaluate(n.First), in.evaluate(n.Child(syntax.Index)))
	case syntax.BinOp, syntax.Compare:
		left, right := in.evaluate(n.First), in.evaluate(n.First.Next)
		if n.First.Next.Next != nil {
			return nil
		}
		return in.combine(left, right, func(a, b Value) Value { return in.operate(n.Op, a, b) })
	case syntax.UnaryOp:
		return unary(n.Op, in.evaluate(n.First))
	case syntax.BoolOp:
		return in.boolean(n)
	case syntax.IfExp:
		return in.conditional(n)
	case syntax.Lambda:
		return nil
	}
	in.evaluateHookedCalls(n)
	return nil
}

// evaluateHookedCalls reaches the watched calls in an expression whose own value is unknown.
func (in *Interpreter) evaluateHookedCalls(n *syntax.Node) {
	for c := n.First; c != nil; c = c.Next {
		if in.hasHookedCall(c) {
			in.evaluate(c)
		}
	}
}

func (in *Interpreter) literal(n *syntax.Node) Value {
	switch n.Op {
	case syntax.Str:
		if in.spend(int(n.End-n.Start) / 8) {
			return py.String(in.tree.StringValue(n))
		}
	case syntax.Number:
		if number, err := strconv.ParseInt(in.tree.Text(n), 0, 32); err == nil {
			return py.Int(number)
		}
	case syntax.True, syntax.False:
		return py.NewBool(n.Op == syntax.True)
	case syntax.None:
		return py.None
	}
	return nil
}

func (in *Interpreter) attribute(n *syntax.Node) Value {
	name := in.tree.Name(n)
	switch {
	case in.tree.IsName(n.First, "__spec__") && name == "parent":
		return py.String(facts.PackageName)
	case in.tree.IsName(n.First, "__spec__") && name == "name":
		return py.String(facts.ModuleName)
	}
	return in.combine(in.evaluate(n.First), py.String(name), attributeOf)
}

func attributeOf(owner, name Value) Value {
	if defined, ok := owner.(definition); ok && Pattern(name) == "__name__" {
		return py.String(defined)
	}
	ref, isRef := owner.(Ref)
	if text, known := String(name); isRef && known {
		return ref.attribute(text)
	}
	return nil
}

func (in *Interpreter) sequence(n *syntax.Node) Value {
	list := newList(nil)
	for element := range n.Children(syntax.Elts) {
		in.addElement(list, element)
	}
	return list
}

func (in *Interpreter) addElement(list *py.List, element *syntax.Node) {
	if element.Kind == syntax.Starred {
		list.Extend(in.itemsOfAny(in.evaluate(element.First)))
	} else {
		list.Append(in.evaluate(element))
	}
}

func (in *Interpreter) dictionary(n *syntax.Node) Value {
	dict := py.StringDict{}
	for c := n.First; c != nil; c = c.Next {
		if c.Field == syntax.Values {
			in.merge(dict, in.evaluate(c))
			continue
		}
		key := dictKey(in.evaluate(c))
		c = c.Next
		dict[key] = in.evaluate(c)
	}
	return dict
}

func (in *Interpreter) comprehension(n *syntax.Node) Value {
	outer := in.scope
	in.scope = outer.inner()
	defer func() { in.scope = outer }()
	list, dict := newList(nil), py.StringDict{}
	in.generate(n.Child(syntax.Generators), func() {
		switch value := n.Child(syntax.Value); {
		case n.Kind != syntax.DictComp:
			in.addElement(list, n.First)
		case value == nil:
			in.merge(dict, in.evaluate(n.First))
		default:
			dict[dictKey(in.evaluate(n.First))] = in.evaluate(value)
		}
	})
	switch {
	case !in.spend(0):
		return nil
	case n.Kind == syntax.DictComp:
		return dict
	}
	return list
}

// generate calls produce for each pass through a comprehension's clauses that may be kept.
func (in *Interpreter) generate(clause *syntax.Node, produce func()) {
	if clause == nil {
		produce()
		return
	}
	in.iterate(clause.First, in.evaluate(clause.Child(syntax.Iter)), func() {
		for condition := range clause.Children(syntax.Ifs) {
			if kept, known := truth(in.evaluate(condition)); known && !kept {
				return
			}
		}
		if in.depth++; in.depth <= maxDepth && in.spend(1) {
			in.generate(clause.Next, produce)
		}
		in.depth--
	})
}

func (in *Interpreter) fString(n *syntax.Node) Value {
	text := Value(py.String(""))
	for part := range n.Children(syntax.Values) {
		var value Value
		if part.Kind == syntax.Constant {
			value = in.literal(part)
		} else if value = in.evaluate(part.First); part.Child(syntax.FormatSpec) != nil || in.tree.Name(part) == "r" {
			value = nil
		}
		text = in.combine(text, value, in.concatenate)
	}
	return text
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

func (in *Interpreter) boolean(n *syntax.Node) Value {
	var outcomes []Value
	for operand := range n.Children(syntax.Values) {
		value := in.evaluate(operand)
		isTrue, known := truth(value)
		decides := known && isTrue == (n.Op == syntax.Or)
		if !known || decides || operand.Next == nil {
			outcomes = append(outcomes, value)
		}
		if decides {
			break
		}
	}
	return Either(outcomes...)
}

func (in *Interpreter) conditional(n *syntax.Node) Value {
	switch taken, known := truth(in.evaluate(n.Child(syntax.Test))); {
	case !known:
		return Either(in.evaluate(n.First), in.evaluate(n.Child(syntax.OrElse)))
	case taken:
		return in.evaluate(n.First)
	}
	return in.evaluate(n.Child(syntax.OrElse))
}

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

// subscript gives every value of a dictionary when the key is unknown.
func (in *Interpreter) subscript(container, key Value) Value {
	return in.combine(container, key, func(container, key Value) Value {
		switch container := container.(type) {
		case py.StringDict:
			if text, known := String(key); known {
				return container[text]
			}
			return Either(in.dictValues(container)...)
		case *py.List:
			if position, ok := key.(py.Int); ok && in.spend(len(container.Items)) && !slices.ContainsFunc(container.Items, isSplice) {
				return orUnknown(py.GetItem(container, position))
			}
		}
		return nil
	})
}

func (in *Interpreter) dictValues(dict py.StringDict) (values []Value) {
	for _, key := range in.itemsOfAny(dict) {
		values = append(values, dict[Pattern(key)])
	}
	return values
}

func orUnknown(value Value, err error) Value {
	if err != nil {
		return nil
	}
	return value
}

func (in *Interpreter) concatenate(a, b Value) Value {
	left, right := Pattern(a), Pattern(b)
	if !in.spend(len(left) + len(right)) {
		return nil
	}
	return orUnknown(py.Add(py.String(left), py.String(right)))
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
