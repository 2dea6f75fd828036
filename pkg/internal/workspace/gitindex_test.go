package workspace

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/tests/testenv"
)

func TestSplitIndexIsWhatGitLists(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	testenv.Isolate(t)
	for _, version := range []string{"2", "4"} {
		root, files := t.TempDir(), map[string]string{}
		for i := range 400 {
			files[fmt.Sprintf("d%d/m%03d.py", i/150, i)] = ""
		}
		testenv.Write(t, root, files)
		for _, command := range []string{
			"init -q", "config splitIndex.maxPercentChange 100", "config index.version " + version, "add d0 d1", "update-index --split-index",
			"rm -qr --cached d0 d1/m290.py", // a run of whole words, and single bits
			"update-index --skip-worktree d1/m151.py d1/m299.py", "add d2",
		} {
			testenv.Git(t, root, strings.Fields(command)...)
		}
		index := checkout{gitDir: filepath.Join(root, ".git")}.readIndex(20, PythonScope)
		assert.Equal(t, strings.Fields(testenv.Git(t, root, "ls-files")), index.tracked)
		var skipped []string
		for _, entry := range index.special {
			skipped = append(skipped, entry.path)
		}
		assert.Equal(t, []string{"d1/m151.py", "d1/m299.py"}, skipped)
	}
}

func FuzzBitmap(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x41\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		bits, rest := parseBitmap(data, 100)
		assert.Len(t, bits, 100)
		assert.LessOrEqual(t, len(rest), len(data))
	})
}

func FuzzGitTree(f *testing.F) {
	f.Add([]byte("100644 a.py\x00" + strings.Repeat("x", 20) + "40000 ..\x00" + strings.Repeat("x", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, entry := range parseGitTree(data, "top", 20) {
			assert.True(t, filepath.IsLocal(entry.path))
		}
	})
}
