package tests

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"codemap/tests/testenv"
)

func TestUninstallRestoresEveryByte(t *testing.T) {
	contents := [][3]string{ // JSON, Markdown, TOML
		{"{\n  \"permissions\": {\n    \"allow\": [\"Bash(ls:*)\"]\n  }\n}\n", "# Rules\n\nBe brief.\n", "model = \"x\"\n\n[mcp_servers.other]\ncommand = \"x\"\n"},
		{"{\n  \"hooks\": {\n    \"PreToolUse\": [],\n    \"Stop\": [{\"hooks\": []}]\n  },\n  \"mcpServers\": {}\n}\n", "text\n\n\n", "[mcp_servers]\n"},
		{"// top\n{\n  \"a\": \"\\u00e9 é\", // why\n  /* b */\n  \"b\": 1.0,\n}\n", "<!-- note -->\n", "# only a comment\n"},
		{"{\"hooks\":{\"PostToolUse\":[{\"hooks\":[{\"type\":\"prompt\",\"prompt\":\"x\"}]}]},\"z\":1}\n", "```\ncode\n```\n", "a.b = 1\n"},
		{"{}\n", "\n", "\n"},
		{"{\n  // nothing yet\n}\n", " ", " "},
		{"", "", ""},
	}
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, save := range map[string]func(string) string{
		"as it is":         func(text string) string { return text },
		"BOM":              func(text string) string { return "\ufeff" + text },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":             strings.NewReplacer("  ", "\t").Replace,
		"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
		"UTF-16":           utf16,
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Isolate(t)
			for i, content := range contents {
				root := t.TempDir()
				settings, page := save(content[0]), save(content[1])
				testenv.Write(t, root, map[string]string{
					".claude/settings.json": settings, ".mcp.json": settings, ".codex/hooks.json": settings, "CLAUDE.md": page, "AGENTS.md": page, ".codex/config.toml": save(content[2]),
				})
				require.NoError(t, os.Mkdir(filepath.Join(root, ".agents"), 0o755))
				require.NoError(t, os.Chmod(filepath.Join(root, ".mcp.json"), 0o400))
				before := testenv.Read(root)
				output(t, command(root, "codemap-integrate", "install", "--yes"))
				assert.Equal(t, "nothing to change\n", output(t, command(root, "codemap-integrate", "install")), i)
				if installed := testenv.Read(root)[".claude/settings.json"]; name == "CRLF" && settings != "" {
					assert.Equal(t, strings.Count(installed, "\n")-1, strings.Count(installed, "\r\n"), installed)
				}
				output(t, command(root, "codemap-integrate", "uninstall", "--yes"))
				assert.Equal(t, before, testenv.Read(root), i)
				assert.NoDirExists(t, filepath.Join(root, ".codemap"))
			}
		})
	}
}

// TestAnEditedPlanRunsNothingNew gives each edited plan its right hash, and approves that.
func TestAnEditedPlanRunsNothingNew(t *testing.T) {
	root, fakes := shop(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(fakes, "claude"), []byte("#!/bin/sh\ntouch ran\n"), 0o755))
	t.Setenv("PATH", fakes+string(os.PathListSeparator)+os.Getenv("PATH"))
	file := filepath.Join(fakes, "plan.json")
	output(t, command(root, "codemap-integrate", "plan", "--source", "release", "--runtime", "claude", "--out", file))
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	before := testenv.Read(root)
	for _, edit := range [][3]string{
		{`"path": "CLAUDE.md"`, `"path": "new.md"`, "drift"},
		{`"path": "CLAUDE.md"`, `"path": "../new.md"`, "path_escape"},
		{`"path": "CLAUDE.md"`, `"path": ".git/hooks/pre-commit"`, "path_escape"},
		{`"install"`, `"uninstall"`, "drift"},
		{`"claude",` + "\n" + `        "plugin"`, `"touch", "ran"`, "drift"},
		{`"ref": "release"`, `"ref": "/elsewhere"`, "drift"},
		{`"instructions",`, `"shell",`, "unknown_target"},
		{`"op_id": "`, `"op_id": "x`, "post_state_mismatch"}, // harmless, so it gets as far as the host
	} {
		require.Contains(t, string(saved), edit[0])
		var plan object
		require.NoError(t, json.Unmarshal([]byte(strings.Replace(string(saved), edit[0], edit[1], 1)), &plan))
		delete(plan, "plan_sha256")
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(jsonOf(plan))))
		plan["plan_sha256"] = sum
		assert.Equal(t, before, testenv.Read(root))
		require.NoError(t, os.WriteFile(file, []byte(jsonOf(plan)), 0o644))
		printed, err := command(root, "codemap-integrate", "sync", "--source", "release", "--plan", file, "--approve", sum).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(printed), `"error":"`+edit[2], edit[1])
	}
	assert.FileExists(t, filepath.Join(root, "ran"))
}
