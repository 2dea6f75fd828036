package testselect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/testselect"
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

// symbolNamed finds a symbol by "module::name".
func symbolNamed(t *testing.T, v *view.View, qname string) index.SymbolID {
	p := analysis.Project(v)
	for m := range p.Modules {
		for n := range p.SymbolsOf(m) {
			if v.QName(p.IDOf(n)) == qname {
				return p.IDOf(n)
			}
		}
	}
	require.FailNow(t, "no such symbol", qname)
	return index.SymbolID{}
}

func TestSelect(t *testing.T) {
	const shop = "def price(): ...\ndef total(): return price()\ndef other(): ...\n"
	for _, c := range []struct {
		rule    string
		project files
		changed string
		want    []string
	}{
		{"calls are followed, for each test on its own", files{
			"shop.py":   shop,
			"test_a.py": "import shop\ndef test_total(): shop.total()\ndef test_other(): shop.other()\n",
		}, "shop::price", []string{"test_a.py::test_total"}},

		{"a method on an unknown receiver counts only where its class is in use", files{
			"shop.py":      "class Book:\n  def label(self): ...\nclass Film:\n  def label(self): ...\ndef show(shelf): return shelf.top.label()\n",
			"test_book.py": "from shop import Book, show\ndef test_it(shelf):\n  shelf.add(Book())\n  show(shelf)\n",
			"test_film.py": "from shop import Film, show\ndef test_it(shelf):\n  shelf.add(Film())\n  show(shelf)\n",
		}, "shop::Book.label", []string{"test_book.py::test_it (unsure)"}},

		{"a callback counts for the test that passes it", files{
			"shop.py":   shop + "def apply(f): f()\n",
			"test_a.py": "import shop\ndef test_price(): shop.apply(shop.price)\ndef test_other(): shop.apply(shop.other)\n",
		}, "shop::price", []string{"test_a.py::test_price"}},

		{"the nearest fixture of a name wins", files{
			"shop.py":     shop,
			"conftest.py": "import pytest, shop\n@pytest.fixture\ndef cart(): shop.price()\n",
			"test_a.py":   "def test_with(cart): ...\ndef test_without(): ...\n",
			"test_b.py":   "import pytest\n@pytest.fixture\ndef cart(): ...\ndef test_with(cart): ...\n",
		}, "shop::price", []string{"test_a.py::test_with"}},

		{"an autouse fixture serves its folder", files{
			"shop.py":         shop,
			"one/conftest.py": "import pytest, shop\n@pytest.fixture(autouse=True)\ndef cart(): shop.price()\n",
			"one/test_a.py":   "def test_it(): ...\n",
			"two/test_b.py":   "def test_it(): ...\n",
		}, "shop::price", []string{"one/test_a.py::test_it"}},

		{"setUp runs for the tests of its class", files{
			"shop.py": shop,
			"test_a.py": "import shop, unittest\nclass Cart(unittest.TestCase):\n  def setUp(self): shop.price()\n  def test_it(self): ...\n" +
				"class Other(unittest.TestCase):\n  def test_it(self): ...\n",
		}, "shop::price", []string{"test_a.py::Cart::test_it"}},

		{"a mock selects a test for its target", files{
			"shop.py":   shop,
			"test_a.py": "from unittest.mock import patch\n@patch('shop.total')\ndef test_it(total): ...\n",
		}, "shop::total", []string{"test_a.py::test_it (mocks)"}},

		{"a mock does not run its target", files{
			"shop.py":   shop,
			"test_a.py": "from unittest.mock import patch\n@patch('shop.total')\ndef test_it(total): ...\n",
		}, "shop::price", nil},

		{"code that reads a registry may run its items", files{
			"shop.py":   "ALL = []\ndef command(f):\n  ALL.append(f)\n  return f\n@command\ndef pay(): ...\ndef run(): return list(ALL)\ndef other(): ...\n",
			"test_a.py": "import shop\ndef test_run(): shop.run()\ndef test_other(): shop.other()\n",
		}, "shop::pay", []string{"test_a.py::test_run (unsure)"}},

		{"a main guard runs in a subprocess, and not on import", files{
			"shop.py": shop + "if __name__ == '__main__':\n  total()\n",
			"test_a.py": "import shop, subprocess, sys\ndef test_import(): shop.other()\n" +
				"def test_run(): subprocess.run([sys.executable, '-m', 'shop'])\n",
		}, "shop::price", []string{"test_a.py::test_run"}},

		{"Django's test client reaches every view", files{
			"shop/__init__.py": "",
			"shop/views.py":    "def home(request): ...\n",
			"shop/urls.py":     "from django.urls import path\nfrom shop import views\nurlpatterns = [path('', views.home)]\n",
			"test_a.py":        "def test_it(client): client.get('/')\n",
			"test_b.py":        "import django\ndef test_it(): ...\n",
		}, "shop.views::home", []string{"test_a.py::test_it (unsure)"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			v := open(t, c.project)
			var got []string
			for _, test := range analysis.TestGraph(v).Select(testselect.Change{Symbols: []index.SymbolID{symbolNamed(t, v, c.changed)}}, testselect.Detail{}) {
				switch {
				case test.Mocks:
					got = append(got, test.ID+" (mocks)")
				case test.Unsure:
					got = append(got, test.ID+" (unsure)")
				default:
					got = append(got, test.ID)
				}
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestCollect(t *testing.T) {
	for _, c := range []struct {
		rule    string
		project files
		want    []string
	}{
		{"default names", files{
			"test_a.py": "def test_it(): ...\ndef helper(): ...\nclass TestCart:\n  def test_it(self): ...\nclass Cart:\n  def test_it(self): ...\n",
			"shop.py":   "def test_it(): ...\n",
		}, []string{"test_a.py::test_it", "test_a.py::TestCart::test_it"}},

		{"configured names", files{
			"pytest.ini": "[pytest]\npython_files = check_*.py\npython_functions = check\n",
			"check_a.py": "def check_it(): ...\ndef test_it(): ...\n",
			"test_a.py":  "def check_it(): ...\n",
		}, []string{"check_a.py::check_it"}},

		{"inherited tests", files{
			"base.py":   "class Base:\n  def test_it(self): ...\n",
			"test_a.py": "from base import Base\nclass TestCart(Base): ...\n",
		}, []string{"test_a.py::TestCart::test_it"}},

		{"no fixture, table of cases or class with a constructor", files{
			"test_a.py": "import pytest\ntest_cases = [1]\n@pytest.fixture\ndef test_data(): return test_cases\n" +
				"class TestCart:\n  def __init__(self): ...\n  def test_it(self): ...\n",
		}, nil},
	} {
		t.Run(c.rule, func(t *testing.T) {
			var got []string
			for _, test := range analysis.Suite(open(t, c.project)).Tests {
				got = append(got, test.ID)
			}
			assert.Equal(t, c.want, got)
		})
	}
}
