package imports_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/program/imports"
)

func TestStarImportsPassNamesOn(t *testing.T) {
	p := resolve(t, files{
		"a.py": "from b import *\nfrom c import *\n",
		"b.py": "from a import *\nfrom d import *\nshared = own = _hidden = 1\n",
		"c.py": "import d\n__all__ = ['shared'] + d.__all__\nshared = unlisted = 1\n",
		"d.py": "__all__ = ['_listed', 'deep']\n",
	})
	a, b, c := p.Modules[0], p.Modules[1], p.Modules[2]
	assert.Equal(t, []string{"shared", "_listed", "deep"}, c.Public())
	assert.Equal(t, []string{"deep", "own", "shared"}, b.Public())
	assert.Equal(t, []string{"_listed", "deep", "own", "shared"}, slices.Sorted(a.Starred()))
	for name, want := range map[string][]*imports.Module{"shared": {c, b}, "own": {b}, "_listed": {c}, "_hidden": nil, "unlisted": nil} {
		assert.True(t, slices.Equal(want, a.StarSources(name)), name)
	}
}

// benchmarkGrowth links a project at two sizes. The time for each module should be about the same.
func benchmarkGrowth(b *testing.B, add func(project files, i int)) {
	for _, size := range []int{200, 2000} {
		project := files{}
		for i := range size {
			add(project, i)
		}
		in := inputOf(b, project)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				for _, m := range imports.Resolve(in).Modules {
					m.StarSources("f0")
					m.LinkHash()
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(in.Files)), "ns/module")
		})
	}
}

func BenchmarkStarHub(b *testing.B) {
	benchmarkGrowth(b, func(project files, i int) {
		project["hub.py"] += fmt.Sprintf("from m%d import *\n", i)
		project[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf("def f%d(): pass\n", i)
		project[fmt.Sprintf("u%d.py", i)] = "from hub import *\n"
	})
}

func BenchmarkStarWeb(b *testing.B) {
	benchmarkGrowth(b, func(project files, i int) {
		project[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf("from m%d import *\nfrom m%d import *\ndef f%d(): pass\n", i/2, i/3, i)
	})
}

func BenchmarkManyProjects(b *testing.B) {
	benchmarkGrowth(b, func(project files, i int) {
		project[fmt.Sprintf("e%d/pyproject.toml", i)] = fmt.Sprintf("[project]\nname = 'e%d'\n", i)
		project[fmt.Sprintf("e%d/utils.py", i)] = ""
		project[fmt.Sprintf("e%d/main.py", i)] = "import utils\n"
	})
}
