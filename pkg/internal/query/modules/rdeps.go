package modules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func Rdeps() *command.Command {
	return &command.Command{
		Name: "rdeps", Alias: "importers", Guesses: []string{"dependents", "imported-by", "who-imports"}, Operands: "MODULE", Summary: "List the modules that import a module",
		Details: "MODULE may be any name that the project imports, such as numpy. dynamic_imported_by lists imports by a constant string, " +
			"config_refs the lines of configuration that name it, and possible_importers the imports that may mean it.",
		Example: "shop.cart --exclude-tests", Result: new(rdepsResult), Rows: []any{rdepRow{}, Edge{}}, IsQuick: true, TakesDraft: true, New: command.With[rdepsOptions],
	}
}

type rdepsOptions struct {
	walkOptions
	limit                        int
	throughReexports, submodules bool
	and                          string
}

func (o *rdepsOptions) Bind(f command.Flags) {
	f.ExcludeTests(&o.Filter)
	f.Entity(&o.Filter)
	f.Limit(&o.limit, 0)
	o.bind(f)
	f.Switch(&o.throughReexports, "through-reexports", "also modules that get its names through another module")
	f.Switch(&o.submodules, "submodules", "also modules that import something below it, such as numpy.linalg")
	f.StringVar(&o.and, "and", "", "only modules that import this `MODULE` too")
}

// PrepareGrouped turns --details on, since the grouped format gives the importing lines.
func (o *rdepsOptions) PrepareGrouped() { o.WantEdges() }

type rdepsResult struct {
	command.Versioned
	Module            string                   `json:"module"`
	And               string                   `json:"and,omitempty"`
	ImportedBy        []string                 `json:"imported_by"`
	ImporterCount     int                      `json:"importer_count"`
	DynamicImportedBy []dynamicImporter        `json:"dynamic_imported_by"`
	ConfigRefs        []configRef              `json:"config_refs"`
	Reexported        []reexportUse            `json:"through_reexports,omitzero"`
	Depths            map[string]int           `json:"depths,omitzero"`
	Edges             []Edge                   `json:"edges,omitzero"`
	Possible          []command.PossibleImport `json:"possible_importers,omitempty"`
	view.Assessment
	ExcludedTests *int `json:"excluded_test_importer_count,omitempty"`

	view *view.View
}

type dynamicImporter struct {
	Importer string `json:"importer"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Literal  string `json:"literal"`
	Via      string `json:"via,omitempty"`

	file int
}

// reexportUse is a module that gets a name of the target through another module.
type reexportUse struct {
	Importer string `json:"importer"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Name     string `json:"name"`
	Via      string `json:"via"`

	file int
}

type rdepRow struct {
	Importer string `json:"importer"`
	Module   string `json:"module"`
}

// importerSearch walks the import graph backwards from one target.
type importerSearch struct {
	name     string
	starts   []int
	depths   map[int]int // of the importers
	expanded []int
	edges    []Edge
	dynamic  []dynamicImporter
	indirect []reexportUse
	possible []possibleSite
}

type possibleSite struct{ importer, module, line int }

func searchImporters(v *view.View, target string, o *rdepsOptions) (*importerSearch, error) {
	search := &importerSearch{name: target, depths: map[int]int{}}
	start, err := v.ModuleTarget(target, true)
	if err == nil {
		search.name, search.starts = v.Importers(start).Name, []int{start}
	} else if v.Submodules(target) == nil { // "import os.path" makes "os" a name that is imported
		return nil, err
	}
	if o.submodules {
		search.starts = append(search.starts, v.Submodules(search.name)...)
	}
	frontier := search.starts
	for depth := 1; len(frontier) > 0 && o.depth.GoesBeyond(depth-1); depth++ {
		search.expanded = append(search.expanded, frontier...)
		var next []int
		for _, id := range frontier {
			next = append(next, expandImporters(v, search, id, depth, o)...)
		}
		frontier = next
	}
	if first := slices.IndexFunc(search.starts, v.IsModule); o.throughReexports && first >= 0 {
		search.possible = append(search.possible, untracedUsers(v, search.starts[first])...)
	}
	return search, nil
}

// expandImporters records who imports one module, and returns those that are new.
func expandImporters(v *view.View, search *importerSearch, id, depth int, o *rdepsOptions) (found []int) {
	record := v.Importers(id)
	reach := func(importer int) bool {
		isNew := search.depths[importer] == 0 && (depth == 1 || importer != search.starts[0])
		if isNew {
			search.depths[importer], found = depth, append(found, importer)
		}
		return isNew
	}
	for _, site := range record.Sites {
		if !o.kinds.listed().Has(site.Kind) {
			continue
		}
		if o.kinds.Has(site.Kind) {
			reach(site.ID)
		}
		importer := v.Summary(site.ID)
		if site.Kind == facts.Dynamic {
			search.dynamic = append(search.dynamic, dynamicImporter{importer.Name, importer.Path, site.Line, record.Name, site.Via, site.ID})
		}
		edge := Edge{Module: importer.Name, Path: importer.Path, Line: site.Line, Kind: site.Kind, Package: site.Package, ImporterCount: importer.RdepCount, file: site.ID}
		edge.Cell = v.Cell(site.ID, site.Line, 0)
		if record.Name != search.name {
			edge.Depth, edge.Via = depth, record.Name
		}
		search.edges = append(search.edges, edge)
	}
	for _, site := range record.Possible {
		if o.kinds.listed().Has(site.Kind) {
			search.possible = append(search.possible, possibleSite{site.ID, id, site.Line})
		}
	}
	if !o.throughReexports || !v.IsModule(id) {
		return found
	}
	for _, use := range index.Get(v.Index, index.IndirectUsers, id) {
		if use.Name != index.Untraced && reach(use.ID) {
			importer := v.Summary(use.ID)
			search.indirect = append(search.indirect, reexportUse{importer.Name, importer.Path, use.Line, use.Name, v.Summary(use.Via).Name, use.ID})
		}
	}
	return found
}

// touches reports whether a module is, or may be, an importer.
func (search *importerSearch) touches(id int) bool {
	return search.depths[id] > 0 || slices.ContainsFunc(search.dynamic, func(d dynamicImporter) bool { return d.file == id }) ||
		slices.ContainsFunc(search.possible, func(p possibleSite) bool { return p.importer == id })
}

func (o *rdepsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result, err := o.inPython(v, operands[0])
	if err == nil {
		return result, nil
	}
	if template := v.TemplateAt(operands[0]); template >= 0 && workspace.Language(operands[0]) == "" {
		return o.ofTemplate(v, template), nil
	}
	target, files, err := filesInstead(v, operands[0], err, o.and != "" || o.throughReexports || o.submodules || o.kinds.isGiven)
	if err != nil {
		return nil, err
	}
	return o.byName(v, target, files), nil
}

func (o *rdepsOptions) inPython(v *view.View, target string) (command.Result, error) {
	search, err := searchImporters(v, target, o)
	if err != nil {
		return nil, err
	}
	other := search
	result := &rdepsResult{Module: search.name, ConfigRefs: []configRef{}, view: v}
	if o.and != "" {
		if other, err = searchImporters(v, o.and, o); err != nil {
			return nil, err
		}
		result.And = other.name
	}
	c := view.FromImports("")
	shown := listImporters(v, result, search, other, o, &c)

	keep := func(id int) bool { return o.Keeps(v.Summary(id)) && (other == search || other.touches(id)) }
	result.DynamicImportedBy = lists.OrEmpty(slices.DeleteFunc(search.dynamic, func(d dynamicImporter) bool { return !keep(d.file) }))
	if o.throughReexports {
		result.Reexported = lists.OrEmpty(slices.DeleteFunc(search.indirect, func(use reexportUse) bool { return !shown[use.file] }))
	}
	if o.details {
		result.Edges = lists.OrEmpty(slices.DeleteFunc(search.edges, func(e Edge) bool { return !shown[e.file] && (e.Kind != facts.Dynamic || !keep(e.file)) }))
		slices.SortStableFunc(result.Edges, func(a, b Edge) int { return cmp.Or(a.file-b.file, a.Line-b.Line) })
	}
	for _, id := range search.starts {
		sure, possible := fileRefs(v, id)
		result.ConfigRefs, result.Possible = append(result.ConfigRefs, sure...), append(result.Possible, possible...)
	}
	doubtImporters(v, result, search, other, o, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

// listImporters fills in imported_by and its counts, and returns the modules that it shows.
func listImporters(v *view.View, result *rdepsResult, search, other *importerSearch, o *rdepsOptions, c *view.Completeness) map[int]bool {
	var ids []int
	tests := 0
	for _, id := range slices.Sorted(maps.Keys(search.depths)) {
		if importer := v.Summary(id); other.depths[id] > 0 && o.Keeps(importer) {
			ids = append(ids, id)
		} else if other.depths[id] > 0 && importer.Entity == "test" {
			tests++
		}
	}
	if o.ExcludeTests {
		result.ExcludedTests = &tests
	}
	if o.depth != 1 {
		result.Depths = map[string]int{}
	}
	result.ImporterCount, ids = len(ids), view.Truncate(ids, o.limit, c)
	result.ImportedBy = v.ModuleNames(ids)
	shown := map[int]bool{}
	for i, id := range ids {
		if shown[id] = true; result.Depths != nil {
			result.Depths[result.ImportedBy[i]] = search.depths[id]
		}
	}
	return shown
}

// doubtImporters lists the possible importers, and the unparsed files that could hold more.
func doubtImporters(v *view.View, result *rdepsResult, search, other *importerSearch, o *rdepsOptions, c *view.Completeness) {
	// Further out, a module that is filtered away can still lead to one that is not.
	couldAdd := func(id int) bool { return o.depth != 1 || o.Keeps(v.Summary(id)) }
	sites, expanded := search.possible, search.expanded
	if other != search {
		sites, expanded = slices.Concat(sites, other.possible), slices.Concat(expanded, other.expanded)
	}
	for _, site := range sites {
		isKnown := search.depths[site.importer] > 0 && other.depths[site.importer] > 0
		if couldAdd(site.importer) && !isKnown && (o.depth != 1 || search.touches(site.importer) && other.touches(site.importer)) {
			result.Possible = append(result.Possible, command.NewPossibleImport(v, site.importer, site.module, site.line))
		}
	}
	result.Possible = command.CountPossibleImports(result.Possible, "possible_importers", c)
	if o.throughReexports { // a name may be passed on by any importer
		expanded = slices.AppendSeq(slices.Clone(expanded), maps.Keys(search.depths))
	}
	c.Unparsed = v.Unparsed(func(id int) bool { return couldAdd(id) && !slices.Equal(search.starts, []int{id}) }, v.MayImport(expanded))
	v.CheckUnseenImporters(c, expanded)
	v.CheckUnbuiltImporters(expanded, c)
	if isOutside := len(search.starts) == 0 || !v.IsModule(search.starts[0]); isOutside && !o.submodules {
		if count := len(v.Submodules(search.name)); count > 0 {
			c.Hint = fmt.Sprintf("the project also imports %d %s of it; --submodules adds those importers", count, english.Plural(count, "submodule"))
		}
	}
}

func (r *rdepsResult) Rows() render.Rows {
	if r.Edges != nil {
		return command.RowsOf(r.Edges).Under("edges")
	}
	rows := make([]rdepRow, len(r.ImportedBy))
	for i, name := range r.ImportedBy {
		rows[i] = rdepRow{name, r.Module}
	}
	return command.RowsOf(rows).Under("imported_by")
}

func (r *rdepsResult) Text(t *render.Text) {
	t.IfNone(len(r.ImportedBy)+len(r.DynamicImportedBy)+len(r.Edges)+len(r.Reexported), "no importers")
	if r.Edges != nil {
		writeEdges(r.view, t, r.Edges)
		for _, use := range r.Reexported {
			t.Site(use.Path, use.Line, r.view.LineText(use.file, use.Line), "via "+use.Via)
		}
	} else {
		t.Lines(r.ImportedBy)
		for _, site := range r.DynamicImportedBy {
			t.Site(site.Path, site.Line, r.view.LineText(site.file, site.Line), "dynamic")
		}
	}
	for _, ref := range r.ConfigRefs {
		t.Site(ref.File, ref.Line, ref.Context, "config")
	}
	command.WritePossibleImports(t, r.Possible)
	t.Note(r.Index.Hint)
}

func (r *rdepsResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.Module}}
	for _, use := range r.Reexported {
		graph.Connect(use.Importer, use.Via)
	}
	for _, edge := range r.Edges {
		graph.Connect(edge.Module, cmp.Or(edge.Via, r.Module))
	}
	return graph
}

// TargetModule returns what the usage log records as the subject of the answer.
func (r *rdepsResult) TargetModule() string { return r.Module }
