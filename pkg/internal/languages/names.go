//go:build cgo

package languages

import (
	"strings"
	"unicode"
)

// withoutTypeArguments cuts "<...>" or "[...]" from the end of a name.
func withoutTypeArguments(text string) string {
	depth := 0
	for i := len(text) - 1; i >= 0 && (depth > 0 || i == len(text)-1); i-- {
		if strings.IndexByte(">]", text[i]) >= 0 {
			depth++
		} else if strings.IndexByte("<[", text[i]) >= 0 {
			if depth--; depth == 0 {
				return strings.TrimSuffix(text[:i], "::")
			}
		}
	}
	return text
}

// splitName returns the last name of an expression, and what qualifies it: a name, "?" for anything else, or "".
func splitName(text string) (qualifier, name string) {
	text = withoutTypeArguments(text)
	rest := strings.TrimRightFunc(strings.TrimRight(text, "?!"), isNameRune)
	name, rest = text[len(rest):], strings.TrimRightFunc(rest, unicode.IsSpace)
	for _, separator := range []string{"?.", "&.", ".", "::", "->", `\`} {
		if before, isMember := strings.CutSuffix(rest, separator); isMember {
			before = withoutTypeArguments(strings.TrimRightFunc(before, unicode.IsSpace))
			further := strings.TrimRightFunc(before, isNameRune)
			// In "a.b.f()", b is a field. In "a::b::f()" it is a module.
			if further == before || separator != "::" && strings.HasSuffix(further, ".") && !unicode.IsUpper(rune(before[len(further)])) {
				return "?", name
			}
			return before[len(further):], name
		}
	}
	return "", name
}
