package imports_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
)

// edgesOf describes the edges of run.py, given its text.
func edgesOf(t *testing.T, project files, source string) (got []string) {
	project = maps.Clone(project)
	project["run.py"] = source
	for _, edge := range moduleAt(resolve(t, project), "run.py").Edges {
		if got = append(got, describe(edge)); edge.Unbuilt {
			got[len(got)-1] += ", unbuilt"
		}
	}
	return got
}

func TestMounts(t *testing.T) {
	const hatch = "[tool.hatch.build.targets.wheel]\n"
	for _, c := range []struct{ metadata, source, want, name string }{
		{hatch + "sources = {'lib/pay' = 'bank'}", "import bank.card", "lib/pay/card.py", "bank.card"},
		{hatch + "sources = {'lib' = ''}", "import pay.card", "lib/pay/card.py", "pay.card"},
		{hatch + "sources = {'lib/' = 'acme/parts'}", "import acme.parts.pay.card", "lib/pay/card.py", "acme.parts.pay.card"},
		{hatch + "sources = {'' = 'acme'}\nonly-include = ['lib']", "import acme.lib.pay.card", "lib/pay/card.py", "acme.lib.pay.card"},
		{hatch + "sources = {'lib/pay' = 'bank'}\n[tool.hatch.build]\nsources = {'lib/pay' = 'other'}", "import bank.card", "lib/pay/card.py", "bank.card"},
		{hatch + "force-include = {'lib/pay' = 'shop/_pay'}", "import shop._pay.card", "lib/pay/card.py", "shop._pay.card"},
		{hatch + "force-include = {'lib/tax.py' = 'shop/vat.py'}", "import shop.vat", "lib/tax.py", "tax"},
		{hatch + "force-include = {'lib' = 'shop'}", "import shop.tax", "lib/tax.py", "tax"},
		{"[tool.poetry]\npackages = [{include = 'pay/**/*.py', from = 'lib', to = 'shop'}]", "import shop.pay.card", "lib/pay/card.py", "shop.pay.card"},
		{"[tool.poetry]\npackages = [{include = 'tax.py', from = 'lib', to = 'acme'}]", "import acme.tax", "lib/tax.py", "acme.tax"},
		{"[tool.scikit-build.wheel.packages]\n'shop/bank' = 'lib/pay'", "import shop.bank.card", "lib/pay/card.py", "shop.bank.card"},
		{"[tool.setuptools.package-dir]\n'shop.bank' = 'lib/pay'", "import shop.bank.card", "lib/pay/card.py", "shop.bank.card"},
	} {
		project := files{"pyproject.toml": c.metadata, "shop/__init__.py": "", "lib/pay/__init__.py": "", "lib/pay/card.py": "", "lib/tax.py": ""}
		assert.Equal(t, []string{c.want}, edgesOf(t, project, c.source), c.metadata)
		assert.Equal(t, c.name, moduleAt(resolve(t, project), c.want).Name, c.metadata)
	}
}

func TestNamesakesInPackages(t *testing.T) {
	project := files{
		"pyproject.toml": "[project]\ndependencies = ['PyYAML']", "lib/__init__.py": "", "lib/ledger.py": "", "lib/json.py": "", "lib/yaml.py": "",
		"lib/redis.py": "import redis", "lib/numpy.py": "from . import ledger", "lib/scipy/__init__.py": "", "lib/scipy/fit.py": "from .. import ledger",
		"old/lib/gone.py": "", "old/lib/__init__.py": "", "lib/either.py": "try: from . import ledger\nexcept ImportError: import ledger",
		"lib/out/__init__.py": "from . import lxml", "lib/out/lxml.py": "", "lib/out/torch.py": "import lib.ledger", "lib/out/loose.py": "",
	}
	for source, want := range map[string]string{
		"import ledger":   "third_party ledger, possibly lib/ledger.py",
		"import lib.gone": "dangling lib.gone, possibly old/lib/gone.py",
		"import either":   "third_party either, possibly lib/either.py",
		"import loose":    "third_party loose, possibly lib/out/loose.py",
		"import lxml":     "third_party lxml",
		"import torch":    "third_party torch",
		"import json":     "stdlib json",
		"import yaml":     "third_party yaml",
		"import redis":    "third_party redis",
		"import numpy":    "third_party numpy",
		"import scipy":    "third_party scipy",
	} {
		assert.Equal(t, []string{want}, edgesOf(t, project, source))
	}
}

func TestPackagePath(t *testing.T) {
	const here = "import os\nhere = os.path.dirname(__file__)\n"
	for _, c := range []struct {
		change, source string
		want           []string
	}{
		{"__path__.append(os.path.join(here, '..', 'more'))", "import shop.gift", []string{"more/gift.py"}},
		{"__path__ += [os.path.join(here, '..', 'more')]", "from shop import gift", []string{"more/gift.py", "shop/__init__.py"}},
		{"__path__.insert(0, os.path.join(here, '..', 'more'))", "import shop.cart", []string{"shop/cart.py, possibly more/cart.py"}},
		{"__path__.append(os.path.join(here, 'os', os.name))", "import shop.gift", []string{"dangling shop.gift, possibly shop/os/nt/gift.py"}},
		{"__path__.append(os.environ['X'])", "from shop import gift", []string{"shop/__init__.py, possibly more/gift.py, possibly shop/os/nt/gift.py"}},
		{"", "import shop.gift", []string{"dangling shop.gift"}},
	} {
		project := files{"shop/__init__.py": here + c.change, "shop/cart.py": "", "shop/os/nt/gift.py": "", "more/gift.py": "", "more/cart.py": ""}
		assert.Equal(t, c.want, edgesOf(t, project, c.source), c.change)
	}
}

func TestAbsentModules(t *testing.T) {
	project := files{
		"pyproject.toml":   "[tool.setuptools_scm]\nversion_file = 'shop/_version.py'\n[tool.maturin]\nmodule-name = 'shop._core'",
		"shop/__init__.py": "from . import _core\nfrom protos import moved_pb2\ntotal = 1", "lazy/__init__.py": "def __getattr__(name): ...",
	}
	for source, want := range map[string][]string{
		"from shop import cart_pb2":             {"shop/__init__.py", "internal shop.cart_pb2, unbuilt"},
		"from lazy import cart_pb2_grpc":        {"lazy/__init__.py", "internal lazy.cart_pb2_grpc, unbuilt"},
		"from shop import _core":                {"shop/__init__.py", "internal shop._core, unbuilt"},
		"from shop._version import version":     {"dangling shop._version, unbuilt"},
		"from ignored import cart_pb2":          {"third_party ignored", "third_party ignored.cart_pb2, unbuilt"},
		"from shop import deleted":              {"shop/__init__.py"},
		"from shop import total, moved_pb2":     {"shop/__init__.py"},
		"from lazy import anything":             {"lazy/__init__.py"},
		"from google.protobuf import empty_pb2": {"third_party google.protobuf"},
	} {
		assert.Equal(t, want, edgesOf(t, project, source), source)
	}
}
