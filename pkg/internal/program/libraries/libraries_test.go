package libraries

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
	"codemap/tests/testenv"
)

const site = ".venv/lib/python3.13/site-packages/"

// install returns a new project whose environment has some files as one version of the distribution kit.
func install(t *testing.T, version string, files map[string]string) (root string) {
	root = t.TempDir()
	record, all := "", map[string]string{".venv/pyvenv.cfg": ""}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all[site+name], record = files[name], record+fmt.Sprintf("%s,sha256=%s,%d\n", name, version, len(files[name]))
	}
	all[site+"kit-"+version+".dist-info/RECORD"] = record
	testenv.Write(t, root, all)
	return root
}

func open(t *testing.T, root string) *Set {
	tree, err := workspace.Open(root)
	require.NoError(t, err)
	t.Cleanup(tree.Close)
	chosen, problems := tree.ChooseEnvironment("", workspace.Environment{})
	require.Empty(t, problems)
	return Open(environment.Open(tree, chosen), func(top string) bool { return top == "shop" })
}

func describe(definitions []Definition) string {
	var words []string
	for _, d := range definitions {
		words = append(words, strings.TrimSpace([]string{"unknown", "standard", "module", "class", "function", "variable"}[d.Kind]+" "+d.Name))
	}
	return strings.Join(words, ", ")
}

func TestResolveFollowsImportsAndAliases(t *testing.T) {
	testenv.Isolate(t)
	s := open(t, install(t, "1", map[string]string{
		"kit/__init__.py": "from .core import Base as Renamed\nfrom .more import *\nfrom . import core\nfrom .loop import a\nfrom collections import OrderedDict\n" +
			"from shop import Cart\nfrom ._native import Fast\nAlias = Renamed\ntry:\n    from .core import run\nexcept ImportError:\n    def run(): ...\n",
		"kit/core.py":      "class Base:\n    def save(self): ...\n    class Options: ...\nclass Sub(Base): ...\ndef run(): ...\ndefault = Base()\n",
		"kit/more.py":      "from kit import *\n__all__ = ['listed']\ndef listed(): ...\ndef unlisted(): ...\n",
		"kit/loop.py":      "from kit import a\n",
		"kit/_native.so":   "",
		"kit/_native.pyi":  "class Fast: ...\n",
		"shop/__init__.py": "class Cart: ...\n",
	}))
	for dotted, expected := range map[string]string{
		"kit.Renamed":         "class kit.core.Base",
		"kit.Alias":           "class kit.core.Base",
		"kit.core":            "module kit.core",
		"kit.core.Sub.save":   "function kit.core.Base.save",
		"kit.Renamed.Options": "class kit.core.Base.Options",
		"kit.core.default":    "variable kit.core.default",
		"kit.listed":          "function kit.more.listed",
		"kit.run":             "function kit.run, function kit.core.run",
		"kit.OrderedDict":     "standard collections.OrderedDict",
		"kit.Fast":            "class kit._native.Fast",
		"kit.unlisted":        "unknown",
		"kit.a":               "unknown",
		"kit.Cart":            "unknown", // the environment's copy of the project is not read
		"absent.Thing":        "unknown",
	} {
		assert.Equal(t, expected, describe(s.Resolve(dotted)), dotted)
	}
}

func TestUseOfSaysHowALibraryMayUseAMember(t *testing.T) {
	testenv.Isolate(t)
	s := open(t, install(t, "1", map[string]string{
		"kit/__init__.py": "",
		"kit/base.py":     "class Root:\n    def save(self): self.prepare()\nclass Model(Root): ...\nclass Meta(type): ...\nclass Form(metaclass=Meta): ...\n",
		"kit/visit.py":    "class Visitor:\n    def visit(self, node): return getattr(self, 'visit_' + node.kind)(node)\n",
		"kit/command.py":  "class Shell:\n    def run(self, line):\n        handler = getattr(self, line)\n        handler()\n",
		"kit/extra.py":    "from kit.base import Model\nclass User(Model):\n    def greet(self): ...\nclass Other:\n    def describe(self): ...\n",
		"kit/use.py":      "def use(x):\n    x.greet(), x.describe(), x.pack(), x.caption\n    hasattr(x, 'slug'), getattr(x, 'as_%s' % x.kind)\n",
		"kit/job.py": "from kit.help import finish, Bus\nclass Job:\n    def run(self): finish(1, self)\nclass Source:\n    def run(self): Bus(self)\n" +
			"class Steps:\n    def run(self): return list(type(self).__dict__.items())\n",
		"kit/help.py":   "def finish(code, job): job.describe()\nclass Bus:\n    def fire(self, name): getattr(self.target, PREFIX + name)()\n",
		"kit/tests.py":  "class Sample:\n    def pack(self): ...\n",
		"kit/page.html": "{{ object.banner }}",
	}))
	for _, row := range []struct {
		class    string
		member   Member
		expected string
	}{
		{"kit.base.Model", Member{Name: "save"}, "overrides kit.base::Root.save"},
		{"kit.base.Model", Member{Name: "prepare"}, "kit.base::Root.save uses a member of this name"},
		{"kit.base.Model", Member{Name: "slug"}, "kit" + usesOnOthers},
		{"kit.base.Model", Member{Name: "pack", IsMethod: true}, "kit" + usesOnOthers},
		{"kit.base.Model", Member{Name: "greet", IsMethod: true}, "kit" + usesOnOthers},
		{"kit.base.Model", Member{Name: "banner", IsMethod: true}, "kit" + usesOnOthers},
		{"kit.base.Model", Member{Name: "caption"}, "kit" + usesOnOthers},
		{"kit.base.Model", Member{Name: "caption", IsMethod: true}, ""},
		{"kit.base.Model", Member{Name: "describe", IsMethod: true}, ""}, // the call is explained by an unrelated class
		{"kit.base.Model", Member{Name: "as_text"}, "kit looks up members named as_*"},
		{"kit.base.Model", Member{Name: "total", IsDeclaration: true}, ""},
		{"kit.base.Form", Member{Name: "total", IsDeclaration: true}, "kit.base::Meta may collect it by its name"},
		{"kit.base.Form", Member{Name: "total", IsMethod: true}, ""},
		{"kit.visit.Visitor", Member{Name: "visit_leaf"}, "kit.visit looks up members named visit_*"},
		{"kit.visit.Visitor", Member{Name: "helper"}, ""},
		{"kit.command.Shell", Member{Name: "anything"}, "kit.command::Shell.run looks up members by a computed name"},
		{"kit.command.Shell", Member{Name: "_private"}, ""},
		{"kit.job.Job", Member{Name: "describe", IsMethod: true}, "kit.help.finish is given the object, and uses a member of this name"},
		{"kit.job.Job", Member{Name: "helper", IsMethod: true}, ""},
		{"kit.job.Source", Member{Name: "on_save", IsMethod: true}, "kit.help::Bus is given the object, and may use a member of this name"},
		{"kit.job.Steps", Member{Name: "first", IsMethod: true}, "kit.job::Steps.run looks up members by a computed name"},
	} {
		assert.Equal(t, row.expected, s.Resolve(row.class)[0].Class.UseOf(row.member).Reason, "%s %+v", row.class, row.member)
	}
}

func TestAncestryAdmitsWhatWasNotRead(t *testing.T) {
	testenv.Isolate(t)
	s := open(t, install(t, "1", map[string]string{
		"kit/__init__.py": "import typing\nfrom ._native import Fast, Hidden\nclass A(dict): ...\nclass B(A): ...\nclass C(A): ...\nclass D(B, C[int]): ...\n" +
			"class OnFast(Fast): ...\nclass OnHidden(Hidden): ...\nclass Made(make()): ...\nclass Shape(typing.Protocol): ...\nclass Loop(Loop): ...\n",
		"kit/_native.so": "", "kit/_native.pyi": "class Fast: ...\n", "kit/broken.py": "class Half:\n    def f(:\n",
	}))
	var order []string
	for _, c := range s.Resolve("kit.D")[0].Class.Ancestry().MRO {
		order = append(order, c.Name)
	}
	assert.Equal(t, []string{"kit.D", "kit.B", "kit.C", "kit.A"}, order)
	assert.Equal(t, []string{"builtins.dict"}, s.Resolve("kit.D")[0].Class.Ancestry().Standard)
	assert.True(t, s.Resolve("kit.Shape")[0].Class.Ancestry().IsStructural)
	for class, gap := range map[string]string{
		"D": "", "Fast": "is compiled", "OnFast": unreadBase, "OnHidden": unreadBase, "Made": unreadBase, "Loop": unreadBase, "broken.Half": "did not parse",
	} {
		assert.Equal(t, gap, s.Resolve("kit." + class)[0].Class.Ancestry().Gap, class)
	}
}

func TestCacheIsSharedByVersion(t *testing.T) {
	testenv.Isolate(t)
	first, second := map[string]string{"kit.py": "def one(): ...\n"}, map[string]string{"kit.py": "def two(): ...\n"}
	require.Equal(t, "function kit.one", describe(open(t, install(t, "1", first)).Resolve("kit.one")))

	assert.Equal(t, "function kit.one", describe(open(t, install(t, "1", second)).Resolve("kit.one")), "the same version is not read again")
	assert.Equal(t, "function kit.two", describe(open(t, install(t, "2", second)).Resolve("kit.two")))

	entries, err := filepath.Glob(filepath.Join(openCache().folder, "*", "*"))
	require.NoError(t, err)
	require.Len(t, entries, 2)
	for _, entry := range entries {
		require.NoError(t, os.Truncate(entry, 20))
	}
	assert.Equal(t, "function kit.two", describe(open(t, install(t, "2", second)).Resolve("kit.two")), "a damaged entry is made again")
}

func FuzzVocabulary(f *testing.F) {
	f.Add("def f(x):\n    x.a = getattr(x, 'as_%s_b' % x.c(), None)\n    hasattr(x, \"d\")")
	f.Fuzz(func(t *testing.T, text string) {
		v := &wordList{words: map[string]usage{}}
		v.add([]byte(text), "kit")
		decoded := decodeVocabulary(string(v.encode()))
		assert.Equal(t, v.patterns, decoded.patterns)
		for word, u := range v.words {
			if u.ways != defined {
				assert.Equal(t, u.ways, decoded.usage(word).ways, word)
			}
		}
	})
}

func TestAnswersDoNotDependOnEarlierQuestions(t *testing.T) {
	testenv.Isolate(t)
	root := install(t, "1", map[string]string{
		"kit/__init__.py": "",
		"kit/a.py":        "from .c import *\ntry:\n    from .b import run\nexcept ImportError:\n    def run(): ...\nfrom . import b\nclass A(b.B): ...\ndef first(): ...\n",
		"kit/b.py":        "try:\n    from .a import run\nexcept ImportError:\n    def run(): ...\nfrom . import a\nclass B(a.A): ...\n",
		"kit/c.py":        "from .a import *\nalias = first\n",
	})
	ask := func(s *Set, name string) string {
		found := s.Resolve(name)
		if class := found[0].Class; class != nil {
			return fmt.Sprint(len(class.Ancestry().MRO), class.Ancestry().Gap)
		}
		return describe(found)
	}
	names := []string{"kit.a.run", "kit.b.run", "kit.a.A", "kit.b.B", "kit.a.alias", "kit.c.alias", "kit.c.run", "kit.c.absent"}
	for _, earlier := range names {
		for _, name := range names {
			s := open(t, root)
			ask(s, earlier)
			assert.Equal(t, ask(open(t, root), name), ask(s, name), "%s after %s", name, earlier)
		}
	}
}
