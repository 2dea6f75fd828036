package syntax

// definition: ('@' named_expression NEWLINE)* (function | class)
func (p *parser) definition() *Node {
	n := p.node(Bad, p.tok.start)
	for p.tok.kind == tAt {
		p.clause(n, Decorators, func() {
			p.next()
			n.add(Decorators, p.namedExpression())
			p.expect(tNewline, "the end of the decorator")
		})
	}
	isAsync := p.tok.kind == tAsync && p.peek() == tDef
	if !isAsync && p.tok.kind != tDef && p.tok.kind != tClass {
		p.report(&Error{p.tok.start, "expected 'def' or 'class' after a decorator"})
		return n
	}
	if n.First == nil {
		return p.functionOrClass(n, isAsync)
	}
	// A broken header is salvaged from its own line, not from the decorators'.
	holder := p.node(Bad, n.Start)
	p.clause(holder, Body, func() { holder.add(Body, p.functionOrClass(n, isAsync)) })
	return holder.First
}

// function: ['async'] 'def' NAME [type_params] '(' parameters ')' ['->' expression] block
// class: 'class' NAME [type_params] ['(' arguments ')'] block
func (p *parser) functionOrClass(n *Node, isAsync bool) *Node {
	n.Start = p.tok.start
	p.accept(tAsync)
	n.Kind = pick(p.tok.kind == tClass, ClassDef, pick(isAsync, AsyncFunctionDef, FunctionDef))
	p.next()
	p.name(n)
	p.typeParams(n)
	switch {
	case n.Kind != ClassDef:
		p.expect(tLParen, "'('")
		n.add(Args, p.parameters(tRParen))
		p.expect(tRParen, "')'")
		if p.accept(tArrow) {
			n.add(Returns, p.expression())
		}
	case p.tok.kind == tLParen:
		p.arguments(n, Bases)
	}
	p.block(n, Body)
	return n
}

// type_params: '[' type_param (',' type_param)* [','] ']'
func (p *parser) typeParams(owner *Node) {
	if !p.accept(tLBracket) {
		return
	}
	for more := true; more; more = p.accept(tComma) && p.tok.kind != tRBracket {
		owner.add(TypeParams, p.typeParam())
	}
	p.expect(tRBracket, "']'")
}

// type_param: (NAME [':' expression] | '*' NAME | '**' NAME) ['=' expression]
func (p *parser) typeParam() *Node {
	n := p.node(TypeVar, p.tok.start)
	defaultValue := p.expression
	if p.accept(tStar) {
		n.Kind, defaultValue = TypeVarTuple, p.starExpression
	} else if p.accept(tDoubleStar) {
		n.Kind = ParamSpec
	}
	p.name(n)
	if n.Kind == TypeVar && p.accept(tColon) {
		n.add(Bound, p.expression())
	}
	if p.accept(tAssign) {
		n.add(DefaultValue, defaultValue())
	}
	return p.finish(n)
}

// parameterList is the state of a parameter list that is being read.
type parameterList struct {
	node       *Node
	annotated  bool // false in a lambda
	sawSlash   bool
	sawStar    bool
	sawDefault bool
}

// parameters: [positional '/'] [positional] ['*' [parameter] keyword_only] ['**' parameter]
func (p *parser) parameters(closing tokenKind) *Node {
	list := parameterList{node: p.node(Arguments, p.tok.start), annotated: closing == tRParen}
	for more := true; more && p.tok.kind != closing; more = p.accept(tComma) {
		if list.node.last != nil && list.node.last.Field == KwArg {
			p.fail(p.tok.start, "no parameter can follow the ** parameter")
		}
		p.parameterItem(&list)
	}
	list.node.End = max(list.node.Start, p.tokens[p.pos-1].end)
	return list.node
}

func (p *parser) parameterItem(list *parameterList) {
	start := p.tok.start
	switch {
	case p.accept(tSlash):
		if list.sawSlash || list.sawStar || list.node.First == nil {
			p.fail(start, "'/' must stand once, after a parameter and before '*'")
		}
		list.sawSlash = true
		for parameter := range list.node.Children(Args) {
			parameter.Field = PosOnlyArgs
		}
	case p.accept(tStar):
		if list.sawStar {
			p.fail(start, "'*' may appear only once")
		}
		list.sawStar = true
		if p.tok.kind != tComma {
			list.node.add(VarArg, p.parameter(list, p.starExpression))
		} else if p.peek() != tName {
			p.fail(start, "named parameters must follow a bare '*'")
		}
	case p.accept(tDoubleStar):
		list.node.add(KwArg, p.parameter(list, p.expression))
	default:
		list.node.add(pick(list.sawStar, KwOnlyArgs, Args), p.parameter(list, p.expression))
		if p.accept(tAssign) {
			list.sawDefault = true
			list.node.add(pick(list.sawStar, KwDefaults, Defaults), p.expression())
		} else if list.sawDefault && !list.sawStar {
			p.fail(start, "a parameter without a default follows one with a default")
		}
	}
}

// parameter: NAME [':' annotation]
func (p *parser) parameter(list *parameterList, annotation func() *Node) *Node {
	n := p.named(Arg)
	if list.annotated && p.accept(tColon) {
		n.add(Annotation, annotation())
	}
	return p.finish(n)
}
