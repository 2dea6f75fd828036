package telemetry

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"codemap/pkg/internal/index/statedir"
)

// Each hook has a folder with an empty file for each recent failure, and one file whose timestamp is its last success.
const (
	healthDir    = "hook-health"
	successFile  = "last-success"
	failedPrefix = "fail-"
	keptFailures = 50
)

// Health sums up the recent failures and the last success of one hook in one runtime.
type Health struct {
	Failures    int    `json:"count"`
	LastClass   string `json:"last_class,omitempty"`
	LastTime    string `json:"last_time,omitempty"`
	LastSuccess string `json:"last_success,omitempty"`
}

func healthFolder(root, runtime string) statedir.Folder { return Folder(root).Sub(runtime, healthDir) }

// NoteSuccess records that a hook succeeded. It does nothing in a project that has no cache folder.
func (c Caller) NoteSuccess(root, hook string) {
	if folder := healthFolder(root, c.Runtime).Sub(hook); IsOn() && folder.NeedsNoNewCache() {
		_ = folder.Write(successFile, nil)
	}
}

// NoteFailure records a hook's failure, which the host never sees because a hook always exits with 0.
func (c Caller) NoteFailure(root, hook, class string) {
	folder := healthFolder(root, c.Runtime).Sub(hook)
	if !IsOn() || folder.Write(fmt.Sprintf("%s%d-%x-%s", failedPrefix, time.Now().UnixNano(), os.Getpid(), class), nil) != nil {
		return
	}
	failures := failuresIn(folder)
	for _, name := range failures[:max(0, len(failures)-keptFailures)] {
		folder.Remove(name)
	}
}

// failuresIn returns the names of a hook's failures, oldest first.
func failuresIn(folder statedir.Folder) (names []string) {
	for _, entry := range folder.Entries() {
		if strings.HasPrefix(entry.Name(), failedPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// ReadHealth returns the health of each hook of a runtime. Failures before since are not counted.
func ReadHealth(root, runtime string, since time.Time) map[string]Health {
	all := map[string]Health{}
	for _, hook := range healthFolder(root, runtime).Entries() {
		folder, health := healthFolder(root, runtime).Sub(hook.Name()), Health{}
		for _, name := range failuresIn(folder) {
			parts := strings.SplitN(name, "-", 4)
			if nanoseconds, err := strconv.ParseInt(parts[1], 10, 64); err == nil && len(parts) == 4 && !time.Unix(0, nanoseconds).Before(since) {
				health.Failures++
				health.LastClass, health.LastTime = parts[3], time.Unix(0, nanoseconds).UTC().Format(TimeFormat)
			}
		}
		if info, err := os.Lstat(folder.Path(successFile)); err == nil && folder.Check() == nil {
			health.LastSuccess = info.ModTime().UTC().Format(TimeFormat)
		}
		if health != (Health{}) {
			all[hook.Name()] = health
		}
	}
	return all
}
