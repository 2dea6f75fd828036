package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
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
		Name: "context", Operands: "SYMBOL", Summary: "Give what is needed to change a function: source, overrides, callers, mocks, callees and tests",
		Details: "For a method it covers the whole override family. Within the budget the source gets up to half. Callers outside tests and the definitions come next, " +
			"and the other lists share the rest; omitted counts what was cut. A token is taken as four bytes of the text or grouped form.",
		Example: "Cart.total --budget 500", Result: new(contextResult), New: command.With[contextOptions],
	}
}

type contextOptions struct {
	view.Listing
	flags               command.Flags
	budget, rows        int
	isFamily, isGrouped bool
}

func (o *contextOptions) PrepareGrouped() { o.isGrouped = true }

func (o *contextOptions) Bind(f command.Flags) {
	f.ExcludeTests(&o.Filter)
	f.Budget(&o.budget, 2000)
	f.BoolVar(&o.isFamily, "family", true, "cover the whole override family; --family=false covers the one method")
	f.Number(&o.rows, "limit", 0, "show at most `N` rows of each list, whatever the budget; 0 shows all")
	o.flags = f
}

type contextResult struct {
	command.Versioned
	view.Subject
	contextRow
	Callees      []signature   `json:"callees"`
	Callers      []contextSite `json:"callers"`
	Overrides    []relative    `json:"overrides"`
	OverriddenBy []relative    `json:"overridden_by"`
	// OtherOverrides holds the rest of the family, such as the overrides of the same base in other classes.
	OtherOverrides []relative          `json:"other_overrides"`
	Mocks          []familyLine        `json:"mocks"`
	Tests          []nearTest          `json:"tests"`
	Possible       []view.PossibleCall `json:"possible_callers"`
	view.Unresolved
	Omitted map[string]int `json:"omitted"`
	view.Assessment

	view *view.View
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
	Line   int    `json:"line"` // the first of Lines
	Text   string `json:"text"`
	Lines  []int  `json:"lines"`

	id index.SymbolID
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
	result := &contextResult{Subject: subject, Omitted: map[string]int{}, view: v}
	result.contextRow = contextRow{Path: v.Path(id.Module), StartLine: cmp.Or(symbol.DecoratorLine, symbol.StartLine), EndLine: symbol.EndLine}
	if lines := v.File(id.Module).Lines; lines != nil {
		result.Source = lines.Slice(result.StartLine, result.EndLine)
	}
	var d view.UnresolvedSites
	isMember := v.Usage(id).Kind != index.ClassTarget
	members := membersAsked(v, id, o.isFamily && isMember)
	if o.isFamily && v.IsConstructor(id) { // those of a base or a sibling need not agree with it, and those below pass arguments on to it
		members = append(members[:1], v.Usage(id).Children...)
	}
	sites := sitesOfMembers(v, members, o.isFamily, &d)
	for _, row := range callersAmong(v, sites, o.Filter, &d) {
		result.addCaller(row)
	}
	result.Callees, result.Mocks = calleeSignatures(v, id), mocksAmong(v, sites, o.Filter, &d)
	if isMember {
		result.addOverrides(id, members, sites)
	}
	dropListed(&d, result.lines())
	if !o.ExcludeTests {
		result.Tests = testsNear(v, id)
	}
	result.Possible, result.Unresolved = v.ListUnresolved(&d, o.Listing, "possible_callers", false, &c)
	o.fit(result, &c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *contextResult) addCaller(row caller) {
	r.Callers = append(r.Callers, contextSite{row.Caller, row.Path, row.Lines[0], r.view.LineText(row.id.Module, row.Lines[0]), row.Lines, row.id})
}

func (r *contextResult) addOverrides(id index.SymbolID, members []index.SymbolID, sites []view.Site) {
	v := r.view
	r.Overrides, r.OverriddenBy = familyOf(v, id, "overrides", above, below), overriders(v, id)
	isListed := map[[2]int]bool{}
	for _, row := range slices.Concat(r.Overrides, r.OverriddenBy) {
		isListed[[2]int{row.id.Module, row.Line}] = true
	}
	add := func(row relative) {
		if !isListed[[2]int{row.id.Module, row.Line}] {
			r.OtherOverrides = append(r.OtherOverrides, row)
		}
	}
	for _, member := range members[1:] {
		add(newRelative(v, member, "other_override", 0))
	}
	for _, site := range sites {
		if isLocalOverride(site) {
			add(localRelative(v, site, "other_override", 0))
		}
	}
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
	found := signature{v.QName(id), v.Path(id.Module), v.Definition(id).StartLine, v.Header(id)}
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

func (r *contextResult) Rows() render.Rows {
	return command.RowsOf([]contextRow{r.contextRow}).Under("source")
}
