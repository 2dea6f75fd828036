package baseline

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/workspace"
)

// The pack is a series of entries, each a text's hash, its size and the masked text.
const (
	packFile = "texts"
	headSize = len(workspace.Hash{}) + 4
	// Texts that are larger, or that would make the pack larger, are not kept.
	largestText = 2 << 20
	largestPack = 128 << 20
)

// mask turns text into bytes that are no text, and back. Otherwise "grep -rl old . | xargs sed -i" would find and edit the copies too.
func mask(text []byte) {
	for i := range text {
		text[i] ^= 0x80
	}
}

type span struct{ offset, size int64 }

// pack is an open pack. One that cannot be opened is empty.
type pack struct {
	file  *os.File
	spans map[workspace.Hash]span
	// end is where the last whole entry ends.
	end int64
}

func (s Store) openPack(flag int) *pack {
	p := &pack{spans: map[workspace.Hash]span{}}
	if p.file, _ = s.folder.Open(packFile, flag); p.file == nil {
		return p
	}
	size, _ := p.file.Seek(0, io.SeekEnd)
	for head := make([]byte, headSize); p.end < largestPack; {
		_, err := p.file.ReadAt(head, p.end)
		text := span{p.end + int64(headSize), int64(binary.LittleEndian.Uint32(head[headSize-4:]))}
		if err != nil || text.size > largestText || text.offset+text.size > size {
			break
		}
		p.spans[workspace.Hash(head)], p.end = text, text.offset+text.size
	}
	return p
}

func (p *pack) close() { _ = p.file.Close() }

// read returns nil for a text that is missing or damaged.
func (p *pack) read(hash workspace.Hash) []byte {
	at, ok := p.spans[hash]
	if !ok {
		return nil
	}
	text := make([]byte, at.size)
	_, err := p.file.ReadAt(text, at.offset)
	if mask(text); err != nil || workspace.HashOf(text) != hash {
		return nil
	}
	return text
}

// writeEntry leaves text masked.
func writeEntry(out io.Writer, hash workspace.Hash, text []byte) error {
	mask(text)
	_, headErr := out.Write(binary.LittleEndian.AppendUint32(hash[:], uint32(len(text))))
	_, err := out.Write(text)
	return errors.Join(headErr, err)
}

// keepTexts gives each file of a listing its stamp and hash, and adds the texts that the pack lacks. previous may be nil.
func (s Store) keepTexts(listing, previous *workspace.Snapshot) error {
	texts := s.openPack(os.O_CREATE | os.O_RDWR)
	defer texts.close()
	if texts.file == nil {
		return errors.New("cannot write " + s.folder.Path(packFile))
	}
	if previous == nil { // nothing refers to what it holds
		texts.spans, texts.end = map[workspace.Hash]span{}, 0
	}
	if err := texts.file.Truncate(texts.end); err != nil {
		return err
	}
	out := bufio.NewWriterSize(io.NewOffsetWriter(texts.file, texts.end), 256<<10)
	var buffer []byte
	for i := range listing.Files {
		entry := &listing.Files[i]
		entry.Stamp = workspace.StampOf(s.tree.Abs(entry.Path)) // before reading, so that a write in between is noticed
		if previous != nil {
			if before := previous.Find(entry.Path); before != nil && previous.IsUnchanged(before, entry.Stamp) {
				if _, isKept := texts.spans[before.Hash]; isKept || !workspace.IsPython(entry.Path) {
					entry.Hash = before.Hash
					continue
				}
			}
		}
		text, err := s.tree.Read(entry.Path, workspace.MaxSizeOf(entry.Path), buffer)
		if err != nil {
			continue
		}
		entry.Hash, buffer = workspace.HashOf(text), text
		at := span{texts.end + int64(headSize), int64(len(text))}
		if _, isKept := texts.spans[entry.Hash]; !isKept && at.size <= largestText && at.offset+at.size <= largestPack && workspace.HoldsPython(entry.Path, text) {
			_ = writeEntry(out, entry.Hash, text) // Flush reports it
			texts.spans[entry.Hash], texts.end = at, at.offset+at.size
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return s.dropUnused(texts, listing)
}

// dropUnused rewrites the pack with only a listing's texts, once the others take too much of it.
func (s Store) dropUnused(texts *pack, listing *workspace.Snapshot) error {
	const mostUnused = 8 << 20
	used, unused := map[workspace.Hash]bool{}, texts.end
	for _, entry := range listing.Files {
		if at, isKept := texts.spans[entry.Hash]; isKept && !used[entry.Hash] {
			used[entry.Hash], unused = true, unused-int64(headSize)-at.size
		}
	}
	if unused <= mostUnused {
		return nil
	}
	err := atomicfile.WriteCache(s.folder.Path(packFile), func(out io.Writer) error {
		defer texts.close() // Windows cannot replace an open file
		for hash := range used {
			if text := texts.read(hash); text != nil {
				if err := writeEntry(out, hash, text); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return errors.Join(err, os.Chmod(s.folder.Path(packFile), 0o600))
}
