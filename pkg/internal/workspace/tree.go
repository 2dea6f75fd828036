package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Tree reads the files of a project. No path or symbolic link can lead it outside.
type Tree struct {
	Path  string // absolute
	root  *os.Root
	scope Scope
}

// OpenNamed opens the project that FindRoot finds.
func OpenNamed(named string) (*Tree, error) {
	root, err := FindRoot(named)
	if err != nil {
		return nil, err
	}
	return Open(root)
}

// Open opens the project at an absolute path.
func Open(path string) (*Tree, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the project %s: %w", path, Cause(err))
	}
	return &Tree{Path: path, root: root}, nil
}

// Close releases the project's folder.
func (t *Tree) Close() { _ = t.root.Close() }

// Root returns a handle on the project's folder, through which callers can write.
func (t *Tree) Root() *os.Root { return t.root }

// Abs returns the native absolute form of a slash-separated path in the project.
func (t *Tree) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return t.Path + string(filepath.Separator) + filepath.FromSlash(path)
}

// Rel converts a path that a user gave to a slash-separated one relative to the root, and reports whether it is in the project.
func (t *Tree) Rel(path string) (string, bool) { return Within(t.Path, path) }

// Within is Rel for the project at root. If the path's last element is a symbolic link, that link is not followed.
func Within(root, path string) (string, bool) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		absolute = filepath.Join(dir, filepath.Base(absolute))
	}
	relative, err := filepath.Rel(root, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Read returns the content of a regular file of at most limit bytes. It reuses buffer if that is large enough.
func (t *Tree) Read(path string, limit int64, buffer []byte) ([]byte, error) {
	file, err := t.root.OpenFile(filepath.FromSlash(path), os.O_RDONLY|openWithoutBlocking, 0)
	if err != nil {
		return nil, Cause(err)
	}
	return readAndClose(file, limit, buffer)
}

// readGitFile reads one of git's own files, which may lie outside the project.
func readGitFile(path string) []byte {
	const limit = 1 << 30
	data, _ := readOutside(path, limit)
	return data
}

func readOutside(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|openWithoutBlocking, 0)
	if err != nil {
		return nil, Cause(err)
	}
	return readAndClose(file, limit, nil)
}

func readAndClose(file *os.File, limit int64, buffer []byte) ([]byte, error) {
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > limit:
		return nil, TooLarge(limit)
	}
	buffer = slices.Grow(buffer[:0], int(info.Size()))[:info.Size()]
	// A file that changes meanwhile gets a new stamp, and is read again for the next answer.
	size, err := io.ReadFull(file, buffer)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return nil, Cause(err)
	}
	return buffer[:size], nil
}

// TooLarge is the error for a file above a limit.
func TooLarge(limit int64) error { return fmt.Errorf("larger than the limit of %d MB", limit>>20) }

// Cause strips the operation and the absolute path from a file system error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
