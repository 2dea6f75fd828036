package imports_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHashes(t *testing.T) {
	before := files{
		"shop/__init__.py": "",
		"shop/cart.py":     "from shop import tax\nfrom shop.prices import *\nimport helper\n",
		"shop/prices.py":   "def net(): pass\n",
		"scripts/run.py":   "import subprocess\nsubprocess.run(['python', 'tool.py'])\n",
	}
	old := resolve(t, before)
	oldLinks := map[string]uint64{}
	for _, m := range old.Modules {
		oldLinks[m.Path] = m.LinkHash()
	}
	for _, c := range []struct {
		change   string
		edit     files
		relinked []string
		layout   bool
	}{
		{"lines move", files{"shop/cart.py": "\n\n" + before["shop/cart.py"]}, nil, false},
		{"a star import brings another name", files{"shop/prices.py": "def gross(): pass\n"}, nil, false},
		{"a package that nothing imports", files{"shop/api/__init__.py": "", "shop/api/views.py": "from . import x"}, nil, false},
		{"an import finds its module", files{"shop/tax.py": ""}, []string{"shop/cart.py"}, false},
		{"an import gains a possible module", files{"scripts/helper.py": ""}, []string{"shop/cart.py"}, false},
		{"a package gains a missing name", files{"shop/__init__.py": "tax = 1"}, []string{"shop/cart.py"}, false},
		{"a subprocess finds its script", files{"tool.py": ""}, []string{"scripts/run.py"}, false},
		{"a stub", files{"shop/prices.pyi": ""}, []string{"shop/prices.py"}, false},
		{"__all__", files{"shop/prices.py": "__all__ = []"}, []string{"shop/prices.py"}, false},
		{"a new root", files{"pytest.ini": "[pytest]\npythonpath = scripts"}, []string{"scripts/run.py"}, true},
		{"a requirement", files{"pyproject.toml": "[project]\nname = 'shop'\ndependencies = ['helper']"}, nil, true},
		{"a change to __path__", files{"shop/prices.py": "__path__ = ['elsewhere']"}, nil, true},
	} {
		t.Run(c.change, func(t *testing.T) {
			after := maps.Clone(before)
			maps.Copy(after, c.edit)
			program := resolve(t, after)
			var relinked []string
			for _, m := range program.Modules {
				if hash, existed := oldLinks[m.Path]; existed && hash != m.LinkHash() {
					relinked = append(relinked, m.Path)
				}
			}
			slices.Sort(relinked)
			assert.Equal(t, c.relinked, relinked)
			assert.Equal(t, c.layout, program.LayoutHash() != old.LayoutHash())
		})
	}
}
