package index

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// document is one file of sections: a whole index, or a delta.
type document struct {
	contents
	file io.ReaderAt
	size int64
}

func openDocument(path string) (*document, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: not a regular file", ErrUnusable)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return documentIn(file)
}

// documentIn takes over an open file, and closes it if it fails.
func documentIn(file *os.File) (d *document, err error) {
	info, err := file.Stat()
	if err == nil {
		d, err = newDocument(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
	}
	return d, err
}

func newDocument(file io.ReaderAt, size int64) (_ *document, err error) {
	defer Recover(&err)
	d := &document{file: file, size: size}
	if want := firstLine(); string(d.read(0, int64(len(want)))) != want {
		corrupt("it was not written by this version of scan-index")
	}
	trailer := d.read(size-int64(trailerSize), int64(trailerSize))
	if string(trailer[:len(trailerStart)]) != trailerStart || string(trailer[trailerSize-len(trailerEnd):]) != trailerEnd {
		corrupt("it is cut short")
	}
	at := parseEntry(trailer[len(trailerStart):])
	d.contents = decode[contents](at.verify(d.read(at.offset, at.length), 0))
	return d, nil
}

func (d *document) close() {
	if d == nil {
		return
	}
	if closer, ok := d.file.(io.Closer); ok {
		_ = closer.Close()
	}
}

func (d *document) read(offset, length int64) []byte {
	if offset < 0 || length < 0 || length > d.size-offset {
		corrupt("it is cut short")
	}
	data := make([]byte, length)
	if n, err := d.file.ReadAt(data, offset); n < len(data) {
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

func (d *document) count(section string) int {
	found, ok := d.Sections[section]
	if !ok || found.Count < 0 || int64(found.Count) > d.size/entrySize {
		corrupt("the section %s is missing", section)
	}
	return found.Count
}

// record returns the JSON text of one record.
func (d *document) record(section string, position int) []byte {
	if position < 0 || position >= d.count(section) {
		corrupt("the section %s has no record %d", section, position)
	}
	at := parseEntry(d.read(d.Sections[section].Offset+int64(position)*entrySize, entrySize))
	return at.verify(d.read(at.offset, at.length), position)
}

// block is a section that has been read in one piece.
type block struct {
	entries, records []byte
	start            int64
}

func (d *document) block(section string) *block {
	count, end := d.count(section), d.Sections[section].Offset
	b := &block{entries: d.read(end, int64(count)*entrySize), start: end}
	if count > 0 {
		b.start = parseEntry(b.entries).offset
	}
	b.records = d.read(b.start, end-b.start)
	return b
}

func (b *block) len() int { return len(b.entries) / entrySize }

func (b *block) record(position int) []byte {
	if position < 0 || position >= b.len() {
		corrupt("there is no record %d", position)
	}
	at := parseEntry(b.entries[position*entrySize:])
	from := at.offset - b.start
	if from < 0 || at.length > int64(len(b.records))-from {
		corrupt("an offset table is damaged")
	}
	return at.verify(b.records[from:from+at.length], position)
}

// all returns every record, and so checks them all.
func (b *block) all() [][]byte {
	records := make([][]byte, b.len())
	for i := range records {
		records[i] = b.record(i)
	}
	return records
}

func (d *document) verify() (err error) {
	defer Recover(&err)
	for name := range d.Sections {
		d.block(name).all()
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
