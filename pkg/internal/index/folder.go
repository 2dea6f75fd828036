package index

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Prepare creates the folder, hides it from git, and proves that it can be written.
func (l Location) Prepare() error {
	mode := os.FileMode(0o777)
	if l.kind == inTempDir || l.kind == inUserCache {
		mode = 0o700
	}
	if err := l.checkSafe(); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(l.Dir, mode), l.checkSafe()); err != nil {
		return err
	}
	if err := checkWritable(l.Dir); err != nil {
		return err
	}
	// A file of the index's name that was there before us is not ours to destroy.
	if _, err := os.Lstat(l.File(lockExtension)); l.kind == namedByUser && err != nil && !IsIndex(l.IndexPath()) {
		if _, err := os.Lstat(l.File(".json.bak")); err != nil {
			_ = os.Rename(l.IndexPath(), l.File(".json.bak"))
		}
	}
	// In a folder that the user chose and keeps other things in, a .gitignore would hide those too.
	if entries, _ := os.ReadDir(l.Dir); l.kind == namedByUser && len(entries) > 0 {
		return nil
	}
	path := filepath.Join(l.Dir, ".gitignore")
	if !needsWriting(path) {
		return nil
	}
	err := os.WriteFile(path, []byte(ignoreAll), 0o666)
	if err != nil && l.kind != namedByUser { // on a full disk, leave no empty folder in each place that is tried
		_ = errors.Join(os.Remove(path), os.Remove(l.Dir), os.Remove(filepath.Dir(l.Dir)))
	}
	return err
}

const ignoreAll = "# codemap's cache\n*\n"

// needsWriting reports whether the folder's .gitignore is missing, or is what a crash left of ours. One that the user has edited stays.
func needsWriting(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > int64(len(ignoreAll)) {
		return err != nil
	}
	data, err := os.ReadFile(path)
	return err == nil && string(data) != ignoreAll && strings.HasPrefix(ignoreAll, strings.TrimRight(string(data), "\x00"))
}
