// Package grep runs an agent's search in process, so that the hook knows what the agent would see. It never runs the
// agent's command.
//
// It finds every line that the real program would. Where that depends on the locale or the version, it finds more.
// Where it cannot tell, it gives up.
package grep

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"sync/atomic"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/workspace"
)

// largestFile is the size, in bytes, above which a file makes the search give up.
const largestFile = 64 << 20

// Job is a plain search, ready to run.
type Job struct {
	shell.Search
	Pattern *regexp.Regexp
	// Word is in every line that Pattern matches. Looking for it first is much faster.
	Word string
	// Scope holds the files and folders to search, relative to the root.
	Scope []string
}

// Hit is a line that a search finds.
type Hit struct {
	Path, Text string
	Line       int
}

// All reports whether every hit of a search passes a test, which is called from several goroutines. It stops at the
// first that does not. It also reports false if the search cannot be reproduced, or ctx ends first.
func All(ctx context.Context, tree *workspace.Tree, job Job, passes func(Hit) bool) bool {
	files, ok := job.files(ctx, tree)
	if !ok {
		return false
	}
	var failed atomic.Bool
	parallel.For(len(files), func(buffer *[]byte, i int) {
		if failed.Load() {
			return
		}
		var err error
		if *buffer, err = tree.Read(files[i], largestFile, *buffer); err != nil || ctx.Err() != nil || !job.allIn(files[i], *buffer, passes) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

func (job *Job) allIn(path string, data []byte, passes func(Hit) bool) bool {
	const sniffed = 8000 // grep and git both look at least this far for a sign of a binary file
	if job.SkipsBinary && bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		return true
	}
	if job.Tool == shell.Ripgrep || job.Tool == shell.HostGrep {
		data = textfile.Decode(data)
	}
	hasWord := func(text []byte) bool { return job.SmartCase || bytes.Contains(text, []byte(job.Word)) }
	if !hasWord(data) {
		return true
	}
	number := 0
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if number++; hasWord(line) && job.matches(line) && !passes(Hit{path, string(line), number}) {
			return false
		}
	}
	return true
}

// matches applies the pattern to a line. In a binary file, grep lets a zero byte end a line too.
func (job *Job) matches(line []byte) bool {
	return job.Pattern.Match(line) || bytes.IndexByte(line, 0) >= 0 && slices.ContainsFunc(bytes.Split(line, []byte{0}), job.Pattern.Match)
}
