package testselect

import (
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// connectTests adds a node for each test, and one for each scope and framework that tests share.
func (g *Graph) connectTests() {
	g.firstTest = g.Size
	g.Size += reach.Node(len(g.suite.Tests))
	scopes := map[*Scope]reach.Node{}
	var nodeOf func(*Scope) reach.Node
	nodeOf = func(scope *Scope) reach.Node {
		if n, known := scopes[scope]; known {
			return n
		}
		n := g.AddNode()
		scopes[scope] = n
		g.Connect(n, scope.owner, reach.DefinedIn)
		for _, hook := range scope.hooks {
			g.Connect(n, hook, reach.SetUpBy)
		}
		if scope.outer != nil {
			g.Connect(n, nodeOf(scope.outer), reach.DefinedIn)
		}
		return n
	}
	g.connectFrameworks()
	g.connectFileUses()
	for i := range g.suite.Tests {
		test, n := &g.suite.Tests[i], g.firstTest+reach.Node(i)
		g.Connect(n, test.function, reach.DefinedIn)
		g.Connect(n, nodeOf(test.scope), reach.DefinedIn)
		g.Connect(n, g.everyTest, reach.UsedByFile)
		closure := g.suite.Closure(test)
		for _, fixture := range closure {
			if fixture.Defined != nil {
				g.Connect(n, fixture.node, reach.RequestsFixture)
			}
		}
		for _, guess := range slices.Concat(g.suite.guessFixtures(test, closure), g.suite.guessBodies(test)) {
			g.Connect(n, guess, reach.MayUse)
		}
	}
}

// connectFrameworks adds edges from the modules that use a framework to what it finds by convention.
// A test that uses Django's test client loads every URL configuration, which web.go keeps from reaching every view.
func (g *Graph) connectFrameworks() {
	imported := g.ImportedNames()
	for _, d := range reach.Discoveries(imported) {
		if d.Trigger == frameworks.OutsideTests {
			continue
		}
		framework := g.AddNode()
		for _, found := range g.FoundBy(d) {
			g.Connect(framework, found, reach.ByConvention)
		}
		isUser := make([]bool, len(g.Modules))
		for name, id := range imported {
			if id >= 0 && pyname.IsIn(name, d.Framework.Package) && d.Trigger == frameworks.OnImport {
				for _, site := range index.Get(g.Reader, index.Importers, id).Sites {
					isUser[site.ID] = true
				}
			}
		}
		for m := range g.Modules {
			if isUser[m] || g.Runtimes[m].HasClient {
				g.Connect(g.ImportNode(m), framework, reach.ByConvention)
			}
		}
	}
}
