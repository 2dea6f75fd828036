package syntax

// expressionList parses "item (',' item)* [',']", which is a Tuple if there is a comma.
func (p *parser) expressionList(item func() *Node) *Node {
	start := p.tok.start
	return p.restOfList(start, item(), item)
}

func (p *parser) restOfList(start uint32, first *Node, item func() *Node) *Node {
	if p.tok.kind != tComma {
		return first
	}
	tuple := p.wrap(Tuple, start, Elts, first)
	for p.accept(tComma) && startsExpression[p.tok.kind] {
		tuple.add(Elts, item())
	}
	return p.finish(tuple)
}

// starred: '*' operand
func (p *parser) starred(operand func() *Node) *Node {
	n := p.open(Starred)
	n.add(Value, operand())
	return p.finish(n)
}

// star_expression: '*' bitwise_or | expression
func (p *parser) starExpression() *Node {
	if p.tok.kind == tStar {
		return p.starred(p.bitwiseOr)
	}
	return p.expression()
}

// star_named_expression: '*' bitwise_or | named_expression
func (p *parser) starNamedExpression() *Node {
	if p.tok.kind == tStar {
		return p.starred(p.bitwiseOr)
	}
	return p.namedExpression()
}

// named_expression: [NAME ':='] expression
func (p *parser) namedExpression() *Node {
	if p.tok.kind != tName || p.peek() != tWalrus {
		return p.expression()
	}
	target := p.target(p.named(Name), Store)
	n := p.wrap(NamedExpr, target.Start, Target, target)
	p.next()
	n.add(Value, p.expression())
	return p.finish(n)
}

// yield: 'yield' 'from' expression | 'yield' [star_expressions]
func (p *parser) yield() *Node {
	n := p.open(Yield)
	if p.accept(tFrom) {
		n.Kind = YieldFrom
		n.add(Value, p.expression())
	} else if startsExpression[p.tok.kind] {
		n.add(Value, p.expressionList(p.starExpression))
	}
	return p.finish(n)
}

var endsExpression = [tokenKinds]bool{tComma: true, tRParen: true, tRBracket: true, tNewline: true, tColon: true, tAssign: true}

// expression: lambda | disjunction ['if' disjunction 'else' expression]
func (p *parser) expression() *Node {
	// Most expressions are a lone name or number: skip the ladder of precedences for those.
	if (p.tok.kind == tName || p.tok.kind == tNumber) && endsExpression[p.peek()] {
		return p.atom()
	}
	p.descend()
	start := p.tok.start
	var n *Node
	if p.tok.kind == tLambda {
		n = p.open(Lambda)
		n.add(Args, p.parameters(tColon))
		p.expect(tColon, "':'")
		n.add(Body, p.expression())
		p.finish(n)
	} else if n = p.disjunction(); p.accept(tIf) {
		n = p.wrap(IfExp, start, Body, n)
		n.add(Test, p.disjunction())
		p.expect(tElse, "'else'")
		n.add(OrElse, p.expression())
		p.finish(n)
	}
	p.depth--
	return n
}

// disjunction: conjunction ('or' conjunction)*
func (p *parser) disjunction() *Node {
	start := p.tok.start
	first := p.conjunction()
	if p.tok.kind != tOr {
		return first
	}
	return p.boolOp(start, first, Or, p.conjunction)
}

// conjunction: inversion ('and' inversion)*
func (p *parser) conjunction() *Node {
	start := p.tok.start
	first := p.inversion()
	if p.tok.kind != tAnd {
		return first
	}
	return p.boolOp(start, first, And, p.inversion)
}

func (p *parser) boolOp(start uint32, first *Node, op Op, operand func() *Node) *Node {
	n := p.wrap(BoolOp, start, Values, first)
	n.Op = op
	for keyword := p.tok.kind; p.accept(keyword); {
		n.add(Values, operand())
	}
	return p.finish(n)
}

// inversion: 'not' inversion | bitwise_or (comparison_operator bitwise_or)*
func (p *parser) inversion() *Node {
	if p.tok.kind == tNot {
		return p.unary(Not, p.inversion)
	}
	start := p.tok.start
	left := p.bitwiseOr()
	op := p.comparisonOperator()
	if op == NoOp {
		return left
	}
	n := p.wrap(Compare, start, Left, left)
	for n.Op = op; op != NoOp; op = p.comparisonOperator() {
		n.add(Comparators, p.bitwiseOr())
	}
	return p.finish(n)
}

// comparisonOperator consumes a comparison operator, if one is next.
func (p *parser) comparisonOperator() Op {
	switch op := p.tok.op; p.tok.kind {
	case tCompare:
		p.next()
		return op
	case tIn:
		p.next()
		return In
	case tIs:
		p.next()
		return pick(p.accept(tNot), IsNot, Is)
	case tNot:
		p.next()
		p.expect(tIn, "'in'")
		return NotIn
	}
	return NoOp
}

func (p *parser) unary(op Op, operand func() *Node) *Node {
	p.descend()
	n := p.open(UnaryOp)
	n.Op = op
	n.add(Operand, operand())
	p.depth--
	return p.finish(n)
}

func (p *parser) bitwiseOr() *Node { return p.binary(1) }

// binary parses the left-associative operators of at least the given precedence.
func (p *parser) binary(precedence uint8) *Node {
	start := p.tok.start
	n := p.factor()
	for {
		operator := binaryOperators[p.tok.kind]
		if operator.precedence < precedence {
			return n
		}
		p.next()
		n = p.wrap(BinOp, start, Left, n)
		n.Op = operator.op
		n.add(Right, p.binary(operator.precedence+1))
		p.finish(n)
	}
}

// factor: ('+' | '-' | '~') factor | ['await'] primary ['**' factor]
func (p *parser) factor() *Node {
	start := p.tok.start
	var n *Node
	switch p.tok.kind {
	case tPlus:
		return p.unary(UAdd, p.factor)
	case tMinus:
		return p.unary(USub, p.factor)
	case tTilde:
		return p.unary(Invert, p.factor)
	case tAwait:
		n = p.open(Await)
		n.add(Value, p.primary())
		p.finish(n)
	default:
		n = p.primary()
	}
	if !p.accept(tDoubleStar) {
		return n
	}
	p.descend()
	n = p.wrap(BinOp, start, Left, n)
	n.Op = Pow
	n.add(Right, p.factor())
	p.depth--
	return p.finish(n)
}

// primary: atom ('.' NAME | '(' arguments ')' | '[' slices ']')*
func (p *parser) primary() *Node {
	start := p.tok.start
	for n := p.atom(); ; p.finish(n) {
		switch p.tok.kind {
		case tDot:
			p.next()
			n = p.wrap(Attribute, start, Value, n)
			p.name(n)
		case tLParen:
			n = p.wrap(Call, start, Func, n)
			p.arguments(n, Args)
		case tLBracket:
			p.next()
			n = p.wrap(Subscript, start, Value, n)
			n.add(Index, p.slices())
			p.expect(tRBracket, "']'")
		default:
			return n
		}
	}
}

// arguments: '(' [argument (',' argument)* [',']] ')'
// argument: named_expression | '*' expression | NAME '=' expression | '**' expression
func (p *parser) arguments(n *Node, positional Field) {
	open := p.tok.start
	p.next()
	sawKeyword, sawDoubleStar := false, false
	for more := true; more && p.tok.kind != tRParen; more = p.accept(tComma) {
		if p.tok.kind == tDoubleStar || p.tok.kind == tName && p.peek() == tAssign {
			sawKeyword, sawDoubleStar = true, sawDoubleStar || p.tok.kind == tDoubleStar
			n.add(Keywords, p.keywordArgument())
			continue
		}
		argument := p.starredOr(p.namedExpression)
		if sawDoubleStar || sawKeyword && argument.Kind != Starred {
			p.fail(argument.Start, "a positional argument follows a keyword argument")
		}
		if p.atComprehension() && n.Kind == Call && n.First == n.last {
			generator := p.wrap(GeneratorExp, open, Elt, argument)
			p.comprehensions(generator)
			if p.python36 {
				p.accept(tComma)
			}
			p.expect(tRParen, "')' after a generator expression")
			n.add(positional, p.finish(generator))
			return
		}
		n.add(positional, argument)
	}
	p.expect(tRParen, "',' or ')'")
}

// starredOr parses "'*' expression" or else item.
func (p *parser) starredOr(item func() *Node) *Node {
	if p.tok.kind == tStar {
		return p.starred(p.expression)
	}
	return item()
}

func (p *parser) keywordArgument() *Node {
	n := p.node(Keyword, p.tok.start)
	if p.tok.kind == tName {
		p.name(n)
	}
	p.next()
	n.add(Value, p.expression())
	return p.finish(n)
}

// slices: (slice | '*' expression) (',' (slice | '*' expression))* [',']
func (p *parser) slices() *Node {
	start := p.tok.start
	first := p.starredOr(p.slice)
	if p.tok.kind != tComma && first.Kind != Starred {
		return first
	}
	tuple := p.wrap(Tuple, start, Elts, first)
	for p.accept(tComma) && p.tok.kind != tRBracket {
		tuple.add(Elts, p.starredOr(p.slice))
	}
	return p.finish(tuple)
}

// slice: [expression] ':' [expression] [':' [expression]] | named_expression
func (p *parser) slice() *Node {
	start := p.tok.start
	var lower *Node
	if p.tok.kind != tColon {
		if lower = p.namedExpression(); p.tok.kind != tColon || lower.Kind == NamedExpr && lower.Start == start {
			return lower
		}
	}
	n := p.wrap(Slice, start, Lower, lower)
	for _, f := range [...]Field{Upper, Step} {
		if p.accept(tColon) && startsExpression[p.tok.kind] {
			n.add(f, p.expression())
		}
	}
	return p.finish(n)
}
