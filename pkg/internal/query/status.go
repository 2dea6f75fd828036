package query

import (
	"strings"
	"time"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func statusCommand() *command.Command {
	return &command.Command{
		Name: "status", Summary: "Say where the index is, how old, and whether it is current",
		Details: "state is current, stale, missing or unusable. It builds and heals nothing.",
		Example: "--format text", Result: new(statusResult), Indexless: true, New: command.WithoutFlags(runStatus),
	}
}

type statusResult struct {
	command.Versioned
	statusRow
	Changed  []string             `json:"changed"`
	Added    []string             `json:"added"`
	Removed  []string             `json:"removed"`
	Roots    []string             `json:"src_roots"`
	Degraded []index.DegradedFile `json:"degraded_files"`
	Problems []workspace.Problem  `json:"problems"`
	Index    *view.Block          `json:"index,omitempty"`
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

func runStatus(v *view.View, _ []string) (command.Result, error) {
	result := &statusResult{
		Changed: []string{}, Added: []string{}, Removed: []string{}, Roots: []string{},
		Degraded: []index.DegradedFile{}, Problems: []workspace.Problem{},
	}
	if err := v.OpenAsIs(); v.Tree == nil {
		return nil, err
	} else if err != nil {
		failure := view.AsFailure(err)
		result.statusRow = statusRow{State: "missing", Stale: true, Root: v.Tree.Path, IndexPath: failure.Path, Detail: failure.Detail}
		if failure.Detail != "" {
			result.State = "unusable"
		}
		return result, nil
	}
	header := &v.Index.Header
	result.statusRow = statusRow{
		State: "current", Root: v.Tree.Path, IndexPath: v.Index.Path, ScannedAt: header.ScannedAt,
		AgeSeconds: int(time.Since(time.Unix(0, v.Index.Snapshot.Started)).Seconds()), Modules: header.Modules, Symbols: header.Symbols,
	}
	result.Changed, result.Added, result.Removed = lists.OrEmpty(v.Drift().Changed), lists.OrEmpty(v.Drift().Added), lists.OrEmpty(v.Drift().Removed)
	result.Roots, result.Problems, result.Index = lists.OrEmpty(header.Roots), lists.OrEmpty(header.Problems), v.Assess(view.Completeness{}).Index
	for _, file := range header.Degraded {
		result.Degraded = append(result.Degraded, file.Public())
	}
	switch {
	case v.IsForeign() || result.Index.RootMismatch:
		result.State, result.Detail = "unusable", "it was built somewhere else"
	case v.Drift().Stale():
		result.State = "stale"
	}
	result.Stale = result.State != "current"
	return result, nil
}

func (r *statusResult) Caveat() string { return "" }

func (r *statusResult) Rows() render.Rows { return command.RowsOf([]statusRow{r.statusRow}) }

func (r *statusResult) Text(t *render.Text) {
	t.Heading("%s: %s", r.State, r.IndexPath)
	if r.ScannedAt != "" {
		t.Line("%d modules, %d symbols, scanned %s ago; roots: %s", r.Modules, r.Symbols, time.Duration(r.AgeSeconds)*time.Second, strings.Join(r.Roots, " "))
	}
	t.Note(r.Detail)
	for i, paths := range [][]string{r.Changed, r.Added, r.Removed} {
		if len(paths) > 0 {
			t.Line("%s: %s", []string{"changed", "added", "removed"}[i], english.JoinSome(paths, view.LongestList))
		}
	}
	for _, file := range r.Degraded {
		t.Site(file.Path, file.Line, file.Error)
	}
	for _, problem := range r.Problems {
		t.Line("%s: %s", problem.Path, problem.Reason)
	}
}
