package lower

import (
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

func (l *Lowerer) assignment(n *syntax.Node) {
	if n.First.Kind == syntax.Name && l.scope.hasSymbols {
		defer func(earlier facts.Run) { l.owner = earlier }(l.setOwner(l.symbol(l.scope.prefix + l.Name(n.First))))
	}
	source := n.Child(syntax.Value)
	switch n.Kind {
	case syntax.Assign:
		value := l.expression(source, facts.Passes)
		for target := range n.Children(syntax.Targets) {
			l.store(target, value)
		}
		l.noteText(n.First, source)
		if l.scope.kind == classScope { // a library's base class reads such options
			l.handOver(node(l, facts.OpClass, l.scope.class.position, 0), value, n.Start)
		}
	case syntax.AugAssign:
		l.augmented(n, source)
	case syntax.TypeAlias:
		hasScope := l.typeParams(n)
		value := l.annotation(source)
		if hasScope {
			l.leave()
		}
		l.store(n.First, value)
	default:
		l.annotated(n, source)
	}
}

func (l *Lowerer) annotated(n, source *syntax.Node) {
	annotation := n.Child(syntax.Annotation)
	declared, value := l.instanceOf(annotation), facts.Nothing
	if l.Name(annotation) == "TypeAlias" && source != nil {
		l.store(n.First, l.annotation(source))
		return
	}
	value = l.valueOr(source, value)
	switch target := n.First; target.Kind {
	case syntax.Name:
		v, written := l.target(l.mangled(l.intern(l.Name(target)))), l.Text(annotation)
		v.annotation, v.startsKeywords = declared, strings.Contains(written, "KW_ONLY")
		v.noField = v.startsKeywords || strings.Contains(written, "ClassVar")
		l.assignName(target, value)
	case syntax.Attribute:
		l.storeAttribute(target, value, declared)
	default:
		l.store(target, value)
	}
}

func (l *Lowerer) augmented(n, source *syntax.Node) {
	old := l.expression(n.First, facts.Writes)
	operand := l.expression(source, facts.Passes)
	operator := operators[n.Op]
	l.implicitCall(old, facts.Operators[operator].InPlace(), n.Start)
	value := l.operator(old, operand, operator, n.Start)
	if l.op(value) == facts.OpOperator {
		value = l.internExpr(facts.Expr{Op: facts.OpInPlace, Operator: operator, A: uint32(old), B: uint32(operand)})
	}
	if n.First.Kind == syntax.Subscript {
		l.implicitCall(l.peek(n.First.First), "__setitem__", n.Start)
		return
	}
	word := l.mangled(l.intern(l.Name(n.First)))
	if n.First.Kind != syntax.Name || l.target(word).scope.flow != l.scope.flow {
		l.code.Updates = append(l.code.Updates, facts.Update{Word: word, Operator: uint32(operator), Operand: operand})
		return
	}
	v := l.target(word)
	if start, _, isString := l.stringEnds(old); isString {
		l.bind(v, l.unlessOverloaded(l.stringPattern(start, ""), l.literal(facts.Str), operand, facts.Add))
		return
	}
	// Loops and closures read the history. The whole result would make a cycle there, so it gets only what the project's methods return.
	if last := len(v.history) - 1; last >= 0 && (!l.isBuiltinValue(v.history[last]) || !l.isBuiltinValue(operand)) {
		v.history = append(v.history, l.internExpr(facts.Expr{Op: facts.OpUpdated, Operator: operator, A: uint32(v.history[last]), B: uint32(operand)}))
	}
	l.set(v, l.phi(v.current, node(l, facts.OpVariable, facts.NoSymbol, value)))
}

// store assigns a value to a target. A del statement stores facts.Nothing.
func (l *Lowerer) store(target *syntax.Node, value facts.ID) {
	switch target.Kind {
	case syntax.Name:
		if target.Flags&syntax.Del != 0 {
			l.expression(target, facts.Writes)
		} else {
			l.assignName(target, value)
		}
	case syntax.Attribute:
		l.storeAttribute(target, value, facts.Nothing)
	case syntax.Subscript:
		container, key := l.expression(target.First, facts.AddsItems), l.expression(target.Child(syntax.Index), facts.Passes)
		l.implicitCall(container, pick(target.Flags&syntax.Del != 0, "__delitem__", "__setitem__"), target.Start)
		l.addToContainer(target.First, facts.OpDict, key, value)
		if owner := l.namespaceOwner(container); owner != facts.Nothing {
			l.storeByName(owner, key, value)
		} else if l.isModuleTable(target.First) {
			l.installModule(target.Child(syntax.Index), value)
		} else {
			l.handOver(container, value, target.Start)
		}
	case syntax.Starred:
		l.store(target.First, node(l, facts.OpContainer, facts.List, value))
	default:
		l.unpack(target, value)
	}
}

func (l *Lowerer) unpack(target *syntax.Node, value facts.ID) {
	l.implicitCall(value, "__iter__", target.Start)
	position, afterStar := 0, false
	for element := range target.Children(syntax.Elts) {
		if afterStar = afterStar || element.Kind == syntax.Starred; afterStar {
			l.store(element, node(l, facts.OpIterate, value, 0))
		} else {
			l.store(element, node(l, facts.OpUnpack, value, position))
		}
		position++
	}
}

// isSelf reports whether n is the first parameter of the enclosing method.
func (l *Lowerer) isSelf(n *syntax.Node) bool {
	if n.Kind != syntax.Name || l.scope.function == nil || l.scope.function.self == nil {
		return false
	}
	return l.lookUp(l.visible[l.intern(l.Name(n))]) == l.scope.function.self
}

func (l *Lowerer) storeAttribute(target *syntax.Node, value, declared facts.ID) {
	receiver, word := l.expression(target.First, facts.Inspects), l.countWord(target)
	name, role := l.mangled(word), facts.Writes
	switch {
	case target.Flags&syntax.Del != 0:
	case l.isSelf(target.First):
		if l.addField(word, value, declared) {
			role = facts.Defines
		}
	default:
		l.code.Stores = append(l.code.Stores, facts.Store{Receiver: receiver, Word: name, Value: value})
		l.handOver(receiver, value, target.NameStart)
	}
	if text := l.code.Words[word]; text == "__class__" && !l.isSelf(target.First) || frameworks.IsMockResult(text) {
		l.escape(value, facts.Substitutes, target.NameStart)
	}
	l.use(node(l, facts.OpAttribute, receiver, name), word, role, target.NameStart)
}

// addToContainer records that a container gains an item, as in "handlers.append(h)".
// Only containers in a variable or in an attribute of self are followed.
func (l *Lowerer) addToContainer(container *syntax.Node, op facts.Op, key, item facts.ID) {
	if l.isBuiltinValue(item) && l.op(item) != facts.OpTuple && l.op(item) != facts.OpString && (op != facts.OpDict || l.isBuiltinValue(key)) {
		return
	}
	// An addition contributes items to the variable's value, without claiming a type for the container.
	addition := node(l, facts.OpAddition, pick(op == facts.OpDict, key, facts.Nothing), item)
	switch {
	case container.Kind == syntax.Attribute && l.isSelf(container.First):
		class := l.scope.function.class
		class.fields = append(class.fields, facts.Member{Word: l.mangled(l.intern(l.Name(container))), Value: addition, Flags: facts.OnSelf})
	case container.Kind == syntax.Name:
		if v := l.lookUp(l.visible[l.mangled(l.intern(l.Name(container)))]); v != nil && v.scope.flow != l.scope.flow {
			v.boundElsewhere = l.phi(v.boundElsewhere, addition)
		} else if v != nil {
			l.bind(v, l.phi(v.current, addition))
		}
	}
}
