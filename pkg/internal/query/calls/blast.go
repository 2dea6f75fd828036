package calls

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func FnBlast() *command.Command {
	return &command.Command{
		Name: "fn-blast", Operands: "SYMBOL", Summary: "List the callers of a function, their callers, and so on",
		Details: "It follows functions that are passed as values too. Each row gives the call by which it was first reached.",
		Example: "rounded --depth 2", Result: new(blastResult), New: command.With[blastOptions],
	}
}

type blastOptions struct {
	view.Listing
	depth command.Depth
}

func (o *blastOptions) Bind(f command.Flags) {
	f.Depth(&o.depth, 0)
	f.ExcludeTests(&o.Filter)
	f.PossibleLimit(&o.Listing)
}

type blastResult struct {
	command.Versioned
	view.Subject
	BlastRadius        []blastRow          `json:"blast_radius"`
	TotalCallers       int                 `json:"total_callers"`
	ConstructorsMerged bool                `json:"constructor_callers_merged,omitempty"`
	Possible           []view.PossibleCall `json:"possible_callers"`
	view.Unresolved
	view.Assessment
}

type blastRow struct {
	Caller string `json:"caller"`
	Depth  int    `json:"depth"`
	Module string `json:"module"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Via    string `json:"via"` // what it calls there
}

func byDepth(a, b blastRow) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Caller, b.Caller)) }

func (o *blastOptions) Run(v *view.View, operands []string) (command.Result, error) {
	id, subject, err := v.ResolveInAnyLanguage(operands[0])
	if err != nil {
		return nil, err
	}
	if !view.IsPython(id.Module) {
		return o.byName(v, id, subject), nil
	}
	w := walkCallers(v, id, func(_ *callerWalk, depth int) bool { return o.depth.GoesBeyond(depth) })
	result := &blastResult{Subject: subject, BlastRadius: []blastRow{}, ConstructorsMerged: v.IsConstructor(id)}
	for _, from := range w.order[1:] {
		if step, module := w.steps[from], v.Summary(from.Module); o.Keeps(module) {
			result.BlastRadius = append(result.BlastRadius, blastRow{v.QName(from), step.depth, module.Name, module.Path, step.site.Line, v.QName(step.site.Target.SymbolID)})
		}
	}
	slices.SortFunc(result.BlastRadius, byDepth)
	c := view.FromCalls("transitive-call-graph")
	result.Possible, result.Unresolved = v.ListUnresolved(&w.UnresolvedSites, o.Listing, "possible_callers", true, &c)
	result.TotalCallers, result.Assessment = len(result.BlastRadius), v.Assess(c)
	return result, nil
}

func (r *blastResult) Rows() render.Rows { return command.RowsOf(r.BlastRadius).Under("blast_radius") }

func (r *blastResult) Text(t *render.Text) {
	t.IfNone(len(r.BlastRadius), "no resolved callers")
	for _, row := range r.BlastRadius {
		t.Line("%d %s", row.Depth, row.Caller)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func (r *blastResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, row := range r.BlastRadius {
		graph.Connect(row.Caller, row.Via)
	}
	return graph
}
