package scan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/atomicfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// The cache holds facts by the hash of the content that they came from. After
// its first line, each entry is that hash, a checksum, a size and the facts.
const (
	cacheExtension = ".facts"
	hashSize       = len(workspace.Hash{})
	cacheHeadSize  = hashSize + 8 + 4
)

func cacheFirstLine(location index.Location) []byte {
	return fmt.Appendf(nil, "codemap facts %8d %32s\n", index.Version, location.Origin()) // 56 bytes, so that tables stay aligned
}

func cacheChecksum(hash workspace.Hash, encoded string) uint64 {
	return xxh3.HashString(encoded) ^ xxh3.Hash(hash[:])
}

// readCache returns the intact entries. A cache that is missing or foreign has none.
func readCache(location index.Location) map[workspace.Hash]string {
	data, _ := os.ReadFile(location.File(cacheExtension))
	data, isOurs := bytes.CutPrefix(data, cacheFirstLine(location))
	cache := map[workspace.Hash]string{}
	for isOurs && len(data) > cacheHeadSize {
		hash, sum := workspace.Hash(data), binary.LittleEndian.Uint64(data[hashSize:])
		size := int64(binary.LittleEndian.Uint32(data[hashSize+8:]))
		if data = data[cacheHeadSize:]; size > int64(len(data)) {
			break
		}
		if encoded := unsafe.String(&data[0], size); cacheChecksum(hash, encoded) == sum {
			cache[hash] = encoded
		}
		data = data[size:]
	}
	return cache
}

func writeCache(location index.Location, files []loaded) error {
	path := location.File(cacheExtension)
	err := atomicfile.WriteCache(path, func(out io.Writer) error {
		_, err := out.Write(cacheFirstLine(location))
		for _, file := range files {
			if file.encoded == "" || err != nil {
				continue
			}
			head := binary.LittleEndian.AppendUint64(file.hash[:], cacheChecksum(file.hash, file.encoded))
			if _, err = out.Write(binary.LittleEndian.AppendUint32(head, uint32(len(file.encoded)))); err == nil {
				_, err = io.WriteString(out, file.encoded)
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, workspace.Cause(err))
	}
	return nil
}
