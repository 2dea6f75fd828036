//go:build unix

package tests

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestAwkwardFilesMeetTheirFates(t *testing.T) {
	root := filepath.Join(t.TempDir(), "awkward")
	manifest := output(t, exec.Command(testenv.Python(t), "-I", "-B", "measure/awkward_repo.py", root))
	testenv.Isolate(t)
	var fates struct{ Parsed, Degraded []string }
	require.NoError(t, json.Unmarshal([]byte(manifest), &fates))

	assert.ElementsMatch(t, fates.Parsed, lines(ask(t, root, "dump", "modules", "--jq", `select(.status == "ok").path`)))
	assert.ElementsMatch(t, fates.Degraded, lines(ask(t, root, "dump", "modules", "--jq", `select(.status != "ok").path`)))

	// Even the degraded files still give their import and their function.
	probes := slices.DeleteFunc(slices.Concat(fates.Parsed, fates.Degraded), func(path string) bool {
		return path == "pkg/base.py" || filepath.Base(path) == "__init__.py"
	})
	assert.ElementsMatch(t, probes, lines(ask(t, root, "rdeps", "pkg.base", "--details", "--jq", ".edges[].path")))
	assert.ElementsMatch(t, probes, lines(ask(t, root, "symbol", "probe", "--limit", "0", "--jq", `.symbols[] | select(.source | test("^\f?def")).path`)))
}

func TestOversizedFileIsDegraded(t *testing.T) {
	testenv.Isolate(t)
	root := t.TempDir()
	testenv.Write(t, root, map[string]string{"huge.py": "", "a.py": ""})
	require.NoError(t, os.Truncate(filepath.Join(root, "huge.py"), 32<<20+1))
	assert.Equal(t, "larger than the limit of 32 MB\n", ask(t, root, "rdeps", "a", "--jq", ".index.degraded_relevant[].error"))
	assert.Equal(t, "current\n", ask(t, root, "status", "--jq", ".state"))
}

func TestFileNameThatIsNotUTF8(t *testing.T) {
	testenv.Isolate(t)
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "caf\xe9.py"), []byte("def f(): pass\n"), 0o644); err != nil {
		t.Skipf("this file system refuses such names: %v", err)
	}
	assert.Equal(t, "def f(): pass\n", ask(t, root, "symbol", "f", "--jq", ".symbols[].source"))
	assert.Equal(t, "current\n", ask(t, root, "status", "--jq", ".state"))
}

func TestReadOnlyProjectUsesAnotherCache(t *testing.T) {
	// Not t.TempDir: another user must be able to reach it.
	base, err := os.MkdirTemp("", "codemap-readonly")
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = filepath.WalkDir(base, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) })
		assert.NoError(t, os.RemoveAll(base))
	})
	testenv.Write(t, base, map[string]string{"project/a.py": "", "project/locked/b.py": "", "home/keep": "", "tmp/keep": ""})
	for dir, mode := range map[string]fs.FileMode{"": 0o755, "project": 0o555, "project/locked": 0, "home": 0o777, "tmp": 0o777} {
		require.NoError(t, os.Chmod(filepath.Join(base, dir), mode))
	}
	query := func(home, program string) string {
		c := scanQuery(filepath.Join(base, "project"), "list", "--jq", program)
		c.Env = []string{"HOME=" + filepath.Join(base, home), "TMPDIR=" + filepath.Join(base, "tmp")}
		if os.Getuid() == 0 { // root can write anywhere
			const nobody = 65534
			c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return output(t, c)
	}
	assert.Contains(t, query("home", ".index.index_path"), filepath.Join(base, "home"))
	assert.Equal(t, "0\n", query("home", ".index.healed"))
	assert.Contains(t, query("project", ".index.index_path"), filepath.Join(base, "tmp"))
	assert.Equal(t, "unreadable\nlocked\n", query("home", ".index | .completeness_reason, .problems[].path"))
}
