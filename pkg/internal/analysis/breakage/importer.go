package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// importer says which of the project's modules the import statements and variables of one module mean.
type importer struct {
	*code
	side   *view.View
	module int
	edges  map[int][]index.Edge // by line
	// variables holds the names that stand for a module, as far as note has seen the code.
	variables map[string]int
}

func newImporter(side *view.View, module int, c *code) *importer {
	m := &importer{code: c, side: side, module: module, edges: map[int][]index.Edge{}, variables: map[string]int{}}
	for _, edge := range index.Get(side.Index, index.Imports, module) {
		if edge.ID >= 0 && side.IsModule(edge.ID) {
			m.edges[edge.Line] = append(m.edges[edge.Line], edge)
		}
	}
	return m
}

func isPackage(v *view.View, module int) bool {
	return strings.HasSuffix("/"+v.Path(module), "/__init__.py")
}

// submodule returns the module of a name in a package, or -1.
func submodule(v *view.View, module int, name string) int {
	if module < 0 || !isPackage(v, module) {
		return -1
	}
	prefix := strings.TrimSuffix(v.Path(module), "__init__.py") + name
	if inner := v.ModuleAt(prefix + "/__init__.py"); inner >= 0 {
		return inner
	}
	return v.ModuleAt(prefix + ".py")
}

// source returns the module that a from-import, or one name of a plain import, names. It is -1 outside the project.
func (m *importer) source(statement, named *syntax.Node) int {
	name := m.Path(named)
	if named.Kind == syntax.ImportFrom && m.Level(named) > 0 {
		base := m.side.Summary(m.module).Name
		if isPackage(m.side, m.module) {
			base += ".__init__"
		}
		for range m.Level(named) {
			base = pyname.Parent(base)
		}
		name = strings.Trim(base+"."+name, ".")
	}
	found := -1
	for _, edge := range m.edges[m.Lines.Line(statement.Start)] {
		switch {
		case edge.Module == name:
			return edge.ID
		case found < 0 && pyname.EndsIn(edge.Module, name): // a folder that is on sys.path
			found = edge.ID
		case pyname.Parent(edge.Module) == name:
			found = m.side.ModuleNamed(name)
		}
	}
	return found
}

// note follows what a node binds. A name that some scope gives another meaning no longer counts as a module.
func (m *importer) note(path nodePath) {
	n, statement := path.node(), path.up().node()
	name, module := m.boundBy(n), -1
	switch {
	case n.Kind != syntax.Alias:
	case statement.Kind == syntax.ImportFrom:
		source := m.source(statement, statement)
		// The package may give the name of a module to something else, such as the function in it.
		if module = m.importedSubmodule(statement, source, m.Path(n)); module >= 0 && isShadowed(m.side, source, m.Path(n)) {
			module = -1
		}
	default:
		module = m.source(statement, n)
		for dots := strings.Count(m.Path(n), "."); n.Child(syntax.AsName) == nil && dots > 0 && module >= 0; dots-- {
			module = parentOf(m.side, module)
		}
	}
	if delete(m.variables, name); module >= 0 {
		m.variables[name] = module
	}
}

// importedSubmodule is submodule for a name of a from-import. Most such names are no module, which the statement's edges show without a search.
func (m *importer) importedSubmodule(statement *syntax.Node, source int, name string) int {
	isNamed := func(module int) bool {
		return strings.HasSuffix("/"+strings.TrimSuffix(strings.TrimSuffix(m.side.Path(module), ".py"), "/__init__"), "/"+name)
	}
	if !isNamed(m.module) && !slices.ContainsFunc(m.edges[m.Lines.Line(statement.Start)], func(edge index.Edge) bool { return isNamed(edge.ID) }) {
		return -1
	}
	return submodule(m.side, source, name)
}

func isShadowed(v *view.View, module int, name string) bool {
	return v.Lookup(module, name) != nil || v.Index.Reexported(module, name) != nil
}

// parentOf returns the package whose __init__ runs before a module, or -1.
func parentOf(v *view.View, module int) int { return v.Runtimes()[module].Parent - 1 }

// moduleAt returns the module that a variable or a chain of attributes means, or -1.
func (m *importer) moduleAt(n *syntax.Node) int {
	if n.Kind == syntax.Attribute {
		outer := m.moduleAt(n.First)
		if inner := submodule(m.side, outer, m.Name(n)); inner >= 0 && !isShadowed(m.side, outer, m.Name(n)) {
			return inner
		}
	} else if module, ok := m.variables[m.Name(n)]; ok && n.Kind == syntax.Name {
		return module
	}
	return -1
}
