//go:build unix

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// slowProject has a scan take long enough to be caught in each of its stages. Its temporary folder is its own.
func slowProject(t *testing.T) string {
	root := manyImporters(t, 20)
	files := map[string]string{"main.go": "package main\n"}
	for i := range 40 {
		var text strings.Builder
		for j := range 150 {
			fmt.Fprintf(&text, "class C%d_%d:\n    def m(self, x):\n        return x.m(self)\n", i, j)
		}
		files[fmt.Sprintf("large%d.py", i)] = text.String()
	}
	testenv.Write(t, root, files)
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("CODEMAP_LOGGING", "false")
	return root
}

// litter returns the temporary files that are left.
func litter(root string) []string {
	inCache, _ := filepath.Glob(filepath.Join(root, ".cache/codemap/.project*"))
	inTemp, _ := filepath.Glob(filepath.Join(os.TempDir(), "*"))
	return append(inCache, inTemp...)
}

// killWhen kills a command and its children as soon as a condition holds, and reports whether they were still running.
func killWhen(t *testing.T, c *exec.Cmd, isTime func() bool) bool {
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, c.Start())
	ended := make(chan error)
	go func() { ended <- c.Wait() }()
	for !isTime() {
		select {
		case <-ended:
			return false
		case <-time.After(100 * time.Microsecond):
		}
	}
	_ = syscall.Kill(-c.Process.Pid, syscall.SIGKILL)
	return <-ended != nil
}

func TestAKillAtAnyPointOfAScan(t *testing.T) {
	root := slowProject(t)
	commitAll(t, root)
	const steps = 8
	importers, kills := 20, 0
	for _, args := range [][]string{{"scan-index"}, {"scan-index", "--incremental"}, {"scan-query", "diff-impact"}} {
		addImporter := func() {
			importers++
			testenv.Write(t, root, map[string]string{fmt.Sprintf("new%d.py", importers): "import base\n"})
		}
		addImporter()
		start := time.Now()
		output(t, command(root, args[0], args[1:]...))
		whole := time.Since(start)
		for step := range time.Duration(steps) {
			addImporter()
			start := time.Now()
			if killWhen(t, command(root, args[0], args[1:]...), func() bool { return time.Since(start) > whole*step/steps }) {
				kills++
			}
			assert.Equal(t, fmt.Sprintln(importers), ask(t, root, "rdeps", "base", "--jq", ".importer_count"), "%v, step %d", args, step)
			assert.Empty(t, litter(root), "%v, step %d", args, step)
		}
	}
	assert.Positive(t, kills)
}

func TestAQueryThatNeedsNoScanStillTidiesUp(t *testing.T) {
	root := slowProject(t)
	ask(t, root, "list")
	for attempt := 0; litter(root) == nil; attempt++ {
		require.Less(t, attempt, 50, "no scan was caught writing")
		killWhen(t, command(root, "scan-index"), func() bool { return litter(root) != nil })
	}
	assert.Equal(t, "20 0\n", ask(t, root, "rdeps", "base", "--jq", `"\(.importer_count) \(.index.healed)"`))
	assert.Empty(t, litter(root))
}

// A limit on the size of files fails a write part-way, as a full disk does, and needs no privilege.
func TestAFullDisk(t *testing.T) {
	root := slowProject(t)
	limited := func(blocks int, args ...string) (string, error) {
		c := exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, blocks), "sh", filepath.Join(binDir, args[0])}, args[1:]...)...)
		c.Dir = root
		out, err := c.CombinedOutput()
		return string(out), err
	}
	for round, blocks := range []int{0, 1, 300, 600} { // the first finds no index, and the second writes a delta
		if round > 1 { // another layout needs a whole index
			testenv.Write(t, root, map[string]string{fmt.Sprintf("part%d/pyproject.toml", round): fmt.Sprintf("[project]\nname = 'part%d'\n", round), fmt.Sprintf("part%d/m%d.py", round, round): ""})
		}
		testenv.Write(t, root, map[string]string{fmt.Sprintf("new%d.py", round): "import base\n"})
		out, err := limited(blocks, "scan-query", "rdeps", "base")
		require.EqualError(t, err, "exit status 1", out)
		assert.Regexp(t, `cannot write .*file too large`, out)
		assert.NotContains(t, out, "imported_by")
		assert.Empty(t, litter(root))
		assert.Equal(t, fmt.Sprintln(21+round), ask(t, root, "rdeps", "base", "--jq", ".importer_count"))
	}

	// An answer needs no room for its log.
	t.Setenv("CODEMAP_LOGGING", "true")
	out, err := limited(0, "scan-query", "rdeps", "base", "--jq", ".importer_count")
	assert.NoError(t, err)
	assert.Equal(t, "24\n", out)
}
