package integrate

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"codemap"
	"codemap/pkg/internal/agent/settings"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// consumer is one thing that can be wired into a host.
type consumer struct {
	name string
	// inPlugin is set if the plugin provides it too.
	inPlugin bool
	// wire puts it in or takes it out.
	wire func(d *draft, h *host, wanted bool) error
}

// consumers is the closed set. The skills come first, so that a diff ends with the users' own files.
var consumers = []consumer{{"skills", true, wireSkills}, {"instructions", false, wireInstructions}, {"hooks", true, wireHooks}, {"mcp", true, wireServer}}

// Consumers returns their names.
func Consumers() (names []string) {
	for _, c := range consumers {
		names = append(names, c.name)
	}
	return names
}

// program returns how a host's settings name one of our binaries: bare, unless PATH lacks it.
func (d *draft) program(name string) string {
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	found, err := process.Sibling(name)
	if err != nil {
		d.note("%s is not installed; put it on PATH", name)
		return name
	}
	d.note("codemap is not on PATH, so the settings name this machine's copy; add %s to PATH and install again", filepath.Dir(found))
	return found
}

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
		// An earlier run may have chosen another.
		if real, escapes := d.resolve(name); err == nil && escapes == nil && real != target.path {
			_, err = d.manage(name, h, "instructions", settings.MarkdownBlock, "", false)
		}
	}
	return err
}

func wireSkills(d *draft, h *host, wanted bool) error {
	sources, _ := fs.Glob(codemap.Plugin, "skills/*/SKILL.md")
	for _, source := range sources {
		body, _ := codemap.Plugin.ReadFile(source)
		f, err := d.manage(h.skills+strings.TrimPrefix(source, "skills"), h, "skills", settings.WholeFile{}, string(body)+"\n", wanted)
		if err != nil {
			return err
		}
		if owners, _ := (settings.WholeFile{}).Hosts(f.text); wanted && owners == nil {
			d.note("%s is your own, so codemap's skill of that name is left out", f.path)
		}
	}
	return nil
}
