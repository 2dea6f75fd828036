// Package atomicfile replaces a file by writing a temporary one and renaming it.
// A reader sees either the old content or the new, and never a half-written file.
package atomicfile

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// WriteCache replaces path with what content writes. It does not wait for the
// disk, so after a power cut the file may be damaged: its reader must check it.
func WriteCache(path string, content func(io.Writer) error) error {
	return replace(path, func(file io.Writer) error {
		buffered := bufio.NewWriterSize(file, 256<<10)
		if err := content(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}

// shortestSerial is the fewest digits in a temporary file's random suffix. A user's backup, such as ".name1", has fewer.
const shortestSerial = 7

// Unfinished returns the temporary files that running or killed writes have made for the given paths, which must share a folder.
func Unfinished(paths ...string) (found []string) {
	dir := filepath.Dir(paths[0])
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		for _, path := range paths {
			if IsUnfinished(entry.Name(), path) {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}

// IsUnfinished reports whether name is that of a temporary file for path.
func IsUnfinished(name, path string) bool {
	serial, ours := strings.CutPrefix(name, temporaryPrefix(path))
	return ours && len(serial) >= shortestSerial && strings.Trim(serial, "0123456789") == ""
}

// RemoveLeftovers deletes what Unfinished finds. The caller must hold a lock that keeps other writers away.
func RemoveLeftovers(paths ...string) {
	for _, leftover := range Unfinished(paths...) {
		_ = os.Remove(leftover)
	}
}

func temporaryPrefix(path string) string { return "." + filepath.Base(path) }

// SyncDir flushes a folder's entries to disk, on systems that support that.
func SyncDir(dir *os.Root) {
	if file, err := dir.Open("."); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
