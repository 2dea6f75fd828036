package index_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

var keys = []index.Key{{Key: "a", ID: 1}, {Key: "b\n\"", ID: 2}, {Key: "c", ID: -1, Aliased: []int{1}}}

func smallIndex(t testing.TB) []byte {
	var file bytes.Buffer
	w := index.NewWriter(&file)
	index.Put(w, index.Modules, 0, nil)
	index.Put(w, index.Keys, len(keys), func(i int) index.Key { return keys[i] })
	require.NoError(t, w.Finish(index.Header{Project: "p"}, &workspace.Snapshot{Files: []workspace.Entry{{Path: "a\xff.py"}}}))
	require.True(t, json.Valid(file.Bytes()))
	return file.Bytes()
}

// readBack returns nil only if everything read is what was written.
func readBack(t *testing.T, data []byte) (err error) {
	defer index.Recover(&err)
	r, err := index.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	assert.Equal(t, "p", r.Header.Project)
	assert.Equal(t, "a\xff.py", r.Snapshot.Files[0].Path)
	assert.Empty(t, index.All(r, index.Modules))
	assert.Equal(t, keys, index.All(r, index.Keys))
	assert.Equal(t, keys[1], index.Get(r, index.Keys, index.Seek(r, index.Keys, func(k index.Key) bool { return k.Key >= "b" })))
	return nil
}

func TestDamageIsNeverReadAsData(t *testing.T) {
	intact := smallIndex(t)
	require.NoError(t, readBack(t, intact))
	for i := range intact {
		require.ErrorIs(t, readBack(t, intact[:i]), index.ErrUnusable)
		damaged := slices.Clone(intact)
		damaged[i] ^= 1
		if err := readBack(t, damaged); err != nil {
			require.ErrorIs(t, err, index.ErrUnusable)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(smallIndex(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := readBack(t, data); err != nil {
			require.ErrorIs(t, err, index.ErrUnusable)
		}
	})
}

// FuzzPackedRecords reaches behind the checksums, where FuzzReader does not get.
func FuzzPackedRecords(f *testing.F) {
	var uses index.UseList
	uses.Add(index.Use{Owner: index.SymbolID{Module: 1, Position: 2}, Line: 300, Column: 4})
	f.Add(index.Group{Name: "f", Outside: []string{"os.getcwd"}}.Pack([]index.Target{{Kind: index.ClassTarget}}, &uses))
	f.Add(index.PackUsage([]index.SymbolUsage{{OwnReaches: []index.Reach{{Number: 7}}, Uses: []int{1}, Parents: []index.SymbolID{{}}, Outside: []string{"x"}}}))
	f.Fuzz(func(t *testing.T, record []byte) {
		for _, count := range []func() int{
			func() int { return len(slices.Collect(index.UnpackGroup(record).OwnTargets)) },
			func() int { return len(slices.Collect(index.UnpackGroup(record).Uses)) },
			func() int { return len(index.SplitUsage(record).At(index.ModuleCode).OwnReaches) },
		} {
			var err error
			func() {
				defer index.Recover(&err)
				assert.LessOrEqual(t, count(), len(record))
			}()
			if err != nil {
				require.ErrorIs(t, err, index.ErrUnusable)
			}
		}
	})
}
