package syntax

import "fmt"

// statement: compound_statement | simple_statements
func (p *parser) statement(parent *Node, f Field) {
	if n := p.compoundStatement(); n != nil {
		parent.add(f, p.finish(n))
		return
	}
	p.simpleStatements(parent, f)
}

func (p *parser) compoundStatement() *Node {
	kind := p.tok.kind
	if kind == tAsync {
		if kind = p.peek(); kind != tDef && kind != tFor && kind != tWith {
			p.next()
			p.failExpecting("'def', 'for' or 'with'")
		}
	}
	switch kind {
	case tAt, tDef, tClass:
		return p.definition()
	case tIf:
		return p.ifStatement()
	case tWhile:
		n := p.open(While)
		n.add(Test, p.namedExpression())
		p.block(n, Body)
		p.elseBlock(n)
		return n
	case tFor:
		return p.forStatement()
	case tWith:
		return p.withStatement()
	case tTry:
		return p.tryStatement()
	case tName:
		if p.atSoftKeyword("match") && p.lineEndsInColon() {
			return p.matchStatement()
		}
	}
	return nil
}

// openMaybeAsync starts a node at a keyword or at the async before it, and consumes both.
func (p *parser) openMaybeAsync(plain, async Kind) *Node {
	if p.tok.kind != tAsync {
		return p.open(plain)
	}
	n := p.open(async)
	p.next()
	return n
}

// block: ':' (NEWLINE INDENT statements DEDENT | simple_statements)
func (p *parser) block(n *Node, f Field) {
	p.expect(tColon, "':'")
	if !p.accept(tNewline) {
		p.guarded(n, f, p.simpleStatements)
		return
	}
	p.requireIndented(n, f, p.statements)
}

func (p *parser) requireIndented(n *Node, f Field, content func(*Node, Field)) {
	if p.tok.kind != tIndent {
		p.report(&Error{p.tokens[p.pos-1].end, "expected an indented block"})
	}
	p.indented(n, f, content)
}

// clause parses a later part of a compound statement. Failing there must not
// cost the blocks before it, nor make us parse them again.
func (p *parser) clause(n *Node, f Field, rule func()) {
	p.guarded(n, f, func(*Node, Field) { rule() })
}

func (p *parser) elseBlock(n *Node) { p.optionalBlock(tElse, n, OrElse) }

func (p *parser) optionalBlock(keyword tokenKind, n *Node, f Field) {
	if p.tok.kind == keyword {
		p.clause(n, f, func() {
			p.next()
			p.block(n, f)
		})
	}
}

// if: 'if' named_expression block ('elif' named_expression block)* ['else' block]
func (p *parser) ifStatement() *Node {
	first := p.ifBranch()
	if p.tok.kind != tElif {
		p.elseBlock(first)
		return first
	}
	branches := []*Node{first}
	for p.tok.kind == tElif {
		if len(branches) > MaxHeight {
			p.report(&Error{p.tok.start, fmt.Sprintf("a chain of more than %d branches", MaxHeight)})
			break
		}
		p.clause(branches[len(branches)-1], OrElse, func() { branches = append(branches, p.ifBranch()) })
	}
	p.elseBlock(branches[len(branches)-1])
	for i := len(branches) - 1; i > 0; i-- {
		if branches[i].height > 2*MaxHeight {
			p.report(&Error{branches[i].Start, tooDeep})
			continue
		}
		branches[i-1].add(OrElse, p.finish(branches[i]))
	}
	return first
}

func (p *parser) ifBranch() *Node {
	n := p.open(If)
	n.add(Test, p.namedExpression())
	p.block(n, Body)
	return n
}

// for: ['async'] 'for' targets 'in' star_expressions block ['else' block]
func (p *parser) forStatement() *Node {
	n := p.openMaybeAsync(For, AsyncFor)
	n.add(Target, p.loopTargets())
	n.add(Iter, p.expressionList(p.starExpression))
	p.block(n, Body)
	p.elseBlock(n)
	return n
}

// loopTargets parses "targets 'in'".
func (p *parser) loopTargets() *Node {
	targets := p.target(p.expressionList(p.starTarget), Store)
	p.expect(tIn, "'in'")
	return targets
}

func (p *parser) starTarget() *Node {
	if p.tok.kind == tStar {
		return p.starred(p.bitwiseOr)
	}
	return p.bitwiseOr()
}

// with: ['async'] 'with' ('(' with_items [','] ')' | with_items) block
func (p *parser) withStatement() *Node {
	n := p.openMaybeAsync(With, AsyncWith)
	inParentheses := p.tok.kind == tLParen && p.attempt(func() {
		p.next()
		for more := true; more; more = p.accept(tComma) && p.tok.kind != tRParen {
			n.add(Items, p.withItem())
		}
		p.expect(tRParen, "')'")
		if p.tok.kind != tColon {
			p.failExpecting("':'")
		}
	})
	if !inParentheses {
		n.First, n.last = nil, nil
		for more := true; more; more = p.accept(tComma) {
			n.add(Items, p.withItem())
		}
	}
	p.block(n, Body)
	return n
}

// with_item: expression ['as' target]
func (p *parser) withItem() *Node {
	item := p.node(WithItem, p.tok.start)
	item.add(ContextExpr, p.expression())
	if p.accept(tAs) {
		item.add(OptionalVars, p.target(p.starTarget(), Store))
	}
	return p.finish(item)
}

// try: 'try' block handler* ['else' block] ['finally' block]
func (p *parser) tryStatement() *Node {
	n := p.open(Try)
	p.block(n, Body)
	if p.tok.kind != tExcept && p.tok.kind != tFinally {
		p.report(&Error{p.tok.start, "expected an 'except' or 'finally' block"})
	}
	if p.tok.kind == tExcept && p.peek() == tStar {
		n.Kind = TryStar
	}
	for p.tok.kind == tExcept {
		p.clause(n, Handlers, func() { n.add(Handlers, p.handler(n.Kind == TryStar)) })
	}
	p.elseBlock(n)
	p.optionalBlock(tFinally, n, FinalBody)
	return n
}

// handler: 'except' ['*'] [expression 'as' NAME | expressions] block
func (p *parser) handler(star bool) *Node {
	n := p.open(ExceptHandler)
	if p.accept(tStar) != star {
		p.fail(n.Start, "cannot have both 'except' and 'except*' on the same 'try'")
	}
	if p.tok.kind != tColon || star {
		start := p.tok.start
		caught := p.expression()
		if p.accept(tAs) {
			p.name(n)
		} else {
			caught = p.restOfList(start, caught, p.expression)
		}
		n.add(Type, caught)
	}
	p.block(n, Body)
	return p.finish(n)
}
