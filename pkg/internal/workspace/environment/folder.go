package environment

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/workspace"
)

// folder holds what a folder has of each module, by the module's last name.
type folder map[string]moduleFiles

// moduleFiles are absolute paths, or "".
type moduleFiles struct{ dir, source, stub, compiled string }

func (f moduleFiles) runs() bool { return f.source != "" || f.compiled != "" }

// folder lists a folder once. Names are matched against the list, since Python minds their case where the disk does not.
func (e *Environment) folder(dir string) folder {
	if known, ok := e.folders[dir]; ok {
		return known
	}
	// In site-packages, a package's files come and go with a distribution's metadata, which is watched.
	var seen *workspace.Observer
	if !e.isInstalledPackage(dir) {
		seen = &e.seen
	}
	return e.addFolder(dir, e.list(dir, seen))
}

func (e *Environment) list(dir string, seen *workspace.Observer) []os.DirEntry {
	if !e.mayRead(dir) {
		return nil
	}
	return seen.List(dir)
}

func (e *Environment) isInstalledPackage(dir string) bool {
	if e.siteOf(dir) == nil {
		return false
	}
	for _, name := range []string{"__init__.py", "__init__.pyi"} {
		if file := filepath.Join(dir, name); workspace.StampOf(file) != (workspace.Stamp{}) {
			return e.ownerOf(file).Key != ""
		}
	}
	return false
}

func (e *Environment) addFolder(dir string, entries []os.DirEntry) folder {
	modules := folder{}
	for _, entry := range entries {
		path := dir + string(filepath.Separator) + entry.Name()
		stem, suffix, _ := strings.Cut(entry.Name(), ".")
		files, mode := modules[stem], e.typeOf(path, entry)
		switch {
		case mode.IsDir() && stem == entry.Name() && stem != "__pycache__":
			files.dir = path
		case !mode.IsRegular():
			continue
		case suffix == "py":
			files.source = path
		case suffix == "pyi":
			files.stub = path
		case suffix == "pyc" || strings.HasSuffix(path, ".so") || strings.HasSuffix(path, ".pyd"):
			files.compiled = path
		default:
			continue
		}
		modules[stem] = files
	}
	e.folders[dir] = modules
	return modules
}

// typeOf follows a link. What is part of the project or may not be read is irregular.
func (e *Environment) typeOf(path string, entry os.DirEntry) fs.FileMode {
	mode := entry.Type()
	if mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction on Windows is irregular
		real, err := filepath.EvalSymlinks(path)
		info, statErr := os.Stat(path)
		if err != nil || statErr != nil || !e.mayRead(real) {
			return fs.ModeIrregular
		}
		path, mode = real, info.Mode()
	}
	if e.isProject(path) {
		return fs.ModeIrregular
	}
	return mode
}

// filesBelow lists a package, or returns a single file. It watches the folders, and follows no link to one.
func (e *Environment) filesBelow(path string) (files []string) {
	if info, err := os.Stat(path); err != nil {
		return nil
	} else if !info.IsDir() {
		return []string{path}
	}
	entries := e.list(path, &e.seen)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return workspace.MarksEnvironment(entry.Name()) }) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || name == "__pycache__" || name == "node_modules" {
			continue
		}
		if child := filepath.Join(path, name); e.typeOf(child, entry).IsRegular() {
			files = append(files, child)
		} else if entry.IsDir() && !e.isProject(child) {
			files = append(files, e.filesBelow(child)...)
		}
	}
	return files
}
