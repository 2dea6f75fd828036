package query

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

func depsCommand() *Command {
	return &Command{
		Name: "deps", Operands: "MODULE", Summary: "List what a module imports",
		Details: "direct_imports holds the modules of its import statements, wherever they stand. " +
			"dynamic_imports holds those of import_module calls and lazy __getattr__ tables; a * stands for a computed part.",
		Example: "shop.cart --internal", Result: new(depsResult), Rows: []any{depRow{}, Edge{}}, run: orByImports(runDeps, depsByName),
		flags: []flag{
			switchFlag("stdlib", "only the standard library", func(r *Request) *bool { return &r.stdlib }),
			switchFlag("third-party", "only other distributions", func(r *Request) *bool { return &r.thirdParty }),
			switchFlag("internal", "only the project's own modules", func(r *Request) *bool { return &r.internal }),
			detailsFlag, kindFlag(index.Static), depthFlag(1),
		},
	}
}

type depsResult struct {
	versioned
	Module         string           `json:"module"`
	DirectImports  []string         `json:"direct_imports"`
	DynamicImports []string         `json:"dynamic_imports,omitempty"`
	Depths         map[string]int   `json:"depths,omitzero"`
	Edges          []Edge           `json:"edges,omitzero"`
	Possible       []PossibleImport `json:"possible_imports,omitempty"`
	covered

	session *Session
}

type depRow struct {
	Module   string `json:"module"`
	Importer string `json:"importer"`
}

func (r *Request) wantsGroup(group string) bool {
	return !r.stdlib && !r.thirdParty && !r.internal ||
		r.stdlib && group == "stdlib" || r.thirdParty && group == "third_party" || r.internal && group == "internal"
}

func runDeps(s *Session, r *Request) (Result, error) {
	start, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	result := &depsResult{Module: s.summary(start).Name, session: s}
	if r.details {
		result.Edges = []Edge{}
	}
	depths, dynamic := map[string]int{}, map[string]bool{}
	expanded, queue := map[int]int{start: 0}, []int{start}
	for ; len(queue) > 0; queue = queue[1:] {
		from, depth := queue[0], expanded[queue[0]]+1
		for _, edge := range index.Get(s.index, index.Imports, from) {
			followed := r.kinds.Has(edge.Kind)
			if _, seen := expanded[edge.ID]; followed && !seen && s.isModule(edge.ID) && r.goesBeyond(depth) {
				expanded[edge.ID], queue = depth, append(queue, edge.ID)
			}
			if followed && edge.Possible != nil {
				result.Possible = append(result.Possible, s.possibleImport(from, edge.Possible[0], edge.Line))
			}
			if !r.listedKinds().Has(edge.Kind) || !r.wantsGroup(edge.Group) || edge.ID == start {
				continue
			}
			if !followed || edge.ID < 0 {
				dynamic[edge.Module] = true
			} else if depths[edge.Module] == 0 {
				depths[edge.Module] = depth
			}
			if r.details {
				result.Edges = append(result.Edges, s.outgoingEdge(from, edge, depth))
			}
		}
	}
	result.DirectImports, result.DynamicImports = orEmpty(slices.Sorted(maps.Keys(depths))), slices.Sorted(maps.Keys(dynamic))
	c := ofImports("")
	if s.noteOwnFile(start, &c); r.depth != 1 {
		result.Depths = depths
		c.unparsed = append(c.unparsed, s.unparsed(func(id int) bool { return expanded[id] > 0 }, mayImportAnything)...)
	}
	result.Possible = notePossible(result.Possible, "possible_imports", &c)
	result.covered = s.cover(c)
	return result, nil
}

func (s *Session) outgoingEdge(from int, edge index.Edge, depth int) Edge {
	row := Edge{Module: edge.Module, Path: s.summary(from).Path, Line: edge.Line, Kind: edge.Kind, Package: edge.Package, file: from}
	if s.isModule(edge.ID) {
		row.ImporterCount = s.summary(edge.ID).RdepCount
	} else if edge.ID >= 0 {
		row.ImporterCount = s.imported(edge.ID).Count
	}
	if depth > 1 {
		row.Depth, row.Via = depth, s.summary(from).Name
	}
	return row
}

func (r *depsResult) Rows() render.Rows {
	if r.Edges != nil {
		return rowsOf(r.Edges).Under("edges")
	}
	rows := make([]depRow, len(r.DirectImports))
	for i, name := range r.DirectImports {
		rows[i] = depRow{name, r.Module}
	}
	return rowsOf(rows).Under("direct_imports")
}

func (r *depsResult) Text(t *render.Text) {
	if r.Edges != nil {
		r.session.writeEdges(t, r.Edges)
	} else {
		t.Lines(r.DirectImports)
		for _, name := range r.DynamicImports {
			t.Line("%s  [dynamic]", name)
		}
	}
	writePossible(t, r.Possible)
}

func (r *depsResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.Module}}
	for _, edge := range r.Edges {
		graph.Connect(cmp.Or(edge.Via, r.Module), edge.Module)
	}
	return graph
}
