package workspace

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/tests/testenv"
)

func TestListsWhatGitLists(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	testenv.Isolate(t)
	scratch := t.TempDir()
	folder := rapid.SampledFrom([]string{"", "a/", "b/", "a/b/", "a/b/a/", "a1/", "{a}/"})
	file := rapid.SampledFrom([]string{"a.py", "b.py", "a1.py", "#a.py", "!a.py", "a b.py"})
	glob := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.py", "a.py", "?.py", "[ab].py", "[!a]*", "a*", "a[[:digit:]]*", "{a}", `\#a.py`, `\!a.py`, "a b.py", "**.py"})
	rule := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/", "#"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(glob, 1, 3).Draw(t, "globs"), "/") +
			rapid.SampledFrom([]string{"", "", "/", " ", "\r"}).Draw(t, "end")
	})
	testenv.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(scratch, "")
		require.NoError(t, err)
		testenv.Git(t, root, "init", "-q")
		var paths []string
		for range 12 {
			paths = append(paths, folder.Draw(t, "folder")+file.Draw(t, "file"))
			testenv.Write(t, root, map[string]string{paths[len(paths)-1]: ""})
		}
		for _, dir := range rapid.SliceOfN(folder, 1, 3).Draw(t, "ignoring") {
			testenv.Write(t, root, map[string]string{dir + ".gitignore": strings.Join(rapid.SliceOfN(rule, 1, 4).Draw(t, "rules"), "\n") + "\n"})
		}
		testenv.Git(t, root, "-c", "index.version="+rapid.SampledFrom([]string{"2", "4"}).Draw(t, "version"), "add", "-f", "--", paths[0], paths[1])

		want := strings.Split(testenv.Git(t, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00")
		want = slices.DeleteFunc(want, func(path string) bool { return !IsPython(path) })
		tree, err := Open(root)
		require.NoError(t, err)
		defer tree.Close()
		var got []string
		for _, entry := range tree.List(Config{}, nil, nil).Files {
			got = append(got, entry.Path)
		}
		assert.ElementsMatch(t, want, got)
	})
}

func TestPathPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		matches       bool
	}{
		{"gen", "a/gen", true}, {"gen/", "a/gen", true}, {"gen", "a/generated", false},
		{"a/*.py", "a/b/c.py", true}, {"./a/b", "a/b", true}, {"/a", "b/a", false}, {`a\b`, "a/b", true},
		{"**/gen/*", "gen/x.py", true}, {"v[0-9].py", "v1.py", true}, {"v[!0-9].py", "v1.py", false},
		{"[", "[", true}, {"[z-a]", "b", false}, {"é?.py", "éx.py", true},
	} {
		name := c.path[strings.LastIndexByte(c.path, '/')+1:]
		assert.Equal(t, c.matches, matchesAny([]pathPattern{newPathPattern(c.pattern)}, c.path, name), "%q on %q", c.pattern, c.path)
	}
}

func TestRecentStampProvesNothing(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, root, map[string]string{"a.py": "new"})
	tree, err := Open(root)
	require.NoError(t, err)
	defer tree.Close()
	// As if the file had been written again within the tick in which it was read.
	entry := Entry{Path: "a.py", Stamp: StampOf(tree.Abs("a.py")), Hash: HashOf([]byte("old"))}
	assert.Equal(t, []string{"a.py"}, tree.Compare(&Snapshot{Started: entry.Stamp.ChangeTime + 1, Files: []Entry{entry}}).Changed)
	assert.Empty(t, tree.Compare(&Snapshot{Started: entry.Stamp.ChangeTime + 10e9, Files: []Entry{entry}}).Changed)
}

func FuzzGitIndex(f *testing.F) {
	for _, version := range []string{"\x02", "\x04"} {
		f.Add([]byte("DIRC\x00\x00\x00" + version + "\x00\x00\x00\x01" + strings.Repeat("\x00", 62) + "\x00a.py\x00\x00\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		count := 0
		parseGitIndex(data, 20, func(rawEntry) { count++ })
		assert.LessOrEqual(t, count, len(data)/62)
	})
}
