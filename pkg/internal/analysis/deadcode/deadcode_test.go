package deadcode_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/view"
)

type files = map[string]string

func open(t *testing.T, project files) *view.View {
	tree, _ := scantest.Scan(t, project)
	v := view.New(t.Context(), view.Options{Root: tree.Path, NoHeal: true})
	t.Cleanup(v.Close)
	require.NoError(t, v.Open())
	return v
}

func nameOf(v *view.View, id index.SymbolID) string {
	if id.Position == index.ModuleCode {
		return v.Summary(id.Module).Name
	}
	return v.QName(id)
}

const guard = "if __name__ == '__main__':\n  main()\n"

func TestDead(t *testing.T) {
	for _, c := range []struct {
		rule    string
		project files
		want    []string
	}{
		{"functions that only call each other are dead", files{
			"_app.py": "def main(): used()\ndef used(): ...\ndef ping(): pong()\ndef pong(): ping()\n" + guard,
		}, []string{"_app::ping", "_app::pong"}},

		{"a public name may have users elsewhere", files{
			"shop/__init__.py": "def pay(): _charge()\ndef _charge(): ...\ndef _unused(): ...\n",
		}, []string{"shop::pay (public)", "shop::_charge (public)", "shop::_unused", "shop (public)"}},

		{"an import alone is no use", files{
			"_app.py": "from _lib import f\ndef main(): ...\n" + guard,
			"_lib.py": "def f(): ...\n",
		}, []string{"_lib::f"}},

		{"entry points, __all__ and tests are roots", files{
			"pyproject.toml": "[project]\nname = 'shop'\nscripts = {shop = '_cli:main'}\n",
			"_cli.py":        "def main(): ...\n",
			"_lib.py":        "__all__ = ['listed']\ndef listed(): ...\ndef tested(): ...\ndef unused(): ...\n",
			"test_a.py":      "import _lib\ndef test_it(): _lib.tested()\n",
		}, []string{"_lib::unused"}},

		{"a possible target is alive only in a module that is loaded", files{
			"_app.py":    "import _loaded\ndef main(x=None): x.y.label()\n" + guard,
			"_loaded.py": "class Book:\n  def label(self): ...\nBook()\n",
			"_other.py":  "class Film:\n  def label(self): ...\n",
		}, []string{"_other::Film", "_other::Film.label", "_other"}},

		{"special methods and a library's overrides live with their class", files{
			"_app.py": "import threading\nclass Job(threading.Thread):\n  def __len__(self): ...\n  def run(self): ...\n  def unused(self): ...\n" +
				"def main(): Job()\n" + guard,
		}, []string{"_app::Job.unused"}},

		{"an unknown decorator may register, and a plain one does not", files{
			"_app.py": "import functools, lib\n@lib.on('start')\ndef handler(): ...\n@functools.cache\ndef cached(): ...\ndef main(): ...\n" + guard,
		}, []string{"_app::cached"}},

		{"Django finds its files and names", files{
			"_shop/__init__.py": "",
			"_shop/apps.py":     "import django\nclass Config: ...\ndef helper(): ...\n",
			"_shop/settings.py": "DEBUG = True\nlocal = 1\n",
		}, []string{"_shop.apps::helper", "_shop.settings::local"}},

		{"Django's conventions need Django", files{
			"_shop/__init__.py": "",
			"_shop/apps.py":     "class Config: ...\n",
		}, []string{"_shop", "_shop.apps::Config", "_shop.apps"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			v := open(t, c.project)
			var got []string
			for _, dead := range analysis.LiveGraph(v).Dead() {
				name := nameOf(v, dead.ID)
				if dead.PossiblyPublic {
					name += " (public)"
				}
				got = append(got, name)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestWhyPrefersAnEntryPointToATest(t *testing.T) {
	v := open(t, files{
		"app.py":    "def pay(): ...\ndef main(): pay()\n" + guard,
		"test_a.py": "import app\ndef test_it(): app.pay()\n",
	})
	pay := index.SymbolID{Module: 0, Position: 0}
	root, chain, _ := analysis.LiveGraph(v).Why(pay)

	var names []string
	for _, step := range chain {
		names = append(names, nameOf(v, step.ID))
	}
	assert.Equal(t, "it has a main guard", root.Reason)
	assert.Equal(t, []string{"app", "app::main", "app::pay"}, names)
}
