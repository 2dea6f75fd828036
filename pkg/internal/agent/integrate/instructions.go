package integrate

import (
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/settings"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

const instructions = `## codemap

This project has a structural index. Ask it before you grep for code or read a long file.
Run the commands as 'scan-query COMMAND --format text'.

| Need | Command |
|---|---|
| who calls it; every use | 'fn-rdeps NAME'; 'refs NAME' |
| who imports a module | 'rdeps MODULE --details' |
| where it is defined; its source | 'find NAME'; 'show NAME' |
| what a file holds | 'outline FILE' |
| which tests to run | 'test-impact NAME' |
| what your edits broke | 'diff-impact' |
| anything else | 'guide' |

An answer is never stale, and is complete unless it says otherwise, so do not confirm it with grep.
To rename or move Python code, start with 'codemap-rename symbol OLD NEW --dry-run', or 'module'.
`

var markdownCode = regexp.MustCompile("(?s)```.*?```|`[^`\\n]*`")

// instructionsFile returns the file that a host will read. A new CLAUDE.md would hide an AGENTS.md from Claude Code.
func (d *draft) instructionsFile(h *host) string {
	for name, imports := range map[string][]string{"CLAUDE.md": {"@AGENTS.md", "@./AGENTS.md"}, ".claude/CLAUDE.md": {"@../AGENTS.md"}} {
		text, _ := d.tree.Read(name, workspace.MaxConfigSize, nil)
		words := strings.Fields(markdownCode.ReplaceAllString(textfile.Normalize(text), ""))
		if slices.Contains(h.instructions, name) && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(imports, word) }) {
			return "AGENTS.md"
		}
	}
	if first := slices.IndexFunc(h.instructions, d.exists); first >= 0 {
		return h.instructions[first]
	}
	return h.newInstructions
}

func wireInstructions(d *draft, h *host, wanted bool) error {
	chosen := d.instructionsFile(h)
	target, err := d.manage(chosen, h, "instructions", settings.MarkdownBlock, strings.ReplaceAll(instructions, "'", "`"), wanted)
	const codexReads = 32 << 10
	if err == nil && wanted && h.name == telemetry.Codex && len(target.text) > codexReads {
		d.note("Codex reads only the first 32 KiB of %s; move codemap's block up, with its markers", target.path)
	}
	for _, name := range h.instructions {
		// An earlier install may have put the block in another of the host's instruction files.
		if real, escapes := d.resolve(name); err == nil && escapes == nil && real != target.path {
			_, err = d.manage(name, h, "instructions", settings.MarkdownBlock, "", false)
		}
	}
	return err
}
