package syntax

// lineEndsInColon tells a match statement from other uses of the name match.
func (p *parser) lineEndsInColon() bool {
	end := p.pos
	for p.tokens[end].kind != tNewline {
		end++
	}
	return p.tokens[end-1].kind == tColon
}

// match: "match" subject ':' NEWLINE INDENT case+ DEDENT
func (p *parser) matchStatement() *Node {
	n := p.open(Match)
	n.add(Subject, p.expressionList(p.starNamedExpression))
	if n.First.Kind == Starred {
		p.fail(n.First.Start, "cannot use a starred expression here")
	}
	p.expect(tColon, "':'")
	p.expect(tNewline, "the end of the line")
	p.requireIndented(n, Cases, func(*Node, Field) {
		for p.tok.kind != tDedent && p.tok.kind != tEOF {
			if p.tok.kind == tIndent {
				p.statements(n, Cases)
				return
			}
			p.clause(n, Cases, func() { n.add(Cases, p.matchCase()) })
		}
	})
	return n
}

// case: "case" patterns ['if' named_expression] block
func (p *parser) matchCase() *Node {
	if !p.atSoftKeyword("case") {
		p.failExpecting("'case'")
	}
	n := p.open(MatchCase)
	start := p.tok.start
	pattern := p.maybeStarPattern()
	if p.tok.kind == tComma || pattern.Kind == MatchStar {
		pattern = p.wrap(MatchSequence, start, Patterns, pattern)
		p.expect(tComma, "','")
		p.sequencePatterns(pattern)
		p.finish(pattern)
	}
	n.add(Pattern, pattern)
	if p.accept(tIf) {
		n.add(Guard, p.namedExpression())
	}
	p.block(n, Body)
	return p.finish(n)
}

// sequence_patterns: [maybe_star_pattern (',' maybe_star_pattern)* [',']]
func (p *parser) sequencePatterns(n *Node) {
	for more := true; more && startsExpression[p.tok.kind]; more = p.accept(tComma) {
		n.add(Patterns, p.maybeStarPattern())
	}
}

// maybe_star_pattern: '*' NAME | pattern
func (p *parser) maybeStarPattern() *Node {
	if p.tok.kind != tStar {
		return p.pattern()
	}
	return p.capture(p.open(MatchStar))
}

// capture consumes the name that n binds. The wildcard "_" binds nothing.
func (p *parser) capture(n *Node) *Node {
	if p.atSoftKeyword("_") {
		p.next()
	} else {
		p.name(n)
	}
	return p.finish(n)
}

func (p *parser) captureWithoutWildcard(n *Node) {
	if p.atSoftKeyword("_") {
		p.fail(p.tok.start, "cannot use '_' as a target")
	}
	p.capture(n)
}

// pattern: closed_pattern ('|' closed_pattern)* ['as' NAME]
func (p *parser) pattern() *Node {
	start := p.tok.start
	n := p.closedPattern()
	if p.tok.kind == tPipe {
		n = p.wrap(MatchOr, start, Patterns, n)
		for p.accept(tPipe) {
			n.add(Patterns, p.closedPattern())
		}
		p.finish(n)
	}
	if p.accept(tAs) {
		n = p.wrap(MatchAs, start, Pattern, n)
		p.captureWithoutWildcard(n)
	}
	return n
}

// closed_pattern: literal | capture | value | group | sequence | mapping | class_pattern
func (p *parser) closedPattern() *Node {
	start := p.tok.start
	switch kind := p.tok.kind; kind {
	case tNone, tTrue, tFalse:
		n := p.open(MatchSingleton)
		n.Op = constantTypes[kind]
		return p.finish(n)
	case tLParen:
		return p.groupOrSequencePattern()
	case tLBracket:
		n := p.open(MatchSequence)
		p.sequencePatterns(n)
		p.expect(tRBracket, "',' or ']'")
		return p.finish(n)
	case tLBrace:
		return p.mappingPattern()
	case tName:
		if next := p.peek(); next != tDot && next != tLParen {
			return p.capture(p.node(MatchAs, start))
		}
	}
	value := p.patternValue()
	if p.tok.kind == tLParen && (value.Kind == Name || value.Kind == Attribute) {
		return p.classPattern(p.wrap(MatchClass, start, Cls, value))
	}
	return p.finish(p.wrap(MatchValue, start, Value, value))
}

func (p *parser) groupOrSequencePattern() *Node {
	n := p.open(MatchSequence)
	if p.tok.kind != tRParen {
		first := p.maybeStarPattern()
		if first.Kind != MatchStar && p.accept(tRParen) {
			return first
		}
		n.add(Patterns, first)
		p.expect(tComma, "','")
		p.sequencePatterns(n)
	}
	p.expect(tRParen, "',' or ')'")
	return p.finish(n)
}

// pattern_value: NAME ('.' NAME)* | strings | signed_number [('+' | '-') NUMBER] | 'None' | 'True' | 'False'
func (p *parser) patternValue() *Node {
	start := p.tok.start
	switch p.tok.kind {
	case tString, tFStringStart, tNone, tTrue, tFalse:
		return p.atom()
	case tName:
		n := p.atom()
		for p.accept(tDot) {
			n = p.wrap(Attribute, start, Value, n)
			p.name(n)
			p.finish(n)
		}
		return n
	}
	var n *Node
	if sign := p.tok.kind; sign == tMinus || sign == tPlus {
		n = p.unary(pick(sign == tMinus, USub, UAdd), p.patternNumber)
	} else {
		n = p.patternNumber()
	}
	if sign := p.tok.kind; sign == tMinus || sign == tPlus {
		p.next()
		n = p.wrap(BinOp, start, Left, n)
		n.Op = binaryOperators[sign].op
		n.add(Right, p.patternNumber())
		p.finish(n)
		if p.src[n.First.End-1]|0x20 == 'j' || p.src[n.End-1]|0x20 != 'j' {
			p.fail(start, "a complex literal needs a real and an imaginary part")
		}
	}
	return n
}

func (p *parser) patternNumber() *Node {
	if p.tok.kind != tNumber {
		p.failExpecting("a pattern")
	}
	return p.atom()
}

// mapping: '{' (pattern_value ':' pattern ',')* ['**' NAME [',']] '}'
func (p *parser) mappingPattern() *Node {
	n := p.open(MatchMapping)
	for more := true; more && p.tok.kind != tRBrace; more = p.accept(tComma) {
		if p.accept(tDoubleStar) {
			p.captureWithoutWildcard(n)
			p.accept(tComma)
			break
		}
		key := p.patternValue()
		if key.Kind == Name {
			p.fail(key.Start, "a mapping pattern's key must be a literal or a dotted name")
		}
		n.add(Keys, key)
		p.expect(tColon, "':'")
		n.add(Patterns, p.pattern())
	}
	p.expect(tRBrace, "',' or '}'")
	return p.finish(n)
}

// class_pattern: pattern_value '(' (pattern ',')* (NAME '=' pattern ',')* ')'
func (p *parser) classPattern(n *Node) *Node {
	p.next()
	for more := true; more && p.tok.kind != tRParen; more = p.accept(tComma) {
		switch {
		case p.tok.kind == tName && p.peek() == tAssign:
			n.add(Part, p.named(Ident))
			p.next()
			n.add(KwdPatterns, p.pattern())
		case n.last.Field == KwdPatterns:
			p.fail(p.tok.start, "a positional pattern follows a keyword pattern")
		default:
			n.add(Patterns, p.pattern())
		}
	}
	p.expect(tRParen, "',' or ')'")
	return p.finish(n)
}
