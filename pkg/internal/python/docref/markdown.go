package docref

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// markdown walks Markdown, less its fenced code. MyST's eval-rst blocks are reStructuredText.
func (f *finder) markdown(text string) {
	lines := strings.Split(text, "\n")
	// A label that the page defines is a plain link.
	defer func() {
		f.refs = slices.DeleteFunc(f.refs, func(ref facts.DocRef) bool {
			return ref.Role == facts.MkDocs && strings.Contains(text, "["+ref.Target+"]: ")
		})
	}()
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		trimmed := strings.TrimSpace(line)
		f.line = i + 1
		switch {
		case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~"):
			info := strings.TrimLeft(trimmed, trimmed[:1])
			fence, first := trimmed[:len(trimmed)-len(info)], i+1
			for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), fence); {
				i++
			}
			if strings.Contains(info, "eval-rst") {
				f.restructured(strings.Join(lines[first:i], "\n"), first+1)
			}
		case strings.HasPrefix(strings.TrimLeft(trimmed, "# "), "::: "):
			start := strings.Index(line, "::: ") + len("::: ")
			f.add(facts.MkDocs, line, start+indentOf(line[start:]))
		default:
			f.roles(line, '{', '}')
			f.links(line)
		}
	}
}

// links finds [title][dotted.name] and [dotted.name][]. A name without a dot is more likely a plain link's label, or an index.
func (f *finder) links(line string) {
	for at := 0; ; {
		step := strings.Index(line[at:], "][")
		if step < 0 {
			return
		}
		middle := at + step
		at = middle + 2
		open, start := strings.LastIndexByte(line[:middle], '['), at
		if open < 0 || strings.Count(line[:open], "`")%2 == 1 {
			continue
		}
		if before := line[:open]; strings.TrimRightFunc(before, func(r rune) bool { return isNameRune(r) || r == ']' || r == ')' }) != before {
			continue
		}
		if strings.HasPrefix(line[at:], "]") {
			start = middle - len(strings.TrimLeft(line[open+1:middle], "`"))
		}
		if strings.Contains(dottedPrefix(line[start:]), ".") {
			f.add(facts.MkDocs, line, start)
		}
	}
}
