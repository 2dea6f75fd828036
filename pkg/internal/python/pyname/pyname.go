// Package pyname takes dotted names apart.
package pyname

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Last returns the part after the last dot.
func Last(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// Parent returns all but the last part, or "".
func Parent(dotted string) string { return dotted[:max(strings.LastIndexByte(dotted, '.'), 0)] }

// IsIn reports whether a name is a package, or lies in it.
func IsIn(name, pkg string) bool { return name == pkg || strings.HasPrefix(name, pkg+".") }

// EndsIn reports whether the last parts of a name are suffix: "a.b.c" ends in "b.c", and "ab.c" does not.
func EndsIn(qualified, suffix string) bool {
	rest, ok := strings.CutSuffix(qualified, suffix)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// IsNameRune reports whether a character can be part of a name.
func IsNameRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// IsDotted reports whether a text is a name, or several joined by dots.
func IsDotted(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if part == "" || '0' <= part[0] && part[0] <= '9' || strings.ContainsFunc(part, func(r rune) bool { return !IsNameRune(r) }) {
			return false
		}
	}
	return true
}
