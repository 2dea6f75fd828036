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
	dir, file string
	// These are nil if they are not set. An empty list is a setting too.
	files, classes, functions, skipped []string
	// paths are the patterns of where collection starts; nil for the configuration's folder.
	paths                 []string
	ignored, ignoredGlobs []string
	doctests              bool

	Plugins, Fixtures []string
	// HasDoctestFiles is set if pytest runs the examples in files that are not Python.
	HasDoctestFiles bool
}

// pytest reads the settings of one file. Each is a list of words, or nil if it is not set.
func (r reader) pytest(written func(key string) []string) {
	options := readPytestOptions(written(frameworks.PytestAddOptions))
	setting := options.override(written)
	r.addPythonPath(setting(frameworks.PytestSearchPath)...)
	rank := func(file string) int { return slices.Index(frameworks.PytestConfigFiles, path.Base(file)) }
	if r.Pytest != nil && rank(r.Pytest.file) < rank(r.file) {
		return
	}
	p := &Pytest{
		dir: r.Dir, file: r.file, files: setting(frameworks.PytestFiles), classes: setting(frameworks.PytestClasses), functions: setting(frameworks.PytestFunctions),
		skipped: setting(frameworks.PytestSkipped), Fixtures: setting(frameworks.PytestFixtures), Plugins: options.values[frameworks.LoadsPlugin],
		doctests: options.has(frameworks.RunsDoctests), HasDoctestFiles: options.has(frameworks.RunsDoctestFiles),
	}
	for _, start := range options.starts(setting(frameworks.PytestPaths)) {
		start, _, _ = strings.Cut(start, "::")
		p.paths = append(p.paths, r.resolve(start))
		p.HasDoctestFiles = p.HasDoctestFiles || slices.Contains(frameworks.DoctestFileTypes, path.Ext(start))
		if options.has(frameworks.PathsArePackages) && start != "." {
			anywhere := path.Join(r.Dir, "**", strings.ReplaceAll(start, ".", "/"))
			p.paths = append(p.paths, anywhere, anywhere+".py")
		}
	}
	for _, ignored := range options.values[frameworks.IgnoresPath] {
		p.ignored = append(p.ignored, r.resolve(ignored))
	}
	for _, glob := range options.values[frameworks.IgnoresGlob] {
		p.ignoredGlobs = append(p.ignoredGlobs, r.resolve(glob))
	}
	r.Pytest = p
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

// Collects reports whether pytest, run without arguments, looks for tests in a file, and whether for doctests.
// isIgnored says whether a conftest leaves out a file or folder.
func (p *Pytest) Collects(file string, isIgnored func(place string) bool) (tests, doctests bool) {
	if !strings.HasSuffix(file, ".py") {
		return false, false
	}
	// Without any configuration the tests may be unittest's, and Django keeps them in tests.py.
	hasTestName := matchesPath(orElse(p.files, frameworks.DefaultTestFiles), file) || p.file == "" && path.Base(file) == frameworks.AppTestsFile
	tests = (hasTestName || p.startsAt(file)) && !frameworks.IsConftest(file)
	doctests = p.doctests && path.Base(file) != "__main__.py"
	if !tests && !doctests || p.paths != nil && !isWithin(p.paths, file) {
		return false, false
	}
	// Nothing is left out at or above the place where collection starts.
	for place := file; place != "." && place != p.dir && !p.startsAt(place); place = path.Dir(place) {
		if slices.Contains(p.ignored, place) || MatchesGlob(p.ignoredGlobs, place) || isIgnored(place) ||
			place != file && matchesPath(orElse(p.skipped, frameworks.DefaultSkippedFolders), place) {
			return false, false
		}
	}
	return tests, doctests
}

func (p *Pytest) startsAt(place string) bool {
	return slices.ContainsFunc(p.paths, func(pattern string) bool { return pattern == place || doublestar.MatchUnvalidated(pattern, place) })
}

// matchesPath matches as pytest does: a pattern without a slash against the last part, and any other against the end.
func matchesPath(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = workspace.CleanDir(pattern); !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, path.Base(file))
		}
		return MatchesGlob([]string{"*/" + pattern}, "/"+file)
	})
}

// MatchesGlob matches a whole path as Python's fnmatch does, where a star may stand for slashes too.
func MatchesGlob(patterns []string, file string) bool {
	hideSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(strings.ReplaceAll(hideSlashes(pattern), "[!", "[^"), hideSlashes(file))
		return matches
	})
}

// Dir returns the folder of the configuration; "" if there is none.
func (p *Pytest) Dir() string { return p.dir }

// Names returns the prefixes or patterns of the classes and functions that are tests.
func (p *Pytest) Names() (classes, functions []string) {
	return orElse(p.classes, frameworks.DefaultTestClasses), orElse(p.functions, frameworks.DefaultTestFunctions)
}

func orElse(given, preset []string) []string {
	if given != nil {
		return given
	}
	return preset
}

// Exists reports whether these settings come from a file, and are not just the defaults.
func (p *Pytest) Exists() bool { return p.file != "" }
