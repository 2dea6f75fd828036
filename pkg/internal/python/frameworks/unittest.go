package frameworks

import "strings"

var unittest = Framework{
	Name: "unittest", Package: "unittest", IsTestTool: true,
	Calls: []Call{
		{Name: "assertIsInstance", Uses: InspectsSecond},
		{Name: "assertRaises", Uses: ReadsFirst},
		{Name: "assertRaisesRegex", Uses: ReadsFirst},
	},
	CalledPrefixes: TestCaseMethods,
	ModuleHooks:    []string{"set[uU]p*[mM]odule", "tear[dD]own*[mM]odule"},
	ClassHooks:     []string{"setUp*", "tearDown*", "asyncSetUp", "asyncTearDown"},
}

const testCase = "TestCase"

// TestCaseMethods are the prefixes of the tests in a TestCase. pytest's configuration does not change them.
var TestCaseMethods = []string{testPrefix, "runTest"}

// IsTestCase reports whether a library's class, given by its dotted name, is TestCase or is named like a subclass of it.
func IsTestCase(class string) bool { return strings.HasSuffix(class, testCase) }
