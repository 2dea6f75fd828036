package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// marks holds names by mark ("->", "?" or "!"), and then by "path:line".
type marks map[string]map[string][]string

func (m marks) add(mark, place, name string) {
	if m[mark] == nil {
		m[mark] = map[string][]string{}
	}
	if name = name[strings.LastIndex(name, ":")+1:]; !slices.Contains(m[mark][place], name) {
		m[mark][place] = append(m[mark][place], name)
	}
}

func expectedMarks(t *testing.T, root string) marks {
	expected, comment := marks{}, regexp.MustCompile(`  # ((->|\?|!) .*)`)
	paths, err := fs.Glob(os.DirFS(root), "*.py")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			mark := ""
			for _, word := range strings.Fields(append(comment.FindStringSubmatch(line), "", "")[1]) {
				if word == "->" || word == "?" || word == "!" {
					mark = word
				} else {
					expected.add(mark, fmt.Sprint(path, ":", i+1), word)
				}
			}
		}
	}
	return expected
}

func sorted(names []string) string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), " "), "-")
}

// TestRules checks the comments in testdata/rules, whose README explains them.
func TestRules(t *testing.T) {
	testenv.Isolate(t)
	root := filepath.Join(t.TempDir(), "rules")
	require.NoError(t, os.CopyFS(root, os.DirFS("testdata/rules")))
	expected, got := expectedMarks(t, root), marks{}

	query := scanQuery(root, "fn-rdeps", "-", "--limit", "0", "--jq", `.qname as $q |
		(.called_by[] | .lines[] as $line | ["->", "\(.path):\($line)", $q]),
		(.possible_callers[] | ["?", "\(.path):\(.line)", $q]),
		(.escapes[] | ["!", "\(.path):\(.line)", $q])`)
	query.Stdin = strings.NewReader(ask(t, root, "dump", "symbols", "--jq", `select(.type != "variable" and (.path | endswith(".py"))) | "\(.module)::\(.qualified_name)"`))
	for line := range strings.Lines(output(t, query)) {
		var row [3]string
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		got.add(row[0], row[1], row[2])
	}

	require.Greater(t, len(expected["->"]), 50)
	for place, names := range expected["->"] {
		assert.Equal(t, sorted(names), sorted(got["->"][place]), "resolved at %s", place)
	}
	for place, names := range expected["?"] {
		assert.Equal(t, sorted(names), sorted(got["?"][place]), "possible at %s", place)
	}
	for place, names := range got["?"] {
		assert.NotNil(t, expected["?"][place], "%s is possible for %v", place, names)
	}
	for place, names := range expected["!"] {
		assert.Subset(t, got["!"][place], names, "escapes at %s", place)
	}
}
