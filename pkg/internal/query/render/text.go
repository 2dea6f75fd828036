package render

import (
	"bufio"
	"fmt"

	"codemap/pkg/internal/base/textfile"
)

// Text writes the text form of a result. Whatever it is given stays text on a terminal.
type Text struct {
	out    *bufio.Writer
	colour bool
}

// Line writes one line.
func (t *Text) Line(format string, args ...any) {
	_, _ = t.out.WriteString(textfile.Printable(fmt.Sprintf(format, args...)) + "\n")
}

// Lines writes a line for each item.
func (t *Text) Lines(items []string) {
	for _, item := range items {
		t.Line("%s", item)
	}
}

// Heading writes a line that introduces the next ones.
func (t *Text) Heading(format string, args ...any) {
	const bold = "1"
	_, _ = t.out.WriteString(t.styled(bold, fmt.Sprintf(format, args...)) + "\n")
}

// Site writes a line of code with its place, as grep does.
func (t *Text) Site(path string, line int, code string) {
	const magenta = "35"
	_, _ = t.out.WriteString(t.styled(magenta, fmt.Sprintf("%s:%d:", path, line)))
	t.Line(" %s", code)
}

// Note writes a remark, unless it is empty.
func (t *Text) Note(remark string) {
	if remark != "" {
		t.Line("(%s)", remark)
	}
}

// Block writes several lines, unless there are none.
func (t *Text) Block(lines string) {
	if lines != "" {
		_, _ = t.out.WriteString(textfile.PrintableLines(lines) + "\n")
	}
}

func (t *Text) styled(style, text string) string {
	if text = textfile.Printable(text); t.colour {
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	return text
}
