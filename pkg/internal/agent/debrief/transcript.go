package debrief

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/telemetry"
)

var notInSlug = regexp.MustCompile(`[^a-zA-Z0-9]`)

// transcripts lists those of a host's transcripts that may belong to the project at root.
func transcripts(runtime, root string) (files []string) {
	dirs := []string{filepath.Join(telemetry.HostHome(runtime), "sessions")}
	if runtime == telemetry.Claude {
		// Claude Code names the folder after the session's starting folder, which may be below the root, and truncates long names.
		const longestSlug = 200
		slug, projects := telemetry.Shorten(notInSlug.ReplaceAllString(root, "-"), longestSlug), filepath.Join(telemetry.HostHome(runtime), "projects")
		entries, _ := os.ReadDir(projects)
		dirs = nil
		for _, entry := range entries {
			if strings.HasPrefix(notInSlug.ReplaceAllString(entry.Name(), "-")+"-", slug+"-") {
				dirs = append(dirs, filepath.Join(projects, entry.Name()))
			}
		}
	}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".jsonl") {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

// transcriptLine holds the fields that are needed from a line of either host's transcript.
type transcriptLine struct {
	Type string
	Cwd  string
	// Message is Claude Code's.
	Message struct{ Content []block }
	Result  struct {
		File struct{ StartLine, NumLines, TotalLines int }
	} `json:"toolUseResult"`
	// Payload is Codex's.
	Payload struct {
		Cwd  string
		Item struct {
			Type, ID, Cwd string
			Command       []string
			Output        string `json:"aggregated_output"`
			ExitCode      int    `json:"exit_code"`
			Changes       map[string]struct{}
		}
	}
}

type block struct {
	Type, ID, Name string
	Input          struct {
		FilePath      string `json:"file_path"`
		Command       string
		Offset, Limit any
	}
	CallID  string `json:"tool_use_id"`
	IsError bool   `json:"is_error"`
	Content any
}

// textSize returns the bytes of a result's text, which is a string or a list of blocks.
func textSize(content any) (size int) {
	blocks, _ := content.([]any)
	for _, item := range blocks {
		fields, _ := item.(map[string]any)
		size += textSize(fields["text"])
	}
	text, _ := content.(string)
	return size + len(text)
}

// shellRead recognizes a command line that only prints one file, such as "cat a.py".
func shellRead(line, dir string) (read, bool) {
	calls := shell.Calls(line)
	if len(calls) != 1 || !calls[0].Alone {
		return read{}, false
	}
	file, part, ok := calls[0].Read()
	return read{path: shell.Resolve(shell.Resolve(dir, calls[0].Dir), file), part: part}, ok && !strings.ContainsAny(file, "*?[{~") // the shell would expand these
}

var errOtherProject = errors.New("the session is of another project")

// readTranscript adds the reads and edits of a transcript to the session, in order.
func (s *sessionReads) readTranscript(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	asked := map[string]read{}
	return eachLine(file, func(text []byte) error {
		var line transcriptLine
		if text != nil && bytes.HasSuffix(text, []byte("}")) && !bytes.Contains(text, []byte(`"cwd"`)) && !bytes.Contains(text, []byte(`"FileChange"`)) {
			return nil // skips most lines of a Codex transcript without parsing them
		}
		err := json.Unmarshal(text, &line)
		if _, isMisfit := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isMisfit {
			s.skipped++
			return nil
		}
		switch line.Type {
		case "session_meta":
			if _, inside := s.inProject(line.Payload.Cwd); !inside {
				return errOtherProject
			}
		case "event_msg":
			s.addCodexItem(&line)
		case "assistant", "user":
			s.addClaudeBlocks(&line, asked)
		}
		return nil
	})
}

func (s *sessionReads) addClaudeBlocks(line *transcriptLine, asked map[string]read) {
	for _, b := range line.Message.Content {
		path := shell.Resolve(line.Cwd, b.Input.FilePath)
		switch b.Name {
		case "Read":
			r := read{path: path}
			if b.Input.Offset != nil || b.Input.Limit != nil {
				r.part = fmt.Sprint(b.Input.Offset, b.Input.Limit)
			}
			asked[b.ID] = r
		case "Bash":
			if r, ok := shellRead(b.Input.Command, line.Cwd); ok {
				asked[b.ID] = r
			}
		case "Edit", "MultiEdit", "Write":
			asked[b.ID] = read{path: path, isEdit: true}
		}
		if r, ok := asked[b.CallID]; ok && b.Type == "tool_result" && !b.IsError {
			if shown := line.Result.File; shown.StartLine == 1 && shown.NumLines >= shown.TotalLines {
				r.part = ""
			} else if shown.NumLines > 0 { // the host may have cut a whole-file read short
				r.part = fmt.Sprint(shown.StartLine, shown.NumLines)
			}
			r.id, r.bytes = b.CallID, textSize(b.Content)
			s.add(r)
		}
		delete(asked, b.CallID)
	}
}

func (s *sessionReads) addCodexItem(line *transcriptLine) {
	item := &line.Payload.Item
	for path := range item.Changes {
		s.add(read{path: path, isEdit: true})
	}
	if item.Type != "CommandExecution" || item.ExitCode != 0 || len(item.Command) == 0 {
		return
	}
	dir := item.Cwd
	if place, err := url.Parse(dir); err == nil && place.Scheme == "file" {
		dir = place.Path
	}
	if r, ok := shellRead(item.Command[len(item.Command)-1], dir); ok {
		r.id, r.bytes = item.ID, len(item.Output)
		s.add(r)
	}
}
