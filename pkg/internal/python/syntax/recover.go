package syntax

// statements parses up to the end of the enclosing block, into field f of parent.
func (p *parser) statements(parent *Node, f Field) {
	for p.tok.kind != tEOF && p.tok.kind != tDedent {
		if p.tok.kind == tIndent {
			p.report(&Error{p.tok.start, "unexpected indent"})
			p.indented(parent, f, p.statements)
			continue
		}
		p.guarded(parent, f, p.statement)
	}
}

// indented parses the block that starts at the current token, if one does.
func (p *parser) indented(parent *Node, f Field, content func(*Node, Field)) {
	if p.accept(tIndent) {
		content(parent, f)
		p.accept(tDedent)
	}
}

// guarded runs rule. After a syntax error it keeps what the broken line still
// says, with the block below it, and moves on to the next statement.
func (p *parser) guarded(parent *Node, f Field, rule func(*Node, Field)) {
	start, kept := p.pos, parent.last
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		p.report(asSyntaxError(r))
		p.depth = 0
		if parent.last = kept; kept == nil {
			parent.First = nil
		} else {
			kept.Next = nil
		}
		p.seek(start)
		p.salvage(parent, f)
	}()
	rule(parent, f)
}

// salvage consumes the logical line at the current token and the block below it.
func (p *parser) salvage(parent *Node, f Field) {
	n := p.node(Bad, p.tok.start)
	p.attempt(func() { p.salvageHead(n) })
	for p.tok.kind != tEOF && !p.accept(tNewline) {
		p.next()
	}
	if n.Kind == Bad || n.Kind == ClassDef || n.IsFunction() {
		p.indented(n, Body, p.statements)
	}
	parent.add(f, p.finish(n))
}

// salvageHead fills n from the start of a broken line, for as long as that parses.
func (p *parser) salvageHead(n *Node) {
	isAsync := p.accept(tAsync)
	switch p.tok.kind {
	case tDef, tClass:
		kind := pick(p.tok.kind == tClass, ClassDef, pick(isAsync, AsyncFunctionDef, FunctionDef))
		p.next()
		p.name(n)
		n.Kind = kind
	case tImport:
		n.Kind = Import
		p.importedModules(n)
	case tFrom:
		p.importSource(n)
		n.Kind = ImportFrom
		p.importedNames(n)
	case tName:
		if p.peek() == tAssign {
			n.Kind = Assign
			n.add(Targets, p.target(p.named(Name), Store))
			n.add(Value, p.finish(p.open(Bad)))
		}
	}
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
