package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// MaxNesting bounds brackets, blocks and operators that nest to the right.
const MaxNesting = 1000

var tooDeep = fmt.Sprintf("nested more than %d levels deep", MaxNesting)

// indentation measures a line twice, with tabs of width 8 and 1, because
// Python refuses indentation whose meaning depends on the width of a tab.
type indentation struct{ wide, narrow int }

// lexer turns a whole file into tokens. After an error it emits tError and
// goes on at the next line that looks like a statement.
type lexer struct {
	src      string
	pos      int
	tokens   []token
	indents  []indentation
	brackets []int // offsets of the open brackets
	fstrings []int // offsets of the open f-strings
	err      *Error
	// rereadBudget keeps recovery linear in the size of the file.
	rereadBudget int
	// hasWideName is set once a name goes beyond ASCII.
	hasWideName bool
}

func (l *lexer) run(src string) {
	*l = lexer{
		src:          src,
		tokens:       slices.Grow(l.tokens[:0], min(len(src)/2, 1<<20)),
		indents:      append(l.indents[:0], indentation{}),
		brackets:     l.brackets[:0],
		rereadBudget: 4*len(src) + 1<<20,
	}
	for l.rereadBudget > 0 && l.startLine() {
		l.logicalLine()
	}
	for range l.indents[1:] {
		l.emitLayout(tDedent)
	}
	l.emitLayout(tEOF)
}

func (l *lexer) at(pos int) byte {
	if pos < len(l.src) {
		return l.src[pos]
	}
	return 0
}

func (l *lexer) emit(kind tokenKind, start int) {
	l.tokens = append(l.tokens, token{kind: kind, start: uint32(start), end: uint32(l.pos)})
}

func (l *lexer) emitLayout(kind tokenKind) {
	layout := token{kind: kind, start: uint32(l.pos)}
	if len(l.tokens) > 0 {
		layout.end = l.tokens[len(l.tokens)-1].end
	}
	l.tokens = append(l.tokens, layout)
}

// report notes an error that does not disturb the lexer.
func (l *lexer) report(pos int, message string) {
	if l.err == nil {
		l.err = &Error{uint32(pos), message}
	}
}

// fail abandons the logical line.
func (l *lexer) fail(pos int, format string, args ...any) {
	panic(&Error{uint32(pos), fmt.Sprintf(format, args...)})
}

func isLineBreak(c byte) bool { return c == '\n' || c == '\r' }

// lineEnd returns the offset of the first line break at or after pos.
func (l *lexer) lineEnd(pos int) int {
	for pos < len(l.src) && !isLineBreak(l.src[pos]) {
		pos++
	}
	return pos
}

// afterBreak returns the offset behind the line break at pos.
func (l *lexer) afterBreak(pos int) int {
	if l.at(pos) == '\r' && l.at(pos+1) == '\n' {
		return pos + 2
	}
	return min(pos+1, len(l.src))
}

// measure reads the indentation at pos and returns where the text starts.
func (l *lexer) measure(pos int) (indentation, int) {
	var indent, beforeContinuation indentation
	for ; pos < len(l.src); pos++ {
		switch c := l.src[pos]; {
		case c == ' ':
			indent.wide++
			indent.narrow++
		case c == '\t':
			indent.wide += 8 - indent.wide%8
			indent.narrow++
		case c == '\f':
			indent = indentation{}
		case c == '\\' && isLineBreak(l.at(pos+1)) && l.afterBreak(pos+1) < len(l.src):
			if beforeContinuation.wide == 0 {
				beforeContinuation = indentation{indent.wide, indent.wide}
			}
			pos = l.afterBreak(pos+1) - 1
		case beforeContinuation.wide > 0:
			return beforeContinuation, pos
		default:
			return indent, pos
		}
	}
	return indent, pos
}

// startLine skips to the next statement and emits its indents or dedents.
func (l *lexer) startLine() bool {
	for {
		indent, pos := l.measure(l.pos)
		l.pos = pos
		if pos == len(l.src) {
			return false
		}
		if c := l.src[pos]; c != '#' && !isLineBreak(c) && !l.foreignLine() {
			l.indentTo(indent)
			return true
		}
		l.pos = l.afterBreak(l.lineEnd(pos))
	}
}

// foreignLine reports a line put there by a merge or a template. It is passed
// over like a comment, so that it does not close the blocks around it.
func (l *lexer) foreignLine() bool {
	switch rest := l.src[l.pos:]; rest[0] {
	case '<', '=', '>', '|':
		if len(rest) >= 7 && strings.Count(rest[:7], rest[:1]) == 7 {
			l.report(l.pos, "merge conflict marker")
			return true
		}
	case '{':
		if l.at(l.pos+1) == '%' {
			l.report(l.pos, "template tag in Python source")
			return true
		}
	}
	return false
}

func (l *lexer) indentTo(indent indentation) {
	const inconsistent = "inconsistent use of tabs and spaces in indentation"
	if top := l.indents[len(l.indents)-1]; indent.wide > top.wide {
		if indent.narrow <= top.narrow {
			l.report(l.pos, inconsistent)
		}
		if len(l.indents) > MaxNesting {
			l.report(l.pos, tooDeep)
			return
		}
		l.indents = append(l.indents, indent)
		l.emitLayout(tIndent)
		return
	}
	for len(l.indents) > 1 && l.indents[len(l.indents)-2].wide >= indent.wide {
		l.indents = l.indents[:len(l.indents)-1]
		l.emitLayout(tDedent)
	}
	if top := l.indents[len(l.indents)-1]; top.wide != indent.wide {
		l.report(l.pos, "unindent does not match any outer indentation level")
	} else if top.narrow != indent.narrow {
		l.report(l.pos, inconsistent)
	}
}

func (l *lexer) logicalLine() {
	defer func() {
		if r := recover(); r != nil {
			l.resynchronize(asSyntaxError(r))
		}
	}()
	for {
		l.skipSpace()
		if l.pos == len(l.src) || isLineBreak(l.src[l.pos]) {
			l.emitLayout(tNewline)
			l.pos = l.afterBreak(l.pos)
			return
		}
		l.token()
	}
}

// asSyntaxError lets every panic but our own travel on.
func asSyntaxError(recovered any) *Error {
	err, ok := recovered.(*Error)
	if !ok {
		panic(recovered)
	}
	return err
}

// skipSpace passes blanks, comments and, inside brackets, line breaks.
func (l *lexer) skipSpace() {
	pos := l.pos
	for ; pos < len(l.src); pos++ {
		switch l.src[pos] {
		case ' ', '\t', '\f':
			continue
		case '#':
			pos = l.lineEnd(pos) - 1
			continue
		case '\n', '\r':
			if len(l.brackets) > 0 {
				continue
			}
		case '\\':
			l.pos = pos
			if !isLineBreak(l.at(pos+1)) && pos+1 < len(l.src) {
				l.fail(pos, "unexpected character after line continuation character")
			}
			if l.afterBreak(pos+1) == len(l.src) {
				l.fail(pos, "unexpected end of file after line continuation character")
			}
			pos = l.afterBreak(pos+1) - 1
			continue
		}
		l.pos = pos
		return
	}
	l.pos = pos
	if len(l.brackets) > 0 {
		l.failUnclosed()
	}
}

func (l *lexer) failUnclosed() {
	open := l.brackets[len(l.brackets)-1]
	l.fail(open, "'%c' was never closed", l.src[open])
}

// resynchronize ends the logical line in tError and moves to the next statement.
func (l *lexer) resynchronize(err *Error) {
	l.report(int(err.Offset), err.Message)
	from := int(err.Offset)
	if len(l.fstrings) > 0 {
		from = min(from, l.fstrings[0])
	}
	end := l.lineEnd(from)
	if len(l.brackets) > 0 && l.brackets[0] <= from {
		end = l.endOfBracketedLines(l.lineEnd(l.brackets[0]))
	}
	l.rereadBudget -= max(l.pos-end, 0)
	for len(l.tokens) > 0 && int(l.tokens[len(l.tokens)-1].end) > end {
		l.tokens = l.tokens[:len(l.tokens)-1]
	}
	l.pos = end
	l.brackets, l.fstrings = l.brackets[:0], l.fstrings[:0]
	l.emit(tError, end)
	l.emitLayout(tNewline)
	l.pos = l.afterBreak(end)
}

// endOfBracketedLines guesses by indentation where a statement ends whose
// brackets cannot be trusted. end is the end of its first bracket's line.
func (l *lexer) endOfBracketedLines(end int) int {
	statement := l.indents[len(l.indents)-1].wide
	for next := end; next < len(l.src); {
		indent, text := l.measure(l.afterBreak(next))
		next = l.lineEnd(text)
		if text == next || l.src[text] == '#' {
			continue
		}
		word := l.src[text:l.asciiWordEnd(text)]
		closes := strings.IndexByte(")]}", l.src[text]) >= 0
		if indent.wide <= statement && !closes || onlyStartsStatement[keywordOrName(word)] {
			break
		}
		end = next
	}
	return end
}
