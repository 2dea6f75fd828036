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
		Name: "fn-rdeps", Alias: "callers", Guesses: []string{"called-by", "who-calls"}, Operands: "SYMBOL", Summary: "List the callers of a function, method or class",
		Details: "called_by is never cut short. It includes code that passes the function on, reads it as a property, or reaches it " +
			"through a base class. For a variable it lists the code that reads or sets it. " +
			"With --family, definitions and mocks hold the other lines that must change with a signature.",
		Example: "Cart.total", Result: new(callersResult), IsQuick: true, New: command.With[callersOptions],
	}
}

type callersOptions struct {
	view.Listing
	isFamily bool
}

func (o *callersOptions) Bind(f command.Flags) {
	f.ExcludeTests(&o.Filter)
	bindFamily(f, &o.isFamily)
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
	Definitions        []familyLine        `json:"definitions,omitzero"`
	Mocks              []familyLine        `json:"mocks,omitzero"`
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

// callersAmong returns the callers at some sites in order of name, and adds the unresolved sites to d.
func callersAmong(v *view.View, sites []view.Site, filter view.Filter, d *view.UnresolvedSites) (callers []caller) {
	positions := map[index.SymbolID]int{}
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
	sites := sitesOfMembers(v, membersAsked(v, id, o.isFamily), o.isFamily, &d)
	if result.CalledBy = lists.OrEmpty(callersAmong(v, sites, o.Filter, &d)); o.isFamily {
		result.Definitions, result.Mocks = definitionsAmong(v, sites, o.Filter), mocksAmong(v, sites, o.Filter, &d)
		dropListed(&d, result.lines())
	}
	result.Count, result.UniqueCallerCount = len(result.CalledBy), len(result.CalledBy)
	result.Possible, result.Unresolved = v.ListUnresolved(&d, o.Listing, "possible_callers", false, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *callersResult) Rows() render.Rows { return command.RowsOf(r.CalledBy).Under("called_by") }

func (r *callersResult) Text(t *render.Text) {
	for _, row := range r.CalledBy {
		for _, line := range row.Lines {
			t.Site(row.Path, line, r.view.LineText(row.id.Module, line), r.view.QualifiedName(row.id))
		}
	}
	for _, row := range slices.Concat(r.Definitions, r.Mocks) {
		t.Site(row.Path, row.Line, row.Text, row.Role)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func (r *callersResult) Grouped(t *render.Text) {
	t.IfNone(len(r.CalledBy), "no resolved callers")
	groupLines(r.view, t, r.lines())
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func (r *callersResult) lines() (lines []codeLine) {
	for _, row := range r.CalledBy {
		for _, line := range row.Lines {
			lines = append(lines, callLine(r.view, row.id, line))
		}
	}
	for _, row := range slices.Concat(r.Definitions, r.Mocks) {
		lines = append(lines, row.codeLine(r.view))
	}
	return lines
}

func (r *callersResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, row := range r.CalledBy {
		graph.Connect(row.Caller, r.QName)
	}
	return graph
}
