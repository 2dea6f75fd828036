package reach

import (
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// IsConfigured reports whether configuration names a symbol.
func (p *Project) IsConfigured(n Node) bool {
	id := p.IDOf(n)
	return slices.ContainsFunc(p.FileUses[id.Module], func(use index.FileUse) bool { return use.Position == id.Position && use.Role == facts.Configures })
}

// ConnectFileNames adds an edge to each symbol whose name a template or a Cython file has. Which code renders the template is
// not known, so the edge starts at the symbol's class or module: wherever that is in use, the symbol may be.
func (g *Graph) ConnectFileNames() {
	names := index.All(g.Reader, index.FileNames)
	parallel.Each(len(names), func(i int) { // reading them takes longer than the rest
		for _, target := range names[i].Targets {
			g.Symbol(g.NodeOf(target))
		}
	})
	for _, name := range names {
		for _, target := range name.Targets {
			n := g.NodeOf(target)
			g.Connect(g.Enclosing(g.Symbol(n)), n, UsedByFile)
		}
	}
}
