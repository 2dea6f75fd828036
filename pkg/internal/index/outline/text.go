package outline

import (
	"fmt"
	"slices"
	"strings"
)

// BytesPerToken converts a budget in tokens to bytes.
const BytesPerToken = 4

// line formats a symbol for the text form. It omits "def" and "self", which the parentheses and the indent imply.
func (s *Symbol) line() string {
	text := s.Name
	if s.Signature != "" {
		text = strings.TrimPrefix(s.Signature, "def ")
	}
	if strings.HasPrefix(s.Signature, "def ") && s.Type == Method {
		text = strings.Replace(strings.Replace(text, "(self, ", "(", 1), "(self)", "()", 1)
	}
	if s.EndLine == s.StartLine {
		return fmt.Sprintf("%s%d %s", strings.Repeat(" ", s.Depth), s.StartLine, text)
	}
	return fmt.Sprintf("%s%d-%d %s", strings.Repeat(" ", s.Depth), s.StartLine, s.EndLine, text)
}

// Text returns the lines of the text form. The first names the file.
func (f *File) Text() []string {
	lines := []string{fmt.Sprintf("%s (%d lines)%s", f.Path, f.Lines, f.Library.Mark())}
	for i := range f.Symbols {
		lines = append(lines, f.Symbols[i].line())
	}
	switch {
	case f.Skipped != "":
		lines = append(lines, "(no outline: "+f.Skipped+")")
	case f.ErrorLine > 0:
		lines = append(lines, fmt.Sprintf("(line %d did not parse)", f.ErrorLine))
	}
	if f.Cut != "" {
		lines = append(lines, "(left out: "+f.Cut+")")
	}
	return lines
}

// Size returns the bytes of the text form.
func (f *File) Size() (size int) {
	for _, line := range f.Text() {
		size += len(line) + 1
	}
	return size
}

// Fit shrinks the text form to size bytes. It drops signatures first, then variables, then the most deeply nested
// symbols, each time starting from the end of the file.
func (f *File) Fit(size int) {
	if f.Size() <= size {
		return
	}
	all, deepest := len(f.Symbols), 0
	f.Symbols = slices.Clone(f.Symbols)
	note := func() {
		if f.Cut = "signatures"; len(f.Symbols) < all {
			f.Cut += fmt.Sprintf(", and %d of %d symbols", all-len(f.Symbols), all)
		}
	}
	for i := range f.Symbols {
		f.Symbols[i].Signature, deepest = "", max(deepest, f.Symbols[i].Depth)
	}
	drop := func(isDropped func(Symbol) bool) {
		note()
		over := f.Size() - size
		if over > 0 && len(f.Symbols) == all {
			over += len(", and 0000 of 0000 symbols")
		}
		for i := len(f.Symbols) - 1; i >= 0 && over > 0; i-- {
			if isDropped(f.Symbols[i]) {
				over -= len(f.Symbols[i].line()) + 1
				f.Symbols[i].Depth = -1
			}
		}
		f.Symbols = slices.DeleteFunc(f.Symbols, func(s Symbol) bool { return s.Depth < 0 })
	}
	drop(func(s Symbol) bool { return s.Type == Variable })
	for ; deepest >= 0; deepest-- {
		drop(func(s Symbol) bool { return s.Depth == deepest })
	}
	note()
}
