// Package modules has the queries about imports: what a module imports, who imports it, paths, cycles and rankings.
package modules

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func Deps() *command.Command {
	return &command.Command{
		Name: "deps", Alias: "imports", Guesses: []string{"dependencies"}, Operands: "MODULE", Summary: "List what a module imports",
		Details: "direct_imports holds the modules of its import statements, wherever they stand. " +
			"dynamic_imports holds those of import_module calls and lazy __getattr__ tables; a * stands for a computed part.",
		Example: "shop.cart --internal", Result: new(depsResult), Rows: []any{depRow{}, Edge{}}, TakesDraft: true, New: command.With[depsOptions],
	}
}

type depsOptions struct {
	walkOptions
	stdlib, thirdParty bool
}

func (o *depsOptions) Bind(f command.Flags) {
	f.Switch(&o.stdlib, "stdlib", "only the standard library")
	f.Switch(&o.thirdParty, "third-party", "only other distributions")
	f.Switch(&o.internal, "internal", "only the project's own modules")
	o.bind(f)
}

type depsResult struct {
	command.Versioned
	Module         string                   `json:"module"`
	DirectImports  []string                 `json:"direct_imports"`
	DynamicImports []string                 `json:"dynamic_imports,omitempty"`
	Depths         map[string]int           `json:"depths,omitzero"`
	Edges          []Edge                   `json:"edges,omitzero"`
	Possible       []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment

	view *view.View
}

type depRow struct {
	Module   string `json:"module"`
	Importer string `json:"importer"`
}

func (o *depsOptions) wantsGroup(group string) bool {
	return !o.stdlib && !o.thirdParty && !o.internal ||
		o.stdlib && group == "stdlib" || o.thirdParty && group == "third_party" || o.internal && group == "internal"
}

func (o *depsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result, err := o.inPython(v, operands[0])
	if err == nil {
		return result, nil
	}
	if template := v.TemplateAt(operands[0]); template >= 0 && workspace.Language(operands[0]) == "" {
		return o.ofTemplate(v, template), nil
	}
	target, files, err := filesInstead(v, operands[0], err, o.stdlib || o.thirdParty || o.kinds.isGiven)
	if err != nil {
		return nil, err
	}
	return o.byName(v, target, files), nil
}

func (o *depsOptions) inPython(v *view.View, target string) (command.Result, error) {
	start, err := v.ModuleTarget(target, false)
	if err != nil {
		return nil, err
	}
	result := &depsResult{Module: v.Summary(start).Name, view: v}
	if o.details {
		result.Edges = []Edge{}
	}
	depths, dynamic := map[string]int{}, map[string]bool{}
	expanded, queue := map[int]int{start: 0}, []int{start}
	for ; len(queue) > 0; queue = queue[1:] {
		from, depth := queue[0], expanded[queue[0]]+1
		for _, edge := range index.Get(v.Index, index.Imports, from) {
			followed := o.kinds.Has(edge.Kind)
			if _, seen := expanded[edge.ID]; followed && !seen && v.IsModule(edge.ID) && o.depth.GoesBeyond(depth) {
				expanded[edge.ID], queue = depth, append(queue, edge.ID)
			}
			if followed && edge.Possible != nil {
				result.Possible = append(result.Possible, command.NewPossibleImport(v, from, edge.Possible[0], edge.Line))
			}
			if !o.kinds.listed().Has(edge.Kind) || !o.wantsGroup(edge.Group) || edge.ID == start {
				continue
			}
			if !followed || edge.ID < 0 {
				dynamic[edge.Module] = true
			} else if depths[edge.Module] == 0 {
				depths[edge.Module] = depth
			}
			if o.details {
				result.Edges = append(result.Edges, outgoingEdge(v, from, edge, depth))
			}
		}
	}
	result.DirectImports, result.DynamicImports = lists.OrEmpty(slices.Sorted(maps.Keys(depths))), slices.Sorted(maps.Keys(dynamic))
	c := view.FromImports("")
	if v.CheckOwnFile(start, &c); o.depth != 1 {
		result.Depths = depths
		c.Unparsed = append(c.Unparsed, v.Unparsed(func(id int) bool { return expanded[id] > 0 }, view.MayImportAnything)...)
		v.CheckUnseenImports(&c, func(id int) bool { return id == start || expanded[id] > 0 })
		v.CheckUnbuiltImports(func(id int) bool { return (id == start || expanded[id] > 0) && o.depth.GoesBeyond(expanded[id]+1) }, &c)
	}
	result.Possible = command.CountPossibleImports(result.Possible, "possible_imports", &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func outgoingEdge(v *view.View, from int, edge index.Edge, depth int) Edge {
	row := Edge{Module: edge.Module, Path: v.Path(from), Line: edge.Line, Kind: edge.Kind, Package: edge.Package, Cell: v.Cell(from, edge.Line, 0), file: from}
	if v.IsModule(edge.ID) {
		row.ImporterCount = v.Summary(edge.ID).RdepCount
	} else if edge.ID >= 0 {
		row.ImporterCount = v.Importers(edge.ID).Count
	}
	if depth > 1 {
		row.Depth, row.Via = depth, v.Summary(from).Name
	}
	return row
}

func (r *depsResult) Rows() render.Rows {
	if r.Edges != nil {
		return command.RowsOf(r.Edges).Under("edges")
	}
	rows := make([]depRow, len(r.DirectImports))
	for i, name := range r.DirectImports {
		rows[i] = depRow{name, r.Module}
	}
	return command.RowsOf(rows).Under("direct_imports")
}

func (r *depsResult) Text(t *render.Text) {
	t.IfNone(len(r.DirectImports)+len(r.DynamicImports)+len(r.Edges), "no imports")
	if r.Edges != nil {
		writeEdges(r.view, t, r.Edges)
	} else {
		t.Lines(r.DirectImports)
		for _, name := range r.DynamicImports {
			t.Line("%s  [dynamic]", name)
		}
	}
	command.WritePossibleImports(t, r.Possible)
}

func (r *depsResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.Module}}
	for _, edge := range r.Edges {
		graph.Connect(cmp.Or(edge.Via, r.Module), edge.Module)
	}
	return graph
}
