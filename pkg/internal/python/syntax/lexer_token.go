package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var isWordByte = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = c == '_' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// token emits the token at l.pos, which is not white space.
func (l *lexer) token() {
	switch c := l.src[l.pos]; {
	case isDigit(c), c == '.' && isDigit(l.at(l.pos+1)):
		l.number()
	case isWordByte[c], c >= utf8.RuneSelf:
		l.word()
	case c == '"', c == '\'':
		l.stringLiteral(l.pos, stringPrefix{})
	default:
		l.punctuation(c)
	}
}

func (l *lexer) asciiWordEnd(pos int) int {
	src := l.src
	for pos < len(src) && isWordByte[src[pos]] {
		pos++
	}
	return pos
}

// word emits a name or keyword, or the string literal of which it is the prefix.
func (l *lexer) word() {
	start := l.pos
	l.pos = l.asciiWordEnd(start)
	for l.at(l.pos) >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		l.hasWideName = true
		if !isIdentifierRune(r, l.pos == start) {
			l.fail(l.pos, "invalid character %q (%U)", r, r)
		}
		l.pos = l.asciiWordEnd(l.pos + size)
	}
	word := l.src[start:l.pos]
	if c := l.at(l.pos); c == '"' || c == '\'' {
		if prefix, ok := parsePrefix(word); ok {
			l.stringLiteral(start, prefix)
			return
		}
	}
	kind := keywordOrName(word)
	if len(l.brackets) > 0 && onlyStartsStatement[kind] && l.firstOnLine(start) {
		l.failUnclosed()
	}
	l.emit(kind, start)
}

func (l *lexer) firstOnLine(pos int) bool {
	before := strings.TrimRight(l.src[:pos], " \t")
	return before == "" || isLineBreak(before[len(before)-1])
}

func isIdentifierRune(r rune, first bool) bool {
	if unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) {
		return !unicode.Is(unicode.Pattern_Syntax, r)
	}
	const zeroWidthNonJoiner, zeroWidthJoiner, katakanaDot, halfwidthDot = 0x200c, 0x200d, 0x30fb, 0xff65
	if r == zeroWidthNonJoiner || r == zeroWidthJoiner || r == katakanaDot || r == halfwidthDot ||
		unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue) {
		return !first
	}
	// Python's Unicode tables are newer than Go's: what Go does not know may be a letter.
	return !unicode.In(r, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Z, unicode.Cc, unicode.Cf, unicode.Co)
}

func (l *lexer) number() {
	start := l.pos
	switch base := l.at(start+1) | 0x20; {
	case l.src[start] == '0' && base == 'x':
		l.radixDigits(isHexDigit)
	case l.src[start] == '0' && base == 'o':
		l.radixDigits(func(c byte) bool { return '0' <= c && c <= '7' })
	case l.src[start] == '0' && base == 'b':
		l.radixDigits(func(c byte) bool { return c == '0' || c == '1' })
	default:
		l.decimal()
	}
	// "1if x else 2" is valid; any other letter against a number is not.
	if rest := l.src[l.pos:l.asciiWordEnd(l.pos)]; rest != "" && !mayFollowNumber(rest) {
		l.fail(start, "invalid number literal")
	}
	l.emit(tNumber, start)
}

func mayFollowNumber(word string) bool {
	switch keywordOrName(word) {
	case tAnd, tElse, tFor, tIf, tIn, tIs, tNot, tOr:
		return true
	}
	return false
}

func (l *lexer) radixDigits(valid func(byte) bool) {
	l.pos += 2
	if l.at(l.pos) == '_' {
		l.pos++
	}
	if !valid(l.at(l.pos)) {
		l.fail(l.pos-1, "invalid number literal")
	}
	l.digits(valid)
}

// digits passes digits with single underscores between them.
func (l *lexer) digits(valid func(byte) bool) {
	for valid(l.at(l.pos)) {
		l.pos++
		if l.at(l.pos) == '_' && valid(l.at(l.pos+1)) {
			l.pos++
		}
	}
}

func (l *lexer) decimal() {
	start := l.pos
	l.digits(isDigit)
	integerEnd := l.pos
	if l.at(l.pos) == '.' {
		l.pos++
		l.digits(isDigit)
	}
	if l.at(l.pos)|0x20 == 'e' {
		exponent := l.pos + 1
		if c := l.at(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			l.pos = exponent
			l.digits(isDigit)
		}
	}
	if l.at(l.pos)|0x20 == 'j' {
		l.pos++
	}
	if l.pos == integerEnd && l.src[start] == '0' && strings.Trim(l.src[start:l.pos], "0_") != "" {
		l.fail(start, "leading zeros in a decimal integer; use 0o for octal")
	}
}

var singleByteTokens = [256]tokenKind{
	'(': tLParen, ')': tRParen, '[': tLBracket, ']': tRBracket, '{': tLBrace, '}': tRBrace,
	':': tColon, ',': tComma, ';': tSemicolon, '.': tDot, '!': tBang, '=': tAssign, '~': tTilde,
	'+': tPlus, '-': tMinus, '*': tStar, '/': tSlash, '%': tPercent, '@': tAt,
	'|': tPipe, '^': tCaret, '&': tAmpersand, '<': tCompare, '>': tCompare,
}

func (l *lexer) punctuation(c byte) {
	start := l.pos
	t, size := token{kind: singleByteTokens[c]}, 1
	switch t.kind {
	case tEOF:
		l.fail(start, "invalid character %q (%U)", rune(c), rune(c))
	case tLParen, tLBracket, tLBrace:
		l.openBracket()
	case tRParen, tRBracket, tRBrace:
		l.closeBracket(c)
	case tComma, tSemicolon, tTilde:
	default:
		t, size = operator(t.kind, l.src[start:])
	}
	l.pos += size
	t.start, t.end = uint32(start), uint32(l.pos)
	l.tokens = append(l.tokens, t)
}

// operator returns the longest operator that text starts with, and its size.
// kind is what the first byte means alone.
func operator(kind tokenKind, text string) (token, int) {
	size := 2
	switch text[:min(2, len(text))] {
	case "==":
		return token{kind: tCompare, op: Eq}, 2
	case "!=":
		return token{kind: tCompare, op: NotEq}, 2
	case "<=":
		return token{kind: tCompare, op: LtE}, 2
	case ">=":
		return token{kind: tCompare, op: GtE}, 2
	case ":=":
		return token{kind: tWalrus}, 2
	case "->":
		return token{kind: tArrow}, 2
	case "**":
		kind = tDoubleStar
	case "//":
		kind = tDoubleSlash
	case "<<":
		kind = tLShift
	case ">>":
		kind = tRShift
	default:
		size = 1
	}
	op := binaryOperators[kind].op
	switch {
	case kind == tDot && strings.HasPrefix(text, "..."):
		return token{kind: tEllipsis}, 3
	case kind == tCompare && text[0] == '<':
		op = Lt
	case kind == tCompare:
		op = Gt
	case kind == tDoubleStar:
		op = Pow
	}
	if op != NoOp && size < len(text) && text[size] == '=' {
		return token{kind: tAugAssign, op: op}, size + 1
	}
	return token{kind: kind, op: op}, size
}

func (l *lexer) openBracket() {
	if len(l.brackets) >= MaxNesting {
		l.fail(l.pos, "%s", tooDeep)
	}
	l.brackets = append(l.brackets, l.pos)
}

func (l *lexer) closeBracket(c byte) {
	if len(l.brackets) == 0 {
		l.fail(l.pos, "unmatched '%c'", c)
	}
	open := l.src[l.brackets[len(l.brackets)-1]]
	if (open != '(' || c != ')') && (open != '[' || c != ']') && (open != '{' || c != '}') {
		l.fail(l.pos, "closing '%c' does not match opening '%c'", c, open)
	}
	l.brackets = l.brackets[:len(l.brackets)-1]
}
