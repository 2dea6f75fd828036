package modules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// importEdges returns the import graph of the links that pass keep.
func importEdges(v *view.View, keep func(from int, link index.Link) bool) adjacency {
	graph := make(adjacency, v.Index.Header.Modules)
	for from, links := range v.Links() {
		for _, link := range links {
			if v.IsModule(link.ID()) && keep(from, link) {
				graph[from] = append(graph[from], link.ID())
			}
		}
	}
	return graph
}

// possibleAmong returns the possible imports of some kinds whose two ends pass matters.
func possibleAmong(v *view.View, kinds index.Kinds, matters func(from, to int) bool, c *view.Completeness) (sites []command.PossibleImport) {
	for from, links := range v.Links() {
		if !slices.ContainsFunc(links, func(link index.Link) bool { return link.Possible()&kinds != 0 && matters(from, link.ID()) }) {
			continue
		}
		for _, edge := range index.Get(v.Index, index.Imports, from) {
			if i := slices.IndexFunc(edge.Possible, func(to int) bool { return matters(from, to) }); i >= 0 && kinds.Has(edge.Kind) {
				sites = append(sites, command.NewPossibleImport(v, from, edge.Possible[i], edge.Line))
			}
		}
	}
	return command.CountPossibleImports(sites, "possible_imports", c)
}

func Graph() *command.Command {
	return &command.Command{
		Name: "graph", Operands: "[PACKAGE]", Summary: "Give the import graph of the project or of one package",
		Details: "An edge's count is the number of pairs of modules behind it.",
		Example: "shop --level 2 --format mermaid", Result: new(graphResult), TakesDraft: true, New: command.With[graphOptions],
	}
}

type graphOptions struct {
	view.Filter
	level int
	kinds kindsFlag
}

func (o *graphOptions) Bind(f command.Flags) {
	f.Number(&o.level, "level", 0, "merge modules that share their first `N` name parts; 0 merges none")
	o.kinds.bind(f, index.Static)
	f.ExcludeTests(&o.Filter)
}

type graphResult struct {
	command.Versioned
	Package  string                   `json:"package,omitempty"`
	Level    int                      `json:"level"`
	Nodes    []graphNode              `json:"nodes"`
	Edges    []graphEdge              `json:"edges"`
	Possible []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment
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

func (o *graphOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result := &graphResult{Level: o.level, Nodes: []graphNode{}, Edges: []graphEdge{}}
	if len(operands) > 0 {
		id, err := v.ModuleTarget(operands[0], false)
		if result.Package = operands[0]; err == nil {
			result.Package = v.Summary(id).Name
		} else if !slices.ContainsFunc(v.Submodules(result.Package), v.IsModule) { // a namespace package has no file of its own
			return nil, err
		}
	}
	nodeOf, sizes := map[int]string{}, map[string]int{}
	for id, module := range v.Summaries() {
		if o.Keeps(&module) && !module.Shadowed && (result.Package == "" || strings.HasPrefix(module.Name+".", result.Package+".")) {
			nodeOf[id] = firstParts(module.Name, o.level)
			sizes[nodeOf[id]]++
		}
	}
	crosses := func(from, to int) bool { return nodeOf[from] != "" && nodeOf[to] != "" && nodeOf[from] != nodeOf[to] }
	counts := map[graphEdge]int{}
	for from, targets := range importEdges(v, func(from int, link index.Link) bool {
		return link.Kinds()&o.kinds.Kinds != 0 && crosses(from, link.ID())
	}) {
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
	c := view.FromImports("")
	result.Possible = possibleAmong(v, o.kinds.Kinds, crosses, &c)
	c.Unparsed = v.Unparsed(func(id int) bool { return nodeOf[id] != "" }, v.MayImport(slices.Collect(maps.Keys(nodeOf))))
	v.CheckUnseenModules(&c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func firstParts(name string, count int) string {
	if parts := strings.Split(name, "."); count > 0 && count < len(parts) && parts[0] != "" {
		return strings.Join(parts[:count], ".")
	}
	return name
}

// Cut keeps the first nodes with all their edges, so that no node seems to import less than it does.
func (r *graphResult) Cut(limit int) (total int) {
	if len(r.Nodes) <= limit {
		return 0
	}
	isKept := map[string]bool{}
	for _, node := range r.Nodes[:limit] {
		isKept[node.Name] = true
	}
	total, r.Nodes = len(r.Nodes), r.Nodes[:limit]
	r.Edges = slices.DeleteFunc(r.Edges, func(edge graphEdge) bool { return !isKept[edge.From] })
	return total
}

func (r *graphResult) Rows() render.Rows { return command.RowsOf(r.Edges).Under("edges") }

func (r *graphResult) Text(t *render.Text) {
	targets := map[string][]string{}
	for _, edge := range r.Edges {
		targets[edge.From] = append(targets[edge.From], edge.To)
	}
	for _, node := range r.Nodes {
		t.Line("%s", strings.TrimSuffix(node.Name+" -> "+strings.Join(targets[node.Name], " "), " -> "))
	}
	command.WritePossibleImports(t, r.Possible)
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
