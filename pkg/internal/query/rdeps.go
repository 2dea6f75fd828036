package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func rdepsCommand() *Command {
	return &Command{
		Name: "rdeps", Operands: "MODULE", Summary: "List the modules that import a module",
		Details: "MODULE may be any name that the project imports, such as numpy. dynamic_imported_by lists imports by a constant string, " +
			"config_refs the lines of configuration that name it, and possible_importers the imports that may mean it.",
		Example: "shop.cart --exclude-tests", Result: new(rdepsResult), Rows: []any{rdepRow{}, Edge{}}, isQuick: true, run: orByImports(runRdeps, rdepsByName),
		flags: []flag{
			excludeTestsFlag, entityFlag, limitFlag(0), detailsFlag, kindFlag(index.Static), depthFlag(1),
			switchFlag("through-reexports", "also modules that get its names through another module", func(r *Request) *bool { return &r.throughReexports }),
			switchFlag("submodules", "also modules that import something below it, such as numpy.linalg", func(r *Request) *bool { return &r.submodules }),
			func(set *pflag.FlagSet, r *Request) {
				set.StringVar(&r.and, "and", "", "only modules that import this `MODULE` too")
			},
		},
	}
}

type rdepsResult struct {
	versioned
	Module            string            `json:"module"`
	And               string            `json:"and,omitempty"`
	ImportedBy        []string          `json:"imported_by"`
	ImporterCount     int               `json:"importer_count"`
	DynamicImportedBy []dynamicImporter `json:"dynamic_imported_by"`
	ConfigRefs        []index.ConfigRef `json:"config_refs"`
	Reexported        []reexportUse     `json:"through_reexports,omitzero"`
	Depths            map[string]int    `json:"depths,omitzero"`
	Edges             []Edge            `json:"edges,omitzero"`
	Possible          []PossibleImport  `json:"possible_importers,omitempty"`
	covered
	ExcludedTests *int `json:"excluded_test_importer_count,omitempty"`

	session *Session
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

func (s *Session) imported(id int) *index.Imported {
	if s.importers[id] == nil {
		record := index.Get(s.index, index.Importers, id)
		s.importers[id] = &record
	}
	return s.importers[id]
}

// below returns the modules and imported names whose name starts with a package's.
func (s *Session) below(name string) (ids []int) {
	position := index.Seek(s.index, index.Keys, func(key index.Key) bool { return key.Key >= name+"." })
	for ; position < index.Count(s.index, index.Keys); position++ {
		key := index.Get(s.index, index.Keys, position)
		if !strings.HasPrefix(key.Key, name+".") {
			break
		}
		if key.ID >= 0 && (!s.isModule(key.ID) || s.summary(key.ID).Name == key.Key) {
			ids = append(ids, key.ID)
		}
	}
	return ids
}

func (s *Session) searchImporters(target string, r *Request) (*importerSearch, error) {
	search := &importerSearch{name: target, depths: map[int]int{}}
	start, err := s.moduleTarget(target, true)
	if err == nil {
		search.name, search.starts = s.imported(start).Name, []int{start}
	} else if s.below(target) == nil { // "import os.path" makes "os" a name that is imported
		return nil, err
	}
	if r.submodules {
		search.starts = append(search.starts, s.below(search.name)...)
	}
	frontier := search.starts
	for depth := 1; len(frontier) > 0 && r.goesBeyond(depth-1); depth++ {
		search.expanded = append(search.expanded, frontier...)
		var next []int
		for _, id := range frontier {
			next = append(next, s.expandImporters(search, id, depth, r)...)
		}
		frontier = next
	}
	return search, nil
}

// expandImporters records who imports one module, and returns those that are new.
func (s *Session) expandImporters(search *importerSearch, id, depth int, r *Request) (found []int) {
	record := s.imported(id)
	reach := func(importer int) bool {
		isNew := search.depths[importer] == 0 && (depth == 1 || importer != search.starts[0])
		if isNew {
			search.depths[importer], found = depth, append(found, importer)
		}
		return isNew
	}
	for _, site := range record.Sites {
		if !r.listedKinds().Has(site.Kind) {
			continue
		}
		if r.kinds.Has(site.Kind) {
			reach(site.ID)
		}
		importer := s.summary(site.ID)
		if site.Kind == facts.Dynamic {
			search.dynamic = append(search.dynamic, dynamicImporter{importer.Name, importer.Path, site.Line, record.Name, site.Via, site.ID})
		}
		edge := Edge{Module: importer.Name, Path: importer.Path, Line: site.Line, Kind: site.Kind, Package: site.Package, ImporterCount: importer.RdepCount, file: site.ID}
		if record.Name != search.name {
			edge.Depth, edge.Via = depth, record.Name
		}
		search.edges = append(search.edges, edge)
	}
	for _, site := range record.Possible {
		if r.listedKinds().Has(site.Kind) {
			search.possible = append(search.possible, possibleSite{site.ID, id, site.Line})
		}
	}
	if !r.throughReexports || !s.isModule(id) {
		return found
	}
	for _, use := range index.Get(s.index, index.IndirectUsers, id) {
		if reach(use.ID) {
			importer := s.summary(use.ID)
			search.indirect = append(search.indirect, reexportUse{importer.Name, importer.Path, use.Line, use.Name, s.summary(use.Via).Name, use.ID})
		}
	}
	return found
}

// touches reports whether a module is, or may be, an importer.
func (search *importerSearch) touches(id int) bool {
	return search.depths[id] > 0 || slices.ContainsFunc(search.dynamic, func(d dynamicImporter) bool { return d.file == id }) ||
		slices.ContainsFunc(search.possible, func(p possibleSite) bool { return p.importer == id })
}

func runRdeps(s *Session, r *Request) (Result, error) {
	search, err := s.searchImporters(r.Operands[0], r)
	if err != nil {
		return nil, err
	}
	other := search
	result := &rdepsResult{Module: search.name, ConfigRefs: []index.ConfigRef{}, session: s}
	if r.and != "" {
		if other, err = s.searchImporters(r.and, r); err != nil {
			return nil, err
		}
		result.And = other.name
	}
	c := ofImports("")
	shown := s.listImporters(result, search, other, r, &c)

	keep := func(id int) bool { return r.keeps(s.summary(id)) && (other == search || other.touches(id)) }
	result.DynamicImportedBy = orEmpty(slices.DeleteFunc(search.dynamic, func(d dynamicImporter) bool { return !keep(d.file) }))
	if r.throughReexports {
		result.Reexported = orEmpty(slices.DeleteFunc(search.indirect, func(use reexportUse) bool { return !shown[use.file] }))
	}
	if r.details {
		result.Edges = orEmpty(slices.DeleteFunc(search.edges, func(e Edge) bool { return !shown[e.file] && (e.Kind != facts.Dynamic || !keep(e.file)) }))
		slices.SortStableFunc(result.Edges, func(a, b Edge) int { return cmp.Or(a.file-b.file, a.Line-b.Line) })
	}
	for _, id := range search.starts {
		result.ConfigRefs = append(result.ConfigRefs, s.imported(id).ConfigRefs...)
	}
	s.doubtImporters(result, search, other, r, &c)
	result.covered = s.cover(c)
	return result, nil
}

// listImporters fills in imported_by and its counts, and returns the modules that it shows.
func (s *Session) listImporters(result *rdepsResult, search, other *importerSearch, r *Request, c *certainty) map[int]bool {
	var ids []int
	tests := 0
	for _, id := range slices.Sorted(maps.Keys(search.depths)) {
		if importer := s.summary(id); other.depths[id] > 0 && r.keeps(importer) {
			ids = append(ids, id)
		} else if other.depths[id] > 0 && importer.Entity == "test" {
			tests++
		}
	}
	if r.excludeTests {
		result.ExcludedTests = &tests
	}
	if r.depth != 1 {
		result.Depths = map[string]int{}
	}
	result.ImporterCount, ids = len(ids), capped(ids, r.limit, c)
	result.ImportedBy = s.namesOf(ids)
	shown := map[int]bool{}
	for i, id := range ids {
		if shown[id] = true; result.Depths != nil {
			result.Depths[result.ImportedBy[i]] = search.depths[id]
		}
	}
	return shown
}

// doubtImporters notes what could add to the importers.
func (s *Session) doubtImporters(result *rdepsResult, search, other *importerSearch, r *Request, c *certainty) {
	// Further out, a module that is filtered away can still lead to one that is not.
	couldAdd := func(id int) bool { return r.depth != 1 || r.keeps(s.summary(id)) }
	sites, expanded := search.possible, search.expanded
	if other != search {
		sites, expanded = slices.Concat(sites, other.possible), slices.Concat(expanded, other.expanded)
	}
	for _, site := range sites {
		isKnown := search.depths[site.importer] > 0 && other.depths[site.importer] > 0
		if couldAdd(site.importer) && !isKnown && (r.depth != 1 || search.touches(site.importer) && other.touches(site.importer)) {
			result.Possible = append(result.Possible, s.possibleImport(site.importer, site.module, site.line))
		}
	}
	result.Possible = notePossible(result.Possible, "possible_importers", c)
	if r.throughReexports { // a name may be passed on by any importer
		expanded = slices.AppendSeq(slices.Clone(expanded), maps.Keys(search.depths))
	}
	c.unparsed = s.unparsed(func(id int) bool { return couldAdd(id) && !slices.Equal(search.starts, []int{id}) }, s.mayImport(expanded))
	if isOutside := len(search.starts) == 0 || !s.isModule(search.starts[0]); isOutside && !r.submodules {
		if count := len(s.below(search.name)); count > 0 {
			c.hint = fmt.Sprintf("the project also imports %d %s of it; --submodules adds those importers", count, plural(count, "submodule"))
		}
	}
}

func (r *rdepsResult) Rows() render.Rows {
	if r.Edges != nil {
		return rowsOf(r.Edges).Under("edges")
	}
	rows := make([]rdepRow, len(r.ImportedBy))
	for i, name := range r.ImportedBy {
		rows[i] = rdepRow{name, r.Module}
	}
	return rowsOf(rows).Under("imported_by")
}

func (r *rdepsResult) Text(t *render.Text) {
	if r.Edges != nil {
		r.session.writeEdges(t, r.Edges)
		for _, use := range r.Reexported {
			t.Site(use.Path, use.Line, r.session.code(use.file, use.Line)+"  [via "+use.Via+"]")
		}
	} else {
		t.Lines(r.ImportedBy)
		for _, site := range r.DynamicImportedBy {
			t.Site(site.Path, site.Line, r.session.code(site.file, site.Line)+"  [dynamic]")
		}
	}
	for _, ref := range r.ConfigRefs {
		t.Site(ref.File, ref.Line, ref.Context+"  [config]")
	}
	writePossible(t, r.Possible)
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
