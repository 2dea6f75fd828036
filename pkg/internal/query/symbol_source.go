package query

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

func symbolCommand() *Command {
	return &Command{
		Name: "symbol", Operands: "SYMBOL", Summary: "Print the source of a function, class or variable",
		Details: "A bare name gives every symbol of that name or, if there is none, every one that contains it, ignoring case. " +
			"Source is served only from a file that is exactly as it was indexed; otherwise the row says stale.",
		Example: "Cart.total --format text", Result: new(symbolResult), run: runSymbol,
		flags: []flag{limitFlag(20), excludeTestsFlag, switchFlag("with-imports", "add the module's import statements", func(r *Request) *bool { return &r.withImports })},
	}
}

type symbolResult struct {
	versioned
	Symbols []symbolSource `json:"symbols"`
	Count   int            `json:"count"`
	covered
}

type symbolSource struct {
	Located
	Source        string  `json:"source"`
	Stale         bool    `json:"stale"`
	StaleReason   *string `json:"stale_reason"`
	StaleCategory *string `json:"stale_category"`
	Imports       *string `json:"imports"`
	Decorators    string  `json:"decorators,omitempty"` // the lines between the first decorator and start_line
}

func runSymbol(s *Session, r *Request) (Result, error) {
	c := ofLookup()
	hits, err := s.symbolHits(r, &c)
	if err != nil {
		return nil, err
	}
	result := &symbolResult{Symbols: []symbolSource{}}
	for _, hit := range s.keptHits(hits, r, &c) {
		result.Symbols = append(result.Symbols, s.sourceOf(hit.Module, s.symbolOf(hit), r.withImports))
	}
	result.Count, result.covered = len(result.Symbols), s.cover(c)
	return result, nil
}

// symbolHits tries ever looser readings of the target.
func (s *Session) symbolHits(r *Request, c *certainty) ([]nameHit, error) {
	target := r.Operands[0]
	name := norm.NFKC.String(target)
	ids, addressed, err := s.placedSymbols(target)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		exact := func(qualified string) bool { return hasDottedSuffix(qualified, name) }
		if hits := s.matchNames(name, exact); hits != nil {
			c.unparsed = s.unparsed(s.keeper(r), mayDefine(func(word string) bool { return word == pyname.Last(name) }))
			return hits, nil
		}
		ids = s.dottedSymbols(name)
	}
	if ids != nil {
		return s.rowsOfTargets(ids, addressed, target, c), nil
	}
	hits := s.matchNames("", containsFolded(name))
	if hits == nil || name == "" {
		return nil, s.symbolNotIndexed(target, name)
	}
	c.unparsed = s.unparsed(s.keeper(r), mayDefine(containsFolded(name)))
	c.hint = "no symbol has exactly this name; these contain it"
	return hits, nil
}

// rowsOfTargets returns every row of some symbols; of "path:line", only the one at that line.
func (s *Session) rowsOfTargets(ids []index.SymbolID, addressed int, target string, c *certainty) (hits []nameHit) {
	_, line, hasLine := cutLine(target)
	for _, id := range ids {
		for position, symbol := range s.module(id.Module).Symbols {
			if symbol.QualifiedName == s.qualifiedName(id) && (!hasLine || encloses(&symbol, line)) {
				hits = append(hits, nameHit{SymbolID: index.SymbolID{Module: id.Module, Position: position}})
			}
		}
	}
	if s.noteOwnFile(ids[0].Module, c); !c.ofTarget && addressed != ids[0].Module {
		// Any module that passes the name on could bind it to something else.
		c.unparsed = s.unparsed(nil, mentioning(pyname.Last(s.qualifiedName(ids[0])), pyname.Last(strings.ReplaceAll(target, "::", "."))))
	}
	return hits
}

func (s *Session) sourceOf(id int, symbol *index.Symbol, withImports bool) symbolSource {
	row := symbolSource{Located: s.locate(id, symbol)}
	file := s.source(id)
	if row.Stale = file.lines == nil; row.Stale {
		row.StaleReason, row.StaleCategory = new("file changed since it was indexed"), new("coords_stale")
		if file.deleted {
			row.StaleReason, row.StaleCategory = new("file deleted"), new("symbol_deleted")
		}
		return row
	}
	row.Source = file.lines.Slice(symbol.StartLine, symbol.EndLine)
	if symbol.DecoratorLine > 0 {
		row.Decorators = file.lines.Slice(symbol.DecoratorLine, symbol.StartLine-1)
	}
	if withImports {
		var statements []string
		for _, span := range s.module(id).ImportLines {
			statements = append(statements, strings.TrimSpace(file.lines.Slice(span[0], span[1])))
		}
		row.Imports = new(strings.Join(statements, "\n"))
	}
	return row
}

func (r *symbolResult) Rows() render.Rows { return rowsOf(r.Symbols).Under("symbols") }

func (r *symbolResult) Text(t *render.Text) {
	for _, symbol := range r.Symbols {
		t.Heading("%s", symbol.heading())
		if symbol.Stale {
			t.Line("(stale: %s)", *symbol.StaleReason)
		}
		if symbol.Imports != nil {
			t.Block(*symbol.Imports)
		}
		t.Block(symbol.Decorators)
		t.Block(symbol.Source)
	}
}
