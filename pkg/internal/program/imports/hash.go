package imports

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
)

// LinkHash changes when what the module's imports and subprocesses mean changes. It is the same in every process, and
// depends on neither line numbers nor ids. It leaves out the names that star imports bring.
func (m *Module) LinkHash() uint64 {
	d := newDigest()
	d.modules(m, m.Stub, m.StubOf, m.Parent())
	d.texts(m.Entity, m.ownName, m.folder.dottedName())
	var aliases uint64 // a sum, since their order means nothing
	for _, alias := range m.Aliases {
		aliases += xxh3.HashString(alias)
	}
	d.number(aliases)
	d.texts(m.Exports...)
	d.flags(m.Exports != nil, m.ExportsOpen, m.Facts.MainGuard)
	for _, position := range m.bindingOf {
		d.number(uint64(position))
	}
	for i := range m.bindings {
		bound := &m.bindings[i]
		d.name(bound.source.Name, bound.source.module)
		d.flags(bound.source.Internal)
		d.place(bound.source.Place)
		d.place(bound.submodule)
	}
	d.edges(m.Edges)
	d.edges(m.Absent)
	for _, spawn := range m.program.Spawns(m) {
		d.modules(spawn.To)
		d.texts(spawn.Target, spawn.Function)
		d.flags(spawn.Unsure)
	}
	for _, point := range m.EntryPoints {
		d.texts(point.Group, point.Name, point.Target, point.File)
	}
	for _, hook := range m.Hooks {
		d.texts(hook.Module, hook.File)
		d.texts(hook.Names...)
		d.flags(hook.Classes)
	}
	return uint64(d)
}

// LayoutHash changes when looking up a module's name may have another result, unless the only reason is that a file
// or an ordinary package was added or removed. That affects only the names which contain its own.
func (p *Program) LayoutHash() uint64 {
	d, l := newDigest(), p.layout
	d.flags(l.isStdlib())
	l.top.walk(d.folder)
	for _, m := range l.members {
		d.texts(m.folder.path, m.Name)
		d.texts(m.Requires...)
	}
	for _, m := range l.mounts {
		d.texts(m.Name, m.folder.path)
		d.place(m.place)
	}
	for _, m := range p.Modules {
		d.lookupRules(m)
	}
	d.texts(slices.Sorted(maps.Keys(p.built))...)
	for _, name := range slices.Sorted(maps.Keys(l.loadedAs)) {
		d.text(name)
		d.modules(l.loadedAs[name]...)
	}
	return uint64(d)
}

// folder adds what sets a folder apart from an ordinary package.
func (d *digest) folder(f *folder) {
	parent := f.parent
	if f.holdsTests && parent != nil && (f.name == "test" || parent.isRoot && parent.sideTree != nil) {
		d.text(f.path) // see classifyEntity and mirrors
	}
	isOrdinary := parent != nil && f.isPackage() && f.importName == joinDotted(parent.importName, f.name) && f.member == parent.member &&
		!f.isRoot && f.declared == undeclared && f.mountedAs == "" && len(f.links)+len(f.portions) == 0
	if isOrdinary {
		return
	}
	d.texts(f.path, f.importName, f.mountedAs, f.member.folder.path)
	d.number(uint64(f.declared))
	d.number(uint64(f.sourceRank))
	d.flags(f.isRoot, f.isPackage(), f.inPackage, f.isAnchor && !f.isRoot && !f.isPackage())
	d.place(Place{f.loadedBy, f.root})
	for _, portion := range f.portions {
		d.place(portion.place())
	}
	for _, name := range slices.Sorted(maps.Keys(f.links)) {
		d.text(name)
		d.place(f.links[name])
	}
}

// lookupRules adds those facts of a module that change what a name means to other modules.
func (d *digest) lookupRules(m *Module) {
	lostItsName := m.StubOf == nil && m.Name != m.ownName
	wrapsLibrary := !m.folder.isPackage() && !m.folder.isRoot && m.importsOwnName()
	if lostItsName || wrapsLibrary || m.Facts.ExtendsPath || len(m.Facts.PathFolders)+len(m.Facts.FrontFolders)+len(m.EntryPoints) > 0 {
		d.modules(m)
		d.flags(wrapsLibrary, m.Facts.ExtendsPath)
		d.texts(m.Facts.PathFolders...)
		d.texts(m.Facts.FrontFolders...)
		for _, point := range m.EntryPoints {
			d.texts(point.Group, point.Name, point.Target)
		}
	}
}

func (d *digest) edges(edges []Edge) {
	d.number(uint64(len(edges)))
	for i := range edges {
		edge := &edges[i]
		d.module(edge.To)
		d.name(edge.Name, edge.To)
		d.modules(edge.Possible...)
		d.text(string(edge.Kind))
		d.text(edge.Via)
		d.flags(edge.Group == Internal, edge.Group == Stdlib, edge.Package, edge.AsScript, edge.Dangling, edge.Unbuilt, i > 0 && edges[i-1].Line == edge.Line)
	}
}

// name adds a name only if it has no module, since the caller adds the module's identity.
func (d *digest) name(name string, m *Module) {
	if m == nil {
		d.text(name)
	}
}

func (d *digest) place(p Place) {
	if d.module(p.module); p.folder != nil {
		d.number(p.folder.identity)
	} else {
		d.number(0)
	}
}

func (d *digest) module(m *Module) {
	if m != nil {
		d.number(m.identity)
	} else {
		d.number(0)
	}
}

func (d *digest) modules(modules ...*Module) {
	d.number(uint64(len(modules)))
	for _, m := range modules {
		d.module(m)
	}
}

// identify hashes the path and the name of a module or folder. That is done once, however many imports lead to it.
func identify(path, name string) uint64 {
	d := newDigest()
	d.texts(path, name)
	return uint64(d)
}
