package gcpace

import (
	"math"

	"golang.org/x/sys/unix"
)

// useHugePages has the heap go on in huge pages, where the kernel gives those only on request.
// Walking a graph reads memory all over, and small pages cost it a fault for each and many misses of the TLB.
// Go has no setting for that, so blocks that are not used get the advice, and are then left for the heap to reuse.
func useHugePages(size int64) {
	// Go dies if the kernel refuses it a block, so ask first.
	if trial, err := unix.Mmap(-1, 0, int(min(size+size/2, math.MaxInt)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE); err == nil {
		_ = unix.Munmap(trial)
		// Go clears all of a block that overlaps used memory, so a single one might be touched whole.
		const step = 16 << 20
		blocks := make([][]byte, (size+step-1)/step)
		for i := range blocks {
			blocks[i] = make([]byte, step)
			_ = unix.Madvise(blocks[i], unix.MADV_HUGEPAGE)
		}
	}
}
