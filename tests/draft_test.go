package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"codemap/tests/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// draftProject writes a project that is large enough for a draft, and returns its root and its cache.
func draftProject(t *testing.T) (root, cache string) {
	root = filepath.Join(t.TempDir(), "p")
	testenv.Write(t, root, map[string]string{
		"pyproject.toml":   "[project]\nname = 'shop'\n[project.scripts]\nshop = 'shop.cli:main'\n",
		"shop/__init__.py": "from shop.cart import Cart\n",
		"shop/cart.py":     "from shop import money\nclass Cart:\n    def total(self): return money.rounded(1)\n",
		"shop/money.py":    "import os\ndef rounded(x):\n    from shop import cart\n    return x\n",
		"shop/cli.py":      "import importlib\nfrom shop import Cart\ndef load(name): importlib.import_module(name)\ndef main(): load('hooks')\n",
		"shop/hooks.py":    "def broken(:\n",
		"shop/large.py":    strings.Repeat("print(int, str, set, len)\n", 12_000),
	})
	return root, filepath.Join(root, ".cache", "codemap")
}

// whereFrom matches what an answer says of the file that it was read from, and of the scan before it.
var whereFrom = regexp.MustCompile(`"healed": ?\d+|p\.(draft|json)`)

func answerTo(root, question string) string {
	c := scanQuery(root, strings.Fields(question)...)
	out, _ := c.CombinedOutput()
	return whereFrom.ReplaceAllString(string(out), "") + c.ProcessState.String()
}

func TestAFirstQuestionGetsTheAnswerOfTheIndex(t *testing.T) {
	t.Parallel()
	indexed, _ := draftProject(t)
	output(t, command(indexed, "scan-index"))
	root, cache := draftProject(t)
	for question, waits := range map[string]bool{
		"rdeps shop.cart": false, "rdeps shop.money --depth 0 --details": false, "rdeps os": false,
		"deps shop.cli --details": false, "import-types shop.money": false, "path shop.cli shop.money": false, "cycles --kind load,lazy": false,
		"graph shop": false, "central": false, "coupled": false, "list": false, "packages": false, "search rounded": false,
		"find total": false, "find-symbol ^Cart": false, "symbol total": false, "symbols shop.cart": false, "outline shop.cart": false, "show Cart.total": false,

		"rdeps shop.cli": true, "rdeps shop.missing": true, "rdeps shop.hooks": true, "rdeps shop.cart --through-reexports": true,
		"symbol shop::Cart": true, "show shop.Cart.total": true, "fn-rdeps rounded": true,
	} {
		require.NoError(t, os.RemoveAll(cache))
		for _, format := range []string{" --format json", " --format text", " --format jsonl"} {
			want := strings.ReplaceAll(answerTo(indexed, question+format), indexed, root)
			assert.Equal(t, want, answerTo(root, question+format), question+format)
		}
		_, err := os.Stat(filepath.Join(cache, "p.json"))
		assert.Equal(t, waits, err == nil, question)
	}
}

func TestADraftIsNeverStaleAndGivesWayToTheIndex(t *testing.T) {
	t.Parallel()
	root, cache := draftProject(t)
	assert.NotContains(t, ask(t, root, "rdeps", "shop.money"), "shop.added")
	testenv.Write(t, root, map[string]string{"shop/added.py": "import shop.money\n"})
	assert.Contains(t, ask(t, root, "rdeps", "shop.money", "--no-heal"), `"stale": true`)
	assert.Contains(t, answerTo(root, "rdeps shop.cli --no-heal"), "index not found")
	assert.Contains(t, ask(t, root, "rdeps", "shop.money"), "shop.added")
	assert.Contains(t, ask(t, root, "status"), "a draft")
	assert.NoFileExists(t, filepath.Join(cache, "p.json"))

	require.NoError(t, os.Truncate(filepath.Join(cache, "p.draft"), 100))
	assert.Contains(t, ask(t, root, "rdeps", "shop.money"), "shop.added")

	assert.Contains(t, ask(t, root, "fn-rdeps", "rounded"), "Cart.total")
	assert.NoFileExists(t, filepath.Join(cache, "p.draft"))
	testenv.Write(t, root, map[string]string{"shop/added.py": ""})
	assert.NotContains(t, ask(t, root, "rdeps", "shop.money"), "shop.added")
	assert.NoFileExists(t, filepath.Join(cache, "p.draft"))
}
