package source

import (
	"bytes"
	"path"
	"strings"
)

// HasPythonShebang reports whether a file starts with a #! line that runs Python, directly or through env or uv.
func HasPythonShebang(content []byte) bool {
	line, _, _ := bytes.Cut(bytes.TrimPrefix(content[:min(len(content), 256)], utf8BOM), []byte("\n"))
	command, isShebang := strings.CutPrefix(string(line), "#!")
	for word := range strings.FieldsSeq(command) {
		name := path.Base(strings.ReplaceAll(word, `\`, "/"))
		if strings.Contains(name, "python") || strings.HasPrefix(name, "pypy") || name == "uv" || name == "pipx" {
			return isShebang
		}
	}
	return false
}

// Scanner follows Python's strings, comments and brackets from line to line, without parsing.
// It is for text that the parser would refuse, such as Cython or a notebook's magics.
type Scanner struct {
	quote       string // that ends the open string
	depth       int
	isContinued bool
}

// AtStatement reports whether the next line starts a statement.
func (s *Scanner) AtStatement() bool { return s.quote == "" && s.depth == 0 && !s.isContinued }

// Depth returns the number of open brackets.
func (s *Scanner) Depth() int { return s.depth }

// The marks of a mask.
const (
	InString  = '"'
	InComment = '#'
)

// Mask returns the next line with each byte of a string replaced by InString, and each byte of a comment by InComment.
func (s *Scanner) Mask(line string) []byte {
	line = strings.TrimRight(line, "\r\n")
	mask := []byte(line)
	for at := 0; at < len(line); {
		size, mark := 1, line[at]
		switch c := line[at]; {
		case s.quote != "" && c == '\\':
			size, mark = min(2, len(line)-at), InString
		case s.quote != "" && strings.HasPrefix(line[at:], s.quote):
			size, mark, s.quote = len(s.quote), InString, ""
		case s.quote != "":
			mark = InString
		case c == '#':
			size = len(line) - at
		case c == '"' || c == '\'':
			if s.quote = line[at : at+1]; at+2 < len(line) && line[at+1] == c && line[at+2] == c {
				s.quote = line[at : at+3]
			}
			size, mark = len(s.quote), InString
		case c == '(' || c == '[' || c == '{':
			s.depth++
		case c == ')' || c == ']' || c == '}':
			s.depth = max(s.depth-1, 0)
		}
		for end := at + size; at < end; at++ {
			mask[at] = mark
		}
	}
	if s.isContinued = strings.HasSuffix(line, `\`) && mask[len(mask)-1] != InComment; len(s.quote) == 1 && !s.isContinued {
		s.quote = ""
	}
	return mask
}
