//go:build cgo

package languages

import (
	"slices"
	"strings"
	"unicode"

	sitter "github.com/smacker/go-tree-sitter"

	"codemap/pkg/internal/index/outline"
)

func isCommentOrBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "//") ||
		(strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "* ") || line == "*" || line == "*/") && !strings.ContainsAny(line[len(line)-1:], "};)")
}

// containerTypes are the symbol types whose functions are methods.
var containerTypes = []string{"class", "struct", "interface", "trait", "impl", "enum", "object", "extension", "record"}

func (w *walker) addSymbol(r *rule, n, name *sitter.Node) {
	symbol := outline.Symbol{Type: r.kind, StartLine: w.line(name.StartByte()), Depth: len(w.open), Signature: w.signature(n, name)}
	symbol.Name = strings.Trim(outline.OneLine(w.text[name.StartByte():name.EndByte()]), "\"'`")
	symbol.EndLine = max(w.line(uint32(max(len(strings.TrimRightFunc(w.text[:n.EndByte()], unicode.IsSpace))-1, 0))), symbol.StartLine)
	// In a language where indentation ends a body, the grammar may include the comments that follow the body.
	for symbol.EndLine > symbol.StartLine && isCommentOrBlank(w.lines.Text(symbol.EndLine)) {
		symbol.EndLine--
	}
	if first := w.line(n.StartByte()); first < symbol.StartLine {
		symbol.FirstLine = first
	}
	prefix, inContainer := "", false
	if len(w.open) > 0 {
		outer := &w.file.Symbols[w.open[len(w.open)-1].position]
		prefix, inContainer, outer.EndLine = outer.QualifiedName+".", slices.Contains(containerTypes, outer.Type), max(outer.EndLine, symbol.EndLine)
	}
	// A name such as C++'s "Cart::total" or JavaScript's "Cart.total = ..." includes the type that owns it.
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
			prefix, inContainer = prefix+qualifier+".", true
		}
	}
	if symbol.QualifiedName = prefix + symbol.Name; inContainer && r.kind == outline.Function {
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
