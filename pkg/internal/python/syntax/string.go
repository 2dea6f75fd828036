package syntax

import "strings"

// stringParts gathers the parts of adjacent literals, or of a format spec.
// Neighbouring text is merged into one Constant.
type stringParts struct {
	owner *Node
	text  *Node // the Constant that is being extended
}

// addText adds characters that lie at body and are written at span, quotes included.
func (p *parser) addText(parts *stringParts, span, body token, flags Flags) {
	if parts.text == nil {
		parts.text = p.node(Constant, span.start)
		parts.text.Op = Str
	}
	piece := p.node(Text, body.start)
	piece.End, piece.Flags = body.end, flags
	parts.text.add(Part, piece)
	parts.text.End = span.end
}

// flushText moves the pending text to the owner, unless its value is empty.
func (p *parser) flushText(parts *stringParts) {
	for piece := range parts.text.Children(Part) {
		if !p.isEmptyText(piece.Start, piece.End, piece.Flags) {
			parts.owner.add(Values, parts.text)
			break
		}
	}
	parts.text = nil
}

// isEmptyText reports whether text holds nothing but line continuations.
func (p *parser) isEmptyText(start, end uint32, flags Flags) bool {
	text := p.src[start:end]
	for flags&Raw == 0 && len(text) > 1 && text[0] == '\\' && isLineBreak(text[1]) {
		text = text[pick(strings.HasPrefix(text, "\\\r\n"), 3, 2):]
	}
	return text == ""
}

// literalPrefix returns the prefix of the current token and the size of it and of the quote.
func (p *parser) literalPrefix() (prefix stringPrefix, prefixSize, quoteSize uint32) {
	text := p.src[p.tok.start:p.tok.end]
	size := 0
	for text[size] != '"' && text[size] != '\'' {
		size++
	}
	prefix, _ = parsePrefix(text[:size])
	return prefix, uint32(size), uint32(len(openingQuote(text[size:])))
}

// strings: (STRING | fstring)+ | tstring+
func (p *parser) stringLiterals() *Node {
	start := p.tok.start
	first, _, _ := p.literalPrefix()
	var parts stringParts
	for p.tok.kind == tString || p.tok.kind == tFStringStart {
		prefix, prefixSize, quoteSize := p.literalPrefix()
		if prefix.bytes != first.bytes || prefix.template != first.template {
			p.fail(p.tok.start, "cannot mix bytes, t-strings and other strings")
		}
		flags := pick(prefix.raw, Raw, 0)
		if !prefix.formatted {
			p.addText(&parts, p.tok, token{start: p.tok.start + prefixSize + quoteSize, end: p.tok.end - quoteSize}, flags)
			p.next()
			continue
		}
		if parts.owner == nil {
			parts.owner = p.node(pick(prefix.template, TemplateStr, JoinedStr), start)
		}
		p.next()
		p.textAndFields(&parts, flags|Doubled)
		p.expect(tFStringEnd, "the end of the f-string")
	}
	if parts.owner == nil {
		parts.text.Op = pick(first.bytes, Bytes, Str)
		return parts.text
	}
	p.flushText(&parts)
	return p.finish(parts.owner)
}

func (p *parser) textAndFields(parts *stringParts, flags Flags) {
	for {
		switch p.tok.kind {
		case tFStringText:
			if !p.isEmptyText(p.tok.start, p.tok.end, flags) {
				p.addText(parts, p.tok, p.tok, flags)
			}
			p.next()
		case tLBrace:
			p.replacementField(parts, flags)
		default:
			return
		}
	}
}

// replacement_field: '{' value ['='] ['!' NAME] [':' format_spec] '}'
func (p *parser) replacementField(parts *stringParts, flags Flags) {
	n := p.open(pick(parts.owner.Kind == TemplateStr, Interpolation, FormattedValue))
	n.add(Value, p.assignedValue())
	if p.accept(tAssign) {
		echoed := token{start: n.Start + 1, end: p.tok.start}
		p.addText(parts, echoed, echoed, Raw)
	}
	if bang := p.tok; p.accept(tBang) {
		if p.tok.start != bang.end || !p.atSoftKeyword("r") && !p.atSoftKeyword("s") && !p.atSoftKeyword("a") {
			p.failExpecting("the conversion 'r', 's' or 'a'")
		}
		p.name(n)
	}
	if p.tok.kind == tColon {
		spec := stringParts{owner: p.open(JoinedStr)}
		p.textAndFields(&spec, flags&^Doubled)
		p.flushText(&spec)
		n.add(FormatSpec, p.finish(spec.owner))
	}
	p.expect(tRBrace, "'}'")
	p.flushText(parts)
	parts.owner.add(Values, p.finish(n))
}
