//go:build unix

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// checkInstallation runs the main job with nothing of ours on PATH, so that the binaries must find one another.
func checkInstallation(t *testing.T, bin string) {
	root := manyImporters(t, 2)
	query := exec.Command(filepath.Join(bin, "scan-query"), "rdeps", "base", "--jq", ".imported_by[]")
	query.Dir, query.Env = root, append(os.Environ(), "PATH=")
	assert.Equal(t, "user0\nuser1\n", output(t, query))

	version := strings.TrimPrefix(ask(t, root, "--version"), "scan-query")
	commands, err := os.ReadDir("../cmd")
	require.NoError(t, err)
	for _, c := range commands {
		assert.Equal(t, c.Name()+version, output(t, exec.Command(filepath.Join(bin, c.Name()), "--version")))
	}
}

func TestReleaseRunsOutsideTheCheckout(t *testing.T) {
	out := t.TempDir()
	release := exec.Command("go", "run", "./pkg/release", "-binaries", binDir, "-out", out)
	release.Dir = ".."
	files := lines(output(t, release))
	require.Len(t, files, 2)

	t.Run("archive", func(t *testing.T) {
		output(t, exec.Command("tar", "-xzf", files[0], "-C", out))
		folder := strings.TrimSuffix(files[0], ".tar.gz")
		checkInstallation(t, filepath.Join(folder, "bin"))
		notices, err := os.ReadFile(filepath.Join(folder, "THIRD-PARTY-NOTICES"))
		require.NoError(t, err)
		assert.Contains(t, string(notices), "github.com/itchyny/gojq: LICENSE")
	})
	t.Run("wheel", func(t *testing.T) {
		python, environment := testenv.Python(t, "venv", "ensurepip"), filepath.Join(out, "environment")
		output(t, exec.Command(python, "-I", "-m", "venv", environment))
		testenv.Isolate(t)
		pip := filepath.Join(environment, "bin/pip")
		output(t, exec.Command(pip, "--isolated", "install", "--no-index", "--disable-pip-version-check", files[1]))
		checkInstallation(t, filepath.Join(environment, "bin"))
		output(t, exec.Command(pip, "--isolated", "uninstall", "--yes", "codemap"))
		assert.NoFileExists(t, filepath.Join(environment, "bin/scan-query"))
	})
}
