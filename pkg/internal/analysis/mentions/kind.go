package mentions

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// Kind says what surrounds a hit.
type Kind string

// The kinds.
const (
	Prose     Kind = "prose" // documentation, a docstring, or a word in a sentence
	Comment   Kind = "comment"
	String    Kind = "string"    // in Python
	Keyword   Kind = "keyword"   // f(name=1)
	Attribute Kind = "attribute" // x.name
	Name      Kind = "name"      // any other identifier in Python
	Magic     Kind = "magic"     // a notebook's magic or shell command
	Text      Kind = "text"      // anything else in a file that is not Python
)

// IsForPeople reports whether no program reads a hit of this kind.
func (k Kind) IsForPeople() bool { return k == Prose || k == Comment }

// inPython returns the hits in Python code. It follows strings and brackets only in a file that has a hit.
func (m matcher) inPython(file string, lines *source.Lines) (hits []Hit) {
	text := lines.Source()
	var scanner source.Scanner
	var mask []byte
	var statement string // its first word, or a quote for a docstring
	start, end, depth := 0, 0, 0
	for offset, word := range m.each(text) {
		for end <= offset {
			start, end = end, len(text)
			if size := strings.IndexAny(text[start:], "\r\n"); size >= 0 {
				end = start + size + 1
			}
			if depth = scanner.Depth(); scanner.AtStatement() {
				statement = firstWord(text[start:end])
			}
			if end-start > 1 || start == 0 || text[start-1] != '\r' { // not the second half of a CRLF
				mask = scanner.Mask(text[start:end])
			}
		}
		hit := newHit(file, lines, offset, word)
		hit.Kind = kindInPython(&hit, mask, offset-start, statement, depth)
		hits = append(hits, hit)
	}
	return hits
}

const docstring = `"`

func firstWord(line string) string {
	line = strings.TrimLeft(line, " \t")
	if quoted := strings.TrimLeft(line, "rRuU"); strings.HasPrefix(quoted, `"""`) || strings.HasPrefix(quoted, "'''") {
		return docstring
	}
	line = strings.TrimPrefix(line, "async ")
	return line[:len(line)-len(strings.TrimLeftFunc(line, pyname.IsNameRune))]
}

// kindInPython classifies the hit at a column of a masked line. depth counts the brackets that were open before the line.
func kindInPython(hit *Hit, mask []byte, column int, statement string, depth int) Kind {
	before, after := strings.TrimRight(hit.Before, " \t"), strings.TrimLeft(hit.After, " \t")
	near := mask[max(column-len(hit.Before), 0):column]
	switch {
	case mask[column] == source.InComment:
		return Comment
	case mask[column] == source.InString && (statement == docstring || isInSentence(hit)):
		return Prose
	// Since Python 3.12 an f-string may hold its own kind of quote, which the scanner takes for its end.
	case mask[column] == source.InString, strings.HasSuffix(hit.Before, `"`) && strings.HasPrefix(hit.After, `"`):
		return String
	case statement == "import" || statement == "from":
		return Name
	case strings.HasSuffix(before, "."):
		return Attribute
	case strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==") && statement != "def" && !strings.HasSuffix(before, "lambda") &&
		(depth > 0 || bytes.Count(near, []byte("(")) > bytes.Count(near, []byte(")")) || len(near) < column):
		return Keyword
	}
	return Name
}

// isInSentence reports whether a hit stands between other words, as in "cannot save the file".
func isInSentence(hit *Hit) bool {
	isBreak := func(text, marks string) bool { return text == "" || strings.ContainsAny(text, marks) }
	before, after := hit.Before[max(len(hit.Before)-1, 0):], strings.TrimLeft(hit.After, ".,:;!?")
	after = after[:min(len(after), 1)]
	if before == "`" && strings.HasPrefix(hit.After, "`") {
		return true
	}
	return isBreak(before, " \t\"'>`") && isBreak(after, " \t\"'<`") && (before == " " || after == " ") && !strings.Contains(hit.Before, "import ")
}

// IsInExpression reports whether a hit lies between the braces of a template's expression or tag.
func (h *Hit) IsInExpression() bool {
	return max(strings.LastIndex(h.Before, "{{"), strings.LastIndex(h.Before, "{%")) > max(strings.LastIndex(h.Before, "}}"), strings.LastIndex(h.Before, "%}"))
}

// kindInText classifies a hit in a file that is not indexed as Python.
func kindInText(hit *Hit) Kind {
	extension, before := strings.ToLower(path.Ext(hit.Path)), strings.TrimLeft(hit.Before, " \t")
	stem := strings.ToUpper(strings.TrimSuffix(path.Base(hit.Path), path.Ext(hit.Path)))
	isOpen := func(opening, closing string) bool {
		return strings.LastIndex(before, opening) > strings.LastIndex(before, closing)
	}
	isTemplate := workspace.IsTemplate(hit.Path)
	switch {
	case isTemplate && (isOpen("{#", "#}") || isOpen("<!--", "-->")):
		return Comment
	case isTemplate && hit.IsInExpression():
		return Text
	case slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".tex", ".po", ".pot"}, extension) && !workspace.IsConfig(hit.Path),
		extension == "" && slices.Contains([]string{"README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGES", "CHANGELOG", "NEWS"}, stem):
		return Prose
	case isTemplate:
		isLabel := strings.HasSuffix(before, ">") && strings.HasPrefix(hit.After, "<") && extension != ".xml"
		if isOpen("<", ">") || !isInSentence(hit) && !isLabel {
			return Text
		}
		return Prose
	case fileref.CommentStart(hit.Before) < len(hit.Before), strings.Contains(before, " // "), isOpen("/*", "*/") && !workspace.IsConfig(hit.Path),
		strings.HasPrefix(before, "* "), isOpen("<!--", "-->"):
		return Comment
	}
	return Text
}
