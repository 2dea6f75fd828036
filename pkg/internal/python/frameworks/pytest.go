package frameworks

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// pytest includes its plugins pytest-mock and pytest-lazy-fixture.
var pytest = Framework{
	Name: "pytest", Package: "pytest", IsTestTool: true,
	Calls: []Call{
		{Name: "fixture", Effect: DefinesFixture},
		{Name: "yield_fixture", Effect: DefinesFixture},
		{Name: Parametrize, Effect: Parametrizes},
		{Name: "pytest.param", Effect: GroupsParameters},
		{Name: "usefixtures", Effect: RequestsFixtures},
		{Name: "getfixturevalue", Effect: RequestsFixtures},
		{Name: "lazy_fixture", Effect: RequestsFixtures},
		{Name: "pytest.importorskip", Effect: ImportsModule},
		{Name: "raises", Uses: ReadsFirst},
		{Name: "warns", Uses: ReadsFirst},
		{Name: "setattr", Effect: PatchesAttribute, Attribute: "name", PathUnless: Argument{2, "value"}, Form: facts.ByMonkeypatch},
		{Name: "delattr", Effect: PatchesAttribute, Attribute: "name", Form: facts.ByMonkeypatch},
		{Name: "setitem", Effect: SetsItem},
		{Name: "spy", Effect: PatchesAttribute, Attribute: "name"},
		{Name: "syspath_prepend", Effect: ChangesSearchPath},
	},
	ModuleHooks:   []string{hookPrefix + "*", ignorePrefix + "*", MarksVariable, "setup_function", "teardown_function", "setup", "teardown"},
	ClassHooks:    []string{"pytest_generate_tests", MarksVariable, "setup", "teardown", "setup_class", "teardown_class", "setup_method", "teardown_method"},
	LoadedModules: []string{conftest},
}

// Names that pytest gives a meaning.
const (
	PytestCommand    = "pytest"
	PluginsVariable  = "pytest_plugins" // lists modules to load as plugins
	PluginGroup      = "pytest11"       // the entry points that are plugins
	MarksVariable    = "pytestmark"     // holds the marks of a module or class
	RequestParam     = "param"          // the attribute in "request.param"
	DoctestNamespace = "doctest_namespace"
	DefaultScope     = "function" // of a fixture

	conftest     = "conftest"
	hookPrefix   = "pytest_"
	ignorePrefix = "collect_ignore"
	testPrefix   = "test"
	classPrefix  = "Test"
	filePrefix   = "test_"
)

// Parametrize is the mark, and the method of metafunc, that gives values to a test's parameters.
const Parametrize = "parametrize"

// The arguments of @fixture and @parametrize.
var (
	FixtureName    = Argument{-1, "name"}
	FixtureScope   = Argument{-1, "scope"}
	FixtureParams  = Argument{-1, "params"}
	FixtureAutouse = Argument{-1, "autouse"}

	ParametrizeNames    = Argument{0, "argnames"}
	ParametrizeValues   = Argument{1, "argvalues"}
	ParametrizeIndirect = Argument{2, "indirect"}
)

// What pytest collects unless its configuration says otherwise.
var (
	DefaultTestFiles      = []string{filePrefix + "*.py", "*_test.py"}
	DefaultTestClasses    = []string{classPrefix}
	DefaultTestFunctions  = []string{testPrefix}
	DefaultSkippedFolders = []string{"*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"}
)

// PytestConfigFiles are in the order of pytest's preference. It reads only one.
var PytestConfigFiles = []string{"pytest.toml", ".pytest.toml", PytestINI, ".pytest.ini", "pyproject.toml", "tox.ini", SetupConfig}

// PytestINI holds pytest's settings even if it has no section for them.
const PytestINI = "pytest.ini"

// PytestSection returns the section or table that holds pytest's settings in a file of some name, and whether
// the file counts as pytest's configuration without it. The section is "" if pytest does not read the file.
func PytestSection(name string) (section string, isOptional bool) {
	switch {
	case !slices.Contains(PytestConfigFiles, name):
		return "", false
	case name == SetupConfig:
		return "tool:pytest", false
	case name == "pyproject.toml":
		return "tool.pytest", false
	}
	return "pytest", name != "tox.ini"
}

// PytestINITable is the table inside pytest's own that holds the settings in the form of an INI file.
const PytestINITable = "ini_options"

// CoveragePhases are what pytest-cov appends to a test's id to name a context.
var CoveragePhases = []string{"|setup", "|run", "|teardown"}

// IsConftest reports whether a path is that of a conftest.py.
func IsConftest(file string) bool { return path.Base(file) == conftest+".py" }

// HasTestFilePrefix reports whether a path ends in a name such as test_cart.py.
func HasTestFilePrefix(file string) bool { return strings.HasPrefix(path.Base(file), filePrefix) }

// IsTestStem reports whether a file name, without its extension, is usual for tests or for their set-up.
func IsTestStem(stem string) bool {
	return strings.HasPrefix(stem, filePrefix) || strings.HasSuffix(stem, "_test") || stem == conftest || stem == djangoTests
}

// IsTestFunction reports whether a function of this name is a test by default.
func IsTestFunction(name string) bool { return strings.HasPrefix(name, testPrefix) }

// IsTestName reports whether a function or class of this name is a test by default.
func IsTestName(name string) bool {
	return IsTestFunction(name) || strings.HasPrefix(name, classPrefix)
}

// MayBeTestName is [IsTestName] in any letter case.
func MayBeTestName(name string) bool { return IsTestFunction(strings.ToLower(name)) }

// MatchesTestOption reports whether a name fits python_classes or python_functions, which hold prefixes and patterns.
func MatchesTestOption(option []string, name string) bool {
	return hasAnyPrefix(name, option) || matchesAny(option, name)
}

// IsPluginHook reports whether pytest calls a function of this name in a plugin.
func IsPluginHook(name string) bool { return strings.HasPrefix(name, hookPrefix) }

// IsConftestHook reports whether pytest calls or reads a global of this name in a conftest.py.
func IsConftestHook(name string) bool {
	return IsPluginHook(name) || strings.HasPrefix(name, ignorePrefix)
}

// PytestMayCall reports whether pytest may call a function, given by its qualified name, wherever it is defined.
func PytestMayCall(name string) bool {
	return IsPluginHook(name) || strings.Contains(name, "."+hookPrefix) || strings.HasPrefix(name, filePrefix)
}

// IsMark reports whether a decorator's dotted name is that of a mark, such as pytest.mark.slow.
func IsMark(dotted string) bool {
	return strings.HasPrefix(dotted, "mark.") || strings.Contains(dotted, ".mark.")
}

// MayExpectException reports whether the source of a context manager looks like raises(...) or assertRaises(...).
func MayExpectException(manager string) bool { return strings.Contains(manager, "aises") }

// MayOfferToTests reports whether a module with these words may define a fixture or a base class for tests.
func MayOfferToTests(words []string) bool {
	return slices.Contains(words, "fixture") || slices.Contains(words, testCase)
}

// MayGenerateTests reports whether a module with these words may make tests as it runs:
//
//	for name in CASES:
//	    globals()["test_" + name] = make_test(name)
func MayGenerateTests(words []string) bool {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has(filePrefix, classPrefix) && has("setattr", "globals", "locals", "vars", "type")
}
