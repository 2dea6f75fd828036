package calls

import (
	"cmp"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// nearestTests is how many tests a context lists.
const nearestTests = 5

func Context() *command.Command {
	return &command.Command{
		Name: "context", Operands: "SYMBOL", Summary: "Give what is needed to change a function: source, callees, callers, overrides and tests",
		Details: "Within the budget the source gets up to half, the lists share the rest, and omitted counts what was cut. A token is taken as four bytes of the text form.",
		Example: "Cart.total --budget 500", Result: new(contextResult), New: command.With[contextOptions],
	}
}

type contextOptions struct {
	view.Listing
	budget int
}

func (o *contextOptions) Bind(f command.Flags) {
	f.ExcludeTests(&o.Filter)
	f.Budget(&o.budget, 2000)
}

type contextResult struct {
	command.Versioned
	view.Subject
	contextRow
	Callees      []signature         `json:"callees"`
	Callers      []contextSite       `json:"callers"`
	Overrides    []relative          `json:"overrides"`
	OverriddenBy []relative          `json:"overridden_by"`
	Tests        []nearTest          `json:"tests"`
	Possible     []view.PossibleCall `json:"possible_callers"`
	view.Unresolved
	Omitted map[string]int `json:"omitted"`
	view.Assessment
}

type contextRow struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"` // of the first decorator, if there is one
	EndLine   int    `json:"end_line"`
	Source    string `json:"source"`
}

type signature struct {
	QName     string `json:"qname"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Signature string `json:"signature"`
}

type contextSite struct {
	Caller string `json:"caller"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

type nearTest struct {
	ID       string `json:"id"` // as pytest takes it
	Line     int    `json:"line"`
	Distance int    `json:"distance"`
}

func (o *contextOptions) Run(v *view.View, operands []string) (command.Result, error) {
	id, subject, err := v.ResolveInAnyLanguage(operands[0])
	if err != nil {
		return nil, err
	}
	if !view.IsPython(id.Module) {
		return o.byName(v, id, subject), nil
	}
	if id.Position == index.ModuleCode {
		return nil, view.NewFailure(process.Usage, "context needs a function, class or variable", "")
	}
	symbol, c := v.Definition(id), view.FromCalls("")
	result := &contextResult{Subject: subject, Omitted: map[string]int{}}
	result.contextRow = contextRow{Path: v.Path(id.Module), StartLine: cmp.Or(symbol.DecoratorLine, symbol.StartLine), EndLine: symbol.EndLine}
	if lines := v.File(id.Module).Lines; lines != nil {
		result.Source = lines.Slice(result.StartLine, result.EndLine)
	}
	var d view.UnresolvedSites
	callers := callersOf(v, id, o.Filter, &d)
	for _, inTests := range []bool{false, true} { // tests have a list of their own, so other callers go first
		for _, row := range callers {
			if (v.Summary(row.id.Module).Entity == "test") == inTests {
				result.Callers = append(result.Callers, contextSite{row.Caller, row.Path, row.Lines[0], v.LineText(row.id.Module, row.Lines[0])})
			}
		}
	}
	result.Callees = calleeSignatures(v, id)
	if v.Usage(id).Kind != index.ClassTarget {
		result.Overrides, result.OverriddenBy = familyOf(v, id, "overrides", above, below), overriders(v, id)
	}
	if !o.ExcludeTests {
		result.Tests = testsNear(v, id)
	}
	result.Possible, result.Unresolved = v.ListUnresolved(&d, o.Listing, "possible_callers", false, &c)
	result.fit(o.budget, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

// calleeSignatures lists each of the project's symbols that a symbol calls, once. Overrides come last.
func calleeSignatures(v *view.View, id index.SymbolID) (signatures []signature) {
	calls, seen := calleesOf(v, id, new(view.UnresolvedSites)), map[index.SymbolID]bool{id: true}
	for _, overrides := range []bool{false, true} {
		for _, call := range calls {
			if call.id != nil && !seen[*call.id] && (call.Resolution == "override") == overrides {
				seen[*call.id] = true
				signatures = append(signatures, signatureOf(v, *call.id))
			}
		}
	}
	return signatures
}

// signatureOf gives a definition's header on one line; for a class, with that of its constructor.
func signatureOf(v *view.View, id index.SymbolID) signature {
	const longestHeader = 40
	symbol := v.Definition(id)
	found := signature{QName: v.QName(id), Path: v.Path(id.Module), Line: symbol.StartLine}
	if lines := v.File(id.Module).Lines; lines != nil {
		found.Signature = outline.PythonHeader(lines.Slice(symbol.StartLine, min(symbol.EndLine, symbol.StartLine+longestHeader)))
	}
	if v.Usage(id).Kind == index.ClassTarget {
		for _, constructor := range v.MembersOf(id, "__init__") {
			found.Signature += ": " + signatureOf(v, constructor).Signature
		}
	}
	return found
}

// testsNear returns the first few test functions among a symbol's callers, their callers and so on.
func testsNear(v *view.View, id index.SymbolID) (tests []nearTest) {
	checked := 1
	collect := func(w *callerWalk, _ int) bool {
		for ; checked < len(w.order) && len(tests) < nearestTests; checked++ {
			from := w.order[checked]
			if module, name := v.Summary(from.Module), v.QualifiedName(from); module.Entity == "test" && frameworks.IsTestFunction(pyname.Last(name)) {
				tests = append(tests, nearTest{module.Path + "::" + strings.ReplaceAll(name, ".", "::"), v.Usage(from).Line, w.steps[from].depth})
			}
		}
		return len(tests) < nearestTests
	}
	collect(walkCallers(v, id, collect), 0)
	return tests
}

// fit cuts the source and the lists to a number of tokens. The lists take turns, so that each keeps its first rows.
func (r *contextResult) fit(tokens int, c *view.Completeness) {
	const headings = 150
	ofRelative := func(row relative) int { return len(row.Path) + len(row.Relation) + len(row.QName) }
	lines := strings.SplitAfter(r.Source, "\n")
	source := command.NewBudgetedList("source_lines", &lines, func(line string) int { return len(line) - command.BytesPerRow })
	lists := []*command.BudgetedList{
		command.NewBudgetedList("callers", &r.Callers, func(row contextSite) int { return len(row.Path) + len(row.Text) }),
		command.NewBudgetedList("callees", &r.Callees, func(row signature) int { return len(row.Path) + len(row.Signature) }),
		command.NewBudgetedList("overrides", &r.Overrides, ofRelative), command.NewBudgetedList("overridden_by", &r.OverriddenBy, ofRelative),
		command.NewBudgetedList("tests", &r.Tests, func(row nearTest) int { return len(row.ID) }),
		command.NewBudgetedList("possible_callers", &r.Possible, func(row view.PossibleCall) int { return len(row.Path) + len(row.Text) }),
		command.NewBudgetedList("escapes", &r.Escapes, func(row view.Escape) int { return len(row.Path) + len(row.Reason) }),
	}
	left := tokens*outline.BytesPerToken - headings
	take := func(b *command.BudgetedList, reserve int) bool {
		fits := b.Kept < len(b.Sizes) && (tokens == 0 || b.Sizes[b.Kept] <= left-reserve || b == source && b.Kept == 0)
		if fits {
			left -= b.Sizes[b.Kept]
			b.Kept++
		}
		return fits
	}
	for half := left / 2; take(source, half); {
	}
	for took := true; took; {
		took = false
		for _, b := range lists {
			took = take(b, 0) || took
		}
	}
	for take(source, 0) {
	}
	for _, b := range append(lists, source) {
		if b.Cut(b.Kept); b.Kept < len(b.Sizes) {
			r.Omitted[b.Key], c.TotalAvailable, c.ShowAllFlag = len(b.Sizes)-b.Kept, max(c.TotalAvailable, len(b.Sizes)), "--budget 0"
		}
	}
	r.Source = strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

func (r *contextResult) Rows() render.Rows {
	return command.RowsOf([]contextRow{r.contextRow}).Under("source")
}

func (r *contextResult) Text(t *render.Text) {
	t.Heading("%s:%d-%d: %s", r.Path, r.StartLine, r.EndLine, r.QName)
	t.Block(r.Source)
	if cut := r.Omitted["source_lines"]; cut > 0 {
		t.Line("(%d more %s)", cut, english.Plural(cut, "line"))
	}
	section := func(key string, shown int) {
		if shown+r.Omitted[key] > 0 {
			t.Heading("%s%s:", key, command.OutOf(shown, shown+r.Omitted[key]))
		}
	}
	section("callees", len(r.Callees))
	for _, row := range r.Callees {
		t.Site(row.Path, row.Line, row.Signature)
	}
	section("callers", len(r.Callers))
	for _, row := range r.Callers {
		t.Site(row.Path, row.Line, row.Text)
	}
	section("overrides", len(r.Overrides))
	writeRelatives(t, r.Overrides)
	section("overridden_by", len(r.OverriddenBy))
	writeRelatives(t, r.OverriddenBy)
	section("tests", len(r.Tests))
	for _, row := range r.Tests {
		t.Line("%s", row.ID)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}
