// Package gcpace suits the collector to a short-lived program. It leaves it alone if the user has set GOGC or GOMEMLIMIT.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// mayExpect keeps Expect from acting twice, or in a program that has not asked for it, such as a server.
var mayExpect atomic.Bool

// Tune lets the heap grow by a percentage between collections, and allows Expect.
func Tune(percent int) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		mayExpect.Store(true)
	}
}

// Expect says that about so many bytes will soon be in use, so that collecting before then gains nothing.
// From there on it collects often: few of those bytes are pointers, and fresh memory costs more than marking them.
func Expect(size int64) {
	const least, cheap, most, smallestGoal = 8 << 20, 160 << 20, 2 << 30, 4 << 20
	if size < least || !mayExpect.Swap(false) {
		return
	}
	size = min(max(size, min(2*size, cheap)), most) // while memory is cheap, the garbage may stay too
	debug.SetGCPercent(-1)
	useHugePages(2 * size)
	runtime.GC()
	var now runtime.MemStats
	runtime.ReadMemStats(&now)
	debug.SetGCPercent(int(100 * size / max(int64(now.HeapAlloc), smallestGoal)))
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, 40) // which the next collection runs
}
