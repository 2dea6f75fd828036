package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRepeats(t *testing.T) {
	for _, given := range []struct {
		question, target string
		repeats, others  []string
	}{
		{
			Importers, "shop.cart",
			[]string{"import shop.cart", `^\s*(from|import)\s+shop\.cart\b`, `from shop.cart import\|import shop.cart`, "from .cart import", "from shop import cart", "import.*cart", "from shop.cart"},
			[]string{"shop.cart", "from shop.cart import Cart", "import shop", "from shop.* import|import cart", "import (shop|cart)", "import shop.carts", "import cart|TODO"},
		},
		{Importers, "shop/cart/__init__.py", []string{"import shop.cart"}, []string{"import __init__"}},
		{
			Callers, "shop.cart::Cart.total",
			[]string{"total(", `\.total\(`, `\btotal\s*\(`, "Cart.total(", "total[(]"},
			[]string{"total", `def total\(`, `Cart\(|total\(`, `\w+total\(`, "total.*(", "order.total(", "import total"},
		},
	} {
		for i, pattern := range append(given.repeats, given.others...) {
			assert.Equal(t, i < len(given.repeats), Search{Patterns: []string{pattern}}.Repeats(given.question, given.target), pattern)
		}
	}
}

func TestRead(t *testing.T) {
	for line, part := range map[string]string{"cat a": "", "cat -n a": "", "nl -ba a": "", "sed -n '3,$p' a": "sed -n 3,$p", "head -20 a": "head -20", "tail -n +5 a": "tail -n +5"} {
		file, got, ok := Calls(line)[0].Read()
		assert.Equal(t, []any{"a", part, true}, []any{file, got, ok}, line)
	}
	for _, line := range []string{"cat", "cat a b", "sed -i 1d a", "sed -n 1p", "tail -f a", "wc a"} {
		_, _, ok := Calls(line)[0].Read()
		assert.False(t, ok, line)
	}
}

func FuzzCalls(f *testing.F) {
	f.Add(`cd x && grep -rnE -e "a\(" --include=*.py . 2>&1`, "a.b")
	f.Add("find . | xargs git grep -A", "(")
	f.Fuzz(func(t *testing.T, line, target string) {
		for _, call := range Calls(line) {
			search, isSearch := call.Search()
			_, _, isRead := call.Read()
			assert.False(t, isSearch && isRead)
			if pattern := search.Regexp(); pattern != nil && search.Dialect == Fixed && len(search.Patterns) > 0 {
				assert.True(t, pattern.MatchString(search.Patterns[0]))
			}
			assert.False(t, search.Repeats(Importers, target) && search.Repeats(Callers, target))
		}
	})
}
