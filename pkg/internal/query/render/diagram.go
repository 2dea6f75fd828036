package render

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"codemap/pkg/internal/base/textfile"
)

// Graph is a diagram. An edge's ends need not be among the nodes.
type Graph struct {
	Nodes []string
	Edges []Edge
}

// Edge is an arrow. A weight above 1 becomes its label.
type Edge struct {
	From, To string
	Weight   int
}

// Connect adds an arrow. One that is there already is drawn once.
func (g *Graph) Connect(from, to string) { g.Edges = append(g.Edges, Edge{From: from, To: to}) }

// draw visits each node once with its number, and then each edge once.
func (g Graph) draw(node func(number int, name string), edge func(e Edge, from, to int)) {
	numbers, drawn := map[string]int{}, map[Edge]bool{}
	add := func(name string) {
		if _, seen := numbers[name]; !seen {
			numbers[name] = len(numbers)
			node(numbers[name], name)
		}
	}
	for _, name := range g.Nodes {
		add(name)
	}
	for _, e := range g.Edges {
		add(e.From)
		add(e.To)
	}
	for _, e := range g.Edges {
		if !drawn[e] {
			drawn[e] = true
			edge(e, numbers[e.From], numbers[e.To])
		}
	}
}

func (g Graph) writeDot(out *bufio.Writer) {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	quote := func(name string) string { return `"` + escaper.Replace(textfile.Printable(name)) + `"` }
	_, _ = out.WriteString("digraph codemap {\n  rankdir=LR;\n  node [shape=box];\n")
	g.draw(func(_ int, name string) {
		_, _ = fmt.Fprintf(out, "  %s;\n", quote(name))
	}, func(e Edge, _, _ int) {
		label := ""
		if e.Weight > 1 {
			label = fmt.Sprintf(" [label=%d]", e.Weight)
		}
		_, _ = fmt.Fprintf(out, "  %s -> %s%s;\n", quote(e.From), quote(e.To), label)
	})
	_, _ = out.WriteString("}\n")
}

func (g Graph) writeMermaid(out *bufio.Writer) {
	_, _ = out.WriteString("flowchart LR\n")
	g.draw(func(number int, name string) {
		_, _ = fmt.Fprintf(out, "  n%d[\"%s\"]\n", number, mermaidLabel(name))
	}, func(e Edge, from, to int) {
		label := ""
		if e.Weight > 1 {
			label = fmt.Sprintf("|%d|", e.Weight)
		}
		_, _ = fmt.Fprintf(out, "  n%d -->%s n%d\n", from, label, to)
	})
}

// mermaidLabel writes as an entity whatever Mermaid could take for HTML or Markdown.
// An underscore is safe between letters; "__main__" would come out bold.
func mermaidLabel(name string) string {
	var label strings.Builder
	runes := []rune(textfile.Printable(name))
	isPlain := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		if isPlain(i) || r == '.' || r == '/' || r == '_' && isPlain(i-1) && isPlain(i+1) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}
