package gcpace

import (
	"math"
	"runtime/metrics"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// step is the size of a block. Go zeroes the whole of one that overlaps used memory, so small blocks keep most pages untouched.
const step = 16 << 20

// useHugePages makes the next size bytes of heap use huge pages, on kernels that give those only on request.
// Graph walks read memory at random, so small pages cost many page faults and TLB misses.
// Go has no setting for this, so it allocates blocks, calls madvise on them, and drops them for the heap to reuse.
// It returns their addresses.
func useHugePages(size int64) (starts []uintptr) {
	// A failed allocation is fatal in Go, so check with mmap first.
	if trial, err := unix.Mmap(-1, 0, int(min(size+size/2, math.MaxInt)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE); err == nil {
		_ = unix.Munmap(trial)
		blocks := make([][]byte, (size+step-1)/step)
		for i := range blocks {
			blocks[i] = make([]byte, step)
			_ = unix.Madvise(blocks[i], unix.MADV_HUGEPAGE)
			starts = append(starts, uintptr(unsafe.Pointer(&blocks[i][0])))
		}
	}
	return starts
}

// faultAhead has the kernel provide the blocks' pages shortly before the heap grows into them, until the first collection
// lets it reuse memory. Clearing fresh pages is a quarter of a refresh, and this moves it to a core that is idle.
func faultAhead(starts []uintptr) {
	const page, lead = 2 << 20, 10 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/cycles/automatic:gc-cycles"}}
	metrics.Read(samples)
	atStart, cycles := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for done := 0; done < len(starts)*step && samples[1].Value.Uint64() == cycles; metrics.Read(samples) {
		if uint64(done) > samples[0].Value.Uint64()-atStart+lead {
			time.Sleep(time.Millisecond)
			continue
		}
		// This changes no byte, so it does not matter what the heap holds there by now.
		if _, _, err := unix.Syscall(unix.SYS_MADVISE, starts[done/step]+uintptr(done%step), page, unix.MADV_POPULATE_WRITE); err != 0 {
			return
		}
		done += page
	}
}
