package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"codemap/tests/testenv"
)

func manyImporters(t *testing.T, count int) string {
	testenv.Isolate(t)
	root := filepath.Join(t.TempDir(), "project")
	files := map[string]string{"base.py": ""}
	for i := range count {
		files[fmt.Sprintf("user%d.py", i)] = fmt.Sprintf("import base\ndef f%d(): pass\n", i)
	}
	testenv.Write(t, root, files)
	return root
}

func TestQueriesAtOnceBuildOneIndex(t *testing.T) {
	root := manyImporters(t, 200)
	answers := make([]string, 8)
	var group errgroup.Group
	for i := range answers {
		group.Go(func() error {
			out, err := scanQuery(root, "rdeps", "base", "--jq", `"\(.importer_count) \(.index.healed)"`).Output()
			answers[i] = strings.TrimSpace(string(out))
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.ElementsMatch(t, []string{"200 201", "200 0", "200 0", "200 0", "200 0", "200 0", "200 0", "200 0"}, answers)
}

func TestDamageInsideTheIndexIsHealed(t *testing.T) {
	root := manyImporters(t, 3)
	ask(t, root, "list")
	path := filepath.Join(root, ".cache/codemap/project.json")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(`"name":"user1"`), []byte(`"name":"wrong"`)), 0o644))

	assert.Error(t, scanQuery(root, "rdeps", "base", "--no-heal").Run())
	assert.Equal(t, "user0\nuser1\nuser2\n", ask(t, root, "rdeps", "base", "--jq", ".imported_by[]"))
}
