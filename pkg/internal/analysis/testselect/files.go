package testselect

import (
	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// connectConfigured adds the edges from each class that configuration names to its public members.
func (g *Graph) connectConfigured() {
	seen := map[reach.Node]bool{}
	for module, uses := range g.FileUses {
		for _, use := range uses {
			class := g.NodeOf(index.SymbolID{Module: module, Position: use.Position})
			if use.Role != facts.Configures || seen[class] || g.Symbol(class).Kind != index.ClassTarget {
				continue
			}
			seen[class] = true
			for _, member := range g.ExposedMembers(class) {
				g.Connect(class, member, reach.CalledByLibrary)
			}
		}
	}
}

// connectFileUses adds the edges to what configuration names. Which code reads such a file is not known, so every test may.
func (g *Graph) connectFileUses() {
	g.everyTest = g.AddNode()
	for module, uses := range g.FileUses {
		for _, use := range uses {
			n, file := g.NodeOf(index.SymbolID{Module: module, Position: use.Position}), g.Reader.Snapshot.Files[use.File].Path
			switch {
			case use.Role == facts.InTemplate:
			case use.Role == facts.InCython, workspace.IsSettings(file):
				g.Connect(g.everyTest, n, reach.UsedByFile)
			case workspace.IsMetadata(file) && use.Position == index.ModuleCode && !use.Leading: // such as Django's settings, in pytest's configuration
				g.Connect(g.everyTest, n, reach.UsedByFile)
			}
		}
	}
}
