package scan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/base/growfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// The cache holds facts by the hash of the content that they came from. After
// its first line, each entry is that hash, a checksum, a size and the facts.
const (
	hashSize      = len(workspace.Hash{})
	cacheHeadSize = hashSize + 8 + 4
)

func cacheFirstLine(location index.Location) []byte {
	return fmt.Appendf(nil, "codemap facts %8d %32s\n", index.Version, location.Origin()) // 56 bytes, so that tables stay aligned
}

func cacheChecksum(hash workspace.Hash, encoded string) uint64 {
	return xxh3.HashString(encoded) ^ xxh3.Hash(hash[:])
}

// factsCache is the cache as a scan found it.
type factsCache struct {
	entries map[workspace.Hash]cacheEntry
	// size is that of the file, or 0 unless it ends with an entry.
	size int
}

type cacheEntry struct {
	encoded  string
	checksum uint64
}

// readCache finds the entries, and checks none yet. A cache that is missing or foreign has none.
func readCache(location index.Location, expected int) factsCache {
	file := growfile.Map(location.File(index.FactsExtension))
	data, isOurs := bytes.CutPrefix(file, cacheFirstLine(location))
	cache := factsCache{make(map[workspace.Hash]cacheEntry, expected), len(file)}
	for isOurs && len(data) > cacheHeadSize {
		size := int64(binary.LittleEndian.Uint32(data[hashSize+8:]))
		if size > int64(len(data)-cacheHeadSize) {
			break
		}
		cache.entries[workspace.Hash(data)] = cacheEntry{unsafe.String(&data[cacheHeadSize], size), binary.LittleEndian.Uint64(data[hashSize:])}
		data = data[int64(cacheHeadSize)+size:]
	}
	if len(data) > 0 {
		cache.size = 0
	}
	return cache
}

// get returns "" for an entry that is missing or damaged.
func (c factsCache) get(key workspace.Hash) string {
	if entry := c.entries[key]; entry.encoded != "" && cacheChecksum(key, entry.encoded) == entry.checksum {
		return entry.encoded
	}
	return ""
}

// save appends the new entries, so that a killed scan loses only those. It rewrites the file once a third of it is obsolete.
func (c factsCache) save(location index.Location, files []loaded) error {
	path, inUse := location.File(index.FactsExtension), 0
	var added []loaded
	for _, file := range files {
		if file.wasCached {
			inUse += cacheHeadSize + len(file.encoded)
		} else {
			added = append(added, file)
		}
	}
	// Another user's file can be replaced, but not added to.
	if c.size > 0 && 3*inUse > 2*c.size && growfile.Append(path, c.size, func(out io.Writer) error { return writeEntries(out, added) }) == nil {
		return nil
	}
	return atomicfile.WriteCache(path, func(out io.Writer) error {
		_, err := out.Write(cacheFirstLine(location))
		return errors.Join(err, writeEntries(out, files))
	})
}

func writeEntries(out io.Writer, files []loaded) (err error) {
	for _, file := range files {
		if file.encoded == "" || err != nil {
			continue
		}
		head := binary.LittleEndian.AppendUint64(file.key[:], cacheChecksum(file.key, file.encoded))
		if _, err = out.Write(binary.LittleEndian.AppendUint32(head, uint32(len(file.encoded)))); err == nil {
			_, err = io.WriteString(out, file.encoded)
		}
	}
	return err
}
