package impact

import (
	"slices"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// NoteUncollected makes an answer about tests incomplete if pytest also runs files that are not modules.
func NoteUncollected(v *view.View, c *view.Completeness) {
	const reason, mostHooks = "other_test_files", 3
	if hooks := analysis.Suite(v).Collectors(); hooks != nil {
		c.Remedies = append(c.Remedies, view.Remedy{
			Reason: reason, Remedy: "the tests that " + english.JoinSome(lists.Map(hooks, v.QName), mostHooks) + " makes of other files are not listed; run those too",
		})
	} else if slices.ContainsFunc(v.Runtimes(), func(r index.ModuleRuntime) bool { return r.HasDoctestFiles }) {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: reason, Remedy: "the doctests in text files are not listed; run those too"})
	}
}
