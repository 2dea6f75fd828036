package index

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/workspace"
)

// An entry of an offset table is 32 hex digits: offset (8 bytes), length (4) and checksum (4).
const (
	entryBytes = 16
	entrySize  = 2 * entryBytes

	firstLineFormat = "{\"schema_version\":%d,\"scan_version\":%d,\n"

	trailerStart = `"contents_at":"`
	trailerEnd   = "\"}\n"
	trailerSize  = len(trailerStart) + entrySize + len(trailerEnd)
)

func firstLine() string {
	return fmt.Sprintf(firstLineFormat, process.SchemaVersion, Version)
}

// contents is the last record, which holds the header and locates every section.
type contents struct {
	Header   Header           `json:"header"`
	Sections map[string]table `json:"sections"`
	// Hash covers every record. Base is set in a delta, and is the Hash of the index that it changes.
	Hash string `json:"hash"`
	Base string `json:"base,omitempty"`
}

type table struct {
	Count  int   `json:"count"`
	Offset int64 `json:"offset"`
}

// checksum depends on the position too, so that a misplaced table entry is noticed.
func checksum(record []byte, position int) uint32 {
	return uint32(xxh3.Hash(record)) ^ uint32(position)
}

func appendEntry(entries []byte, offset int64, record []byte, position int) []byte {
	var entry [entryBytes]byte
	binary.BigEndian.PutUint64(entry[:], uint64(offset))
	binary.BigEndian.PutUint32(entry[8:], uint32(len(record)))
	binary.BigEndian.PutUint32(entry[12:], checksum(record, position))
	return hex.AppendEncode(entries, entry[:])
}

// Writer writes an index, section by section. Finish reports the first error.
type Writer struct {
	out      io.Writer
	offset   int64
	sections map[string]table
	hash     xxh3.Hasher // of the offset tables, which hold the records' checksums
	base     string
	buffers  [16]bytes.Buffer
	err      error
}

// NewWriter starts an index.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: out, sections: map[string]table{}}
	w.write([]byte(firstLine()))
	return w
}

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.offset += int64(len(data))
	}
}

// Put writes a section of count records. record is called from several goroutines.
func Put[T any](w *Writer, section Section[T], count int, record func(position int) T) {
	w.put(section.Name, count, func(out *bytes.Buffer, position int) { encodeLine(out, record(position)) })
}

// put writes a section whose records are encoded by line.
func (w *Writer) put(section string, count int, line func(out *bytes.Buffer, position int)) {
	entries := w.startSection(section, count)
	batch := max(1, min(256, count/(4*len(w.buffers))))
	// Encode a few batches at a time, so that the whole section is never in memory.
	for first := 0; first < count; first += len(w.buffers) * batch {
		batches := min(len(w.buffers), (count-first+batch-1)/batch)
		parallel.Each(batches, func(b int) {
			w.buffers[b].Reset()
			for i := first + b*batch; i < min(first+(b+1)*batch, count); i++ {
				line(&w.buffers[b], i)
			}
		})
		for b := range batches {
			for text := range bytes.Lines(w.buffers[b].Bytes()) {
				entries = w.writeRecord(entries, text[:len(text)-1])
			}
		}
	}
	w.endSection(section, entries)
}

// putEncoded writes a section of records that are JSON text already.
func (w *Writer) putEncoded(section string, records [][]byte) {
	entries := w.startSection(section, len(records))
	for _, record := range records {
		entries = w.writeRecord(entries, record)
	}
	w.endSection(section, entries)
}

func (w *Writer) startSection(section string, count int) (entries []byte) {
	w.write(fmt.Appendf(nil, "%q:[", section))
	return make([]byte, 0, count*entrySize)
}

var separator = []byte(",\n")

// writeRecord writes a record, and adds it to its section's table.
func (w *Writer) writeRecord(entries, record []byte) []byte {
	w.write(separator[bit(len(entries) == 0):])
	entries = appendEntry(entries, w.offset, record, len(entries)/entrySize)
	w.write(record)
	return entries
}

func (w *Writer) endSection(section string, entries []byte) {
	w.write(fmt.Appendf(nil, "\n],\n\"%s_table\":\"", section))
	w.sections[section] = table{len(entries) / entrySize, w.offset}
	_, _ = w.hash.Write(entries)
	w.write(append(entries, "\",\n"...))
}

// encode returns a record's JSON text.
func encode[T any](record T) []byte {
	var line bytes.Buffer
	encodeLine(&line, record)
	return line.Bytes()[:line.Len()-1]
}

// encodeLine writes a record as one line. It panics on an error, since every record type can be encoded.
func encodeLine[T any](out *bytes.Buffer, record T) {
	if packed, ok := any(record).([]byte); ok { // the same as encoding/json gives, without its overhead
		out.Grow(base64.StdEncoding.EncodedLen(len(packed)) + 3)
		out.Write(append(base64.StdEncoding.AppendEncode(append(out.AvailableBuffer(), '"'), packed), '"', '\n'))
	} else if err := json.NewEncoder(out).Encode(record); err != nil {
		panic(err)
	}
}

// Finish writes the snapshot and the header, and ends the document.
func (w *Writer) Finish(header Header, snapshot *workspace.Snapshot) error {
	w.putSnapshot(snapshot)
	w.write([]byte(`"contents":`))
	record := encode(contents{header, w.sections, fmt.Sprintf("%x", w.hash.Sum128().Bytes()), w.base})
	entry := appendEntry(nil, w.offset, record, 0)
	w.write(record)
	w.write([]byte(",\n" + trailerStart + string(entry) + trailerEnd))
	return w.err
}
