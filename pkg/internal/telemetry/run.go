package telemetry

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/workspace"
)

// Run is one run of a tool, until it is logged. Work that has timed out may still be adding to it.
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
// It starts no cache in a project that has none.
func (r *Run) Finish(namedRoot, cmd string, exitCode int) {
	// What a hook asks is no usage, but the refresh that follows from it counts.
	if !IsOn() || r.Source == FromHook && cmd != Refresh {
		return
	}
	root, err := workspace.FindRoot(namedRoot)
	if err != nil || !Folder(root).IsSettled() {
		return
	}
	argv := make([]string, len(r.argv))
	for i, arg := range r.argv {
		argv[i] = Shorten(Relative(root, ".", arg), longestArgument)
	}
	elapsed := float64(time.Since(r.started).Round(time.Millisecond).Milliseconds())
	r.Update(func(result *Result) {
		// Other messages may quote source, as jq's do.
		if exitCode != 0 && result.Error == "" && result.Batch == nil {
			result.Error = cmp.Or(map[int]string{process.Usage: "bad usage", process.SiblingMissing: "a binary is missing"}[exitCode], cmd+" failed")
		}
		r.Write(root, Record{Layer: CLI, Cmd: cmd, Argv: argv, TimingMS: &elapsed, Result: result, ExitCode: &exitCode})
	})
}

const longestArgument = 200

// ExternalPath stands for a path outside the project.
const ExternalPath = "<external-path>"

// Relative keeps a path outside the project out of the log, and gives an absolute one inside it from the root.
// arg is a word of a command that ran in dir, and may be a flag with its value.
func Relative(root, dir, arg string) string {
	if flag, value, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(flag, "--") {
		return flag + "=" + Relative(root, dir, value)
	}
	switch {
	case strings.HasPrefix(arg, "~/"):
		return ExternalPath
	case filepath.IsAbs(arg):
		if relative, inside := workspace.Within(root, arg); inside {
			return relative
		}
		return ExternalPath
	case strings.HasPrefix(filepath.ToSlash(arg), "../"):
		if _, inside := workspace.Within(root, filepath.Join(dir, arg)); !inside {
			return ExternalPath
		}
	}
	return arg
}

// Shorten keeps the first characters of a text.
func Shorten(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at]
		}
	}
	return text
}
