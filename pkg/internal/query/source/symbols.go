package source

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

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

func locate(v *view.View, id int, symbol *index.Symbol) Located {
	module := v.Summary(id)
	return Located{symbol.Name, symbol.QualifiedName, symbol.Type, module.Name, module.Path, symbol.StartLine, symbol.EndLine}
}

func (l *Located) heading() string {
	return fmt.Sprintf("%s:%d-%d: %s %s", l.Path, l.StartLine, l.EndLine, l.Type, l.QualifiedName)
}

// keptHits applies --exclude-tests and --limit.
func keptHits(v *view.View, hits []view.NameHit, listing view.Listing, c *view.Completeness) []view.NameHit {
	return view.Truncate(slices.DeleteFunc(hits, func(hit view.NameHit) bool { return !listing.Keeps(v.Summary(hit.Module)) }), listing.Limit, c)
}

func Symbols() *command.Command {
	return &command.Command{
		Name: "symbols", Operands: "MODULE", Summary: "List what a module defines, with line ranges",
		Details: "Each def is a row, overloads and property setters included. Functions inside functions are not listed.",
		Example: "shop.cart", Result: new(symbolsResult), TakesDraft: true, New: command.With[symbolsOptions],
	}
}

type symbolsOptions struct {
	variables bool
}

func (o *symbolsOptions) Bind(f command.Flags) {
	f.Switch(&o.variables, "variables", "also list module and class variables, and attributes set on self")
}

type symbolsResult struct {
	command.Versioned
	Module  string         `json:"module"`
	Path    string         `json:"path"`
	Symbols []index.Symbol `json:"symbols"`
	Count   int            `json:"count"`
	view.Assessment
}

func (o *symbolsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	id, err := v.ModuleTarget(operands[0], false)
	if err != nil {
		return nil, err
	}
	module, c := v.Module(id), view.FromLookup()
	v.CheckOwnFile(id, &c)
	symbols := slices.DeleteFunc(slices.Clone(module.Symbols), func(symbol index.Symbol) bool { return symbol.Type == facts.Variable && !o.variables })
	return &symbolsResult{Module: module.Name, Path: module.Path, Symbols: symbols, Count: len(symbols), Assessment: v.Assess(c)}, nil
}

func (r *symbolsResult) Rows() render.Rows { return command.RowsOf(r.Symbols).Under("symbols") }

func (r *symbolsResult) Text(t *render.Text) {
	t.Heading("%s", r.Path)
	t.IfNone(len(r.Symbols), "no symbols")
	for _, symbol := range r.Symbols {
		t.Line("%d-%d %s %s", symbol.StartLine, symbol.EndLine, symbol.Type, symbol.QualifiedName)
	}
}
