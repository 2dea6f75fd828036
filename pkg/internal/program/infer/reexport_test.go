package infer_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan/scantest"
)

func TestNamesFromStarImportsAreFoundThoughNotListed(t *testing.T) {
	_, reader := scantest.Scan(t, map[string]string{
		"base.py":         "def a(): pass\ndef b(): pass\ndef c(): pass\ndef _private(): pass\n",
		"listed.py":       "from base import *\nfrom base import _private\n__all__ = ['a', '_private']\n",
		"hides.py":        "from base import *\ndef a(): pass\nimport os as b\n",
		"behind.py":       "from listed import *\n",
		"pkg/__init__.py": "__all__ = ['sub']\n",
		"pkg/sub.py":      "",
		"loop1.py":        "from loop2 import *\ndef one(): pass\n",
		"loop2.py":        "from loop1 import *\ndef two(): pass\n",
		"u_behind.py":     "from behind import *\n",
		"u_both.py":       "from hides import *\nfrom listed import *\n",
		"u_hides.py":      "from hides import *\n",
		"u_pkg.py":        "from pkg import *\n",
		"checks.py":       "def test_shared(): pass\ndef helper(): pass\n",
		"tests/test_a.py": "from checks import *\n",
	})
	modules, got := index.All(reader, index.Modules), map[string]string{}
	for module := range modules {
		var names []string
		for name, ids := range reader.AllReexported(module) {
			require.Equal(t, ids, reader.Reexported(module, name))
			for _, id := range ids {
				names = append(names, name+"="+modules[id.Module].Name)
			}
		}
		if names != nil {
			got[modules[module].Path] = strings.Join(names, " ")
		}
	}
	require.Equal(t, map[string]string{
		"listed.py":       "_private=base a=base b=base c=base",
		"hides.py":        "c=base",
		"behind.py":       "_private=base a=base",
		"loop1.py":        "two=loop2",
		"loop2.py":        "one=loop1",
		"u_behind.py":     "a=base",
		"u_both.py":       "_private=base a=base a=hides c=base",
		"u_hides.py":      "a=hides c=base",
		"u_pkg.py":        "sub=pkg.sub",
		"tests/test_a.py": "test_shared=checks",
	}, got)
}

// growing has projects whose index could grow with the square of their size. Each function gives the files of step i.
var growing = map[string]func(i, size int) map[string]string{
	"star hub": func(i, size int) map[string]string {
		files := map[string]string{
			fmt.Sprintf("m%d.py", i):     fmt.Sprintf("def f%d(): pass\ndef g%d(): pass\n", i, i),
			fmt.Sprintf("u%d.py", i):     fmt.Sprintf("from hub import *\nf%d()\n", i),
			fmt.Sprintf("test_%d.py", i): fmt.Sprintf("from hub import *\ndef test(): g%d()\n", i),
		}
		for m := 0; i == 0 && m < size; m++ {
			files["hub.py"] += fmt.Sprintf("from m%d import *\n", m)
		}
		return files
	},
	"star web": func(i, _ int) map[string]string {
		return map[string]string{fmt.Sprintf("m%d.py", i+1): fmt.Sprintf("from m%d import *\nfrom m%d import *\ndef f%d(): f%d()\n", i, i/2, i+1, i/2)}
	},
	"chain": func(i, _ int) map[string]string {
		return map[string]string{"m0.py": "def f(): pass\n", fmt.Sprintf("m%d.py", i+1): fmt.Sprintf("from m%d import f\nf()\n", i)}
	},
}

func grown(name string, size int) map[string]string {
	files := map[string]string{}
	for i := range size {
		maps.Copy(files, growing[name](i, size))
	}
	return files
}

func TestTheIndexGrowsNoFasterThanTheProject(t *testing.T) {
	for name, size := range map[string]int{"star hub": 510, "star web": 100, "chain": 100} {
		_, small := scantest.Scan(t, grown(name, size))
		_, large := scantest.Scan(t, grown(name, 2*size))
		require.Less(t, float64(large.Size()), 2.2*float64(small.Size()), name)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(growing)) {
		for _, size := range []int{1000, 2000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				files := grown(name, size)
				for b.Loop() {
					scantest.Scan(b, files)
				}
			})
		}
	}
}
