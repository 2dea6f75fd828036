package lower

import (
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
	mocks        int // how many arguments its patch decorators give them
}

func (l *Lowerer) classDef(n *syntax.Node) {
	class := facts.ClassDef{Symbol: l.definitionSymbol(n), Word: l.countWord(n)}
	defer func(earlier facts.Run) { l.owner = earlier }(l.setOwner(class.Symbol))
	decorated := l.decorators(n)
	class.Flags, class.Decorator = decorated.flags, decorated.line
	state := &classState{position: len(l.code.Classes), defined: map[facts.Word]bool{}, parametrized: decorated.parametrized, mocks: decorated.mocks}
	l.code.Classes = append(l.code.Classes, class)
	value := node(l, facts.OpClass, state.position, 0)
	l.use(value, class.Word, facts.Defines, n.NameStart)

	hasScope, height := l.typeParams(n), len(l.stack)
	for base := range n.Children(syntax.Bases) {
		l.push(l.expression(base, facts.Inherits))
	}
	class.Bases = l.list(height)
	for keyword := range n.Children(syntax.Keywords) {
		if argument := l.expression(keyword.First, facts.Passes); l.code.Words[l.countWord(keyword)] == "metaclass" {
			class.Metaclass = argument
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
	for _, v := range body.variables {
		if v.current != facts.Nothing {
			l.code.Members = append(l.code.Members, facts.Member{Word: v.word, Value: v.current, Annotation: v.annotation, Flags: pick(v.noField, facts.NoField, 0)})
		}
	}
	l.code.Members = append(l.code.Members, state.fields...)
	class.Members.End = uint32(len(l.code.Members))
	l.code.Classes[state.position] = class
	if l.leave(); hasScope {
		l.leave()
	}
	l.bindDefinition(class.Word, value, false)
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
