package infer

import "runtime"

// tuning holds the choices on which no result may depend. Only tests change it.
var tuning = struct {
	// isWorthSharing reports whether modules of some size, out of a total, repay the set-up of a second worker.
	isWorthSharing func(size, total int) bool
	// shuffle, if set, changes the order in which modules are resolved and shared out.
	shuffle func(count int, swap func(i, j int))
	// unrecorded is a kind of key whose reads are forgotten, to show that the tests notice.
	unrecorded keyKind
}{
	isWorthSharing: func(size, total int) bool { return runtime.GOMAXPROCS(0) > 1 && size > max(50_000, total/10) },
}
