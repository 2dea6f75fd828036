package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

// FixtureOrigin says where a fixture comes from. Both are null for one that is not the project's.
type FixtureOrigin struct {
	Scope     *string `json:"scope"`
	DefinedIn *string `json:"defined_in"` // a module
	QName     string  `json:"qname,omitempty"`
}

func (s *Session) originOf(fixture flow.Fixture) FixtureOrigin {
	if fixture.Defined == nil {
		return FixtureOrigin{}
	}
	return FixtureOrigin{&fixture.Scope, &s.summary(fixture.Defined.Module).Name, s.qname(*fixture.Defined)}
}

func (s *Session) ofFixtures() certainty {
	c := ofFlags("pytest-fixture-deps")
	c.unparsed = s.unparsed(func(id int) bool { return s.project().IsTest(id) || s.allWirings()[id].IsPlugin }, nil)
	return c
}

func fixtureRdepsCommand() *Command {
	return &Command{
		Name: "fixture-rdeps", Operands: "FIXTURE", Summary: "List the test files that use a pytest fixture",
		Details: "That includes use through other fixtures, autouse and usefixtures. A name gives a row for each definition that a file gets under it; " +
			"MODULE::FUNCTION gives only one.",
		Example: "cart", Result: new(fixtureUsersResult), run: runFixtureRdeps,
	}
}

type fixtureUsersResult struct {
	versioned
	Fixture   string        `json:"fixture"`
	Count     int           `json:"count"`
	TestFiles []fixtureUser `json:"test_files"`
	// Possible holds the tests that ask for a fixture by a computed name.
	Possible []string `json:"possible_tests,omitempty"`
	covered
}

type fixtureUser struct {
	Module string `json:"module"`
	Path   string `json:"path"`
	FixtureOrigin
	Tests []string `json:"tests"`
}

// fixtureTest returns a test for the fixtures that a target means, and whether the project defines any.
func (s *Session) fixtureTest(target string) (means func(flow.Fixture) bool, isDefined bool, names []string, err error) {
	var ids []index.SymbolID
	for module, wiring := range s.allWirings() {
		for _, fixture := range wiring.Fixtures {
			names, ids = append(names, fixture.Name), append(ids, index.SymbolID{Module: module, Position: fixture.Position})
		}
	}
	if !strings.ContainsAny(target, ".:") || slices.Contains(names, target) {
		return func(f flow.Fixture) bool { return f.Name == target }, slices.Contains(names, target), names, nil
	}
	id, err := s.symbolTarget(target)
	return func(f flow.Fixture) bool { return f.Defined != nil && *f.Defined == id }, slices.Contains(ids, id), names, err
}

func runFixtureRdeps(s *Session, r *Request) (Result, error) {
	result, c := &fixtureUsersResult{Fixture: r.Operands[0], TestFiles: []fixtureUser{}}, s.ofFixtures()
	means, isDefined, names, err := s.fixtureTest(result.Fixture)
	if err != nil {
		return nil, err
	}
	rows := map[[2]string]int{}
	var askers []string
	for i, test := range s.suite().Tests {
		for _, fixture := range s.suite().Closure(&s.suite().Tests[i]) {
			if fixture.Name == facts.AnyFixture {
				askers = append(askers, test.ID)
			}
			if !means(fixture) {
				continue
			}
			module, origin := s.summary(test.Module), s.originOf(fixture)
			key := [2]string{module.Path, origin.QName}
			if _, seen := rows[key]; !seen {
				rows[key], result.TestFiles = len(result.TestFiles), append(result.TestFiles, fixtureUser{module.Name, module.Path, origin, nil})
			}
			result.TestFiles[rows[key]].Tests = append(result.TestFiles[rows[key]].Tests, test.ID)
		}
	}
	if len(rows) == 0 && !isDefined {
		return nil, s.notIndexed("fixture not indexed", result.Fixture, suggest(result.Fixture, sortedSet(names)), c.unparsed)
	}
	result.Possible, c.possible, c.possibleKey = askers, len(askers), "possible_tests"
	result.Count, result.covered = len(result.TestFiles), s.cover(c)
	return result, nil
}

func (r *fixtureUsersResult) Rows() render.Rows { return rowsOf(r.TestFiles).Under("test_files") }

func (r *fixtureUsersResult) Text(t *render.Text) {
	for _, row := range r.TestFiles {
		t.Line("%s  %d %s  [%s]", row.Path, len(row.Tests), plural(len(row.Tests), "test"), cmp.Or(row.QName, "not in the project"))
	}
}

// The bounds of a fixture graph.
const (
	deepestFixture = 10
	mostFixtures   = 1000
)

func fixtureGraphCommand() *Command {
	return &Command{
		Name: "fixture-graph", Operands: "FILE", Summary: "Show the fixtures that a test file's tests get, and what those ask for",
		Details: "FILE is a module, a path or the end of either. A file without tests gives the fixtures that it offers. " +
			"A fixture that has been expanded already is marked reference.",
		Example: "test_cart", Result: new(fixtureGraphResult), run: runFixtureGraph,
	}
}

type fixtureGraphResult struct {
	versioned
	TestFile  string        `json:"test_file"`
	Path      string        `json:"path"`
	Fixtures  []FixtureNode `json:"fixtures"`
	Count     int           `json:"count"`
	Truncated bool          `json:"truncated,omitempty"`
	covered
}

// FixtureNode is a fixture with what it asks for.
type FixtureNode struct {
	Name string `json:"name"`
	FixtureOrigin
	DependsOn FixtureNodes `json:"depends_on"`
	Cycle     bool         `json:"cycle,omitempty"`
	Reference bool         `json:"reference,omitempty"`
	Truncated bool         `json:"truncated,omitempty"`
}

// FixtureNodes has a name so that a schema can cut the recursion.
type FixtureNodes []FixtureNode

// moduleByEnding is moduleTarget that also takes the end of a test's name or path.
func (s *Session) moduleByEnding(target string) (int, error) {
	id, err := s.moduleTarget(target, false)
	if err == nil || AsFailure(err).Code() != process.NotIndexed {
		return id, err
	}
	ids := slices.DeleteFunc(s.everyID(), func(id int) bool {
		return !hasDottedSuffix(s.summary(id).Name, target) && !strings.HasSuffix(s.summary(id).Path, "/"+target)
	})
	switch len(ids) {
	case 0:
		return id, err
	case 1:
		return ids[0], nil
	}
	return id, ambiguous(target, s.namesOf(ids))
}

// fixtureTree expands fixtures within the bounds.
type fixtureTree struct {
	*Session
	expanded  map[string]bool
	nodes     int
	truncated bool
}

func (t *fixtureTree) expand(scope *flow.Scope, fixture flow.Fixture, above []string) FixtureNode {
	node := FixtureNode{Name: fixture.Name, FixtureOrigin: t.originOf(fixture), DependsOn: FixtureNodes{}}
	needs := t.suite().Needs(scope, fixture)
	slices.SortStableFunc(needs, func(a, b flow.Fixture) int { return cmp.Compare(a.Name, b.Name) })
	switch t.nodes++; {
	case needs == nil:
	case slices.Contains(above, node.QName):
		node.Cycle = true
	case t.expanded[node.QName] && above != nil:
		node.Reference = true
	case len(above) >= deepestFixture || t.nodes >= mostFixtures:
		node.Truncated, t.truncated = true, true
	default:
		t.expanded[node.QName] = true
		for _, needed := range needs {
			node.DependsOn = append(node.DependsOn, t.expand(scope, needed, append(slices.Clip(above), node.QName)))
		}
	}
	return node
}

func runFixtureGraph(s *Session, r *Request) (Result, error) {
	id, err := s.moduleByEnding(r.Operands[0])
	if err != nil {
		return nil, err
	}
	type root struct {
		flow.Fixture
		scope *flow.Scope
	}
	var roots []root
	for i, test := range s.suite().Tests {
		if test.Module == id {
			for _, fixture := range s.suite().Requested(&s.suite().Tests[i]) {
				roots = append(roots, root{fixture, test.Scope()})
			}
		}
	}
	if scope := s.suite().ScopeOf(id); s.allWirings()[id].Collected == nil {
		for _, fixture := range s.suite().Offered(scope) {
			roots = append(roots, root{fixture, scope})
		}
	}
	order := func(a, b root) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(s.originOf(a.Fixture).QName, s.originOf(b.Fixture).QName))
	}
	slices.SortStableFunc(roots, order)
	result, tree := &fixtureGraphResult{TestFile: s.summary(id).Name, Path: s.summary(id).Path, Fixtures: []FixtureNode{}}, fixtureTree{Session: s, expanded: map[string]bool{}}
	for _, root := range slices.CompactFunc(roots, func(a, b root) bool { return order(a, b) == 0 }) {
		result.Fixtures = append(result.Fixtures, tree.expand(root.scope, root.Fixture, nil))
	}
	result.Count, result.Truncated, result.covered = len(result.Fixtures), tree.truncated, s.cover(s.ofFixtures())
	return result, nil
}

func (r *fixtureGraphResult) Rows() render.Rows { return rowsOf(r.Fixtures).Under("fixtures") }

func (nodes FixtureNodes) walk(parent *FixtureNode, depth int, visit func(parent, node *FixtureNode, depth int)) {
	for i := range nodes {
		visit(parent, &nodes[i], depth)
		nodes[i].DependsOn.walk(&nodes[i], depth+1, visit)
	}
}

func (r *fixtureGraphResult) Text(t *render.Text) {
	FixtureNodes(r.Fixtures).walk(nil, 0, func(_, node *FixtureNode, depth int) {
		origin := "not in the project"
		if node.Scope != nil {
			origin = *node.Scope + ", " + node.QName
		}
		t.Line("%s%s  [%s]", strings.Repeat("  ", depth), node.Name, origin)
	})
}

func (r *fixtureGraphResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.Path}}
	FixtureNodes(r.Fixtures).walk(&FixtureNode{Name: r.Path}, 0, func(parent, node *FixtureNode, _ int) {
		graph.Connect(cmp.Or(parent.QName, parent.Name), cmp.Or(node.QName, node.Name))
	})
	return graph
}
