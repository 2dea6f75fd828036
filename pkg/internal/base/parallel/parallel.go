// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work once for each index below count. Each goroutine passes its own
// state, which starts as the zero value. A panic in work is raised in the caller.
func For[State any](count int, work func(state *State, index int)) {
	var next atomic.Int64
	var failure atomic.Pointer[any]
	loop := func() {
		defer func() {
			if r := recover(); r != nil {
				failure.CompareAndSwap(nil, &r)
				next.Store(int64(count))
			}
		}()
		var state State
		for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
			work(&state, index)
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		helpers.Go(loop)
	}
	loop()
	helpers.Wait()
	if r := failure.Load(); r != nil {
		panic(*r)
	}
}

// Each is For without state.
func Each(count int, work func(index int)) {
	For(count, func(_ *struct{}, index int) { work(index) })
}

// Both runs two functions concurrently.
func Both(first, second func()) {
	Each(2, func(index int) { [...]func(){first, second}[index]() })
}
