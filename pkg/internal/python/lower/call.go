package lower

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// builtinMethods are the special methods that builtins call on their first argument.
var builtinMethods = map[string]string{
	"len": "__len__", "str": "__str__", "repr": "__repr__", "format": "__format__", "hash": "__hash__", "bool": "__bool__",
	"int": "__int__", "float": "__float__", "complex": "__complex__", "abs": "__abs__", "round": "__round__",
	"next": "__next__", "aiter": "__aiter__", "anext": "__anext__", "reversed": "__reversed__", "iter": "__iter__", "list": "__iter__", "tuple": "__iter__",
	"set": "__iter__", "sorted": "__iter__", "enumerate": "__iter__", "sum": "__iter__", "any": "__iter__", "all": "__iter__",
}

// consumers are the functions that use up a generator before they return.
var consumers = [...]string{"all", "any", "dict", "extend", "frozenset", "join", "list", "max", "min", "next", "set", "sorted", "sum", "tuple", "update"}

// receiverRole returns the role of x in "x.attribute", given the role of the whole expression.
func receiverRole(role facts.Role, attribute string) facts.Role {
	switch attribute {
	case "append", "add", "appendleft", "insert", "extend", "setdefault", "update":
		if role == facts.Calls {
			return facts.AddsItems
		}
	case "__doc__", "__name__", "__qualname__", "__module__":
		return facts.Inspects
	}
	return pick(role == facts.Annotates, role, facts.Reads)
}

func (l *Lowerer) call(n *syntax.Node) facts.ID {
	name := l.Name(n.First)
	if name == "format" && n.First.Kind == syntax.Attribute {
		l.formatted = n.First.First
	}
	callee := l.expression(n.First, facts.Calls)
	firstInArguments := len(l.code.Uses)
	switch n.First.Kind {
	case syntax.Call, syntax.Subscript:
		l.use(callee, 0, facts.CallsValue, n.First.End-1)
	}
	if l.op(callee) == facts.OpFunction && l.scope.flow.kind == moduleScope && l.code.Functions[l.code.Exprs[callee].A].Class < 0 {
		l.ownCalls++
	}
	height := len(l.stack)
	l.arguments(n, name)
	first, second := facts.Nothing, facts.Nothing
	if given := l.stack[height:]; (name == "setattr" || name == "__setattr__") && len(given) == 3 {
		l.storeByName(given[0], given[1], given[2])
	}
	if given := l.stack[height:]; len(given) > 0 && l.op(given[0]) != facts.OpKeyword {
		if first = given[0]; len(given) > 1 && l.op(given[1]) != facts.OpKeyword {
			second = given[1]
		}
	}
	count := len(l.stack) - height
	call := node(l, facts.OpCall, callee, l.list(height))
	if name == frameworks.Condition {
		call = l.appendExpr(l.code.Exprs[call]) // equal conditions may be given to different models
	}
	if last := firstInArguments - 1; last >= 0 && name != "" && l.code.Uses[last].Expr == callee && l.code.Uses[last].Role() == facts.Calls {
		l.code.Uses[last].Expr = call
	} else if n.First.Next != nil {
		l.use(call, 0, facts.HandsOver, n.First.End-1)
	}
	l.runsText(n, name, call)
	l.testingCall(n, name, call, first, firstInArguments)
	for keyword := range n.Children(syntax.Keywords) {
		if word := l.intern(l.Name(keyword)); word != 0 {
			l.use(node(l, facts.OpField, call, word), word, facts.Writes, keyword.Start)
		}
	}
	if count > 1 && l.makesClass(n, name, call) {
		return l.classByCall(n, name, call)
	}
	if n.First.Kind == syntax.Attribute {
		return cmp.Or(l.methodCall(n, name, call, first, second, firstInArguments), call)
	}
	if l.op(callee) == facts.OpGlobal || l.op(callee) == facts.OpOuter || l.op(callee) == facts.OpImport {
		return cmp.Or(l.functionCall(n, name, call, first, second, firstInArguments), call)
	}
	return call
}

// arguments pushes the arguments of a call to a function of the given last name.
func (l *Lowerer) arguments(call *syntax.Node, callee string) {
	position := 0
	for c := call.First.Next; c != nil; c, position = c.Next, position+1 {
		switch role := argumentRole(callee, position, l.Name(c)); c.Kind {
		case syntax.Keyword:
			word, value := l.countWord(c), l.expression(c.First, role)
			if c.First.IsString() && l.op(value) == facts.OpLiteral && frameworks.IsRelationship(callee) {
				_, isPlain := l.plainText(c.First)
				value = l.appendExpr(facts.Expr{Op: facts.OpText, A: uint32(l.keepText(c.First, isPlain))}) // it may be code
			}
			if l.push(node(l, facts.OpKeyword, word, value)); word == 0 {
				l.spread(value, c.Start)
			} else if frameworks.IsMockResult(l.code.Words[word]) {
				l.escape(value, facts.Substitutes, c.Start)
			} else {
				l.passNamespace(value, callee, c.Start)
			}
		case syntax.Starred:
			l.push(node(l, facts.OpKeyword, 0, l.iterate(c.First, false)))
		default:
			if c.Kind == syntax.GeneratorExp && slices.Contains(consumers[:], callee) {
				l.consumed = c
			}
			value := l.expression(c, role)
			l.push(value)
			l.passNamespace(value, callee, c.Start)
		}
	}
}

// spread records what ** does with a mapping.
func (l *Lowerer) spread(mapping facts.ID, offset uint32) {
	l.implicitCall(mapping, "keys", offset)
	l.implicitCall(mapping, "__getitem__", offset)
	l.passNamespace(mapping, "", offset)
}

// argumentRole returns the role of an argument. It is Passes, unless the callee is known only to inspect the argument or to take a type there.
func argumentRole(callee string, position int, keyword string) facts.Role {
	switch callee {
	case "isinstance", "issubclass":
		return pick(position == 1, facts.Inspects, facts.Reads)
	case "super", "id", "len":
		return facts.Reads
	case "getattr", "hasattr", "setattr", "delattr", "type", "wraps":
		if position == 0 {
			return facts.Reads
		}
	case "cast":
		if position == 0 {
			return facts.Annotates
		}
	case "TypeVar":
		if keyword == "bound" {
			return facts.Annotates
		}
	}
	switch frameworks.CallNamed(callee).Uses {
	case frameworks.InspectsSecond:
		return pick(position == 1, facts.Inspects, facts.Reads)
	case frameworks.ReadsFirst:
		return pick(position == 0, facts.Reads, facts.Passes)
	}
	return facts.Passes
}

// functionCall handles the functions with a special meaning, such as getattr, super and len.
// first and second are the positional arguments. The uses in the arguments start at firstUse.
// It returns a value to use in place of the call's, or facts.Nothing.
func (l *Lowerer) functionCall(n *syntax.Node, name string, call, first, second facts.ID, firstUse int) facts.ID {
	switch name {
	case "getattr", "hasattr", "setattr", "delattr":
		if second == facts.Nothing || !l.isBuiltin(n.First) {
			break
		}
		if value := l.reflect(first, second, pick(name == "getattr", facts.Reflects, facts.Probes), n.Start); name == "getattr" {
			return l.either(value, l.defaultOf(n, call))
		}
	case "super":
		if state := l.scope.function; first != facts.Nothing {
			return node(l, facts.OpSuper, first, second)
		} else if state != nil && state.self != nil {
			return node(l, facts.OpSuper, node(l, facts.OpClass, state.class.position, 0), state.self.history[0])
		}
	case "getmembers", "getmembers_static", "classify_class_attrs", "getattr_static", "attrgetter", "methodcaller":
		l.reflectingCall(n, name, call, first, firstUse)
	default:
		if method := builtinMethods[name]; method != "" && l.isBuiltin(n.First) {
			l.implicitCall(first, method, n.Start)
		}
	}
	return facts.Nothing
}

// methodCall does what functionCall does, for a call of the form "receiver.name(...)".
func (l *Lowerer) methodCall(n *syntax.Node, name string, call, first, second facts.ID, firstUse int) facts.ID {
	receiver := n.First.First
	switch name {
	case "append", "add", "appendleft":
		l.addToContainer(receiver, facts.OpContainer, facts.Nothing, first)
	case "insert":
		l.addToContainer(receiver, facts.OpContainer, facts.Nothing, second)
	case "extend":
		l.addToContainer(receiver, facts.OpContainer, facts.Nothing, node(l, facts.OpIterate, first, 0))
	case "setdefault":
		if l.addToContainer(receiver, facts.OpDict, first, second); l.isModuleTable(receiver) {
			l.installModule(l.Argument(n, 0, ""), second)
		}
	case "format":
		if receiver.IsString() {
			l.formatFields(receiver, call)
			return l.formatPattern(l.StringValue(receiver), "{", "}")
		}
	case "get", "pop", "items", "values", "copy", "update":
		return l.mappingCall(n, name, call, first)
	case "__getattribute__", "__setattr__", "__delattr__":
		return l.accessorCall(n, name, call)
	case "getmembers", "getmembers_static", "classify_class_attrs", "getattr_static", "attrgetter", "methodcaller":
		l.reflectingCall(n, name, call, first, firstUse)
	}
	return facts.Nothing
}
