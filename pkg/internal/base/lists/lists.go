// Package lists has the slice helpers that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
)

// OrEmpty makes a list print as [] rather than null.
func OrEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// SortedSet sorts items in place and drops repeats. It never returns nil.
func SortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return OrEmpty(slices.Compact(items))
}

// Map returns the result of f for each item.
func Map[T, R any](items []T, f func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

// FalseFirst compares two conditions for a sort that puts the items with a false one first.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
