package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/shell"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/tool"
	"codemap/pkg/internal/workspace"
)

// editedFiles returns the paths that a call writes, as absolute ones; nil if it is no edit.
func (c *call) editedFiles() (files []string) {
	dir := c.dir
	switch c.Tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return []string{shell.Resolve(dir, c.input.text("file_path", "notebook_path"))}
	case "Bash": // Codex takes a patch this way too
		if !slices.ContainsFunc(c.commands, func(command shell.Call) bool { return command.Program() == "apply_patch" }) {
			return nil
		} else if first := c.commands[0].Words; len(first) == 2 && first[0] == "cd" {
			dir = shell.Resolve(dir, first[1])
		}
	case "apply_patch":
	default:
		return nil
	}
	for line := range strings.Lines(c.input.text("command", "input", "patch")) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if file, ok := strings.CutPrefix(line, header); ok {
				files = append(files, shell.Resolve(dir, strings.TrimSpace(file)))
			}
		}
	}
	return files
}

func (c *call) earlierName(files []string) string {
	return c.noteName(earlierNote, append([]string{c.CallID}, files...)...)
}

// keepEarlier keeps the project's Python files among some, as they are before an edit.
func (c *call) keepEarlier(files []string) error {
	if workspace.IsHome(c.root) || tool.IsFrozen() {
		return nil
	}
	tree, err := workspace.Open(c.root)
	if err != nil {
		return err
	}
	defer tree.Close()
	earlier, exists := workspace.Overlay{}, false
	for _, file := range files {
		if path, inside := c.inProject(c.dir, file); inside && workspace.IsPython(path) {
			content, err := tree.Read(path, source.MaxSize, []byte{})
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil // the host has that to report
			}
			earlier[path], exists = content, exists || err == nil
		}
	}
	if !exists { // new files take nothing away
		return nil
	}
	return c.notes().Write(c.earlierName(files), earlier.Records())
}

// listBroken lists what an edit broke. The earlier text serves one comparison, so nothing is said twice.
func (c *call) listBroken(files []string) (Reply, error) {
	earlier, err := c.notes().Read(c.earlierName(files))
	if err != nil || !c.notes().Remove(c.earlierName(files)) {
		return Reply{}, nil
	}
	answer, _, err := c.ask(c.root, bytes.NewReader(earlier), "scan-query", "edit-impact", "--format", "text")
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Class == timedOut {
		_ = c.refreshLater() // or a large project would never get its first index
	}
	if err != nil || len(answer) == 0 {
		return Reply{}, err
	}
	const mostLines = 40
	lines := strings.Split(strings.TrimSpace(string(answer)), "\n")
	text := "[codemap] Your edit was applied, and it affects lines elsewhere:"
	for i, line := range lines {
		if i > mostLines || len(text)+len(line) > longestReply-200 {
			text += fmt.Sprintf("\n(%d more; %s diff-impact --format text lists all that is broken since the last commit)", len(lines)-i, scanQuery())
			break
		}
		text += "\n" + line
	}
	c.Write(c.root, telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: telemetry.Relative(c.root, files[0]), Action: telemetry.BrokenListed, ReplyBytes: len(text)})
	return Reply{Context: text}, nil
}
