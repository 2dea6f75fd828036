package scan

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace"
)

// describe fills in what the header says of the program.
func describe(header *index.Header, program *imports.Program) {
	header.Roots, header.Modules, header.Clashes, header.Degraded = program.Roots, len(program.Modules), program.Clashes, []index.Degraded{}
	for _, m := range program.Modules {
		if problem := m.Facts.Problem; problem != nil {
			header.Degraded = append(header.Degraded, index.Degraded{ID: m.ID, Path: m.Path, Line: problem.Line, Reason: problem.Reason, Opaque: problem.Opaque})
		}
		for i := range m.Facts.Symbols {
			if m.Facts.Symbols[i].Type != facts.Variable {
				header.Symbols++
			}
		}
		if hasStarImport(m) {
			header.StarImportModules++
		}
		before := header.DynamicSites
		for i := range m.Edges {
			if isComputed(&m.Edges[i]) {
				header.DynamicSites++
			}
		}
		if header.DynamicSites > before {
			header.DynamicModules++
		}
	}
}

func hasStarImport(m *imports.Module) bool {
	return slices.ContainsFunc(m.Facts.Imports, func(i facts.Import) bool { return i.Name == "*" })
}

func isComputed(edge *imports.Edge) bool {
	return edge.To == nil && strings.Contains(edge.Name, facts.Wildcard)
}

// moduleTables turns a program into the records about modules and imports.
type moduleTables struct {
	modules   []*imports.Module
	snapshot  *workspace.Snapshot
	importers []index.Imported
	outside   map[string]int        // position in importers, by name
	runtimes  []index.ModuleRuntime // see placeInRuns
	prints    *fingerprints
	// isChanged marks the modules whose records differ from those of the earlier index.
	isChanged []bool
}

func newModuleTables(program *imports.Program, projects []*packaging.Project, snapshot *workspace.Snapshot) *moduleTables {
	t := &moduleTables{modules: program.Modules, snapshot: snapshot, outside: map[string]int{}, runtimes: placeInRuns(program, projects)}
	t.invertEdges()
	t.prints = t.fingerprints()
	return t
}

// write comes before all else, since it tells a revision where the modules and files have moved.
func (t *moduleTables) write(o *output) {
	earlier, was := new(fingerprints), slices.Repeat([]int32{index.Gone}, len(t.importers))
	if !o.isWhole() {
		earlier = readFingerprints(o.earlier)
		was = match(earlier.identities, t.prints.identities)
		o.was, o.now = was[:len(t.modules)], inverse(was[:len(t.modules)], len(earlier.modules))
		o.revision.MoveImporters(was)
		o.revision.MoveModules(o.was)
		o.revision.MoveFiles(match(pathsOf(o.earlier.Snapshot), pathsOf(t.snapshot)))
	}
	t.isChanged = differing(earlier.modules, t.prints.modules, was[:len(t.modules)])
	putChanged(o, index.Modules, t.isChanged, t.module)
	putChanged(o, index.Catalog, t.isChanged, t.summary)
	putChanged(o, index.Links, t.isChanged, t.links)
	putChanged(o, index.Imports, t.isChanged, t.edges)
	putChanged(o, index.Names, t.isChanged, t.names)
	putChanged(o, index.Importers, differing(earlier.importers, t.prints.importers, was), func(i int) index.Imported { return t.importers[i] })
	if o.isWhole() || earlier.keys != t.prints.keys {
		putAll(o, index.Keys, t.keys())
	}
	putAll(o, index.UnbuiltModules, t.unbuilt())
	putAll(o, index.Fingerprints, t.prints.pack())
}

func pathsOf(snapshot *workspace.Snapshot) []string {
	paths := make([]string, len(snapshot.Files))
	for i := range paths {
		paths[i] = snapshot.Files[i].Path
	}
	return paths
}

func (t *moduleTables) unbuilt() (modules []index.Unbuilt) {
	importers := map[string][]int{}
	for _, m := range t.modules {
		for _, edge := range m.Edges {
			if edge.Unbuilt {
				importers[edge.Name] = append(importers[edge.Name], m.ID)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(importers)) {
		modules = append(modules, index.Unbuilt{Name: name, Importers: slices.Compact(importers[name])})
	}
	return modules
}

// target returns the position in importers of what an edge leads to, or -1.
func (t *moduleTables) target(edge *imports.Edge) int {
	if edge.To != nil {
		return edge.To.ID
	}
	if position, ok := t.outside[edge.Name]; ok {
		return position
	}
	return -1
}

func edgesAndAbsent(m *imports.Module) iter.Seq[*imports.Edge] {
	return func(yield func(*imports.Edge) bool) {
		for _, edges := range [...][]imports.Edge{m.Edges, m.Absent} {
			for i := range edges {
				if !yield(&edges[i]) {
					return
				}
			}
		}
	}
}

func (t *moduleTables) invertEdges() {
	t.importers = make([]index.Imported, len(t.modules))
	counts := make([]int, len(t.modules))
	for _, m := range t.modules {
		t.importers[m.ID].Name = m.Name
		for edge := range edgesAndAbsent(m) {
			to := t.target(edge)
			if to < 0 && !isComputed(edge) {
				to, t.outside[edge.Name] = len(t.importers), len(t.importers)
				t.importers, counts = append(t.importers, index.Imported{Name: edge.Name}), append(counts, 0)
			}
			if to >= 0 {
				counts[to]++
			}
		}
	}
	for to, count := range counts {
		t.importers[to].Sites = make([]index.Site, 0, count)
	}
	lastCounted := slices.Repeat([]int{-1}, len(t.importers))
	for _, m := range t.modules {
		for edge := range edgesAndAbsent(m) {
			site := index.Site{ID: m.ID, Line: edge.Line, Kind: edge.Kind, Package: edge.Package, Via: edge.Via}
			if to := t.target(edge); to >= 0 {
				t.importers[to].Sites = append(t.importers[to].Sites, site)
				if edge.Kind != facts.Dynamic && lastCounted[to] != m.ID {
					lastCounted[to] = m.ID
					t.importers[to].Count++
				}
			}
			for _, candidate := range edge.Possible {
				t.importers[candidate.ID].Possible = append(t.importers[candidate.ID].Possible, site)
			}
		}
	}
}

func displayName(edge imports.Edge) string { return strings.ReplaceAll(edge.Name, facts.Wildcard, "*") }

func (t *moduleTables) keys() []index.Key {
	byKey := map[string]*index.Key{}
	entry := func(key string) *index.Key {
		if key = strings.ToValidUTF8(key, "\ufffd"); byKey[key] == nil {
			byKey[key] = &index.Key{Key: key, ID: -1}
		}
		return byKey[key]
	}
	// A module's name outranks a path, and a path outranks a name that is only imported.
	for name, position := range t.outside {
		entry(name).ID = position
	}
	for _, m := range t.modules {
		entry(m.Path).ID = m.ID
	}
	for _, m := range t.modules {
		entry(m.Name).ID = m.ID
		for _, alias := range m.Aliases {
			if key := entry(alias); alias != m.Name && !slices.Contains(key.Aliased, m.ID) {
				key.Aliased = append(key.Aliased, m.ID)
			}
		}
	}
	keys := make([]index.Key, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		keys = append(keys, *byKey[key])
	}
	return keys
}

// importedNames returns the sorted names that a module's statements import, of the edges that are kept.
func importedNames(m *imports.Module, keep func(imports.Edge) bool) []string {
	names := []string{}
	for _, edge := range m.Edges {
		if edge.Kind != facts.Dynamic && (keep == nil || keep(edge)) {
			names = append(names, edge.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func status(m *imports.Module) string {
	if m.Facts.Problem != nil {
		return index.StatusDegraded
	}
	return index.StatusOK
}

func (t *moduleTables) module(id int) index.Module {
	m := t.modules[id]
	record := index.Module{Symbols: make([]index.Symbol, len(m.Facts.Symbols)), ModuleInfo: index.ModuleInfo{
		Name: m.Name, Path: m.Path, Status: status(m), LOC: m.Facts.NonBlankLines, Package: m.TopPackage(),
		Entity: m.Entity, IsTest: m.Entity == "test", IsEntryPoint: m.Facts.MainGuard, HasStarImports: hasStarImport(m),
		StubOnly: m.IsStub() && m.StubOf == nil, HasStub: m.Stub != nil,
		DirectImports: importedNames(m, nil), Unresolved: importedNames(m, func(edge imports.Edge) bool {
			return edge.Group == imports.Internal && edge.To == nil && (edge.Dangling || edge.Unbuilt)
		}),
		RdepCount: t.importers[id].Count, Exports: m.Exports, ExportsOpen: m.ExportsOpen,
	}}
	record.DepCount = len(record.DirectImports)
	if problem := m.Facts.Problem; problem != nil {
		record.Line, record.Reason = problem.Line, problem.Reason
	}
	if m.StubOf != nil {
		record.StubOf = m.StubOf.Name
	}
	for _, point := range m.EntryPoints {
		_, symbol, _ := strings.Cut(point.Target, ":")
		record.EntryPoints = append(record.EntryPoints, index.EntryPoint{Group: point.Group, Name: point.Name, Symbol: symbol, File: point.File, Line: point.Line})
	}
	for i, s := range m.Facts.Symbols {
		record.Symbols[i] = index.Symbol{
			Name: pyname.Last(s.QualifiedName), QualifiedName: s.QualifiedName,
			Type: s.Type, StartLine: s.StartLine, EndLine: s.EndLine, DecoratorLine: s.DecoratorLine, Documented: s.Documented,
		}
	}
	for _, statement := range m.Facts.Imports {
		if statement.Global {
			record.ImportLines = append(record.ImportLines, [2]int{statement.Line, statement.EndLine})
		}
	}
	record.ImportLines = slices.Compact(record.ImportLines)
	return record
}

func (t *moduleTables) summary(id int) index.Summary {
	m := t.modules[id]
	summary := index.Summary{
		Name: m.Name, Path: m.Path, Status: status(m), Entity: m.Entity, Package: m.TopPackage(), Shadowed: m.StubOf != nil,
		DepCount: len(importedNames(m, nil)), Lines: m.Facts.Lines, RdepCount: t.importers[id].Count,
	}
	summary.File, _ = t.snapshot.Position(m.Path)
	return summary
}

func (t *moduleTables) links(id int) []index.Link {
	links := map[int]index.Link{}
	for _, edge := range t.modules[id].Edges {
		kind := index.KindsOf(edge.Kind)
		if own := kind; edge.To != nil {
			if edge.Package || edge.AsScript {
				own = 0
			}
			links[edge.To.ID] |= index.NewLink(edge.To.ID, kind, own, 0)
		}
		for _, candidate := range edge.Possible {
			links[candidate.ID] |= index.NewLink(candidate.ID, 0, 0, kind)
		}
	}
	return slices.Sorted(maps.Values(links))
}

func (t *moduleTables) edges(id int) []index.Edge {
	edges := make([]index.Edge, len(t.modules[id].Edges))
	for i, edge := range t.modules[id].Edges {
		edges[i] = index.Edge{Module: displayName(edge), ID: t.target(&edge), Group: string(edge.Group), Line: edge.Line, Kind: edge.Kind, Package: edge.Package}
		for _, candidate := range edge.Possible {
			edges[i].Possible = append(edges[i].Possible, candidate.ID)
		}
	}
	return edges
}

func (t *moduleTables) names(id int) string {
	var names strings.Builder
	for _, symbol := range t.modules[id].Facts.Symbols {
		if symbol.Type == facts.Variable {
			names.WriteString(index.VariableMark)
		}
		names.WriteString(symbol.QualifiedName)
		names.WriteByte(' ')
	}
	return names.String()
}
