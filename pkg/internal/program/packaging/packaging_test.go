package packaging_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
)

type files = map[string]string

func read(t *testing.T, project files) *packaging.Project {
	configs := map[string][]byte{}
	for path, text := range project {
		configs[path] = []byte(text)
	}
	projects, problems := packaging.Read(configs, nil)
	require.Empty(t, problems)
	require.Len(t, projects, 1)
	return projects[0]
}

func TestScripts(t *testing.T) {
	for _, c := range [][2]string{
		{"setup.cfg", "[options]\nscripts =\n  bin/run"},
		{"pyproject.toml", "[tool.setuptools]\nscript-files = ['./bin/run']"},
		{"pyproject.toml", "[tool.poetry.scripts]\nrun = {reference = 'bin/run', type = 'file'}"},
		{"pyproject.toml", "[tool.hatch.build.targets.wheel.shared-scripts]\n'bin' = '/'"},
		{"hatch.toml", "[build.targets.wheel.shared-scripts]\n'bin/run' = 'run'"},
		{"pyproject.toml", "[tool.pdm.build.wheel-data]\nscripts = [{path = 'bin/*'}]"},
	} {
		project := read(t, files{"app/" + c[0]: c[1]})
		assert.True(t, project.IsScript("app/bin/run"), c[1])
		assert.False(t, project.IsScript("app/run"), c[1])
		assert.Empty(t, project.EntryPoints, c[1])
	}
	projects, _ := packaging.Read(nil, map[string]*facts.Setup{"app/setup.py": {Scripts: []string{"bin/run"}}})
	assert.Equal(t, []string{"app/bin/run"}, projects[0].Scripts)
}

func TestEntryPointsFromAFile(t *testing.T) {
	for _, c := range [][2]string{
		{"setup.cfg", "[options]\nentry_points = file: meta/plugins.ini"},
		{"pyproject.toml", "[tool.setuptools.dynamic]\nentry-points.file = ['meta/plugins.ini']"},
	} {
		project := read(t, files{c[0]: c[1], "meta/plugins.ini": "[pytest11]\n# old = shop.old\nshop = shop.plugin : setup [extra]\n"})
		point := facts.EntryPoint{Group: "pytest11", Name: "shop", Target: "shop.plugin:setup", Line: 3}
		assert.Equal(t, []packaging.EntryPoint{{EntryPoint: point, File: "meta/plugins.ini"}}, project.EntryPoints)

		_, problems := packaging.Read(map[string][]byte{c[0]: []byte(c[1])}, nil)
		require.Len(t, problems, 1)
		assert.Equal(t, "meta/plugins.ini", problems[0].Path)
	}
}

func TestRequirementsFromFiles(t *testing.T) {
	project := read(t, files{"setup.cfg": "[options]\ninstall_requires = file: deps", "deps": "PyYAML>=6", "requirements/dev.in": "redis"})
	assert.ElementsMatch(t, []string{"pyyaml", "redis"}, project.Requires)
}

func FuzzRead(f *testing.F) {
	f.Add("[build-system]\nbuild-backend = 'a:b'\nbackend-path = ['c']\n[tool.hatch.build]\nsources = {'' = 'a'}\nhooks.custom = {}\n[tool.poetry]\npackages = [{include = '*', to = 'a'}]")
	f.Add("[options]\nentry_points = file: setup.cfg\nscripts = a.py")
	f.Fuzz(func(_ *testing.T, text string) {
		packaging.Read(map[string][]byte{"pyproject.toml": []byte(text), "hatch.toml": []byte(text), "setup.cfg": []byte(text)}, nil)
	})
}
