package tests

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// TestRefsAccountsForEveryHit holds refs to a plain word search: each line that has the name is listed, or its hits are counted as ruled out.
// Only the lines that are marked as provably something else may be ruled out.
func TestRefsAccountsForEveryHit(t *testing.T) {
	const other = "  # other"
	snippets := map[string][]string{
		"a.py": {
			"Cart().save()", "unknown.save()", "library.thing.save", "library.call(save=1)", "library.call(\n    save=1,\n)", `print("save")`,
			`getattr(unknown, "save")`, `"""We save it."""`, "# save", `f"{unknown.save}"`, "text = '''\nsave\n'''", `x = {"save": 1}`, `"é save é"`,
			"Draft().save()" + other, "def f(save): pass" + other, "for save in []: pass" + other, "saved = 1",
		},
		"page.html":      {"{{ cart.save }}", "<p>save</p>", "{# save #}", "{% if save %}{% endif %}", "{{ x|save }}", `<a onclick="save()">`},
		"conf/deep.yaml": {"hook: lib.Cart.save", "save: true", "# save", "other: lib.Draft.save" + other},
		"fast.pyx":       {"cart.save()", "save = 1", "'save'"},
		"README.md":      {"Call `save`.", "autosave"},
		"web/app.js":     {"save();", "// save"},
		"bin/run":        {"Cart().save()", "print('save')"},
	}
	heads := map[string]string{"a.py": "import library\nfrom lib import Cart, Draft\n", "bin/run": "#!/usr/bin/python\nfrom lib import Cart\n"}
	word := regexp.MustCompile(`\bsave\b`)
	testenv.Isolate(t)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		files := map[string]string{"lib.py": "class Cart:\n    def save(self): pass\nclass Draft:\n    def save(self): pass" + other + "\n"}
		for _, name := range []string{"a.py", "page.html", "conf/deep.yaml", "fast.pyx", "README.md", "web/app.js", "bin/run"} {
			text := heads[name]
			for range random.IntN(3 * len(snippets[name])) {
				text += snippets[name][random.IntN(len(snippets[name]))] + "\n"
			}
			files[name] = strings.ReplaceAll(text, "\n", []string{"\n", "\r\n"}[random.IntN(2)])
		}
		root := t.TempDir()
		testenv.Write(t, root, files)

		type site struct {
			Path string
			Line int
		}
		var answer struct {
			Refs, Possible, Escapes, Mentions []site
			RuledOut                          int `json:"ruled_out"`
		}
		require.NoError(t, json.Unmarshal([]byte(ask(t, root, "refs", "Cart.save", "--limit", "0")), &answer))
		listed := map[site]bool{}
		for _, list := range [][]site{answer.Refs, answer.Possible, answer.Escapes, answer.Mentions} {
			for _, at := range list {
				listed[at] = true
			}
		}
		ruledOut := 0
		for name, text := range files {
			for i, line := range strings.Split(text, "\n") {
				isOther := strings.Contains(line, other)
				if isOther {
					ruledOut++
				}
				require.Equal(t, word.MatchString(line) && !isOther, listed[site{name, i + 1}], fmt.Sprintf("seed %d, %s:%d: %s", seed, name, i+1, line))
			}
		}
		require.Equal(t, ruledOut, answer.RuledOut, "seed %d", seed)
	}
}
