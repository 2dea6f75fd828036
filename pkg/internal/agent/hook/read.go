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

// fewestSymbols is how many an outline needs to be of use.
const fewestSymbols = 3

// wholeFileRead returns the file that a call reads from end to end, if it does only that.
func (c *call) wholeFileRead() string {
	if c.Tool == "Read" && c.input.hasOnly("file_path") {
		return c.input.text("file_path")
	}
	if command, _, ok := c.alone(); ok && command.Dir == "" && command.Program() == "cat" {
		if files := slices.DeleteFunc(slices.Clone(command.Words[1:]), func(word string) bool { return word == "--" }); len(files) == 1 && !strings.HasPrefix(files[0], "-") {
			return files[0]
		}
	}
	return ""
}

// outlineInstead denies the read of a long source file, with its outline and the ways on.
func (c *call) outlineInstead(given string) (Reply, error) {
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
		return Reply{}, nil // a file that cannot be read is for the host to report
	}
	answer, _, err := c.ask(c.root, nil, "scan-index", "outline", "--", path)
	var file outline.File
	if err == nil {
		err = json.Unmarshal(answer, &file)
	}
	if err != nil || file.Lines <= c.minLines || len(file.Symbols) < fewestSymbols {
		return Reply{}, err
	}
	head := "[codemap] This is the outline of a long file, in place of its text. Choose one:\n" + c.waysOn(given, &file) + "\n"
	reason := head + fitted(&file, longestReply-len(head))
	if len(reason) > longestReply {
		return Reply{}, nil
	}
	c.log(telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: path, Action: telemetry.Outlined, FileBytes: file.Bytes, ReplyBytes: len(reason)})
	return deny(reason), nil
}

// fitted returns an outline as printable text of at most some bytes.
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

// The sizes in bytes above which a host may cut what one call gives.
const (
	claudeShellCap = 30_000
	claudeReadCap  = 50_000
	codexShellCap  = 38_000
)

// waysOn gives the exact calls for a slice and for the whole file.
func (c *call) waysOn(given string, file *outline.File) string {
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
