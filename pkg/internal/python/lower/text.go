package lower

import (
	"strconv"
	"strings"
	"unicode"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (l *Lowerer) constant(n *syntax.Node, role facts.Role) facts.ID {
	switch n.Op {
	case syntax.Str:
		if role == facts.Annotates {
			return l.quotedAnnotation(n)
		}
		if n != l.formatted {
			l.formatFields(n, facts.Nothing)
		}
		return l.stringLiteral(n)
	case syntax.None:
		return facts.NoneValue
	case syntax.Ellipsis:
		return facts.Anything // a stub's way to leave a value out
	case syntax.False:
		return node(l, facts.OpInteger, 0, 0) // so that an option that is turned off can be told from one that is on
	case syntax.Bytes:
		return l.literal(facts.Bytes)
	}
	return l.literal(facts.Number)
}

// key walks a dictionary's key, an index or a side of a comparison. A small
// integer index keeps its value, since it may pick an item of a tuple.
func (l *Lowerer) key(n *syntax.Node) facts.ID {
	if n.Kind == syntax.Constant && n.Op == syntax.Number && n.Field == syntax.Index {
		if position, err := strconv.ParseUint(l.Text(n), 10, 6); err == nil {
			return node(l, facts.OpInteger, int(position), 0)
		}
	}
	return l.expression(n, pick(n.Field == syntax.Keys, facts.Passes, facts.Reads))
}

// plainText returns a string literal's text, and whether it is in one piece without escapes. Only then is an offset in the text one in the source too.
func (l *Lowerer) plainText(n *syntax.Node) (string, bool) {
	return l.Text(n.First), n.First.Next == nil && !strings.Contains(l.Text(n.First), `\`)
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)
}

// stringLiteral records a string that could be a name, or a dotted name.
func (l *Lowerer) stringLiteral(n *syntax.Node) facts.ID {
	const longestName = 200
	if n.End-n.Start > longestName {
		return l.literal(facts.Str)
	}
	text, isPlain := l.plainText(n)
	if !isPlain || text == "" || text[0] <= '9' || strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) && r != '.' && r != ':' }) {
		return l.text(n, isPlain)
	}
	if !strings.ContainsAny(text, ".:") {
		word := l.intern(text)
		l.counts[word]++
		value := l.appendExpr(facts.Expr{Op: facts.OpString, A: uint32(word), B: uint32(len(l.code.Uses))})
		switch isData := n.Field == syntax.Keys || n.Field == syntax.Index || n.Field == syntax.Comparators; {
		case l.inExports:
			l.use(node(l, facts.OpGlobal, word, 0), word, facts.Exported, n.First.Start)
		case l.isComparedWith(n): // it is only compared, so no getattr can be given it
			l.use(l.literal(facts.Str), word, facts.NamesInString, n.First.Start)
		default:
			l.use(pick(isData, facts.Nothing, value), word, facts.NamesInString, n.First.Start)
		}
		return value
	}
	module, _, _ := strings.Cut(text, ":")
	if strings.Contains(module, ".") {
		l.DottedStrings = append(l.DottedStrings, module)
	}
	path := facts.Nothing
	for offset := 0; offset < len(text); {
		size := strings.IndexAny(text[offset:]+".", ".:")
		word := l.intern(text[offset : offset+size])
		l.counts[word]++
		path = node(l, facts.OpPath, path, word)
		l.use(path, word, facts.NamesInString, n.First.Start+uint32(offset))
		offset += size + 1
	}
	return node(l, facts.OpDottedString, path, l.keepText(n, isPlain))
}

// isComparedWith reports whether a string is one of the choices in `name in ("a", "b")`.
func (l *Lowerer) isComparedWith(n *syntax.Node) bool {
	return l.choices != nil && n.Field == syntax.Elts && l.choices.Start <= n.Start && n.End <= l.choices.End
}

// text keeps a string that is no name, unless it has a space and so is most likely a message.
func (l *Lowerer) text(n *syntax.Node, isPlain bool) facts.ID {
	if strings.IndexByte(l.Text(n.First), ' ') >= 0 || n.Field == syntax.Comparators {
		return l.literal(facts.Str)
	}
	return l.appendExpr(facts.Expr{Op: facts.OpText, A: uint32(l.keepText(n, isPlain))})
}

// keepText adds a string to the table of texts, and returns its position.
func (l *Lowerer) keepText(n *syntax.Node, isPlain bool) int {
	text := facts.Text{Value: l.StringValue(n)}
	line, column := l.lines.Position(n.First.Start + l.quoteOffset)
	if text.Line = line; isPlain {
		text.Column = column + 1
	}
	l.code.Texts = append(l.code.Texts, text)
	return len(l.code.Texts) - 1
}

// stringPattern returns a computed string with a known start and end, such as f"visit_{kind}". getattr may match names against it.
func (l *Lowerer) stringPattern(start, end string) facts.ID {
	if start+end == "" || strings.ContainsFunc(start+end, func(r rune) bool { return !isNameRune(r) }) {
		return l.literal(facts.Str)
	}
	return node(l, facts.OpPattern, l.intern(start), l.intern(end))
}

func (l *Lowerer) formatPattern(format, open, closing string) facts.ID {
	first, last := strings.Index(format, open), strings.LastIndex(format, closing)
	if first < 0 || last < first {
		return l.literal(facts.Str)
	}
	return l.stringPattern(format[:first], format[last+len(closing):])
}

// stringEnds returns what is known of the start and end of a string, and whether it is one.
func (l *Lowerer) stringEnds(id facts.ID) (start, end string, isString bool) {
	e := l.code.Exprs[id]
	if e.Op == facts.OpConcat {
		e = l.code.Exprs[e.A]
	}
	switch e.Op {
	case facts.OpString:
		return l.code.Words[e.A], l.code.Words[e.A], true
	case facts.OpPattern:
		return l.code.Words[e.A], l.code.Words[e.B], true
	case facts.OpLiteral:
		return "", "", facts.Builtin(e.A) == facts.Str
	case facts.OpDottedString, facts.OpText:
		return "", "", true
	}
	return "", "", false
}

// stringOperation handles "a" + b and "a%s" % b.
func (l *Lowerer) stringOperation(n *syntax.Node, left, right facts.ID) (facts.ID, bool) {
	start, _, leftIsString := l.stringEnds(left)
	_, end, rightIsString := l.stringEnds(right)
	switch {
	case n.Op == syntax.Add && (leftIsString || rightIsString):
		return l.unlessOverloaded(l.stringPattern(start, end), left, right, facts.Add), true
	case n.Op == syntax.Mod && n.First.IsString() && n.First.End-n.First.Start < 100:
		return l.formatPattern(l.StringValue(n.First), "%", "%s"), true
	}
	return l.literal(facts.Str), leftIsString && n.Op == syntax.Mod
}

func (l *Lowerer) fString(n *syntax.Node) facts.ID {
	start, end := "", ""
	for part := n.First; part != nil; part = part.Next {
		switch {
		case part.Kind != syntax.Constant:
			l.expression(part.First, facts.Reads)
			l.expression(part.Child(syntax.FormatSpec), facts.Reads)
		case part == n.First:
			start = l.StringValue(part)
		case part.Next == nil:
			end = l.StringValue(part)
		}
	}
	return l.stringPattern(start, end)
}
