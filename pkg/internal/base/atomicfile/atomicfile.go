// Package atomicfile replaces files so that a reader sees the old content or the new, never a part.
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

// shortestSerial tells the random number in a temporary file's name from the "1" of someone's backup.
const shortestSerial = 7

// Unfinished returns the temporary files of writes, running or killed, to some paths of one folder.
func Unfinished(paths ...string) (found []string) {
	dir := filepath.Dir(paths[0])
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		for _, path := range paths {
			serial, ours := strings.CutPrefix(entry.Name(), temporaryPrefix(path))
			if ours && len(serial) >= shortestSerial && strings.Trim(serial, "0123456789") == "" {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}

// RemoveLeftovers deletes what Unfinished finds. The caller must hold a lock that keeps other writers away.
func RemoveLeftovers(paths ...string) {
	for _, leftover := range Unfinished(paths...) {
		_ = os.Remove(leftover)
	}
}

func temporaryPrefix(path string) string { return "." + filepath.Base(path) }

// SyncDir waits until the disk has a folder's entries, where the system can.
func SyncDir(dir *os.Root) {
	if file, err := dir.Open("."); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
