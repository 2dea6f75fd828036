package languages

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
)

type heading struct {
	title              string
	level, line, first int
}

// addHeadings gives each heading the lines up to the next one of its level or above.
func addHeadings(file *outline.File, headings []heading, lines *source.Lines) {
	var open []int
	end := func(before int) {
		symbol := &file.Symbols[open[len(open)-1]]
		for symbol.EndLine = before - 1; symbol.EndLine > symbol.StartLine && strings.TrimSpace(lines.Text(symbol.EndLine)) == ""; {
			symbol.EndLine--
		}
		open = open[:len(open)-1]
	}
	for i, h := range headings {
		for len(open) > 0 && headings[open[len(open)-1]].level >= h.level {
			end(h.first)
		}
		symbol := outline.Symbol{Name: h.title, QualifiedName: h.title, Type: outline.Heading, Signature: h.title, StartLine: h.line, Depth: len(open)}
		if len(open) > 0 {
			symbol.QualifiedName = file.Symbols[open[len(open)-1]].QualifiedName + " > " + h.title
		}
		if h.first < h.line {
			symbol.FirstLine = h.first
		}
		file.Symbols, open = append(file.Symbols, symbol), append(open, i)
	}
	for len(open) > 0 {
		end(lines.Count() + 1)
	}
}

func markdownHeadings(lines *source.Lines) (headings []heading) {
	plain := strings.Split(lines.Slice(1, lines.Count()), "\n")
	// Blank out front matter, which would parse as a horizontal rule and a heading.
	if isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }; isFence(plain[0]) {
		clear(plain[:2+slices.IndexFunc(plain[1:], isFence)])
	}
	joined := source.NewLines(strings.Join(plain, "\n"))
	data := []byte(joined.Source())
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(data))
	for n := document.FirstChild(); n != nil; n = n.NextSibling() {
		if h, ok := n.(*ast.Heading); ok && h.Lines().Len() > 0 {
			line := joined.Line(uint32(h.Lines().At(0).Start))
			headings = append(headings, heading{outline.OneLine(string(h.Lines().Value(data))), h.Level, line, line})
		}
	}
	return headings
}

func isAdornment(line string) bool {
	return len(line) >= 2 && strings.ContainsAny(line[:1], "=-`:'\"~^_*+#<>.") && strings.Trim(line, line[:1]) == "" && line != "::" && line != ".."
}

// restructuredHeadings finds the titles of reStructuredText. Each new style of underline or overline gets the next level.
func restructuredHeadings(lines *source.Lines) (headings []heading) {
	var styles []string
	at := func(number int) string { return strings.TrimRight(lines.Text(number), " \t") }
	for number, free := 1, 1; number < lines.Count(); number++ {
		title, under := strings.TrimSpace(at(number)), at(number+1)
		if title == "" || isAdornment(title) || !isAdornment(under) || len(under) < min(4, utf8.RuneCountInString(title)) {
			continue
		}
		style, first := under[:1], number
		if number > free && at(number-1) == under {
			style, first = under[:2], number-1
		} else if title != at(number) || number > free && at(number-1) != "" {
			continue
		}
		if !slices.Contains(styles, style) {
			styles = append(styles, style)
		}
		headings, free = append(headings, heading{title, slices.Index(styles, style), number, first}), number+2
	}
	return headings
}
