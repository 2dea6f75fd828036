package imports

import (
	"strings"

	"codemap/pkg/internal/python/facts"
)

// Place is something importable: a module, a package, or a folder without __init__.py.
// The zero value is nothing.
type Place struct {
	module *Module
	folder *folder
}

// Exists reports whether the place is anything.
func (p Place) Exists() bool { return p != Place{} }

// Module returns the place's file; nil for a bare folder.
func (p Place) Module() *Module { return p.module }

func (f *folder) place() Place { return Place{f.init, f} }

// Place returns the module as something importable.
func (m *Module) Place() Place {
	if m.IsPackage() {
		return Place{m, m.folder}
	}
	return Place{module: m}
}

// Child looks a name up as Python does: a package, else a module, else a bare folder, in the first portion that has one.
func (p Place) Child(name string) (found Place) {
	if p.folder != nil {
		found = p.folder.child(name).orIn(p.folder.portions, name)
	}
	if p.module != nil {
		found = found.orIn(p.module.portions, name)
	}
	return found
}

// orIn goes on looking for a name in further portions, unless p is a module.
func (p Place) orIn(portions []*folder, name string) Place {
	for i := 0; i < len(portions) && p.module == nil; i++ {
		if own := portions[i].child(name); own.module != nil || !p.Exists() {
			p = own
		}
	}
	return p
}

func (f *folder) child(name string) Place {
	sub := f.folders[name]
	if sub == nil || sub.init == nil {
		if module := f.modules[name]; module != nil {
			return Place{module: module}
		}
	}
	if sub != nil {
		return sub.place()
	}
	return f.links[name]
}

// descend follows a dotted path, which may be empty.
func (p Place) descend(dotted string) Place {
	for dotted != "" && p.Exists() {
		var name string
		name, dotted, _ = strings.Cut(dotted, ".")
		p = p.Child(name)
	}
	return p
}

// Submodule is Child, but also looks in the other portions of a namespace package.
func (p *Program) Submodule(at Place, name string) Place {
	found := at.Child(name)
	if found.module == nil && at.folder != nil && at.folder.importName != "" && (at.module == nil || at.module.Facts.ExtendsPath) {
		reader := &Module{folder: at.folder, File: File{Facts: new(facts.File)}}
		if elsewhere := p.layout.locate(reader, at.folder.importName+"."+name); elsewhere.Exists() {
			return elsewhere.Place
		}
	}
	return found
}

// Source is what the module name of an import means.
type Source struct {
	Place
	Name string // absolute, as far as it can be made so
	// Internal is set if it lies in a package of the project, even where it does not exist.
	Internal bool
}

// Locate binds a module name as an import in m would. The name may hold the placeholders of facts.
func (p *Program) Locate(m *Module, name string) Source { return p.layout.locate(m, m.Expand(name)) }

// Imported returns what one of m's imports refers to: its source, and the submodule if the imported name is one.
func (m *Module) Imported(position int) (Source, Place) {
	bound := &m.bindings[m.bindingOf[position]]
	return bound.source, bound.submodule
}

// MayOffer reports whether any folder of the project has a module or package of this name.
func (p *Program) MayOffer(name string) bool { return p.layout.mayOffer(name) }

// FolderPath returns the path of a place that has no file.
func (p Place) FolderPath() string { return p.folder.path }

// FolderAt is the inverse of FolderPath.
func (p *Program) FolderAt(path string) Place {
	if f := p.layout.top.find(path); f != nil {
		return f.place()
	}
	return Place{}
}
