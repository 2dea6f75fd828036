package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// wrappingMagics run the Python that follows them.
var wrappingMagics = []string{"time", "timeit", "prun", "capture", "debug", "memit"}

// magicPatterns recognise IPython's syntax at the start of a statement.
var magicPatterns = sync.OnceValue(func() (p struct{ wrapper, run, assignment, help *regexp.Regexp }) {
	p.wrapper = regexp.MustCompile(`^%(?:` + strings.Join(wrappingMagics, "|") + `)(?:[ \t]+-[a-zA-Z]+(?:[ \t]*\d+)?)*[ \t]+([^-\s])`)
	p.run = regexp.MustCompile(`^%run[ \t]+(?:-i[ \t]+)?(?:\./)?([a-zA-Z_]\w*(?:/[a-zA-Z_]\w*)*)(?:\.py)?(?:\s|$)`)
	p.assignment = regexp.MustCompile(`^[\w.,()\[\] \t]+=[ \t]*([%!])`)
	p.help = regexp.MustCompile(`^[\w.*\[\]]+\?\??\s*$`)
	return p
})

// addCell appends a code cell as Python. A line of IPython's own syntax becomes "pass", unless it runs some Python:
//
//	!ls              pass
//	files = !ls      files = input()
//	%time fit(data)  fit(data)
//	%run helpers.py  from helpers import *
func (t *mappedText) addCell(cell mappedText) {
	text := string(cell.bytes)
	if magic, isCellMagic := strings.CutPrefix(strings.TrimSpace(text), "%%"); isCellMagic && !slices.Contains(wrappingMagics, append(strings.Fields(magic), "")[0]) {
		return
	}
	var scanner Scanner
	end, inMagic := 0, false
	for line := range strings.Lines(text) {
		start, code := end, strings.TrimLeft(line, " \t")
		end += len(line)
		from, keep, replacement := end-len(code), 0, ""
		if !inMagic && scanner.AtStatement() {
			keep, replacement = translateMagic(code)
		}
		switch {
		case inMagic: // the rest of a command that went on after a backslash
		case replacement != "":
			t.copyFrom(cell, start, from+keep)
			at := cell.spans[from+keep].start
			t.add(replacement, span{at, at})
		default:
			t.copyFrom(cell, start, from)
			t.copyFrom(cell, from+keep, end)
			scanner.Mask(code[keep:])
		}
		inMagic = (inMagic || replacement != "") && strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
		if len(t.bytes) > 0 && t.bytes[len(t.bytes)-1] != '\n' {
			last := cell.spans[end-1]
			if text[end-1] != '\n' {
				last.start = last.end
			}
			t.add("\n", last)
		}
	}
}

// translateMagic looks at a statement's first line. If it gives a replacement, that follows the first size bytes in place of the rest.
// Otherwise the line is Python once those bytes are dropped.
func translateMagic(line string) (size int, replacement string) {
	if !strings.ContainsAny(line, "%!?") {
		return 0, ""
	}
	patterns := magicPatterns()
	if match := patterns.wrapper.FindStringSubmatchIndex(line); match != nil && !strings.ContainsAny(line[match[2]:match[3]], "%!") {
		return match[2], ""
	}
	if match := patterns.run.FindStringSubmatch(line); match != nil {
		return 0, "from " + strings.ReplaceAll(match[1], "/", ".") + " import *"
	}
	if match := patterns.assignment.FindStringSubmatchIndex(line); match != nil {
		return match[2], "input()"
	}
	if strings.ContainsAny(line[:1], "%!?") || patterns.help.MatchString(line) {
		return 0, "pass"
	}
	return 0, ""
}
