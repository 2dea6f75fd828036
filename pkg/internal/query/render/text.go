package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
)

// Text writes a result for people and models, in the text format or the grouped one.
// Whatever it is given stays text on a terminal.
type Text struct {
	out    *bufio.Writer
	colour bool
	// grouping is nil for the text format.
	grouping *Grouping
	isFolded bool
	// pending holds what is not written yet: in the text format the last few sites, and in the grouped one everything.
	pending []*entry
}

// entry is a line of output, or a block of them.
type entry struct {
	kind  entryKind
	text  string
	place Place
	marks []string
	// places is set for a placeList.
	places []Place
}

type entryKind uint8

const (
	plainLine entryKind = iota
	heading
	block
	site
	step
	placeList
)

// Place is a line of a file.
type Place struct {
	Path string
	Line int
}

// The terminal's codes for styles.
const (
	bold    = "1"
	magenta = "35"
)

// IsGrouped reports whether the format is the grouped one.
func (t *Text) IsGrouped() bool { return t.grouping != nil }

// Line writes one line.
func (t *Text) Line(format string, args ...any) {
	t.add(&entry{kind: plainLine, text: fmt.Sprintf(format, args...)})
}

// Lines writes a line for each item.
func (t *Text) Lines(items []string) {
	for _, item := range items {
		t.Line("%s", item)
	}
}

// Heading writes a line that introduces the next ones.
func (t *Text) Heading(format string, args ...any) {
	t.add(&entry{kind: heading, text: fmt.Sprintf(format, args...)})
}

// Site writes a line of code with its place, as grep does, and then the marks that are not empty.
// Consecutive sites are put together by file, in line order.
func (t *Text) Site(path string, line int, code string, marks ...string) {
	t.add(newSite(site, path, line, code, marks))
}

// Step is Site for a list whose order matters, such as a chain.
func (t *Text) Step(path string, line int, code string, marks ...string) {
	t.add(newSite(step, path, line, code, marks))
}

// RankedSite is Site for a list whose order only the text format keeps.
func (t *Text) RankedSite(path string, line int, code string, marks ...string) {
	if t.IsGrouped() {
		t.Site(path, line, code, marks...)
	} else {
		t.Step(path, line, code, marks...)
	}
}

func newSite(kind entryKind, path string, line int, code string, marks []string) *entry {
	return &entry{kind: kind, place: Place{path, line}, text: code, marks: slices.DeleteFunc(marks, func(mark string) bool { return mark == "" })}
}

// Note writes a remark, unless it is empty.
func (t *Text) Note(remark string) {
	if remark != "" {
		t.Block(textfile.Printable("(" + remark + ")"))
	}
}

// Block writes several lines, unless there are none. They are never folded.
func (t *Text) Block(lines string) {
	if lines != "" {
		t.add(&entry{kind: block, text: lines})
	}
}

// Verbatim writes a line that is never folded, such as one of source.
func (t *Text) Verbatim(format string, args ...any) {
	t.add(&entry{kind: block, text: textfile.Printable(fmt.Sprintf(format, args...))})
}

// IfNone says in words that a list is empty. The text format prints nothing for that.
func (t *Text) IfNone(count int, format string, args ...any) {
	if count == 0 && t.IsGrouped() {
		t.Verbatim(format, args...)
	}
}

// Result writes a result that is part of another, with its own last line.
func (t *Text) Result(result Result, grouping Grouping) {
	var lines strings.Builder
	inner := &Text{out: bufio.NewWriter(&lines)}
	if t.IsGrouped() {
		inner.grouping = &grouping
	}
	if inner.write(result); !t.IsGrouped() {
		inner.Note(result.Caveat())
	}
	_ = inner.out.Flush()
	t.Block(strings.TrimSuffix(lines.String(), "\n"))
}

func (t *Text) write(result Result) {
	if t.IsGrouped() {
		t.writeGrouped(result)
	} else {
		result.Text(t)
	}
	t.flush()
}

func (t *Text) add(e *entry) {
	if t.IsGrouped() || e.kind == site {
		t.pending = append(t.pending, e)
		return
	}
	t.flush()
	t.writeEntry(e)
}

func (t *Text) flush() {
	if !t.IsGrouped() {
		sortByFile(t.pending)
	}
	for _, e := range t.pending {
		t.writeEntry(e)
	}
	t.pending = nil
}

// sortByFile puts each file's sites together, in line order. The files keep the order in which they first came.
func sortByFile(sites []*entry) {
	first := map[string]int{}
	for i, e := range slices.Backward(sites) {
		first[e.place.Path] = i
	}
	slices.SortStableFunc(sites, func(a, b *entry) int {
		if a.place.Path != b.place.Path {
			return first[a.place.Path] - first[b.place.Path]
		}
		return a.place.Line - b.place.Line
	})
}

func (t *Text) writeEntry(e *entry) {
	switch e.kind {
	case heading:
		t.writeLine(t.styled(bold, e.text))
	case block:
		t.writeLine(textfile.PrintableLines(e.text))
	case site, step:
		t.writeLine(t.styled(magenta, fmt.Sprintf("%s:%d:", e.place.Path, e.place.Line)) + " " + e.markedText())
	default:
		t.writeLine(textfile.Printable(e.text))
	}
}

func (e *entry) markedText() string {
	if len(e.marks) == 0 {
		return textfile.Printable(e.text)
	}
	return textfile.Printable(e.text + "  [" + strings.Join(e.marks, "; ") + "]")
}

func (t *Text) writeLine(line string) {
	_, _ = t.out.WriteString(line)
	_ = t.out.WriteByte('\n')
}

func (t *Text) styled(style, text string) string {
	if text = textfile.Printable(text); t.colour {
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	return text
}
