package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A watch's hash covers what a listing takes from it, so that a swap file,
// a __pycache__ or a "git status" does not make a query list the project again.

// hashOfEntries covers the entries of a folder that a listing could care about.
func (t *Tree) hashOfEntries(entries []os.DirEntry) Hash {
	var text []byte
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		switch {
		case mode&fs.ModeSymlink != 0 && mayBeImported(name):
			return Hash{} // only listing again tells where it points
		case name == "__pycache__":
		case mode.IsDir(), t.scope.lists(name, true), name == ".git", name == ".gitignore", MarksEnvironment(name):
			text = append(append(text, name...), 0, byte(mode>>24), byte(mode>>16))
		}
	}
	return HashOf(text)
}

func mayBeImported(name string) bool { return IsPython(name) || !strings.Contains(name, ".") }

func hashOfTracked(paths []string) Hash { return HashOf([]byte(strings.Join(paths, "\x00"))) }

// stillHolds reports whether a watch whose stamp has moved would give a listing what it gave before.
func (t *Tree) stillHolds(s *Snapshot, watch *Entry) bool {
	if watch.Hash == (Hash{}) {
		return false
	}
	if filepath.IsAbs(watch.Path) { // of git's files, only its index has a hash
		return hashOfTracked(checkout{gitDir: filepath.Dir(watch.Path)}.trackedFiles(s.Git.SHA256, t.scope)) == watch.Hash
	}
	entries, err := os.ReadDir(t.Abs(watch.Path))
	return err == nil && t.hashOfEntries(entries) == watch.Hash
}

// sortWatches puts the watches of one folder together, which makes their stamps cheaper to take.
func sortWatches(watches []Entry) {
	slices.SortStableFunc(watches, func(a, b Entry) int { return strings.Compare(parentOf(a.Path), parentOf(b.Path)) })
}

// parentOf returns a path up to its last slash, with that slash.
func parentOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }
