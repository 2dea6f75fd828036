package command

import (
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/query/render"
)

// Result is the answer to one question.
type Result interface {
	render.Result
	Stamp()
}

// Verdict is a result that can set a failing exit code after it has been printed.
type Verdict interface{ Err() error }

// Versioned comes first in every result.
type Versioned struct {
	SchemaVersion int `json:"schema_version"`
}

// Stamp sets the schema version.
func (v *Versioned) Stamp() { v.SchemaVersion = process.SchemaVersion }

// RowsOf turns a list into the rows of a result.
func RowsOf[T any](items []T) render.Rows {
	var empty T
	return render.Rows{Empty: empty, Len: len(items), At: func(i int) any { return items[i] }}
}
