package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestTaxAndHotReadRealTranscripts(t *testing.T) {
	root, err := filepath.EvalSymlinks(shop(t))
	require.NoError(t, err)
	sample := func(name, project string) string {
		text, err := os.ReadFile(filepath.Join("testdata/hosts", name))
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), "/project", project)
	}
	readOfAll := func(id, file string) string {
		return jsonOf(object{"type": "assistant", "cwd": root, "message": object{"content": []object{{"type": "tool_use", "id": id, "name": "Read", "input": object{"file_path": file}}}}}) + "\n" +
			jsonOf(object{"type": "user", "cwd": root, "message": object{"content": []object{{"type": "tool_result", "tool_use_id": id, "content": "0123456789"}}}}) + "\n"
	}
	const uniqueID = "toolu_01234567890123456789"
	slug := ".claude/projects/" + regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(root, "-")
	testenv.Write(t, os.Getenv("HOME"), map[string]string{
		// It reads a slice of a.go (32 bytes) and edits that, before these.
		slug + "/one.jsonl":       sample("claude/transcript.jsonl", root) + readOfAll("1", "a.go") + readOfAll("2", "a.go") + readOfAll(uniqueID, "a.go") + readOfAll("3", "/etc/x") + `{"torn`,
		slug + "/resumed.jsonl":   readOfAll(uniqueID, "a.go"),
		slug + "-other/two.jsonl": sample("claude/transcript.jsonl", root+"-other"),
		// Each prints a.go (27 bytes) once.
		".codex/sessions/2026/12/25/rollout-a.jsonl": sample("codex/rollout.jsonl", root) + sample("codex/rollout-codemode.jsonl", root),
		".codex/sessions/2026/12/25/rollout-b.jsonl": sample("codex/rollout.jsonl", "/elsewhere"),
	})
	assert.JSONEq(t, `{"schema_version": 1, "sessions": 3, "reads": {"count": 6, "bytes": 116}, "whole_file_reads": {"count": 5, "bytes": 84},
		"rereads": {"count": 3, "bytes": 47}, "unchanged_rereads": {"count": 2, "bytes": 20}, "skipped_lines": 1, "skipped_files": 0}`,
		output(t, command(root, "codemap-debrief", "tax", "--json")))
	assert.NotRegexp(t, `a\.go|Hello|cat`, output(t, command(root, "codemap-debrief", "tax")))
	hot := output(t, command(root, "codemap-debrief", "hot"))
	assert.Contains(t, hot, "| `a.go` | 3 | 47 | 6 | 116 |")
	assert.NotRegexp(t, `Hello|cat`, hot)
}
