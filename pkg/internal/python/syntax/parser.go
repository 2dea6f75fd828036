package syntax

import (
	"fmt"
	"strings"
)

// MaxHeight bounds the depth of a tree, so that walking one cannot exhaust the
// stack. Only chains reach it: "a + b + ...", "a.b.c..." or a run of elifs.
const MaxHeight = 100_000

// Parser parses one file at a time and reuses its memory. The zero value is ready to use.
type Parser struct {
	lexer lexer
	nodes arena
}

// Parse parses UTF-8 source. It always returns a tree, which is valid until the next call.
func (owner *Parser) Parse(src string) *Tree {
	owner.nodes.reset()
	return owner.ParseAnother(src)
}

// ParseAnother is Parse, but leaves the earlier trees valid.
func (owner *Parser) ParseAnother(src string) *Tree {
	owner.lexer.run(src)
	tree := owner.parseTokens(false)
	if tree.Err != nil && owner.lexer.err == nil && demoteAsyncNames(owner.lexer.tokens) {
		if old := owner.parseTokens(true); old.Err == nil {
			return old
		}
	}
	return tree
}

func (owner *Parser) parseTokens(python36 bool) *Tree {
	p := parser{arena: &owner.nodes, src: owner.lexer.src, tokens: owner.lexer.tokens, python36: python36}
	p.tok = p.tokens[0]
	root := p.node(Module, 0)
	root.End = uint32(len(p.src))
	p.statements(root, Body)
	err := owner.lexer.err
	if err == nil || p.err != nil && p.err.Offset < err.Offset {
		err = p.err
	}
	return &Tree{Source: p.src, Root: root, Err: err, hasWideName: owner.lexer.hasWideName}
}

// demoteAsyncNames turns async and await into names outside "async def", where
// Python 3.6 allowed that. It reports whether the tokens may read differently as 3.6.
func demoteAsyncNames(tokens []token) (differs bool) {
	level, asyncLevel := 0, -1
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.kind == tIndent:
			level++
		case t.kind == tDedent:
			if level--; level <= asyncLevel {
				asyncLevel = -1
			}
		case t.kind == tNewline && level == asyncLevel && tokens[i+1].kind != tIndent:
			asyncLevel = -1
		case t.kind == tComma && tokens[i+1].kind == tRParen:
			differs = true // "f(x for x in y,)"
		case asyncLevel >= 0:
		case t.kind == tAsync && tokens[i+1].kind == tDef:
			asyncLevel = level
		case t.kind == tAsync, t.kind == tAwait:
			t.kind, differs = tName, true
		}
	}
	return differs
}

// parser is a recursive-descent parser over the tokens of one file. A syntax
// error is a panic, which statement recovers from.
type parser struct {
	*arena
	src      string
	tokens   []token
	pos      int
	tok      token // tokens[pos]
	depth    int
	python36 bool
	err      *Error
}

func (p *parser) next() {
	if p.tok.kind != tEOF {
		p.seek(p.pos + 1)
	}
}

func (p *parser) seek(pos int) { p.pos, p.tok = pos, p.tokens[pos] }

func (p *parser) peek() tokenKind { return p.tokens[min(p.pos+1, len(p.tokens)-1)].kind }

func (p *parser) accept(kind tokenKind) bool {
	if p.tok.kind != kind {
		return false
	}
	p.seek(p.pos + 1)
	return true
}

func (p *parser) expect(kind tokenKind, what string) {
	if !p.accept(kind) {
		p.failExpecting(what)
	}
}

// atSoftKeyword reports whether the current token is the name word.
func (p *parser) atSoftKeyword(word string) bool {
	return p.tok.kind == tName && p.src[p.tok.start:p.tok.end] == word
}

// open starts a node at the current token, which it consumes.
func (p *parser) open(kind Kind) *Node {
	n := p.node(kind, p.tok.start)
	p.next()
	return n
}

// wrap starts a node at offset start with its first child.
func (p *parser) wrap(kind Kind, start uint32, f Field, first *Node) *Node {
	n := p.node(kind, start)
	n.add(f, first)
	if n.height > MaxHeight {
		p.fail(start, fmt.Sprintf("a chain of more than %d operations", MaxHeight))
	}
	return n
}

// finish ends n at the last token consumed.
func (p *parser) finish(n *Node) *Node {
	n.End = p.tokens[p.pos-1].end
	return n
}

// name consumes an identifier and makes it n's name.
func (p *parser) name(n *Node) {
	start, end := p.tok.start, p.tok.end
	p.expect(tName, "a name")
	n.NameStart, n.NameEnd = start, end
}

// named consumes an identifier as a node of its own.
func (p *parser) named(kind Kind) *Node {
	n := p.node(kind, p.tok.start)
	p.name(n)
	n.End = n.NameEnd
	return n
}

func (p *parser) descend() {
	// The outermost expression takes a level too, hence the slack of one.
	if p.depth++; p.depth > MaxNesting+1 {
		p.fail(p.tok.start, tooDeep)
	}
}

// attempt runs rule and, if it fails, goes back to where it began.
func (p *parser) attempt(rule func()) (ok bool) {
	pos, depth := p.pos, p.depth
	defer func() {
		if r := recover(); r != nil {
			_ = asSyntaxError(r)
			p.seek(pos)
			p.depth = depth
		}
	}()
	rule()
	return true
}

func (p *parser) fail(offset uint32, message string) { panic(&Error{offset, message}) }

func (p *parser) failExpecting(what string) {
	found := "the end of the line"
	switch p.tok.kind {
	case tError:
		p.fail(uint32(len(p.src)), "invalid syntax") // last, so that the lexer's own error is reported
	case tNewline:
	case tEOF:
		found = "the end of the file"
	case tIndent, tDedent:
		found = "a change of indentation"
	case tString, tFStringStart, tFStringText:
		found = "a string"
	default:
		const longestQuote = 40
		found = "'" + strings.ToValidUTF8(p.src[p.tok.start:min(p.tok.end, p.tok.start+longestQuote)], "") + "'"
	}
	p.fail(p.tok.start, "expected "+what+", found "+found)
}

// report notes an error that does not disturb the parser.
func (p *parser) report(err *Error) {
	if p.err == nil {
		p.err = err
	}
}
