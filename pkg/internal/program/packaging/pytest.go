package packaging

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// Pytest is what pytest's configuration says about finding tests. The zero value gives its defaults.
type Pytest struct {
	dir, file                                 string
	files, classes, functions, paths, skipped []string
	ignored                                   []string
	Plugins, Fixtures                         []string
}

// pytest reads the settings of one file, each a list of words.
func (r reader) pytest(setting func(key string) []string) {
	r.addPythonPath(setting("pythonpath")...)
	rank := func(file string) int { return slices.Index(frameworks.PytestConfigFiles, path.Base(file)) }
	if r.Pytest != nil && rank(r.Pytest.file) < rank(r.file) {
		return
	}
	r.Pytest = &Pytest{
		dir: r.Dir, file: r.file, files: setting("python_files"), classes: setting("python_classes"), functions: setting("python_functions"),
		skipped: setting("norecursedirs"), Fixtures: setting("usefixtures"),
	}
	for _, dir := range setting("testpaths") {
		r.Pytest.paths = append(r.Pytest.paths, r.resolve(dir))
	}
	options := strings.Fields(strings.ReplaceAll(strings.Join(setting("addopts"), " "), "--ignore=", "--ignore "))
	for i := 1; i < len(options); i++ {
		switch value := strings.Trim(options[i], `"'`); options[i-1] {
		case "-p":
			r.Pytest.Plugins = append(r.Pytest.Plugins, value)
		case "--ignore":
			r.Pytest.ignored = append(r.Pytest.ignored, r.resolve(value))
		}
	}
}

// PytestFor returns the configuration nearest to a file. projects must be sorted by folder.
func PytestFor(projects []*Project, file string) *Pytest {
	found := new(Pytest)
	for _, project := range projects {
		if project.Pytest != nil && (project.Dir == "." && found.file == "" || strings.HasPrefix(file, project.Dir+"/")) {
			found = project.Pytest
		}
	}
	return found
}

// DropMissingPaths forgets testpaths if none of the project's files lies in them, as pytest does.
func (p *Pytest) DropMissingPaths(files []string) {
	if !slices.ContainsFunc(files, func(file string) bool { return isWithin(p.paths, file) }) {
		p.paths = nil
	}
}

// isWithin reports whether one of some patterns matches a file or a folder above it.
func isWithin(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == "." || strings.HasPrefix(file, pattern+"/") || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

// Collects reports whether pytest, run without arguments, looks for tests in a file.
func (p *Pytest) Collects(file string) bool {
	if !strings.HasSuffix(file, ".py") || frameworks.IsConftest(file) {
		return false
	}
	// Without any configuration the tests may be unittest's, and Django keeps them in tests.py.
	hasTestName := matchesPath(orElse(p.files, frameworks.DefaultTestFiles), file) || p.file == "" && path.Base(file) == frameworks.AppTestsFile
	if !hasTestName && !slices.Contains(p.paths, file) || p.paths != nil && !isWithin(p.paths, file) || isWithin(p.ignored, file) {
		return false
	}
	skipped := orElse(p.skipped, frameworks.DefaultSkippedFolders)
	for dir := path.Dir(file); dir != "." && dir != p.dir && !slices.Contains(p.paths, dir); dir = path.Dir(dir) {
		if matchesPath(skipped, dir) {
			return false
		}
	}
	return true
}

// matchesPath matches as pytest does: a pattern without a slash against the last part, and any other against the end.
func matchesPath(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = workspace.CleanDir(pattern); !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, path.Base(file))
		}
		return doublestar.MatchUnvalidated("**/"+strings.ReplaceAll(pattern, "/*", "/**/*"), file)
	})
}

// Dir returns the folder of the configuration; "" if there is none.
func (p *Pytest) Dir() string { return p.dir }

// Names returns the prefixes or patterns of the classes and functions that are tests.
func (p *Pytest) Names() (classes, functions []string) {
	return orElse(p.classes, frameworks.DefaultTestClasses), orElse(p.functions, frameworks.DefaultTestFunctions)
}

func orElse(given, preset []string) []string {
	if len(given) > 0 {
		return given
	}
	return preset
}

// Exists reports whether these settings come from a file, and are not just the defaults.
func (p *Pytest) Exists() bool { return p.file != "" }
