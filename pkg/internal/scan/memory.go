package scan

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstHeap is how much a scan allocates before it first collects. Most of that lives to its end, so collecting sooner gains nothing.
const firstHeap = 320 << 20

// TuneMemory suits the runtime to a scan, unless the user has set GOGC. A program calls it once, at its start.
func TuneMemory() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // at 100 percent
	debug.SetGCPercent(-1)
	useHugePages(firstHeap)
	debug.SetGCPercent(100 * firstHeap / smallestHeap)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, 100)
}
