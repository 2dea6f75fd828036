// Package growfile reads and extends large caches that only grow.
//
// A reader maps such a file, so it pays only for the pages that it touches. Nobody changes a byte once it is written:
// a writer appends, or replaces the whole file.
package growfile

import (
	"errors"
	"io"
	"os"
)

// Append adds to a file that must have the given size. If that fails, the file is left as it was.
func Append(path string, size int, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() != int64(size) {
		return errors.Join(errors.New("it has changed"), err, file.Close())
	}
	if err = errors.Join(content(file), file.Close()); err != nil {
		_ = os.Truncate(path, int64(size)) // if the disk is full, codemap-rename may need this space to restore its files
	}
	return err
}
