// Package calls has the queries about uses of a symbol: callers, callees, references, the class hierarchy and context.
package calls

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func FnRdeps() *command.Command {
	return &command.Command{
		Name: "fn-rdeps", Operands: "SYMBOL", Summary: "List the callers of a function, method or class",
		Details: "called_by is never cut short. It includes code that passes the function on, reads it as a property, or reaches it " +
			"through a base class. For a variable it lists the code that reads or sets it.",
		Example: "Cart.total", Result: new(callersResult), IsQuick: true, New: command.With[callersOptions],
	}
}

type callersOptions struct {
	view.Listing
}

func (o *callersOptions) Bind(f command.Flags) {
	f.ExcludeTests(&o.Filter)
	f.PossibleLimit(&o.Listing)
}

type callersResult struct {
	command.Versioned
	view.Subject
	ResolvedQName      string              `json:"resolved_qname"`
	CalledBy           []caller            `json:"called_by"`
	Count              int                 `json:"count"`
	UniqueCallerCount  int                 `json:"unique_caller_count"`
	ConstructorsMerged bool                `json:"constructor_callers_merged,omitempty"`
	Possible           []view.PossibleCall `json:"possible_callers"`
	view.Unresolved
	view.Assessment

	view *view.View
}

type caller struct {
	Caller     string `json:"caller"`
	Module     string `json:"module"`
	Path       string `json:"path"`
	Lines      []int  `json:"lines"`
	Resolution string `json:"resolution"`
	// Passed is set if the caller only hands it on as a value.
	Passed bool `json:"passed,omitempty"`
	// Cell is that of the first line, in a notebook.
	Cell int `json:"cell,omitempty"`

	id  index.SymbolID
	how facts.How
}

// callersOf returns a symbol's callers in order of name, and adds its unresolved sites to d.
func callersOf(v *view.View, id index.SymbolID, filter view.Filter, d *view.UnresolvedSites) (callers []caller) {
	positions := map[index.SymbolID]int{}
	v.AddDefinitionEscapes(d, id)
	sites := v.SitesOf(id)
	var calling []int
	for i := range sites {
		if sites[i].IsCall() {
			calling = append(calling, sites[i].Owner.Module)
		}
	}
	v.ReadAhead(slices.Compact(calling))
	for _, site := range sites {
		d.AddCall(site)
		if !site.IsCall() || !filter.Keeps(v.Summary(site.Owner.Module)) {
			continue
		}
		from := view.CallerOf(site.Use)
		if _, seen := positions[from]; !seen {
			module := v.Summary(from.Module)
			positions[from] = len(callers)
			callers = append(callers, caller{Caller: v.QName(from), Module: module.Name, Path: module.Path, Cell: v.Cell(from.Module, site.Line, site.Column), Passed: true, id: from, how: facts.Possibly})
		}
		row := &callers[positions[from]]
		if row.Lines, row.Passed = append(row.Lines, site.Line), row.Passed && site.IsPassed(); site.Target.How < row.how {
			row.how, row.Resolution = site.Target.How, site.Resolution()
		}
	}
	for i := range callers {
		callers[i].Lines = slices.Compact(callers[i].Lines)
	}
	slices.SortFunc(callers, func(a, b caller) int { return cmp.Compare(a.Caller, b.Caller) })
	return callers
}

func (o *callersOptions) Run(v *view.View, operands []string) (command.Result, error) {
	id, subject, err := v.ResolveInAnyLanguage(operands[0])
	if err != nil {
		return nil, err
	}
	if !view.IsPython(id.Module) {
		return o.byName(v, id, subject), nil
	}
	var d view.UnresolvedSites
	c := view.FromCalls("")
	result := &callersResult{Subject: subject, ResolvedQName: subject.QName, ConstructorsMerged: v.IsConstructor(id), view: v}
	result.CalledBy = lists.OrEmpty(callersOf(v, id, o.Filter, &d))
	result.Count, result.UniqueCallerCount = len(result.CalledBy), len(result.CalledBy)
	result.Possible, result.Unresolved = v.ListUnresolved(&d, o.Listing, "possible_callers", false, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *callersResult) Rows() render.Rows { return command.RowsOf(r.CalledBy).Under("called_by") }

func (r *callersResult) Text(t *render.Text) {
	writeCallers(r.view, t, r.CalledBy)
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func writeCallers(v *view.View, t *render.Text, callers []caller) {
	for _, row := range callers {
		for _, line := range row.Lines {
			t.Site(row.Path, line, v.LineText(row.id.Module, line)+"  ["+v.QualifiedName(row.id)+"]")
		}
	}
}

func (r *callersResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, row := range r.CalledBy {
		graph.Connect(row.Caller, r.QName)
	}
	return graph
}
