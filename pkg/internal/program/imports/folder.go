package imports

import (
	"path"
	"slices"
	"strings"
)

// folder is a folder that holds Python files, at any depth.
type folder struct {
	path, name   string
	depth        int
	parent       *folder
	folders      map[string]*folder
	children     []*folder // the same, sorted by name
	init         *Module
	modules      map[string]*Module // by stem; a stub only where there is no .py file
	links        map[string]Place   // symbolic links and mounts, by stem
	portions     []*folder
	pathChangers []*Module // its modules that put known folders on sys.path ahead of others
	// host is the package that a mounted folder is installed into, and loadedBy one that has the folder on its __path__.
	host     *folder
	loadedBy *Module

	member     *member
	sideTree   *folder // the outermost tests, docs or examples folder at or above this one
	entity     string
	holdsTests bool // a file named like a test lies at or below it

	evidence
	identity uint64 // see identify

	declared   declaration
	sourceRank int    // position in src_roots, from 1
	mountedAs  string // the package that metadata says it holds
	isRoot     bool
	strayInit  bool // has an __init__.py that no import goes through
	// importName is the dotted name of the folder as a package; "" if it is none.
	importName string
	inPackage  bool    // it, or a folder above, is a package with __init__.py
	root       *folder // the root that importName starts from
}

// declaration is the reason to take a folder as a root. A higher value overrides a lower one.
type declaration int

const (
	undeclared declaration = iota
	byConvention
	byPytest
	byPackaging
	byUser
)

func newFolder(parent *folder, name string) *folder {
	f := &folder{path: ".", name: name, parent: parent, modules: map[string]*Module{}}
	if parent != nil {
		f.path, f.depth = path.Join(parent.path, name), parent.depth+1
		at, _ := slices.BinarySearchFunc(parent.children, name, func(child *folder, name string) int { return strings.Compare(child.name, name) })
		parent.children = slices.Insert(parent.children, at, f)
		put(&parent.folders, name, f)
	}
	return f
}

// put adds to a map that may be nil.
func put[V any](table *map[string]V, key string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[key] = value
}

func (f *folder) isPackage() bool { return f.init != nil && !f.strayInit }

// walk visits f and the folders below it, parents first.
func (f *folder) walk(visit func(*folder)) {
	visit(f)
	for _, child := range f.children {
		child.walk(visit)
	}
}

// find returns the folder at a path below f, or nil.
func (f *folder) find(path string) *folder {
	for name := range strings.SplitSeq(path, "/") {
		if f != nil && name != "." {
			f = f.folders[name]
		}
	}
	return f
}

// make is find, creating what is missing.
func (f *folder) make(path string) *folder {
	for name := range strings.SplitSeq(path, "/") {
		if name != "." {
			if f.folders[name] == nil {
				newFolder(f, name)
			}
			f = f.folders[name]
		}
	}
	return f
}

func (f *folder) contains(other *folder) bool {
	for other != nil && other.depth > f.depth {
		other = other.parent
	}
	return other == f
}

// sharedDepth returns the depth of the deepest folder that contains both.
func sharedDepth(a, b *folder) int {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a.depth
}

func joinDotted(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "." + b
}

func firstPart(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	return first
}
