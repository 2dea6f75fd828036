package index

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sort"
	"strings"
	"sync"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/workspace"
)

// Reader reads single records of an index, with its delta applied. It is safe for concurrent use.
type Reader struct {
	Header   Header
	Snapshot *workspace.Snapshot
	Path     string

	base         *document
	delta        *delta   // nil if there is none
	namesakes    sync.Map // the lists that have been read, by number
	reexports    sync.Map // the same for the records of Reexports
	starredNames sync.Map // the cache of starred
}

// Open opens the index file at path, and the delta beside it.
func Open(path string) (*Reader, error) {
	// Open the delta first. If a writer folds it into the index meanwhile, the index opened below has its changes.
	var changes *document
	deltaErr := fs.ErrNotExist
	if stem, ok := strings.CutSuffix(path, ".json"); ok {
		changes, deltaErr = openDocument(stem + deltaExtension)
	}
	base, err := openDocument(path)
	if err == nil && deltaErr != nil && !errors.Is(deltaErr, fs.ErrNotExist) {
		err = deltaErr
	}
	if err != nil {
		base.close()
		changes.close()
		return nil, err
	}
	if changes != nil && changes.Base != base.Hash { // a writer has folded it, and has not removed it yet
		changes.close()
		changes = nil
	}
	return newReader(path, base, changes)
}

// OpenFile reads an index from an open file. The reader closes that file.
func OpenFile(file *os.File) (*Reader, error) {
	base, err := documentIn(file)
	if err != nil {
		return nil, err
	}
	return newReader(file.Name(), base, nil)
}

// ErrBaseReplaced is the error for a delta whose index is no longer there.
var ErrBaseReplaced = errors.New("the index was replaced meanwhile")

// OpenOverlay is OpenFile for a file that may also be a delta of the index of the project at root.
func OpenOverlay(file *os.File, root string) (*Reader, error) {
	opened, err := documentIn(file)
	if err != nil {
		return nil, err
	}
	if opened.Base == "" {
		return newReader(file.Name(), opened, nil)
	}
	for _, location := range Locations(root) {
		base, err := openDocument(location.IndexPath())
		if err == nil && base.Hash == opened.Base {
			return newReader(file.Name(), base, opened)
		}
		base.close()
	}
	opened.close()
	return nil, ErrBaseReplaced
}

// NewReader reads the header and the snapshot of an index.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	base, err := newDocument(file, size)
	if err != nil {
		return nil, err
	}
	return newReader("", base, nil)
}

// newReader closes the documents if it fails. changes may be nil.
func newReader(path string, base, changes *document) (_ *Reader, err error) {
	defer func() {
		if err != nil {
			base.close()
			changes.close()
		}
	}()
	defer Recover(&err)
	if base.Base != "" {
		return nil, fmt.Errorf("%w: it holds only the changes to another index", ErrUnusable)
	}
	r, latest := &Reader{Path: path, base: base}, base
	if changes != nil {
		r.delta, latest = readDelta(changes), changes
	}
	r.Header, r.Snapshot = latest.Header, latest.readSnapshot()
	return r, nil
}

// Size returns the size of the index file in bytes, without its delta.
func (r *Reader) Size() int64 { return r.base.size }

// HasDelta reports whether the index file alone is out of date.
func (r *Reader) HasDelta() bool { return r.delta != nil }

// Hash changes whenever the index or its delta is written.
func (r *Reader) Hash() string {
	if r.delta != nil {
		return r.base.Hash + r.delta.file.Hash
	}
	return r.base.Hash
}

// Close releases the files.
func (r *Reader) Close() {
	if r.base.close(); r.delta != nil {
		r.delta.file.close()
	}
}

// Count returns the number of records in a section.
func Count[T any](r *Reader, section Section[T]) int {
	source := r.sourceOf(section.Name)
	return source.count()
}

// Get returns one record.
func Get[T any](r *Reader, section Section[T], position int) T {
	source := r.sourceOf(section.Name)
	return recordIn[T](&source, position)
}

// Lines is a section that has been read in one piece, and not yet decoded.
type Lines[T any] struct{ source }

// Read reads a whole section.
func Read[T any](r *Reader, section Section[T]) *Lines[T] {
	lines := &Lines[T]{r.sourceOf(section.Name)}
	lines.load()
	return lines
}

// Len returns the number of records.
func (l *Lines[T]) Len() int { return l.count() }

// Raw returns the JSON text of one record, to search for a name in it. The ids in that text may be out of date.
func (l *Lines[T]) Raw(position int) []byte { return l.text(l.rowAt(position)) }

// Get decodes one record.
func (l *Lines[T]) Get(position int) T { return recordIn[T](&l.source, position) }

// All returns every record of a section.
func All[T any](r *Reader, section Section[T]) []T {
	lines := Read(r, section)
	records := make([]T, lines.Len())
	parallel.Each(len(records), func(i int) { records[i] = lines.Get(i) })
	return records
}

// Seek does a binary search in a sorted section, and returns the position of the first record for which notBefore is true.
func Seek[T any](r *Reader, section Section[T], notBefore func(T) bool) int {
	return sort.Search(Count(r, section), func(i int) bool { return notBefore(Get(r, section, i)) })
}

// Verify checks every record against its checksum.
func (r *Reader) Verify() error {
	if r.delta == nil {
		return r.base.verify()
	}
	return cmp.Or(r.base.verify(), r.delta.file.verify())
}
