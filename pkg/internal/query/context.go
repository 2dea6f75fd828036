package query

import (
	"cmp"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

const (
	nearestTests = 5
	perLine      = 10 // bytes of line number and punctuation
)

func contextCommand() *Command {
	return &Command{
		Name: "context", Operands: "SYMBOL", Summary: "Give what is needed to change a function: source, callees, callers, overrides and tests",
		Details: "Within the budget the source gets up to half, the lists share the rest, and omitted counts what was cut. A token is taken as four bytes of the text form.",
		Example: "Cart.total --budget 500", Result: new(contextResult), run: orByName(runContext, contextByName),
		flags: []flag{excludeTestsFlag, budgetFlag(2000)},
	}
}

type contextResult struct {
	versioned
	asked
	contextRow
	Callees      []signature    `json:"callees"`
	Callers      []contextSite  `json:"callers"`
	Overrides    []relative     `json:"overrides"`
	OverriddenBy []relative     `json:"overridden_by"`
	Tests        []nearTest     `json:"tests"`
	Possible     []PossibleCall `json:"possible_callers"`
	Unsure
	Omitted map[string]int `json:"omitted"`
	covered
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

func runContext(s *Session, r *Request) (Result, error) {
	id, question, err := s.ask(r.Operands[0])
	if err != nil {
		return nil, err
	}
	if id.Position == index.ModuleCode {
		return nil, NewFailure(process.Usage, "context needs a function, class or variable", "")
	}
	symbol, c := s.definition(id), ofCalls("")
	result := &contextResult{asked: question, Omitted: map[string]int{}}
	result.contextRow = contextRow{Path: s.summary(id.Module).Path, StartLine: cmp.Or(symbol.DecoratorLine, symbol.StartLine), EndLine: symbol.EndLine}
	if lines := s.source(id.Module).lines; lines != nil {
		result.Source = lines.Slice(result.StartLine, result.EndLine)
	}
	var d unresolvedSites
	callers := s.callersOf(id, r, &d)
	for _, inTests := range []bool{false, true} { // tests have a list of their own, so other callers go first
		for _, row := range callers {
			if (s.summary(row.id.Module).Entity == "test") == inTests {
				result.Callers = append(result.Callers, contextSite{row.Caller, row.Path, row.Lines[0], s.code(row.id.Module, row.Lines[0])})
			}
		}
	}
	result.Callees = s.calleeSignatures(id)
	if s.usageOf(id).Kind != index.ClassTarget {
		result.Overrides, result.OverriddenBy = s.family(id, "overrides", above, below), s.overriders(id)
	}
	if !r.excludeTests {
		result.Tests = s.testsNear(id)
	}
	result.Possible, result.Unsure = s.settle(&d, r, "possible_callers", false, &c)
	result.fit(r.budget, &c)
	result.covered = s.cover(c)
	return result, nil
}

// calleeSignatures lists each of the project's symbols that a symbol calls, once. Overrides come last.
func (s *Session) calleeSignatures(id index.SymbolID) (signatures []signature) {
	calls, seen := s.calleesOf(id, new(unresolvedSites)), map[index.SymbolID]bool{id: true}
	for _, overrides := range []bool{false, true} {
		for _, call := range calls {
			if call.id != nil && !seen[*call.id] && (call.Resolution == "override") == overrides {
				seen[*call.id] = true
				signatures = append(signatures, s.signatureOf(*call.id))
			}
		}
	}
	return signatures
}

// signatureOf gives a definition's header on one line; for a class, with that of its constructor.
func (s *Session) signatureOf(id index.SymbolID) signature {
	const longestHeader = 40
	symbol := s.definition(id)
	found := signature{QName: s.qname(id), Path: s.summary(id.Module).Path, Line: symbol.StartLine}
	if lines := s.source(id.Module).lines; lines != nil {
		found.Signature = outline.PythonHeader(lines.Slice(symbol.StartLine, min(symbol.EndLine, symbol.StartLine+longestHeader)))
	}
	if s.usageOf(id).Kind == index.ClassTarget {
		for _, constructor := range s.membersOf(id, "__init__") {
			found.Signature += ": " + s.signatureOf(constructor).Signature
		}
	}
	return found
}

// testsNear returns the first few test functions among a symbol's callers, their callers and so on.
func (s *Session) testsNear(id index.SymbolID) (tests []nearTest) {
	checked := 1
	collect := func(w *callerWalk, _ int) bool {
		for ; checked < len(w.order) && len(tests) < nearestTests; checked++ {
			from := w.order[checked]
			if module, name := s.summary(from.Module), s.qualifiedName(from); module.Entity == "test" && strings.HasPrefix(pyname.Last(name), "test") {
				tests = append(tests, nearTest{module.Path + "::" + strings.ReplaceAll(name, ".", "::"), s.usageOf(from).Line, w.steps[from].depth})
			}
		}
		return len(tests) < nearestTests
	}
	collect(s.walkCallers(id, collect), 0)
	return tests
}

// budgeted is a list that can be cut to fit.
type budgeted struct {
	key   string
	sizes []int
	cut   func(kept int)
	kept  int
}

func budget[T any](key string, list *[]T, size func(T) int) *budgeted {
	b := &budgeted{key: key, cut: func(kept int) { *list = orEmpty((*list)[:kept]) }}
	for _, row := range *list {
		b.sizes = append(b.sizes, size(row)+perLine)
	}
	return b
}

// fit cuts the source and the lists to a number of tokens. The lists take turns, so that each keeps its first rows.
func (r *contextResult) fit(tokens int, c *certainty) {
	const headings = 150
	ofRelative := func(row relative) int { return len(row.Path) + len(row.Relation) + len(row.QName) }
	lines := strings.SplitAfter(r.Source, "\n")
	source := budget("source_lines", &lines, func(line string) int { return len(line) - perLine })
	lists := []*budgeted{
		budget("callers", &r.Callers, func(row contextSite) int { return len(row.Path) + len(row.Text) }),
		budget("callees", &r.Callees, func(row signature) int { return len(row.Path) + len(row.Signature) }),
		budget("overrides", &r.Overrides, ofRelative), budget("overridden_by", &r.OverriddenBy, ofRelative),
		budget("tests", &r.Tests, func(row nearTest) int { return len(row.ID) }),
		budget("possible_callers", &r.Possible, func(row PossibleCall) int { return len(row.Path) + len(row.Text) }),
		budget("escapes", &r.Escapes, func(row Escape) int { return len(row.Path) + len(row.Reason) }),
	}
	left := tokens*outline.BytesPerToken - headings
	take := func(b *budgeted, reserve int) bool {
		fits := b.kept < len(b.sizes) && (tokens == 0 || b.sizes[b.kept] <= left-reserve || b == source && b.kept == 0)
		if fits {
			left -= b.sizes[b.kept]
			b.kept++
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
		if b.cut(b.kept); b.kept < len(b.sizes) {
			r.Omitted[b.key], c.available, c.raise = len(b.sizes)-b.kept, max(c.available, len(b.sizes)), "--budget 0"
		}
	}
	r.Source = strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

func (r *contextResult) Rows() render.Rows { return rowsOf([]contextRow{r.contextRow}).Under("source") }

func (r *contextResult) Text(t *render.Text) {
	t.Heading("%s:%d-%d: %s", r.Path, r.StartLine, r.EndLine, r.QName)
	t.Block(r.Source)
	if cut := r.Omitted["source_lines"]; cut > 0 {
		t.Line("(%d more %s)", cut, plural(cut, "line"))
	}
	section := func(key string, shown int) {
		if shown+r.Omitted[key] > 0 {
			t.Heading("%s%s:", key, outOf(shown, shown+r.Omitted[key]))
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
	writeUnsure(t, r.Possible, r.Unsure)
}
