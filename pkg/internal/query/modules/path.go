package modules

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// parentPackages stands for the __init__ files that Python runs on the way to a submodule. They are no edges.
const parentPackages = "parent-package-init"

func Path() *command.Command {
	return &command.Command{
		Name: "path", Operands: "MODULE MODULE", Summary: "Find the shortest chain of imports from one module to another",
		Details: "path is null if there is none. The second may be any name that the project imports. steps gives the statement of each link.",
		Example: "shop.cli shop.money", Result: new(pathResult), TakesDraft: true, New: command.With[pathOptions],
	}
}

type pathOptions struct {
	kinds kindsFlag
}

func (o *pathOptions) Bind(f command.Flags) {
	o.kinds.bind(f, index.Static)
}

type pathResult struct {
	command.Versioned
	From     string                   `json:"from"`
	To       string                   `json:"to"`
	Path     []string                 `json:"path"`
	Reason   string                   `json:"reason,omitempty"`
	Steps    []importStep             `json:"steps"`
	Possible []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment

	view *view.View
}

// importStep is one link in a chain of imports.
type importStep struct {
	From string `json:"from"`
	To   string `json:"to"`
	Path string `json:"path"`
	Line int    `json:"line"`

	file int
}

// importSteps finds the statement behind each link of a chain, preferring one that wants the module itself.
func importSteps(v *view.View, chain []int, kinds index.Kinds) []importStep {
	steps := []importStep{}
	for i := 1; i < len(chain); i++ {
		from := v.Summary(chain[i-1])
		step := importStep{From: from.Name, Path: from.Path, file: chain[i-1]}
		for _, edge := range index.Get(v.Index, index.Imports, chain[i-1]) {
			if edge.ID == chain[i] && kinds.Has(edge.Kind) {
				if step.To, step.Line = edge.Module, edge.Line; !edge.Package {
					break
				}
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func writeSteps(v *view.View, t *render.Text, steps []importStep) {
	for _, step := range steps {
		t.Step(step.Path, step.Line, v.LineText(step.file, step.Line))
	}
}

func (o *pathOptions) Run(v *view.View, operands []string) (command.Result, error) {
	from, err := v.ModuleTarget(operands[0], false)
	if err != nil {
		return nil, err
	}
	to, err := v.ModuleTarget(operands[1], true)
	if err != nil {
		return nil, err
	}
	graph := importEdges(v, func(_ int, link index.Link) bool { return link.Kinds()&o.kinds.Kinds != 0 })
	if !v.IsModule(to) {
		graph = append(graph, make(adjacency, to+1-len(graph))...)
		for _, site := range v.Importers(to).Sites {
			if o.kinds.Has(site.Kind) {
				graph[site.ID] = append(graph[site.ID], to)
			}
		}
	}
	distance, previous := graph.search(from, nil)
	result := &pathResult{From: v.Summary(from).Name, To: v.Importers(to).Name, Reason: "no-import-path", Steps: []importStep{}, view: v}
	length, found := distance[to]
	if found {
		if result.Reason, result.Path = "", []string{result.From}; to != from {
			result.Steps = importSteps(v, route(previous, from, to), o.kinds.Kinds)
		}
		for _, step := range result.Steps {
			result.Path = append(result.Path, step.To)
		}
	}
	// Only a module near enough to the start can give a path, or a shorter one.
	isNear := func(id int) bool {
		steps, reached := distance[id]
		return reached && (!found || steps+1 < length)
	}
	c := view.FromImports("")
	c.NotCovered = append(c.NotCovered, parentPackages)
	result.Possible = possibleAmong(v, o.kinds.Kinds, func(from, _ int) bool { return isNear(from) }, &c)
	c.Unparsed = v.Unparsed(isNear, v.MayImport(append(v.ModuleIDs(), to)))
	v.CheckUnseenDetours(&c, isNear)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *pathResult) Rows() render.Rows { return command.RowsOf(r.Steps).Under("steps") }

func (r *pathResult) Text(t *render.Text) {
	if r.Path == nil {
		t.Line("no import path from %s to %s", r.From, r.To)
	} else {
		t.Heading("%s", strings.Join(r.Path, " -> "))
	}
	writeSteps(r.view, t, r.Steps)
	command.WritePossibleImports(t, r.Possible)
}

func (r *pathResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.From, r.To}}
	for _, step := range r.Steps {
		graph.Connect(step.From, step.To)
	}
	return graph
}
