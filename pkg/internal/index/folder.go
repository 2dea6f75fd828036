package index

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Prepare creates the folder, hides it from git, and checks that it can be written.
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
	// In a folder that the user named, keep an unrelated file with the index's name as a backup.
	if _, err := os.Lstat(l.File(lockExtension)); l.kind == namedByUser && err != nil && !IsIndex(l.IndexPath()) {
		if _, err := os.Lstat(l.File(".json.bak")); err != nil {
			_ = os.Rename(l.IndexPath(), l.File(".json.bak"))
		}
	}
	// If the user's folder holds other files, a .gitignore would hide those too.
	if entries, _ := os.ReadDir(l.Dir); l.kind == namedByUser && len(entries) > 0 {
		return nil
	}
	path := filepath.Join(l.Dir, ".gitignore")
	if !needsWriting(path) {
		return nil
	}
	err := os.WriteFile(path, []byte(ignoreAll), 0o666)
	if err != nil && l.kind != namedByUser { // on a full disk, do not leave an empty folder in every location tried
		_ = errors.Join(os.Remove(path), os.Remove(l.Dir), os.Remove(filepath.Dir(l.Dir)))
	}
	return err
}

// IsWritable reports whether the folder exists and can be written.
func (l Location) IsWritable() bool { return checkWritable(l.Dir) == nil }

const ignoreAll = "# codemap's cache\n*\n"

// needsWriting reports whether the folder's .gitignore is missing or was truncated by a crash. One that the user has
// edited is kept.
func needsWriting(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > int64(len(ignoreAll)) {
		return err != nil
	}
	data, err := os.ReadFile(path)
	return err == nil && string(data) != ignoreAll && strings.HasPrefix(ignoreAll, strings.TrimRight(string(data), "\x00"))
}
