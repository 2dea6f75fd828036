package frameworks

// The keys of pytest's configuration that decide what is collected.
const (
	PytestFiles      = "python_files"
	PytestClasses    = "python_classes"
	PytestFunctions  = "python_functions"
	PytestSkipped    = "norecursedirs"
	PytestPaths      = "testpaths"
	PytestFixtures   = "usefixtures"
	PytestSearchPath = "pythonpath"
	PytestAddOptions = "addopts"
)

// PytestOption is what an option of pytest's command line means for collection.
type PytestOption uint8

// The meanings. Those from OtherValue on take a value.
const (
	UnknownOption PytestOption = iota
	OtherSwitch
	PathsArePackages
	RunsDoctests
	OtherValue
	LoadsPlugin
	OverridesSetting
	IgnoresPath
	IgnoresGlob
	RunsDoctestFiles
)

// PytestOptionNamed returns the meaning of an option. It knows the usual ones of pytest-cov, pytest-xdist and pytest-django too.
func PytestOptionNamed(name string) PytestOption {
	switch name {
	case "--pyargs":
		return PathsArePackages
	case "--doctest-modules", "--doctest-plus", "--xdoctest", "--xdoctest-modules":
		return RunsDoctests
	case "-p":
		return LoadsPlugin
	case "-o", "--override-ini":
		return OverridesSetting
	case "--ignore":
		return IgnoresPath
	case "--ignore-glob":
		return IgnoresGlob
	case "--doctest-glob":
		return RunsDoctestFiles
	case "-q", "-v", "-x", "-s", "-l", "--quiet", "--verbose", "--exitfirst", "--showlocals", "--strict", "--strict-markers", "--strict-config", "--disable-warnings":
		return OtherSwitch
	case "-k", "-m", "-c", "-r", "-W", "-n", "--tb", "--maxfail", "--durations", "--deselect", "--rootdir", "--confcutdir", "--basetemp", "--import-mode",
		"--junitxml", "--junit-xml", "--color", "--capture", "--cov", "--cov-config", "--cov-report", "--dist", "--ds":
		return OtherValue
	}
	return UnknownOption
}

// DoctestFileTypes are the extensions of the files that pytest runs as doctests if they are named to it.
var DoctestFileTypes = []string{".txt", ".rst"}
