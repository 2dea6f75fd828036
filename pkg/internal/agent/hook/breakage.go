package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// editedFiles returns the absolute paths that the tool call writes, or nil if the call is not an edit.
func (c *invocation) editedFiles() (files []string) {
	dir := c.dir
	switch c.Tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return []string{shell.Resolve(dir, c.input.text("file_path", "notebook_path"))}
	case "Bash": // Codex also runs apply_patch as a shell command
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

func (c *invocation) beforeEditName(files []string) string {
	return c.noteName(beforeEditNote, append([]string{c.CallID}, files...)...)
}

// enterCheckoutOf changes the root to the git checkout that holds an edited file. That matters if the file
// is in a nested worktree or repository, or if the agent's shell has left the project.
func (c *invocation) enterCheckoutOf(file string) {
	home, _ := workspace.FindRoot(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), c.root))
	for _, around := range []string{c.root, home} {
		if path, inside := workspace.Within(around, file); inside && !c.isRootNamed {
			root := workspace.RootAround(filepath.Dir(filepath.Join(around, path)))
			if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil && strings.HasPrefix(root, around) {
				c.root = root
			}
			return
		}
	}
}

// lastParsedName names the note that holds a file's last valid text, while the file has the given content with a syntax error.
func (c *invocation) lastParsedName(path string, content []byte) string {
	return c.noteName(lastParsedNote, path, string(content))
}

// saveBeforeEdit saves the current text of the Python files that are about to be edited, for listBroken to compare with.
func (c *invocation) saveBeforeEdit(files []string) error {
	if c.enterCheckoutOf(files[0]); workspace.IsHome(c.root) || process.IsAutoBuildOff() {
		return nil
	}
	tree, err := workspace.Open(c.root)
	if err != nil {
		return err
	}
	defer tree.Close()
	earlier := workspace.Overlay{}
	for _, file := range files {
		path, inside := c.inProject(c.dir, file)
		if !inside || !workspace.MayBePython(path) {
			continue
		}
		content, err := tree.Read(path, source.MaxSize, []byte{})
		if err != nil && !errors.Is(err, fs.ErrNotExist) && workspace.IsPython(path) {
			return nil // the host will report the error itself
		}
		if !workspace.HoldsPython(path, content) {
			continue // such as a Makefile, whose edit must not cost a scan
		}
		earlier[path] = content
	}
	if len(earlier) == 0 {
		return nil
	}
	return c.notes().Write(c.beforeEditName(files), earlier.Records())
}

// edit is a change to check.
type edit struct {
	earlier workspace.Overlay // the files that changed, as they were
	started time.Time
	// inOtherRoot is set if the files are not in the project around the agent's working folder.
	byCommand, inOtherRoot bool
}

// listBroken lists what an edit by the host's tools broke. It deletes the saved text, so that nothing is reported twice.
func (c *invocation) listBroken(files []string) (Reply, error) {
	here := c.root
	c.enterCheckoutOf(files[0])
	records, started, ok := c.takeNote(c.beforeEditName(files))
	if !ok {
		return Reply{}, nil
	}
	tree, err := workspace.Open(c.root)
	if err != nil {
		return Reply{}, err
	}
	earlier, err := tree.ParseOverlay(records)
	if tree.Close(); err != nil {
		return Reply{}, err
	}
	return c.checkEdit(edit{earlier: earlier, started: started, inOtherRoot: c.root != here})
}

// checkEdit lists the mistakes in the lines that an edit wrote, and the other lines that it broke.
func (c *invocation) checkEdit(e edit) (Reply, error) {
	c.goBackToParsed(&e)
	answer, _, err := c.runSibling(c.root, bytes.NewReader(e.earlier.Records()), "scan-query", "edit-impact")
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Class == timedOut {
		_ = c.refreshLater() // otherwise a large project would never get its first index
	}
	var found findings
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err == nil && len(found.Unparsed) > 0 {
		err = c.postpone(e, found.Unparsed)
	}
	if err != nil {
		return Reply{}, err
	}
	if len(found.Unparsed) == len(e.earlier) {
		found.Broken, found.Possibly = nil, nil
	}
	c.dropSaid(&found, e.started)
	lines := c.say(&found)
	if lines == "" {
		return Reply{}, nil
	}
	text := "[codemap] Your edit was applied"
	if e.byCommand {
		text = fmt.Sprintf("[codemap] There was an edit to %d Python %s while your command ran", len(e.earlier), english.Plural(len(e.earlier), "file"))
	}
	if len(found.Broken)+len(found.Possibly) > 0 {
		text += ", and it affects lines elsewhere"
	}
	if e.inOtherRoot {
		text += ", in " + textfile.Printable(c.root)
	}
	text += ":" + lines
	c.log(telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: slices.Min(slices.Collect(maps.Keys(e.earlier))), Action: telemetry.BrokenListed, ReplyBytes: len(text)})
	return Reply{Context: text}, nil
}

// goBackToParsed makes an edit start from the last valid text of each file that had a syntax error.
func (c *invocation) goBackToParsed(e *edit) {
	for path, content := range e.earlier {
		name := c.lastParsedName(path, content)
		if parsed, err := c.notes().Read(name); err == nil {
			e.earlier[path] = parsed
			if started, ok := c.noteTime(name); ok && started.Before(e.started) {
				e.started = started
			}
		}
	}
}

// postpone keeps the last valid text of files that no longer parse, so that the edit that fixes them is compared with
// it. That of a new file is empty. Each note is dated from the start of the edit.
func (c *invocation) postpone(e edit, unparsed []string) error {
	tree, err := workspace.Open(c.root)
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, path := range unparsed {
		if content, failed := tree.Read(path, source.MaxSize, nil); failed == nil {
			name := c.lastParsedName(path, content)
			if err := c.notes().Write(name, e.earlier[path]); err != nil {
				return err
			}
			_ = os.Chtimes(c.notes().Path(name), e.started, e.started) // if this fails, the error may be said twice
		}
	}
	return nil
}
