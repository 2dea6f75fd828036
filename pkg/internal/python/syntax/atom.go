package syntax

var constantTypes = [tokenKinds]Op{tNumber: Number, tNone: None, tTrue: True, tFalse: False, tEllipsis: Ellipsis}

// atom: NAME | NUMBER | strings | 'None' | 'True' | 'False' | '...' | display
func (p *parser) atom() *Node {
	switch kind := p.tok.kind; kind {
	case tName:
		return p.named(Name)
	case tNumber, tNone, tTrue, tFalse, tEllipsis:
		n := p.open(Constant)
		n.Op = constantTypes[kind]
		return p.finish(n)
	case tString, tFStringStart:
		return p.stringLiterals()
	case tLParen:
		return p.parenthesized()
	case tLBracket:
		n := p.open(List)
		if p.tok.kind != tRBracket {
			p.elements(n, p.firstElement(), ListComp)
		}
		p.expect(tRBracket, "',' or ']'")
		return p.finish(n)
	case tLBrace:
		return p.dictOrSet()
	}
	p.failExpecting("an expression")
	return nil
}

// parenthesized: '(' (yield | named_expression | elements | nothing) ')'
func (p *parser) parenthesized() *Node {
	start := p.tok.start
	p.next()
	if p.accept(tRParen) {
		return p.finish(p.node(Tuple, start))
	}
	if p.tok.kind == tYield {
		inner := p.yield()
		p.expect(tRParen, "')'")
		return inner
	}
	first := p.firstElement()
	if first.Kind != Starred && p.accept(tRParen) {
		return first
	}
	if p.tok.kind == tRParen {
		p.fail(first.Start, "cannot use a starred expression here")
	}
	n := p.node(Tuple, start)
	p.elements(n, first, GeneratorExp)
	p.expect(tRParen, "',' or ')'")
	return p.finish(n)
}

// firstElement may unpack any expression, since a comprehension may follow.
func (p *parser) firstElement() *Node { return p.starredOr(p.namedExpression) }

// elements: first (comprehensions | (',' star_named_expression)* [','])
func (p *parser) elements(n, first *Node, comprehension Kind) {
	if p.atComprehension() {
		n.Kind = comprehension
		n.add(Elt, first)
		p.comprehensions(n)
		return
	}
	if first.Kind == Starred {
		p.checkUnpacked(first.First)
	}
	n.add(Elts, first)
	for p.accept(tComma) && startsExpression[p.tok.kind] {
		n.add(Elts, p.starNamedExpression())
	}
}

// checkUnpacked refuses "[*a or b]" once it is clear that no comprehension follows the operand just read.
func (p *parser) checkUnpacked(operand *Node) {
	loose := operand.Kind == BoolOp || operand.Kind == Compare || operand.Kind == IfExp || operand.Kind == Lambda || operand.Op == Not
	if loose && operand.End == p.tokens[p.pos-1].end {
		p.fail(operand.Start, "an unpacked expression needs parentheses here")
	}
}

// dict_or_set: '{' (elements | entry comprehensions | entry (',' entry)* [','] | nothing) '}'
// entry: expression ':' expression | '**' bitwise_or
func (p *parser) dictOrSet() *Node {
	n := p.open(Dict)
	switch start := p.tok.start; {
	case p.tok.kind == tRBrace:
	case p.accept(tDoubleStar):
		p.entries(n, nil, p.expression())
	default:
		first := p.firstElement()
		bareWalrus := first.Kind == NamedExpr && first.Start == start
		if first.Kind != Starred && !bareWalrus && p.accept(tColon) {
			p.entries(n, first, p.expression())
			break
		}
		n.Kind = Set
		p.elements(n, first, SetComp)
	}
	p.expect(tRBrace, "',' or '}'")
	return p.finish(n)
}

// entries parses what follows a dictionary's first entry; key is nil after "**".
func (p *parser) entries(n, key, value *Node) {
	if p.atComprehension() {
		n.Kind = DictComp
		n.add(Key, key)
		n.add(pick(key == nil, Key, Value), value)
		p.comprehensions(n)
		return
	}
	if key == nil {
		p.checkUnpacked(value)
	}
	n.add(Keys, key)
	n.add(Values, value)
	for p.accept(tComma) && p.tok.kind != tRBrace {
		if p.accept(tDoubleStar) {
			n.add(Values, p.bitwiseOr())
			continue
		}
		n.add(Keys, p.expression())
		p.expect(tColon, "':'")
		n.add(Values, p.expression())
	}
}

func (p *parser) atComprehension() bool {
	return p.tok.kind == tFor || p.tok.kind == tAsync && p.peek() == tFor
}

// comprehensions: (['async'] 'for' targets 'in' disjunction ('if' disjunction)*)+
func (p *parser) comprehensions(owner *Node) {
	for p.atComprehension() {
		flags := pick(p.tok.kind == tAsync, Async, 0)
		n := p.openMaybeAsync(Comprehension, Comprehension)
		n.Flags = flags
		n.add(Target, p.loopTargets())
		n.add(Iter, p.disjunction())
		for p.accept(tIf) {
			n.add(Ifs, p.disjunction())
		}
		owner.add(Generators, p.finish(n))
	}
}
