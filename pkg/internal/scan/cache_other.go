package scan

import (
	"encoding/binary"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/workspace"
)

// The cache also has an entry for each file that is not Python. It holds the names found there, and the file's content,
// which is needed to read packaging metadata.

// otherKey covers the path, since that decides how the file is read.
func otherKey(path string, hash workspace.Hash) workspace.Hash {
	return workspace.HashOf(append(hash[:], path...))
}

func encodeOther(file loaded) string {
	var out []byte
	number := func(n int) { out = binary.LittleEndian.AppendUint32(out, uint32(n)) }
	text := func(s string) {
		number(len(s))
		out = append(out, s...)
	}
	text(string((&facts.File{DocRefs: file.docRefs}).Encode(nil)))
	text(string(file.content))
	var refs []imports.PlacedRef
	if file.other != nil {
		refs = file.other.Refs
	}
	number(len(refs))
	for _, ref := range refs {
		text(ref.Text)
		number(ref.Offset)
		number(ref.Line)
		number(ref.Column)
		if ref.MayBeData {
			number(int(ref.Kind)<<1 | 1)
		} else {
			number(int(ref.Kind) << 1)
		}
	}
	return string(append(out, make([]byte, -len(out)&3)...)) // keeps the tables of the next entry aligned
}

// cachedOther reads what encodeOther wrote. It does not check the sizes, since the entry has passed its checksum.
func (s *scanner) cachedOther(path string, hash workspace.Hash) (loaded, bool) {
	file := loaded{hash: hash, key: otherKey(path, hash), wasCached: true}
	if file.encoded = s.cache.get(file.key); file.encoded == "" {
		return file, false
	}
	in := file.encoded
	number := func() (n int) {
		n, in = int(binary.LittleEndian.Uint32([]byte(in[:4]))), in[4:]
		return n
	}
	text := func() (s string) {
		size := number()
		s, in = in[:size], in[size:]
		return s
	}
	docs, err := facts.Decode(text())
	if err != nil {
		return file, false
	}
	file.docRefs, file.content = docs.DocRefs, []byte(text())
	if count := number(); count > 0 {
		file.other = &imports.OtherFile{Path: path, Refs: make([]imports.PlacedRef, count)}
		for i := range file.other.Refs {
			ref := &file.other.Refs[i]
			ref.Text, ref.Offset, ref.Line, ref.Column = text(), number(), number(), number()
			kind := number()
			ref.Kind, ref.MayBeData = fileref.Kind(kind>>1), kind&1 == 1
		}
	}
	return file, true
}
