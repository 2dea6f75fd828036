package environment

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Module is an installed module. A namespace package has no file and no distribution.
type Module struct {
	Name string
	// Source and Stub are the absolute paths of the .py and the .pyi file, or "". The stub of a NAME-stubs package
	// wins over the one beside the source.
	Source, Stub string
	IsPackage    bool
	// IsCompiled is set if the module is installed as machine code or bytecode, without its source.
	IsCompiled bool
	// Distribution owns Source or the compiled file; if there is neither, it is StubDistribution.
	Distribution, StubDistribution *Distribution
}

// location is a module's files, with the folders that hold its submodules.
type location struct {
	moduleFiles
	dirs      []string
	isPackage bool
}

// Locate finds the module that a dotted name imports.
func (e *Environment) Locate(module string) (Module, bool) {
	if e == nil {
		return Module{}, false
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	top, _, _ := strings.Cut(module, ".")
	code, stubs := e.find(module), e.find(top+"-stubs"+module[len(top):])
	if code == nil && stubs == nil {
		return Module{}, false
	}
	code, stubs = cmp.Or(code, &location{}), cmp.Or(stubs, &location{})
	found := Module{
		Name: module, Source: code.source, Stub: cmp.Or(stubs.stub, code.stub),
		IsPackage: code.isPackage || stubs.isPackage && code.source == "", IsCompiled: code.compiled != "" && code.source == "",
	}
	found.StubDistribution = e.ownerOf(found.Stub)
	found.Distribution = cmp.Or(e.ownerOf(cmp.Or(code.source, code.compiled)), found.StubDistribution)
	return found, true
}

// find returns nil if there is no such module.
func (e *Environment) find(name string) *location {
	if known, ok := e.found[name]; ok {
		return known
	}
	search := e.searchPath()
	dirs, dot := search.dirs, strings.LastIndexByte(name, '.')
	if dot >= 0 {
		dirs = cmp.Or(e.find(name[:dot]), &location{}).dirs
	}
	var candidates []moduleFiles
	for _, dir := range dirs {
		candidates = append(candidates, e.folder(dir)[name[dot+1:]])
	}
	if target, ok := search.mapped[name]; ok {
		candidates = append(candidates, e.folder(filepath.Dir(target))[filepath.Base(target)])
	}
	found := e.choose(candidates)
	if found == nil && search.namespaces[name] {
		found = &location{isPackage: true}
	}
	e.found[name] = found
	return found
}

// choose takes the first package or module that can run. If there is none, the folders make a namespace package.
func (e *Environment) choose(candidates []moduleFiles) *location {
	var rest location
	for i, files := range candidates {
		var dirs []string
		if files.dir != "" {
			dirs = []string{files.dir}
			init := e.folder(files.dir)["__init__"]
			if init.runs() {
				return &location{init, append(dirs, e.portionsOf(init, slices.Concat(candidates[:i], candidates[i+1:]))...), true}
			}
			files.stub = cmp.Or(init.stub, files.stub)
		}
		if files.source != "" {
			return &location{moduleFiles: files}
		} else if files.compiled != "" { // a folder beside it holds the stubs of its submodules
			return &location{files, dirs, dirs != nil && files.stub != ""}
		}
		rest.stub, rest.dirs = cmp.Or(rest.stub, files.stub), append(rest.dirs, dirs...)
	}
	if rest.isPackage = rest.dirs != nil; !rest.isPackage && rest.stub == "" {
		return nil
	}
	return &rest
}

// portionsOf returns the other folders of a package whose __init__.py makes it a namespace in the old way:
//
//	__path__ = __import__("pkgutil").extend_path(__path__, __name__)
func (e *Environment) portionsOf(init moduleFiles, others []moduleFiles) (dirs []string) {
	for _, files := range others {
		if files.dir != "" {
			dirs = append(dirs, files.dir)
		}
	}
	if dirs == nil || init.source == "" {
		return nil
	}
	if content := e.readMetadata(init.source, true); bytes.Contains(content, []byte("extend_path(")) || bytes.Contains(content, []byte("declare_namespace(")) {
		return dirs
	}
	return nil
}
