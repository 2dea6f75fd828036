// Package debrief turns the usage logs of package telemetry into a report, in one pass and in bounded memory.
// It can export the logs with pseudonyms in place of names. It also reads the agent hosts' transcripts, to measure how
// many bytes agents spent on reading and re-reading files.
package debrief

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"codemap/pkg/internal/index/statedir"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// Unattributed is the runtime reported for records outside every runtime's folder.
const Unattributed = "unattributed"

// Shard is one log file, or stdin.
type Shard struct {
	// Dirs is the path from the logs' folder to the file's folder.
	Dirs []string
	Name string
	// runtime is the runtime whose folder holds the file. It is "" for stdin, where each record names its own.
	runtime string
	open    func() (io.ReadCloser, error)
}

// Piped returns the shard of a stream.
func Piped(in io.Reader) Shard {
	return Shard{Name: "stdin", open: func() (io.ReadCloser, error) { return io.NopCloser(in), nil }}
}

var shardName = regexp.MustCompile(`^(cli|skills|tools)([_.-].*)?\.jsonl(\.\d+)?$`)

// Shards lists a project's log files. It also looks in the default folder when the index is elsewhere, since
// codemap-py logged there regardless.
func Shards(root string) []Shard {
	own, usual := telemetry.Folder(root), statedir.InProject(root, workspace.CacheDir+"/logs")
	shards := shardsIn(own, nil)
	if own.Path() != usual.Path() && !telemetry.HasCustomDir() {
		shards = append(shards, shardsIn(usual, nil)...)
	}
	return shards
}

func shardsIn(folder statedir.Folder, dirs []string) (shards []Shard) {
	const deepest = 3
	for _, entry := range folder.Entries() {
		name := entry.Name()
		if entry.IsDir() && len(dirs) < deepest && name != exportDir {
			shards = append(shards, shardsIn(folder.Sub(name), append(slices.Clone(dirs), name))...)
		} else if shardName.MatchString(name) {
			shard := Shard{dirs, name, Unattributed, func() (io.ReadCloser, error) { return folder.Open(name, os.O_RDONLY) }}
			if len(dirs) > 0 && slices.Contains(telemetry.Runtimes, dirs[0]) {
				shard.runtime = dirs[0]
			}
			shards = append(shards, shard)
		}
	}
	return shards
}

// longestLine is in bytes. codemap-py logged whole results, and a transcript holds whole files.
const longestLine = 16 << 20

// eachLine calls use with each line that is not blank, or with nil for a line that is too long. The line is valid only
// during the call.
func eachLine(in io.Reader, use func(line []byte) error) error {
	reader := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), 64<<10)
	var line []byte
	for isTooLong := false; ; {
		part, err := reader.ReadSlice('\n')
		if isTooLong = isTooLong || len(line)+len(part) > longestLine; !isTooLong {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		var failed error
		if text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); isTooLong {
			failed = use(nil)
		} else if len(text) > 0 {
			failed = use(text)
		}
		if line, isTooLong = line[:0], false; failed != nil || errors.Is(err, io.EOF) {
			return failed
		} else if err != nil {
			return err
		}
	}
}

// entry is a record with its time.
type entry struct {
	telemetry.Record
	at time.Time
}

// decode parses a record. It ignores a key of an unexpected type, since codemap-py's results have many shapes.
func decode(line []byte) (e entry, isJSON, isRecord bool) {
	err := json.Unmarshal(line, &e.Record)
	if _, isMisfit := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isMisfit {
		return e, false, false
	} else if isMisfit { // the failed decode may have left a number as 0
		var numbers struct {
			Timing any `json:"timing_ms"`
			Exit   any `json:"exit_code"`
		}
		_ = json.Unmarshal(line, &numbers)
		e.TimingMS, e.ExitCode = nil, nil
		if timing, ok := numbers.Timing.(float64); ok {
			e.TimingMS = &timing
		}
		if code, err := strconv.Atoi(fmt.Sprint(numbers.Exit)); err == nil {
			e.ExitCode = &code
		}
	}
	e.at, err = time.Parse(time.RFC3339, e.Time)
	return e, true, err == nil && slices.Contains([]string{telemetry.CLI, telemetry.Skill, telemetry.Tool}, e.Layer)
}
