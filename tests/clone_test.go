//go:build unix

package tests

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// ourFiles are the paths below a project named "project" at which the tools keep something.
var ourFiles = strings.Fields(`.cache .cache/codemap .cache/codemap/.gitignore .cache/codemap/logs .cache/codemap/hook
	.cache/codemap/project.json .cache/codemap/project.delta .cache/codemap/project.state .cache/codemap/project.overlay
	.cache/codemap/project.facts .cache/codemap/project.lock .cache/codemap/project.others .cache/codemap/project.measured
	.codemap .codemap/.gitignore .codemap/identity .codemap/pending.json .codemap/last-rename.json .codemap/originals.json .reports .reports/codemap`)

// useEveryTool may be refused in part. It returns all that was printed.
func useEveryTool(root string) string {
	var printed bytes.Buffer
	for _, line := range []string{
		"scan-index", "scan-query find f0", "scan-query coverage-gap", "codemap-rename undo", "codemap-rename symbol f0 g0 --yes", "codemap-hook prompt",
		"codemap-integrate install --yes", "codemap-integrate uninstall --yes", "codemap-debrief",
	} {
		words := strings.Fields(line)
		c := command(root, words[0], words[1:]...)
		c.Stdin, c.Stdout, c.Stderr = strings.NewReader(jsonOf(object{"session_id": "s", "cwd": root})), &printed, &printed
		_ = c.Run()
	}
	return printed.String()
}

func TestLinksInACloneLeadNowhere(t *testing.T) {
	for _, name := range ourFiles {
		for _, target := range []string{"folder", "folder/secret", "missing"} {
			root, outside := manyImporters(t, 1), t.TempDir()
			testenv.Write(t, outside, map[string]string{"folder/secret": "the secret"})
			before, link := testenv.Read(outside), filepath.Join(root, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o755))
			require.NoError(t, os.Symlink(filepath.Join(outside, target), link))

			printed := useEveryTool(root)
			assert.NotContains(t, printed, "the secret", "%s -> %s", name, target)
			assert.NotContains(t, printed, "panic", "%s -> %s", name, target)
			assert.Equal(t, before, testenv.Read(outside), "%s -> %s", name, target)
			assert.Equal(t, "user0\n", ask(t, root, "rdeps", "base", "--jq", ".imported_by[]"), "%s -> %s", name, target)
		}
	}
}

// The author of a repository commits an index, a cache and a journal of other code, and the clone has the very same path.
func TestWhatCameWithACloneIsNotBelieved(t *testing.T) {
	root := manyImporters(t, 2)
	output(t, command(root, "codemap-rename", "symbol", "f1", "g1", "--yes"))
	ask(t, root, "find", "f0")
	testenv.Write(t, root, map[string]string{"user0.py": "import os  \ndef f0(): pass\n"})
	require.NoError(t, os.Link(filepath.Join(root, ".codemap/last-rename.json"), filepath.Join(root, ".codemap/pending.json")))
	commitAll(t, root)
	require.NoError(t, os.Rename(root, root+".origin"))
	testenv.Git(t, filepath.Dir(root), "clone", root+".origin", root)
	before := testenv.Read(root)

	var unhealed struct{ Index object }
	require.NoError(t, json.Unmarshal([]byte(ask(t, root, "rdeps", "base", "--no-heal")), &unhealed))
	assert.Subset(t, unhealed.Index, object{"query_complete": false, "stale_undetermined": true})
	assert.Equal(t, "[[\"user1\"],3]\n", ask(t, root, "rdeps", "base", "--jq", "[.imported_by, .index.healed]"))
	for range 2 {
		out, err := command(root, "codemap-rename", "undo").CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(out), "written in another checkout")
		_ = os.Remove(filepath.Join(root, ".codemap/pending.json"))
	}
	assert.Equal(t, before, testenv.Read(root))
}
