package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"codemap/pkg/internal/python/pyname"
)

// wrappingMagics run the Python that follows them.
var wrappingMagics = []string{"time", "timeit", "prun", "lprun", "mprun", "capture", "debug", "memit"}

// magicPatterns recognise IPython's syntax at the start of a statement.
var magicPatterns = sync.OnceValue(func() (p struct{ wrapper, run, python, assignment, bare *regexp.Regexp }) {
	const target, option = `[\w.,()\[\] \t]+=[ \t]*`, `[ \t]+(?:-f[ \t]*[\w.]+|-[a-zA-Z]+(?:[ \t]*\d+)?)`
	p.wrapper = regexp.MustCompile(`^(` + target + `)?(?:%%timeit|%(?:` + strings.Join(wrappingMagics, "|") + `))(?:` + option + `)*[ \t]+([^-%!\s])`)
	p.run = regexp.MustCompile(`^%(?:run[ \t]+(?:-i[ \t]+)?(?:\./)?|(aimport)[ \t]+)([a-zA-Z_]\w*(?:[/.][a-zA-Z_]\w*)*?)(?:\.py|\.ipynb)?(?:\s|$)`)
	p.python = regexp.MustCompile(`^(?:%run|![ \t]*(?:python[\d.]*|\{sys\.executable\}))([ \t].*)`)
	p.assignment = regexp.MustCompile(`^(` + target + `)[%!]`)
	// IPython also takes a question mark for help, and some commands without their %.
	p.bare = regexp.MustCompile(`^(?:[%!?]|[\w.*\[\]]+\?\??\s*$|(?:pip|conda|ls|ll|cd|pwd|cat|mkdir|rm|cp|mv|env|run|load_ext|matplotlib|time|timeit)(?:[ \t]+[\w~/$"'-]|\s*$))`)
	return p
})

// addCell appends a code cell as Python. A line of IPython's own syntax becomes "pass", unless it runs some Python:
//
//	!ls              pass
//	files = !ls      files = input()
//	%time fit(data)  fit(data)
//	%run helpers.py  from helpers import *
//	!python -m seed  get_ipython().system("python -m seed")
func (t *mappedText) addCell(cell mappedText) {
	text := string(cell.bytes)
	if magic, isCellMagic := strings.CutPrefix(strings.TrimSpace(text), "%%"); isCellMagic && !slices.Contains(wrappingMagics, append(strings.Fields(magic), "")[0]) {
		return
	}
	// IPython removes the indentation of the first line from all lines.
	blank := text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))]
	indent := blank[strings.LastIndexAny(blank, "\r\n")+1:]
	var scanner Scanner
	end, inMagic := 0, false
	for line := range strings.Lines(text) {
		end += len(line)
		start, code := end-len(strings.TrimPrefix(line, indent)), strings.TrimLeft(line, " \t")
		from, m := end-len(code), translation{}
		if !inMagic && scanner.AtStatement() {
			m = translateMagic(code)
		}
		switch {
		case inMagic: // the rest of a command that went on after a backslash
		case m.replacement != "":
			t.copyFrom(cell, start, from+m.kept)
			at := cell.spans[from+m.kept].start
			t.add(m.replacement, span{at, at})
		default:
			t.copyFrom(cell, start, from+m.kept)
			t.copyFrom(cell, from+m.resumes, end)
			scanner.Mask(code[m.resumes:])
		}
		inMagic = (inMagic || m.replacement != "") && strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
		if len(t.bytes) > 0 && t.bytes[len(t.bytes)-1] != '\n' {
			last := cell.spans[end-1]
			if text[end-1] != '\n' {
				last.start = last.end
			}
			t.add("\n", last)
		}
	}
}

// translation turns a line into Python. Its first bytes are kept. Then comes the replacement if there is one, or else the line from resumes on.
type translation struct {
	kept, resumes int
	replacement   string
}

// translateMagic translates the first line of a statement.
func translateMagic(line string) translation {
	patterns := magicPatterns()
	if match := patterns.wrapper.FindStringSubmatchIndex(line); match != nil {
		return translation{kept: max(match[3], 0), resumes: match[4]}
	}
	if match := patterns.run.FindStringSubmatch(line); match != nil && match[1] != "" {
		return translation{replacement: "import " + strings.ReplaceAll(match[2], "/", ".")}
	} else if match != nil {
		return translation{replacement: "from " + strings.ReplaceAll(match[2], "/", ".") + " import *"}
	}
	if match := patterns.python.FindStringSubmatch(line); match != nil {
		return translation{replacement: "get_ipython().system(" + strconv.Quote("python"+strings.TrimRight(match[1], "\r")) + ")"}
	}
	if match := patterns.assignment.FindStringSubmatchIndex(line); match != nil {
		return translation{kept: match[3], replacement: "input()"}
	}
	if patterns.bare.MatchString(line) && !isExpression(line) {
		return translation{replacement: "pass"}
	}
	return translation{}
}

// isExpression tells a variable that has a command's name, as in "time if slow else 0" or a bare "env", from the command.
func isExpression(line string) bool {
	words := strings.Fields(line)
	return pyname.IsDotted(words[0]) && (len(words) == 1 || slices.Contains([]string{"if", "in", "is", "and", "or", "not", "-", "/"}, words[1]))
}
