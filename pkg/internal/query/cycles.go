package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

func cyclesCommand() *Command {
	return &Command{
		Name: "cycles", Summary: "Find groups of modules that import one another",
		Details: "Each group comes with one shortest loop through its first module. The largest group is first. " +
			"The package in \"from package import submodule\" does not count as imported, nor does an import under a main guard.",
		Example: "--kind load,lazy", Result: new(cyclesResult), run: runCycles, flags: []flag{kindFlag(index.Load), excludeTestsFlag},
	}
}

type cyclesResult struct {
	versioned
	Cycles   []cycle          `json:"cycles"`
	Count    int              `json:"count"`
	Possible []PossibleImport `json:"possible_imports,omitempty"`
	covered

	session *Session
}

type cycle struct {
	Modules []string     `json:"modules"`
	Example []string     `json:"example"` // ends where it starts
	Steps   []importStep `json:"steps"`
}

func runCycles(s *Session, r *Request) (Result, error) {
	edges := func(kindsOf func(index.Link) index.Kinds) adjacency {
		return s.importEdges(func(from int, link index.Link) bool { return kindsOf(link)&r.kinds != 0 && r.keeps(s.summary(from)) })
	}
	graph := edges(index.Link.Own)
	component := graph.components()
	groups := map[int][]int{}
	for id, number := range component {
		groups[number] = append(groups[number], id)
	}
	result := &cyclesResult{Cycles: []cycle{}, session: s}
	for number, members := range groups {
		if len(members) > 1 {
			_, previous := graph.search(members[0], func(id int) bool { return component[id] == number })
			loop := route(previous, members[0], members[0])
			result.Cycles = append(result.Cycles, cycle{s.namesOf(members), s.namesOf(loop), s.steps(loop, r.kinds)})
		}
	}
	slices.SortFunc(result.Cycles, func(a, b cycle) int {
		return cmp.Or(len(b.Modules)-len(a.Modules), cmp.Compare(a.Modules[0], b.Modules[0]))
	})
	c := ofImports("")
	c.notCovered = append(c.notCovered, parentPackages)
	widened := edges(func(link index.Link) index.Kinds { return link.Own() | link.Possible() }).components()
	result.Possible = s.possibleAmong(r.kinds, func(from, to int) bool { return widened[from] == widened[to] && component[from] != component[to] }, &c)
	c.unparsed = s.unparsed(func(id int) bool { return r.keeps(s.summary(id)) && s.mayBeImported(id) }, s.mayImport(s.everyID()))
	result.Count, result.covered = len(result.Cycles), s.cover(c)
	return result, nil
}

// mayBeImported reports whether anything could import a module. One that nothing imports is in no cycle.
func (s *Session) mayBeImported(id int) bool {
	record := s.imported(id)
	return len(record.Sites)+len(record.Possible) > 0 ||
		s.unparsed(func(other int) bool { return other != id }, s.mayImport([]int{id})) != nil
}

func (r *cyclesResult) Rows() render.Rows { return rowsOf(r.Cycles).Under("cycles") }

func (r *cyclesResult) Text(t *render.Text) {
	for _, found := range r.Cycles {
		t.Heading("%d modules: %s", len(found.Modules), strings.Join(found.Example, " -> "))
		r.session.writeSteps(t, found.Steps)
	}
	writePossible(t, r.Possible)
}

func (r *cyclesResult) Diagram() (graph render.Graph) {
	for _, found := range r.Cycles {
		for _, step := range found.Steps {
			graph.Connect(step.From, step.To)
		}
	}
	return graph
}
