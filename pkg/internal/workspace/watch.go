package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A watch's hash covers only what affects the listing. So a swap file, a __pycache__ or a
// "git status" changes the watch's stamp, but does not make a query list the project again.

// hashOfEntries hashes the names and types of those entries of a folder that can affect the listing.
func (t *Tree) hashOfEntries(dir string, entries []os.DirEntry) Hash {
	var text []byte
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		switch {
		case mode&fs.ModeSymlink != 0 && mayBeImported(name):
			return Hash{} // the link's target may have changed, which only a new listing shows
		case name == "__pycache__":
		case mode.IsDir(), t.scope.lists(path.Join(dir, name)), name == ".git", name == ".gitignore", MarksEnvironment(name):
			text = append(append(text, name...), 0, byte(mode>>24), byte(mode>>16))
		}
	}
	return HashOf(text)
}

func mayBeImported(name string) bool { return IsPython(name) || !strings.Contains(name, ".") }

// isUnchangedWatch compares a watch whose timestamp changed with its stored hash. For a folder, that compares its file
// list with the stored one.
func (t *Tree) isUnchangedWatch(s *Snapshot, watch *Entry) bool {
	if watch.Hash == (Hash{}) {
		return false
	}
	if filepath.IsAbs(watch.Path) { // of git's files, only its index has a hash
		return checkout{gitDir: filepath.Dir(watch.Path)}.readIndex(s.Git.hashSize(), t.scope).hash() == watch.Hash
	}
	entries, err := os.ReadDir(t.Abs(watch.Path))
	return err == nil && t.hashOfEntries(watch.Path, entries) == watch.Hash
}

// sortWatches puts the watches of one folder together, which makes their stamps cheaper to take.
func sortWatches(watches []Entry) {
	slices.SortStableFunc(watches, func(a, b Entry) int { return strings.Compare(parentOf(a.Path), parentOf(b.Path)) })
}

// parentOf returns a path up to its last slash, with that slash.
func parentOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }
