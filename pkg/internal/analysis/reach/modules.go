package reach

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// ConnectModules adds the edges from each module to its package, to its imports of the given kinds, and to what it runs in a subprocess.
func (g *Graph) ConnectModules(kinds index.Kinds) {
	for m := range g.Modules {
		loaded, runtime := g.ImportNode(m), &g.Runtimes[m]
		g.Connect(g.MainNode(m), loaded, DefinedIn)
		if runtime.Parent > 0 {
			g.Connect(loaded, g.ImportNode(runtime.Parent-1), Imports)
		}
		for _, imported := range g.links[m] {
			if imported.Kinds()&kinds != 0 {
				g.Connect(loaded, g.ImportNode(imported.ID()), Imports)
			} else if imported.Possible()&kinds != 0 {
				g.Connect(loaded, g.ImportNode(imported.ID()), MayImport)
			}
		}
		for _, named := range runtime.Named {
			g.Connect(loaded, g.ImportNode(named), MayImport)
		}
		for _, spawn := range runtime.Spawns {
			g.connectSpawn(m, spawn)
		}
	}
}

func (g *Graph) connectSpawn(module int, spawn index.Spawn) {
	if spawn.Target.Module < 0 {
		return
	}
	e := Edge{g.Spawner(module, spawn), g.MainNode(spawn.Target.Module), NoNode, int32(spawn.Line), Spawns}
	if spawn.Unsure {
		e.Kind = MaySpawn
	}
	switch spawn.Kind {
	case facts.RunsCommand:
		g.AddEdge(e.From, g.NodeOf(spawn.Target), NoNode, spawn.Line, e.Kind)
		e.To = g.ImportNode(spawn.Target.Module)
	case facts.RunsCode, facts.LoadsFile: // it may use whatever it imports
		e.To = g.ImportNode(spawn.Target.Module)
		for _, global := range g.Globals(spawn.Target.Module) {
			g.AddEdge(e.From, global.Target, NoNode, spawn.Line, MaySpawn)
		}
	}
	g.Edges = append(g.Edges, e)
}

// Spawner returns the node whose code starts a subprocess.
func (g *Graph) Spawner(module int, spawn index.Spawn) Node {
	return g.SourceOf(&index.Use{Owner: index.SymbolID{Module: module, Position: spawn.Owner}, Line: spawn.Line})
}
