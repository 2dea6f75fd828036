// Package analysis builds the project-wide graphs from a view, each at its first use, and keeps them with that view.
//
// The algorithms are in the packages below it. Those take an index reader, so that they can be tested without a view.
package analysis

import (
	"strings"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// cached is Derived for a value that can always be built.
func cached[T any](v *view.View, build func() *T) *T {
	value, _ := view.Derived(v, func() (*T, error) { return build(), nil })
	return value
}

// Project returns the whole project's graph of uses.
func Project(v *view.View) *flow.Project {
	return cached(v, func() *flow.Project {
		groups := v.Groups()
		return flow.Load(v.Index, v.Summaries(), v.Runtimes(), v.Links(), groups)
	})
}

// Suite returns the project's tests and fixtures.
func Suite(v *view.View) *flow.Suite {
	return cached(v, func() *flow.Suite { return flow.NewSuite(Project(v)) })
}

// TestGraph returns the graph of what each test may run.
func TestGraph(v *view.View) *flow.Runs {
	return cached(v, func() *flow.Runs { return flow.NewRuns(Suite(v)) })
}

// LiveGraph returns the graph of what entry points and tests keep alive.
func LiveGraph(v *view.View) *flow.Life {
	return cached(v, func() *flow.Life { return flow.NewLife(Suite(v)) })
}

// WhyLive says what keeps a symbol from being dead; "" if it is.
func WhyLive(v *view.View, id index.SymbolID) string {
	root, chain, _ := LiveGraph(v).Why(id)
	switch {
	case len(chain) > 1:
		step, object := chain[len(chain)-2], "it"
		if strings.Contains(step.Reason, " the ") { // as in "has the field"
			object = v.QualifiedName(id)
		}
		return v.QName(step.ID) + " " + step.Reason + " " + object
	case root.Reason == flow.InTests:
		return ""
	}
	return root.Reason
}
