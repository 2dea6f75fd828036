package workspace

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
)

// trackedFiles returns the sorted paths in git's index that a listing could hold.
// It reads the file itself, so that a query need not start git.
func (c checkout) trackedFiles(sha256 bool, scope Scope) []string {
	hashSize := 20
	if sha256 {
		hashSize = 32
	}
	paths, shared := parseGitIndex(readGitFile(filepath.Join(c.gitDir, "index")), hashSize, scope)
	if shared != "" {
		more, _ := parseGitIndex(readGitFile(filepath.Join(c.gitDir, "sharedindex."+shared)), hashSize, scope)
		paths = append(paths, more...)
	}
	slices.Sort(paths)
	return paths
}

// parseGitIndex reads versions 2 to 4 of gitformat-index(5), and stops at the first malformed entry.
// If the index is split, shared is the hash that names its shared part.
func parseGitIndex(data []byte, hashSize int, scope Scope) (paths []string, shared string) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x4000
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, ""
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	var name []byte
	for range count {
		start := statSize + hashSize + 2
		if len(data) < start+2 {
			return paths, ""
		}
		if binary.BigEndian.Uint16(data[start-2:])&extendedFlag != 0 {
			start += 2
		}
		kept := 0
		if version == 4 { // a name is stored as its difference from the one before
			dropped, size := gitVarint(data[start:])
			kept, start = len(name)-dropped, start+size
		}
		length := bytes.IndexByte(data[start:], 0)
		if length < 0 || kept < 0 {
			return paths, ""
		}
		name = append(name[:kept], data[start:start+length]...)
		end := start + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		data = data[min(end, len(data)):]
		if text := string(name); scope.lists(text) {
			paths = append(paths, text)
		}
	}
	for len(data) >= 8+hashSize {
		if string(data[:4]) == "link" {
			return paths, hex.EncodeToString(data[8 : 8+hashSize])
		}
		data = data[min(8+int64(binary.BigEndian.Uint32(data[4:])), int64(len(data))):]
	}
	return paths, ""
}

// gitVarint reads git's offset encoding.
func gitVarint(data []byte) (value, size int) {
	value = -1
	for _, b := range data[:min(len(data), 4)] {
		value, size = (value+1)<<7|int(b&0x7f), size+1
		if b < 0x80 {
			break
		}
	}
	return max(value, 0), size
}
