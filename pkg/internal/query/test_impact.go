package query

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

func noMocksFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.noMocks, "no-mocks", false, "leave out the tests that only replace it with a mock")
}

func testDetailsFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.details, "details", false, "list the single tests, nearest first, each with the chain that selected it")
}

func testImpactCommand() *Command {
	return &Command{
		Name: "test-impact", Operands: "TARGET...", Summary: "List the tests that a change to a function, class, variable or module may affect",
		Details: "It follows possible uses too. Several targets give the tests of all of them. pytest_cmd is empty if there is none to run.",
		Example: "rounded --details", Result: new(testImpactResult), Rows: []any{testFile{}, selectedTest{}}, run: runTestImpact,
		flags: []flag{noMocksFlag, testDetailsFlag},
	}
}

type testImpactResult struct {
	versioned
	asked
	Targets []string `json:"targets,omitempty"` // if there are several
	TestSelection
	ConstructorsMerged bool `json:"constructor_callers_merged,omitempty"`
	covered
}

// TestSelection is the tests to run for some change.
type TestSelection struct {
	TestFiles   []string `json:"test_files"`
	TestModules []string `json:"test_modules"`
	// These three count each file once, by the first that holds.
	ViaCall     int    `json:"via_call"`
	ViaMock     int    `json:"via_mock"`
	ViaCoverage int    `json:"via_coverage,omitempty"`
	Total       int    `json:"total"`
	Command     string `json:"pytest_cmd"`
	// Possible holds those of TestFiles that only a possible use or an escape selected.
	Possible []string       `json:"possible_test_files"`
	Tests    []selectedTest `json:"tests,omitzero"`

	files []testFile
}

type testFile struct {
	Path     string `json:"path"`
	Module   string `json:"module"`
	Possible bool   `json:"possible"`
}

type selectedTest struct {
	ID string `json:"id"`
	// Via leads from the test, or from the fixture or hook that it gets, to what changed.
	Distance int      `json:"distance"`
	Via      []string `json:"via"`
	Reason   string   `json:"reason"` // call, mock, possible or coverage

	module int
}

// selectionReasons are in order of strength.
var selectionReasons = []string{"call", "mock", "coverage", "possible"}

func ofTests(scope string) certainty {
	c := ofCalls(scope)
	c.notCovered = append(c.notCovered, "doctests")
	return c
}

func runTestImpact(s *Session, r *Request) (Result, error) {
	result, change, c := new(testImpactResult), flow.Change{NoMocks: r.noMocks}, ofTests("test-impact")
	for i, target := range r.Operands {
		id, question, isModule, err := s.anyTarget(target)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			result.asked, result.ConstructorsMerged = question, s.isConstructor(id)
		}
		if len(r.Operands) > 1 {
			result.Targets = append(result.Targets, question.QName)
		}
		if id.Position == index.ModuleCode {
			change.Scripts = append(change.Scripts, id.Module)
		}
		if id.Position == index.ModuleCode && !isModule {
			change.Symbols = append(change.Symbols, id)
		} else {
			change.Symbols = append(change.Symbols, s.within(id)...)
		}
	}
	tests, err := s.selectTests(change, r.details)
	if err != nil {
		return nil, err
	}
	result.TestSelection = s.summarizeTests(tests, r.details, &c)
	result.covered = s.cover(c)
	return result, nil
}

// selectTests returns the tests that the graph, or else coverage, ties to a change.
func (s *Session) selectTests(change flow.Change, withChains bool) (tests []selectedTest, err error) {
	seen, err := s.testsThatRan(change.Symbols)
	for _, found := range s.runs().Select(change, withChains) {
		test := selectedTest{ID: found.ID, Reason: "call", Via: []string{}, module: found.Module}
		switch {
		case found.Mocks:
			test.Reason = "mock"
		case found.Unsure && seen[found.Test] != "":
			test.Reason = "coverage"
		case found.Unsure:
			test.Reason = "possible"
		}
		for i, step := range found.Via {
			if i > 0 || step.ID != s.suite().Function(found.Test) {
				test.Via = append(test.Via, s.qname(step.ID))
			}
		}
		if last := len(found.Via) - 1; last >= 0 && found.Via[last].Reason != "" {
			test.Via = append(test.Via, "<subprocess>")
		}
		test.Via = slices.Compact(test.Via)
		test.Distance = len(test.Via)
		tests = append(tests, test)
		delete(seen, found.Test)
	}
	for test, ran := range seen {
		tests = append(tests, selectedTest{test.ID, 1, []string{ran}, "coverage", test.Module})
	}
	return tests, err
}

// testsThatRan returns the tests in whose contexts coverage.py saw one of some symbols run, each with such a symbol.
func (s *Session) testsThatRan(ids []index.SymbolID) (map[*flow.Test]string, error) {
	report, err := s.measured()
	if err != nil || len(report.Contexts) == 0 {
		return nil, err
	}
	contexts := map[string]string{}
	for _, id := range ids {
		name, regions := s.qualifiedName(id), report.Files[s.summary(id.Module).Path].Regions
		for i, region := range regions {
			if region.Name == name || region.Nested && strings.HasPrefix(region.Name, name+".") {
				for _, context := range contextsOf(report, &regions[i]) {
					context, _, _ = strings.Cut(context, "[")
					contexts[context[strings.LastIndexByte(context, '|')+1:]] = s.qname(id)
				}
			}
		}
	}
	tests := map[*flow.Test]string{}
	for i := range s.suite().Tests {
		// pytest-cov writes node ids from its rootdir. coverage.py itself writes the function's dotted name from its import root.
		test := &s.suite().Tests[i]
		function := s.suite().Function(test)
		dotted := strings.ReplaceAll(strings.TrimSuffix(s.summary(function.Module).Path, ".py"), "/", ".") + "." + s.qualifiedName(function)
		for separator, whole := range map[string]string{"/": test.ID, ".": dotted} {
			for ending, more := whole, true; more && tests[test] == ""; _, ending, more = strings.Cut(ending, separator) {
				if ran := contexts[ending]; ran != "" {
					tests[test] = ran
				}
			}
		}
	}
	return tests, nil
}

func (s *Session) summarizeTests(tests []selectedTest, details bool, c *certainty) TestSelection {
	selection := TestSelection{TestFiles: []string{}, TestModules: []string{}, Possible: []string{}}
	rank := func(test selectedTest) int { return slices.Index(selectionReasons, test.Reason) }
	slices.SortFunc(tests, func(a, b selectedTest) int {
		return cmp.Or(a.Distance-b.Distance, rank(a)-rank(b), cmp.Compare(a.ID, b.ID))
	})
	best := map[int]int{}
	for _, test := range tests {
		if known, seen := best[test.module]; !seen || rank(test) < known {
			best[test.module] = rank(test)
		}
	}
	counts := map[string]int{}
	for _, module := range slices.Sorted(maps.Keys(best)) {
		summary, reason := s.summary(module), selectionReasons[best[module]]
		selection.files = append(selection.files, testFile{summary.Path, summary.Name, reason == "possible"})
		selection.TestFiles, selection.TestModules = append(selection.TestFiles, summary.Path), append(selection.TestModules, summary.Name)
		if counts[reason]++; reason == "possible" {
			selection.Possible = append(selection.Possible, summary.Path)
		}
	}
	slices.Sort(selection.TestFiles)
	slices.Sort(selection.Possible)
	selection.ViaCall, selection.ViaMock, selection.ViaCoverage = counts["call"]+counts["possible"], counts["mock"], counts["coverage"]
	if selection.Total, selection.Command = len(best), s.pytestCommand(slices.Collect(maps.Keys(best))); details {
		selection.Tests = orEmpty(tests)
	}
	if count := len(selection.Possible); count > 0 {
		c.others = append(c.others, Remedy{"possible_sites", fmt.Sprintf(
			"possible_test_files has %d %s that may not be affected after all; pytest_cmd runs them too, and --details says why", count, plural(count, "file"))})
	}
	// Any step of any chain could lie in what did not parse.
	c.unparsed = s.unparsed(nil, nil)
	return selection
}

// pytestCommand returns a POSIX shell's command for some files. It runs from the working folder if that is in the project, and else from the root.
func (s *Session) pytestCommand(modules []int) string {
	slices.SortFunc(modules, func(a, b int) int { return cmp.Compare(s.summary(a).Path, s.summary(b).Path) })
	here := "."
	if dir, err := os.Getwd(); err == nil && s.options.Root == "" {
		if relative, inside := s.tree.Rel(filepath.Join(dir, "x")); inside {
			here = path.Dir(relative)
		}
	}
	// One run reads one configuration.
	runs := map[string][]string{}
	for _, module := range modules {
		file, root := s.summary(module).Path, s.allWirings()[module].Collected.Root
		// pytest reads these as part of a node id, so only a folder above can be named.
		for strings.Contains(file, "[") || strings.Contains(file, "::") || textfile.Printable(file) != file {
			file = path.Dir(file)
		}
		if relative, err := filepath.Rel(here, file); err == nil {
			file = filepath.ToSlash(relative)
		}
		if file[0] == '-' || file[0] == '@' {
			file = "./" + file
		}
		runs[root] = append(runs[root], textfile.ShellWord(file))
	}
	var commands []string
	for _, root := range slices.Sorted(maps.Keys(runs)) {
		commands = append(commands, "pytest "+strings.Join(slices.Compact(runs[root]), " "))
	}
	return strings.Join(commands, " && ")
}

func (r *testImpactResult) Rows() render.Rows {
	if r.Tests != nil {
		return rowsOf(r.Tests).Under("tests")
	}
	return rowsOf(r.files).Under("test_files", "test_modules")
}

func (r *testImpactResult) Text(t *render.Text) { r.write(t) }

func (r *TestSelection) write(t *render.Text) {
	for _, test := range r.Tests {
		t.Line("%s  [%s] %s", test.ID, test.Reason, strings.Join(test.Via, " > "))
	}
	t.Line("%s", cmp.Or(r.Command, "no test is affected"))
}
