package index

import (
	"encoding/binary"
	"unsafe"

	"codemap/pkg/internal/workspace"
)

// storedSnapshot is a snapshot without its entries. Those are packed, since every query reads them all and a path need not be UTF-8.
type storedSnapshot struct {
	Started int64 `json:"started"`
	workspace.ListingInfo
}

func (w *Writer) putSnapshot(s *workspace.Snapshot) {
	Put(w, snapshots, 1, func(int) storedSnapshot { return storedSnapshot{s.Started, s.ListingInfo} })
	Put(w, stamps, 4, func(i int) []byte {
		return packEntries([...][]workspace.Entry{s.Files, s.Watches, s.Unseen, s.Observed}[i])
	})
}

// An entry is four numbers of the stamp, the hash, the size of the path, and the path.
const packedHeadSize = 4*8 + len(workspace.Hash{}) + 4

func packEntries(entries []workspace.Entry) []byte {
	packed := make([]byte, 0, len(entries)*(packedHeadSize+48))
	for _, e := range entries {
		for _, number := range [...]uint64{uint64(e.Stamp.Size), uint64(e.Stamp.ModTime), uint64(e.Stamp.ChangeTime), e.Stamp.Inode} {
			packed = binary.LittleEndian.AppendUint64(packed, number)
		}
		packed = binary.LittleEndian.AppendUint32(append(packed, e.Hash[:]...), uint32(len(e.Path)))
		packed = append(packed, e.Path...)
	}
	return packed
}

func unpackEntries(packed []byte) []workspace.Entry {
	text := unsafe.String(unsafe.SliceData(packed), len(packed)) // safe, since nothing else refers to packed
	entries := make([]workspace.Entry, 0, len(packed)/(packedHeadSize+16))
	for at := 0; at < len(packed); {
		if len(packed)-at < packedHeadSize {
			corrupt("the snapshot is cut short")
		}
		head := packed[at : at+packedHeadSize]
		number := func(i int) uint64 { return binary.LittleEndian.Uint64(head[8*i:]) }
		size := int64(binary.LittleEndian.Uint32(head[packedHeadSize-4:]))
		if at += packedHeadSize; size > int64(len(packed)-at) {
			corrupt("the snapshot is cut short")
		}
		entries = append(entries, workspace.Entry{
			Path:  text[at : at+int(size)],
			Stamp: workspace.Stamp{Size: int64(number(0)), ModTime: int64(number(1)), ChangeTime: int64(number(2)), Inode: number(3)},
			Hash:  workspace.Hash(head[32:]),
		})
		at += int(size)
	}
	return entries
}

func (d *document) readSnapshot() *workspace.Snapshot {
	stored := decode[storedSnapshot](d.record(snapshots.Name, 0))
	entries := func(i int) []workspace.Entry { return unpackEntries(decode[[]byte](d.record(stamps.Name, i))) }
	return &workspace.Snapshot{
		Started: stored.Started, ListingInfo: stored.ListingInfo, Files: entries(0), Watches: entries(1), Unseen: entries(2), Observed: entries(3),
	}
}
