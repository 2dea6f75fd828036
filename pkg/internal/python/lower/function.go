package lower

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

type functionState struct {
	position int
	// self and class are those of the nearest method: this function, or one around it.
	self            *variable
	class           *classState
	returns, yields facts.ID
	namespace       facts.ID // the parameter in which a metaclass gets the members of a new class
}

func (l *Lowerer) functionDef(n *syntax.Node) {
	word := l.countWord(n)
	def := facts.FunctionDef{Symbol: l.definitionSymbol(n), Word: l.mangled(word), Class: -1}
	defer func(earlier facts.Run) { l.owner = earlier }(l.setOwner(def.Symbol))
	decorated := l.decorators(n)
	def.Flags, def.Decorator, def.Decorators, def.FixtureParams = decorated.flags, decorated.line, decorated.all, decorated.fixtureParams
	if decorated.fixture != "" {
		def.Fixture, def.FixtureScope = l.intern(decorated.fixture), l.intern(decorated.fixtureScope)
	}
	if l.isTypeOnly(n) {
		def.Flags |= facts.TypeCheckingOnly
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
			l.use(value, param.Word, facts.RequestsFixture, parameter.NameStart)
		}
	}
	if def.Class >= 0 {
		l.noteNewNamespace(state, class, l.Name(n), nodes, def.Params.Start)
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

// returns adds a value to what the current function returns. A parameter that is
// returned unchanged is flagged instead, so that each call gives back its own argument:
//
//	def checked(x): return x
//	checked(Cart())  # a Cart, whatever other calls pass
func (l *Lowerer) returns(value facts.ID) {
	state := l.scope.function
	if state == nil {
		return
	}
	const maxAlternatives = 16
	for pending, budget := []facts.ID{value}, maxAlternatives; len(pending) > 0; budget-- {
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
