//go:build cgo

package languages

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
)

// longestParse is the time limit for one file, since some inputs make a grammar loop.
const longestParse = 20 * time.Second

// walker applies a language's rules to a tree.
type walker struct {
	*language
	file      *index.Source
	lines     *source.Lines
	text      string
	withCalls bool
	open      []openSymbol
}

// openSymbol is a definition that encloses the current node.
type openSymbol struct {
	position int
	end      uint32
	isCode   bool // a function, or inside one
}

func readWithGrammar(file *index.Source, grammar string, lines *source.Lines, withCalls bool) {
	w := walker{language: languageNamed(grammar), file: file, lines: lines, text: lines.Source(), withCalls: withCalls}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(w.grammar)
	parser.SetOperationLimit(int(longestParse.Microseconds()))
	// Some grammars do not accept a lone CR as a line break, or need a final newline. Neither fix moves an offset.
	text := w.text + "\n"
	if !strings.Contains(w.text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	tree, err := parser.ParseCtx(context.Background(), nil, []byte(text))
	if err != nil {
		file.Skipped = "its grammar gave up on it"
		return
	}
	defer tree.Close()
	w.text = text
	w.noteError(tree.RootNode())
	wanted := make([]bool, len(w.rules))
	for symbol, rules := range w.rules {
		wanted[symbol] = withCalls && rules != nil || slices.ContainsFunc(rules, rule.defines)
	}
	nodes, done := nodesOf(tree.RootNode(), wanted), uint32(0)
	for i := range nodes {
		if start := nodes[i].StartByte(); start >= done && !w.visit(&nodes[i], start) {
			done = nodes[i].EndByte()
		}
	}
}

func (w *walker) line(offset uint32) int { return min(w.lines.Line(offset), max(w.lines.Count(), 1)) }

func (w *walker) noteError(n *sitter.Node) {
	for n.HasError() {
		w.file.ErrorLine = w.line(n.StartByte())
		i, count := 0, int(n.ChildCount())
		for i < count && !n.Child(i).HasError() {
			i++
		}
		if i == count {
			return
		}
		n = n.Child(i)
	}
}

func (w *walker) inCode() bool { return len(w.open) > 0 && w.open[len(w.open)-1].isCode }

// visit applies the first rule that matches a node, and reports whether to visit its children.
func (w *walker) visit(n *sitter.Node, start uint32) bool {
	for len(w.open) > 0 && w.open[len(w.open)-1].end <= start {
		w.open = w.open[:len(w.open)-1]
	}
	for _, r := range w.rules[n.Symbol()] {
		if !r.defines() && !w.withCalls || r.kind == outline.Variable && w.inCode() ||
			slices.ContainsFunc(r.conditions, func(condition string) bool { return !satisfies(n, condition, w.text) }) {
			continue
		}
		if name := follow(n, r.name); name != nil {
			return w.apply(&r, n, name)
		}
	}
	return true
}

func (w *walker) apply(r *rule, n, name *sitter.Node) (goesOn bool) {
	switch r.kind {
	case importRule:
		w.file.Statements = append(w.file.Statements, index.Statement{Text: w.text[name.StartByte():name.EndByte()], Line: w.line(n.StartByte())})
		return false
	case callRule:
		w.addCall(n.StartByte(), name.EndByte())
	case macroRule:
		for _, match := range callInTokens().FindAllStringSubmatchIndex(w.text[n.StartByte():n.EndByte()], -1) {
			if match[3] > 0 {
				w.addCall(n.StartByte(), n.StartByte()+uint32(match[3]))
			}
		}
		return false
	default:
		w.addSymbol(r, n, name)
	}
	return true
}

// callInTokens finds what looks like a call among a macro's arguments, which the grammar leaves unparsed. It skips strings.
var callInTokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(\w+)\(`) })

func (w *walker) addCall(start, end uint32) {
	const longestCallee = 300
	call := index.Call{Line: w.line(max(end, 1) - 1), Owner: -1}
	if call.Qualifier, call.Name = splitName(w.text[max(int(start), int(end)-longestCallee):end]); call.Name == "" {
		return
	}
	if len(w.open) > 0 {
		call.Owner = w.open[len(w.open)-1].position
	}
	w.file.Calls = append(w.file.Calls, call)
}
