// Package testselect finds the tests that a change may affect.
//
// [NewSuite] collects the tests as pytest would, and looks up the fixtures and hooks of each. A [Graph] says
// what each test may run, as the reach package describes. [Graph.Select] takes three steps:
//
//  1. It builds the part of the graph that leads to the change. The index lists the users of each symbol, so that reads nothing else.
//  2. It records at each of those nodes which test files reach it, with one bit for each file.
//  3. It walks backwards from the change with those sets, and finds the single tests.
//
// The file sets are what keeps a call on an unknown receiver from selecting everything:
//
//	def show(item):
//	    return item.label()  # may be Book.label or Film.label
//
// A change to Book.label selects a test that calls show only if that test's file also reaches the class Book.
package testselect
