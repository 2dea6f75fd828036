package frameworks

import (
	"path"
	"strings"
)

// Runner is a program that runs a project's tests.
type Runner string

// The runners.
const (
	PytestRunner   Runner = "pytest"
	DjangoRunner   Runner = "django"
	UnittestRunner Runner = "unittest"
	// OwnRunner is the command that the project's configuration gives.
	OwnRunner Runner = "configured"
)

// The commands of the runners besides pytest.
const (
	DjangoScript      = "manage.py"
	DjangoTestCommand = "python -m django test"
	UnittestCommand   = "python -m unittest"
	// DjangoTestPackage is imported by tests that need Django's runner, or pytest-django.
	DjangoTestPackage = "django.test"
)

// FindsInFolder reports whether a runner that is given a folder runs a file in it, by its default pattern.
func (r Runner) FindsInFolder(file string) bool {
	if r == DjangoRunner || r == UnittestRunner {
		return matchesAny([]string{testPrefix + "*.py"}, path.Base(file))
	}
	return matchesAny(DefaultTestFiles, path.Base(file))
}

// IsSharedHook reports whether a hook runs once for all the tests of a class or a module.
func IsSharedHook(name string) bool {
	return matchesAny([]string{"*_class", "*_module", "*Class", "*Module", "setUpTestData"}, name)
}

// What is known of recording tests with coverage.py and pytest-cov.
const (
	CoverageDataFile = ".coverage"
	// RecordCommand names the C tracer, since that of sys.monitoring sees each line only in the first test that runs it.
	RecordCommand = "COVERAGE_CORE=ctrace pytest --cov --cov-context=test && scan-index --with-coverage " + CoverageDataFile
)

// IsFixturePhase reports whether a context is that of a test's set-up or tear-down.
func IsFixturePhase(context string) bool {
	return strings.HasSuffix(context, CoveragePhases[0]) || strings.HasSuffix(context, CoveragePhases[2])
}

// ForkWords start other processes for a function, in a file that has one of ForkPackages.
var (
	ForkWords    = []string{"Pool", "Process", "ProcessPoolExecutor", "Parallel", "fork"}
	ForkPackages = []string{"multiprocess", "concurrent.futures", "joblib", "os.fork"}
)
