package tests

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestCoverageEqualsCoveragePy(t *testing.T) {
	python := testenv.Python(t, "coverage")
	testenv.Isolate(t)
	for _, mode := range []string{"--branch", "--pylib"} {
		root := filepath.Join(t.TempDir(), "measured")
		require.NoError(t, os.CopyFS(root, os.DirFS("testdata/measured")))
		for _, command := range [][]string{
			{python, "-m", "coverage", "run", mode, "--include", "shapes.py", "shapes.py"}, {python, "-m", "coverage", "json"},
			{filepath.Join(binDir, "scan-index"), "--with-coverage", ".coverage"},
		} {
			c := exec.Command(command[0], command[1:]...)
			c.Dir = root
			output(t, c)
		}
		type regions map[string]struct {
			Executed []int `json:"executed_lines"`
			Missing  []int `json:"missing_lines"`
		}
		var report struct {
			Files map[string]struct{ Functions, Classes regions }
		}
		data, err := os.ReadFile(filepath.Join(root, "coverage.json"))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &report))
		want := map[string][]int{}
		for _, list := range []regions{report.Files["shapes.py"].Functions, report.Files["shapes.py"].Classes} {
			for name, region := range list {
				want[name] = append([]int{len(region.Executed)}, region.Missing...)
			}
		}
		delete(want, "")
		var got map[string][]int
		answer := ask(t, root, "coverage", "shapes", "--jq", ".symbols | map({(.qualified_name): ([.covered_statements] + .missing_lines)}) | add")
		require.NoError(t, json.Unmarshal([]byte(answer), &got))
		assert.Greater(t, len(want), 10)
		assert.Equal(t, want, got, mode)
	}
}

// TestAffectedTestsRecipe runs the manual's recipe with the real pytest.
func TestAffectedTestsRecipe(t *testing.T) {
	python, err := exec.LookPath(testenv.Python(t, "pytest"))
	require.NoError(t, err)
	page, err := os.ReadFile("../docs/tests.md")
	require.NoError(t, err)
	recipe := `pytest() { "$PYTHON" -B -m pytest -q -p no:cacheprovider "$@"; }` + "\n" + regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(string(page))[1]
	root := shop(t)
	t.Setenv("PYTHON", python)
	testenv.Git(t, root, "update-ref", "refs/remotes/origin/main", "HEAD")
	commit := func(files map[string]string) string {
		testenv.Write(t, root, files)
		testenv.Git(t, root, "add", ".")
		testenv.Git(t, root, "commit", "-m", "more")
		return shell(t, root, recipe)
	}
	assert.Empty(t, strings.TrimSpace(commit(map[string]string{"shop/spare.py": "def spare(): pass\n"})))
	assert.Contains(t, commit(map[string]string{"tests/odd/[x]/test_$a 'b'.py": "def test_a(): pass\n"}), "1 passed")
	assert.Contains(t, commit(map[string]string{"prices.csv": ""}), "3 passed")
}
