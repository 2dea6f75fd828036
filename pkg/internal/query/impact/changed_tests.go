package impact

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/breakage"
	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
)

// selectChanged returns the tests that reach what changed, and those that reached what was removed and still exist.
// It takes the files that some code names out of c.Unmapped, and returns them.
func (s *selector) selectChanged(c *breakage.Comparison, broken []breakage.Site) (tests []selectedTest, named []string, err error) {
	gone, present := changesToTest(c, broken)
	data := slices.DeleteFunc(slices.Clone(c.Unmapped), isProse)
	isNamed := addDataFiles(c.After, data, &present)
	c.Unmapped = slices.DeleteFunc(c.Unmapped, func(file string) bool { return isNamed[file] })
	named = slices.DeleteFunc(data, func(file string) bool { return !isNamed[file] })
	if gone.Symbols == nil && present.Symbols == nil && present.Scripts == nil && present.Loads == nil && present.Templates == nil {
		return nil, named, nil
	}
	if tests, err = s.testsOf(c.After, present); err != nil || gone.Symbols == nil {
		return tests, named, err
	}
	unselected := map[string]int{}
	for _, test := range analysis.Suite(c.After).Tests {
		unselected[test.ID] = test.Module
	}
	for _, test := range tests {
		delete(unselected, test.ID)
	}
	earlier, err := s.testsOf(c.Before, gone)
	for _, test := range earlier {
		if module, exists := unselected[test.ID]; exists {
			test.module = module
			tests = append(tests, test)
		}
	}
	return tests, named, err
}

// changesToTest returns what tests are selected for on each side.
func changesToTest(c *breakage.Comparison, broken []breakage.Site) (gone, present testselect.Change) {
	for _, file := range c.Files {
		gone.Symbols = append(gone.Symbols, file.Removed...)
		if file.NewModule < 0 {
			gone.Symbols, gone.Scripts = append(gone.Symbols, view.ModuleCode(file.OldModule)), append(gone.Scripts, file.OldModule)
			continue
		}
		present.Symbols = append(present.Symbols, file.Changed...)
		addRewired(c, file, &gone, &present)
		if file.MayFail {
			present.Loads = append(present.Loads, file.NewModule)
		}
		for _, name := range file.Rebound {
			present.Symbols = append(present.Symbols, c.After.Lookup(file.NewModule, name)...)
		}
		if file.Code {
			present.Symbols = append(present.Symbols, view.ModuleCode(file.NewModule))
		}
		if file.Script {
			present.Scripts = append(present.Scripts, file.NewModule)
		}
	}
	for _, site := range broken {
		if c.After.IsModule(site.Owner.Module) { // and not a template or configuration
			present.Symbols = append(present.Symbols, site.Owner)
		}
	}
	return gone, present
}

// addRewired adds the old versions of classes and redecorated functions. Tests may have reached those through a base class or a
// decorator that is now gone.
func addRewired(c *breakage.Comparison, file *breakage.File, gone, present *testselect.Change) {
	earlier := c.Before.SymbolsByName(file.OldModule)
	for _, id := range file.Changed {
		name := c.After.QualifiedName(id)
		_, sameDecorators := change.CompareHeaders(file.OldText, file.NewText, name)
		if old, existed := earlier[name]; existed && (!sameDecorators || c.After.Usage(id).Kind == index.ClassTarget) {
			gone.Symbols = append(gone.Symbols, old)
		}
	}
	// Without an override, a class may be abstract.
	for _, id := range file.Removed {
		name := c.Before.QualifiedName(id)
		if class, stays := c.After.SymbolNamed(file.NewModule, strings.TrimSuffix(name, "."+pyname.Last(name))); stays && c.Before.Usage(id).Parents != nil {
			present.Symbols = append(present.Symbols, class)
		}
	}
}
