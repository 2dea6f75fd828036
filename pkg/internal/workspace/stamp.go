package workspace

import (
	"time"

	"github.com/zeebo/xxh3"
)

// Stamp is what stat says of a file. It is zero for a missing one.
type Stamp struct {
	Size, ModTime, ChangeTime int64 // times in Unix nanoseconds
	Inode                     uint64
}

// isReliableAt reports whether any write after the given time is certain to change the stamp.
// That is not so if the file last changed within one tick of the file system's clock before that time.
func (s Stamp) isReliableAt(when int64) bool {
	tick := 50 * time.Millisecond
	if s.ChangeTime%int64(10*time.Millisecond) == 0 {
		tick = 2100 * time.Millisecond // FAT, exFAT and HFS+ count in steps of up to two seconds
	}
	return s.ChangeTime < when-int64(tick)
}

// Hash identifies the content of a file. It is zero for a file that could not be read.
type Hash [16]byte

// HashOf hashes content.
func HashOf(content []byte) Hash { return xxh3.Hash128(content).Bytes() }
