package impact

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// The bounds of a fixture graph.
const (
	deepestFixture = 10
	mostFixtures   = 1000
)

func FixtureGraph() *command.Command {
	return &command.Command{
		Name: "fixture-graph", Operands: "FILE", Summary: "Show the fixtures that a test file's tests get, and what those ask for",
		Details: "FILE is a module, a path or the end of either. A file without tests gives the fixtures that it offers. " +
			"A fixture that has been expanded already is marked reference.",
		Example: "test_cart", Result: new(fixtureGraphResult), New: command.WithoutFlags(runFixtureGraph),
	}
}

type fixtureGraphResult struct {
	command.Versioned
	TestFile  string        `json:"test_file"`
	Path      string        `json:"path"`
	Fixtures  []FixtureNode `json:"fixtures"`
	Count     int           `json:"count"`
	Truncated bool          `json:"truncated,omitempty"`
	view.Assessment
}

func (r *fixtureGraphResult) Rows() render.Rows { return command.RowsOf(r.Fixtures).Under("fixtures") }

func (r *fixtureGraphResult) Text(t *render.Text) {
	t.IfNone(len(r.Fixtures), "no fixtures")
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

func (nodes FixtureNodes) walk(parent *FixtureNode, depth int, visit func(parent, node *FixtureNode, depth int)) {
	for i := range nodes {
		visit(parent, &nodes[i], depth)
		nodes[i].DependsOn.walk(&nodes[i], depth+1, visit)
	}
}

// moduleByEnding is ModuleTarget that also takes the end of a test's name or path.
func moduleByEnding(v *view.View, target string) (int, error) {
	id, err := v.ModuleTarget(target, false)
	if err == nil || view.AsFailure(err).Code() != process.NotIndexed {
		return id, err
	}
	ids := slices.DeleteFunc(v.ModuleIDs(), func(id int) bool {
		return !pyname.EndsIn(v.Summary(id).Name, target) && !strings.HasSuffix(v.Path(id), "/"+target)
	})
	switch len(ids) {
	case 0:
		return id, err
	case 1:
		return ids[0], nil
	}
	return id, view.Ambiguous(target, v.ModuleNames(ids))
}

// fixtureTree expands fixtures within the bounds.
type fixtureTree struct {
	*view.View
	expanded  map[string]bool
	nodes     int
	truncated bool
}

func (t *fixtureTree) expand(scope *testselect.Scope, fixture testselect.Fixture, above []string) FixtureNode {
	node := FixtureNode{Name: fixture.Name, FixtureOrigin: originOf(t.View, fixture), DependsOn: FixtureNodes{}}
	needs := analysis.Suite(t.View).Needs(scope, fixture)
	slices.SortStableFunc(needs, func(a, b testselect.Fixture) int { return cmp.Compare(a.Name, b.Name) })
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

func runFixtureGraph(v *view.View, operands []string) (command.Result, error) {
	id, err := moduleByEnding(v, operands[0])
	if err != nil {
		return nil, err
	}
	type root struct {
		testselect.Fixture
		scope *testselect.Scope
	}
	var roots []root
	for i, test := range analysis.Suite(v).Tests {
		if test.Module == id {
			for _, fixture := range analysis.Suite(v).Requested(&analysis.Suite(v).Tests[i]) {
				roots = append(roots, root{fixture, test.Scope()})
			}
		}
	}
	if scope := analysis.Suite(v).ScopeOf(id); !v.Runtimes()[id].IsTestFile() {
		for _, fixture := range analysis.Suite(v).Offered(scope) {
			roots = append(roots, root{fixture, scope})
		}
	}
	order := func(a, b root) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(originOf(v, a.Fixture).QName, originOf(v, b.Fixture).QName))
	}
	slices.SortStableFunc(roots, order)
	result, tree := &fixtureGraphResult{TestFile: v.Summary(id).Name, Path: v.Path(id), Fixtures: []FixtureNode{}}, fixtureTree{View: v, expanded: map[string]bool{}}
	for _, root := range slices.CompactFunc(roots, func(a, b root) bool { return order(a, b) == 0 }) {
		result.Fixtures = append(result.Fixtures, tree.expand(root.scope, root.Fixture, nil))
	}
	result.Count, result.Truncated, result.Assessment = len(result.Fixtures), tree.truncated, v.Assess(fromFixtures(v))
	return result, nil
}
