package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/shell"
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
	earlier, mayBreak := workspace.Overlay{}, false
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
		// Creating a file breaks nothing, unless it is an __init__.py whose package hides a module.
		earlier[path], mayBreak = content, mayBreak || err == nil || filepath.Base(path) == "__init__.py"
		if parsed, err := c.notes().Read(c.lastParsedName(path, content)); err == nil {
			earlier[path] = parsed
		}
	}
	if !mayBreak {
		return nil
	}
	return c.notes().Write(c.beforeEditName(files), earlier.Records())
}

// breakage is the answer of "scan-query edit-impact".
type breakage struct {
	Broken   []brokenLine
	Possibly []brokenLine `json:"possibly_broken"`
	Unparsed []string     `json:"unparsed_files"`
}

type brokenLine struct {
	Path, Reason, Text string
	Line               int
}

// listBroken lists the lines that an edit broke. It deletes the saved text, so that nothing is reported twice.
func (c *invocation) listBroken(files []string) (Reply, error) {
	heading := "[codemap] Your edit was applied, and it affects lines elsewhere"
	root := c.root
	if c.enterCheckoutOf(files[0]); c.root != root {
		heading += ", in " + textfile.Printable(c.root)
	}
	earlier, err := c.notes().Read(c.beforeEditName(files))
	if err != nil || !c.notes().Remove(c.beforeEditName(files)) {
		return Reply{}, nil
	}
	answer, _, err := c.runSibling(c.root, bytes.NewReader(earlier), "scan-query", "edit-impact")
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Class == timedOut {
		_ = c.refreshLater() // otherwise a large project would never get its first index
	}
	var found breakage
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err == nil && len(found.Unparsed) > 0 {
		if postponed, err := c.postpone(earlier, found.Unparsed); postponed || err != nil {
			return Reply{}, err
		}
	}
	if err != nil || len(found.Broken)+len(found.Possibly) == 0 {
		return Reply{}, err
	}
	text := heading + ":" + found.text()
	c.log(telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: telemetry.Relative(c.root, c.dir, files[0]), Action: telemetry.BrokenListed, ReplyBytes: len(text)})
	return Reply{Context: text}, nil
}

// postpone keeps the last valid text of files that no longer parse, so that the edit that fixes them is compared with
// it. It reports whether none of the edited files parses.
func (c *invocation) postpone(records []byte, unparsed []string) (bool, error) {
	tree, err := workspace.Open(c.root)
	if err != nil {
		return false, err
	}
	defer tree.Close()
	earlier, err := tree.ParseOverlay(records)
	for _, path := range unparsed {
		if content, failed := tree.Read(path, source.MaxSize, nil); failed == nil && earlier[path] != nil {
			err = errors.Join(err, c.notes().Write(c.lastParsedName(path, content), earlier[path]))
		}
	}
	return len(unparsed) == len(earlier), err
}

func (b *breakage) text() (text string) {
	const mostLines = 40
	all := slices.Concat(b.Broken, b.Possibly)
	for i, site := range all {
		line := textfile.Printable(fmt.Sprintf("%s:%d: %s  [%s]", site.Path, site.Line, site.Text, site.Reason))
		if i == len(b.Broken) {
			line = "possibly broken:\n" + line
		} else if i == 0 {
			line = "broken:\n" + line
		}
		if i == mostLines || len(text)+len(line) > longestReply-1000 {
			return text + fmt.Sprintf("\n(%d more; %s diff-impact --format text lists all that is broken since the last commit)", len(all)-i, scanQuery())
		}
		text += "\n" + line
	}
	return text
}
