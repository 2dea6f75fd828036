package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

var roleNames = [...]string{
	facts.Defines: "definition", facts.Imports: "import", facts.Exported: "export", facts.Calls: "call", facts.Inherits: "inherit",
	facts.Annotates: "annotation", facts.Reads: "read", facts.Passes: "read", facts.Writes: "write", facts.Spells: "string",
	facts.Mocks: "mock", facts.Configures: "config", facts.CallsValue: "call", facts.Implies: "call", facts.Reflects: "string",
	facts.Probes: "string", facts.Requests: "read", facts.Inspects: "read", facts.Fills: "read",
}

// RoleName returns the word for a use's role.
func RoleName(role facts.Role, how facts.How) string {
	switch {
	case role == facts.Defines && how == facts.ByOverride:
		return "override"
	case int(role) < len(roleNames):
		return roleNames[role]
	}
	return ""
}

func (r *reach) roleName() string { return RoleName(r.Role, r.target.How) }

func refsCommand() *Command {
	return &Command{
		Name: "refs", Operands: "SYMBOL", Summary: "List every use of a function, class, variable or attribute, with its role",
		Details: "SYMBOL may also be an imported third-party name, such as json.dump. Each time that code writes the name, " +
			"as an identifier or as a string of its own, is in refs, in possible or in the count ruled_out.",
		Example: "Cart --role call,import", Result: new(refsResult), isQuick: true, run: runRefs,
		flags: []flag{limitFlag(100), excludeTestsFlag, func(set *pflag.FlagSet, r *Request) {
			set.StringSliceVar(&r.roles, "role", nil, "only these `ROLES`, separated by commas")
		}},
	}
}

type refsResult struct {
	versioned
	asked
	Refs     []reference `json:"refs"`
	Count    int         `json:"count"`
	Possible []reference `json:"possible"`
	Unsure
	RuledOut int `json:"ruled_out"`
	covered
}

type reference struct {
	Role       string `json:"role"`
	Symbol     string `json:"symbol"` // whose code it is
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Column     int    `json:"column"`
	Text       string `json:"text"`
	Resolution string `json:"resolution,omitempty"`
}

// place returns the file and line of a use. That of an entry point lies in configuration.
func (s *Session) place(use index.Use) (path string, line int) {
	if use.Role == facts.Configures {
		point := s.module(use.Owner.Module).EntryPoints[use.Line]
		return point.File, point.Line
	}
	return s.summary(use.Owner.Module).Path, use.Line
}

func (s *Session) reference(site reach) reference {
	row := reference{Role: site.roleName(), Symbol: s.qname(site.Owner), Column: site.Column}
	if row.Path, row.Line = s.place(site.Use); site.Role == facts.Configures {
		point := s.module(site.Owner.Module).EntryPoints[site.Line]
		row.Text = point.Name + " = " + s.summary(site.Owner.Module).Name + ":" + point.Symbol
	} else {
		row.Text = s.code(site.Owner.Module, site.Line)
	}
	if site.target.How.IsResolved() {
		row.Resolution = site.resolution()
	}
	return row
}

// outsideReaches returns the uses of a name of another distribution, and the name in full.
func (s *Session) outsideReaches(target string) (sites []reach, name string, written int) {
	name = strings.Replace(target, "::", ".", 1)
	position := index.Seek(s.index, index.OutsideNames, func(o index.OutsideName) bool { return o.Name >= name })
	var groups []int
	if position < index.Count(s.index, index.OutsideNames) && index.Get(s.index, index.OutsideNames, position).Name == name {
		groups = index.Get(s.index, index.OutsideNames, position).Groups
	}
	for _, number := range groups {
		group := s.group(number)
		for use := range group.Uses {
			sites = append(sites, reach{use, index.Target{SymbolID: index.SymbolID{Module: -1}, Kind: index.VariableTarget}, group.Name})
		}
		if group.Name == pyname.Last(name) {
			written = group.Written
		}
	}
	slices.SortStableFunc(sites, byPlace)
	return sites, name, written
}

// outsideEndingIn returns the outside names with a suffix, such as "Path" for "pathlib.Path".
func (s *Session) outsideEndingIn(suffix string) (names []string) {
	for _, outside := range index.All(s.index, index.OutsideNames) {
		if hasDottedSuffix(outside.Name, suffix) {
			names = append(names, outside.Name)
		}
	}
	return names
}

// usesOfTarget finds the uses of a symbol or else of an outside name. written counts its last name in the project's code.
func (s *Session) usesOfTarget(target string, d *unresolvedSites) (sites []reach, question asked, written int, err error) {
	id, question, err := s.ask(target)
	if err == nil {
		s.noteDefinition(d, id)
		for _, entry := range s.index.Reaches(s.usageOf(id)) {
			if group := s.group(int(entry.Number)); group.Name == d.names[0] {
				written = group.Written
			}
		}
		return s.reachesOf(id), question, written, nil
	}
	if AsFailure(err).Code() != process.NotIndexed {
		return nil, question, 0, err
	}
	sites, name, written := s.outsideReaches(target)
	if sites == nil {
		switch names := s.outsideEndingIn(name); len(names) {
		case 0:
			return nil, question, 0, err
		case 1:
			sites, name, written = s.outsideReaches(names[0])
		default:
			return nil, question, 0, ambiguous(target, names)
		}
	}
	if d.names, question.QName = []string{pyname.Last(name)}, outsideTarget(name); question.QName != target {
		question.NormalizedFrom = target
	}
	return sites, question, written, nil
}

func runRefs(s *Session, r *Request) (Result, error) {
	for _, role := range r.roles {
		if known := append(roleNames[:], "override", "doc"); !slices.Contains(known, role) {
			return nil, NewFailure(process.Usage, "there is no role "+role, "expected some of "+strings.Join(sortedSet(known), ", "))
		}
	}
	var d unresolvedSites
	sites, question, written, err := s.usesOfTarget(r.Operands[0], &d)
	if err != nil {
		return nil, err
	}
	result, c := &refsResult{asked: question, RuledOut: written}, ofCalls("")
	var resolved, possible []reach
	for i, site := range sites {
		if site.name == d.names[0] && site.target.How != facts.ByValue && site.target.How != facts.ByConstructor {
			result.RuledOut--
		}
		if site.target.How != facts.Possibly {
			d.note(site)
		}
		switch {
		case !r.keeps(s.summary(site.Owner.Module)) || r.roles != nil && !slices.Contains(r.roles, site.roleName()) || repeatsString(sites, i):
		case site.target.How == facts.Possibly:
			possible = append(possible, site)
		case site.target.How.IsResolved():
			resolved = append(resolved, site)
		}
	}
	var docs, possibleDocs []reference
	if len(sites) > 0 && sites[0].target.Module >= 0 && (r.roles == nil || slices.Contains(r.roles, "doc")) {
		docs, possibleDocs = s.docReferences(sites[0].target.SymbolID, r)
	}
	_, result.Unsure = s.settle(&d, r, "possible", false, &c)
	slices.SortStableFunc(resolved, func(a, b reach) int { return cmp.Compare(min(a.Role, 1), min(b.Role, 1)) }) // definitions first
	rows := func(sites []reach, docs []reference) (rows []reference, total int) {
		for _, site := range capped(sites, r.limit, &c) {
			rows = append(rows, s.reference(site))
		}
		if rows, total = capped(append(rows, docs...), r.limit, &c), len(sites)+len(docs); len(rows) < total {
			c.available = max(c.available, total)
		}
		return rows, total
	}
	result.Refs, result.Count = rows(resolved, docs)
	result.Possible, result.PossibleCount = rows(possible, possibleDocs)
	c.possible = result.PossibleCount
	result.covered = s.cover(c)
	return result, nil
}

// docReferences returns the places where documentation names a symbol.
func (s *Session) docReferences(id index.SymbolID, r *Request) (sure, possible []reference) {
	for _, mention := range s.mentionsOf(id) {
		row := reference{Role: "doc", Path: mention.File, Line: mention.Line, Column: mention.Column, Text: mention.Text}
		if module := s.moduleAt(mention.File); module >= 0 {
			if !r.keeps(s.summary(module)) {
				continue
			}
			row.Symbol, row.Text = s.qname(append(s.symbolAtLine(module, mention.Line), moduleCode(module))[0]), s.code(module, mention.Line)
		}
		if mention.Unsure {
			possible = append(possible, row)
		} else {
			row.Resolution = "string"
			sure = append(sure, row)
		}
	}
	return sure, possible
}

// repeatsString reports whether a site is a getattr whose string is listed itself.
func repeatsString(sites []reach, i int) bool {
	if sites[i].Role != facts.Reflects {
		return false
	}
	return slices.ContainsFunc(sites[max(i-2, 0):min(i+3, len(sites))], func(other reach) bool {
		return other.Role == facts.Spells && other.Owner.Module == sites[i].Owner.Module && other.Line == sites[i].Line
	})
}

func (r *refsResult) Rows() render.Rows { return rowsOf(r.Refs).Under("refs") }

func (r *refsResult) Text(t *render.Text) {
	for _, row := range r.Refs {
		t.Site(row.Path, row.Line, row.Text+"  ["+row.Role+"]")
	}
	var possible []PossibleCall
	for _, row := range r.Possible {
		possible = append(possible, PossibleCall{Path: row.Path, Line: row.Line, Text: row.Text})
	}
	if writeUnsure(t, possible, r.Unsure); r.RuledOut > 0 {
		t.Line("ruled out: %d", r.RuledOut)
	}
}
