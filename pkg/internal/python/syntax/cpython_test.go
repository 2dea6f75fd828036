package syntax_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
	"codemap/tests/testenv"
)

// TestTreesEqualCPythons compares every node of every file in the standard
// library, or in the folder CODEMAP_TEST_SOURCES, with the ast module's.
func TestTreesEqualCPythons(t *testing.T) {
	python := testenv.Python(t)
	root := os.Getenv("CODEMAP_TEST_SOURCES")
	if root == "" {
		out, err := exec.Command(python, "-I", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").Output()
		require.NoError(t, err)
		root = strings.TrimSpace(string(out))
	}
	paths := append(pythonFiles(t, root), pythonFiles(t, "testdata")...)

	oracle := exec.Command(python, "-I", "-B", "testdata/dump_ast.py")
	oracle.Stdin, oracle.Stderr = strings.NewReader(strings.Join(paths, "\n")+"\n"), os.Stderr
	stdout, err := oracle.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, oracle.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	exactFStrings := lines.Text() == "EXACT"
	lines.Scan()

	var parser syntax.Parser
	files, nodes := 0, 0
	for _, path := range paths {
		require.Equal(t, "FILE "+path, lines.Text())
		var want []string
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "FILE ") {
			want = append(want, lines.Text())
		}
		if want[0] == "INVALID" {
			continue // perhaps valid in another version of Python
		}
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text, problem := source.Decode(data)
		tree := parser.Parse(text)
		if !assert.Nil(t, problem, path) || !assert.Nil(t, tree.Err, path) {
			continue
		}
		got := describe(tree, exactFStrings)
		for i := range min(len(want), len(got)) {
			if want[i] != got[i] {
				assert.Equal(t, want[i], got[i], path)
				break
			}
		}
		assert.Equal(t, len(want), len(got), "nodes in %s", path)
		files, nodes = files+1, nodes+len(want)
	}
	require.NoError(t, oracle.Wait())
	require.Greater(t, files, 10)
	t.Logf("compared %d nodes in %d of %d files", nodes, files, len(paths))
}

func pythonFiles(t testing.TB, root string) (paths []string) {
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "site-packages":
			return filepath.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(path) == ".py":
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// describe prints a tree as testdata/dump_ast.py does.
func describe(tree *syntax.Tree, exactFStrings bool) (out []string) {
	lines := source.NewLines(tree.Source)
	var visit func(n *syntax.Node)
	visit = func(n *syntax.Node) {
		place := ""
		switch n.Kind {
		case syntax.Module, syntax.Arguments, syntax.Comprehension, syntax.WithItem, syntax.MatchCase:
		default:
			line, column := lines.Position(n.Start)
			endLine, endColumn := lines.Position(n.End)
			place = fmt.Sprintf("%d:%d-%d:%d", line, column, endLine, endColumn)
		}
		out = append(out, n.Field.String()+" "+n.Kind.String()+" "+place+" "+detail(tree, n))
		if n.Kind == syntax.JoinedStr && !exactFStrings {
			return
		}
		var children []*syntax.Node
		for c := n.First; c != nil; c = c.Next {
			if c.Kind != syntax.Ident && c.Kind != syntax.Text {
				children = append(children, c)
			}
		}
		slices.SortStableFunc(children, func(a, b *syntax.Node) int { return cmp.Compare(a.Field.String(), b.Field.String()) })
		for _, child := range children {
			visit(child)
		}
	}
	visit(tree.Root)
	return out
}

var flagWords = map[syntax.Flags]string{syntax.Store: "Store", syntax.Del: "Del", syntax.Lazy: "is_lazy=1", syntax.Async: "is_async=1"}

func detail(tree *syntax.Tree, n *syntax.Node) string {
	var words []string
	switch n.Kind {
	case syntax.Alias, syntax.ImportFrom:
		words = append(words, tree.Path(n), tree.Name(n.Child(syntax.AsName)))
		if n.Kind == syntax.ImportFrom && tree.Level(n) > 0 {
			words = append(words, fmt.Sprint("level=", tree.Level(n)))
		}
	case syntax.Global, syntax.Nonlocal, syntax.MatchClass:
		words = strings.Split(tree.Path(n), ".")
	case syntax.FormattedValue, syntax.Interpolation:
	default:
		words = append(words, tree.Name(n), n.Op.String())
	}
	words = append(words, flagWords[n.Flags])
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
