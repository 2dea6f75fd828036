package debrief

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// Cost is a number of reads, and the bytes that they put into the context.
type Cost struct {
	Count int `json:"count"`
	Bytes int `json:"bytes"`
}

func (c *Cost) add(bytes int) { c.Count, c.Bytes = c.Count+1, c.Bytes+bytes }

// Tax sums up the cost of reading the project's files. It holds only numbers, and no paths.
type Tax struct {
	SchemaVersion int  `json:"schema_version"`
	Sessions      int  `json:"sessions"`
	Reads         Cost `json:"reads"`
	Whole         Cost `json:"whole_file_reads"`
	Rereads       Cost `json:"rereads"`
	// Unchanged are the re-reads of a file that the session had not edited since.
	Unchanged    Cost `json:"unchanged_rereads"`
	SkippedLines int  `json:"skipped_lines"`
	SkippedFiles int  `json:"skipped_files"`
}

// Hot lists the files that are re-read most.
type Hot struct {
	SchemaVersion int        `json:"schema_version"`
	Files         []*HotFile `json:"files"`
	Total         int        `json:"total"`
}

// HotFile is a file with the cost of its reads and re-reads.
type HotFile struct {
	Path    string `json:"path"`
	Reads   Cost   `json:"reads"`
	Rereads Cost   `json:"rereads"`
}

// read is a tool call that read or edited a file.
type read struct {
	id, path string
	part     string // "" for the whole file
	bytes    int
	isEdit   bool
}

// Reads gathers the reads of a project.
type Reads struct {
	Tax
	root  string
	files map[string]*HotFile
	calls map[string]bool
}

// sessionReads tracks the reads in one transcript.
type sessionReads struct {
	*Reads
	// seen maps a file to the parts of it that were read. The value is false if the file has been edited since.
	seen    map[string]map[string]bool
	skipped int
}

// ReadTranscripts reads both hosts' transcripts, skipping those last modified before since.
func ReadTranscripts(root string, since time.Time) *Reads {
	r := &Reads{Tax: Tax{SchemaVersion: process.SchemaVersion}, root: root, files: map[string]*HotFile{}, calls: map[string]bool{}}
	for _, path := range slices.Concat(transcripts(telemetry.Claude, root), transcripts(telemetry.Codex, root)) {
		if info, err := os.Stat(path); err == nil && info.ModTime().Before(since) {
			continue
		}
		session := sessionReads{Reads: r, seen: map[string]map[string]bool{}}
		if err := session.readTranscript(path); err != nil && !errors.Is(err, errOtherProject) {
			r.SkippedFiles++
		}
		if len(session.seen) > 0 {
			r.Sessions, r.SkippedLines = r.Sessions+1, r.SkippedLines+session.skipped
		}
	}
	return r
}

func (r *Reads) inProject(path string) (string, bool) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	relative, inside := workspace.Within(r.root, path)
	return relative, inside && filepath.IsAbs(path)
}

func (s *sessionReads) add(r read) {
	path, inside := s.inProject(r.path)
	parts := s.seen[path]
	if !inside || r.isEdit {
		for part := range parts {
			parts[part] = false
		}
		return
	}
	if parts == nil {
		parts = map[string]bool{}
	}
	samePart, hadPart := parts[r.part]
	sameWhole, hadWhole := parts[""]
	parts[r.part], s.seen[path] = true, parts
	// A forked session starts with a copy of its parent's calls, so count each call id once. Short ids can repeat between
	// unrelated sessions.
	const shortestUnique = 20
	if s.calls[r.id] {
		return
	}
	s.calls[r.id] = len(r.id) >= shortestUnique
	file := cmp.Or(s.files[path], &HotFile{Path: path})
	s.files[path] = file
	for cost, applies := range map[*Cost]bool{
		&s.Tax.Reads: true, &file.Reads: true, &s.Whole: r.part == "", &s.Rereads: hadPart || hadWhole, &file.Rereads: hadPart || hadWhole, &s.Unchanged: samePart || sameWhole,
	} {
		if applies {
			cost.add(r.bytes)
		}
	}
}

// Hot returns the files that are re-read most; all of them if top is 0.
func (r *Reads) Hot(top int) *Hot {
	files := slices.DeleteFunc(slices.AppendSeq([]*HotFile{}, maps.Values(r.files)), func(f *HotFile) bool { return f.Rereads.Count == 0 })
	slices.SortFunc(files, func(a, b *HotFile) int {
		return cmp.Or(b.Rereads.Count-a.Rereads.Count, b.Rereads.Bytes-a.Rereads.Bytes, cmp.Compare(a.Path, b.Path))
	})
	return &Hot{process.SchemaVersion, files[:min(len(files), cmp.Or(top, len(files)))], len(files)}
}

// Markdown returns the tax as a page.
func (t *Tax) Markdown() string {
	p := new(page)
	p.say(title+"read tax\n\nSessions that read this project's files: %d.", t.Sessions)
	p.header("Reads", "Count", "Bytes")
	p.row(trusted("all"), t.Reads.Count, t.Reads.Bytes)
	p.row(trusted("of whole files"), t.Whole.Count, t.Whole.Bytes)
	p.row(trusted("of what the session had read before"), t.Rereads.Count, t.Rereads.Bytes)
	p.row(trusted("of those, with no edit in between"), t.Unchanged.Count, t.Unchanged.Bytes)
	p.say("\nSkipped: %d lines that were torn or too long, and %d transcripts that could not be read.", t.SkippedLines, t.SkippedFiles)
	return p.String()
}

// Markdown returns the list as a page.
func (h *Hot) Markdown() string {
	p := new(page)
	p.say(title+"hot files\n\nFiles that were re-read: %d.", h.Total)
	p.header("File", "Re-reads", "Their bytes", "All reads", "Their bytes")
	for _, file := range h.Files {
		p.row(file.Path, file.Rereads.Count, file.Rereads.Bytes, file.Reads.Count, file.Reads.Bytes)
	}
	return p.String()
}
