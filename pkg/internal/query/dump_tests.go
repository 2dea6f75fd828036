package query

import (
	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/query/impact"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

type testRecord struct {
	ID string `json:"id"` // pytest's node id, without parameters
	// Path and Line are where it is defined, which for an inherited test is not the file of ID.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Generated is set if it stands for tests under ID whose names are known only at run time.
	Generated bool `json:"generated,omitempty"`
}

func dumpTests(v *view.View) *dumpResult {
	suite := analysis.Suite(v)
	records := make([]testRecord, len(suite.Tests))
	for i := range suite.Tests {
		test := &suite.Tests[i]
		id := suite.Function(test)
		records[i] = testRecord{test.ID, v.Path(id.Module), max(suite.Symbol(suite.NodeOf(id)).Line, 1), test.IsGenerated()}
	}
	c := view.FromLookup()
	c.Unparsed = v.Unparsed(suite.IsTest, nil)
	v.CheckUnseenModules(&c)
	impact.NoteUncollected(v, &c)
	return dumpOf(records, v.Assess(c), func(t *render.Text, r testRecord) { t.Step(r.Path, r.Line, r.ID) })
}
