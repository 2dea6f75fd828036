package constant

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-python/gpython/py"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// show prints a value much as Python would. "?" is unknown, "a | b" is either, and "module:path" is a Ref.
func show(v Value) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "?"
	case py.String:
		return "'" + strings.NewReplacer(facts.Wildcard, "{?}", facts.ModuleName, "{__name__}", facts.PackageName, "{__package__}").Replace(string(v)) + "'"
	case py.NoneType:
		return "None"
	case Ref:
		return v.Module + ":" + v.Path
	case splice:
		return "*" + show(v.of)
	case choice:
		for _, alternative := range v {
			parts = append(parts, show(alternative))
		}
		return strings.Join(parts, " | ")
	case *py.List:
		for _, item := range v.Items {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case py.StringDict:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, show(py.String(key))+": "+show(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v)
}

func parse(t *testing.T, source string) *syntax.Tree {
	tree := new(syntax.Parser).Parse(source + "\n")
	require.Nil(t, tree.Err)
	return tree
}

// valueOfX returns what a module leaves in its variable x.
func valueOfX(t *testing.T, source string) Value {
	return New(parse(t, source), nil, nil).RunModule(nil).Lookup("x")
}

func TestValues(t *testing.T) {
	for _, test := range []struct{ rule, source, want string }{
		{"strings concatenate", "a = 'p'\nx = a + '.q'", "'p.q'"},
		{"every way to format", "a = 'p'\nx = [f'{a}.q', '%s.q' % a, '{}.q'.format(a), '.'.join([a, 'q'])]", "['p.q', 'p.q', 'p.q', 'p.q']"},
		{"an unknown part is a wildcard", "x = 'plugins.' + name()", "'plugins.{?}'"},
		{"a format spec hides its part", "x = f'v{1:03}'", "'v{?}'"},
		{"the module's name is a placeholder", "x = [__name__ + '.a', __spec__.parent]", "['{__name__}.a', '{__package__}']"},
		{"string methods", "x = ['a.b.c'.rsplit('.', 1), 'A'.lower(), ' a '.strip()]", "[['a.b', 'c'], 'a', 'a']"},
		{"an argument of the wrong type", "x = 'a'.split(1, 'b')", "?"},

		{"a known condition picks a branch", "if 'a' in ['a']: x = 1\nelse: x = 2", "1"},
		{"an unknown condition keeps both", "x = 1\nif flag: x = 2", "1 | 2"},
		{"operations apply to each alternative", "x = ('a' if flag else 'b') + '!'", "'a!' | 'b!'"},
		{"or skips what is false", "x = '' or 'b'", "'b'"},
		{"a loop runs for each item", "x = []\nfor n in 'a', 'b': x.append('m.' + n)", "['m.a', 'm.b']"},
		{"a comprehension filters", "x = [n for n in ['a', '_b'] if not n.startswith('_')]", "['a']"},
		{"unpacking", "_, x = 'a', 'b'", "'b'"},

		{"a possible addition counts", "x = ['a']\nif flag: x += ['b']", "['a', 'b']"},
		{"a possible removal does not", "x = ['a', 'b']\nx.remove('a')\nif flag: x.remove('b')", "['b']"},
		{"a function may add at any time", "x = ['a']\ndef f(): x.append('b')", "['a', 'b']"},
		{"a function may rebind a global", "x = 'a'\ndef f():\n  global x\n  x = 'b'", "'a' | ?"},
		{"an unknown key gives every value", "x = {'a': 1, 'b': 2}[key]", "1 | 2"},
		{"a missing key gives the default", "x = {'a': 1}.get('b', 2)", "2"},
		{"an unknown dictionary adds a wildcard key", "x = {'a': 1, **more}", "{'{?}': ?, 'a': 1}"},

		{"an import is a reference", "from ..p import m\nx = m.attr", "..p:m.attr"},
		{"an imported list is spliced in", "import m\nx = ['a'] + m.__all__", "['a', *m:__all__]"},
		{"the project's functions are not run", "def f(): return 'a'\nx = f()", "?"},
		{"other builtins are not run", "x = [eval('1'), open('f'), __import__('os')]", "[?, ?, ?]"},
		{"a shadowed builtin is not the builtin", "from m import list\nx = list(['a'])", "?"},
	} {
		t.Run(test.rule, func(t *testing.T) { assert.Equal(t, test.want, show(valueOfX(t, test.source))) })
	}
}

func TestContentsOf(t *testing.T) {
	assert.Equal(t, Contents{Strings: []string{"a", "b"}}, ContentsOf(valueOfX(t, "x = ['a'] if flag else {'b': 1}")))
	assert.Equal(t, Contents{Strings: []string{"a"}, Open: true}, ContentsOf(valueOfX(t, "x = ['a', name]")))
	assert.Equal(t, Contents{Spliced: []Ref{{"m", "names"}}}, ContentsOf(valueOfX(t, "import m\nx = [*m.names]")))
}

func TestBudgetBoundsGrowth(t *testing.T) {
	for _, start := range []string{"x = 'ab'\n", "x = ['a']\n"} {
		assert.Less(t, len(show(valueOfX(t, start+strings.Repeat("x = x + x\n", 64)))), 10*statementBudget)
	}
}

func TestCallbackSeesEachPassThroughACall(t *testing.T) {
	tree := parse(t, "def f(arg):\n  for n in NAMES: load(n + arg)\nNAMES = ['a', 'b']")
	var calls []*syntax.Node
	tree.Root.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Call {
			calls = append(calls, n)
		}
		return true
	})
	var seen []string
	New(tree, calls, func(call *syntax.Node, evaluate func(*syntax.Node) Value) Value {
		seen = append(seen, show(evaluate(call.Child(syntax.Args))))
		return nil
	}).RunModule(nil)
	assert.Equal(t, []string{"'a{?}'", "'b{?}'"}, seen)
}
