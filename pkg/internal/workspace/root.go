// Package workspace finds a project's root and files, and tells whether they have changed.
//
// A *listing* is the set of files that feed the index. A *watch* is a folder or
// file that only decides what is listed. A *stamp* is what stat says of either.
// A *snapshot* holds the stamps as they were when the index was built.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/frameworks"
)

// CacheDir is the folder of a project's index, relative to its root.
const CacheDir = ".cache/codemap"

// StateDir is the folder of what must outlast the cache, relative to the root.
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
			return holds(dir, filepath.Join(CacheDir, Name(dir)+".json")) && !holds(dir, "__init__.py")
		},
		func(dir string) bool {
			return holds(dir, "pyproject.toml", frameworks.SetupConfig, frameworks.SetupScript) && !holds(dir, "__init__.py")
		},
		func(dir string) bool { return !holds(dir, "__init__.py") },
	} {
		if dir := nearest(start, isRoot); dir != "" {
			return dir
		}
	}
	return start
}

// IsHome reports whether a folder is the user's home or the top of a file system. A host that starts there has no project.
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

func isCheckout(dir string) bool { return holds(dir, ".git") }

func holds(dir string, names ...string) bool {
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

// Cause strips the operation and the absolute path from a file system error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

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

// Root returns the project's folder, for those who write to it.
func (t *Tree) Root() *os.Root { return t.root }

// Abs returns the native absolute form of a slash-separated path in the project.
func (t *Tree) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return t.Path + string(filepath.Separator) + filepath.FromSlash(path)
}

// Rel returns the project's form of a path that a user gave, and whether it lies in the project.
func (t *Tree) Rel(path string) (string, bool) { return Within(t.Path, path) }

// Within is Rel for the project at root. A path whose last part is a link lies where the link does.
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

// readOutside reads one of git's own files, which may lie outside the project.
func readOutside(path string) []byte {
	const limit = 1 << 30
	file, err := os.OpenFile(path, os.O_RDONLY|openWithoutBlocking, 0)
	if err != nil {
		return nil
	}
	data, _ := readAndClose(file, limit, nil)
	return data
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

// IsPython reports whether path names a Python source or stub file.
func IsPython(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyi")
}

// IsDoc reports whether path names a page of documentation, which is read for its references to code.
func IsDoc(path string) bool {
	return strings.HasSuffix(path, ".rst") || strings.HasSuffix(path, ".md")
}
