// Package mocks finds the lines on which tests check how a mock of some function was called.
//
// Such a line seldom has the function's name, and still breaks when the signature changes:
//
//	with patch.object(Store, "put") as fake:
//	    fill()
//	fake.assert_called_once_with("key")
//
// The index knows the patch. This package reads the syntax around it, and follows the mock from variable to variable.
package mocks

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
)

// IsMock reports whether a site puts something in the place of its target: by a patch, or by an assignment in a test.
func IsMock(v *view.View, site view.Site) bool {
	return site.Role == facts.Mocks ||
		site.Role == facts.Writes && site.Target.Kind == index.FunctionTarget && v.Summary(site.Owner.Module).Entity == "test"
}

// Findings is where some mocks go. Each site is as sure as the mock that it comes from.
type Findings struct {
	Assertions []view.Site
	// Lost holds the lines that hand a mock to code that is not followed, which may assert on it too.
	Lost []view.Site
}

// Follow follows the mocks among some sites.
func Follow(v *view.View, sites []view.Site) (all Findings) {
	for _, site := range sites {
		if site.Target.How > facts.Possibly || !v.IsModule(site.Owner.Module) {
			continue
		}
		if IsMock(v, site) {
			found := follow(v, site)
			all = Findings{append(all.Assertions, found.Assertions...), append(all.Lost, found.Lost...)}
		} else if site.Role != facts.Calls && v.Summary(site.Owner.Module).Entity == "test" && isAssertedOn(v, site) {
			all.Assertions = append(all.Assertions, site)
		}
	}
	return all
}

// isAssertedOn reports whether a site is the put of store.put.assert_called().
func isAssertedOn(v *view.View, site view.Site) bool {
	lines := v.File(site.Owner.Module).Lines
	if lines == nil {
		return false
	}
	line := lines.Text(site.Line)
	name, start := source.NameAt(line, site.Column-1)
	if name == "" || !strings.HasPrefix(line[start+len(name):], ".") {
		return false
	}
	attribute, _ := source.NameAt(line, start+len(name)+1)
	return frameworks.IsMockAssertion(attribute)
}
