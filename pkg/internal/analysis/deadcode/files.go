package deadcode

import (
	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
)

// addFileRoots adds what configuration, templates and Cython files name in a module.
func (g *Graph) addFileRoots(roots []reach.Node, module int) []reach.Node {
	reasons := map[facts.Role]string{facts.Configures: "configuration names it", facts.InTemplate: "a template uses it", facts.InCython: "a Cython file may import it"}
	for _, use := range g.FileUses[module] {
		if use.Role == facts.Imports {
			continue // the code that loads it has an edge
		}
		root := Root{reasons[use.Role], g.Reader.Snapshot.Files[use.File].Path, use.Line}
		for n := g.NodeOf(index.SymbolID{Module: module, Position: use.Position}); n != reach.NoNode; n = g.Symbol(n).Class {
			roots = g.addRoot(roots, n, root)
		}
	}
	return roots
}

// addScriptRoots adds a notebook, or a script without the extension .py. Nothing can import it, so it is there to be run.
func (g *Graph) addScriptRoots(roots []reach.Node, module int) []reach.Node {
	if !source.IsNotebook(g.Modules[module].Path) {
		return g.addRoot(roots, g.MainNode(module), Root{Reason: "it is a script"})
	}
	// What a notebook defines is there for the cells that its user types next.
	root := Root{Reason: "it is in a notebook"}
	for n := range g.SymbolsOf(module) {
		roots = g.addRoot(roots, n, root)
	}
	return g.addRoot(roots, g.MainNode(module), root)
}
