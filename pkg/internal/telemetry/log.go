package telemetry

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/statedir"
)

// The environment variables that steer logging.
const (
	switchVariable  = "CODEMAP_LOGGING"
	dirVariable     = "CODEMAP_LOG_DIR"
	runtimeVariable = "CODEMAP_RUNTIME"
	sessionVariable = "CODEMAP_TELEMETRY_SESSION"
	sourceVariable  = "CODEMAP_TELEMETRY_SOURCE"
	triggerVariable = "CODEMAP_REFRESH_TRIGGER"
)

// Unlogged is the variable for a sibling whose run is only a step of this one.
const Unlogged = switchVariable + "=false"

// Triggered returns the variable that tells scan-index why it runs.
func Triggered(trigger string) string { return triggerVariable + "=" + trigger }

// IsOn reports whether the user has left logging on.
func IsOn() bool { return !process.IsOff(switchVariable) }

// IsMoved reports whether the user has named a folder for the logs.
func IsMoved() bool { return os.Getenv(dirVariable) != "" }

// Folder returns the folder of a project's logs.
func Folder(root string) statedir.Folder {
	switch dir := os.Getenv(dirVariable); {
	case dir == "":
		return statedir.Beside(root, "logs")
	case filepath.IsAbs(dir):
		return statedir.Named(dir)
	default:
		return statedir.Named(filepath.Join(root, dir))
	}
}

// ProjectKey stands for a project in its records.
func ProjectKey(root string) string {
	sum := sha256.Sum256([]byte(root))
	return hex.EncodeToString(sum[:])
}

// Caller says on whose behalf a tool runs.
type Caller struct{ Runtime, Session, Source string }

// CallerFromEnv returns what the environment says of the caller, which may be nothing.
func CallerFromEnv() Caller {
	c := Caller{Session: os.Getenv(sessionVariable), Source: os.Getenv(sourceVariable)}
	sessions := map[string]string{Codex: os.Getenv("CODEX_THREAD_ID"), Claude: cmp.Or(os.Getenv("CLAUDE_CODE_SESSION_ID"), os.Getenv("CSID"))}
	switch named := strings.ToLower(os.Getenv(runtimeVariable)); {
	case slices.Contains(Runtimes, named):
		c.Runtime = named
	case sessions[Codex] != "":
		c.Runtime = Codex
	case sessions[Claude] != "":
		c.Runtime = Claude
	}
	c.Session = cmp.Or(c.Session, sessions[c.Runtime])
	return c
}

// Env returns the variables that make a sibling log as this caller.
func (c Caller) Env() []string {
	return []string{runtimeVariable + "=" + c.Runtime, sessionVariable + "=" + c.Session, sourceVariable + "=" + c.Source}
}

// Trigger says why scan-index is running.
func (c Caller) Trigger() string {
	if given := os.Getenv(triggerVariable); given != "" {
		return given
	} else if c.Runtime == Claude || c.Runtime == Codex {
		return ExplicitScan
	}
	return DirectCLI
}

// TimeFormat is that of a record's ts.
const TimeFormat = "2006-01-02T15:04:05Z"

// Write adds a record to the caller's shard.
func (c Caller) Write(root string, record Record) {
	if !IsOn() {
		return
	}
	now := time.Now().UTC()
	record.SchemaVersion, record.Version, record.Time, record.Project = process.SchemaVersion, process.Version, now.Format(TimeFormat), ProjectKey(root)
	// Runs outside a session share a shard for the day, rather than leave a file each.
	record.Runtime, record.Session, record.Source = cmp.Or(c.Runtime, Direct), cmp.Or(c.Session, now.Format(time.DateOnly)), c.Source
	line, err := json.Marshal(record)
	if err != nil {
		return
	}
	prefix := map[string]string{CLI: "cli_", Skill: "skills_", Tool: "tools_"}[record.Layer]
	appendLine(Folder(root).Sub(record.Runtime), prefix+statedir.SafeName(record.Session)+".jsonl", append(line, '\n'))
}

// A shard of largestShard bytes moves to ".1", and that to ".2", up to olderShards.
const (
	largestShard = 10 << 20
	olderShards  = 3
)

// appendLine adds a line in one write, so that lines of several processes do not mix.
func appendLine(folder statedir.Folder, name string, line []byte) {
	rotate(folder, name)
	file, err := folder.Open(name, os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	last := []byte{'\n'}
	if size, err := file.Seek(0, io.SeekEnd); err == nil && size > 0 {
		_, _ = file.ReadAt(last, size-1)
	}
	if last[0] != '\n' { // a torn line must not take this one with it
		line = append([]byte{'\n'}, line...)
	}
	_, _ = file.Write(line)
}

func rotate(folder statedir.Folder, name string) {
	if info, err := os.Lstat(folder.Path(name)); err != nil || info.Size() < largestShard || folder.Check() != nil {
		return
	}
	// The shard moves aside first, so that of several processes only one goes on.
	if os.Rename(folder.Path(name), folder.Path(name+".0")) != nil {
		return
	}
	for age := olderShards; age > 0; age-- {
		_ = os.Rename(folder.Path(fmt.Sprint(name, ".", age-1)), folder.Path(fmt.Sprint(name, ".", age)))
	}
}

// HostHome returns the folder of a host's own settings and transcripts.
func HostHome(runtime string) string {
	home, _ := os.UserHomeDir()
	variable := map[string]string{Claude: "CLAUDE_CONFIG_DIR", Codex: "CODEX_HOME"}[runtime]
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(home, os.DevNull), "."+runtime))
}
