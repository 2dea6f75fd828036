package scan_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

// edited is a project whose index has a delta.
type edited struct {
	*testing.T
	tree *workspace.Tree
	index.Location
	edits int
}

func newEdited(t *testing.T) *edited {
	scan.ResolveWith(t, resolveFewest)
	testenv.Isolate(t)
	root := t.TempDir()
	testenv.Write(t, root, map[string]string{"cart.py": "def total(): pass\n", "shop.py": "import cart\ncart.total()\n"})
	tree, err := workspace.Open(root)
	require.NoError(t, err)
	t.Cleanup(tree.Close)
	e := &edited{T: t, tree: tree, Location: index.Locations(tree.Path)[0]}
	require.Equal(t, index.Full, e.refresh().Mode)
	require.Equal(t, index.Refresh{Mode: index.Incremental, Reason: "user1.py changed", Resolved: 1}, e.editAndRefresh())
	require.FileExists(t, e.DeltaPath())
	return e
}

// refresh does what a query does, and compares the result with a cold scan.
func (e *edited) refresh() index.Refresh {
	got := refreshed(e.Context(), e, scan.Options{Tree: e.tree, Incremental: true, Delta: true})
	scantest.RequireEqual(e, coldScan(e.Context(), e, e.tree, e.TempDir()), got)
	reader := e.OpenOwn()
	defer reader.Close()
	return reader.Header.Refresh
}

func (e *edited) editAndRefresh() index.Refresh {
	e.edits++
	testenv.Write(e, e.tree.Path, map[string]string{fmt.Sprintf("user%d.py", e.edits): "from cart import total\ntotal()\n"})
	return e.refresh()
}

func (e *edited) read(path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(e, err)
	return data
}

func (e *edited) write(path string, data []byte) { require.NoError(e, os.WriteFile(path, data, 0o644)) }

func TestAnExplicitScanFoldsTheDelta(t *testing.T) {
	e := newEdited(t)
	delta := e.read(e.DeltaPath())
	assert.True(t, json.Valid(delta))
	want := scantest.RecordsAt(t, e.IndexPath())
	scantest.RequireEqual(t, want, refreshed(t.Context(), t, scan.Options{Tree: e.tree, Incremental: true}))
	assert.NoFileExists(t, e.DeltaPath())
	assert.Equal(t, index.Incremental, e.editAndRefresh().Mode)

	// A kill can leave the delta of the index that was replaced.
	want = refreshed(t.Context(), t, scan.Options{Tree: e.tree, Incremental: true})
	e.write(e.DeltaPath(), delta)
	scantest.RequireEqual(t, want, scantest.RecordsAt(t, e.IndexPath()))
	assert.Equal(t, index.Incremental, e.editAndRefresh().Mode)
}

func TestALargeDeltaIsFolded(t *testing.T) {
	e := newEdited(t)
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "def f%d(): pass\n", i)
	}
	testenv.Write(t, e.tree.Path, map[string]string{"large.py": text.String()})
	assert.Equal(t, 1, e.refresh().Resolved)
	assert.NoFileExists(t, e.DeltaPath())
}

func TestAKillBetweenTheStateAndTheDeltaCostsNothing(t *testing.T) {
	e := newEdited(t)
	delta := e.read(e.DeltaPath())
	e.editAndRefresh()
	e.write(e.DeltaPath(), delta)
	assert.Equal(t, 2, e.editAndRefresh().Resolved)
	assert.Equal(t, 1, e.editAndRefresh().Resolved)

	require.NoError(t, os.Remove(e.DeltaPath()))
	assert.Equal(t, 4, e.refresh().Resolved)
}

func TestADamagedStateIsNotUsed(t *testing.T) {
	e := newEdited(t)
	path := e.File(index.StateExtension)
	for _, damage := range []func([]byte) []byte{
		func(state []byte) []byte { return state[:len(state)-1] },
		func(state []byte) []byte { return append([]byte{state[0] ^ 1}, state[1:]...) },
	} {
		e.write(path, damage(e.read(path)))
		assert.Contains(t, e.editAndRefresh().Reason, "damaged")
		assert.Equal(t, index.Incremental, e.editAndRefresh().Mode)
	}
}

func TestADamagedDeltaIsNeverReadAsData(t *testing.T) {
	e := newEdited(t)
	intact, want := e.read(e.DeltaPath()), scantest.RecordsAt(t, e.IndexPath())
	for at := 0; at < len(intact); at += 23 {
		damaged := slices.Clone(intact)
		damaged[at] ^= 1
		e.write(e.DeltaPath(), damaged)
		reader, err := e.Open()
		if err == nil {
			if err = reader.Verify(); err == nil { // the damage is between records
				scantest.RequireEqual(t, want, scantest.RecordsOf(t, reader))
			}
			reader.Close()
		}
		if err != nil {
			require.ErrorIs(t, err, index.ErrUnusable)
		}
	}
}

func TestARefreshMendsADamagedDelta(t *testing.T) {
	for _, next := range []func(*edited) index.Refresh{(*edited).refresh, (*edited).editAndRefresh} {
		e := newEdited(t)
		e.write(e.DeltaPath(), []byte(strings.Replace(string(e.read(e.DeltaPath())), `"name":"user1"`, `"name":"wrong"`, 1)))
		assert.Equal(t, index.Full, next(e).Mode)
		assert.NoFileExists(t, e.DeltaPath())
	}
}

func TestAChangedLibraryMeansAFullScan(t *testing.T) {
	e := newEdited(t)
	const site = ".venv/lib/python3.13/site-packages/"
	testenv.Write(t, e.tree.Path, map[string]string{
		".venv/pyvenv.cfg": "version = 3.13.0\n", site + "orm.py": "class Model:\n    def save(self): pass\n",
		"item.py": "import orm\nclass Item(orm.Model):\n    def save(self): pass\n",
	})
	assert.Equal(t, "the environment changed", e.refresh().Reason)
	assert.Equal(t, index.Incremental, e.editAndRefresh().Mode)
	e.write(filepath.Join(e.tree.Path, site, "orm.py"), []byte("class Model: pass\n"))
	assert.Equal(t, "an installed library changed", e.refresh().Reason)
}
