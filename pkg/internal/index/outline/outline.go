// Package outline defines the outline of a file in any language, and prints one within a budget.
// Only scan-index makes outlines, with package languages.
package outline

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// File is the outline of one file.
type File struct {
	Path     string `json:"path"`
	Language string `json:"language"`
	Lines    int    `json:"lines"`
	Bytes    int    `json:"bytes"`
	// Hash is that of the content, for whoever reads the file again.
	Hash    string   `json:"hash,omitempty"`
	Symbols []Symbol `json:"symbols"` // in source order, each after the one that holds it
	// ErrorLine is that of the first syntax error. The symbols are then what could be recovered.
	ErrorLine int `json:"syntax_error_line,omitempty"`
	// Skipped says why there is no outline.
	Skipped string `json:"skipped,omitempty"`
	// Cut says what a budget has left out.
	Cut string `json:"cut,omitempty"`
}

// Record is a line of "scan-index outline".
type Record struct {
	SchemaVersion int `json:"schema_version"`
	File
	Error string `json:"error,omitempty"` // why the file cannot be read
}

// Symbol is a definition or a heading.
type Symbol struct {
	Name          string `json:"name"`
	QualifiedName string `json:"qualified_name"`
	Type          string `json:"type"`
	Signature     string `json:"signature"`
	StartLine     int    `json:"start_line"` // of its name
	EndLine       int    `json:"end_line"`
	// FirstLine is set where decorators, annotations or a return type stand above.
	FirstLine int `json:"first_line,omitempty"`
	Depth     int `json:"depth"`
}

// The types that are treated apart.
const (
	Variable = "variable"
	Heading  = "heading"
	Method   = "method"
	Function = "function"
)

// First returns the first line that belongs to a symbol.
func (s *Symbol) First() int { return cmp.Or(s.FirstLine, s.StartLine) }

// At returns the position of the innermost symbol around a line, or -1.
func At(symbols []Symbol, line int) int {
	found := -1
	for i := range symbols {
		if symbols[i].First() <= line && line <= symbols[i].EndLine && (found < 0 || symbols[i].Depth > symbols[found].Depth) {
			found = i
		}
	}
	return found
}

// MaxSize is the size in bytes above which a file is skipped.
const MaxSize = 8 << 20

// Why a file is skipped.
const (
	Binary    = "binary"
	Minified  = "minified"
	Oversized = "oversized"
)

// Decode returns a file's text, or else why it is skipped.
func Decode(path string, content []byte) (text, skipped string) {
	const sniffed, longestUsualLine = 8000, 1000
	if len(content) > MaxSize {
		return "", Oversized
	}
	if workspace.IsPython(path) {
		text, _ = source.Decode(content)
		return text, ""
	}
	content = textfile.Decode(content)
	switch language := workspace.Language(path); {
	case bytes.IndexByte(content[:min(len(content), sniffed)], 0) >= 0:
		return "", Binary
	case language == "markdown" || language == "rst": // a paragraph may be one line
	case strings.Contains(path, ".min."), len(content) > longestUsualLine*(2+bytes.Count(content, []byte("\n"))+bytes.Count(content, []byte("\r"))):
		return "", Minified
	}
	return string(content), ""
}

// HashText returns a content's hash as a File has it.
func HashText(content []byte) string { return fmt.Sprintf("%x", workspace.HashOf(content)) }

// PythonHeader returns the text of a def or class up to its colon, without comments and line breaks.
func PythonHeader(source string) string {
	var text []byte
	depth, quote := 0, byte(0)
	for i := 0; i < len(source) && (source[i] != ':' || depth > 0 || quote != 0); i++ {
		switch c := source[i]; {
		case quote != 0 && c == '\\' && i+1 < len(source):
			text = append(text, c)
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '#':
			i += strings.IndexByte(source[i:]+"\n", '\n') - 1
			continue
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
		text = append(text, source[i])
	}
	return OneLine(string(text))
}

// OneLine joins the lines of a signature.
func OneLine(text string) string {
	if text = strings.Join(strings.Fields(text), " "); !strings.Contains(text, "( ") && !strings.Contains(text, " )") {
		return text
	}
	return strings.NewReplacer("( ", "(", ", )", ")", " )", ")").Replace(text)
}
