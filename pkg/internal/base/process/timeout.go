package process

import (
	"context"
	"math"
	"strconv"
	"time"
)

// WithTimeout runs work and gives up on it after a number of seconds, unless that is 0.
// The work is abandoned rather than awaited, so the process should exit next.
func WithTimeout(ctx context.Context, seconds float64, work func(context.Context) error) error {
	if seconds < 0 || math.IsNaN(seconds) {
		return Errorf(Usage, "--timeout must be 0 or a number of seconds")
	}
	if seconds == 0 {
		return WithCode(work(ctx))
	}
	const year = 365 * 24 * 60 * 60
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(seconds, year)*float64(time.Second)))
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return WithCode(err)
		}
	case <-ctx.Done():
		// Give the work a moment to stop its child processes.
		select {
		case <-done:
		case <-time.After(50 * time.Millisecond):
		}
	}
	return Errorf(Failed, "timed out after %s s", strconv.FormatFloat(seconds, 'f', -1, 64))
}
