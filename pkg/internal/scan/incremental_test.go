package scan_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

var (
	anyFolder = rapid.SampledFrom([]string{"", "p/", "p/q/", "src/p/", "tests/", "lib/q/"})
	anyModule = rapid.Custom(func(t *rapid.T) string {
		return anyFolder.Draw(t, "folder") + rapid.SampledFrom([]string{"__init__.py", "a.py", "b.py", "a.pyi"}).Draw(t, "name")
	})
	anySource = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"import a", "import b", "import p.a", "import q.b as m\nm.f()", "from . import a", "from .a import f", "from .b import *", "from p import *",
		"from ..a import C", "from p import f as g", "def f(): pass", "def g():\n    import p.b", "class C:\n    def m(self): self.x = 1",
		"__all__ = ['f']", "__import__('p.' + name)", "def broken(:", "",
		"f()", "class D(C):\n    def m(self): super().m(); f(self)", "def f(x): return x.m()", "g(C()).m()", "v = C()\nv.x", "def h(o, n): getattr(o, 'm' + n)",
	}), 0, 6), func(lines []string) string { return strings.Join(lines, "\n") + "\n" })
	anyConfig = rapid.SampledFrom([][2]string{
		{"pyproject.toml", "[tool.codemap]\nsrc_roots = ['lib']\n"}, {"pyproject.toml", "[tool.codemap]\nexclude = ['q']\n"},
		{"pyproject.toml", "[project.scripts]\nx = 'p.a:f'\n"}, {"lib/pyproject.toml", "[project]\nname = 'q'\n"},
		{".gitignore", "a.py\n"}, {".gitignore", "b.py\n"}, {".codemapignore", "tests\n"},
	})
)

// comparableIndex returns an index without what says when and where it was written.
func comparableIndex(t require.TestingT, path string) map[string]any {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var document map[string]any
	require.NoError(t, json.Unmarshal(data, &document))
	header := document["contents"].(map[string]any)["header"].(map[string]any)
	for _, key := range []string{"scanned_at", "origin", "overlay"} {
		delete(header, key)
	}
	document["contents"] = header
	for _, key := range []string{"snapshot", "snapshot_table", "stamps", "stamps_table", "contents_at"} {
		delete(document, key)
	}
	return document
}

func TestIncrementalEqualsCold(t *testing.T) {
	testenv.Isolate(t)
	scratch, ctx := t.TempDir(), t.Context()
	testenv.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(scratch, "project")
		require.NoError(t, err)
		tree, err := workspace.Open(root)
		require.NoError(t, err)
		defer tree.Close()
		update := func(incremental bool) map[string]any {
			report, err := scan.Update(ctx, scan.Options{Tree: tree, Incremental: incremental})
			require.NoError(t, err)
			return comparableIndex(t, report.Path)
		}
		for range rapid.IntRange(1, 8).Draw(t, "rounds") {
			for range rapid.IntRange(1, 4).Draw(t, "changes") {
				change(t, root)
			}
			update(true)
		}

		// An overlay must give what writing its files gives.
		path, text, out := anyModule.Draw(t, "overlaid"), anySource.Draw(t, "text"), filepath.Join(scratch, "overlay.json")
		require.NoError(t, scan.WriteFile(out, func(file io.Writer) error {
			_, err := scan.Overlaid(ctx, scan.Options{Tree: tree}, workspace.Overlay{path: []byte(text)}, file)
			return err
		}))
		testenv.Write(t, root, map[string]string{path: text})

		incremental := update(true)
		require.NoError(t, os.RemoveAll(filepath.Join(root, ".cache")))
		require.Equal(t, update(false), incremental)
		require.Equal(t, incremental, comparableIndex(t, out))
	})
}

// change makes one edit, addition, deletion or move. One that finds no file to work on does nothing.
func change(t *rapid.T, root string) {
	module := anyModule.Draw(t, "module")
	path := filepath.Join(root, module)
	switch rapid.IntRange(0, 8).Draw(t, "change") {
	case 0:
		_ = os.Remove(path)
	case 1:
		_ = os.Rename(path, filepath.Join(root, anyModule.Draw(t, "to")))
	case 2:
		_ = os.Rename(filepath.Join(root, "p"), filepath.Join(root, "lib"))
	case 3:
		config := anyConfig.Draw(t, "config")
		testenv.Write(t, root, map[string]string{config[0]: config[1]})
	case 4: // keeps size and modification time
		if before, err := os.Stat(path); err == nil {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			testenv.Write(t, root, map[string]string{module: strings.NewReplacer(" a", " b", " b", " a").Replace(string(data))})
			require.NoError(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
		}
	default:
		testenv.Write(t, root, map[string]string{module: anySource.Draw(t, "source")})
	}
}

func TestAFileThatIsAwayDuringAScanIsSeenToReturn(t *testing.T) {
	testenv.Isolate(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the larger file is read first
	root, away := t.TempDir(), filepath.Join(t.TempDir(), "away.py")
	testenv.Write(t, root, map[string]string{"larger.py": "import os, sys\n", "p/small.py": "import os\n"})
	tree, err := workspace.Open(root)
	require.NoError(t, err)
	defer tree.Close()
	small := filepath.Join(root, "p/small.py")
	report, err := scan.Update(t.Context(), scan.Options{Tree: tree, Progress: func(int) { _ = os.Rename(small, away) }})
	require.NoError(t, err)
	require.Equal(t, 1, report.Modules)

	require.NoError(t, os.Rename(away, small))
	report, err = scan.Update(t.Context(), scan.Options{Tree: tree, Incremental: true})
	require.NoError(t, err)
	require.Equal(t, 2, report.Modules)
}
