package query

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

// parentPackages stands for the __init__ files that Python runs on the way to a submodule. They are no edges.
const parentPackages = "parent-package-init"

func pathCommand() *Command {
	return &Command{
		Name: "path", Operands: "MODULE MODULE", Summary: "Find the shortest chain of imports from one module to another",
		Details: "path is null if there is none. The second may be any name that the project imports. steps gives the statement of each link.",
		Example: "shop.cli shop.money", Result: new(pathResult), run: runPath, flags: []flag{kindFlag(index.Static)},
	}
}

type pathResult struct {
	versioned
	From     string           `json:"from"`
	To       string           `json:"to"`
	Path     []string         `json:"path"`
	Reason   string           `json:"reason,omitempty"`
	Steps    []importStep     `json:"steps"`
	Possible []PossibleImport `json:"possible_imports,omitempty"`
	covered

	session *Session
}

// importStep is one link in a chain of imports.
type importStep struct {
	From string `json:"from"`
	To   string `json:"to"`
	Path string `json:"path"`
	Line int    `json:"line"`

	file int
}

// steps finds the statement behind each link of a chain, preferring one that wants the module itself.
func (s *Session) steps(chain []int, kinds index.Kinds) []importStep {
	steps := []importStep{}
	for i := 1; i < len(chain); i++ {
		from := s.summary(chain[i-1])
		step := importStep{From: from.Name, Path: from.Path, file: chain[i-1]}
		for _, edge := range index.Get(s.index, index.Imports, chain[i-1]) {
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

func (s *Session) writeSteps(t *render.Text, steps []importStep) {
	for _, step := range steps {
		t.Site(step.Path, step.Line, s.code(step.file, step.Line))
	}
}

func runPath(s *Session, r *Request) (Result, error) {
	from, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	to, err := s.moduleTarget(r.Operands[1], true)
	if err != nil {
		return nil, err
	}
	graph := s.importEdges(func(_ int, link index.Link) bool { return link.Kinds()&r.kinds != 0 })
	if !s.isModule(to) {
		graph = append(graph, make(adjacency, to+1-len(graph))...)
		for _, site := range s.imported(to).Sites {
			if r.kinds.Has(site.Kind) {
				graph[site.ID] = append(graph[site.ID], to)
			}
		}
	}
	distance, previous := graph.search(from, nil)
	result := &pathResult{From: s.summary(from).Name, To: s.imported(to).Name, Reason: "no-import-path", Steps: []importStep{}, session: s}
	length, found := distance[to]
	if found {
		if result.Reason, result.Path = "", []string{result.From}; to != from {
			result.Steps = s.steps(route(previous, from, to), r.kinds)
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
	c := ofImports("")
	c.notCovered = append(c.notCovered, parentPackages)
	result.Possible = s.possibleAmong(r.kinds, func(from, _ int) bool { return isNear(from) }, &c)
	c.unparsed = s.unparsed(isNear, s.mayImport(append(s.everyID(), to)))
	result.covered = s.cover(c)
	return result, nil
}

func (r *pathResult) Rows() render.Rows { return rowsOf(r.Steps).Under("steps") }

func (r *pathResult) Text(t *render.Text) {
	if r.Path == nil {
		t.Line("no import path from %s to %s", r.From, r.To)
	} else {
		t.Heading("%s", strings.Join(r.Path, " -> "))
	}
	r.session.writeSteps(t, r.Steps)
	writePossible(t, r.Possible)
}

func (r *pathResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.From, r.To}}
	for _, step := range r.Steps {
		graph.Connect(step.From, step.To)
	}
	return graph
}
