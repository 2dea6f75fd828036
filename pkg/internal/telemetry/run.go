package telemetry

import (
	"cmp"
	"sync"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/workspace"
)

// Run collects the log record of one run of a binary. It has a mutex because work that timed out may still update it.
type Run struct {
	Caller
	argv    []string
	started time.Time

	mutex  sync.Mutex
	result Result
}

// Start begins timing a run.
func Start(argv []string) *Run { return &Run{Caller: CallerFromEnv(), argv: argv, started: time.Now()} }

// Update changes the summary of the run's result.
func (r *Run) Update(change func(*Result)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.result)
}

// Finish logs the run, for the project that --root named or else the one around the working folder.
// It does nothing in a project that has no cache folder.
func (r *Run) Finish(namedRoot, cmd string, exitCode int) {
	// A hook's own queries do not count as usage, but a refresh that they cause does.
	if !IsOn() || r.Source == FromHook && cmd != Refresh {
		return
	}
	root, err := workspace.FindRoot(namedRoot)
	if err != nil || !Folder(root).NeedsNoNewCache() {
		return
	}
	argv := make([]string, len(r.argv))
	for i, arg := range r.argv {
		argv[i] = Shorten(Relative(root, ".", arg), longestArgument)
	}
	elapsed := float64(time.Since(r.started).Round(time.Millisecond).Milliseconds())
	r.Update(func(result *Result) {
		// Log a fixed text, since the real message may quote source, as jq's errors do.
		if exitCode != 0 && result.Error == "" && result.Batch == nil {
			result.Error = cmp.Or(map[int]string{process.Usage: "bad usage", process.SiblingMissing: "a binary is missing"}[exitCode], cmd+" failed")
		}
		r.Write(root, Record{Layer: CLI, Cmd: cmd, Argv: argv, TimingMS: &elapsed, Result: result, ExitCode: &exitCode})
	})
}

const longestArgument = 200
