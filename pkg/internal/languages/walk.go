//go:build cgo

package languages

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	sitter "github.com/smacker/go-tree-sitter"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
)

// longestParse bounds a grammar that a file sends in circles.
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

// openSymbol is one that the walk is inside of.
type openSymbol struct {
	position int
	end      uint32
	isCode   bool // a function, or inside one
}

func readWithGrammar(file *index.Source, lines *source.Lines, withCalls bool) {
	w := walker{language: languageNamed(file.Language), file: file, lines: lines, text: lines.Source(), withCalls: withCalls}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(w.grammar)
	parser.SetOperationLimit(int(longestParse.Microseconds()))
	// Some grammars know no lone CR, and want the last line ended. Neither change moves an offset.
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

// visit applies the first rule that fits a node, and reports whether its children matter.
func (w *walker) visit(n *sitter.Node, start uint32) bool {
	for len(w.open) > 0 && w.open[len(w.open)-1].end <= start {
		w.open = w.open[:len(w.open)-1]
	}
	for _, r := range w.rules[n.Symbol()] {
		if !r.defines() && !w.withCalls || r.kind == outline.Variable && w.inCode() ||
			slices.ContainsFunc(r.conditions, func(condition string) bool { return !holds(n, condition, w.text) }) {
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

// callInTokens finds what looks like a call among a macro's arguments, which no grammar parses. Strings are passed over.
var callInTokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(\w+)\(`) })

// withoutTypeArguments cuts "<...>" or "[...]" from the end of a name.
func withoutTypeArguments(text string) string {
	depth := 0
	for i := len(text) - 1; i >= 0 && (depth > 0 || i == len(text)-1); i-- {
		if strings.IndexByte(">]", text[i]) >= 0 {
			depth++
		} else if strings.IndexByte("<[", text[i]) >= 0 {
			if depth--; depth == 0 {
				return strings.TrimSuffix(text[:i], "::")
			}
		}
	}
	return text
}

// splitName returns the last name of an expression, and what qualifies it: a name, "?" for anything else, or "".
func splitName(text string) (qualifier, name string) {
	text = withoutTypeArguments(text)
	rest := strings.TrimRightFunc(strings.TrimRight(text, "?!"), isNameRune)
	name, rest = text[len(rest):], strings.TrimRightFunc(rest, unicode.IsSpace)
	for _, separator := range []string{"?.", "&.", ".", "::", "->", `\`} {
		if before, isMember := strings.CutSuffix(rest, separator); isMember {
			before = withoutTypeArguments(strings.TrimRightFunc(before, unicode.IsSpace))
			further := strings.TrimRightFunc(before, isNameRune)
			// In "a.b.f()", b is a field. In "a::b::f()" it is a module.
			if further == before || separator != "::" && strings.HasSuffix(further, ".") && !unicode.IsUpper(rune(before[len(further)])) {
				return "?", name
			}
			return before[len(further):], name
		}
	}
	return "", name
}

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

func isCommentOrBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "//") ||
		(strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "* ") || line == "*" || line == "*/") && !strings.ContainsAny(line[len(line)-1:], "};)")
}

// holders are the types whose functions are methods.
var holders = []string{"class", "struct", "interface", "trait", "impl", "enum", "object", "extension", "record"}

func (w *walker) addSymbol(r *rule, n, name *sitter.Node) {
	symbol := outline.Symbol{Type: r.kind, StartLine: w.line(name.StartByte()), Depth: len(w.open), Signature: w.signature(n, name)}
	symbol.Name = strings.Trim(outline.OneLine(w.text[name.StartByte():name.EndByte()]), "\"'`")
	symbol.EndLine = max(w.line(uint32(max(len(strings.TrimRightFunc(w.text[:n.EndByte()], unicode.IsSpace))-1, 0))), symbol.StartLine)
	// Where indentation ends a body, a grammar may count the comments after it in.
	for symbol.EndLine > symbol.StartLine && isCommentOrBlank(w.lines.Text(symbol.EndLine)) {
		symbol.EndLine--
	}
	if first := w.line(n.StartByte()); first < symbol.StartLine {
		symbol.FirstLine = first
	}
	prefix, inHolder := "", false
	if len(w.open) > 0 {
		outer := &w.file.Symbols[w.open[len(w.open)-1].position]
		prefix, inHolder, outer.EndLine = outer.QualifiedName+".", slices.Contains(holders, outer.Type), max(outer.EndLine, symbol.EndLine)
	}
	// A C++ method, or a function that is assigned to a member, names its holder itself.
	qualifier, last := splitName(symbol.Name)
	if r.owner != "" {
		if owner := follow(n, r.owner); owner != nil {
			_, qualifier = splitName(w.text[owner.StartByte():owner.EndByte()])
		}
	}
	if (r.kind == outline.Function || r.kind == "impl" || r.kind == "extension") && last != "" && !strings.Contains(symbol.Name, "operator") && w.text[name.StartByte()] != '`' {
		if tilde := strings.LastIndex(symbol.Name, "::~"); tilde >= 0 {
			qualifier, last = symbol.Name[:tilde], "~"+last
		}
		if strings.HasPrefix(symbol.Name, "~") || strings.ContainsAny(symbol.Name, "-=") && qualifier == "" {
			last = symbol.Name
		}
		if symbol.Name = last; r.kind == outline.Function && qualifier != "" && qualifier != "?" && qualifier != "exports" {
			prefix, inHolder = prefix+qualifier+".", true
		}
	}
	if symbol.QualifiedName = prefix + symbol.Name; inHolder && r.kind == outline.Function {
		symbol.Type = outline.Method
	}
	if symbol.Name != "" {
		w.open = append(w.open, openSymbol{len(w.file.Symbols), n.EndByte(), w.inCode() || r.kind == outline.Function})
		w.file.Symbols = append(w.file.Symbols, symbol)
	}
}

// signature returns a definition from the line of its name up to its body, on one line and without comments.
func (w *walker) signature(n, name *sitter.Node) string {
	start := w.lines.Start(w.line(name.StartByte()))
	if before := w.text[start:max(start, int(n.StartByte()))]; strings.ContainsAny(before, "{};(,") {
		start = int(n.StartByte())
	}
	end := min(int(n.EndByte()), start+8*longestSignature)
	if body := follow(n, "body|value/body|right/body"); body != nil && body.StartByte() >= name.EndByte() {
		end = min(end, int(body.StartByte()))
	}
	text, nameEnd := []byte(nil), int(name.EndByte())
	depth, inString := 0, false
	for i := start; i < end; i++ {
		switch c, isAfterName := w.text[i], i >= nameEnd; {
		case c == '"' && (i == 0 || w.text[i-1] != '\\' && w.text[i-1] != '\''):
			inString = !inString
		case inString && c != '\n' && c != '\r':
		case strings.HasPrefix(w.text[i:], " //") || strings.HasPrefix(w.text[i:], " # ") || strings.HasPrefix(w.text[i:], " -- "):
			i += strings.IndexAny(w.text[i:], "\r\n") - 1
			continue
		case depth <= 0 && isAfterName && (c == '\n' || c == '\r' || c == ';' || c == '{' && !strings.HasPrefix(w.text[i:], "{}")):
			end = i
			continue
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
		text = append(text, w.text[i])
	}
	return strings.TrimSuffix(strings.TrimRight(outline.OneLine(string(text)), " ="), " do")
}
