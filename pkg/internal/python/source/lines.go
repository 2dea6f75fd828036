package source

import (
	"slices"
	"strings"
)

// Lines maps between offsets and 1-based line numbers. A line ends at \n, \r\n or \r.
type Lines struct {
	text   string
	starts []uint32
	cells  []cellStart // of a notebook
	recent int         // lookups come in nearly ascending order
}

// NewLines finds the lines of text.
func NewLines(text string) *Lines {
	lines := new(Lines)
	lines.Reset(text)
	return lines
}

// Reset points l at another text and reuses its memory.
func (l *Lines) Reset(text string) {
	*l = Lines{text: text, starts: append(slices.Grow(l.starts[:0], strings.Count(text, "\n")+1), 0)}
	if strings.IndexByte(text, '\r') < 0 {
		for pos := 0; ; {
			step := strings.IndexByte(text[pos:], '\n')
			if step < 0 {
				return
			}
			pos += step + 1
			l.starts = append(l.starts, uint32(pos))
		}
	}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			l.starts = append(l.starts, uint32(i+1))
		}
	}
}

// Source returns the whole text.
func (l *Lines) Source() string { return l.text }

// Count returns the number of lines. A final line break starts no new one.
func (l *Lines) Count() int {
	if int(l.starts[len(l.starts)-1]) == len(l.text) {
		return len(l.starts) - 1
	}
	return len(l.starts)
}

// Line returns the line that holds offset.
func (l *Lines) Line(offset uint32) int {
	low, high := 0, len(l.starts)
	if l.starts[l.recent] <= offset {
		low = l.recent
		if near := low + 2; near < high && offset < l.starts[near] {
			high = near
		}
	}
	for high-low > 1 {
		if middle := (low + high) / 2; l.starts[middle] <= offset {
			low = middle
		} else {
			high = middle
		}
	}
	l.recent = low
	return low + 1
}

// Position returns offset's line and its distance in bytes from the start of that line.
func (l *Lines) Position(offset uint32) (line, column int) {
	line = l.Line(offset)
	return line, int(offset - l.starts[line-1])
}

// Start returns the offset of a line; that of the end, for a line beyond it.
func (l *Lines) Start(line int) int {
	if line > len(l.starts) {
		return len(l.text)
	}
	return int(l.starts[max(line, 1)-1])
}

// Text returns one line without its line break, or "" if there is no such line.
func (l *Lines) Text(line int) string {
	if line < 1 || line > len(l.starts) {
		return ""
	}
	end := len(l.text)
	if line < len(l.starts) {
		end = int(l.starts[line])
	}
	return strings.TrimRight(l.text[l.starts[line-1]:end], "\r\n")
}

// Slice returns the lines first to last, joined by \n.
func (l *Lines) Slice(first, last int) string {
	var joined strings.Builder
	for line := first; line <= min(last, len(l.starts)); line++ {
		if line > first {
			joined.WriteByte('\n')
		}
		joined.WriteString(l.Text(line))
	}
	return joined.String()
}

// NonBlank counts the lines that hold more than white space.
func (l *Lines) NonBlank() int {
	count := 0
	for i, start := range l.starts {
		end := uint32(len(l.text))
		if i+1 < len(l.starts) {
			end = l.starts[i+1]
		}
		// From the end, since the start of a line is mostly indentation.
		for end > start && l.text[end-1] <= ' ' {
			end--
		}
		if end > start {
			count++
		}
	}
	return count
}
