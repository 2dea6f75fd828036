package docref

import (
	"slices"
	"strings"
)

// noBlock stands where the indent of the line that opened a block would.
const noBlock = 1 << 30

var (
	autodocDirectives = []string{
		"automodule", "autoclass", "autofunction", "automethod", "autoattribute", "autodata", "autoexception", "autodecorator", "autoproperty",
	}
	declaringDirectives = []string{"module", "currentmodule", "class", "exception", "function", "method", "classmethod", "staticmethod", "attribute", "property", "data", "decorator"}
	literalDirectives   = []string{"code", "code-block", "sourcecode", "math", "raw", "doctest", "testcode"}
)

// restructured walks reStructuredText that starts at a line.
func (f *finder) restructured(text string, firstLine int) {
	literal, summary, inClass := noBlock, noBlock, noBlock
	f.line = firstLine - 1
	for line := range strings.SplitSeq(text, "\n") {
		f.line++
		indent, trimmed := indentOf(line), strings.TrimSpace(line)
		if trimmed == "" || indent > literal {
			continue
		}
		if literal = noBlock; indent <= summary {
			summary = noBlock
		}
		if indent <= inClass {
			inClass, f.class = noBlock, ""
		}
		name, argument, isDirective := strings.Cut(strings.TrimPrefix(trimmed, ".. "), "::")
		name = strings.TrimPrefix(strings.TrimSpace(name), "py:")
		switch isDirective = isDirective && strings.HasPrefix(trimmed, ".. "); {
		case isDirective && slices.Contains(literalDirectives, name), !isDirective && isComment(trimmed):
			literal = indent
		case isDirective && name == "autosummary":
			summary = indent
		case isDirective && (slices.Contains(autodocDirectives, name) || slices.Contains(declaringDirectives, name)):
			if f.directive(name, line, indent+len(trimmed)-len(strings.TrimSpace(argument))) {
				inClass = indent
			}
		case summary != noBlock:
			f.add("autosummary", line, indent)
		case inClass != noBlock && strings.HasPrefix(trimmed, ":members:"):
			f.members(line, indent+len(":members:"))
		case !strings.HasPrefix(trimmed, ">>>"):
			f.roles(line, ':', ':')
			if f.inDocstring {
				f.links(line)
			}
			// A docstring's first line has no indent to compare with.
			if !isDirective && strings.HasSuffix(trimmed, "::") && (!f.inDocstring || f.line > 1) {
				literal = indent
			}
		}
	}
}

// isComment reports whether a line that is no directive opens a comment, rather than a footnote, target or substitution.
func isComment(line string) bool {
	rest, isMarkup := strings.CutPrefix(line, ".. ")
	return isMarkup && !strings.ContainsAny(rest[:1], "[_|")
}

// directive notes a directive's target, and reports whether its body belongs to a class.
func (f *finder) directive(name, line string, offset int) (opensClass bool) {
	if strings.HasSuffix(name, "module") {
		f.module = ""
		if strings.TrimSpace(line[offset:]) == "None" {
			return false
		}
	}
	ref := f.add(name, line, offset)
	if ref == nil {
		return false
	}
	ref.Declares = slices.Contains(declaringDirectives, name)
	switch strings.TrimPrefix(name, "auto") {
	case "module", "currentmodule":
		f.module = ref.Target
	case "class", "exception":
		f.class = ref.Target
		return true
	}
	return false
}

// members notes the names in an autoclass's option.
func (f *finder) members(line string, offset int) {
	for name := range strings.SplitSeq(line[offset:], ",") {
		f.add("members", line[:offset+len(name)], offset+indentOf(name))
		offset += len(name) + 1
	}
}
