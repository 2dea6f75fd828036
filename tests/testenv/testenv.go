// Package testenv holds what the tests of several packages need from the machine.
package testenv

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Python returns the interpreter named by CODEMAP_TEST_PYTHON, or else python3.
// It skips the test if there is none of version 3.9 or later, or if that lacks one of some modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	name := cmp.Or(os.Getenv("CODEMAP_TEST_PYTHON"), "python3")
	if err := exec.Command(name, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 9))").Run(); err != nil {
		t.Skipf("needs Python 3.9 or later as %s: %v", name, err)
	}
	for _, module := range modules {
		if exec.Command(name, "-I", "-c", "import "+module).Run() != nil {
			t.Skipf("needs %s for %s", module, name)
		}
	}
	return name
}

// EnvironmentVariables are those that decide which Python environment a scan reads.
const EnvironmentVariables = "CODEMAP_ENVIRONMENT VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV"

// Isolate points the home folder, the user's cache and git's settings at an empty folder, and names no Python environment.
func Isolate(t testing.TB) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range strings.Fields(EnvironmentVariables + ` CODEMAP_INDEX_DIR SCAN_NO_AUTOBUILD GIT_CONFIG_GLOBAL GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
		CODEMAP_LOGGING CODEMAP_LOG_DIR CODEMAP_RUNTIME CODEMAP_TELEMETRY_SESSION CODEMAP_TELEMETRY_SOURCE CODE_MAP_HOOK CODE_MAP_HOOK_MIN_LINES
		CLAUDE_CODE_SESSION_ID CSID CLAUDE_CONFIG_DIR CODEX_THREAD_ID CODEX_HOME`) {
		t.Setenv(name, "") // so that the value is restored
		require.NoError(t, os.Unsetenv(name))
	}
}

// Write creates files below root, with the folders that they need.
func Write(t require.TestingT, root string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// Git runs git in dir and returns what it prints.
func Git(t require.TestingT, dir string, args ...string) string {
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	command.Dir = dir
	out, err := command.Output()
	require.NoError(t, err, "git %v", args)
	return string(out)
}

// Check runs a property test with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}

// Read returns each file and folder below root by its path, as its mode and content. It leaves out git's folder and ours.
func Read(root string) map[string]string {
	files := map[string]string{}
	// An fs.FS would not enter a folder whose name is not UTF-8.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, path)
		if name = filepath.ToSlash(name); err != nil || name != "." && slices.Contains([]string{".git", ".cache", ".codemap"}, entry.Name()) {
			return fs.SkipDir
		}
		content, _ := os.ReadFile(filepath.Join(root, name))
		if info, err := entry.Info(); err == nil {
			files[name] = fmt.Sprintf("%v\n%s", info.Mode()&(fs.ModeType|0o700), content)
		}
		return nil
	})
	return files
}

// CheckFew is Check for a property that starts processes, with fewer than the usual 100 cases unless -rapid.checks asks for more.
func CheckFew(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		require.NoError(t, checks.Value.Set(strconv.Itoa(cases)))
		t.Cleanup(func() { _ = checks.Value.Set(checks.DefValue) })
	}
	Check(t, property)
}
