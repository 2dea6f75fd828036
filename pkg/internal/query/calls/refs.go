package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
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
		Details: "SYMBOL may also be an imported third-party name, such as json.dump. Every whole-word hit of the name, in any text file " +
			"that git does not ignore, is in refs, possible, escapes or mentions, or in the count ruled_out.",
		Example: "Cart --role call,import", Result: new(refsResult), New: command.With[refsOptions],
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
	// Mentions has those that a program may read first, then comments and prose.
	Mentions     []mentions.Hit `json:"mentions"`
	MentionCount int            `json:"mention_count"`
	// Skipped holds the files that were too large to search, or could not be read.
	Skipped []string `json:"skipped_files,omitempty"`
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

// usesOfTarget finds the uses of a symbol or else of an outside name.
func usesOfTarget(v *view.View, target string, d *view.UnresolvedSites) (sites []view.Site, subject view.Subject, err error) {
	if template := v.TemplateAt(target); template >= 0 {
		return v.TemplateSites(template, d), view.Subject{QName: v.Path(template)}, nil
	}
	id, subject, err := v.ResolveSymbol(target)
	if err == nil {
		v.AddDefinitionEscapes(d, id)
		return v.SitesOf(id), subject, nil
	}
	if view.AsFailure(err).Code() != process.NotIndexed {
		return nil, subject, err
	}
	sites, name := v.OutsideSites(target)
	if sites == nil {
		switch outside := v.OutsideNamesEndingIn(name); len(outside) {
		case 0:
			return nil, subject, err
		case 1:
			sites, name = v.OutsideSites(outside[0].Name)
		default:
			var names []string
			for _, each := range outside {
				names = append(names, each.Name)
			}
			return nil, subject, view.Ambiguous(target, names)
		}
	}
	if d.Names, subject.QName = []string{pyname.Last(name)}, view.OutsideTarget(name); subject.QName != target {
		subject.NormalizedFrom = target
	}
	return sites, subject, nil
}

func (o *refsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	for _, role := range o.roles {
		if known := append(view.RoleNames[:], "override", "doc"); !slices.Contains(known, role) {
			return nil, view.NewFailure(process.Usage, "there is no role "+role, "expected some of "+strings.Join(lists.SortedSet(known), ", "))
		}
	}
	var d view.UnresolvedSites
	sites, subject, err := usesOfTarget(v, operands[0], &d)
	if err != nil {
		return nil, err
	}
	result, c := &refsResult{Subject: subject}, view.FromCalls("")
	var resolved, possible []view.Site
	for i, site := range sites {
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
	o.addMentions(v, result, d.Names[0], sites)
	result.Assessment = v.Assess(c)
	return result, nil
}

// addMentions searches the project for the name, and lists the hits that the index cannot explain. They do not make the answer incomplete.
func (o *refsOptions) addMentions(v *view.View, result *refsResult, name string, sites []view.Site) {
	const listed = 20
	explainer := mentions.NewExplainer(v, name)
	if explainer.AddSites(sites); len(sites) > 0 && sites[0].Target.Module >= 0 {
		explainer.AddDocs(sites[0].Target.SymbolID)
	}
	var hits []mentions.Hit
	hits, result.Skipped = mentions.Search(v, name)
	hits, result.RuledOut = explainer.Mentions(hits)
	hits = mentions.Lines(slices.DeleteFunc(hits, func(hit mentions.Hit) bool { return o.ExcludeTests && v.IsTestFile(hit.Path) }))
	if result.MentionCount = len(hits); o.roles != nil {
		hits = nil
	} else if o.Limit > 0 {
		hits = hits[:min(len(hits), o.Limit, listed)]
	}
	result.Mentions = lists.OrEmpty(hits)
}

// docReferences returns the places where documentation names a symbol.
func docReferences(v *view.View, id index.SymbolID, filter view.Filter) (sure, possible []reference) {
	for _, link := range v.DocLinks(id) {
		row := reference{Role: "doc", Path: link.File, Line: link.Line, Column: link.Column, Text: link.Text}
		if module := v.ModuleAt(link.File); module >= 0 {
			if !filter.Keeps(v.Summary(module)) {
				continue
			}
			row.Symbol, row.Text = v.QName(append(v.SymbolAtLine(module, link.Line), view.ModuleCode(module))[0]), v.LineText(module, link.Line)
		}
		if link.Unsure {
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
	command.WriteUnresolved(t, possible, r.Unresolved)
	if command.WriteMentions(t, r.Mentions, r.MentionCount); r.RuledOut > 0 {
		t.Line("ruled out: %d", r.RuledOut)
	}
}
