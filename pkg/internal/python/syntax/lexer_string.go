package syntax

import (
	"strings"
	"unicode/utf8"
)

// maxFStringNesting is CPython's own limit.
const maxFStringNesting = 150

type stringPrefix struct{ raw, bytes, formatted, template bool }

func parsePrefix(word string) (prefix stringPrefix, ok bool) {
	if len(word) > 2 {
		return prefix, false
	}
	for i := range len(word) {
		switch word[i] | 0x20 {
		case 'r':
			prefix.raw = true
		case 'b':
			prefix.bytes = true
		case 'f':
			prefix.formatted = true
		case 't':
			prefix.formatted, prefix.template = true, true
		case 'u':
		default:
			return prefix, false
		}
	}
	return prefix, len(word) < 2 || prefix.raw && (prefix.bytes || prefix.formatted)
}

// openingQuote returns the quote that text starts with: one character or three.
func openingQuote(text string) string {
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}

// literal is a string literal that is being read.
type literal struct {
	stringPrefix
	start int
	quote string
}

var endsPlainText = [256]bool{'"': true, '\'': true, '\\': true, '\n': true, '\r': true, '{': true, '}': true}

// stringLiteral emits the literal whose prefix is at start and whose quote is at l.pos.
func (l *lexer) stringLiteral(start int, prefix stringPrefix) {
	s := literal{prefix, start, openingQuote(l.src[l.pos:])}
	l.pos += len(s.quote)
	if s.formatted {
		l.fString(s)
		return
	}
	l.skipText(s, false)
	l.pos += len(s.quote)
	if s.bytes && strings.ContainsFunc(l.src[start:l.pos], func(r rune) bool { return r >= utf8.RuneSelf }) {
		l.report(start, "bytes can only contain ASCII characters")
	}
	l.emit(tString, start)
}

// skipText moves to the closing quote or, in an f-string, to the next brace that is not doubled.
func (l *lexer) skipText(s literal, inFormatSpec bool) {
	src := l.src
	for pos := l.pos; ; pos++ {
		for pos < len(src) && !endsPlainText[src[pos]] {
			pos++
		}
		l.pos = min(pos, len(src))
		if pos >= len(src) {
			l.fail(s.start, "unterminated string literal")
		}
		switch c := src[pos]; c {
		case '\\':
			pos = l.escapeEnd(s, pos) - 1
		case '\n', '\r':
			if len(s.quote) == 1 && !inFormatSpec {
				l.fail(s.start, "unterminated string literal")
			}
		case '{', '}':
			if s.formatted {
				if inFormatSpec || l.at(pos+1) != c {
					return
				}
				pos++
			}
		default:
			if strings.HasPrefix(src[pos:], s.quote) {
				return
			}
		}
	}
}

// escapeEnd checks the escape whose backslash is at pos and returns its end.
func (l *lexer) escapeEnd(s literal, pos int) int {
	c := l.at(pos + 1)
	switch {
	case isLineBreak(c):
		return l.afterBreak(pos + 1)
	case s.formatted && (c == '{' || c == '}'):
		return pos + 1
	case s.raw, s.bytes && c != 'x':
	case c == 'N':
		end := pos + 3
		for isWordByte[l.at(end)] || l.at(end) == ' ' || l.at(end) == '-' {
			end++
		}
		if l.at(pos+2) == '{' && l.at(end) == '}' && end > pos+3 {
			return end + 1
		}
		l.report(pos, `malformed \N escape`)
	case hexEscapeDigits[c] > 0:
		if _, ok := hexEscape(l.src[pos+1:]); !ok {
			l.report(pos, `malformed \`+string(c)+" escape")
		}
	}
	return pos + 2
}

func (l *lexer) fString(s literal) {
	if len(l.fstrings) >= maxFStringNesting {
		l.fail(s.start, "too many nested f-strings")
	}
	l.fstrings = append(l.fstrings, s.start)
	l.emit(tFStringStart, s.start)
	l.textAndFields(s, false)
	if l.src[l.pos] == '}' {
		l.fail(l.pos, "f-string: single '}' is not allowed")
	}
	l.pos += len(s.quote)
	l.emit(tFStringEnd, l.pos-len(s.quote))
	l.fstrings = l.fstrings[:len(l.fstrings)-1]
}

// textAndFields emits the inside of an f-string or format spec, up to a quote or '}'.
func (l *lexer) textAndFields(s literal, inFormatSpec bool) {
	for {
		start := l.pos
		l.skipText(s, inFormatSpec)
		if l.pos > start {
			l.emit(tFStringText, start)
		}
		if l.src[l.pos] != '{' {
			return
		}
		l.replacementField(s)
	}
}

func (l *lexer) replacementField(s literal) {
	l.punctuation('{')
	for depth := len(l.brackets); len(l.brackets) >= depth; {
		l.skipSpace()
		if l.src[l.pos] != ':' || len(l.brackets) > depth {
			l.token()
			continue
		}
		l.pos++
		l.emit(tColon, l.pos-1)
		l.textAndFields(s, true)
		if l.src[l.pos] != '}' {
			l.fail(l.pos, "f-string: expected '}'")
		}
	}
}
