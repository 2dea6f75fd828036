package calls

import (
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func FnPath() *command.Command {
	return &command.Command{
		Name: "fn-path", Operands: "SYMBOL SYMBOL", Summary: "Find the shortest chain of resolved calls from one function to another",
		Details: "Each step gives the line where it calls the next; the last gives its own definition. path is null if there is no chain.",
		Example: "main rounded", Result: new(callPathResult), New: command.With[callPathOptions],
	}
}

type callPathOptions struct {
	view.Listing
}

func (o *callPathOptions) Bind(f command.Flags) {
	f.PossibleLimit(&o.Listing)
}

func (o *callPathOptions) Run(v *view.View, operands []string) (command.Result, error) {
	from, err := v.SymbolTarget(operands[0])
	if err != nil {
		return nil, err
	}
	to, err := v.SymbolTarget(operands[1])
	if err != nil {
		return nil, err
	}
	isFound := func(w *callerWalk) bool { return from == to || w.steps[from].depth > 0 }
	w := walkCallers(v, to, func(w *callerWalk, _ int) bool { return !isFound(w) })
	result := &callPathResult{From: v.QName(from), To: v.QName(to), Reason: "no-call-path"}
	if isFound(w) {
		for id := from; id != to; id = w.steps[id].site.Target.SymbolID {
			site := w.steps[id].site
			result.Path = append(result.Path, pathStep{v.QName(id), v.Path(id.Module), site.Line, site.Resolution()})
		}
		result.Path = append(result.Path, pathStep{result.To, v.Path(to.Module), v.Usage(to).Line, "definition"})
		result.Reason, w.UnresolvedSites = "", view.UnresolvedSites{} // a chain that is found stands
	}
	c := view.FromCalls("transitive-call-graph")
	if result.Possible, result.Unresolved = v.ListUnresolved(&w.UnresolvedSites, o.Listing, "possible_callers", true, &c); result.Path != nil {
		c.Unparsed, c.Unseen = nil, nil
	}
	result.Assessment = v.Assess(c)
	return result, nil
}

type callPathResult struct {
	command.Versioned
	From     string              `json:"from"`
	To       string              `json:"to"`
	Path     []pathStep          `json:"path"`
	Reason   string              `json:"reason,omitempty"`
	Possible []view.PossibleCall `json:"possible_callers"`
	view.Unresolved
	view.Assessment
}

func (r *callPathResult) Rows() render.Rows { return command.RowsOf(r.Path).Under("path") }

func (r *callPathResult) Text(t *render.Text) {
	if r.Path == nil {
		t.Line("no resolved call path from %s to %s", r.From, r.To)
	}
	for _, step := range r.Path {
		t.Site(step.Path, step.Line, step.QName)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func (r *callPathResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.From, r.To}}
	for i := 1; i < len(r.Path); i++ {
		graph.Connect(r.Path[i-1].QName, r.Path[i].QName)
	}
	return graph
}

type pathStep struct {
	QName      string `json:"qname"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Resolution string `json:"resolution"`
}
