package query

import (
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/journal"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func statusCommand() *command.Command {
	return &command.Command{
		Name: "status", HasNoList: true, Summary: "Say where the index is, how old, and whether it is current",
		Details: "state is current, stale, missing or unusable. environment is where installed libraries are read from. last_refresh says whether the last scan was full or incremental, why, and how many modules it resolved. pending_journal is set while a rename or an install has not ended. It builds and heals nothing.",
		Example: "--format text", Result: new(statusResult), Indexless: true, New: command.WithoutFlags(runStatus),
	}
}

type statusResult struct {
	command.Versioned
	statusRow
	Changed []string `json:"changed"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Roots   []string `json:"src_roots"`
	// Environment is where the index has its libraries from or, without an index, where a scan would. It is null if there is none.
	Environment *workspace.Environment `json:"environment"`
	Degraded    []index.DegradedFile   `json:"degraded_files"`
	Problems    []workspace.Problem    `json:"problems"`
	// Unseen counts the files that are not indexed and could hold uses.
	Unseen       index.UnseenCounts `json:"unseen"`
	Repositories []string           `json:"nested_repositories,omitempty"`
	IsSparse     bool               `json:"sparse_checkout,omitempty"`
	// LastRefresh says how the index was last brought up to date.
	LastRefresh *index.Refresh  `json:"last_refresh,omitempty"`
	Index       *view.Block     `json:"index,omitempty"`
	Pending     *pendingJournal `json:"pending_journal,omitempty"`
}

// pendingJournal is a change to the project's files that is running, or was interrupted.
type pendingJournal struct {
	Path        string `json:"path"`
	Description string `json:"description,omitempty"`
	// State is unwritten, partial, written or unusable.
	State  string `json:"state"`
	Remedy string `json:"remedy"`
}

func findPending(tree *workspace.Tree) *pendingJournal {
	switch pending, err := journal.ReadPending(tree); {
	case err != nil && workspace.StampOf(tree.Abs(journal.PendingFile)) != workspace.Stamp{}:
		return &pendingJournal{Path: journal.PendingFile, State: "unusable", Remedy: err.Error()}
	case pending != nil:
		return &pendingJournal{journal.PendingFile, pending.Description, string(pending.State), pending.Remedy()}
	}
	return nil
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
	err := v.OpenAsIs()
	if v.Tree == nil {
		return nil, err
	}
	if result.Pending = findPending(v.Tree); err != nil {
		failure := view.AsFailure(err)
		result.statusRow = statusRow{State: "missing", Stale: true, Root: v.Tree.Path, IndexPath: failure.Path, Detail: failure.Detail}
		config, _ := v.Tree.Config(nil)
		chosen, problems := v.Tree.ChooseEnvironment(config.Environment, workspace.Environment{})
		if result.Problems = lists.OrEmpty(problems); chosen.Path != "" {
			result.Environment = &chosen
		}
		if failure.Detail != "" {
			result.State = "unusable"
		} else if v.HasDraft() {
			result.Detail = "a draft answers questions about imports and definitions; any other question builds the index"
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
	result.Unseen, result.Repositories, result.IsSparse = header.Unseen, v.Index.Snapshot.Repositories, v.Index.Snapshot.Git.Sparse
	result.LastRefresh = &header.Refresh
	config, _ := v.Tree.Config(nil)
	_, problems := v.Tree.ChooseEnvironment(config.Environment, v.Index.Snapshot.Environment)
	result.Environment, result.Problems = header.Environment, append(slices.Clip(result.Problems), problems...)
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
	if r.Environment != nil {
		t.Line("environment: %s (from %s)", r.Environment.Path, r.Environment.Source)
	} else {
		t.Line("environment: none")
	}
	if last := r.LastRefresh; last != nil {
		t.Line("last refresh: %s, resolved %d %s (%s)", last.Mode, last.Resolved, english.Plural(last.Resolved, "module"), last.Reason)
	}
	if p := r.Pending; p != nil && p.Description != "" {
		t.Line("pending journal: %q has not ended (%s): %s", p.Description, p.Path, p.Remedy)
	} else if p != nil {
		t.Line("pending journal: %s", p.Remedy)
	}
	for i, paths := range [][]string{r.Changed, r.Added, r.Removed} {
		if len(paths) > 0 {
			t.Line("%s: %s", []string{"changed", "added", "removed"}[i], english.JoinSome(paths, view.LongestList))
		}
	}
	if r.Unseen.Files > 0 {
		t.Line("unseen: %d %s not indexed, of which %d not read", r.Unseen.Files, english.Plural(r.Unseen.Files, "file"), r.Unseen.Unread)
	}
	if r.IsSparse {
		t.Line("the checkout is sparse")
	}
	if r.Repositories != nil {
		t.Line("nested repositories: %s", english.JoinSome(r.Repositories, view.LongestList))
	}
	for _, file := range r.Degraded {
		t.Site(file.Path, file.Line, file.Error)
	}
	for _, problem := range r.Problems {
		t.Line("%s: %s", problem.Path, problem.Reason)
	}
}
