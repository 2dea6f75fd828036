package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// fewestSymbols is the fewest symbols that make an outline useful.
const fewestSymbols = 3

// wholeFileRead returns the file that the tool call reads in full, or "" if the call does anything else.
func (c *invocation) wholeFileRead() string {
	if c.Tool == "Read" && c.input.hasOnly("file_path") {
		return c.input.text("file_path")
	}
	if command, _, ok := c.soleCommand(); ok && command.Dir == "" && command.Program() == "cat" {
		if files := slices.DeleteFunc(slices.Clone(command.Words[1:]), func(word string) bool { return word == "--" }); len(files) == 1 && !strings.HasPrefix(files[0], "-") {
			return files[0]
		}
	}
	return ""
}

// outlineInstead denies the read of a long source file. The reply has its outline, and the calls that read part or all of it.
func (c *invocation) outlineInstead(given string) (Reply, error) {
	path, inside := c.inProject(c.dir, given)
	if language := workspace.Language(path); !inside || language == "" || language == "markdown" || language == "rst" {
		return Reply{}, nil
	}
	tree, err := workspace.Open(c.root)
	if err != nil {
		return Reply{}, err
	}
	defer tree.Close()
	content, err := tree.Read(path, outline.MaxSize, nil)
	breaks := max(bytes.Count(content, []byte("\n")), bytes.Count(content, []byte("\r")))
	if err != nil || breaks < c.minLines || !tree.With(workspace.AnyScope).Lists(path) {
		return Reply{}, nil // the host reports an unreadable file itself
	}
	answer, _, err := c.runSibling(c.root, nil, "scan-index", "outline", "--", path)
	var file outline.File
	if err == nil {
		err = json.Unmarshal(answer, &file)
	}
	if err != nil || file.Lines <= c.minLines || len(file.Symbols) < fewestSymbols {
		return Reply{}, err
	}
	head := "[codemap] This is the outline of a long file, in place of its text. Choose one:\n" + c.readOptions(given, &file) + "\n"
	reason := head + fitted(&file, longestReply-len(head))
	if len(reason) > longestReply {
		return Reply{}, nil
	}
	c.log(telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: path, Action: telemetry.Outlined, FileBytes: file.Bytes, ReplyBytes: len(reason)})
	return deny(reason), nil
}

// fitted returns an outline as printable text of at most size bytes.
func fitted(file *outline.File, size int) (text string) {
	for room := size; ; room -= len(text) - size {
		file.Fit(room)
		lines := file.Text()
		for i := range lines {
			lines[i] = textfile.Printable(lines[i])
		}
		if text = strings.Join(lines, "\n"); len(text) <= size || room < 0 {
			return text
		}
	}
}

// The sizes in bytes above which a host may truncate a tool's output.
const (
	claudeShellCap = 30_000
	claudeReadCap  = 50_000
	codexShellCap  = 38_000
)

// readOptions spells out the tool calls that read one symbol and the whole file.
func (c *invocation) readOptions(given string, file *outline.File) string {
	read := func(first, last int, more string) string {
		path, _ := json.Marshal(shell.Resolve(c.dir, given))
		return fmt.Sprintf(`Read {"file_path": %s, "offset": %d, "limit": %d%s}`, path, first, last-first+1, more)
	}
	sed := func(first, last int) string {
		return fmt.Sprintf("sed -n '%d,%dp' %s", first, last, textfile.ShellWord(given))
	}
	example := file.Symbols[max(0, slices.IndexFunc(file.Symbols, func(s outline.Symbol) bool { return s.Type == outline.Function || s.Type == outline.Method }))]
	part, whole := sed(example.First(), example.EndLine), sed(1, file.Lines)
	if c.Tool == "Read" {
		part = read(example.First(), example.EndLine, "")
	}
	switch isClaude := c.Runtime == telemetry.Claude; {
	case isClaude && file.Bytes > claudeReadCap:
		whole = read(1, file.Lines, `, "allow_large": true`)
	case c.Tool == "Read" || isClaude && file.Bytes > claudeShellCap:
		whole = read(1, file.Lines, "")
	case file.Bytes > codexShellCap:
		whole += fmt.Sprintf("\n  (Codex cuts any one output at about %d of these lines, as it would have cut cat's)", file.Lines*codexShellCap/file.Bytes)
	}
	return textfile.PrintableLines(fmt.Sprintf("- a part, such as %s: %s\n- the whole file, if you need most of it: %s\n", example.Name, part, whole))
}
