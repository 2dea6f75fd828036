package imports

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/frameworks"
)

// nameModules gives each module the name that Python would import it by. Where
// several want one name, the later ones are named by their path.
func (p *Program) nameModules() {
	modules, taken := inClaimOrder(p.layout.modules), make(takenNames, len(p.layout.modules))
	var clashed []*Module
	for _, m := range modules {
		m.Entity, m.ownName = m.folder.entity, m.importName()
		if frameworks.IsTestStem(m.stem) {
			m.Entity = "test"
		}
		m.Aliases = append(m.Aliases, m.dottedPath())
		switch {
		case !m.IsImportable():
			m.Aliases = nil // it is named by its path below, so that a script cannot take the name of a package
		case m.StubOf != nil:
			m.Aliases = nil
			taken.claim(m, m.Path)
		case !taken.claim(m, m.ownName):
			clashed = append(clashed, m)
		}
	}
	for _, m := range clashed {
		m.Aliases = append(m.Aliases, m.ownName)
		taken.claim(m, m.dottedPath())
	}
	for _, m := range modules {
		for name := m.Path; m.Name == ""; name = "./" + name {
			taken.claim(m, name)
		}
	}
	p.Clashes = len(clashed)
	copy(modules, p.layout.modules) // the order of paths is nearly that of names
	slices.SortFunc(modules, func(a, b *Module) int { return strings.Compare(a.Name, b.Name) })
	for id, m := range modules {
		m.ID, m.program, m.identity = id, p, identify(m.Path, m.Name)
	}
	p.Modules = modules
}

type takenNames map[string]bool

func (taken takenNames) claim(m *Module, name string) bool {
	name = strings.ToValidUTF8(name, "\ufffd") // JSON could not tell such names apart
	if taken[name] {
		return false
	}
	m.Name, taken[name] = name, true
	return true
}

// inClaimOrder decides which of several modules gets a name that all of them want. Ties stay in order of path.
func inClaimOrder(modules []*Module) []*Module {
	byRank := map[rank][]*Module{}
	for _, m := range modules {
		rank := m.rank()
		byRank[rank] = append(byRank[rank], m)
	}
	ordered := make([]*Module, 0, len(modules))
	for _, rank := range slices.SortedFunc(maps.Keys(byRank), func(a, b rank) int { return slices.Compare(a[:], b[:]) }) {
		ordered = append(ordered, byRank[rank]...)
	}
	return ordered
}

type rank [7]int

func (m *Module) rank() rank {
	root, inner := cmp.Or(m.folder.root, m.folder), m.folder.depth-count(m.IsPackage())
	return rank{
		count(strings.Contains(m.stem, ".")), count(root.declared != byUser), root.sourceRank,
		count(root.sideTree != nil), count(root.declared < byConvention && root.parent != nil),
		2*inner + count(!m.IsPackage()), count(m.IsStub()),
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (m *Module) importName() string {
	switch f := m.folder; {
	case !m.IsImportable():
		return m.Path
	case m.mountedAs != "":
		return m.mountedAs
	case f.importName != "" && m.IsPackage():
		return f.importName
	case f.importName != "", f.isRoot && !m.IsPackage():
		return joinDotted(f.importName, m.stem)
	}
	return m.dottedPath()
}

// TopPackage returns the first part of the module's name.
func (m *Module) TopPackage() string {
	if m.StubOf != nil {
		return m.StubOf.TopPackage()
	}
	return m.Name[:1+strings.IndexAny(m.Name[1:]+".", "./")]
}

func (m *Module) dottedPath() string {
	name := strings.TrimSuffix(m.Path, path.Ext(m.Path))
	return strings.ReplaceAll(strings.TrimSuffix(name, "/__init__"), "/", ".")
}

// dottedName names a folder, whether or not it is a package.
func (f *folder) dottedName() string {
	if f.importName != "" || f.isRoot {
		return f.importName
	}
	return strings.ReplaceAll(f.path, "/", ".")
}

// classifyEntity says what the files in f are for. Tests outrank docs, and docs outrank examples.
func (f *folder) classifyEntity() {
	f.entity, f.sideTree = f.parent.entity, f.parent.sideTree
	switch f.name {
	case "test", "tests":
		if f.name == "test" && f.parent.inPackage && !f.holdsTests {
			return // a library's helpers for its users' tests, like django.test
		}
		f.entity = "test"
	case "doc", "docs":
		if f.entity != "test" {
			f.entity = "docs"
		}
	case "example", "examples":
		if f.entity == "pkg" {
			f.entity = "example"
		}
	case "typings", "typeshed": // other people's stubs
	default:
		return
	}
	f.sideTree = cmp.Or(f.sideTree, f)
}
