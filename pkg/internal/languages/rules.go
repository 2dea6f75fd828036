//go:build cgo

package languages

import (
	"embed"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
)

// ruleFiles holds a table of rules for each language; rules/README.md describes the format.
// Tree-sitter's own queries are not used, since compiling one takes longer than making a whole outline should.
//
//go:embed rules/*.txt
var ruleFiles embed.FS

// rule says what a type of syntax node means: a definition, a call or an import.
type rule struct {
	kind string // a symbol's type, or callRule, importRule or macroRule
	name string // the path from the node to its name
	// owner is the path to the receiver's type, for a method that is declared outside its type, as in Go.
	owner      string
	conditions []string
}

const (
	callRule   = "call"
	importRule = "import"
	macroRule  = "macro-calls"
)

func (r rule) defines() bool {
	return r.kind != callRule && r.kind != importRule && r.kind != macroRule
}

// language is a grammar with its rules by node type.
type language struct {
	grammar *sitter.Language
	rules   [][]rule
}

var languages sync.Map

func languageNamed(name string) *language {
	if known, ok := languages.Load(name); ok {
		return known.(*language)
	}
	l := &language{grammar: grammars[name].load()}
	table, _ := ruleFiles.ReadFile("rules/" + grammars[name].rules + ".txt")
	byType := map[string][]rule{}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) >= 2 && fields[0] != "#" {
			r := rule{kind: fields[0], name: append(fields, ".")[2]}
			for _, option := range fields[min(3, len(fields)):] {
				if owner, ok := strings.CutPrefix(option, "of="); ok {
					r.owner = owner
				} else {
					r.conditions = append(r.conditions, option)
				}
			}
			for nodeType := range strings.SplitSeq(fields[1], ",") {
				byType[nodeType] = append(byType[nodeType], r)
			}
		}
	}
	l.rules = make([][]rule, l.grammar.SymbolCount())
	for symbol := range l.rules {
		if l.grammar.SymbolType(sitter.Symbol(symbol)) == sitter.SymbolTypeRegular {
			l.rules[symbol] = byType[l.grammar.SymbolName(sitter.Symbol(symbol))]
		}
	}
	languages.Store(name, l)
	return l
}

// follow tries each of the "|"-separated paths from a node, and returns the first node that it reaches, or nil.
func follow(n *sitter.Node, paths string) *sitter.Node {
	for path := range strings.SplitSeq(paths, "|") {
		at := n
		for step := range strings.SplitSeq(path, "/") {
			if at != nil {
				at = followStep(at, step)
			}
		}
		if at != nil {
			return at
		}
	}
	return nil
}

func followStep(n *sitter.Node, step string) *sitter.Node {
	switch name := step[1:]; step[0] {
	case '.':
		return n
	case '^':
		return n.Parent()
	case '0':
		return n.NamedChild(0)
	case ':':
		for i := range int(n.ChildCount()) {
			if child := n.Child(i); child.Type() == name {
				return child
			}
		}
		return nil
	case '*':
		for {
			inner := n.ChildByFieldName(name)
			if inner == nil && strings.HasSuffix(n.Type(), "_"+name) {
				inner = n.NamedChild(0)
			}
			if inner == nil {
				return n
			}
			n = inner
		}
	}
	return n.ChildByFieldName(step)
}

// satisfies checks a condition: "path", "path=type,type" or "path==text,text". A leading "!" negates it.
func satisfies(n *sitter.Node, condition, text string) bool {
	condition, isNegated := strings.CutPrefix(condition, "!")
	path, wanted, isCompared := strings.Cut(condition, "=")
	found := follow(n, path)
	if found == nil || !isCompared {
		return (found != nil) != isNegated
	}
	actual := found.Type()
	if wanted[0] == '=' {
		wanted, actual = wanted[1:], text[found.StartByte():found.EndByte()]
	}
	return slices.Contains(strings.Split(wanted, ","), actual) != isNegated
}
