package routing

import (
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// evaluate returns the value of an expression, never nil.
func (in *interpreter) evaluate(n *syntax.Node, s *scope) value {
	if n == nil || !in.enter() {
		return unknown{}
	}
	v := in.compute(n, s)
	in.leave()
	if text, isText := v.(string); isText && len(text) > longestText {
		in.spend(len(text))
		return unknown{}
	}
	return orUnknown(v)
}

const longestText = 4096

func (in *interpreter) compute(n *syntax.Node, s *scope) value {
	m := s.module
	switch n.Kind {
	case syntax.Constant:
		return constant(m, n)
	case syntax.Name:
		return in.variable(s, m.name(n))
	case syntax.Attribute:
		return in.lookUp(in.evaluate(n.First, s), m.name(n))
	case syntax.Call:
		return in.callExpression(n, s)
	case syntax.JoinedStr:
		return in.fString(n, s)
	case syntax.List, syntax.Tuple, syntax.Set:
		return in.sequence(n, s)
	case syntax.Dict:
		return in.dictionary(n, s)
	case syntax.ListComp, syntax.SetComp, syntax.GeneratorExp, syntax.DictComp:
		return in.comprehension(n, s)
	case syntax.Subscript:
		return in.subscript(in.evaluate(n.First, s), n.Child(syntax.Index), s)
	case syntax.BinOp:
		return in.binary(n.Op, in.evaluate(n.First, s), in.evaluate(n.First.Next, s))
	case syntax.BoolOp:
		return in.boolean(n.Op, n.First, s)
	case syntax.Compare:
		if n.First.Next.Next == nil {
			return in.compare(n.Op, in.evaluate(n.First, s), in.evaluate(n.First.Next, s))
		}
	case syntax.UnaryOp:
		operand := in.evaluate(n.First, s)
		if number, isNumber := operand.(int); isNumber && n.Op == syntax.USub {
			return -number
		} else if isTrue, isDecided := truth(operand); n.Op == syntax.Not {
			return decided(!isTrue, isDecided)
		}
	case syntax.IfExp:
		return in.conditional(n, s)
	case syntax.Lambda:
		return &function{module: m, name: "<lambda>", line: m.lineOf(n), node: n, around: s, isNested: true}
	case syntax.NamedExpr:
		v := in.evaluate(n.First.Next, s)
		if s.variables != nil {
			in.assign(n.First, v, s)
		}
		return v
	case syntax.Await:
		return in.evaluate(n.First, s)
	case syntax.Yield, syntax.YieldFrom:
		items := []value{in.evaluate(n.First, s)}
		if n.Kind == syntax.YieldFrom {
			items = in.itemsOf(items[0])
		}
		if s.yielded == nil {
			s.yielded = new(list)
		}
		s.yielded.items = append(s.yielded.items, items...)
	}
	return nil
}

func constant(m *module, n *syntax.Node) value {
	switch n.Op {
	case syntax.Str:
		return m.StringValue(n)
	case syntax.None:
		return none{}
	case syntax.True, syntax.False:
		return n.Op == syntax.True
	case syntax.Number:
		if number, err := strconv.Atoi(m.Text(n)); err == nil {
			return number
		}
	}
	return nil
}

func (in *interpreter) fString(n *syntax.Node, s *scope) string {
	var text strings.Builder
	for part := n.First; part != nil; part = part.Next {
		switch {
		case part.Kind == syntax.Constant:
			text.WriteString(s.module.StringValue(part))
		case part.First == nil || part.First.Next != nil || strings.ContainsAny(s.module.Source[part.First.End:max(part.End, part.First.End)], "!="):
			text.WriteString(facts.Wildcard)
		default:
			text.WriteString(textOf(in.evaluate(part.First, s)))
		}
	}
	return text.String()
}

func (in *interpreter) sequence(n *syntax.Node, s *scope) *list {
	result, at := &list{isTuple: n.Kind == syntax.Tuple}, in.at
	for c := n.First; c != nil; c = c.Next {
		if in.at = (place{s.module, s.module.lineOf(c)}); c.Kind == syntax.Starred {
			result.items = append(result.items, in.itemsOf(in.evaluate(c.First, s))...)
		} else {
			result.add(in.evaluate(c, s), in.at)
		}
	}
	in.at = at
	return result
}

func (in *interpreter) dictionary(n *syntax.Node, s *scope) *dict {
	result := &dict{doubt: in.doubt}
	for c := n.First; c != nil; c = c.Next {
		if c.Field != syntax.Keys {
			in.update(result, in.evaluate(c, s))
		} else if c.Next != nil {
			in.store(result, in.evaluate(c, s), in.evaluate(c.Next, s))
			c = c.Next
		}
	}
	return result
}

func (in *interpreter) comprehension(n *syntax.Node, outer *scope) value {
	s := &scope{module: outer.module, outer: outer, variables: map[string]value{}, function: outer.function, self: outer.self}
	items, entries := new(list), &dict{doubt: in.doubt}
	var loop func(clause *syntax.Node, isRepeated bool)
	loop = func(clause *syntax.Node, isRepeated bool) {
		if clause == nil && n.Kind == syntax.DictComp {
			in.store(entries, in.evaluate(n.First, s), in.evaluate(n.Child(syntax.Value), s))
			return
		} else if clause == nil {
			if items.items = append(items.items, in.evaluate(n.First, s)); isRepeated {
				items.items = append(items.items, hole{in.at})
			}
			return
		}
		for _, item := range in.itemsOf(in.evaluate(clause.Child(syntax.Iter), s)) {
			doubt, passes, isUnknown := in.doubt, in.spend(1), isHole(item)
			if isUnknown {
				item = unknown{}
			}
			in.assign(clause.First, item, s)
			for condition := range clause.Children(syntax.Ifs) {
				if isTrue, isDecided := truth(in.evaluate(condition, s)); isDecided {
					passes = passes && isTrue
				} else {
					in.doubt++
				}
			}
			if passes {
				loop(clause.Next, isRepeated || isUnknown)
			}
			in.doubt = doubt
		}
	}
	if loop(n.Child(syntax.Generators), false); n.Kind == syntax.DictComp {
		return entries
	}
	return items
}

func (in *interpreter) subscript(holder value, key *syntax.Node, s *scope) value {
	switch holder := holder.(type) {
	case *dict:
		return holder.values[in.evaluate(key, s)]
	case *class, outside:
		if _, isText := in.evaluate(key, s).(string); !isText {
			return holder // a generic class
		}
	case string:
		if from, to, fits := in.bounds(key, len(holder), s); fits && isKnown(holder) {
			return holder[from:to]
		}
	case *list:
		from, to, fits := in.bounds(key, len(holder.items), s)
		switch isWhole := from == 0 && to == len(holder.items); {
		case !fits || holder.hasHole() && !isWhole:
		case key.Kind == syntax.Slice:
			return listOf(slices.Clone(holder.items[from:to])...)
		case !isHole(holder.items[from]):
			return holder.items[from]
		}
	}
	return nil
}

// bounds returns the positions that an index or a slice picks from a sequence of some length.
func (in *interpreter) bounds(key *syntax.Node, length int, s *scope) (from, to int, fits bool) {
	position := func(n *syntax.Node, otherwise int) (int, bool) {
		if n == nil {
			return otherwise, true
		}
		number, isNumber := in.evaluate(n, s).(int)
		if number < 0 {
			number += length
		}
		return number, isNumber && number >= 0 && number <= length
	}
	if key.Kind != syntax.Slice {
		from, fits = position(key, 0)
		return from, from + 1, fits && from < length
	}
	from, fits = position(key.Child(syntax.Lower), 0)
	to, endFits := position(key.Child(syntax.Upper), length)
	return from, to, fits && endFits && from <= to && key.Child(syntax.Step) == nil
}

func (in *interpreter) binary(op syntax.Op, left, right value) value {
	text, isText := left.(string)
	_, rightIsText := right.(string)
	_, isList := left.(*list)
	_, rightIsList := right.(*list)
	number, isNumber := left.(int)
	other, rightIsNumber := right.(int)
	switch {
	case op == syntax.Add && (isText || rightIsText):
		return textOf(left) + textOf(right)
	case op == syntax.Add && (isList || rightIsList):
		return listOf(append(in.itemsOf(left), in.itemsOf(right)...)...)
	case op == syntax.Add && isNumber && rightIsNumber:
		return number + other
	case op == syntax.Mod && isText:
		return percentFormat(text, right)
	}
	return unknown{}
}

func (in *interpreter) boolean(op syntax.Op, operand *syntax.Node, s *scope) value {
	v := in.evaluate(operand, s)
	isTrue, isDecided := truth(v)
	if operand.Next == nil || isDecided && isTrue == (op == syntax.Or) {
		return v
	}
	rest := in.boolean(op, operand.Next, s)
	if isDecided || rest == (op == syntax.Or) { // "unknown and False" is false
		return rest
	}
	return in.either(v, rest)
}

func (in *interpreter) conditional(n *syntax.Node, s *scope) value {
	isTrue, isDecided := truth(in.evaluate(n.Child(syntax.Test), s))
	switch {
	case isDecided && isTrue:
		return in.evaluate(n.Child(syntax.Body), s)
	case isDecided:
		return in.evaluate(n.Child(syntax.OrElse), s)
	}
	in.doubt++
	defer func() { in.doubt-- }()
	return in.either(in.evaluate(n.Child(syntax.Body), s), in.evaluate(n.Child(syntax.OrElse), s))
}

func (in *interpreter) compare(op syntax.Op, left, right value) value {
	switch op {
	case syntax.Eq, syntax.Is, syntax.NotEq, syntax.IsNot:
		_, isList := left.(*list)
		_, isDict := left.(*dict)
		return decided((left == right) == (op == syntax.Eq || op == syntax.Is), isKnown(left) && isKnown(right) && (!isList && !isDict || right == none{}))
	case syntax.In, syntax.NotIn:
		if text, isText := right.(string); isText {
			return decided(strings.Contains(text, textOf(left)) == (op == syntax.In), isKnown(text) && isKnown(textOf(left)))
		}
		items := in.itemsOf(right)
		has := slices.Contains(items, left)
		return decided(has == (op == syntax.In), isKnown(left) && (has || !slices.ContainsFunc(items, func(item value) bool { return !isKnown(item) })))
	}
	return unknown{}
}
