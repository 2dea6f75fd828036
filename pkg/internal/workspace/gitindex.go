package workspace

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// gitIndex is what a listing needs of git's index. The file is read directly, so that a query need not start git.
type gitIndex struct {
	// tracked holds the sorted paths that a listing could hold. That of a submodule ends in a slash.
	tracked []string
	// special holds what git need not have put on disk: submodules, and entries marked skip-worktree.
	special []gitEntry
}

// gitEntry is an entry of git's index or of a tree.
type gitEntry struct {
	path, object string
	kind         gitKind
}

// gitKind is the upper part of an entry's mode.
type gitKind uint32

const (
	gitFolder    gitKind = 0o04 // only a sparse index has these
	gitFile      gitKind = 0o10
	gitSubmodule gitKind = 0o16
)

// rawEntry is an entry as the index stores it. Its name is valid only until the next one is read.
type rawEntry struct {
	name, object  []byte
	kind          gitKind
	skipsWorktree bool
}

func (x *gitIndex) add(entry rawEntry, scope Scope) {
	name := string(entry.name)
	switch {
	case entry.kind == gitSubmodule:
		x.tracked = append(x.tracked, name+"/")
	case entry.kind == gitFolder:
	case scope.lists(name):
		x.tracked = append(x.tracked, name)
	default:
		return
	}
	if entry.skipsWorktree || entry.kind == gitSubmodule {
		x.special = append(x.special, gitEntry{name, hex.EncodeToString(entry.object), entry.kind})
	}
}

func (x *gitIndex) hash() Hash {
	return HashOf(fmt.Append([]byte(strings.Join(x.tracked, "\x00")), x.special))
}

func (c checkout) readIndex(hashSize int, scope Scope) *gitIndex {
	index := new(gitIndex)
	c.visitIndex(hashSize, func(entry rawEntry) { index.add(entry, scope) })
	slices.Sort(index.tracked)
	slices.SortStableFunc(index.special, func(a, b gitEntry) int { return strings.Compare(a.path, b.path) })
	return index
}

func (c checkout) visitIndex(hashSize int, visit func(rawEntry)) {
	var replacements []rawEntry // in a split index these have no name, and take those of the shared entries that they replace
	link := parseGitIndex(readGitFile(filepath.Join(c.gitDir, "index")), hashSize, func(entry rawEntry) {
		if len(entry.name) == 0 {
			replacements = append(replacements, entry)
		} else {
			visit(entry)
		}
	})
	if len(link) >= hashSize {
		shared := readGitFile(filepath.Join(c.gitDir, "sharedindex."+hex.EncodeToString(link[:hashSize])))
		most := len(shared) / (statSize + hashSize)
		isDeleted, rest := parseBitmap(link[hashSize:], most)
		isReplaced, _ := parseBitmap(rest, most)
		position := 0
		parseGitIndex(shared, hashSize, func(entry rawEntry) {
			if isReplaced[position] && len(replacements) > 0 {
				replacements[0].name = entry.name
				entry, replacements = replacements[0], replacements[1:]
			}
			if !isDeleted[position] {
				visit(entry)
			}
			position++
		})
	}
}

// statSize is the size of the part of an entry that comes before its hash.
const statSize = 40

// parseGitIndex reads versions 2 to 4 of gitformat-index(5), and stops at the first malformed entry.
// If the index is split, it returns the content of the link extension.
func parseGitIndex(data []byte, hashSize int, visit func(rawEntry)) (link []byte) {
	const headerSize, modeAt, extendedFlag, skipWorktreeFlag = 12, 24, 0x4000, 0x4000
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	var name []byte
	for range count {
		start := statSize + hashSize + 2
		if len(data) < start+2 {
			return nil
		}
		entry := rawEntry{object: data[statSize : start-2], kind: gitKind(binary.BigEndian.Uint32(data[modeAt:]) >> 12)}
		if binary.BigEndian.Uint16(data[start-2:])&extendedFlag != 0 {
			entry.skipsWorktree = binary.BigEndian.Uint16(data[start:])&skipWorktreeFlag != 0
			start += 2
		}
		kept := 0
		if version == 4 { // a name is stored as its difference from the one before
			dropped, size := gitVarint(data[start:])
			kept, start = len(name)-dropped, start+size
		}
		length := bytes.IndexByte(data[start:], 0)
		if length < 0 || kept < 0 {
			return nil
		}
		name = append(name[:kept], data[start:start+length]...)
		end := start + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		data, entry.name = data[min(end, len(data)):], name
		visit(entry)
	}
	for len(data) >= 8 {
		end := min(8+int64(binary.BigEndian.Uint32(data[4:])), int64(len(data)))
		if string(data[:4]) == "link" {
			return data[8:end]
		}
		data = data[end:]
	}
	return nil
}

// parseBitmap reads the first count bits of a bitmap in git's EWAH format, and returns what follows it. Its words of 64 bits
// come in groups: a marker, which stands for a run of equal words and counts the plain words after it, and then those.
func parseBitmap(data []byte, count int) (bits []bool, rest []byte) {
	const headerSize, trailerSize = 8, 4
	bits = make([]bool, count)
	if len(data) < headerSize {
		return bits, nil
	}
	end := headerSize + 8*int64(binary.BigEndian.Uint32(data[4:]))
	if end+trailerSize > int64(len(data)) {
		return bits, nil
	}
	at, plain := 0, uint64(0)
	for words := data[headerSize:end]; len(words) > 0; words = words[8:] {
		word := binary.BigEndian.Uint64(words)
		if plain > 0 {
			for bit := 0; bit < 64 && at < count; bit, at = bit+1, at+1 {
				bits[at] = word>>bit&1 == 1
			}
			plain--
			continue
		}
		for run := 64 * uint64(uint32(word>>1)); run > 0 && at < count; run, at = run-1, at+1 {
			bits[at] = word&1 == 1
		}
		plain = word >> 33
	}
	return bits, data[end+trailerSize:]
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
