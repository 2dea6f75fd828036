package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

// importEdges returns the import graph of the links that pass keep.
func (s *Session) importEdges(keep func(from int, link index.Link) bool) adjacency {
	graph := make(adjacency, s.index.Header.Modules)
	for from, links := range s.allLinks() {
		for _, link := range links {
			if s.isModule(link.ID()) && keep(from, link) {
				graph[from] = append(graph[from], link.ID())
			}
		}
	}
	return graph
}

// possibleAmong returns the possible imports of some kinds whose two ends pass matters.
func (s *Session) possibleAmong(kinds index.Kinds, matters func(from, to int) bool, c *certainty) (sites []PossibleImport) {
	for from, links := range s.allLinks() {
		if !slices.ContainsFunc(links, func(link index.Link) bool { return link.Possible()&kinds != 0 && matters(from, link.ID()) }) {
			continue
		}
		for _, edge := range index.Get(s.index, index.Imports, from) {
			if i := slices.IndexFunc(edge.Possible, func(to int) bool { return matters(from, to) }); i >= 0 && kinds.Has(edge.Kind) {
				sites = append(sites, s.possibleImport(from, edge.Possible[i], edge.Line))
			}
		}
	}
	return notePossible(sites, "possible_imports", c)
}

func graphCommand() *Command {
	return &Command{
		Name: "graph", Operands: "[PACKAGE]", Summary: "Give the import graph of the project or of one package",
		Details: "An edge's count is the number of pairs of modules behind it.",
		Example: "shop --level 2 --format mermaid", Result: new(graphResult), run: runGraph,
		flags: []flag{
			countFlag("level", 0, "merge modules that share their first `N` name parts; 0 merges none", func(r *Request) *int { return &r.level }),
			kindFlag(index.Static), excludeTestsFlag,
		},
	}
}

type graphResult struct {
	versioned
	Package  string           `json:"package,omitempty"`
	Level    int              `json:"level"`
	Nodes    []graphNode      `json:"nodes"`
	Edges    []graphEdge      `json:"edges"`
	Possible []PossibleImport `json:"possible_imports,omitempty"`
	covered
}

type graphNode struct {
	Name    string `json:"name"`
	Modules int    `json:"modules"`
}

type graphEdge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Count int    `json:"count"`
}

func runGraph(s *Session, r *Request) (Result, error) {
	result := &graphResult{Level: r.level, Nodes: []graphNode{}, Edges: []graphEdge{}}
	if len(r.Operands) > 0 {
		id, err := s.moduleTarget(r.Operands[0], false)
		if result.Package = r.Operands[0]; err == nil {
			result.Package = s.summary(id).Name
		} else if !slices.ContainsFunc(s.below(result.Package), s.isModule) { // a namespace package has no file of its own
			return nil, err
		}
	}
	nodeOf, sizes := map[int]string{}, map[string]int{}
	for id, module := range s.allSummaries() {
		if r.keeps(&module) && !module.Shadowed && (result.Package == "" || strings.HasPrefix(module.Name+".", result.Package+".")) {
			nodeOf[id] = firstParts(module.Name, r.level)
			sizes[nodeOf[id]]++
		}
	}
	crosses := func(from, to int) bool { return nodeOf[from] != "" && nodeOf[to] != "" && nodeOf[from] != nodeOf[to] }
	counts := map[graphEdge]int{}
	for from, targets := range s.importEdges(func(from int, link index.Link) bool { return link.Kinds()&r.kinds != 0 && crosses(from, link.ID()) }) {
		for _, to := range targets {
			counts[graphEdge{From: nodeOf[from], To: nodeOf[to]}]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		result.Nodes = append(result.Nodes, graphNode{name, sizes[name]})
	}
	for edge, count := range counts {
		result.Edges = append(result.Edges, graphEdge{edge.From, edge.To, count})
	}
	slices.SortFunc(result.Edges, func(a, b graphEdge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	c := ofImports("")
	result.Possible = s.possibleAmong(r.kinds, crosses, &c)
	c.unparsed = s.unparsed(func(id int) bool { return nodeOf[id] != "" }, s.mayImport(slices.Collect(maps.Keys(nodeOf))))
	result.covered = s.cover(c)
	return result, nil
}

func firstParts(name string, count int) string {
	if parts := strings.Split(name, "."); count > 0 && count < len(parts) && parts[0] != "" {
		return strings.Join(parts[:count], ".")
	}
	return name
}

func (r *graphResult) Rows() render.Rows { return rowsOf(r.Edges).Under("edges") }

func (r *graphResult) Text(t *render.Text) {
	targets := map[string][]string{}
	for _, edge := range r.Edges {
		targets[edge.From] = append(targets[edge.From], edge.To)
	}
	for _, node := range r.Nodes {
		t.Line("%s", strings.TrimSuffix(node.Name+" -> "+strings.Join(targets[node.Name], " "), " -> "))
	}
	writePossible(t, r.Possible)
}

func (r *graphResult) Diagram() (graph render.Graph) {
	for _, node := range r.Nodes {
		graph.Nodes = append(graph.Nodes, node.Name)
	}
	for _, edge := range r.Edges {
		graph.Edges = append(graph.Edges, render.Edge{From: edge.From, To: edge.To, Weight: edge.Count})
	}
	return graph
}
