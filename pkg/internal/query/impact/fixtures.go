package impact

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/fuzzy"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// FixtureOrigin says where a fixture comes from. Both are null for one that is not the project's.
type FixtureOrigin struct {
	Scope     *string `json:"scope"`
	DefinedIn *string `json:"defined_in"` // a module
	QName     string  `json:"qname,omitempty"`
}

func originOf(v *view.View, fixture testselect.Fixture) FixtureOrigin {
	if fixture.Defined == nil {
		return FixtureOrigin{}
	}
	return FixtureOrigin{&fixture.Scope, &v.Summary(fixture.Defined.Module).Name, v.QName(*fixture.Defined)}
}

func fromFixtures(v *view.View) view.Completeness {
	c := view.FromSyntax("pytest-fixture-deps")
	c.Unparsed = v.Unparsed(func(id int) bool { return analysis.Project(v).IsTest(id) || v.Runtimes()[id].IsPlugin }, nil)
	v.CheckUnseenModules(&c)
	return c
}

func FixtureRdeps() *command.Command {
	return &command.Command{
		Name: "fixture-rdeps", Operands: "FIXTURE", Summary: "List the test files that use a pytest fixture",
		Details: "That includes use through other fixtures, autouse and usefixtures. A name gives a row for each definition that a file gets under it; " +
			"MODULE::FUNCTION gives only one.",
		Example: "cart", Result: new(fixtureUsersResult), New: command.WithoutFlags(runFixtureRdeps),
	}
}

type fixtureUsersResult struct {
	command.Versioned
	Fixture   string        `json:"fixture"`
	Count     int           `json:"count"`
	TestFiles []fixtureUser `json:"test_files"`
	// Possible holds the tests that ask for a fixture by a computed name.
	Possible []string `json:"possible_tests,omitempty"`
	view.Assessment
}

type fixtureUser struct {
	Module string `json:"module"`
	Path   string `json:"path"`
	FixtureOrigin
	Tests []string `json:"tests"`
}

// fixtureTest returns a test for the fixtures that a target means, and whether the project defines any.
func fixtureTest(v *view.View, target string) (means func(testselect.Fixture) bool, isDefined bool, names []string, err error) {
	var ids []index.SymbolID
	for module, runtime := range v.Runtimes() {
		for _, fixture := range runtime.Fixtures {
			names, ids = append(names, fixture.Name), append(ids, index.SymbolID{Module: module, Position: fixture.Position})
		}
	}
	if !strings.ContainsAny(target, ".:") || slices.Contains(names, target) {
		return func(f testselect.Fixture) bool { return f.Name == target }, slices.Contains(names, target), names, nil
	}
	id, err := v.SymbolTarget(target)
	return func(f testselect.Fixture) bool { return f.Defined != nil && *f.Defined == id }, slices.Contains(ids, id), names, err
}

func runFixtureRdeps(v *view.View, operands []string) (command.Result, error) {
	result, c := &fixtureUsersResult{Fixture: operands[0], TestFiles: []fixtureUser{}}, fromFixtures(v)
	means, isDefined, names, err := fixtureTest(v, result.Fixture)
	if err != nil {
		return nil, err
	}
	rows := map[[2]string]int{}
	var askers []string
	for i, test := range analysis.Suite(v).Tests {
		for _, fixture := range analysis.Suite(v).Closure(&analysis.Suite(v).Tests[i]) {
			if fixture.Name == facts.AnyFixture {
				askers = append(askers, test.ID)
			}
			if !means(fixture) {
				continue
			}
			module, origin := v.Summary(test.Module), originOf(v, fixture)
			key := [2]string{module.Path, origin.QName}
			if _, seen := rows[key]; !seen {
				rows[key], result.TestFiles = len(result.TestFiles), append(result.TestFiles, fixtureUser{module.Name, module.Path, origin, nil})
			}
			result.TestFiles[rows[key]].Tests = append(result.TestFiles[rows[key]].Tests, test.ID)
		}
	}
	if len(rows) == 0 && !isDefined {
		return nil, v.NotIndexed("fixture not indexed", result.Fixture, fuzzy.Suggest(result.Fixture, lists.SortedSet(names)), c.Unparsed)
	}
	result.Possible, c.PossibleCount, c.PossibleKey = askers, len(askers), "possible_tests"
	result.Count, result.Assessment = len(result.TestFiles), v.Assess(c)
	return result, nil
}

func (r *fixtureUsersResult) Rows() render.Rows {
	return command.RowsOf(r.TestFiles).Under("test_files")
}

func (r *fixtureUsersResult) Text(t *render.Text) {
	t.IfNone(len(r.TestFiles), "no test uses it")
	for _, row := range r.TestFiles {
		t.Line("%s  %d %s  [%s]", row.Path, len(row.Tests), english.Plural(len(row.Tests), "test"), cmp.Or(row.QName, "not in the project"))
	}
}
