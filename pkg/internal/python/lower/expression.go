package lower

import (
	"cmp"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// expression records the uses in n and returns its value. role is what the code around does with that value.
func (l *Lowerer) expression(n *syntax.Node, role facts.Role) facts.ID {
	if n == nil {
		return facts.Nothing
	}
	switch n.Kind {
	case syntax.Name:
		word := l.countWord(n)
		if state := l.scope.function; state != nil && l.code.Words[word] == "NotImplemented" {
			l.code.Functions[state.position].Flags |= facts.Declines
		}
		value, named := l.read(l.mangled(word))
		if named {
			l.use(value, word, role, n.Start)
		} else if role == facts.Calls {
			l.use(value, word, facts.CallsValue, n.Start)
		}
		return value
	case syntax.Attribute:
		receiver, word := l.expression(n.First, receiverRole(role, l.Source[n.NameStart:n.NameEnd])), l.countWord(n)
		value := node(l, facts.OpAttribute, receiver, l.mangled(word))
		l.use(value, word, role, n.NameStart)
		return value
	case syntax.Constant:
		return l.constant(n, role)
	case syntax.Call:
		return l.call(n)
	case syntax.BinOp:
		return l.binary(n, role)
	case syntax.Subscript:
		return l.subscript(n, role)
	case syntax.Compare:
		return l.comparison(n)
	case syntax.UnaryOp:
		return l.unary(n)
	case syntax.BoolOp:
		return l.boolean(n, role)
	case syntax.IfExp:
		return l.conditional(n, role)
	case syntax.Tuple, syntax.List, syntax.Set:
		return l.sequence(n, role)
	case syntax.Dict:
		return l.dictionary(n)
	case syntax.ListComp, syntax.SetComp, syntax.GeneratorExp, syntax.DictComp:
		return l.comprehension(n)
	case syntax.JoinedStr:
		return l.fString(n)
	case syntax.Lambda:
		return l.lambda(n)
	case syntax.NamedExpr:
		return l.walrus(n)
	case syntax.Await:
		awaited := l.expression(n.First, facts.Reads)
		l.implicitCall(awaited, "__await__", n.Start)
		return node(l, facts.OpAwait, awaited, 0)
	case syntax.Yield, syntax.YieldFrom:
		l.yield(n)
	default:
		for c := n.First; c != nil; c = c.Next {
			l.expression(c, pick(role == facts.Annotates, role, facts.Reads))
		}
	}
	return facts.Anything
}

func (l *Lowerer) yield(n *syntax.Node) {
	var item facts.ID
	if n.Kind == syntax.YieldFrom {
		item = l.iterate(n.First, false)
	} else {
		item = l.valueOr(n.First, facts.NoneValue)
	}
	if state := l.scope.function; state != nil {
		state.yields = l.either(l.either(state.yields, facts.NoneValue), item)
	}
}

func (l *Lowerer) walrus(n *syntax.Node) facts.ID {
	value, word := l.expression(n.First.Next, facts.Passes), l.mangled(l.intern(l.Name(n.First)))
	// The enclosing function or module has declared the variable, unless the walrus is in the header of a def or class.
	v := l.visible[word]
	if v == nil {
		v = l.declare(word)
	}
	l.assign(n.First, cmp.Or(v.refersTo, v), value)
	return value
}

func (l *Lowerer) boolean(n *syntax.Node, role facts.Role) (value facts.ID) {
	value = l.expression(n.First, role)
	l.optionally(func() {
		for operand := n.First; operand.Next != nil; operand = operand.Next {
			l.narrow(operand, n.Op == syntax.And)
			value = l.either(value, l.expression(operand.Next, role))
		}
	})
	return value
}

func (l *Lowerer) conditional(n *syntax.Node, role facts.Role) (value facts.ID) {
	test := n.Child(syntax.Test)
	l.expression(test, facts.Reads)
	way := func(f syntax.Field) outcome {
		return l.branch(func() bool {
			l.narrow(test, f == syntax.Body)
			value = l.either(value, l.expression(n.Child(f), role))
			return false
		})
	}
	l.merge(way(syntax.Body), way(syntax.OrElse))
	return value
}

// maxElements is how many items of a literal container are followed. Any others count as unknown.
const maxElements = 64

// elements returns an expression that may be any item of a tuple, list or set.
func (l *Lowerer) elements(n *syntax.Node, role facts.Role) (item facts.ID) {
	count := 0
	for element := n.First; element != nil; element = element.Next {
		item = l.addItem(item, l.element(element, role), &count)
	}
	return item
}

func (l *Lowerer) addItem(items, item facts.ID, count *int) facts.ID {
	if *count++; *count > maxElements {
		item = facts.Anything
	}
	return l.either(items, item)
}

func (l *Lowerer) element(n *syntax.Node, role facts.Role) facts.ID {
	if n.Kind == syntax.Starred {
		return l.iterate(n.First, false)
	}
	return l.expression(n, role)
}

func (l *Lowerer) sequence(n *syntax.Node, role facts.Role) facts.ID {
	if role != facts.Annotates && (role != facts.Reads && role != facts.Inspects || n.Kind != syntax.Tuple) {
		role = facts.Passes
	}
	size := 0
	for element := n.First; element != nil && size <= maxElements; element = element.Next {
		size += pick(element.Kind == syntax.Starred, maxElements+1, 1)
	}
	if n.Kind != syntax.Tuple || size > maxElements {
		kind := pick(n.Kind == syntax.Tuple, facts.Tuple, pick(n.Kind == syntax.Set, facts.Set, facts.List))
		return node(l, facts.OpContainer, kind, l.elements(n, role))
	}
	height := len(l.stack)
	for element := n.First; element != nil; element = element.Next {
		l.push(l.expression(element, role))
	}
	return node(l, facts.OpTuple, l.list(height), 0)
}

// writtenDictionary is a dictionary that is a call's last argument, seen as the members of a class.
type writtenDictionary struct {
	node       *syntax.Node
	members    []facts.Member
	isComplete bool // every key is a name
}

func (l *Lowerer) dictionary(n *syntax.Node) facts.ID {
	var keys, values facts.ID
	keyCount, valueCount := 0, 0
	written := writtenDictionary{node: n, isComplete: n.Next == nil}
	for c := n.First; c != nil; c = c.Next {
		if c.Field != syntax.Keys {
			merged := l.expression(c, facts.Reads)
			l.spread(merged, c.Start)
			values, written.isComplete = l.addItem(values, node(l, facts.OpSubscript, merged, facts.Anything), &valueCount), false
			continue
		}
		key := l.key(c)
		c = c.Next
		value := l.expression(c, facts.Passes)
		keys, values = l.addItem(keys, key, &keyCount), l.addItem(values, value, &valueCount)
		if l.noteEntry(key, value); l.op(key) != facts.OpString {
			written.isComplete = false
		} else if n.Field == syntax.Args && n.Next == nil {
			written.members = append(written.members, facts.Member{Word: facts.Word(l.code.Exprs[key].A), Value: node(l, facts.OpVariable, facts.NoSymbol, value)})
		}
	}
	l.lastDictionary = written
	return node(l, facts.OpDict, keys, values)
}

// noteEntry leaves an OpAddition that says under which key a dictionary holds a value. No other expression refers to it.
func (l *Lowerer) noteEntry(key, value facts.ID) {
	if l.mayHoldObject(value) {
		node(l, facts.OpAddition, key, value)
	}
}

func (l *Lowerer) comprehension(n *syntax.Node) facts.ID {
	var key, item facts.ID
	first := n.Child(syntax.Generators)
	source := l.iterate(first.Child(syntax.Iter), first.Flags&syntax.Async != 0) // Python evaluates it in the enclosing scope
	if inner := l.enter(inlineScope, ""); n.Kind == syntax.GeneratorExp && n != l.consumed {
		inner.runsLater = true
	}
	l.optionally(func() {
		for clause := first; clause != nil; clause = clause.Next {
			if clause != first {
				source = l.iterate(clause.Child(syntax.Iter), clause.Flags&syntax.Async != 0)
			}
			l.store(clause.First, source)
			for condition := range clause.Children(syntax.Ifs) {
				l.expression(condition, facts.Reads)
				l.narrow(condition, true)
			}
		}
		if item = l.element(n.First, facts.Passes); n.Kind == syntax.DictComp {
			key, item = item, l.valueOr(n.Child(syntax.Value), facts.Anything)
		}
	})
	l.leave()
	if n.Kind == syntax.DictComp {
		l.noteEntry(key, item)
		return node(l, facts.OpDict, key, item)
	}
	return node(l, facts.OpContainer, pick(n.Kind == syntax.ListComp, facts.List, pick(n.Kind == syntax.SetComp, facts.Set, facts.Generator)), item)
}

func (l *Lowerer) subscript(n *syntax.Node, role facts.Role) facts.ID {
	index, isType := n.Child(syntax.Index), role == facts.Annotates || role == facts.Inherits
	container := l.expression(n.First, pick(isType || role == facts.AddsItems, role, facts.Reads))
	if isType || typingForms[l.Name(n.First)] {
		return node(l, facts.OpSubscript, container, l.typeArguments(l.Name(n.First), index))
	}
	key := l.key(index)
	if l.isModuleTable(n.First) {
		return node(l, pick(l.IsName(index, "__name__"), facts.OpThisModule, facts.OpAnyModule), 0, 0)
	}
	if owner := l.namespaceOwner(container); owner != facts.Nothing {
		return l.reflect(owner, key, facts.Reflects, n.Start)
	}
	l.implicitCall(container, "__getitem__", index.Start)
	if index.Kind == syntax.Slice {
		return node(l, facts.OpSlice, container, 0)
	}
	l.enumMember(container, key, n.Start)
	return node(l, facts.OpSubscript, container, key)
}

// peek returns the value of a simple expression that has been walked already, without recording its uses a second time.
func (l *Lowerer) peek(n *syntax.Node) facts.ID {
	switch {
	case n.Is(syntax.Name):
		value, _ := l.read(l.mangled(l.intern(l.Name(n))))
		return value
	case n.Is(syntax.Attribute):
		return node(l, facts.OpAttribute, l.peek(n.First), l.mangled(l.intern(l.Name(n))))
	case n.Is(syntax.Tuple), n.Is(syntax.BinOp):
		all := facts.Nothing
		for c := n.First; c != nil; c = c.Next {
			all = l.either(all, l.peek(c))
		}
		return all
	case n.Is(syntax.Call) && l.IsName(n.First, "type") && n.First.Next != nil:
		return node(l, facts.OpAttribute, l.peek(n.First.Next), l.intern("__class__"))
	}
	return facts.Anything
}
