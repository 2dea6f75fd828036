package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mocks"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func bindFamily(f command.Flags, isFamily *bool) {
	f.Switch(isFamily, "family", "cover the whole override family, with its definitions, its mocks and their assertions")
}

// membersAsked returns the symbols that a question covers.
func membersAsked(v *view.View, id index.SymbolID, isFamily bool) []index.SymbolID {
	if isFamily {
		return withAliased(v, v.Family(id))
	}
	return []index.SymbolID{id}
}

// withAliased adds the functions that members stand for, as in a class with "put = store".
func withAliased(v *view.View, members []index.SymbolID) []index.SymbolID {
	for _, id := range members {
		if !v.IsVariable(id) || v.File(id.Module).Lines == nil {
			continue
		}
		line := v.Usage(id).Line
		text, _, _ := strings.Cut(v.File(id.Module).Lines.Text(line), "#")
		for _, value := range v.MeaningAt(id.Module, line, len(strings.TrimRight(text, " \t"))).Symbols {
			if v.Usage(value).Kind == index.FunctionTarget && !slices.Contains(members, value) {
				members = append(members, value)
			}
		}
	}
	return members
}

// sitesOfMembers returns the uses of some symbols, and adds the escapes in their definitions to d.
func sitesOfMembers(v *view.View, members []index.SymbolID, isFamily bool, d *view.UnresolvedSites) []view.Site {
	for _, id := range members {
		v.AddDefinitionEscapes(d, id)
	}
	sites := v.SitesOfAll(members)
	for _, site := range sites {
		if isFamily && isLocalOverride(site) {
			sites = append(sites, usesOfLocal(v, site)...)
		}
	}
	return sites
}

// usesOfLocal returns the possible uses of an override in a class inside a function. That is no symbol, so the index has none.
// They are the attributes of its name in that function which mean nothing else.
func usesOfLocal(v *view.View, override view.Site) (sites []view.Site) {
	code := v.Code(override.Owner.Module)
	if code == nil {
		return nil
	}
	path := code.PathAt(override.Line, override.Column)
	path[max(slices.IndexFunc(path, (*syntax.Node).IsFunction), 0)].Walk(func(n *syntax.Node) bool {
		if n.Is(syntax.Attribute) && code.Name(n) == override.Name {
			site := view.Site{Use: override.Use, Target: override.Target, Name: override.Name}
			site.Line, site.Column = code.PlaceOf(n)
			site.Role, site.Target.How = facts.Calls, facts.Possibly
			if m := v.MeaningAt(site.Owner.Module, site.Line, site.Column); len(m.Symbols)+len(m.Outside) == 0 {
				sites = append(sites, site)
			}
		}
		return true
	})
	return sites
}

// familyLine is a line that must change with a signature, and is no call.
type familyLine struct {
	Role   string `json:"role"`   // definition, mock or assertion
	Symbol string `json:"symbol"` // what it defines, or whose code it is
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Text   string `json:"text"`

	id index.SymbolID
}

const (
	definitionRole = "definition"
	mockRole       = "mock"
	assertionRole  = "assertion"
)

func newFamilyLine(v *view.View, role string, id index.SymbolID, line int) familyLine {
	return familyLine{role, v.QName(id), v.Path(id.Module), line, v.LineText(id.Module, line), id}
}

// sortLines puts lines in order of place, each once.
func sortLines(v *view.View, lines []familyLine, filter view.Filter) []familyLine {
	slices.SortStableFunc(lines, func(a, b familyLine) int { return cmp.Or(a.id.Module-b.id.Module, a.Line-b.Line) })
	lines = slices.CompactFunc(lines, func(a, b familyLine) bool { return a.id.Module == b.id.Module && a.Line == b.Line })
	return lists.OrEmpty(slices.DeleteFunc(lines, func(line familyLine) bool { return !filter.Keeps(v.Summary(line.id.Module)) }))
}

// definitionsAmong returns the lines that define the targets of some sites: overloads, setters and overrides inside functions too.
func definitionsAmong(v *view.View, sites []view.Site, filter view.Filter) (lines []familyLine) {
	for _, site := range sites {
		if site.Role != facts.Defines || !site.Target.How.IsResolved() {
			continue
		}
		id := site.Target.SymbolID
		if site.Target.How == facts.ByOverride || id.Module != site.Owner.Module {
			id = site.Owner
		}
		lines = append(lines, newFamilyLine(v, definitionRole, id, site.Line))
	}
	return sortLines(v, lines, filter)
}

// mocksAmong returns the mocks among some sites, and their assertions. It adds those that are only possible to d.
func mocksAmong(v *view.View, sites []view.Site, filter view.Filter, d *view.UnresolvedSites) (lines []familyLine) {
	add := func(role string, site view.Site) {
		if site.Target.How.IsResolved() {
			lines = append(lines, newFamilyLine(v, role, site.Owner, site.Line))
		} else if site.Target.How == facts.Possibly {
			d.Possible = append(d.Possible, site)
		}
	}
	for _, site := range sites {
		if mocks.IsMock(v, site) {
			add(mockRole, site)
		}
	}
	for _, site := range assertionsAbout(v, sites, d) {
		add(assertionRole, site)
	}
	return sortLines(v, lines, filter)
}

// assertionsAbout returns the assertions about the mocks among some sites, and adds to d the lines where a mock is lost from sight.
func assertionsAbout(v *view.View, sites []view.Site, d *view.UnresolvedSites) []view.Site {
	found := mocks.Follow(v, sites)
	for _, site := range found.Lost {
		d.AddEscape(site.Target.SymbolID, site.Owner.Module, site.Line, "its mock is handed on, and may be asserted on there")
	}
	return found.Assertions
}

// codeLine is a line of an answer about uses, with what is said of it.
type codeLine struct {
	module, line int
	mark         string
	// function is the one that the line defines or is in, where the mark names that.
	function string
}

// classMark names the class of a definition, which its line does not show.
func classMark(v *view.View, id index.SymbolID) string { return pyname.Parent(v.QualifiedName(id)) }

// callerMark names the function that a call is in. The long names of tests say little, so they are left out.
func callerMark(v *view.View, caller index.SymbolID) string {
	if caller.Position == index.ModuleCode || v.Summary(caller.Module).Entity == "test" {
		return ""
	}
	return v.QualifiedName(caller)
}

func definitionLine(v *view.View, id index.SymbolID, line int) codeLine {
	return codeLine{id.Module, line, classMark(v, id), v.QName(id)}
}

func callLine(v *view.View, caller index.SymbolID, line int) codeLine {
	return codeLine{caller.Module, line, callerMark(v, caller), v.QName(caller)}
}

func (line familyLine) codeLine(v *view.View) codeLine {
	switch line.Role {
	case definitionRole:
		return definitionLine(v, line.id, line.Line)
	case mockRole:
		return codeLine{line.id.Module, line.Line, mockRole, ""}
	}
	return codeLine{line.id.Module, line.Line, "", ""}
}

// groupLines prints lines in the grouped format, production code before tests. A function is named at the first of its lines.
func groupLines(v *view.View, t *render.Text, lines []codeLine) {
	isInTest := func(line codeLine) bool { return v.Summary(line.module).Entity == "test" }
	slices.SortStableFunc(lines, func(a, b codeLine) int {
		return cmp.Or(lists.FalseFirst(isInTest(a), isInTest(b)), a.module-b.module, a.line-b.line)
	})
	for i, line := range lines {
		if i > 0 && line.function != "" && line.function == lines[i-1].function {
			line.mark = ""
		}
		t.Site(v.Path(line.module), line.line, v.LineText(line.module, line.line), line.mark)
	}
}

// dropListed removes the possible sites on lines that an answer lists anyway.
func dropListed(d *view.UnresolvedSites, lines []codeLine) {
	isListed := map[[2]int]bool{}
	for _, line := range lines {
		isListed[[2]int{line.module, line.line}] = true
	}
	d.Possible = slices.DeleteFunc(d.Possible, func(site view.Site) bool { return isListed[[2]int{site.Owner.Module, site.Line}] })
}
