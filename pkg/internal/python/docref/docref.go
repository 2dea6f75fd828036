// Package docref finds the references to code in documentation.
//
// It reads Sphinx's roles and directives, such as :func:`shop.total`, in docstrings
// and in documentation files, and the references of mkdocstrings. It reports each
// as it is written, with its position. Package infer works out what they refer to.
package docref

import (
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/python/facts"
)

// InFile returns the references in a reStructuredText or Markdown file whose lines end in \n.
func InFile(path, text string) []facts.DocRef {
	f := finder{}
	if strings.HasSuffix(path, ".md") {
		f.markdown(text)
	} else {
		f.restructured(text, 1)
	}
	return f.refs
}

// InDocstring returns the references in the source text of a docstring, which may be in either markup.
func InDocstring(text string) []facts.DocRef {
	if !strings.Contains(text, ":`") && !strings.Contains(text, "][") && !strings.Contains(text, ".. auto") {
		return nil
	}
	f := finder{inDocstring: true}
	f.restructured(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), 1)
	return f.refs
}

// finder walks a text line by line.
type finder struct {
	refs        []facts.DocRef
	inDocstring bool
	line        int
	openRole    string
	// module and class are what the directives so far have made current.
	module, class string
}

// add notes the target that starts at an offset of a line, if a dotted name stands there.
func (f *finder) add(role, line string, offset int) *facts.DocRef {
	rest := strings.TrimPrefix(line[offset:], "~")
	ref := facts.DocRef{Role: role, Module: f.module, Class: f.class, Line: f.line}
	rest, ref.Fuzzy = strings.CutPrefix(rest, ".")
	ref.Target, ref.Column = dottedPrefix(rest), len(line)-len(rest)+1
	if after := rest[len(ref.Target):]; ref.Target == "" || after != "" && !strings.ContainsAny(after[:1], "`>(][ \t") {
		return nil
	}
	f.refs = append(f.refs, ref)
	return &f.refs[len(f.refs)-1]
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// dottedPrefix returns the dotted name that a text starts with, or "".
func dottedPrefix(text string) string {
	name := text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return r == '.' || isNameRune(r) }))]
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || unicode.IsDigit(rune(part[0])) {
			return ""
		}
	}
	return name
}

var roles = []string{"func", "class", "meth", "exc", "attr", "data", "mod", "obj", "const", "deco", "type"}

// roles finds :role:`target` in a line, or MyST's {role}`target`.
func (f *finder) roles(line string, open, closing byte) {
	// The title of a role may have started on the line before.
	if title := strings.IndexByte(line, '<'); f.openRole != "" && title >= 0 && !strings.Contains(line[:title], "`") {
		f.add(f.openRole, line, title+1)
	}
	f.openRole = ""
	for at := 0; ; {
		step := strings.Index(line[at:], string(closing)+"`")
		if step < 0 {
			return
		}
		end := at + step
		start := strings.LastIndexByte(line[:end], open)
		role, before := line[start+1:end], line[:max(start, 0)]
		if open == ':' && strings.HasSuffix(before, ":py") {
			before = before[:len(before)-len(":py")]
		}
		role, at = strings.TrimPrefix(role, "py:"), end+2
		size := strings.IndexByte(line[at:], '`')
		// Another domain's role, and one that is shown as a literal, refer to no Python.
		isOurs := strings.TrimRightFunc(before, isNameRune) == before && strings.Count(before, "``")%2 == 0
		if start < 0 || !isOurs || !slices.Contains(roles, role) {
			continue
		}
		if size < 0 {
			f.openRole = role
			return
		}
		if title := strings.LastIndexByte(line[at:at+size], '<'); title >= 0 {
			f.add(role, line, at+title+1)
		} else if !strings.Contains(line[at:at+size], " ") || strings.Contains(line[at:at+size], "(") {
			f.add(role, line, at)
		}
		at += size
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
