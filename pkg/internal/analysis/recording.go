package analysis

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
)

// Recording applies coverage with test contexts to a view. It goes by the names of functions and tests, so lines may move.
type Recording struct {
	view   *view.View
	report *coverage.Report
	// EditedFiles counts the modules that differ from the recorded ones.
	EditedFiles int
	edits       map[index.SymbolID]map[string]bool
	// isUnknown holds the modules whose recorded text is not known, so that their lines say nothing.
	isUnknown map[int]bool
	// removed holds the regions of functions that are gone, by last name. Their tests may now run the method that they overrode.
	removed map[string][]coverage.Region
	// wasRun holds the test files that took part.
	wasRun   map[int]bool
	runs     map[index.SymbolID]measuredRuns
	imported map[*testselect.Test][]int
}

type measuredRuns struct {
	testselect.Runs
	isMeasured bool
}

// RecordingOf compares a view with the sources that a report was measured on.
func RecordingOf(v *view.View, report *coverage.Report, sources *coverage.Sources) *Recording {
	return cached(v, func() *Recording {
		r := &Recording{
			view: v, report: report, edits: map[index.SymbolID]map[string]bool{}, isUnknown: map[int]bool{},
			removed: map[string][]coverage.Region{}, wasRun: map[int]bool{}, runs: map[index.SymbolID]measuredRuns{}, imported: map[*testselect.Test][]int{},
		}
		for _, module := range v.ModuleIDs() {
			if entry := v.FileEntry(module); entry != nil && !sources.IsUnchanged(entry.Path, entry.Hash) {
				r.compare(module, sources.Read(entry.Path))
			}
			for _, context := range report.Files[v.Path(module)].ImportedIn {
				for _, test := range testsByContext(v, report).tests[context] {
					r.imported[test] = append(r.imported[test], module)
				}
			}
		}
		for _, tests := range testsByContext(v, report).tests {
			for _, test := range tests {
				r.wasRun[test.Module] = true
			}
		}
		return r
	})
}

func (r *Recording) compare(module int, recorded []byte) {
	v, path := r.view, r.view.Path(module)
	content, _ := v.Tree.ReadThrough(v.Overlay(), path, source.MaxSize, nil)
	symbols := v.SymbolsByName(module)
	symbols[""] = view.ModuleCode(module)
	for name, added := range change.Edits(change.NewOutline(path, recorded), change.NewOutline(path, content)) {
		if id, isSymbol := symbols[name]; isSymbol {
			r.edits[id] = added
		}
	}
	for _, region := range r.report.Files[path].Regions {
		if _, stays := symbols[region.Name]; !stays && region.Type == facts.Method {
			r.removed[pyname.Last(region.Name)] = append(r.removed[pyname.Last(region.Name)], region)
		}
	}
	r.isUnknown[module] = recorded == nil
	r.EditedFiles++
}

// HasTests reports whether any context names a test of the project.
func (r *Recording) HasTests() bool { return len(r.wasRun) > 0 }

// Edits implements testselect.Recording.
func (r *Recording) Edits() map[index.SymbolID]map[string]bool { return r.edits }

// ImportedBy implements testselect.Recording.
func (r *Recording) ImportedBy(test *testselect.Test) []int { return r.imported[test] }

// Knows implements testselect.Recording. A test with no context of its own was skipped, or ran nothing that was measured.
func (r *Recording) Knows(test *testselect.Test) bool {
	if !r.wasRun[test.Module] {
		return false
	}
	// An edit of a class, or of the module's own code, may have added it or ended its skip.
	function := Suite(r.view).Function(test)
	class, isMethod := r.view.ClassOf(function)
	_, isClassEdited := r.edits[class]
	_, isModuleEdited := r.edits[view.ModuleCode(test.Module)]
	return !isModuleEdited && (!isMethod || !isClassEdited) && (testsByContext(r.view, r.report).hasContext[test] || function.Module == test.Module && !r.hasEditedClass(test.Module))
}

func (r *Recording) hasEditedClass(module int) bool {
	for id := range r.edits {
		if id.Module == module && id.Position != index.ModuleCode && r.view.Usage(id).Kind == index.ClassTarget {
			return true
		}
	}
	return false
}

// RunsOf implements testselect.Recording.
func (r *Recording) RunsOf(id index.SymbolID) (testselect.Runs, bool) {
	if known, isKnown := r.runs[id]; isKnown || id.Position == index.ModuleCode || r.isUnknown[id.Module] {
		return known.Runs, known.isMeasured
	}
	name, contexts := r.view.QualifiedName(id), testsByContext(r.view, r.report)
	found := measuredRuns{Runs: testselect.Runs{Tests: map[*testselect.Test]bool{}, AroundTests: map[*testselect.Test]bool{}}}
	if kind := r.view.Usage(id).Kind; kind == index.FunctionTarget || kind == index.PropertyTarget {
		regions := regionsOf(r.report, r.view.Path(id.Module), name)
		found.isMeasured = slices.ContainsFunc(regions, func(region coverage.Region) bool { return region.Name == name && region.Statements > 0 })
		for _, region := range slices.Concat(regions, r.removed[pyname.Last(name)]) {
			for _, position := range region.Contexts {
				if position < 0 || position >= len(r.report.Contexts) {
					continue
				}
				context := r.report.Contexts[position]
				found.OutsideTests = found.OutsideTests || !strings.Contains(context, "::") && contexts.tests[position] == nil
				for _, test := range contexts.tests[position] {
					if found.Tests[test] = true; frameworks.IsFixturePhase(context) {
						found.AroundTests[test] = true
					}
				}
			}
		}
	}
	r.runs[id] = found
	return found.Runs, found.isMeasured
}
