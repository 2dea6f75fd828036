package change

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func openTree(t testing.TB) *workspace.Tree {
	tree, err := workspace.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(tree.Close)
	return tree
}

func TestPatchGivesTheOtherSide(t *testing.T) {
	tree := openTree(t)
	testenv.Check(t, func(t *rapid.T) {
		// Distinct lines, so that a diff cannot fit the tree both ways by chance.
		var before, after strings.Builder
		for i, fate := range rapid.SliceOfN(rapid.IntRange(0, 5), 1, 30).Draw(t, "fates") {
			line := strings.Repeat("x", i+1) + " = 1\n"
			if fate != 0 {
				before.WriteString(line)
			}
			if fate != 1 {
				after.WriteString(line)
			}
		}
		if before.String() == after.String() {
			t.Skip()
		}
		patch, err := ParsePatch([]byte(udiff.Unified("a/m.py", "b/m.py", before.String(), after.String())))
		require.NoError(t, err)
		for _, present := range []string{before.String(), after.String()} {
			testenv.Write(t, tree.Path, map[string]string{"m.py": present})
			sides, err := patch.Sides(tree)
			require.NoError(t, err)
			for overlay, want := range map[*workspace.Overlay]string{&sides.Old: before.String(), &sides.New: after.String()} {
				got, err := tree.ReadThrough(*overlay, "m.py", 1<<20, nil)
				require.NoError(t, err)
				assert.Equal(t, want, string(got))
			}
		}
	})
}

func FuzzPatch(f *testing.F) {
	tree := openTree(f)
	testenv.Write(f, tree.Path, map[string]string{"m.py": "a = 1\nb = 2\n"})
	f.Add("--- a/m.py\n+++ b/m.py\n@@ -1,2 +1,2 @@\n a = 1\n-b = 2\n+b = 3\n")
	f.Add("diff --git m.py m.py\ndeleted file mode 100644\n--- m.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a = 1\n-b = 2\n")
	f.Add("diff --git a/m.py b/../n.py\nrename from m.py\nrename to ../n.py\n")
	f.Fuzz(func(t *testing.T, text string) {
		patch, err := ParsePatch([]byte(text))
		if err != nil {
			return
		}
		if sides, err := patch.Sides(tree); err == nil {
			for _, path := range sides.Paths {
				assert.True(t, filepath.IsLocal(path), path)
			}
		}
	})
}

func FuzzCompare(f *testing.F) {
	f.Add("import a\nclass C(a.B):\n    x: int = 1\n    def f(self): return f'{x!r}'\nif __name__ == '__main__':\n    y = C()\n")
	f.Add("try:\n    from . import *\nexcept E:\n    pass\nmatch a:\n    case 1: b, c.d = 2\ndef (")
	f.Fuzz(func(t *testing.T, text string) {
		outline := NewOutline("a.py", []byte(text))
		readable := outline.readable
		assert.Equal(t, !readable, Compare(outline, NewOutline("a.py", []byte(text))).Any)
	})
}
