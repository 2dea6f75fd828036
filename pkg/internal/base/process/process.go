// Package process holds what the binaries share: exit codes, version, streams and how they find one another.
package process

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version is the release of all the binaries.
const Version = "0.1.0"

// SchemaVersion is the schema_version of every JSON result and JSONL record.
const SchemaVersion = 1

// The exit codes.
const (
	Failed         = 1   // a valid request could not complete
	Usage          = 2   // the request itself is wrong
	NotIndexed     = 3   // no such module or symbol
	SiblingMissing = 127 // another of our binaries is needed and was not found
)

// Error is an error with its exit code.
type Error struct {
	Code int
	Err  error // nil if the user has been told already
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error that ends the tool with code.
func Errorf(code int, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the exit code of err.
func CodeOf(err error) int {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return Failed
}

// IsOff reports whether an environment variable turns something off.
func IsOff(variable string) bool {
	return slices.Contains([]string{"off", "false", "0", "no"}, strings.ToLower(strings.TrimSpace(os.Getenv(variable))))
}

// IsFrozen reports whether the user has forbidden building or refreshing the index unasked.
func IsFrozen() bool {
	return !slices.Contains([]string{"", "0", "false"}, os.Getenv("SCAN_NO_AUTOBUILD"))
}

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
		// A moment for the work to stop its child processes.
		select {
		case <-done:
		case <-time.After(50 * time.Millisecond):
		}
	}
	return Errorf(Failed, "timed out after %s s", strconv.FormatFloat(seconds, 'f', -1, 64))
}

// WithCode gives an error the exit code Failed, unless it has one.
func WithCode(err error) error {
	if _, hasCode := errors.AsType[*Error](err); err == nil || hasCode {
		return err
	}
	return &Error{Failed, err}
}

// Sibling finds another of our binaries: beside this one, or else on PATH.
func Sibling(name string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	return "", Errorf(SiblingMissing, "%s is needed, but is neither beside this program nor on PATH", name)
}
