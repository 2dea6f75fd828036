package analysis

import (
	"strings"

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// Coverage returns the coverage that scan-index has loaded, and has it loaded again if the data file is newer.
// The report is empty if there is none.
func Coverage(v *view.View) (*coverage.Report, error) {
	return view.Derived(v, func() (*coverage.Report, error) {
		for _, location := range index.Locations(v.Tree.Path) {
			if location.IndexPath() != v.Index.Path {
				continue
			}
			report := coverage.Load(location)
			if report != nil && report.IsOutdated() && !v.IsFrozen() {
				if _, err := v.Rescan(telemetry.SelfHeal, "--with-coverage", report.Source); err != nil {
					return nil, err
				}
				report = coverage.Load(location)
			}
			if report != nil {
				return report, nil
			}
		}
		return new(coverage.Report), nil
	})
}

// ContextsOf returns the tests that ran a region, without the phase that pytest-cov adds.
func ContextsOf(report *coverage.Report, region *coverage.Region) (names []string) {
	for _, position := range region.Contexts {
		if position >= 0 && position < len(report.Contexts) && report.Contexts[position] != "" {
			name := report.Contexts[position]
			for _, phase := range frameworks.CoveragePhases {
				name = strings.TrimSuffix(name, phase)
			}
			names = append(names, name)
		}
	}
	return lists.SortedSet(names)
}

// TestsThatRan returns the tests in whose contexts coverage.py saw one of some symbols run, each with such a symbol.
func TestsThatRan(v *view.View, report *coverage.Report, ids []index.SymbolID) map[*testselect.Test]string {
	if len(report.Contexts) == 0 {
		return nil
	}
	contexts := map[string]string{}
	for _, id := range ids {
		name, regions := v.QualifiedName(id), report.Files[v.Path(id.Module)].Regions
		for i, region := range regions {
			if region.Name == name || region.Nested && strings.HasPrefix(region.Name, name+".") {
				for _, context := range ContextsOf(report, &regions[i]) {
					context, _, _ = strings.Cut(context, "[")
					contexts[context[strings.LastIndexByte(context, '|')+1:]] = v.QName(id)
				}
			}
		}
	}
	tests := map[*testselect.Test]string{}
	for i := range Suite(v).Tests {
		// pytest-cov writes node ids from its rootdir. coverage.py itself writes the function's dotted name from its import root.
		test := &Suite(v).Tests[i]
		function := Suite(v).Function(test)
		dotted := strings.ReplaceAll(strings.TrimSuffix(v.Path(function.Module), ".py"), "/", ".") + "." + v.QualifiedName(function)
		for separator, whole := range map[string]string{"/": test.ID, ".": dotted} {
			for ending, more := whole, true; more && tests[test] == ""; _, ending, more = strings.Cut(ending, separator) {
				if ran := contexts[ending]; ran != "" {
					tests[test] = ran
				}
			}
		}
	}
	return tests
}
