package index

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sort"
	"sync"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/workspace"
)

// ErrUnusable is the error for an index that is damaged or of another version, and must be rebuilt.
var ErrUnusable = errors.New("the index is unusable")

type corruption struct{ error }

func corrupt(format string, args ...any) {
	panic(corruption{fmt.Errorf("%w: %s", ErrUnusable, fmt.Sprintf(format, args...))})
}

// Recover must be deferred around any use of a Reader, which panics on damage
// so that queries need not check each read. It turns that panic into ErrUnusable.
func Recover(err *error) {
	if r := recover(); r != nil {
		damage, ok := r.(corruption)
		if !ok {
			panic(r)
		}
		*err = damage.error
	}
}

// RecoverInconsistent turns a runtime panic into ErrUnusable. Defer it after Recover when reading an index that was not written
// here, whose records can have valid checksums and still contradict one another.
func RecoverInconsistent() {
	switch r := recover().(type) {
	case nil:
	case runtime.Error:
		corrupt("its records do not fit together: %v", r)
	default:
		panic(r)
	}
}

// Reader reads single records of an index. It is safe for concurrent use.
type Reader struct {
	Header   Header
	Snapshot *workspace.Snapshot
	Path     string

	file      io.ReaderAt
	size      int64
	sections  map[string]table
	namesakes sync.Map // the lists that have been read, by number
}

// Open opens the index file at path.
func Open(path string) (*Reader, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: not a regular file", ErrUnusable)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return OpenFile(file)
}

// OpenFile reads an index from an open file. The reader closes that file.
func OpenFile(file *os.File) (*Reader, error) {
	var r *Reader
	info, err := file.Stat()
	if err == nil {
		r, err = NewReader(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.Path = file.Name()
	return r, nil
}

// NewReader reads the header and the snapshot of an index.
func NewReader(file io.ReaderAt, size int64) (_ *Reader, err error) {
	defer Recover(&err)
	r := &Reader{file: file, size: size}
	if want := firstLine(); string(r.read(0, int64(len(want)))) != want {
		corrupt("it was not written by this version of scan-index")
	}
	trailer := r.read(size-int64(trailerSize), int64(trailerSize))
	if string(trailer[:len(trailerStart)]) != trailerStart || string(trailer[trailerSize-len(trailerEnd):]) != trailerEnd {
		corrupt("it is cut short")
	}
	at := parseEntry(trailer[len(trailerStart):])
	found := decode[contents](at.verify(r.read(at.offset, at.length), 0))
	r.Header, r.sections = found.Header, found.Sections
	r.Snapshot = r.readSnapshot()
	return r, nil
}

// Size returns the size of the file in bytes.
func (r *Reader) Size() int64 { return r.size }

// Close releases the file.
func (r *Reader) Close() {
	if closer, ok := r.file.(io.Closer); ok {
		_ = closer.Close()
	}
}

func (r *Reader) read(offset, length int64) []byte {
	if offset < 0 || length < 0 || length > r.size-offset {
		corrupt("it is cut short")
	}
	data := make([]byte, length)
	if n, err := r.file.ReadAt(data, offset); n < len(data) {
		corrupt("%v", err)
	}
	return data
}

type entry struct {
	offset, length int64
	checksum       uint32
}

func parseEntry(text []byte) entry {
	var raw [entryBytes]byte
	if _, err := hex.Decode(raw[:], text[:entrySize]); err != nil {
		corrupt("an offset table is damaged")
	}
	return entry{int64(binary.BigEndian.Uint64(raw[:])), int64(binary.BigEndian.Uint32(raw[8:])), binary.BigEndian.Uint32(raw[12:])}
}

func (e entry) verify(record []byte, position int) []byte {
	if checksum(record, position) != e.checksum {
		corrupt("a record does not match its checksum")
	}
	return record
}

func decode[T any](record []byte) (value T) {
	var err error
	if packed, ok := any(&value).(*[]byte); ok && len(record) >= 2 {
		*packed, err = base64.StdEncoding.AppendDecode(nil, record[1:len(record)-1])
	} else if text, ok := any(&value).(*string); ok && len(record) >= 2 && bytes.IndexByte(record, '\\') < 0 {
		*text = string(record[1 : len(record)-1])
	} else {
		err = json.Unmarshal(record, &value)
	}
	if err != nil {
		corrupt("%v", err)
	}
	return value
}

// Count returns the number of records in a section.
func Count[T any](r *Reader, section Section[T]) int {
	found, ok := r.sections[section.Name]
	if !ok || found.Count < 0 || int64(found.Count) > r.size/entrySize {
		corrupt("the section %s is missing", section.Name)
	}
	return found.Count
}

// Get returns one record.
func Get[T any](r *Reader, section Section[T], position int) T {
	if position < 0 || position >= Count(r, section) {
		corrupt("the section %s has no record %d", section.Name, position)
	}
	at := parseEntry(r.read(r.sections[section.Name].Offset+int64(position)*entrySize, entrySize))
	return decode[T](at.verify(r.read(at.offset, at.length), position))
}

// Lines is a section that has been read in one piece, and not yet decoded.
type Lines[T any] struct {
	entries, records []byte
	start            int64
}

// Read reads a whole section.
func Read[T any](r *Reader, section Section[T]) *Lines[T] {
	count, end := Count(r, section), r.sections[section.Name].Offset
	lines := &Lines[T]{entries: r.read(end, int64(count)*entrySize), start: end}
	if count > 0 {
		lines.start = parseEntry(lines.entries).offset
	}
	lines.records = r.read(lines.start, end-lines.start)
	return lines
}

// Len returns the number of records.
func (l *Lines[T]) Len() int { return len(l.entries) / entrySize }

// Raw returns the JSON text of one record.
func (l *Lines[T]) Raw(position int) []byte {
	if position < 0 || position >= l.Len() {
		corrupt("there is no record %d", position)
	}
	at := parseEntry(l.entries[position*entrySize:])
	from := at.offset - l.start
	if from < 0 || at.length > int64(len(l.records))-from {
		corrupt("an offset table is damaged")
	}
	return at.verify(l.records[from:from+at.length], position)
}

// Get decodes one record.
func (l *Lines[T]) Get(position int) T { return decode[T](l.Raw(position)) }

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
func (r *Reader) Verify() (err error) {
	defer Recover(&err)
	for name := range r.sections {
		lines := Read(r, Section[struct{}]{name})
		for i := range lines.Len() {
			lines.Raw(i)
		}
	}
	return nil
}

// IsIndex reports whether the file at path looks like an index of any version.
func IsIndex(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var schemaVersion, scanVersion int
	_, err = fmt.Fscanf(io.LimitReader(file, 100), firstLineFormat, &schemaVersion, &scanVersion)
	return err == nil
}
