// Package imports names a project's modules, and finds the module that each import statement means.
//
// Python answers that question with sys.path, which exists only at run time. This package works it out from the
// packaging metadata, from where the __init__.py files are, and from how the project's own imports are spelled.
// Given src/shop/__init__.py and src/shop/cart.py, it takes src as a root and names the second file shop.cart.
// It then binds the imports, and finds the modules that entry points name.
// What a star import brings is worked out when it is asked for. A [Program] is safe for concurrent use.
// The package never changes a file's facts.
//
// The code uses five terms:
//   - A root is a folder whose children can be imported by their bare names, as if it were on sys.path.
//   - A member is a folder with packaging metadata of its own, as in a monorepo.
//   - A side tree is a tests, docs or examples folder.
//   - A possible import would mean a module of the project that it is not bound to, if sys.path or a __path__ were changed.
//   - A portion is a further folder that a package has modules from.
package imports

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
)

// File is a Python file and its facts.
type File struct {
	Path  string
	Facts *facts.File
	Hash  workspace.Hash // of the content
}

// Input is everything that decides the result of [Resolve].
type Input struct {
	RootName    string
	Files       []File // sorted by path
	Links       []workspace.Link
	SourceRoots []string
	Projects    []*packaging.Project
	OtherFiles  []OtherFile
	// FileNumber gives the number by which the index knows a file.
	FileNumber func(path string) int
	Docs       map[string][]facts.DocRef // by path
	// Environment holds the installed libraries. It is nil if there is none.
	Environment *environment.Environment
}

// Program is a project with its modules named and its imports bound.
type Program struct {
	Modules []*Module // sorted by name
	Roots   []string
	// Clashes counts the modules named by their path because another has their name.
	Clashes int
	Docs    map[string][]facts.DocRef // by path
	// These are as in Input.
	OtherFiles  []OtherFile
	FileNumber  func(path string) int
	Environment *environment.Environment

	layout       *layout
	built        map[string]bool // the names of the modules that a build makes
	entryModules []*Module       // those with EntryPoints

	stars      lazy[*starTable]
	byFileName lazy[map[string][]*Module]
	scripts    lazy[[]*Module] // see notImportable
}

// Module is one file of the program.
type Module struct {
	File
	ID   int // position in Program.Modules
	Name string
	// Aliases are other names for the module, which need not be unique.
	Aliases []string
	Entity  string // pkg, test, docs or example
	// Stub is the .pyi file beside a .py file, and StubOf is the way back.
	Stub, StubOf *Module

	Edges []Edge // by line
	// Absent holds each "from package import name" that finds neither a global nor a file. Python then tries to import
	// a submodule, so the module is an importer of that name. It is no dependency, since the name may as well be a mistake.
	Absent  []Edge
	Exports []string
	// ExportsOpen is set if __all__ may hold more than Exports.
	ExportsOpen bool
	EntryPoints []packaging.EntryPoint
	Hooks       []packaging.Hook

	program     *Program
	folder      *folder
	stem        string
	ownName     string // see importName
	identity    uint64 // see identify
	bindings    []binding
	bindingOf   []int32 // for each of Facts.Imports, a position in bindings
	stars       []star
	starNumber  int // see starTable
	globals     lazy[map[string]bool]
	lazyTargets lazy[map[string][]facts.Ref]
	isOpen      lazy[bool]      // see mayHaveAnyName
	mountedAs   string          // the name that metadata installs it under
	portions    []*folder       // the folders that it adds to its __path__
	asksItself  map[string]bool // the names of its "from . import name" that are no module of the project
}

// IsPackage reports whether the module is a package's __init__.
func (m *Module) IsPackage() bool { return m.stem == "__init__" }

// IsImportable reports whether the module is a .py or .pyi file, and not a notebook or a script without that extension.
func (m *Module) IsImportable() bool { return workspace.IsPython(m.Path) }

// IsStub reports whether the module is a .pyi file.
func (m *Module) IsStub() bool { return strings.HasSuffix(m.Path, ".pyi") }

// Resolve builds the program. The result depends on the input alone.
func Resolve(in Input) *Program {
	// 1. Names come first, since an import that binds to nothing is still named after its package.
	p := &Program{layout: newLayout(in), Docs: in.Docs, OtherFiles: in.OtherFiles, FileNumber: in.FileNumber, Environment: in.Environment}
	p.nameModules()
	p.findLoadedNames()

	// 2. Imports need only the layout, so the modules are independent of one another.
	parallel.For(len(p.Modules), func(b *binder, i int) {
		b.bindImports(p.Modules[i])
		p.Modules[i].listExports()
	})

	// 3. What a package lacks is known only once its own imports are bound, and those along the way of its star imports.
	p.built = p.layout.builtNames(in)
	parallel.Each(len(p.Modules), func(i int) {
		m := p.Modules[i]
		m.bindListedSubmodules()
		p.bindAbsent(m)
		m.sortEdges()
	})

	// 4. Entry points and hooks refer to modules by their final names.
	p.bindEntryPoints(in.Projects)
	p.bindHooks(in.Projects)

	for _, root := range p.layout.roots {
		p.Roots = append(p.Roots, root.path)
	}
	slices.Sort(p.Roots)
	return p
}
