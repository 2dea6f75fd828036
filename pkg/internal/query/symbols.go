package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func ofLookup() certainty { return certainty{method: "index-lookup", rated: true} }

// nameHit is one row of a module's symbols.
type nameHit struct {
	index.SymbolID
	name     string
	variable bool
}

// matchNames returns the symbols whose qualified name matches: definitions, then variables,
// each in index order. Only modules with a name that contains literal are looked at.
func (s *Session) matchNames(literal string, matches func(qualified string) bool) []nameHit {
	var definitions, variables []nameHit
	for id := range s.index.Header.Modules {
		names, position := s.symbolNames(id), 0
		if !strings.Contains(names, literal) {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			name, isVariable := strings.CutPrefix(name, index.VariableMark)
			if hit := (nameHit{index.SymbolID{Module: id, Position: position}, name, isVariable}); matches(name) && !s.repeatsSource(hit) {
				if isVariable {
					variables = append(variables, hit)
				} else {
					definitions = append(definitions, hit)
				}
			}
			position++
		}
	}
	return append(definitions, variables...)
}

func (s *Session) symbolNames(id int) string {
	if s.names == nil {
		s.names = index.Read(s.index, index.Names)
	}
	return s.names.Get(id)
}

// repeatsSource reports whether a symbol is a stub's copy of one in the .py file beside it.
func (s *Session) repeatsSource(hit nameHit) bool {
	if !s.summary(hit.Module).Shadowed {
		return false
	}
	key, _ := s.key(s.module(hit.Module).StubOf)
	_, inSource := s.symbolNamed(key.ID, hit.name)
	return inSource
}

// Located is a symbol and where it is.
type Located struct {
	Name          string           `json:"name"`
	QualifiedName string           `json:"qualified_name"`
	Type          facts.SymbolType `json:"type"`
	Module        string           `json:"module"`
	Path          string           `json:"path"`
	StartLine     int              `json:"start_line"`
	EndLine       int              `json:"end_line"`
}

func (s *Session) locate(id int, symbol *index.Symbol) Located {
	module := s.summary(id)
	return Located{symbol.Name, symbol.QualifiedName, symbol.Type, module.Name, module.Path, symbol.StartLine, symbol.EndLine}
}

func (l *Located) heading() string {
	return fmt.Sprintf("%s:%d-%d: %s %s", l.Path, l.StartLine, l.EndLine, l.Type, l.QualifiedName)
}

// keptHits applies --exclude-tests and --limit.
func (s *Session) keptHits(hits []nameHit, r *Request, c *certainty) []nameHit {
	return capped(slices.DeleteFunc(hits, func(hit nameHit) bool { return !r.keeps(s.summary(hit.Module)) }), r.limit, c)
}

func (s *Session) keeper(r *Request) func(id int) bool {
	return func(id int) bool { return !r.excludeTests && r.entity == "" || r.keeps(s.summary(id)) }
}

func symbolsCommand() *Command {
	return &Command{
		Name: "symbols", Operands: "MODULE", Summary: "List what a module defines, with line ranges",
		Details: "Each def is a row, overloads and property setters included. Functions inside functions are not listed.",
		Example: "shop.cart", Result: new(symbolsResult), run: runSymbols,
		flags: []flag{switchFlag("variables", "also list module and class variables, and attributes set on self", func(r *Request) *bool { return &r.variables })},
	}
}

type symbolsResult struct {
	versioned
	Module  string         `json:"module"`
	Path    string         `json:"path"`
	Symbols []index.Symbol `json:"symbols"`
	Count   int            `json:"count"`
	covered
}

func runSymbols(s *Session, r *Request) (Result, error) {
	id, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	module, c := s.module(id), ofLookup()
	s.noteOwnFile(id, &c)
	symbols := slices.DeleteFunc(slices.Clone(module.Symbols), func(symbol index.Symbol) bool { return symbol.Type == facts.Variable && !r.variables })
	return &symbolsResult{Module: module.Name, Path: module.Path, Symbols: symbols, Count: len(symbols), covered: s.cover(c)}, nil
}

func (r *symbolsResult) Rows() render.Rows { return rowsOf(r.Symbols).Under("symbols") }

func (r *symbolsResult) Text(t *render.Text) {
	t.Heading("%s", r.Path)
	for _, symbol := range r.Symbols {
		t.Line("%d-%d %s %s", symbol.StartLine, symbol.EndLine, symbol.Type, symbol.QualifiedName)
	}
}

func findSymbolCommand() *Command {
	return &Command{
		Name: "find-symbol", Operands: "REGEX", Summary: "Find symbols whose qualified name matches a pattern",
		Details: "The search ignores case, and takes RE2 syntax (no lookaround or backreferences). Variables come after definitions.",
		Example: `'^Cart\.'`, Result: new(findSymbolResult), run: runFindSymbol, flags: []flag{limitFlag(20), excludeTestsFlag},
	}
}

type findSymbolResult struct {
	versioned
	Pattern string    `json:"pattern"`
	Matches []Located `json:"matches"`
	Count   int       `json:"count"`
	covered
}

func runFindSymbol(s *Session, r *Request) (Result, error) {
	pattern, err := regexp.Compile("(?i)" + r.Operands[0])
	if err != nil {
		failure := NewFailure(process.Usage, "invalid regex", strings.Replace(err.Error(), "(?i)", "", 1))
		failure.Pattern = r.Operands[0]
		return nil, failure
	}
	matches := pattern.MatchString
	if regexp.QuoteMeta(r.Operands[0]) == r.Operands[0] {
		matches = containsFolded(r.Operands[0]) // many times faster
	}
	c := ofLookup()
	result := &findSymbolResult{Pattern: r.Operands[0], Matches: []Located{}}
	for _, hit := range s.keptHits(s.matchNames("", matches), r, &c) {
		result.Matches = append(result.Matches, s.locate(hit.Module, s.symbolOf(hit)))
	}
	c.unparsed = s.unparsed(s.keeper(r), mayDefine(matches))
	result.Count, result.covered = len(result.Matches), s.cover(c)
	return result, nil
}

func (s *Session) symbolOf(hit nameHit) *index.Symbol {
	return &s.module(hit.Module).Symbols[hit.Position]
}

func containsFolded(part string) func(string) bool {
	part = strings.ToLower(part)
	return func(name string) bool { return strings.Contains(strings.ToLower(name), part) }
}

// mayDefine returns a test for lines with a word that matches, alone or as a member of a class above it.
func mayDefine(matches func(qualified string) bool) lineTest {
	const deepest = 4
	var current *index.Degraded
	var classes []string
	return func(file *index.Degraded, line string) bool {
		if file != current {
			current, classes = file, nil
		}
		found, previous := false, ""
		for word := range words(line) {
			found = found || matches(word)
			for i := len(classes) - 1; i >= max(0, len(classes)-deepest) && !found; i-- {
				found = matches(classes[i]+"."+word) || matches(strings.Join(classes[i:], ".")+"."+word)
			}
			if previous == "class" {
				classes = append(classes, word)
			}
			previous = word
		}
		return found
	}
}

func (r *findSymbolResult) Rows() render.Rows { return rowsOf(r.Matches).Under("matches") }

func (r *findSymbolResult) Text(t *render.Text) {
	for _, match := range r.Matches {
		t.Line("%s", match.heading())
	}
}
