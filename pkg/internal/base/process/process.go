// Package process holds what every codemap binary needs as a process: its version, exit codes, standard streams and
// timeout. It also finds a binary's siblings, which are the other codemap binaries.
package process

import (
	"errors"
	"fmt"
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
	Err  error // nil if the message has already been printed
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error that makes the process exit with code.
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

// WithCode gives an error the exit code Failed, unless it has one.
func WithCode(err error) error {
	if _, hasCode := errors.AsType[*Error](err); err == nil || hasCode {
		return err
	}
	return &Error{Failed, err}
}
