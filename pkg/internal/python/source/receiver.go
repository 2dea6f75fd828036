package source

import (
	"strings"
	"unicode/utf8"
)

// ReceiverBefore returns the expression before the dot of an attribute whose name starts at an offset of a line.
// It reads names, dots and balanced brackets, and returns "" if there is no dot or the expression starts on an earlier line.
func ReceiverBefore(line string, offset int) string {
	if offset < 1 || offset > len(line) || line[offset-1] != '.' {
		return ""
	}
	start, depth := offset-1, 0
	for ; start > 0; start-- {
		c := line[start-1]
		if depth == 0 && c != ')' && c != ']' && c != '.' && !isNameByte(c) {
			break
		}
		switch c {
		case ')', ']':
			depth++
		case '(', '[':
			depth--
		}
	}
	if depth > 0 || line[start] == '.' {
		return ""
	}
	return line[start : offset-1]
}

// NameAt returns the identifier that covers an offset of a line, and where it starts. It is "" if there is none.
func NameAt(line string, offset int) (name string, start int) {
	if offset < 0 || offset >= len(line) || !isNameByte(line[offset]) {
		return "", offset
	}
	end := offset
	for start = offset; start > 0 && isNameByte(line[start-1]); {
		start--
	}
	for end < len(line) && isNameByte(line[end]) {
		end++
	}
	return line[start:end], start
}

func isNameByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// WithoutBrackets turns "self.blocks[name].copy()" into "self.blocks.copy".
func WithoutBrackets(expression string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth == 0:
			return r
		}
		return -1
	}, expression)
}
