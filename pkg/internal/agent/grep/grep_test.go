package grep

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

const calls = "a.total(1)\nsubtotal(2)\ntotal (3)\nTotal(4)\n\ttotal(\ntotal\nx total() total(y)\n"

func project(t *testing.T) *workspace.Tree {
	testenv.Isolate(t)
	t.Setenv("RIPGREP_CONFIG_PATH", "")
	root, files := t.TempDir(), map[string]string{".gitignore": "build/\n*.gen.py\n!.shown\n", "p/.gitignore": "local.txt\n"}
	for name := range strings.FieldsSeq("a.py a.pyi notes.md x.gen.py .hidden.py .shown .venv/v.py build/b.py p/c.py p/local.txt") {
		files[name] = calls
	}
	testenv.Write(t, root, files)
	testenv.Git(t, root, "init")
	testenv.Git(t, root, "add", "--force", "a.py", "build/b.py", "p/c.py")
	tree, err := workspace.Open(root)
	require.NoError(t, err)
	t.Cleanup(tree.Close)
	return tree
}

// run returns the hits of a command line as path:line, and whether it could be reproduced.
func run(ctx context.Context, tree *workspace.Tree, line string) (hits []string, ok bool) {
	search, _ := shell.Calls(line)[0].Search()
	job := Job{Search: search, Pattern: search.Regexp(), Word: "total", Scope: search.Paths}
	var lock sync.Mutex
	ok = job.Pattern != nil && All(ctx, tree, job, func(hit Hit) bool {
		lock.Lock()
		defer lock.Unlock()
		hits = append(hits, fmt.Sprintf("%s:%d", hit.Path, hit.Line))
		return true
	})
	return hits, ok
}

func TestHitsAreThoseOfTheRealProgram(t *testing.T) {
	tree := project(t)
	for _, line := range []string{
		`grep -rn 'total(' .`, `grep -rnF '.total(' .`, `grep -rnE '\btotal\s*\(' p build`, `grep -rnw 'total(' .`, `grep -rn '\<total *(' .`,
		`grep -rn '^[[:space:]]*total(\|\.total(' .`, `grep -rn -e 'total (' -e 'total[(]$' .`, `grep -rn --include=*.py --exclude-dir=.venv --exclude-dir='bu*' 'total(' .`,
		`grep -rn '\(a\|x\).total(' .`, `grep -rnE '(a|x).total\(' .`, `grep -rn 'x \+total(' .`, `grep -rn 'a|total(' .`,
		`git grep -n 'total(' .`, `git grep -nE 'total ?\(' p`,
		`rg -n 'total\(' .`, `rg -nS '\btotal\(' .`, `rg -nS 'x total\(' p`, `rg -n -g '*.py' 'total\(' .`, `rg -n -t py 'total\(' .`, `rg -nF 'total(' build .venv`, `rg -nw '(?:x|a).total\(' .`,
	} {
		t.Run(line, func(t *testing.T) {
			words := shell.Calls(line)[0].Words
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			command := exec.Command(words[0], words[1:]...)
			command.Dir = tree.Path
			out, _ := command.Output()
			var want []string
			for record := range strings.Lines(string(out)) {
				fields := strings.SplitN(strings.TrimPrefix(filepath.ToSlash(record), "./"), ":", 3)
				want = append(want, fields[0]+":"+fields[1])
			}
			hits, ok := run(t.Context(), tree, line)
			assert.True(t, ok)
			assert.ElementsMatch(t, want, hits)
		})
	}
}

func TestWhatCannotBeReproducedIsGivenUp(t *testing.T) {
	tree := project(t)
	givesUp := func(ctx context.Context, line string) {
		t.Helper()
		_, ok := run(ctx, tree, line)
		assert.False(t, ok, line)
	}
	for _, line := range []string{`rg 'total(' .`, `grep -r 'total\(' .`, `grep -r '\total(' .`, `grep -r 'a^total(' .`, `rg '\<total\(' .`, `grep -rE '*total\(' .`, `rg '\bétotal\(' .`} {
		givesUp(t.Context(), line)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	givesUp(ended, `grep -r 'total(' .`)

	testenv.Git(t, tree.Path, "config", "grep.patternType", "perl")
	givesUp(t.Context(), `git grep 'total(' .`)
	if os.Symlink("p", tree.Abs("link")) == nil {
		givesUp(t.Context(), `grep -R 'total(' .`)
	}
	t.Setenv("RIPGREP_CONFIG_PATH", "rc")
	givesUp(t.Context(), `rg 'total\(' .`)
	t.Setenv("RIPGREP_CONFIG_PATH", "")
	testenv.Write(t, tree.Path, map[string]string{".ignore": "!local.txt\n"})
	givesUp(t.Context(), `rg 'total\(' .`)
	givesUp(t.Context(), `rg 'total\(' p`)
}
