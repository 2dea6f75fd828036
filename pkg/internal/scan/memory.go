package scan

import (
	"os"
	"runtime/debug"
)

// TuneMemory suits the runtime to a scan, unless the user has set GOGC. A program calls it once, at its start.
func TuneMemory() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// Most of what a scan allocates lives to its end, so collecting often gains nothing.
	debug.SetGCPercent(200)
}
