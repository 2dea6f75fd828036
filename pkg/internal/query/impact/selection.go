package impact

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// selectionOptions are the flags of the commands that select tests.
type selectionOptions struct{ noMocks, details bool }

func (o *selectionOptions) bind(f command.Flags) {
	f.Switch(&o.noMocks, "no-mocks", "leave out the tests that only replace it with a mock")
	f.Switch(&o.details, "details", "list the single tests, nearest first, each with the chain that selected it")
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

func (r *TestSelection) write(t *render.Text) {
	for _, test := range r.Tests {
		t.Line("%s  [%s] %s", test.ID, test.Reason, strings.Join(test.Via, " > "))
	}
	// A part of the command would run, and miss tests. So a long one is left out whole.
	const longestCommand = 1500
	if len(r.Command) <= longestCommand || t.ShowsAll() {
		t.Verbatim("%s", cmp.Or(r.Command, "no test is affected"))
		return
	}
	t.Verbatim("%d test files are affected: %s", r.Total, r.countByFolder())
	t.Folded("their pytest command has %d bytes", len(r.Command))
}

// countByFolder gives "80 in shop/tests/, 3 in tests/", the largest first.
func (r *TestSelection) countByFolder() string {
	const mostFolders = 12
	counts := map[string]int{}
	for _, file := range r.files {
		counts[cmp.Or(view.TestFolder(file.Path), path.Dir(file.Path))]++
	}
	folders := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	text := english.JoinSome(lists.Map(folders, func(folder string) string { return fmt.Sprintf("%d in %s/", counts[folder], folder) }), mostFolders)
	if len(folders) > mostFolders {
		text += " " + english.Plural(len(folders)-mostFolders, "folder")
	}
	return text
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

func fromTests(scope string) view.Completeness {
	c := view.FromCalls(scope)
	c.NotCovered = append(c.NotCovered, "doctests")
	return c
}

// selectTests returns the tests that the graph, or else coverage, ties to a change.
func selectTests(v *view.View, change testselect.Change, report *coverage.Report, withChains bool) (tests []selectedTest) {
	seen := analysis.TestsThatRan(v, report, change.Symbols)
	for _, found := range analysis.TestGraph(v).Select(change, withChains) {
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
			if i > 0 || step.ID != analysis.Suite(v).Function(found.Test) {
				test.Via = append(test.Via, v.QName(step.ID))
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
	return tests
}

func summarizeTests(v *view.View, tests []selectedTest, details bool, c *view.Completeness) TestSelection {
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
		summary, reason := v.Summary(module), selectionReasons[best[module]]
		selection.files = append(selection.files, testFile{summary.Path, summary.Name, reason == "possible"})
		selection.TestFiles, selection.TestModules = append(selection.TestFiles, summary.Path), append(selection.TestModules, summary.Name)
		if counts[reason]++; reason == "possible" {
			selection.Possible = append(selection.Possible, summary.Path)
		}
	}
	slices.Sort(selection.TestFiles)
	slices.Sort(selection.Possible)
	selection.ViaCall, selection.ViaMock, selection.ViaCoverage = counts["call"]+counts["possible"], counts["mock"], counts["coverage"]
	if selection.Total, selection.Command = len(best), pytestCommand(v, slices.Collect(maps.Keys(best))); details {
		selection.Tests = lists.OrEmpty(tests)
	}
	if count := len(selection.Possible); count > 0 {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "possible_sites", Remedy: fmt.Sprintf(
			"possible_test_files has %d %s that may not be affected after all; pytest_cmd runs them too, and --details says why", count, english.Plural(count, "file")),
			Plain: fmt.Sprintf("%d of the test files may not be affected after all, and --details says why", count)})
	}
	NoteUncollected(v, c)
	// Any file that did not parse could hold a step from a test to the change.
	c.Unparsed = v.Unparsed(nil, nil)
	return selection
}

// pytestCommand returns a POSIX shell's command for some files. It runs from the working folder if that is in the project, and else from the root.
func pytestCommand(v *view.View, modules []int) string {
	slices.SortFunc(modules, func(a, b int) int { return cmp.Compare(v.Path(a), v.Path(b)) })
	here := "."
	if dir, err := os.Getwd(); err == nil && v.Options().Root == "" {
		if relative, inside := v.Tree.Rel(filepath.Join(dir, "x")); inside {
			here = path.Dir(relative)
		}
	}
	// One run reads one configuration.
	runs := map[string][]string{}
	for _, module := range modules {
		file, root := v.Path(module), v.Runtimes()[module].Collected.Root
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
		commands = append(commands, frameworks.PytestCommand+" "+strings.Join(slices.Compact(runs[root]), " "))
	}
	return strings.Join(commands, " && ")
}
