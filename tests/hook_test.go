package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/cli/codemaphook"
	"codemap/tests/testenv"
)

func hookCommand(program, root, payload string, args ...string) *exec.Cmd {
	c := exec.Command(program, args...)
	c.Dir, c.Stdin = root, strings.NewReader(payload)
	return c
}

func runHook(t *testing.T, root, payload string, args ...string) string {
	return output(t, hookCommand(filepath.Join(binDir, "codemap-hook"), root, payload, args...))
}

func functions(count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("def function_with_a_long_name_%d(first, second, third):\n    pass\n", i)
	}
	return text
}

const wholeRead = `{"tool_name": "Read", "tool_input": {"file_path": "long.py"}}`

func TestOutlineStaysWithinTheHostsCap(t *testing.T) {
	root := shop(t)
	for count, isDenied := range map[int]bool{150: false, 151: true, 5000: true} {
		testenv.Write(t, root, map[string]string{"long.py": functions(count)})
		reply := runHook(t, root, wholeRead, "pre-tool")
		assert.Equal(t, isDenied, strings.Contains(reply, `"deny"`), count)
		assert.Less(t, len(reply), 10_000)
		assert.Equal(t, count == 5000, strings.Contains(reply, "allow_large"))
	}
}

// failureClasses returns the classes of the failures that hooks have counted.
func failureClasses(root string) (classes []string) {
	files, _ := filepath.Glob(filepath.Join(root, ".cache/codemap/logs/*/hook-health/*/fail-*"))
	for _, file := range files {
		classes = append(classes, file[strings.LastIndexByte(file, '-')+1:])
	}
	return classes
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("out of order") }

func TestHookFailsOpen(t *testing.T) {
	// beside copies the hook to a folder of its own, with scripts for siblings.
	beside := func(t *testing.T, siblings map[string]string) string {
		dir := t.TempDir()
		require.NoError(t, os.Link(filepath.Join(binDir, "codemap-hook"), filepath.Join(dir, "codemap-hook")))
		for name, script := range siblings {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755))
		}
		t.Setenv("PATH", "/usr/bin:/bin")
		return filepath.Join(dir, "codemap-hook")
	}
	for name, given := range map[string]struct {
		payload, args, class string
		siblings             map[string]string
	}{
		"malformed input": {`{"tool_name": `, "pre-tool", "Input", nil},
		"no input":        {"", "prompt", "Input", nil},
		"wrong types":     {`{"tool_name": 3}`, "post-tool", "Input", nil},
		"another event":   {`{"hook_event_name": "Stop"}`, "pre-tool", "Input", nil},
		"unknown event":   {wholeRead, "stop", "Usage", nil},
		"no event":        {wholeRead, "", "Usage", nil},
		"unknown flag":    {wholeRead, "pre-tool --loud", "Usage", nil},
		"missing binary":  {wholeRead, "pre-tool", "MissingBinary", nil},
		"failing binary":  {wholeRead, "pre-tool", "Sibling", map[string]string{"scan-index": "exit 2"}},
		"babbling binary": {wholeRead, "pre-tool", "Error", map[string]string{"scan-index": "echo hello"}},
		"slow index":      {"{}", "prompt --timeout 0.2", "Timeout", map[string]string{"scan-query": "exec sleep 600"}},
	} {
		t.Run(name, func(t *testing.T) {
			root := shop(t)
			testenv.Write(t, root, map[string]string{"long.py": functions(200)})
			assert.Empty(t, output(t, hookCommand(beside(t, given.siblings), root, given.payload, strings.Fields(given.args)...)))
			assert.Equal(t, []string{given.class}, failureClasses(root))
		})
	}
	t.Run("panic", func(t *testing.T) {
		root := shop(t)
		var stdout, stderr strings.Builder
		assert.Zero(t, codemaphook.Main([]string{"pre-tool", "--root", root}, panickingReader{}, &stdout, &stderr))
		assert.Empty(t, stdout.String())
		assert.Equal(t, []string{"Panic"}, failureClasses(root))
	})
	t.Run("launcher", func(t *testing.T) {
		root := shop(t)
		launcher, err := filepath.Abs("../hooks/run")
		require.NoError(t, err)
		assert.Contains(t, output(t, hookCommand("sh", root, "{}", launcher, "session-start")), "[codemap]")
		crashing := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(crashing, "codemap-hook"), []byte("#!/bin/sh\nexit 2"), 0o755))
		for _, path := range []string{crashing, t.TempDir()} {
			c := hookCommand("sh", root, "{}", launcher, "session-start")
			c.Env = []string{"PATH=" + path, "HOME=" + t.TempDir()}
			assert.Empty(t, output(t, c))
		}
	})
}

func TestStaleIndexIsRefreshedInTheBackground(t *testing.T) {
	root := shop(t)
	ask(t, root, "list")
	testenv.Write(t, root, map[string]string{"new.py": "import shop\n"})
	assert.Contains(t, runHook(t, root, `{"session_id": "s", "turn_id": "t"}`, "prompt"), "refresh started")
	require.Eventually(t, func() bool {
		log, _ := os.ReadFile(filepath.Join(root, ".cache/codemap/logs/codex/cli_s.jsonl"))
		return strings.Contains(string(log), `"trigger":"codex_prompt_background"`)
	}, time.Minute, 10*time.Millisecond)
	assert.Equal(t, "current\n", ask(t, root, "status", "--jq", ".state"))
}

func TestRealPayloadsAreUnderstood(t *testing.T) {
	files, err := filepath.Glob("testdata/hosts/*/*.json")
	require.NoError(t, err)
	root, ran := shop(t), 0
	events := map[string]string{"SessionStart": "session-start", "UserPromptSubmit": "prompt", "PreToolUse": "pre-tool", "PostToolUse": "post-tool"}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var payload object
		require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), `"/project`, `"`+filepath.ToSlash(root))), &payload))
		if event := events[payload["hook_event_name"].(string)]; event != "" {
			assert.NotContains(t, runHook(t, root, jsonOf(payload), event), "permissionDecision", file)
			ran++
		}
	}
	assert.Greater(t, ran, 30)
	assert.Empty(t, failureClasses(root))
	for _, host := range []string{"claude", "codex"} {
		shards, _ := filepath.Glob(filepath.Join(root, ".cache/codemap/logs", host, "tools_*"))
		assert.Len(t, shards, 1, host)
	}
}

// BenchmarkHook times whole runs that pass through, in turns with an empty Go program.
func BenchmarkHook(b *testing.B) {
	if runtime.GOOS == "windows" {
		b.Skip("needs programs without an extension")
	}
	dir, root := b.TempDir(), b.TempDir()
	testenv.Write(b, dir, map[string]string{"main.go": "package main\nfunc main() {}\n"})
	build := exec.Command("go", "build", "-o", "empty", "main.go")
	build.Dir = dir
	output(b, build)
	testenv.Isolate(b)
	testenv.Write(b, root, map[string]string{"short.py": functions(100)})
	testenv.Git(b, root, "init")
	ask(b, root, "list")
	for _, given := range [][3]string{
		{"shell", "pre-tool", `{"tool_name": "Bash", "tool_input": {"command": "git status && pytest -q tests | tail"}}`},
		{"short read", "pre-tool", `{"tool_name": "Read", "tool_input": {"file_path": "short.py"}}`},
		{"search", "pre-tool", `{"tool_name": "Bash", "tool_input": {"command": "rg 'import short'"}}`},
		{"logged search", "post-tool", `{"tool_name": "Bash", "tool_input": {"command": "rg total"}}`},
	} {
		b.Run(given[0], func(b *testing.B) {
			spent := map[string]time.Duration{}
			ours, empty := filepath.Join(binDir, "codemap-hook"), filepath.Join(dir, "empty")
			for b.Loop() {
				for _, program := range []string{ours, empty} {
					start := time.Now()
					require.Empty(b, output(b, hookCommand(program, root, given[2], given[1])))
					spent[program] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[ours])/float64(b.N), "ns/op")
			b.ReportMetric(float64(spent[ours])/float64(spent[empty]), "x-empty")
		})
	}
}
