// Package testselect finds the tests that a change may affect.
//
// [NewSuite] collects the tests as pytest would, and looks up the fixtures and hooks of each. [New] then builds a
// graph of what each test may run, as the reach package describes. Selection takes two walks over that graph.
// The first goes forwards from the tests, and records at each node which test files reach it, with one bit for each
// file. The second, [Graph.Select], goes backwards from what changed and finds the single tests.
//
// The file sets are what keeps a call on an unknown receiver from selecting everything:
//
//	def show(item):
//	    return item.label()  # may be Book.label or Film.label
//
// A change to Book.label selects a test that calls show only if that test's file also reaches the class Book.
package testselect
