package source

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Symbol() *command.Command {
	return &command.Command{
		Name: "symbol", Operands: "SYMBOL", Summary: "Print the source of a function, class or variable",
		Details: "A bare name gives every symbol of that name or, if there is none, every one that contains it, ignoring case. " +
			"Source is served only from a file that is exactly as it was indexed; otherwise the row says stale.",
		Example: "Cart.total --format text", Result: new(symbolResult), TakesDraft: true, New: command.With[symbolOptions],
	}
}

type symbolOptions struct {
	view.Listing
	withImports bool
}

func (o *symbolOptions) Bind(f command.Flags) {
	f.Limit(&o.Limit, 20)
	f.ExcludeTests(&o.Filter)
	f.Switch(&o.withImports, "with-imports", "add the module's import statements")
}

type symbolResult struct {
	command.Versioned
	Symbols []symbolSource `json:"symbols"`
	Count   int            `json:"count"`
	view.Assessment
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

func (o *symbolOptions) Run(v *view.View, operands []string) (command.Result, error) {
	c := view.FromLookup()
	hits, err := symbolHits(v, operands[0], o, &c)
	if err != nil {
		return nil, err
	}
	result := &symbolResult{Symbols: []symbolSource{}}
	for _, hit := range keptHits(v, hits, o.Listing, &c) {
		result.Symbols = append(result.Symbols, sourceOf(v, hit.Module, symbolOf(v, hit), o.withImports))
	}
	result.Count, result.Assessment = len(result.Symbols), v.Assess(c)
	return result, nil
}

// symbolHits tries ever looser readings of the target.
func symbolHits(v *view.View, target string, o *symbolOptions, c *view.Completeness) ([]view.NameHit, error) {
	name := norm.NFKC.String(target)
	ids, addressed, err := v.PlacedSymbols(target)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		exact := func(qualified string) bool { return pyname.EndsIn(qualified, name) }
		if hits := v.MatchNames(name, exact); hits != nil {
			c.Unparsed = v.Unparsed(v.Keeper(o.Filter), mayDefine(func(word string) bool { return word == pyname.Last(name) }))
			v.CheckUnseenDefinitions(c, pyname.Last(name))
			return hits, nil
		}
		ids = v.DottedSymbols(name)
	}
	if ids != nil {
		return rowsOfTargets(v, ids, addressed, target, c), nil
	}
	hits := v.MatchNames("", containsFolded(name))
	if hits == nil || name == "" {
		return nil, v.SymbolNotIndexed(target, name)
	}
	c.Unparsed = v.Unparsed(v.Keeper(o.Filter), mayDefine(containsFolded(name)))
	v.CheckUnseenMatches(c, containsFolded(pyname.Last(name)))
	c.Hint = "no symbol has exactly this name; these contain it"
	return hits, nil
}

// rowsOfTargets returns every row of some symbols; of "path:line", only the one at that line.
func rowsOfTargets(v *view.View, ids []index.SymbolID, addressed int, target string, c *view.Completeness) (hits []view.NameHit) {
	_, line, hasLine := view.CutLine(target)
	for _, id := range ids {
		for position, symbol := range v.Module(id.Module).Symbols {
			if symbol.QualifiedName == v.QualifiedName(id) && (!hasLine || view.Encloses(&symbol, line)) {
				hits = append(hits, view.NameHit{SymbolID: index.SymbolID{Module: id.Module, Position: position}})
			}
		}
	}
	if v.CheckOwnFile(ids[0].Module, c); !c.IsTargetUnparsed && addressed != ids[0].Module {
		// Any module that passes the name on could bind it to something else.
		c.Unparsed = v.Unparsed(nil, view.Mentioning(pyname.Last(v.QualifiedName(ids[0])), pyname.Last(strings.ReplaceAll(target, "::", "."))))
	}
	return hits
}

func sourceOf(v *view.View, id int, symbol *index.Symbol, withImports bool) symbolSource {
	row := symbolSource{Located: locate(v, id, symbol)}
	file := v.File(id)
	if row.Stale = file.Lines == nil; row.Stale {
		row.StaleReason, row.StaleCategory = new("file changed since it was indexed"), new("coords_stale")
		if file.Deleted {
			row.StaleReason, row.StaleCategory = new("file deleted"), new("symbol_deleted")
		}
		return row
	}
	row.Source = file.Lines.Slice(symbol.StartLine, symbol.EndLine)
	if symbol.DecoratorLine > 0 {
		row.Decorators = file.Lines.Slice(symbol.DecoratorLine, symbol.StartLine-1)
	}
	if withImports {
		var statements []string
		for _, span := range v.Module(id).ImportLines {
			statements = append(statements, strings.TrimSpace(file.Lines.Slice(span[0], span[1])))
		}
		row.Imports = new(strings.Join(statements, "\n"))
	}
	return row
}

func (r *symbolResult) Rows() render.Rows { return command.RowsOf(r.Symbols).Under("symbols") }

func (r *symbolResult) Text(t *render.Text) {
	t.IfNone(len(r.Symbols), "no such symbol")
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
