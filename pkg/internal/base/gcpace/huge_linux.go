package gcpace

import (
	"math"

	"golang.org/x/sys/unix"
)

// useHugePages makes the next size bytes of heap use huge pages, on kernels that give those only on request.
// Graph walks read memory at random, so small pages cost many page faults and TLB misses.
// Go has no setting for this, so it allocates blocks, calls madvise on them, and drops them for the heap to reuse.
func useHugePages(size int64) {
	// A failed allocation is fatal in Go, so check with mmap first.
	if trial, err := unix.Mmap(-1, 0, int(min(size+size/2, math.MaxInt)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE); err == nil {
		_ = unix.Munmap(trial)
		// Go zeroes the whole of a block that overlaps used memory. Small blocks keep most pages untouched.
		const step = 16 << 20
		blocks := make([][]byte, (size+step-1)/step)
		for i := range blocks {
			blocks[i] = make([]byte, step)
			_ = unix.Madvise(blocks[i], unix.MADV_HUGEPAGE)
		}
	}
}
