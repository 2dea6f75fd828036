package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/render"
)

// Edge is one import statement, as --details shows it.
type Edge struct {
	Module        string           `json:"module"`
	Path          string           `json:"path"`
	Line          int              `json:"line"`
	Kind          facts.ImportKind `json:"kind"`
	Package       bool             `json:"package"`
	ImporterCount int              `json:"importer_count"`
	// Depth and Via are set for an edge that does not touch the target: its distance, and the module at its other end.
	Depth int    `json:"depth,omitempty"`
	Via   string `json:"via,omitempty"`

	file int // the module at Path
}

// PossibleImport is an import that binds to nothing, and may mean a module of the project.
type PossibleImport struct {
	Importer string `json:"importer"`
	Module   string `json:"module"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Text     string `json:"text"`
}

func (s *Session) possibleImport(importer, module, line int) PossibleImport {
	from := s.summary(importer)
	return PossibleImport{from.Name, s.summary(module).Name, from.Path, line, s.code(importer, line)}
}

// notePossible records possible imports in c, one for each line, and returns them.
func notePossible(sites []PossibleImport, key string, c *certainty) []PossibleImport {
	slices.SortStableFunc(sites, func(a, b PossibleImport) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	sites = slices.CompactFunc(sites, func(a, b PossibleImport) bool { return a.Path == b.Path && a.Line == b.Line })
	c.possible, c.possibleKey = len(sites), key
	return sites
}

func writePossible(t *render.Text, sites []PossibleImport) {
	for i, site := range sites {
		if i == 0 {
			t.Heading("possible:")
		}
		t.Site(site.Path, site.Line, site.Text)
	}
}

func (s *Session) writeEdges(t *render.Text, edges []Edge) {
	type place struct{ file, line int }
	written := map[place]bool{}
	for _, edge := range edges {
		if at := (place{edge.file, edge.Line}); !written[at] {
			written[at] = true
			code := cmp.Or(s.code(edge.file, edge.Line), edge.Module)
			if edge.Kind != facts.Load {
				code += "  [" + string(edge.Kind) + "]"
			}
			t.Site(edge.Path, edge.Line, code)
		}
	}
}

func detailsFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.details, "details", false, "add edges: each import statement with its line and kind")
}

// listedKinds returns the kinds that --details lists. Dynamic imports are among them unless --kind says otherwise.
func (r *Request) listedKinds() index.Kinds {
	if r.flags.Changed("kind") {
		return r.kinds
	}
	return index.AllKinds
}

func (r *Request) goesBeyond(depth int) bool { return r.depth == 0 || depth < r.depth }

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

func importTypesCommand() *Command {
	return &Command{
		Name: "import-types", Operands: "MODULE", Summary: "Sort a module's imports into standard library, third party and internal",
		Example: "shop.cart", Result: new(importTypesResult), run: runImportTypes,
	}
}

type importTypesResult struct {
	versioned
	Module     string           `json:"module"`
	Stdlib     []string         `json:"stdlib"`
	ThirdParty []string         `json:"third_party"`
	Internal   []string         `json:"internal"`
	Possible   []PossibleImport `json:"possible_imports,omitempty"`
	covered
}

type importTypeRow struct {
	Module   string `json:"module"`
	Group    string `json:"group"`
	Importer string `json:"importer"`
}

func runImportTypes(s *Session, r *Request) (Result, error) {
	id, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	result, groups := &importTypesResult{Module: s.summary(id).Name}, map[string][]string{}
	for _, edge := range index.Get(s.index, index.Imports, id) {
		if edge.Kind == facts.Dynamic {
			continue
		}
		if groups[edge.Group] = append(groups[edge.Group], edge.Module); edge.Possible != nil {
			result.Possible = append(result.Possible, s.possibleImport(id, edge.Possible[0], edge.Line))
		}
	}
	result.Stdlib, result.ThirdParty, result.Internal = sortedSet(groups["stdlib"]), sortedSet(groups["third_party"]), sortedSet(groups["internal"])
	c := ofImports("")
	s.noteOwnFile(id, &c)
	result.Possible = notePossible(result.Possible, "possible_imports", &c)
	result.covered = s.cover(c)
	return result, nil
}

// sortedSet sorts items and drops repeats. It never returns nil.
func sortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return orEmpty(slices.Compact(items))
}

func (r *importTypesResult) rows() (rows []importTypeRow) {
	for i, names := range [][]string{r.Stdlib, r.ThirdParty, r.Internal} {
		for _, name := range names {
			rows = append(rows, importTypeRow{name, []string{"stdlib", "third_party", "internal"}[i], r.Module})
		}
	}
	return rows
}

func (r *importTypesResult) Rows() render.Rows {
	return rowsOf(r.rows()).Under("stdlib", "third_party", "internal")
}

func (r *importTypesResult) Text(t *render.Text) {
	for _, row := range r.rows() {
		t.Line("%s %s", row.Group, row.Module)
	}
	writePossible(t, r.Possible)
}
