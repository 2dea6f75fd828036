package pyname

import (
	"iter"
	"strings"
	"unicode"
)

// Words yields the identifiers and numbers of a line.
func Words(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}
