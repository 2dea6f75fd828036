package fileref

import (
	"path"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// InConfig returns the words of a configuration file or a shell script that could name Python code. Comments are left out.
// The formats differ only in their punctuation, so one reader serves them all.
func InConfig(text string) (refs []Ref) {
	lineStart, previous, runsPython := 0, "", false
	for line := range strings.Lines(text) {
		code := line[:CommentStart(line)]
		for start, end := 0, 0; start < len(code); start = end + 1 {
			end = start + strings.IndexFunc(code[start:], endsWord)
			if end < start {
				end = len(code)
			}
			word := code[start:end]
			if word == "" || word == "-" { // the dash of a YAML list
				continue
			}
			switch at := lineStart + start; {
			case previous == "-m" && pyname.IsDotted(word):
				refs = append(refs, Ref{Module, word, at})
			case runsPython && strings.HasSuffix(word, ".py"):
				refs = append(refs, Ref{Script, word, at})
			case strings.ContainsAny(word, ".:"):
				refs = appendDotted(refs, word, at)
			}
			previous, runsPython = word, isPythonCommand(word) || runsPython && word[0] == '-'
		}
		lineStart += len(line)
	}
	return refs
}

// endsWord keeps paths, URLs and names with hyphens whole, so that no part of one is taken for a module.
func endsWord(r rune) bool {
	return !pyname.IsNameRune(r) && r != '.' && r != ':' && r != '/' && r != '-'
}

// appendDotted adds the dotted name that a word holds, if any.
func appendDotted(refs []Ref, word string, offset int) []Ref {
	// These come before a name in logging's dictConfig, in a shell's ${APP:-default}, in PasteDeploy and in YAML's Python tags.
	for _, prefix := range []string{"ext://", ":-", "call:", "python:", "python/name:", "python/module:", "python/object:", "python/object/apply:", "python/object/new:"} {
		if at := strings.Index(word, prefix); at == 0 || at > 0 && prefix == ":-" {
			word, offset = word[at+len(prefix):], offset+at+len(prefix)
		}
	}
	word = strings.TrimRight(word, ":") // a key of a mapping
	module, attribute, hasAttribute := strings.Cut(word, ":")
	if pyname.IsDotted(module) && (hasAttribute && pyname.IsDotted(attribute) || !hasAttribute && strings.Contains(module, ".")) {
		return append(refs, Ref{Dotted, word, offset})
	}
	return refs
}

func isPythonCommand(word string) bool {
	name := strings.ToLower(path.Base(word))
	return strings.HasPrefix(name, "python") || name == "py" || name == "run"
}

// CommentStart returns where the comment on a line of configuration starts, or the line's length if it has none.
func CommentStart(line string) int {
	trimmed := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(trimmed, ";") || strings.HasPrefix(trimmed, "//") {
		return len(line) - len(trimmed)
	}
	var quote byte
	for i := range len(line) {
		switch c := line[i]; {
		case quote != 0:
			if c == quote && line[i-1] != '\\' {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return i
		}
	}
	return len(line)
}
