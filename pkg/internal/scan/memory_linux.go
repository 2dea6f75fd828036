package scan

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages marks the address range that the heap will grow into. A scan
// touches its memory once and at random, so page faults would take a third of its time.
// Go has no switch for this; a block that is freed untouched leaves the mark behind, and costs no memory.
func preferHugePages() {
	const size = 512 << 20
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE)
	runtime.GC()
}
