package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"codemap/pkg/internal/workspace"
)

// DirVariable names the environment variable that moves the index elsewhere.
const DirVariable = "CODEMAP_INDEX_DIR"

// Location is a folder for the index of one project.
type Location struct {
	Dir  string
	root string
	kind locationKind
}

type locationKind int

const (
	namedByUser locationKind = iota
	inProject
	inUserCache
	inTempDir
)

// Locations returns where the index of the project at root may be, best first.
func Locations(root string) []Location {
	if dir := os.Getenv(DirVariable); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir) // so that it is the same from every subfolder
		}
		return []Location{{filepath.Clean(dir), root, namedByUser}}
	}
	locations := []Location{{filepath.Join(root, workspace.CacheDir), root, inProject}}
	hash := workspace.HashOf([]byte(root))
	own := fmt.Sprintf("%s-%x", workspace.Name(root), hash[:8])
	if dir, err := os.UserCacheDir(); err == nil {
		locations = append(locations, Location{filepath.Join(dir, "codemap", own), root, inUserCache})
	}
	return append(locations, Location{filepath.Join(os.TempDir(), fmt.Sprint("codemap-", os.Getuid()), own), root, inTempDir})
}

// File returns the path of the project's file with the given extension.
func (l Location) File(extension string) string {
	return filepath.Join(l.Dir, workspace.Name(l.root)+extension)
}

// The extensions of the files beside the index.
const (
	FactsExtension    = ".facts"    // scan-index's cache of each file's facts
	CoverageExtension = ".measured" // the coverage that was loaded
	RecordedExtension = ".recorded" // the sources that it was measured on
	StateExtension    = ".state"    // what inference keeps for its next run
	deltaExtension    = ".delta"
	draftExtension    = ".draft"
	overlayExtension  = ".overlay"
	lockExtension     = ".lock"
)

// replacedFiles returns the files that are written by way of a temporary one.
func (l Location) replacedFiles() []string {
	return []string{l.IndexPath(), l.DeltaPath(), l.DraftPath(), l.KeptOverlayPath(), l.File(StateExtension), l.File(FactsExtension), l.File(LanguagesExtension), l.File(CoverageExtension), l.File(RecordedExtension)}
}

// IndexPath returns the path of the index.
func (l Location) IndexPath() string { return l.File(".json") }

// DeltaPath returns the path of the changes since the index was written whole.
func (l Location) DeltaPath() string { return l.File(deltaExtension) }

// Origin identifies this folder on this machine, by the inode and modification time of its lock file.
// A clone or an archive cannot reproduce those, so an index or cache that came with one is never trusted.
func (l Location) Origin() string {
	stamp := workspace.StampOf(l.File(lockExtension))
	if stamp == (workspace.Stamp{}) {
		return "none"
	}
	return fmt.Sprintf("%x", workspace.HashOf(fmt.Append(nil, l.root, stamp.Inode, stamp.ModTime)))
}

// Open opens the index in this location.
func (l Location) Open() (*Reader, error) { return l.open(l.IndexPath()) }

// OpenOwn opens the index only if it was written in this location, and otherwise returns nil.
func (l Location) OpenOwn() *Reader { return l.openOwn(l.IndexPath()) }

func (l Location) openOwn(path string) *Reader { return l.owned(l.open(path)) }

func (l Location) owned(reader *Reader, err error) *Reader {
	if err != nil {
		return nil
	}
	if !l.Owns(reader) {
		reader.Close()
		return nil
	}
	return reader
}

// OpenLanguages opens the language index in this location.
func (l Location) OpenLanguages() (*Reader, error) { return l.open(l.File(LanguagesExtension)) }

func (l Location) open(path string) (*Reader, error) {
	if err := l.checkSafe(); err != nil {
		return nil, errors.Join(fs.ErrNotExist, err)
	}
	return Open(path)
}

// Owns reports whether an index was written here, for this project.
func (l Location) Owns(r *Reader) bool {
	return r.Header.Origin == l.Origin() && r.Header.Origin != "none" && !r.Header.Overlay
}

// checkSafe refuses a folder in which someone else could have placed links to the user's files.
func (l Location) checkSafe() error {
	switch l.kind {
	case inProject:
		for _, path := range append(l.replacedFiles(), filepath.Dir(l.Dir), l.Dir, l.File(lockExtension)) {
			if info, err := os.Lstat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is a link or a special file", path)
			}
		}
	case inTempDir:
		if info, err := os.Lstat(filepath.Dir(l.Dir)); err == nil && (!info.IsDir() || !isPrivate(info)) {
			return fmt.Errorf("%s is not a private folder", filepath.Dir(l.Dir))
		}
	}
	return nil
}
