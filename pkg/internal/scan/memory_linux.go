package scan

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the heap start in huge pages, where the kernel gives those only on request.
// Resolving reads memory all over, and small pages cost it a fault for each and many misses of the TLB.
// Go has no setting for that, so a block that is never touched gets the advice, and is then freed for the heap to reuse.
func useHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE)
	runtime.GC()
}
