package analysis

import (
	"cmp"
	"strings"

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// loadedCoverage holds a view's report.
type loadedCoverage struct{ *coverage.Report }

// locationOf returns where a view's index is kept, if that is the project's own place.
func locationOf(v *view.View) (_ index.Location, isOwn bool) {
	for _, location := range index.Locations(v.Tree.Path) {
		if location.IndexPath() == v.Index.Path {
			return location, true
		}
	}
	return index.Location{}, false
}

// Coverage returns the coverage that scan-index has loaded, and has it loaded again if the data file is newer.
// The report is empty if there is none.
func Coverage(v *view.View) (*coverage.Report, error) {
	loaded := cached(v, func() *loadedCoverage { return new(loadedCoverage) })
	if loaded.Report != nil {
		return loaded.Report, nil
	}
	report := readCoverage(v)
	if report.Source != "" && report.IsOutdated() && !v.IsFrozen() {
		return LoadCoverage(v, report.Source)
	}
	loaded.Report = report
	return report, nil
}

func readCoverage(v *view.View) *coverage.Report {
	if location, isOwn := locationOf(v); isOwn {
		return cmp.Or(coverage.Load(location), new(coverage.Report))
	}
	return new(coverage.Report)
}

// LoadCoverage has scan-index load a data file, and returns the new report.
func LoadCoverage(v *view.View, dataFile string) (*coverage.Report, error) {
	if _, err := v.Rescan(telemetry.SelfHeal, "--with-coverage", dataFile); err != nil {
		return nil, err
	}
	loaded := cached(v, func() *loadedCoverage { return new(loadedCoverage) })
	loaded.Report = readCoverage(v)
	return loaded.Report, nil
}

// RecordedSources returns the files that a report was measured on, or nil if they were not kept.
func RecordedSources(v *view.View, report *coverage.Report) *coverage.Sources {
	if location, isOwn := locationOf(v); isOwn {
		return report.OpenSources(location)
	}
	return nil
}

// ContextsOf returns the tests that ran a region, without the phase that pytest-cov adds.
func ContextsOf(report *coverage.Report, region *coverage.Region) (names []string) {
	for _, position := range region.Contexts {
		if position >= 0 && position < len(report.Contexts) && report.Contexts[position] != "" {
			names = append(names, withoutPhase(report.Contexts[position]))
		}
	}
	return lists.SortedSet(names)
}

func withoutPhase(context string) string {
	for _, phase := range frameworks.CoveragePhases {
		context = strings.TrimSuffix(context, phase)
	}
	return context
}

// regionsOf returns the regions of a symbol, and of the functions inside it.
func regionsOf(report *coverage.Report, file, name string) (regions []coverage.Region) {
	for _, region := range report.Files[file].Regions {
		if region.Name == name || region.Nested && strings.HasPrefix(region.Name, name+".") {
			regions = append(regions, region)
		}
	}
	return regions
}

// contextTests ties a report's contexts to a view's tests.
type contextTests struct {
	tests      map[int][]*testselect.Test // by the context's position
	hasContext map[*testselect.Test]bool
}

func testsByContext(v *view.View, report *coverage.Report) *contextTests {
	return cached(v, func() *contextTests {
		positions := map[string][]int{}
		for position, context := range report.Contexts {
			context, _, _ = strings.Cut(withoutPhase(context), "[")
			context = context[strings.LastIndexByte(context, '|')+1:]
			positions[context] = append(positions[context], position)
		}
		delete(positions, "")
		found := &contextTests{map[int][]*testselect.Test{}, map[*testselect.Test]bool{}}
		for i := range Suite(v).Tests {
			// pytest-cov writes node ids from its rootdir. coverage.py itself writes the function's dotted name from its import root.
			test := &Suite(v).Tests[i]
			function := Suite(v).Function(test)
			dotted := strings.ReplaceAll(strings.TrimSuffix(v.Path(function.Module), ".py"), "/", ".") + "." + v.QualifiedName(function)
			for separator, whole := range map[string]string{"/": test.ID, ".": dotted} {
				for ending, more := whole, true; more && !found.hasContext[test]; _, ending, more = strings.Cut(ending, separator) {
					for _, position := range positions[ending] {
						found.tests[position], found.hasContext[test] = append(found.tests[position], test), true
					}
				}
			}
		}
		found.addGenerated(Suite(v), positions)
		return found
	})
}

// addGenerated gives each context of a test that is made at run time to the file or the class that stands for it.
func (c *contextTests) addGenerated(suite *testselect.Suite, positions map[string][]int) {
	byID := map[string]*testselect.Test{}
	for i := range suite.Tests {
		byID[suite.Tests[i].ID] = &suite.Tests[i]
	}
	for context, all := range positions {
		for outer := context; c.tests[all[0]] == nil && strings.Contains(outer, "::"); {
			if outer = outer[:strings.LastIndex(outer, "::")]; byID[outer] != nil {
				for _, position := range all {
					c.tests[position], c.hasContext[byID[outer]] = []*testselect.Test{byID[outer]}, true
				}
			}
		}
	}
}

// TestsThatRan returns the tests in whose contexts coverage.py saw one of some symbols run, each with such a symbol.
func TestsThatRan(v *view.View, report *coverage.Report, ids []index.SymbolID) map[*testselect.Test]string {
	if len(report.Contexts) == 0 {
		return nil
	}
	tests := map[*testselect.Test]string{}
	for _, id := range ids {
		for _, region := range regionsOf(report, v.Path(id.Module), v.QualifiedName(id)) {
			for _, position := range region.Contexts {
				for _, test := range testsByContext(v, report).tests[position] {
					tests[test] = v.QName(id)
				}
			}
		}
	}
	return tests
}
