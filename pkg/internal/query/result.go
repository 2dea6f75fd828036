package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/query/render"
)

// Result is the answer to one question.
type Result interface {
	render.Result
	stamp()
}

// Verdict is a result that may end the program with an error, after it has been printed.
type Verdict interface{ Err() error }

// versioned comes first in every result.
type versioned struct {
	SchemaVersion int `json:"schema_version"`
}

func (v *versioned) stamp() { v.SchemaVersion = process.SchemaVersion }

// covered comes last in every result that is drawn from the index.
type covered struct {
	Index *Block `json:"index"`
}

// Caveat says what a reader who does not see the index block must still be told.
func (c *covered) Caveat() string { return c.Index.caveat() }

func (c *covered) block() *Block { return c.Index }

// rowsOf turns a list into the rows of a result.
func rowsOf[T any](items []T) render.Rows {
	var empty T
	return render.Rows{Empty: empty, Len: len(items), At: func(i int) any { return items[i] }}
}

// capped returns the first limit items, or all if limit is 0, and notes in c if any were cut.
func capped[T any](items []T, limit int, c *certainty) []T {
	if limit > 0 && len(items) > limit {
		c.available = max(c.available, len(items))
		return items[:limit]
	}
	return orEmpty(items)
}

// orEmpty makes a list print as [] rather than null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Failure is a question that has no answer. It is printed as JSON, like a result.
type Failure struct {
	versioned
	Message        string   `json:"error"`
	Module         string   `json:"module,omitempty"`
	Suggestions    []string `json:"suggestions,omitzero"`
	Candidates     []string `json:"candidates,omitempty"`
	CandidateCount int      `json:"candidate_count,omitempty"`
	RejectedTarget *string  `json:"rejected_target,omitempty"`
	Base           string   `json:"base,omitempty"`
	Pattern        string   `json:"pattern,omitempty"`
	Path           string   `json:"path,omitempty"`
	Detail         string   `json:"detail,omitempty"`
	Fix            string   `json:"fix,omitempty"`
	// Index is present if the target may exist after all: in a file that did not parse, or that is newer than the index.
	Index *Block `json:"index,omitempty"`

	code int
}

func (f *Failure) Error() string {
	text := f.Message
	if f.RejectedTarget != nil {
		text += ": " + *f.RejectedTarget
	}
	for _, more := range []string{f.Path, f.Detail} {
		if more != "" {
			text += ": " + more
		}
	}
	if len(f.Suggestions)+len(f.Candidates) > 0 {
		text += "; did you mean " + joinSome(append(f.Suggestions, f.Candidates...), 5) + "?"
	}
	if f.Fix != "" {
		text += "; " + f.Fix
	}
	if caveat := f.Index.caveat(); caveat != "" {
		text += " (" + caveat + ")"
	}
	return text
}

// Code returns the exit code.
func (f *Failure) Code() int { return f.code }

// NewFailure returns a failure with an exit code.
func NewFailure(code int, message, detail string) *Failure {
	return &Failure{versioned: versioned{process.SchemaVersion}, code: code, Message: message, Detail: detail}
}

// AsFailure gives any error the form of a failure.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return NewFailure(process.CodeOf(err), err.Error(), "")
}

// joinSome lists the first few names and counts the rest.
func joinSome(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func sortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return orEmpty(slices.Compact(items))
}
