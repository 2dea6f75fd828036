package imports

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// Group says where an imported module comes from.
type Group string

// The groups.
const (
	Internal   Group = "internal"
	Stdlib     Group = "stdlib"
	ThirdParty Group = "third_party"
)

// Edge is one statement's import of one module.
type Edge struct {
	To    *Module // nil if it is not indexed
	Name  string  // holds facts.Wildcard if it is computed at run time
	Group Group
	Line  int
	Kind  facts.ImportKind
	// Package is set for the "a" of "from a import submodule".
	Package bool
	// AsScript is set under a main guard, where importing the module does not run it.
	AsScript bool
	// Dangling is set if the module would lie in the project, and does not exist.
	Dangling bool
	Via      string // how a dynamic import's name was worked out
	// Unbuilt is set if the module is not indexed, and the project generates or compiles it.
	Unbuilt bool
	// Possible lists the other modules that the import may mean.
	Possible []*Module
}

// imported is what one facts.Import refers to.
type imported struct {
	source    Source // the module after "import" or "from"
	submodule Place  // set if the imported name is a module of that package
}

func (p *Program) bindImports(m *Module) {
	m.imported, m.asksItself = make([]imported, len(m.Facts.Imports)), map[string]bool{}
	for i := range m.Facts.Imports {
		statement, bound := &m.Facts.Imports[i], &m.imported[i]
		if i > 0 && m.Facts.Imports[i-1].Module == statement.Module {
			bound.source = m.imported[i-1].source
		} else {
			bound.source = p.layout.locate(m, statement.Module)
		}
		edge, inner := m.edgeOf(statement), joinModule(statement.Module, statement.Name)
		if bound.submodule = p.submodule(m, statement, bound.source); bound.submodule.Exists() {
			bound.source.Internal = true
			edge.Possible = p.layout.possibleTargets(m, inner, bound.submodule)
			m.addEdge(edge, sourceAt(bound.submodule))
			edge.Package = true
		} else if isOtherPortion(statement, bound.source) {
			edge.Possible = p.layout.possibleTargets(m, inner, Place{})
			m.addEdge(edge, Source{Name: bound.source.Name + "." + statement.Name})
			edge.Package = true
		} else if bound.source.module == m && statement.Name != "" {
			m.asksItself[statement.Name] = true
		}
		if edge.Possible = nil; !edge.Package || bound.source.module != nil {
			edge.Possible = p.layout.possibleTargets(m, statement.Module, bound.source.Place)
		}
		if source := bound.source.module; !edge.Package && statement.Name != "" && (source == nil || source.Facts.PathFolders != nil && !source.defines(statement.Name)) {
			edge.Possible = append(edge.Possible, p.layout.possibleTargets(m, inner, Place{})...)
		}
		m.addEdge(edge, bound.source)
	}
	for _, dynamic := range m.Facts.DynamicImports {
		p.bindDynamicImport(m, dynamic)
	}
}

func (m *Module) edgeOf(statement *facts.Import) Edge {
	edge := Edge{Line: statement.Line, Kind: statement.Kind, AsScript: statement.AsScript}
	if m.IsStub() {
		edge.Kind = facts.TypeOnly
	}
	return edge
}

// isOtherPortion reports whether an import names a part of a namespace package that another distribution provides.
func isOtherPortion(statement *facts.Import, source Source) bool {
	return source.module == nil && source.Exists() && statement.Module[0] != '.' && isIdentifier(statement.Name)
}

func sourceAt(p Place) Source {
	if p.module != nil {
		return Source{p, p.module.Name, true}
	}
	return Source{p, p.folder.dottedName(), true}
}

// submodule returns the module that "from source import name" loads, if name is one.
func (p *Program) submodule(m *Module, statement *facts.Import, source Source) Place {
	if statement.Name == "" || statement.Name == "*" {
		return Place{}
	}
	found := source.Child(statement.Name)
	if found.module == nil && (source.module == nil || source.module.Facts.ExtendsPath) && p.layout.mayOffer(statement.Module) {
		if elsewhere := p.layout.locate(m, joinModule(statement.Module, statement.Name)); elsewhere.Exists() {
			return elsewhere.Place
		}
	}
	if found.module == nil && source.module != nil && source.module.defines(statement.Name) {
		return Place{} // a folder of data or scripts does not outrank a real name
	}
	return found
}

// mayOffer reports whether any folder of the project has the first part of a name. If none has, no search is needed.
func (l *layout) mayOffer(module string) bool {
	first := firstPart(module)
	return first == "" || l.offers[first] != nil || l.hidden[first] != nil
}

func (m *Module) defines(name string) bool {
	return slices.ContainsFunc(m.Facts.Symbols, func(s facts.Symbol) bool { return s.QualifiedName == name })
}

// joinModule appends a name to a module that may be just dots.
func joinModule(module, name string) string {
	if strings.HasSuffix(module, ".") {
		return module + name
	}
	return joinDotted(module, name)
}

// addEdge merges the names of one statement that lead to the same module.
func (m *Module) addEdge(edge Edge, to Source) {
	if to.module == m || to.module != nil && to.module == m.StubOf || edge.Package && strings.Trim(to.Name, ".") == "" {
		return
	}
	edge.To, edge.Name, edge.Group = to.module, to.Name, ThirdParty
	if to.Internal {
		edge.Group, edge.Dangling = Internal, !to.Exists() && !edge.Package
	} else if stdlib.Has(to.Name) {
		edge.Group = Stdlib
	}
	for i := len(m.Edges) - 1; i >= 0 && m.Edges[i].Line == edge.Line; i-- {
		if earlier := &m.Edges[i]; earlier.Name == edge.Name && earlier.Kind == edge.Kind {
			earlier.Package = earlier.Package && edge.Package
			earlier.Possible = append(earlier.Possible, edge.Possible...)
			return
		}
	}
	m.Edges = append(m.Edges, edge)
}

// Expand fills in what a name's placeholders stand for in module m.
func (m *Module) Expand(name string) string {
	name = strings.ReplaceAll(name, facts.ModuleName, m.importName())
	return strings.ReplaceAll(name, facts.PackageName, m.folder.dottedName())
}

func (p *Program) bindDynamicImport(m *Module, dynamic facts.DynamicImport) {
	edge := Edge{Line: dynamic.Line, Kind: facts.Dynamic, Via: dynamic.Via}
	name := m.Expand(dynamic.Module)
	if name == "" {
		return
	}
	if !strings.Contains(name, facts.Wildcard) {
		found := p.layout.locate(m, name)
		edge.Possible = p.layout.possibleTargets(m, name, found.Place)
		if found.Exists() || !dynamic.IfPresent {
			m.addEdge(edge, found)
		}
		return
	}
	if name[0] == '.' {
		rest := strings.TrimLeft(name, ".")
		anchor := p.layout.locate(m, name[:len(name)-len(rest)])
		name = joinDotted(strings.Trim(anchor.Name, "."), rest)
	}
	if strings.Trim(name, facts.Wildcard+"._") != "" {
		pieces := strings.Split(name, facts.Wildcard)
		for _, candidate := range p.Modules {
			if candidate != m && candidate.StubOf == nil && fits(candidate.importName(), pieces) {
				edge.Possible = append(edge.Possible, candidate)
			}
		}
	}
	m.addEdge(edge, Source{Name: name})
}

// fits reports whether name consists of the pieces, with anything between them.
func fits(name string, pieces []string) bool {
	name, ok := strings.CutPrefix(name, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		_, name, found = strings.Cut(name, piece)
		ok = ok && found
	}
	return ok && strings.HasSuffix(name, pieces[len(pieces)-1])
}

// sortEdges puts a module's edges in their final order.
func (m *Module) sortEdges() {
	for i := range m.Edges {
		possible := m.Edges[i].Possible
		slices.SortFunc(possible, func(a, b *Module) int { return a.ID - b.ID })
		m.Edges[i].Possible = slices.Compact(possible)
	}
	slices.SortStableFunc(m.Edges, func(a, b Edge) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name)) })
}
