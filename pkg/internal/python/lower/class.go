package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

type classState struct {
	position   int
	prefix     string // of its members' qualified names
	hasSymbols bool
	fields     []facts.Member
	defined    map[facts.Word]bool
	// parametrized is what the class's decorators give to the parameters of its tests.
	parametrized map[string]facts.ID
	// derivesFromType is set if a base is named like a metaclass.
	derivesFromType bool
	mocks           int // how many arguments its patch decorators give them
}

func (l *Lowerer) classDef(n *syntax.Node) {
	class := facts.ClassDef{Symbol: l.definitionSymbol(n), Word: l.countWord(n)}
	defer func(earlier facts.Run) { l.owner = earlier }(l.setOwner(class.Symbol))
	decorated := l.decorators(n)
	class.Flags, class.Decorator, class.Decorators = decorated.flags, decorated.line, decorated.all
	state := &classState{position: len(l.code.Classes), defined: map[facts.Word]bool{}, parametrized: decorated.parametrized, mocks: decorated.mocks}
	l.code.Classes = append(l.code.Classes, class)
	value := node(l, facts.OpClass, state.position, 0)
	l.use(value, class.Word, facts.Defines, n.NameStart)

	hasScope, height := l.typeParams(n), len(l.stack)
	for base := range n.Children(syntax.Bases) {
		l.push(l.element(base, facts.Inherits))
		state.derivesFromType = state.derivesFromType || looksLikeMetaclass(l.Name(base))
	}
	if len(l.stack) > height+1 || n.Child(syntax.Bases).Is(syntax.Starred) {
		l.use(value, 0, facts.Combines, n.NameStart)
	}
	class.Bases = l.list(height)
	for keyword := range n.Children(syntax.Keywords) {
		if argument := l.expression(keyword.First, facts.Passes); l.code.Words[l.countWord(keyword)] == "metaclass" {
			class.Metaclass = argument
			l.handOver(argument, value, keyword.Start)
		}
	}

	body := l.enter(classScope, l.Name(n))
	body.class, state.prefix, state.hasSymbols = state, body.prefix, body.hasSymbols
	if name := strings.TrimLeft(l.Name(n), "_"); name != "" {
		body.privatePrefix = "_" + name
	}
	l.declareBlock(n)
	l.block(n, syntax.Body)
	class.Members.Start = uint32(len(l.code.Members))
	keywordOnly := class.Flags & facts.KeywordOnly
	for _, v := range body.variables {
		if v.startsKeywords {
			keywordOnly = facts.KeywordOnly
		}
		if v.current != facts.Nothing {
			l.code.Members = append(l.code.Members, facts.Member{Word: v.word, Value: v.current, Annotation: v.annotation, Flags: pick(v.noField, facts.NoField, keywordOnly)})
		}
	}
	l.code.Members = append(l.code.Members, state.fields...)
	class.Members.End = uint32(len(l.code.Members))
	l.code.Classes[state.position] = class
	if l.leave(); hasScope {
		l.leave()
	}
	l.bindDefinition(class.Word, l.decorate(value, decorated.unknown), false)
}

// decorate returns what a class's name holds once some decorators have had the class.
func (l *Lowerer) decorate(class facts.ID, decorators []placedValue) facts.ID {
	value := class
	for _, decorator := range slices.Backward(decorators) {
		call := node(l, facts.OpCall, decorator.value, node(l, facts.OpCell, class, facts.Nothing))
		l.use(call, 0, facts.HandsOver, decorator.offset)
		value = l.phi(value, node(l, facts.OpDecorated, class, call))
	}
	return value
}

// classByCall handles a call that makes a class, such as type(name, bases, members). It returns the call's value.
func (l *Lowerer) classByCall(n *syntax.Node, name string, call facts.ID) facts.ID {
	arguments := facts.ID(l.code.Exprs[call].B)
	class := facts.ClassDef{Symbol: facts.NoSymbol, Members: facts.Span{Start: uint32(len(l.code.Members))}}
	if given := l.code.Exprs[l.code.Argument(arguments, 0, 0)]; given.Op == facts.OpString {
		class.Word = facts.Word(given.A)
	}
	if bases := l.code.Argument(arguments, 1, 0); l.op(bases) == facts.OpTuple {
		class.Bases = facts.ID(l.code.Exprs[bases].A)
	} else {
		class.Bases = node(l, facts.OpCell, node(l, facts.OpIterate, bases, 0), facts.Nothing)
	}
	value, members := node(l, facts.OpClass, len(l.code.Classes), 0), l.Argument(n, 2, "")
	isComplete := members.Is(syntax.Dict) && members == l.lastDictionary.node
	if isComplete {
		l.code.Members, isComplete = append(l.code.Members, l.lastDictionary.members...), l.lastDictionary.isComplete
	}
	if !isComplete {
		l.storeByName(value, facts.Anything, facts.Anything)
	}
	class.Members.End = uint32(len(l.code.Members))
	l.code.Classes = append(l.code.Classes, class)
	l.use(value, 0, facts.Combines, n.Start)
	return l.either(value, pick(isComplete && name == "type", facts.Nothing, call))
}

// makesClass reports whether a call is one of type or types.new_class, or has the form of a call of a metaclass.
func (l *Lowerer) makesClass(n *syntax.Node, name string, call facts.ID) bool {
	if name == "new_class" {
		return l.Argument(n, 1, "") != nil
	}
	isMetaclass := looksLikeMetaclass(name) && (name != "type" || l.isBuiltin(n.First))
	if callee := l.code.Exprs[l.code.Exprs[call].A]; callee.Op == facts.OpCall { // as in type(base)(name, bases, members)
		inner := l.code.Exprs[callee.A]
		isMetaclass = (inner.Op == facts.OpGlobal || inner.Op == facts.OpOuter) && l.code.Words[inner.A] == "type"
	}
	return isMetaclass && l.Argument(n, 2, "") != nil && l.Argument(n, 3, "") == nil
}

// addField notes an assignment to an attribute of self, and reports whether it is the one that defines it.
func (l *Lowerer) addField(word facts.Word, value, declared facts.ID) (defines bool) {
	class, name := l.scope.function.class, l.mangled(word)
	symbol := int32(facts.NoSymbol)
	if class.hasSymbols {
		symbol = l.symbol(class.prefix + l.code.Words[word])
	}
	field := facts.Member{Word: name, Value: node(l, facts.OpVariable, symbol, value), Annotation: declared, Flags: facts.OnSelf}
	class.fields = append(class.fields, field)
	for v := l.visible[name]; v != nil; v = v.outer {
		if v.scope.kind == classScope && v.scope.class == class {
			return false
		}
	}
	defines, class.defined[name] = !class.defined[name], true
	return defines
}
