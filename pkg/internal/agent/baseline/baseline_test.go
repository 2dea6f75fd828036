package baseline

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func newStore(t testing.TB, files map[string]string) Store {
	t.Setenv(index.DirVariable, "")
	tree, err := workspace.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(tree.Close)
	testenv.Write(t, tree.Path, files)
	return Of(tree)
}

func take(t testing.TB, s Store) string {
	name, err := s.Take(t.Context())
	require.NoError(t, err)
	return name
}

func TestEarlierHasOnlyPythonThatChanged(t *testing.T) {
	s := newStore(t, map[string]string{"a.py": "a = 1\n", "b.py": "b = 1\n", "empty.py": "", "same.py": "c = 1\n", "run": "#!/usr/bin/python\n", "notes": "x"})
	name := take(t, s)
	assert.Equal(t, name, take(t, s))
	testenv.Write(t, s.tree.Path, map[string]string{"a.py": "a = 2\n", "empty.py": "e = 1\n", "same.py": "c = 1\n", "run": "", "notes": "y", "more": "z", "new/c.py": ""})
	require.NoError(t, os.Remove(s.tree.Abs("b.py")))
	want := workspace.Overlay{"a.py": []byte("a = 1\n"), "b.py": []byte("b = 1\n"), "empty.py": {}, "run": []byte("#!/usr/bin/python\n"), "new/c.py": nil}
	assert.Equal(t, want, s.Earlier(name, 10))
	assert.Empty(t, s.Earlier(name, 2))
	assert.Empty(t, s.Earlier(take(t, s), 10))
	assert.Equal(t, want, s.Earlier(name, 10), "a newer baseline leaves it intact")
}

func TestStoreIsBoundedAndHoldsNoPlainText(t *testing.T) {
	s, filler := newStore(t, nil), strings.Repeat("# filler\n", 100_000)
	for i := range 30 {
		testenv.Write(t, s.tree.Path, map[string]string{"a.py": fmt.Sprint(filler, i)})
		name := take(t, s)
		testenv.Write(t, s.tree.Path, map[string]string{"a.py": ""})
		require.True(t, fmt.Sprint(filler, i) == string(s.Earlier(name, 1)["a.py"]), i)
	}
	packed, err := s.folder.Read(packFile)
	require.NoError(t, err)
	assert.Less(t, len(packed), 10<<20)
	assert.False(t, strings.Contains(string(packed), "filler"))
	assert.Len(t, s.folder.Entries(), mostListings+2)
}

func TestListingThatWasCutShortIsNotTriedAtOnceAgain(t *testing.T) {
	s := newStore(t, map[string]string{"a.py": ""})
	assert.NotEmpty(t, take(t, s))
	require.NoError(t, s.folder.Write(unfinishedFile, nil))
	assert.Empty(t, take(t, s))
}

// A damaged pack may lose a text, but never gives a wrong one, and takes new ones.
func FuzzPack(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte("0123456789abcdef\x02\x00\x00\x00abcd"))
	f.Add([]byte("0123456789abcdef\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, damaged []byte) {
		s := newStore(t, map[string]string{"a.py": "a = 1\n"})
		name := take(t, s)
		require.NoError(t, s.folder.Write(packFile, damaged))
		testenv.Write(t, s.tree.Path, map[string]string{"a.py": "a = 2\n"})
		assert.Empty(t, s.Earlier(name, 1))
		name = take(t, s)
		testenv.Write(t, s.tree.Path, map[string]string{"a.py": "a = 3\n"})
		assert.Equal(t, "a = 2\n", string(s.Earlier(name, 1)["a.py"]))
	})
}
