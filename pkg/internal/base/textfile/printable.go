package textfile

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable escapes the characters that could control a terminal or break a line: control
// characters other than tab, and the marks that reverse the direction of text.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r == utf8.RuneError || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r)
}

// PrintableLines is Printable that keeps line feeds.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}
