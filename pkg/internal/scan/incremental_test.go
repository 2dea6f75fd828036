package scan_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func TestEditsEqualAColdScan(t *testing.T) { checkEdits(t) }

// If this passes and the test above fails, the fault is in inference, and not in the delta.
func TestEditsEqualAColdScanWithTheFewestModulesResolved(t *testing.T) {
	scan.ResolveWith(t, resolveFewest)
	checkEdits(t)
}

// checkEdits makes random edits. After each round, the refreshed index and an overlay of the edits must equal a cold scan.
func checkEdits(t *testing.T) {
	testenv.Isolate(t)
	scratch, ctx := t.TempDir(), t.Context()
	testenv.Check(t, func(t *rapid.T) {
		folder, err := os.MkdirTemp(scratch, "case")
		require.NoError(t, err)
		p := newProject(t, filepath.Join(folder, "project"))
		tree, err := workspace.Open(p.root)
		require.NoError(t, err)
		defer tree.Close()
		history := []scanned{{refreshed(ctx, t, scan.Options{Tree: tree}), snapshotOf(tree)}}
		for range rapid.IntRange(1, 10).Draw(t, "rounds") {
			overlay := workspace.Overlay{}
			for range rapid.IntRange(1, 2).Draw(t, "edits") {
				for _, path := range p.edit(t) {
					overlay[path] = p.text(path)
				}
			}
			options := scan.Options{Tree: tree, Incremental: true, Delta: rapid.IntRange(0, 7).Draw(t, "fold") < 7}
			asIf := overlaid(ctx, t, options, overlay, filepath.Join(folder, "overlay"))
			expected := tree.Expect(snapshotOf(tree), overlay)
			for path := range overlay {
				p.save(t, path)
			}
			want := coldScan(ctx, t, tree, filepath.Join(folder, "cold"))
			scantest.RequireEqual(t, want, refreshed(ctx, t, options))
			scantest.RequireEqual(t, want, asIf)

			// An earlier index may stand in for an overlay only if it is equal.
			for _, earlier := range history {
				if expected != nil && tree.Matches(earlier.snapshot, expected) {
					scantest.RequireEqual(t, want, earlier.records)
				}
			}
			history = append(history, scanned{want, snapshotOf(tree)})
			require.True(t, expected == nil || tree.Matches(snapshotOf(tree), expected))
		}
	})
}

type scanned struct {
	records  scantest.Records
	snapshot *workspace.Snapshot
}

func snapshotOf(tree *workspace.Tree) *workspace.Snapshot {
	reader := index.Locations(tree.Path)[0].OpenOwn()
	defer reader.Close()
	return reader.Snapshot
}

func refreshed(ctx context.Context, t require.TestingT, options scan.Options) scantest.Records {
	report, err := scan.Update(ctx, options)
	require.NoError(t, err)
	return scantest.RecordsAt(t, report.Path)
}

// coldScan leaves the project's own index alone.
func coldScan(ctx context.Context, t require.TestingT, tree *workspace.Tree, folder string) scantest.Records {
	require.NoError(t, os.Setenv(index.DirVariable, folder))
	defer func() { _ = os.Setenv(index.DirVariable, "") }()
	return refreshed(ctx, t, scan.Options{Tree: tree})
}

func overlaid(ctx context.Context, t require.TestingT, options scan.Options, overlay workspace.Overlay, path string) scantest.Records {
	require.NoError(t, scan.WriteFile(path, func(out io.Writer) error {
		_, err := scan.Overlaid(ctx, options, overlay, out)
		return err
	}))
	file, err := os.Open(path)
	require.NoError(t, err)
	reader, err := index.OpenOverlay(file, options.Tree.Path)
	require.NoError(t, err)
	defer reader.Close()
	return scantest.RecordsOf(t, reader)
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	tree, _ := scantest.Scan(t, map[string]string{"a.py": "", "b.py": "", "main.py": "import a\n"})
	before, err := os.Stat(tree.Abs("main.py"))
	require.NoError(t, err)
	testenv.Write(t, tree.Path, map[string]string{"main.py": "import b\n"})
	require.NoError(t, os.Chtimes(tree.Abs("main.py"), before.ModTime(), before.ModTime()))

	got := refreshed(t.Context(), t, scan.Options{Tree: tree, Incremental: true, Delta: true})
	scantest.RequireEqual(t, coldScan(t.Context(), t, tree, t.TempDir()), got)
}

func TestARenamedFolderIsSeen(t *testing.T) {
	tree, _ := scantest.Scan(t, map[string]string{
		"p/__init__.py": "", "p/a.py": "def f(): pass\n", "p/q/b.py": "from ..a import f\nf()\n",
		"old.py": "from p.a import f\nf()\n", "new.py": "from lib.a import f\nf()\n",
	})
	require.NoError(t, os.Rename(tree.Abs("p"), tree.Abs("lib")))

	got := refreshed(t.Context(), t, scan.Options{Tree: tree, Incremental: true, Delta: true})
	scantest.RequireEqual(t, coldScan(t.Context(), t, tree, t.TempDir()), got)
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
