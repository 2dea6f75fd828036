package scan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func TestADamagedCacheChangesNoIndex(t *testing.T) {
	testenv.Isolate(t)
	scratch, ctx := t.TempDir(), t.Context()
	testenv.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(scratch, "project")
		require.NoError(t, err)
		newProject(t, root)
		tree, err := workspace.Open(root)
		require.NoError(t, err)
		defer tree.Close()
		cold, err := scan.Update(ctx, scan.Options{Tree: tree})
		require.NoError(t, err)
		want, path := scantest.RecordsAt(t, cold.Path), filepath.Join(filepath.Dir(cold.Path), filepath.Base(root)+".facts")

		// The second round meets the cache that the first has mended or added to.
		for range 2 {
			cache, err := os.ReadFile(path)
			require.NoError(t, err)
			if at := rapid.IntRange(0, len(cache)-1).Draw(t, "at"); rapid.Bool().Draw(t, "cut") {
				cache = cache[:at]
			} else {
				cache[at] ^= rapid.ByteMin(1).Draw(t, "flipped")
			}
			require.NoError(t, os.WriteFile(path, cache, 0o644))
			require.NoError(t, os.Remove(cold.Path))
			_, err = scan.Update(ctx, scan.Options{Tree: tree, Incremental: true})
			require.NoError(t, err)
			scantest.RequireEqual(t, want, scantest.RecordsAt(t, cold.Path))
		}
	})
}
