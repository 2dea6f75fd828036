package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Refs() *command.Command {
	return &command.Command{
		Name: "refs", Operands: "SYMBOL", Summary: "List every use of a function, class, variable or attribute, with its role",
		Details: "SYMBOL may also be an imported third-party name, such as json.dump. Each time that code writes the name, " +
			"as an identifier or as a string of its own, is in refs, in possible or in the count ruled_out.",
		Example: "Cart --role call,import", Result: new(refsResult), IsQuick: true, New: command.With[refsOptions],
	}
}

type refsOptions struct {
	view.Listing
	roles []string
}

func (o *refsOptions) Bind(f command.Flags) {
	f.Limit(&o.Limit, 100)
	f.ExcludeTests(&o.Filter)
	f.StringSliceVar(&o.roles, "role", nil, "only these `ROLES`, separated by commas")
}

type refsResult struct {
	command.Versioned
	view.Subject
	Refs     []reference `json:"refs"`
	Count    int         `json:"count"`
	Possible []reference `json:"possible"`
	view.Unresolved
	RuledOut int `json:"ruled_out"`
	view.Assessment
}

type reference struct {
	Role       string `json:"role"`
	Symbol     string `json:"symbol"` // whose code it is
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Column     int    `json:"column"`
	Text       string `json:"text"`
	Resolution string `json:"resolution,omitempty"`
	Cell       int    `json:"cell,omitempty"` // of a notebook
}

func newReference(v *view.View, site view.Site) reference {
	row := reference{Role: site.RoleName(), Symbol: v.QName(site.Owner), Column: site.Column}
	row.Path, row.Line, row.Text = v.Path(site.Owner.Module), site.Line, v.LineText(site.Owner.Module, site.Line)
	row.Cell = v.Cell(site.Owner.Module, site.Line, site.Column)
	if site.Target.How.IsResolved() {
		row.Resolution = site.Resolution()
	}
	return row
}

// outsideEndingIn returns the outside names with a suffix, such as "Path" for "pathlib.Path".
func outsideEndingIn(v *view.View, suffix string) (names []string) {
	for _, outside := range index.All(v.Index, index.OutsideNames) {
		if pyname.EndsIn(outside.Name, suffix) {
			names = append(names, outside.Name)
		}
	}
	return names
}

// usesOfTarget finds the uses of a symbol or else of an outside name. written counts its last name in the project's code.
func usesOfTarget(v *view.View, target string, d *view.UnresolvedSites) (sites []view.Site, subject view.Subject, written int, err error) {
	id, subject, err := v.ResolveSymbol(target)
	if err == nil {
		v.AddDefinitionEscapes(d, id)
		for _, entry := range v.Index.Reaches(v.Usage(id)) {
			if group := v.Group(int(entry.Number)); group.Name == d.Names[0] {
				written = group.NameCount
			}
		}
		return v.SitesOf(id), subject, written, nil
	}
	if view.AsFailure(err).Code() != process.NotIndexed {
		return nil, subject, 0, err
	}
	sites, name, written := v.OutsideSites(target)
	if sites == nil {
		switch names := outsideEndingIn(v, name); len(names) {
		case 0:
			return nil, subject, 0, err
		case 1:
			sites, name, written = v.OutsideSites(names[0])
		default:
			return nil, subject, 0, view.Ambiguous(target, names)
		}
	}
	if d.Names, subject.QName = []string{pyname.Last(name)}, view.OutsideTarget(name); subject.QName != target {
		subject.NormalizedFrom = target
	}
	return sites, subject, written, nil
}

func (o *refsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	for _, role := range o.roles {
		if known := append(view.RoleNames[:], "override", "doc"); !slices.Contains(known, role) {
			return nil, view.NewFailure(process.Usage, "there is no role "+role, "expected some of "+strings.Join(lists.SortedSet(known), ", "))
		}
	}
	var d view.UnresolvedSites
	sites, subject, written, err := usesOfTarget(v, operands[0], &d)
	if err != nil {
		return nil, err
	}
	result, c := &refsResult{Subject: subject, RuledOut: written}, view.FromCalls("")
	var resolved, possible []view.Site
	for i, site := range sites {
		if site.Name == d.Names[0] && site.Target.How != facts.ByValue && site.Target.How != facts.ByConstructor {
			result.RuledOut--
		}
		if site.Target.How != facts.Possibly {
			d.Add(site)
		}
		switch {
		case !o.Keeps(v.Summary(site.Owner.Module)) || o.roles != nil && !slices.Contains(o.roles, site.RoleName()) || repeatsString(sites, i):
		case site.Target.How == facts.Possibly:
			possible = append(possible, site)
		case site.Target.How.IsResolved():
			resolved = append(resolved, site)
		}
	}
	var docs, possibleDocs []reference
	if len(sites) > 0 && sites[0].Target.Module >= 0 && (o.roles == nil || slices.Contains(o.roles, "doc")) {
		docs, possibleDocs = docReferences(v, sites[0].Target.SymbolID, o.Filter)
	}
	_, result.Unresolved = v.ListUnresolved(&d, o.Listing, "possible", false, &c)
	slices.SortStableFunc(resolved, func(a, b view.Site) int { return cmp.Compare(min(a.Role, 1), min(b.Role, 1)) }) // definitions first
	rows := func(sites []view.Site, docs []reference) (rows []reference, total int) {
		for _, site := range view.Truncate(sites, o.Limit, &c) {
			rows = append(rows, newReference(v, site))
		}
		if rows, total = view.Truncate(append(rows, docs...), o.Limit, &c), len(sites)+len(docs); len(rows) < total {
			c.TotalAvailable = max(c.TotalAvailable, total)
		}
		return rows, total
	}
	result.Refs, result.Count = rows(resolved, docs)
	result.Possible, result.PossibleCount = rows(possible, possibleDocs)
	c.PossibleCount = result.PossibleCount
	result.Assessment = v.Assess(c)
	return result, nil
}

// docReferences returns the places where documentation names a symbol.
func docReferences(v *view.View, id index.SymbolID, filter view.Filter) (sure, possible []reference) {
	for _, mention := range v.Mentions(id) {
		row := reference{Role: "doc", Path: mention.File, Line: mention.Line, Column: mention.Column, Text: mention.Text}
		if module := v.ModuleAt(mention.File); module >= 0 {
			if !filter.Keeps(v.Summary(module)) {
				continue
			}
			row.Symbol, row.Text = v.QName(append(v.SymbolAtLine(module, mention.Line), view.ModuleCode(module))[0]), v.LineText(module, mention.Line)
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
func repeatsString(sites []view.Site, i int) bool {
	if sites[i].Role != facts.Reflects {
		return false
	}
	return slices.ContainsFunc(sites[max(i-2, 0):min(i+3, len(sites))], func(other view.Site) bool {
		return other.Role == facts.NamesInString && other.Owner.Module == sites[i].Owner.Module && other.Line == sites[i].Line
	})
}

func (r *refsResult) Rows() render.Rows { return command.RowsOf(r.Refs).Under("refs") }

func (r *refsResult) Text(t *render.Text) {
	for _, row := range r.Refs {
		t.Site(row.Path, row.Line, row.Text+"  ["+row.Role+"]")
	}
	var possible []view.PossibleCall
	for _, row := range r.Possible {
		possible = append(possible, view.PossibleCall{Path: row.Path, Line: row.Line, Text: row.Text})
	}
	if command.WriteUnresolved(t, possible, r.Unresolved); r.RuledOut > 0 {
		t.Line("ruled out: %d", r.RuledOut)
	}
}
