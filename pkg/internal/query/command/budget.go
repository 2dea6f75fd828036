package command

import (
	"codemap/pkg/internal/base/lists"
)

// BytesPerRow is what a row costs besides its text: the line number and punctuation.
const BytesPerRow = 10

// BudgetedList is a list of a result that can be cut to fit a token budget.
type BudgetedList struct {
	Key   string
	Sizes []int
	Cut   func(kept int)
	Kept  int
}

// NewBudgetedList prepares a list for cutting. size gives the bytes of one row's text, and key is the list's JSON key.
func NewBudgetedList[T any](key string, list *[]T, size func(T) int) *BudgetedList {
	b := &BudgetedList{Key: key, Cut: func(kept int) { *list = lists.OrEmpty((*list)[:kept]) }}
	for _, row := range *list {
		b.Sizes = append(b.Sizes, size(row)+BytesPerRow)
	}
	return b
}
