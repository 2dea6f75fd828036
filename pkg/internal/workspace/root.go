// Package workspace finds a project's root, reads its configuration, lists its files, and detects when they change.
//
// The listing is the set of files that the index is built from. A watch is a folder or file that is not indexed but
// decides what is listed, such as a .gitignore. A stamp is the size, timestamps and inode of a file or a watch.
//
// A scan stores a snapshot, which holds the stamp and content hash of every listed file and watch. A query compares
// the stamps with the disk, and hashes only the files whose stamps differ. The differences that it finds are the drift.
package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/frameworks"
)

// CacheDir is the folder of a project's index, relative to its root.
const CacheDir = ".cache/codemap"

// StateDir is the folder, relative to the root, of journals and other files that must survive deleting the cache.
const StateDir = ".codemap"

// FindRoot returns the absolute path of the project, without symbolic links.
// Unless it is named, that is the top of the git checkout around the working
// folder; outside git, the nearest folder with an index, else the nearest with
// packaging metadata, else the first one that is not a package.
func FindRoot(named string) (string, error) {
	start, err := filepath.Abs(named)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", process.Errorf(process.Usage, "cannot use %q as the project root: %w", named, Cause(err))
	}
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		return "", process.Errorf(process.Usage, "cannot use %q as the project root: not a folder", named)
	}
	if named != "" {
		return start, nil
	}
	return RootAround(start), nil
}

// RootAround returns the project around a folder, which is absolute and has no symbolic links.
func RootAround(start string) string {
	for _, isRoot := range []func(string) bool{
		isCheckout,
		func(dir string) bool {
			return containsAny(dir, filepath.Join(CacheDir, Name(dir)+".json")) && !containsAny(dir, "__init__.py")
		},
		func(dir string) bool {
			return containsAny(dir, "pyproject.toml", frameworks.SetupConfig, frameworks.SetupScript) && !containsAny(dir, "__init__.py")
		},
		func(dir string) bool { return !containsAny(dir, "__init__.py") },
	} {
		if dir := nearest(start, isRoot); dir != "" {
			return dir
		}
	}
	return start
}

// Holds reports whether dir is a folder or lies in it. Both are absolute, and have no symbolic links.
func Holds(folder, dir string) bool {
	relative, err := filepath.Rel(folder, dir)
	return err == nil && filepath.IsLocal(relative)
}

// SameProjectAt returns the root of a project in the worktree that holds dir. dir must lie in that project, or be the top of the worktree.
func SameProjectAt(root, dir string) (_ string, isSame bool) {
	own, isInGit := findCheckout(root)
	other, _ := findCheckout(dir)
	if !isInGit {
		return root, other.top == "" && Holds(root, dir)
	}
	below, _ := filepath.Rel(own.top, root)
	there, err := FindRoot(filepath.Join(other.top, below))
	return there, err == nil && own.sharesObjectsWith(other) && Holds(other.top, there) && (dir == other.top || Holds(there, dir))
}

// IsHome reports whether a folder is the user's home or the root of a file system. Neither counts as a project.
func IsHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	return filepath.Dir(dir) == dir || err == nil && home == dir
}

// Name returns the name of the project at root.
func Name(root string) string {
	if filepath.Dir(root) == root {
		return "root"
	}
	return filepath.Base(root)
}

func isCheckout(dir string) bool { return containsAny(dir, ".git") }

func containsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// nearest returns dir or its closest ancestor that matches, or "".
func nearest(dir string, matches func(string) bool) string {
	for !matches(dir) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
