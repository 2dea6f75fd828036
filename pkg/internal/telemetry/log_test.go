package telemetry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestFullShardsRotate(t *testing.T) {
	testenv.Isolate(t)
	root, caller := t.TempDir(), Caller{Session: "s"}
	shard := filepath.Join(root, ".cache/codemap/logs/direct/cli_s.jsonl")
	for _, cmd := range []string{"a", "b", "c", "d"} {
		caller.Write(root, Record{Layer: CLI, Cmd: cmd})
		require.NoError(t, os.Truncate(shard, largestShard))
	}
	caller.Write(root, Record{Layer: CLI, Cmd: "e"})
	files, _ := filepath.Glob(shard + "*")
	require.Len(t, files, 4)
	for i, cmd := range []string{"e", "d", "c", "b"} {
		text, err := os.ReadFile(files[i])
		require.NoError(t, err)
		assert.True(t, strings.Contains(string(text), `"cmd":"`+cmd+`"`), files[i])
	}
}

func TestOnlyTheLastFailuresAreKept(t *testing.T) {
	testenv.Isolate(t)
	root, caller := t.TempDir(), Caller{Runtime: Codex}
	for range keptFailures + 5 {
		caller.NoteFailure(root, "prompt", "Input")
	}
	caller.NoteFailure(root, "prompt", "Timeout")
	health := ReadHealth(root, Codex, time.Time{})["prompt"]
	assert.Equal(t, keptFailures, health.Failures)
	assert.Equal(t, "Timeout", health.LastClass)
}
