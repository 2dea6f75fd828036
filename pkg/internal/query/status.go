package query

import (
	"strings"
	"time"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/workspace"
)

func statusCommand() *Command {
	return &Command{
		Name: "status", Summary: "Say where the index is, how old, and whether it is current",
		Details: "state is current, stale, missing or unusable. It builds and heals nothing.",
		Example: "--format text", Result: new(statusResult), Indexless: true, run: runStatus,
	}
}

type statusResult struct {
	versioned
	statusRow
	Changed  []string             `json:"changed"`
	Added    []string             `json:"added"`
	Removed  []string             `json:"removed"`
	Roots    []string             `json:"src_roots"`
	Degraded []index.DegradedFile `json:"degraded_files"`
	Problems []workspace.Problem  `json:"problems"`
	Index    *Block               `json:"index,omitempty"`
}

type statusRow struct {
	State      string `json:"state"`
	Stale      bool   `json:"stale"`
	Root       string `json:"root"`
	IndexPath  string `json:"index_path"`
	Detail     string `json:"detail,omitempty"`
	ScannedAt  string `json:"scanned_at,omitempty"`
	AgeSeconds int    `json:"age_seconds"`
	Modules    int    `json:"total_modules"`
	Symbols    int    `json:"total_symbols"`
}

func runStatus(s *Session, _ *Request) (Result, error) {
	result := &statusResult{
		Changed: []string{}, Added: []string{}, Removed: []string{}, Roots: []string{},
		Degraded: []index.DegradedFile{}, Problems: []workspace.Problem{},
	}
	if s.opened == nil {
		if _, err := s.find(); s.tree == nil {
			return nil, err
		} else if err != nil {
			failure := AsFailure(err)
			result.statusRow = statusRow{State: "missing", Stale: true, Root: s.tree.Path, IndexPath: failure.Path, Detail: failure.Detail}
			if failure.Detail != "" {
				result.State = "unusable"
			}
			return result, nil
		}
		s.frozen = true
	}
	header := &s.index.Header
	result.statusRow = statusRow{
		State: "current", Root: s.tree.Path, IndexPath: s.index.Path, ScannedAt: header.ScannedAt,
		AgeSeconds: int(time.Since(time.Unix(0, s.index.Snapshot.Started)).Seconds()), Modules: header.Modules, Symbols: header.Symbols,
	}
	result.Changed, result.Added, result.Removed = orEmpty(s.drift.Changed), orEmpty(s.drift.Added), orEmpty(s.drift.Removed)
	result.Roots, result.Problems, result.Index = orEmpty(header.Roots), orEmpty(header.Problems), s.cover(certainty{}).Index
	for _, file := range header.Degraded {
		result.Degraded = append(result.Degraded, file.Public())
	}
	switch {
	case s.foreign || result.Index.RootMismatch:
		result.State, result.Detail = "unusable", "it was built somewhere else"
	case s.drift.Stale():
		result.State = "stale"
	}
	result.Stale = result.State != "current"
	return result, nil
}

func (r *statusResult) Caveat() string { return "" }

func (r *statusResult) Rows() render.Rows { return rowsOf([]statusRow{r.statusRow}) }

func (r *statusResult) Text(t *render.Text) {
	t.Heading("%s: %s", r.State, r.IndexPath)
	if r.ScannedAt != "" {
		t.Line("%d modules, %d symbols, scanned %s ago; roots: %s", r.Modules, r.Symbols, time.Duration(r.AgeSeconds)*time.Second, strings.Join(r.Roots, " "))
	}
	t.Note(r.Detail)
	for i, paths := range [][]string{r.Changed, r.Added, r.Removed} {
		if len(paths) > 0 {
			t.Line("%s: %s", []string{"changed", "added", "removed"}[i], joinSome(paths, longestList))
		}
	}
	for _, file := range r.Degraded {
		t.Site(file.Path, file.Line, file.Error)
	}
	for _, problem := range r.Problems {
		t.Line("%s: %s", problem.Path, problem.Reason)
	}
}
