package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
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

type functionState struct {
	position int
	// self and class are those of the nearest method: this function, or one around it.
	self            *variable
	class           *classState
	returns, yields facts.ID
}

// definitionSymbol returns the symbol of a def or class in the current scope.
func (l *Lowerer) definitionSymbol(n *syntax.Node) int32 {
	if !l.scope.hasSymbols {
		return facts.NoSymbol
	}
	return l.symbol(l.scope.prefix + l.Name(n))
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

func (l *Lowerer) bindDefinition(word facts.Word, value facts.ID, joins bool) {
	v := l.target(l.mangled(word))
	if v.defined = true; joins {
		value = l.phi(v.current, value)
	}
	l.bind(v, value)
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

// typeParams opens a scope for a definition's type parameters, if it has any.
func (l *Lowerer) typeParams(n *syntax.Node) (hasScope bool) {
	for parameter := range n.Children(syntax.TypeParams) {
		if !hasScope {
			l.enter(inlineScope, "").forTypes, hasScope = true, true
		}
		l.annotation(parameter.Child(syntax.DefaultValue))
		l.assignName(parameter, l.either(facts.Anything, l.annotation(parameter.Child(syntax.Bound))))
	}
	return hasScope
}

func (l *Lowerer) functionDef(n *syntax.Node) {
	word := l.countWord(n)
	def := facts.FunctionDef{Symbol: l.definitionSymbol(n), Word: l.mangled(word), Class: -1}
	defer func(earlier facts.Run) { l.owner = earlier }(l.setOwner(def.Symbol))
	decorated := l.decorators(n)
	def.Flags, def.Decorator, def.FixtureParams = decorated.flags, decorated.line, decorated.fixtureParams
	if decorated.fixture != "" {
		def.Fixture, def.FixtureScope = l.intern(decorated.fixture), l.intern(decorated.fixtureScope)
	}
	if l.isTypeOnly(n) {
		def.Flags |= facts.Unseen
	}
	if n.Kind == syntax.AsyncFunctionDef {
		def.Flags |= facts.Async
	}
	if l.scope.kind == classScope {
		def.Class = int32(l.scope.class.position)
		if name := l.Name(n); name == "__new__" || name == "__init_subclass__" || name == "__class_getitem__" {
			def.Flags |= facts.ClassMethod
		}
	}
	l.use(node(l, facts.OpFunction, len(l.code.Functions), 0), word, facts.Defines, n.NameStart)
	l.bindDefinition(word, l.function(n, def, decorated), def.Flags&(facts.Overload|facts.Accessor) != 0)
}

func (l *Lowerer) lambda(n *syntax.Node) facts.ID {
	def := facts.FunctionDef{Symbol: facts.NoSymbol, Class: -1}
	// "name = lambda self: ..." in a class is a method.
	if l.scope.kind == classScope && n.Field == syntax.Value && l.Name(n.Child(syntax.Args).Child(syntax.Args)) == "self" {
		def.Class = int32(l.scope.class.position)
	}
	return l.function(n, def, decoration{})
}

func (l *Lowerer) isTypeOnly(def *syntax.Node) bool {
	if l.scope.kind != classScope || len(l.typeOnly) == 0 {
		return false
	}
	_, found := slices.BinarySearch(l.typeOnly, def.Start)
	return found
}

// function walks the parameters and body of a def or lambda.
func (l *Lowerer) function(n *syntax.Node, def facts.FunctionDef, decorated decoration) facts.ID {
	state := &functionState{position: len(l.code.Functions)}
	if outer := l.scope.function; outer != nil {
		state.self, state.class = outer.self, outer.class
	}
	l.code.Functions = append(l.code.Functions, def)
	class, hasScope := l.scope.class, l.typeParams(n)
	nodes := n.Parameters()
	def.Params = l.parameters(nodes, decorated.parametrized, def.Class >= 0)
	l.markPatched(def, decorated.mocks)
	def.Annotation = l.instanceOf(n.Child(syntax.Returns))
	for i := def.Params.Start; i < def.Params.End && def.Annotation != facts.Nothing; i++ {
		if param := &l.code.Params[i]; param.Annotation == def.Annotation && param.Flags&facts.Variadic == 0 {
			param.Flags, def.Flags = param.Flags|facts.TypedAsResult, def.Flags|facts.Returned
		}
	}
	l.code.Functions[state.position] = def

	earlier, height := l.owner, len(l.undoLog)
	if def.Symbol != facts.NoSymbol {
		l.owner.Body = 1
	}
	l.enter(functionScope, "").function = state
	for i, parameter := range nodes {
		position := def.Params.Start + uint32(i)
		param, value := l.code.Params[position], node(l, facts.OpParam, state.position, position)
		v := l.declare(l.mangled(param.Word))
		l.bind(v, value)
		switch {
		case i == 0 && def.Class >= 0 && def.Flags&facts.Static == 0 && param.Flags&(facts.Variadic|facts.KeywordOnly) == 0:
			state.self, state.class = v, class
		case param.Flags&facts.NoFixture == 0 && (def.Fixture != 0 || frameworks.IsTestFunction(l.Name(n))):
			l.use(value, param.Word, facts.Requests, parameter.NameStart)
		}
	}
	l.declareBlock(n)
	if n.Kind == syntax.Lambda {
		l.returns(l.expression(n.Child(syntax.Body), facts.Passes))
	} else if !l.block(n, syntax.Body) {
		l.returns(facts.NoneValue)
	}
	l.code.Functions[state.position].Returns, l.code.Functions[state.position].Yields = state.returns, state.yields
	if l.leave(); hasScope {
		l.leave()
	}
	l.owner, l.undoLog = earlier, l.undoLog[:height]
	return node(l, facts.OpFunction, state.position, 0)
}

func (l *Lowerer) parameters(nodes []*syntax.Node, parametrized map[string]facts.ID, isMethod bool) facts.Span {
	// A default may be a lambda with parameters of its own, so the table is extended only afterwards.
	params := make([]facts.Param, len(nodes))
	for i, n := range nodes {
		param := facts.Param{Word: l.countWord(n), Annotation: l.instanceOf(n.First)}
		switch n.Field {
		case syntax.PosOnlyArgs:
			param.Flags = facts.PositionalOnly
		case syntax.KwOnlyArgs:
			param.Flags = facts.KeywordOnly
		case syntax.VarArg:
			param.Flags = facts.Variadic | facts.PositionalOnly
		case syntax.KwArg:
			param.Flags = facts.Variadic | facts.KeywordOnly
		}
		given, isGiven := parametrized[l.Name(n)]
		if !isGiven && isMethod {
			given, isGiven = l.scope.class.parametrized[l.Name(n)]
		}
		if n.Next != nil && n.Next.Kind != syntax.Arg {
			param.Hint, param.Flags = l.expression(n.Next, facts.Passes), param.Flags|facts.HasDefault
		} else if isGiven {
			param.Hint, param.Flags = given, param.Flags|facts.Parametrized
		}
		params[i] = param
	}
	l.code.Params = append(l.code.Params, params...)
	return facts.Span{Start: uint32(len(l.code.Params) - len(params)), End: uint32(len(l.code.Params))}
}

// returns adds to what the current function returns. A parameter that is
// returned as it is gets a flag instead, so that each call gets its own argument back.
func (l *Lowerer) returns(value facts.ID) {
	state := l.scope.function
	if state == nil {
		return
	}
	const mostAlternatives = 16
	for pending, budget := []facts.ID{value}, mostAlternatives; len(pending) > 0; budget-- {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		e := l.code.Exprs[id]
		switch isSelf := state.self != nil && slices.Index(state.self.history, id) == 0; {
		case (e.Op == facts.OpPhi || e.Op == facts.OpEither) && budget > 0:
			pending = append(pending, facts.ID(e.A), facts.ID(e.B))
		case e.Op == facts.OpParam && int(e.A) == state.position && !isSelf && l.code.Params[e.B].Flags&facts.Variadic == 0:
			l.code.Params[e.B].Flags |= facts.Returned
			l.code.Functions[e.A].Flags |= facts.Returned
		default:
			state.returns = l.either(state.returns, id)
		}
	}
}
