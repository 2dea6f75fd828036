package constant

import (
	"slices"
	"strconv"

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

// evaluateHookedCalls evaluates the hooked calls inside an expression whose own value is unknown.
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

// generate calls produce for each pass through a comprehension's loops, unless a condition is known to be false.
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

// subscript returns container[key]. With an unknown key, that is any value of a dictionary.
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
