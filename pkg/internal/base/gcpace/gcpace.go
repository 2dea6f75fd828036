// Package gcpace tunes Go's garbage collector for a short-lived program.
// It changes nothing if the user has set GOGC or GOMEMLIMIT.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// mayExpect lets Expect act once, and only after Tune. A long-running program, such as the MCP server, never calls Tune.
var mayExpect atomic.Bool

// Tune lets the heap grow by a percentage between collections, and allows Expect.
func Tune(percent int) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		mayExpect.Store(true)
	}
}

// Expect postpones the next collection until the heap holds about size bytes, which the caller is about to need.
// After that, collections are frequent: the heap has few pointers, so marking it costs less than fresh memory does.
func Expect(size int64) {
	const least, cheap, most, smallestGoal = 8 << 20, 160 << 20, 2 << 30, 4 << 20
	if size < least || !mayExpect.Swap(false) {
		return
	}
	size = min(max(size, min(2*size, cheap)), most) // a small heap may double, to leave room for garbage
	debug.SetGCPercent(-1)
	blocks := useHugePages(2 * size)
	runtime.GC()
	var now runtime.MemStats
	runtime.ReadMemStats(&now)
	debug.SetGCPercent(int(100 * size / max(int64(now.HeapAlloc), smallestGoal)))
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, 40) // runs at the next collection
	go faultAhead(blocks)
}
