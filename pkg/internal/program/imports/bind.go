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
	// Unbuilt is set if the module is not indexed, and the project generates or compiles it.
	Unbuilt bool
	Via     string // how a dynamic import's name was worked out
	// Possible lists the other modules that the import may mean.
	Possible []*Module
}

// binding is what an imported name refers to. The names of one statement share it, except for submodules.
type binding struct {
	source    Source // the module after "import" or "from"
	submodule Place  // set if the imported name is a module of that package
}

// binder binds the imports of one module after another, on one goroutine.
type binder struct {
	*layout
	module *Module
	front  frontFolders
	// A module's lists are made here and then copied, since their lengths are not known beforehand.
	edges    []Edge
	bindings []binding
}

func (b *binder) bindImports(m *Module) {
	b.layout, b.module, b.front = m.program.layout, m, m.program.layout.frontOf(m)
	m.Edges, m.bindingOf, b.bindings = b.edges[:0], make([]int32, len(m.Facts.Imports)), b.bindings[:0]
	var source Source
	for i := range m.Facts.Imports {
		statement := &m.Facts.Imports[i]
		isSameSource := i > 0 && m.Facts.Imports[i-1].Module == statement.Module
		if !isSameSource {
			source = b.locate(m, statement.Module)
		}
		bound := binding{source, b.submodule(statement, source)}
		if bound.submodule.Exists() {
			bound.source.Internal, source.Internal = true, true
		}
		isRepeat := isSameSource && bound == b.bindings[len(b.bindings)-1]
		if !isRepeat {
			b.bindings = append(b.bindings, bound)
		}
		m.bindingOf[i] = int32(len(b.bindings) - 1)
		if statement.Name == "*" && source.module != nil {
			m.stars = append(m.stars, star{source.module, statement.Line})
		}
		// A further name from an ordinary module adds nothing to the statement's edge.
		isOrdinary := source.module != nil && source.module != m && source.module.Facts.PathFolders == nil
		if !isRepeat || !isOrdinary || m.Facts.Imports[i-1].Line != statement.Line || m.Facts.Imports[i-1].Kind != statement.Kind {
			b.addEdges(statement, bound)
		}
	}
	for _, dynamic := range m.Facts.DynamicImports {
		b.bindDynamicImport(dynamic)
	}
	b.edges, m.Edges, m.bindings = m.Edges, append([]Edge(nil), m.Edges...), slices.Clone(b.bindings)
}

func (b *binder) addEdges(statement *facts.Import, bound binding) {
	m, source := b.module, bound.source.module
	edge := m.edgeOf(statement)
	possibleInner := func() []*Module {
		return b.possibleTargets(joinModule(statement.Module, statement.Name), bound.submodule)
	}
	switch {
	case bound.submodule.Exists():
		edge.Possible = possibleInner()
		m.addEdge(edge, sourceAt(bound.submodule))
		edge.Package = true
	case isOtherPortion(statement, bound.source):
		edge.Possible = possibleInner()
		m.addEdge(edge, Source{Name: bound.source.Name + "." + statement.Name})
		edge.Package = true
	case source == m && statement.Name != "":
		put(&m.asksItself, statement.Name, true)
	}
	if edge.Possible = nil; !edge.Package || source != nil {
		edge.Possible = b.possibleTargets(statement.Module, bound.source.Place)
	}
	if !edge.Package && statement.Name != "" && (source == nil || source.Facts.PathFolders != nil && !source.defines(statement.Name)) {
		edge.Possible = append(edge.Possible, possibleInner()...)
	}
	m.addEdge(edge, bound.source)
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
func (b *binder) submodule(statement *facts.Import, source Source) Place {
	if statement.Name == "" || statement.Name == "*" {
		return Place{}
	}
	found := source.Child(statement.Name)
	if found.module == nil && (source.module == nil || source.module.Facts.ExtendsPath) && b.mayOffer(statement.Module) {
		if elsewhere := b.locate(b.module, joinModule(statement.Module, statement.Name)); elsewhere.Exists() {
			return elsewhere.Place
		}
	}
	if found.module == nil && found.Exists() && source.module != nil && source.module.defines(statement.Name) {
		return Place{} // a folder of data or scripts does not outrank a real name
	}
	return found
}

// mayOffer reports whether any folder of the project has the first part of a name. If none has, no search is needed.
func (l *layout) mayOffer(module string) bool {
	first := firstPart(module)
	top := l.named(first)
	return first == "" || top.offers != nil || top.hidden != nil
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
	if !strings.ContainsAny(name, facts.ModuleName+facts.PackageName) {
		return name
	}
	name = strings.ReplaceAll(name, facts.ModuleName, m.ownName)
	return strings.ReplaceAll(name, facts.PackageName, m.folder.dottedName())
}

func (b *binder) bindDynamicImport(dynamic facts.DynamicImport) {
	m := b.module
	edge := Edge{Line: dynamic.Line, Kind: facts.Dynamic, Via: dynamic.Via}
	name := m.Expand(dynamic.Module)
	if name == "" {
		return
	}
	if !strings.Contains(name, facts.Wildcard) {
		found := b.locate(m, name)
		edge.Possible = b.possibleTargets(name, found.Place)
		if found.Exists() || !dynamic.IfPresent {
			m.addEdge(edge, found)
		}
		return
	}
	if name[0] == '.' {
		rest := strings.TrimLeft(name, ".")
		anchor := b.locate(m, name[:len(name)-len(rest)])
		name = joinDotted(strings.Trim(anchor.Name, "."), rest)
	}
	if strings.Trim(name, facts.Wildcard+"._") != "" {
		pieces := strings.Split(name, facts.Wildcard)
		for _, candidate := range m.program.Modules {
			if candidate != m && candidate.StubOf == nil && fits(candidate.ownName, pieces) {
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
	isSorted := true
	for i := range m.Edges {
		edge := &m.Edges[i]
		if len(edge.Possible) > 1 {
			slices.SortFunc(edge.Possible, byID)
			edge.Possible = slices.Compact(edge.Possible)
		}
		isSorted = isSorted && (i == 0 || m.Edges[i-1].Line < edge.Line)
	}
	if !isSorted {
		slices.SortStableFunc(m.Edges, func(a, b Edge) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name)) })
	}
}
