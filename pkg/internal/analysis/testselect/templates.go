package testselect

import (
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// templates has a node for each file of the project, which is reached if that is a template that a test may render.
// Code that names a template leads to it, and it leads to the templates that it includes and the code that it uses.
// A template that nothing names may be rendered by any code that renders one.
type templates struct {
	firstFile, firstFileName reach.Node
	namers                   func() map[int][]index.FileSite // by template
	fileNames                func() *fileNames
	moduleOfFile             func() map[int]int
}

// fileNames holds the names in templates and Cython files that may mean any symbol so named.
type fileNames struct {
	all      []index.FileName
	byTarget map[reach.Node][]int
}

// numberTemplates gives the files and the names their nodes.
func (g *Graph) numberTemplates() {
	g.firstFile = g.Size
	g.firstFileName = g.firstFile + reach.Node(len(g.Reader.Snapshot.Files))
	g.Size = g.firstFileName + reach.Node(index.Count(g.Reader, index.FileNames))
	g.namers = sync.OnceValue(func() map[int][]index.FileSite {
		namers := map[int][]index.FileSite{}
		for _, include := range index.All(g.Reader, index.Includes) {
			for _, template := range include.Targets {
				namers[template] = append(namers[template], include.FileSite)
			}
		}
		return namers
	})
	g.fileNames = sync.OnceValue(func() *fileNames {
		names := &fileNames{index.All(g.Reader, index.FileNames), map[reach.Node][]int{}}
		for number, name := range names.all {
			for _, target := range name.Targets {
				names.byTarget[g.NodeOf(target)] = append(names.byTarget[g.NodeOf(target)], number)
			}
		}
		return names
	})
	g.moduleOfFile = sync.OnceValue(func() map[int]int {
		modules := map[int]int{}
		for m := range g.Modules {
			modules[g.Modules[m].File] = m
		}
		return modules
	})
}

// nodeOfSite returns the code or the file that has a line.
func (g *Graph) nodeOfSite(site index.FileSite) reach.Node {
	if module, isModule := g.moduleOfFile()[site.File]; isModule {
		return g.NodeAtLine(module, site.Line)
	}
	return g.firstFile + reach.Node(site.File)
}

func (g *Graph) edgesIntoFile(n reach.Node) (edges []reach.Edge) {
	file := int(n - g.firstFile)
	from := func(source reach.Node, line int, kind reach.EdgeKind) {
		edges = append(edges, reach.Edge{From: source, To: n, Gate: reach.NoNode, Line: int32(line), Kind: kind})
	}
	path := g.Reader.Snapshot.Files[file].Path
	if !workspace.IsTemplate(path) {
		from(g.everyTest, 0, reach.UsedByFile)
		return edges
	}
	// It does not count as named if it only extends its own name, as an override does, or if only tests assert that it was used.
	isNamed := false
	for _, site := range g.namers()[file] {
		if site.File != file {
			from(g.nodeOfSite(site), site.Line, reach.RendersTemplate)
			module, isPython := g.moduleOfFile()[site.File]
			isNamed = isNamed || !isPython || !g.IsTest(module)
		}
	}
	for m := range g.Modules {
		for _, trigger := range g.Runtimes[m].Triggers {
			if trigger.Kind == facts.NamesTemplates && fitsPattern(path, trigger.Text) {
				from(g.ownerOf(m, trigger), trigger.Line, reach.UsedByFile)
			}
		}
	}
	if from(g.triggers[facts.RendersText], 0, reach.UsedByFile); !isNamed || frameworks.IsImplicitTemplate(path) {
		from(g.triggers[facts.Renders], 0, reach.UsedByFile)
	}
	return edges
}

// fitsPattern reports whether a path ends as a name with wildcards may.
func fitsPattern(path, pattern string) bool {
	last := strings.LastIndex(pattern, facts.Wildcard)
	rest, fits := strings.CutSuffix(path, pattern[last+len(facts.Wildcard):])
	for part := range strings.SplitSeq(pattern[:last], facts.Wildcard) {
		var has bool
		_, rest, has = strings.Cut(rest, part)
		fits = fits && has
	}
	return fits
}

func (g *Graph) edgesIntoFileName(n reach.Node) (edges []reach.Edge) {
	sources := lists.Map(g.fileNames().all[n-g.firstFileName].Sites, g.nodeOfSite)
	for _, source := range lists.SortedSet(sources) {
		edges = append(edges, reach.Edge{From: source, To: n, Gate: reach.NoNode, Kind: reach.UsedByFile})
	}
	return edges
}

// appendTemplateUsers appends the edges from the templates that use a symbol, or have its name.
func (g *Graph) appendTemplateUsers(edges []reach.Edge, n reach.Node, s *reach.Symbol) []reach.Edge {
	id := g.IDOf(n)
	for _, use := range g.FileUses[id.Module] {
		// {% url %} only makes a link to a view.
		if use.Position == id.Position && use.Role == facts.InTemplate && (!g.routing().isServed[n] || !g.routing().naming[[2]int{use.File, use.Line}]) {
			edges = append(edges, reach.Edge{From: g.nodeOfSite(use.FileSite), To: n, Gate: reach.NoNode, Kind: reach.UsedByFile})
		}
	}
	for _, number := range g.fileNames().byTarget[n] {
		edges = append(edges, reach.Edge{From: g.firstFileName + reach.Node(number), To: n, Gate: g.Enclosing(s), Kind: reach.UsedByFile})
	}
	return edges
}

// tagGate returns the gate of the lines that register a template tag or filter, or NoNode if the symbol is not known to be one.
// The templates that use a tag have edges of their own. Beyond those, only a template that is made from a string can run it.
func (g *Graph) tagGate(n reach.Node, s *reach.Symbol) reach.Node {
	id := g.IDOf(n)
	if s.Kind == index.FunctionTarget && s.Class == reach.NoNode && slices.ContainsFunc(g.FileUses[id.Module], func(use index.FileUse) bool {
		return use.Position == id.Position && use.Role == facts.InTemplate
	}) {
		return g.triggers[facts.RendersText]
	}
	return reach.NoNode
}
