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
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/statedir"
)

// The environment variables that control logging.
const (
	switchVariable  = "CODEMAP_LOGGING"
	dirVariable     = "CODEMAP_LOG_DIR"
	runtimeVariable = "CODEMAP_RUNTIME"
	sessionVariable = "CODEMAP_TELEMETRY_SESSION"
	sourceVariable  = "CODEMAP_TELEMETRY_SOURCE"
	triggerVariable = "CODEMAP_REFRESH_TRIGGER"
)

// LoggingOffEnv is the environment entry that turns logging off in a child process, whose run is only a step of this one.
const LoggingOffEnv = switchVariable + "=false"

// TriggerEnv returns the environment entry that tells scan-index why it was started.
func TriggerEnv(trigger string) string { return triggerVariable + "=" + trigger }

// IsOn reports whether the user has left logging on.
func IsOn() bool { return !process.IsOff(switchVariable) }

// HasCustomDir reports whether the user has named a folder for the logs.
func HasCustomDir() bool { return os.Getenv(dirVariable) != "" }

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

// ProjectKey returns the hash that identifies a project in its records without revealing its path.
func ProjectKey(root string) string {
	sum := sha256.Sum256([]byte(root))
	return hex.EncodeToString(sum[:])
}

// TimeFormat is the layout of a record's timestamp.
const TimeFormat = "2006-01-02T15:04:05Z"

// Write adds a record to the caller's shard.
func (c Caller) Write(root string, record Record) {
	if !IsOn() {
		return
	}
	now := time.Now().UTC()
	record.SchemaVersion, record.Version, record.Time, record.Project = process.SchemaVersion, process.Version, now.Format(TimeFormat), ProjectKey(root)
	// Runs outside any session share one shard for each day, so that each does not create a file.
	record.Runtime, record.Session, record.Source = cmp.Or(c.Runtime, Direct), cmp.Or(c.Session, now.Format(time.DateOnly)), c.Source
	line, err := json.Marshal(record)
	if err != nil {
		return
	}
	prefix := map[string]string{CLI: "cli_", Skill: "skills_", Tool: "tools_"}[record.Layer]
	appendLine(Folder(root).Sub(record.Runtime), prefix+statedir.SafeName(record.Session)+".jsonl", append(line, '\n'))
}

// A shard that reaches largestShard bytes is renamed to NAME.1, the previous NAME.1 to NAME.2, and so on up to olderShards.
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
	if last[0] != '\n' { // an interrupted write must not corrupt this record too
		line = append([]byte{'\n'}, line...)
	}
	_, _ = file.Write(line)
}

func rotate(folder statedir.Folder, name string) {
	if info, err := os.Lstat(folder.Path(name)); err != nil || info.Size() < largestShard || folder.Check() != nil {
		return
	}
	// Rename the shard first: if several processes try at once, only one succeeds and rotates the rest.
	if os.Rename(folder.Path(name), folder.Path(name+".0")) != nil {
		return
	}
	for age := olderShards; age > 0; age-- {
		_ = os.Rename(folder.Path(fmt.Sprint(name, ".", age-1)), folder.Path(fmt.Sprint(name, ".", age)))
	}
}
