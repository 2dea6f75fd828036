package syntax

// simple_statements: simple_statement (';' simple_statement)* [';'] NEWLINE
func (p *parser) simpleStatements(parent *Node, f Field) {
	parent.add(f, p.finish(p.simpleStatement()))
	for p.accept(tSemicolon) && p.tok.kind != tNewline {
		parent.add(f, p.finish(p.simpleStatement()))
	}
	p.expect(tNewline, "the end of the statement")
}

func (p *parser) simpleStatement() *Node {
	switch p.tok.kind {
	case tPass:
		return p.open(Pass)
	case tBreak:
		return p.open(Break)
	case tContinue:
		return p.open(Continue)
	case tReturn:
		n := p.open(Return)
		if startsExpression[p.tok.kind] {
			n.add(Value, p.expressionList(p.starExpression))
		}
		return n
	case tRaise:
		return p.raiseStatement()
	case tAssert:
		n := p.open(Assert)
		n.add(Test, p.expression())
		if p.accept(tComma) {
			n.add(Msg, p.expression())
		}
		return n
	case tDel:
		return p.delStatement()
	case tGlobal, tNonlocal:
		n := p.open(pick(p.tok.kind == tGlobal, Global, Nonlocal))
		for more := true; more; more = p.accept(tComma) {
			n.add(Part, p.named(Ident))
		}
		return n
	case tImport, tFrom:
		return p.importStatement(p.node(Import, p.tok.start))
	case tName:
		switch next := p.peek(); {
		case next == tName && p.atSoftKeyword("type"):
			return p.typeAlias()
		case (next == tImport || next == tFrom) && p.atSoftKeyword("lazy"):
			n := p.open(Import)
			n.Flags |= Lazy
			return p.importStatement(n)
		}
	}
	return p.assignmentOrExpression()
}

// raise: 'raise' [expression ['from' expression]]
func (p *parser) raiseStatement() *Node {
	n := p.open(Raise)
	if startsExpression[p.tok.kind] {
		n.add(Exc, p.expression())
		if p.accept(tFrom) {
			n.add(Cause, p.expression())
		}
	}
	return n
}

// del: 'del' target (',' target)* [',']
func (p *parser) delStatement() *Node {
	n := p.open(Delete)
	for more := true; more; more = p.accept(tComma) && startsExpression[p.tok.kind] {
		n.add(Targets, p.target(p.bitwiseOr(), Del))
	}
	return n
}

// type_alias: "type" NAME [type_params] '=' expression
func (p *parser) typeAlias() *Node {
	n := p.open(TypeAlias)
	n.add(AliasName, p.target(p.named(Name), Store))
	p.typeParams(n)
	p.expect(tAssign, "'='")
	n.add(Value, p.expression())
	return n
}

// assignment: (targets '=')+ value | target augassign value | target ':' expression ['=' value]
func (p *parser) assignmentOrExpression() *Node {
	start := p.tok.start
	first := p.assignedValue()
	switch p.tok.kind {
	case tAssign:
		n := p.node(Assign, start)
		for p.accept(tAssign) {
			n.add(Targets, p.target(first, Store))
			first = p.assignedValue()
		}
		n.add(Value, first)
		return n
	case tAugAssign:
		n := p.wrap(AugAssign, start, Target, p.singleTarget(first))
		n.Op = p.tok.op
		p.next()
		n.add(Value, p.assignedValue())
		return n
	case tColon:
		n := p.wrap(AnnAssign, start, Target, p.singleTarget(first))
		p.next()
		n.add(Annotation, p.expression())
		if p.accept(tAssign) {
			n.add(Value, p.assignedValue())
		}
		return n
	}
	return p.wrap(Expr, start, Value, first)
}

// value: yield | star_expressions
func (p *parser) assignedValue() *Node {
	if p.tok.kind == tYield {
		return p.yield()
	}
	return p.expressionList(p.starExpression)
}

// target checks that n can be assigned to or deleted, and marks it so.
func (p *parser) target(n *Node, context Flags) *Node {
	switch {
	case n.Kind == Name, n.Kind == Attribute, n.Kind == Subscript:
	case n.Kind == Tuple, n.Kind == List, n.Kind == Starred && context == Store:
		for element := n.First; element != nil; element = element.Next {
			p.target(element, context)
		}
	default:
		p.fail(n.Start, pick(context == Del, "cannot delete", "cannot assign to")+" this expression")
	}
	n.Flags |= context
	return n
}

func (p *parser) singleTarget(n *Node) *Node {
	if n.Kind == Tuple || n.Kind == List || n.Kind == Starred {
		p.fail(n.Start, "only a single target is allowed here")
	}
	return p.target(n, Store)
}

// import: 'import' modules | 'from' source 'import' names
func (p *parser) importStatement(n *Node) *Node {
	if p.tok.kind == tImport {
		p.importedModules(n)
		return n
	}
	n.Kind = ImportFrom
	p.importSource(n)
	p.importedNames(n)
	return n
}

// modules: dotted_name ['as' NAME] (',' dotted_name ['as' NAME])*
func (p *parser) importedModules(n *Node) {
	p.next()
	for more := true; more; more = p.accept(tComma) {
		alias := p.node(Alias, p.tok.start)
		p.dottedName(alias)
		n.add(Names, p.asName(alias))
	}
}

// source: ('.' | '...')* dotted_name | ('.' | '...')+
func (p *parser) importSource(n *Node) {
	p.next()
	n.NameStart, n.NameEnd = p.tok.start, p.tok.start
	for p.tok.kind == tDot || p.tok.kind == tEllipsis {
		n.NameEnd = p.tok.end
		p.next()
	}
	if p.tok.kind != tImport || n.NameStart == n.NameEnd {
		p.dottedName(n)
	}
}

// names: '*' | name_list | '(' name_list [','] ')'
func (p *parser) importedNames(n *Node) {
	p.expect(tImport, "'import'")
	if p.tok.kind == tStar {
		star := p.finish(p.open(Ident))
		star.NameStart, star.NameEnd = star.Start, star.End
		n.add(Names, p.finish(p.wrap(Alias, star.Start, Part, star)))
		return
	}
	parenthesized := p.accept(tLParen)
	for more := true; more; more = p.accept(tComma) && (!parenthesized || p.tok.kind != tRParen) {
		name := p.named(Ident)
		n.add(Names, p.asName(p.wrap(Alias, name.Start, Part, name)))
	}
	if parenthesized {
		p.expect(tRParen, "')'")
	}
}

func (p *parser) dottedName(n *Node) {
	for more := true; more; more = p.accept(tDot) {
		n.add(Part, p.named(Ident))
	}
}

func (p *parser) asName(alias *Node) *Node {
	if p.accept(tAs) {
		alias.add(AsName, p.named(Ident))
	}
	return p.finish(alias)
}
