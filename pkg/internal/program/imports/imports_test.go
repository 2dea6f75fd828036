package imports_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/workspace"
)

type files = map[string]string

func resolve(t *testing.T, project files) *imports.Program {
	return imports.Resolve(inputOf(t, project))
}

func inputOf(t testing.TB, project files) imports.Input {
	in, configs := imports.Input{RootName: "repo"}, map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(project)) {
		if text := []byte(project[path]); workspace.IsPython(path) {
			// The facts point into the extractor's buffers, so each file gets its own.
			in.Files = append(in.Files, imports.File{Path: path, Facts: new(extract.Extractor).Extract(text)})
		} else {
			configs[path] = text
		}
	}
	var problems []workspace.Problem
	in.Projects, problems = packaging.Read(configs, nil)
	require.Empty(t, problems)
	return in
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		rule    string
		project files
		want    []string
	}{
		{"src is a root", files{"src/shop/__init__.py": "", "src/shop/cart.py": ""}, []string{"shop", "shop.cart"}},
		{"a folder without __init__.py is a package if imports say so", files{
			"acme/shop/__init__.py": "", "acme/shop/cart.py": "", "run.py": "import acme.shop.cart",
		}, []string{"acme.shop", "acme.shop.cart", "run"}},
		{"an __init__.py that no import goes through is ignored", files{
			"lib/__init__.py": "", "lib/shop/__init__.py": "", "lib/shop/cart.py": "", "run.py": "import shop.cart",
		}, []string{"lib", "run", "shop", "shop.cart"}},
		{"metadata gives a folder another name", files{
			"pyproject.toml": "[tool.setuptools.package-dir]\nshop = 'code'", "code/__init__.py": "", "code/cart.py": "",
		}, []string{"shop", "shop.cart"}},
		{"a build tool's key declares a root", files{
			"pyproject.toml": "[tool.maturin]\npython-source = 'py'", "py/shop.py": "",
		}, []string{"shop"}},
		{"the loser of a clash is named by its path", files{
			"shop/__init__.py": "", "examples/shop/__init__.py": "",
		}, []string{"examples.shop", "shop"}},
		{"a stub beside its module is named by its path", files{"shop.py": "", "shop.pyi": ""}, []string{"shop", "shop.pyi"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			var got []string
			for _, m := range resolve(t, c.project).Modules {
				got = append(got, m.Name)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestBinding(t *testing.T) {
	project := files{
		"shop/__init__.py": "", "shop/cart.py": "", "shop/json.py": "", "shop/pay/__init__.py": "",
		"scripts/util.py": "", "vendor/tiny.py": "",
	}
	for _, c := range []struct {
		rule, file, source string
		want               []string
	}{
		{"absolute", "run.py", "import shop.cart", []string{"shop/cart.py"}},
		{"a submodule loads its package too", "run.py", "from shop import cart", []string{"shop/__init__.py", "shop/cart.py"}},
		{"relative", "shop/pay/card.py", "from ..cart import total", []string{"shop/cart.py"}},
		{"a package's module does not hide the standard library", "shop/api.py", "import json", []string{"stdlib json"}},
		{"a script sees its own folder", "scripts/run.py", "import util", []string{"scripts/util.py"}},
		{"a folder off the path is only possible", "shop/api.py", "import tiny", []string{"third_party tiny, possibly vendor/tiny.py"}},
		{"a missing module of the project dangles", "run.py", "import shop.gone", []string{"dangling shop.gone"}},
		{"by a call", "run.py", "import importlib\nimportlib.import_module('shop.' + 'cart')", []string{"stdlib importlib", "shop/cart.py"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			project := maps.Clone(project)
			project[c.file] = c.source
			var got []string
			for _, edge := range moduleAt(resolve(t, project), c.file).Edges {
				got = append(got, describe(edge))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func moduleAt(p *imports.Program, path string) *imports.Module {
	return p.Modules[slices.IndexFunc(p.Modules, func(m *imports.Module) bool { return m.Path == path })]
}

func describe(edge imports.Edge) string {
	text := string(edge.Group) + " " + edge.Name
	switch {
	case edge.To != nil:
		text = edge.To.Path
	case edge.Dangling:
		text = "dangling " + edge.Name
	}
	for _, m := range edge.Possible {
		text += ", possibly " + m.Path
	}
	return text
}

func TestStarImports(t *testing.T) {
	for _, c := range []struct {
		rule, lib string
		want      []string
	}{
		{"public names", "a = 1\n_b = 2", []string{"a"}},
		{"__all__", "__all__ = ['_b']\na = 1\n_b = 2", []string{"_b"}},
		{"through another star import, in a cycle", "from base import *\na = 1", []string{"a", "c"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			p := resolve(t, files{"run.py": "from lib import *", "lib.py": c.lib, "base.py": "from lib import *\nc = 3"})
			assert.Equal(t, c.want, slices.Sorted(moduleAt(p, "run.py").Starred()))
		})
	}
}

func TestEntities(t *testing.T) {
	want := map[string]string{
		"shop/__init__.py": "pkg", "shop/test/client.py": "pkg", "shop/tests.py": "test", "tests/docs/util.py": "test",
		"docs/examples/demo.py": "docs", "examples/demo.py": "example",
	}
	project, got := files{}, map[string]string{}
	for path := range want {
		project[path] = ""
	}
	for _, m := range resolve(t, project).Modules {
		got[m.Path] = m.Entity
	}
	assert.Equal(t, want, got)
}
