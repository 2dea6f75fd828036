package calls

import (
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"
)

// contextList is a list of a context, with the word for one of its rows.
type contextList struct {
	*command.BudgetedList
	noun string
}

// fit cuts the source and the lists to the budget, or the lists to --limit. The lists of one rank take turns, so that each keeps its first rows.
func (o *contextOptions) fit(r *contextResult, c *view.Completeness) {
	const headings = 150
	tokens := o.budget
	if o.flags.Changed("limit") && !o.flags.Changed("budget") {
		tokens = 0
	}
	isInTest := func(row contextSite) bool { return r.view.Summary(row.id.Module).Entity == "test" }
	inTests := slices.DeleteFunc(slices.Clone(r.Callers), func(row contextSite) bool { return !isInTest(row) })
	r.Callers = slices.DeleteFunc(r.Callers, isInTest)
	lines := strings.SplitAfter(r.Source, "\n")
	source := contextList{command.NewBudgetedList("source_lines", &lines, func(line string) int { return len(line) - command.BytesPerRow }), "source line"}
	first, second := o.listsOf(r, &inTests)

	left := tokens*outline.BytesPerToken - headings
	take := func(b contextList, reserve int) bool {
		isSource := b == source
		fits := b.Kept < len(b.Sizes) && (isSource || o.rows == 0 || b.Kept < o.rows) && (tokens == 0 || b.Sizes[b.Kept] <= left-reserve || isSource && b.Kept == 0)
		if fits {
			left -= b.Sizes[b.Kept]
			b.Kept++
		}
		return fits
	}
	for half := left / 2; take(source, half); {
	}
	for _, rank := range [][]contextList{first, second, {source}} {
		for took := true; took; {
			took = false
			for _, b := range rank {
				took = take(b, 0) || took
			}
		}
		if o.rows == 0 && slices.ContainsFunc(first, func(b contextList) bool { return b.Kept < len(b.Sizes) }) {
			left = 0 // a short row of a test must not take the place of a long one of production code
		}
	}
	o.cut(r, slices.Concat(first, second, []contextList{source}), c)
	r.Callers, r.Source = append(r.Callers, inTests...), strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

// listsOf returns the lists that get the budget first, and those that share what is left.
func (o *contextOptions) listsOf(r *contextResult, inTests *[]contextSite) (first, second []contextList) {
	v := r.view
	// The grouped format names a file once in a list.
	pathSizer := func() func(string) int {
		isNamed := map[string]bool{}
		return func(path string) (size int) {
			if !o.isGrouped || !isNamed[path] {
				size = len(path)
			}
			isNamed[path] = true
			return size
		}
	}
	ofPath, ofDoubtsPath, ofReason := pathSizer(), pathSizer(), pathSizer()
	ofEscape := func(row view.Escape) int {
		if o.isGrouped {
			return 2*ofReason(row.Reason) - command.BytesPerRow // each reason gets one line, with a few places
		}
		return len(row.Path) + len(row.Reason)
	}
	ofCaller := func(row contextSite) int {
		size := -command.BytesPerRow
		for _, line := range row.Lines {
			size += command.BytesPerRow + ofPath(row.Path) + len(v.LineText(row.id.Module, line)) + len(callerMark(v, row.id))
		}
		return size
	}
	ofRelative := func(row relative) int { return ofPath(row.Path) + len(row.Relation) + len(row.QName) }
	ofPossible := func(row view.PossibleCall) int {
		if row.Unlikely && o.isGrouped {
			return -command.BytesPerRow // it is only counted
		}
		return ofDoubtsPath(row.Path) + len(row.Text)
	}
	first = []contextList{
		{command.NewBudgetedList("callers", &r.Callers, ofCaller), "caller"},
		{command.NewBudgetedList("overrides", &r.Overrides, ofRelative), "override"},
		{command.NewBudgetedList("overridden_by", &r.OverriddenBy, ofRelative), "override"},
		{command.NewBudgetedList("other_overrides", &r.OtherOverrides, ofRelative), "override"},
	}
	return first, []contextList{
		{command.NewBudgetedList("possible_callers", &r.Possible, ofPossible), "possible line"},
		{command.NewBudgetedList("mocks", &r.Mocks, func(row familyLine) int { return ofPath(row.Path) + len(row.Text) }), "mock line"},
		{command.NewBudgetedList("callers", inTests, ofCaller), "test caller"},
		{command.NewBudgetedList("callees", &r.Callees, func(row signature) int { return len(row.Path) + len(row.Signature) }), "callee"},
		{command.NewBudgetedList("tests", &r.Tests, func(row nearTest) int { return len(row.ID) }), "nearest test"},
		{command.NewBudgetedList("escapes", &r.Escapes, ofEscape), "escape"},
	}
}

// cut drops the rows that were not kept, and says how many of each kind they are.
func (o *contextOptions) cut(r *contextResult, all []contextList, c *view.Completeness) {
	var nouns []string
	counts, totals := map[string]int{}, map[string]int{}
	for _, b := range all {
		totals[b.Key] += len(b.Sizes)
		if b.Cut(b.Kept); b.Kept == len(b.Sizes) {
			continue
		}
		if counts[b.noun] == 0 {
			nouns = append(nouns, b.noun)
		}
		counts[b.noun] += len(b.Sizes) - b.Kept
		r.Omitted[b.Key] += len(b.Sizes) - b.Kept
	}
	for key := range r.Omitted {
		c.TotalAvailable = max(c.TotalAvailable, totals[key])
	}
	for i, noun := range nouns {
		nouns[i] = fmt.Sprintf("%d %s", counts[noun], english.Plural(counts[noun], noun))
	}
	if c.CutWords, c.ShowAllFlag = strings.Join(nouns, ", "), "--budget 0"; o.rows > 0 && !o.flags.Changed("budget") {
		c.ShowAllFlag = "--limit 0"
	}
}
