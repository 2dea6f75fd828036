package view

import (
	"codemap/pkg/internal/index"
)

// Filter says which modules an answer includes. The zero value includes all.
type Filter struct {
	ExcludeTests bool
	Entity       string // "" for any
}

// Keeps reports whether a module passes the filter.
func (f Filter) Keeps(module *index.Summary) bool {
	return (!f.ExcludeTests || module.Entity != "test") && (f.Entity == "" || module.Entity == f.Entity)
}

// Listing is a filter, and the most rows that a list may have; 0 for no limit.
type Listing struct {
	Filter
	Limit int
}

// Keeper returns a filter's test for module ids. The empty filter reads nothing from the index.
func (v *View) Keeper(filter Filter) func(id int) bool {
	return func(id int) bool { return filter == Filter{} || filter.Keeps(v.Summary(id)) }
}
