package imports

import (
	"path"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// builtNames returns the modules that metadata says a build makes, and those that are compiled from Cython files.
func (l *layout) builtNames(in Input) map[string]bool {
	names := map[string]bool{}
	addFile := func(file string) {
		if f := l.top.find(path.Dir(file)); f != nil {
			names[joinDotted(f.dottedName(), stemOf(file))] = true
		}
	}
	for _, project := range in.Projects {
		for _, name := range project.BuiltModules {
			names[name] = true
		}
		for _, file := range project.BuiltFiles {
			addFile(file)
		}
	}
	for _, file := range in.OtherFiles {
		if path.Ext(file.Path) == ".pyx" {
			addFile(file.Path)
		}
	}
	return names
}

// isUnbuilt reports whether a name that binds to nothing is that of a module which the project generates or compiles.
func (p *Program) isUnbuilt(importer *Module, name string) bool {
	first := firstPart(name)
	return p.built[name] || frameworks.IsGenerated(pyname.Last(name)) &&
		(p.layout.isOffered(first) || !frameworks.ShipsGenerated(first) && !importer.folder.member.requires(first))
}

// bindAbsent handles each "from package import name" that can only mean a submodule, though there is no such file.
// That is an edge if a build makes the module, and else goes into Absent. It then marks all edges to what a build makes.
func (p *Program) bindAbsent(m *Module) {
	bound := len(m.Edges)
	for i := range m.Facts.Imports {
		statement, found := &m.Facts.Imports[i], &m.bindings[m.bindingOf[i]]
		source := found.source
		if source.module != nil && (!source.module.IsPackage() || source.module.surelyHas(statement.Name)) ||
			found.submodule.Exists() || !isIdentifier(statement.Name) || isOtherPortion(statement, source) {
			continue
		}
		absent := Source{Name: joinModule(source.Name, statement.Name), Internal: source.Internal}
		if source.Name == "." {
			absent.Name = statement.Name // beside a module at the top of a root
		}
		edge := m.edgeOf(statement)
		switch isUnbuilt := p.isUnbuilt(m, absent.Name); {
		case source.module != nil && !source.module.lacks(statement.Name, isUnbuilt):
		case isUnbuilt:
			m.addEdge(edge, absent)
		case source.Exists():
			edge.Name = absent.Name
			m.Absent = append(m.Absent, edge)
		}
	}
	for i := range m.Edges {
		edge := &m.Edges[i]
		edge.Dangling = edge.Dangling && i < bound // infer reports the others as missing names
		edge.Unbuilt = edge.To == nil && !edge.Package && p.isUnbuilt(m, edge.Name)
	}
}

// surelyHas reports whether a package or its stub has a global of a name, other than by importing it from itself.
func (m *Module) surelyHas(name string) bool {
	return m.hasGlobal(name) && !m.asksItself[name] || m.Stub != nil && m.Stub.surelyHas(name)
}

// lacks reports whether a name can only be a submodule of a package. It is for names that fail surelyHas.
// If no build is known to make such a module, that takes proof.
func (m *Module) lacks(name string, isUnbuilt bool) bool {
	switch {
	case isUnbuilt:
	case m.hasGlobal(name):
		if m.defines(name) {
			return false
		}
	case pyname.IsDunder(name) || m.isOpen.get(m.mayHaveAnyName):
		return false
	}
	return m.StarSources(name) == nil
}

// mayHaveAnyName reports whether a module may have globals that none of its statements binds.
func (m *Module) mayHaveAnyName() bool {
	return m.Facts.Problem != nil || m.Facts.ReplacesItself || m.Facts.LazyNames != nil ||
		slices.ContainsFunc([]string{"__getattr__", "globals", "locals", "vars", "setattr", "exec", "__dict__"}, m.mentions) ||
		slices.ContainsFunc(m.Facts.Imports, func(i facts.Import) bool { return i.Name == "*" })
}
