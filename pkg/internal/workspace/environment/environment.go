// Package environment finds the installed libraries of a project. It reads site-packages as text, and runs nothing.
//
// [Environment.Locate] follows Python's import rules from a dotted name to a file, and says which distribution
// installed that file. A distribution whose installer recorded the hash of each file has a key, under which what is
// learned from its files can be cached. The files of any other are watched, like those of the project.
//
// Everything is read on first use, so a scan pays only for the libraries that it asks about.
package environment

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"codemap/pkg/internal/workspace"
)

// Environment is a virtual environment, a conda environment or an installation of Python.
// Its methods are safe for concurrent use, and find nothing if it is nil.
type Environment struct {
	Path   string // the prefix
	Source string // what named it

	project string
	// boundary is a folder that no read may leave, or "".
	boundary string
	seen     workspace.Observer
	sites    []*site

	mutex    sync.Mutex // guards what follows, and what the sites and distributions have read
	search   *searchPath
	folders  map[string]folder
	found    map[string]*location
	owners   map[string]*Distribution // by file
	packages map[string]*Distribution // those that are made up, by their top-level folder or file
}

// Open returns the environment that was chosen for a project, or nil if none was.
func Open(project *workspace.Tree, chosen workspace.Environment) *Environment {
	if chosen.Path == "" {
		return nil
	}
	e := &Environment{
		Path: chosen.Path, Source: chosen.Source, project: project.Path,
		folders: map[string]folder{}, found: map[string]*location{}, owners: map[string]*Distribution{}, packages: map[string]*Distribution{},
	}
	if real, err := filepath.EvalSymlinks(project.Path); err == nil {
		e.project = real
	}
	// What came with a clone must not lead us to the user's other files.
	if project.IsCommitted(e.Path) {
		e.boundary = project.Repository()
	}
	for _, dir := range workspace.SitePackages(e.Path, &e.seen) {
		if e.mayRead(dir) {
			e.addSite(dir)
		}
	}
	return e
}

// Observed returns the files and folders that must stay as they are for the answers so far to hold.
func (e *Environment) Observed() []workspace.Entry {
	if e == nil {
		return nil
	}
	return e.seen.Entries()
}

// Read returns a file that Locate or Files named. If its distribution has no key, a change to it makes the index stale.
func (e *Environment) Read(path string) ([]byte, error) {
	if e == nil {
		return nil, os.ErrNotExist
	}
	e.mutex.Lock()
	owner := e.ownerOf(path)
	e.mutex.Unlock()
	if owner == nil || !e.mayRead(path) {
		return nil, errors.New("not a file of the environment")
	}
	// uv and Nix link each file to one of the same name. A link must not pass off some other file as code.
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if real, err := filepath.EvalSymlinks(path); err == nil && filepath.Ext(real) != filepath.Ext(path) {
			return nil, errors.New("a link to another kind of file")
		}
	}
	var seen *workspace.Observer
	if owner.Key == "" {
		seen = &e.seen
	}
	return seen.Read(path, workspace.MaxSizeOf(path))
}

// readMetadata returns a file that describes an install, or nil. If isWatched, a change to it makes the index stale.
func (e *Environment) readMetadata(path string, isWatched bool) []byte {
	if !e.mayRead(path) {
		return nil
	}
	var seen *workspace.Observer
	if isWatched {
		seen = &e.seen
	}
	content, _ := seen.Read(path, workspace.MaxObservedSize)
	return content
}

func (e *Environment) mayRead(path string) bool {
	if e.boundary == "" {
		return true
	}
	real, err := filepath.EvalSymlinks(path)
	return err != nil || workspace.IsInside(e.boundary, real)
}

// isProject reports whether a real path is part of the project's own code, and so no library.
func (e *Environment) isProject(path string) bool {
	if !workspace.IsInside(e.project, path) {
		return false
	}
	// The project may hold the environment, be it, or lie in it.
	holds := func(dir string) bool { return workspace.IsInside(dir, path) && !workspace.IsInside(dir, e.project) }
	return !holds(e.Path) && !slices.ContainsFunc(e.sites, func(s *site) bool { return holds(s.path) })
}
