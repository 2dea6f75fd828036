package integrate

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/base/process"
)

// Failure is an error with a stable code, which scripts can match.
type Failure struct {
	SchemaVersion int    `json:"schema_version"`
	Code          string `json:"error"`
	Detail        string `json:"detail"`
}

func (f *Failure) Error() string { return f.Code + ": " + f.Detail }

func failure(code, format string, args ...any) error {
	exit := process.Failed
	if slices.Contains([]string{"unknown_target", "approve_malformed", "approve_mismatch", "wrong_command"}, code) {
		exit = process.Usage
	}
	return &process.Error{Code: exit, Err: &Failure{process.SchemaVersion, code, fmt.Sprintf(format, args...)}}
}
