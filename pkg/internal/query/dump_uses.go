package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

type callRecord struct {
	Caller     string `json:"caller"`
	Target     string `json:"target"`
	Resolution string `json:"resolution"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Passed     bool   `json:"passed,omitempty"`
}

type refRecord struct {
	Symbol string `json:"symbol"`
	Target string `json:"target"`
	Role   string `json:"role"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// dumpedUse is a use with one of its group's targets. There are millions, so it is small.
type dumpedUse struct {
	module, owner, line, column, group, target int32
	role                                       facts.Role
	inBody                                     bool
}

// useTable lists the resolved uses that pass keep, by place. A target past the group's own is one of its outside names.
type useTable struct {
	*view.View
	groups  []*index.Group
	targets [][]index.Target
	rows    []dumpedUse
	// inFiles are the uses outside Python, which follow the rows.
	inFiles []view.Site
}

func listUses(v *view.View, keep func(role facts.Role, target index.Target) bool, c *view.Completeness) *useTable {
	v.Summaries()
	t := &useTable{View: v, groups: v.Groups()}
	t.targets = make([][]index.Target, len(t.groups))
	for number, group := range t.groups {
		isUnsure := false
		for target := range v.Index.Targets(group) {
			if isUnsure = target.How == facts.Possibly; isUnsure {
				break
			}
		}
		for target := range group.OwnTargets {
			if target.How.IsResolved() {
				t.targets[number] = append(t.targets[number], target)
			}
		}
		for range group.Outside {
			t.targets[number] = append(t.targets[number], index.Target{SymbolID: index.SymbolID{Module: -1}})
		}
		for use := range group.Uses {
			if isUnsure && keep(use.Role, index.Target{}) {
				c.PossibleCount++
			}
			for i, target := range t.targets[number] {
				if keep(use.Role, target) {
					t.rows = append(t.rows, dumpedUse{
						int32(use.Owner.Module), int32(use.Owner.Position), int32(use.Line), int32(use.Column), int32(number), int32(i), use.Role, use.InBody,
					})
				}
			}
		}
	}
	slices.SortFunc(t.rows, func(a, b dumpedUse) int {
		return int(cmp.Or(a.module-b.module, a.line-b.line, a.column-b.column, a.group-b.group, a.target-b.target))
	})
	// Rows are built while they are printed, which is too late to heal a damaged index. So read what they need now.
	for id := range v.Summaries() {
		v.QualifiedNames(id)
	}
	t.addFileUses(keep, c)
	c.PossibleKey, c.Unparsed = "the answers of fn-rdeps and refs", v.Unparsed(nil, nil)
	v.CheckUnseenUsers(c)
	return t
}

func (t *useTable) at(i int) (site view.Site, target string) {
	if i >= len(t.rows) {
		site = t.inFiles[i-len(t.rows)]
		return site, t.QName(site.Target.SymbolID)
	}
	row := t.rows[i]
	group, targets := t.groups[row.group], t.targets[row.group]
	site = view.Site{Use: index.Use{
		Owner: index.SymbolID{Module: int(row.module), Position: int(row.owner)}, InBody: row.inBody, Line: int(row.line), Column: int(row.column), Role: row.role,
	}, Target: targets[row.target], Name: group.Name}
	if site.Target.Module < 0 {
		return site, view.OutsideTarget(group.Outside[int(row.target)-len(targets)+len(group.Outside)])
	}
	return site, t.QName(site.Target.SymbolID)
}

func dumpCalls(v *view.View) *dumpResult {
	c := view.FromCalls("")
	t := listUses(v, func(role facts.Role, target index.Target) bool {
		return view.Runs(role, target.Kind) && target.Kind != index.VariableTarget && (target.Module >= 0 || role == facts.Calls)
	}, &c)
	return newDump(len(t.rows)+len(t.inFiles), func(i int) callRecord {
		site, target := t.at(i)
		return callRecord{v.QName(view.CallerOf(site.Use)), target, site.Resolution(), v.Path(site.Owner.Module), site.Line, site.IsPassed()}
	}, v.Assess(c), func(t *render.Text, r callRecord) { t.Step(r.Path, r.Line, r.Target) })
}

func dumpRefs(v *view.View) *dumpResult {
	c := view.FromCalls("")
	t := listUses(v, func(facts.Role, index.Target) bool { return true }, &c)
	return newDump(len(t.rows)+len(t.inFiles), func(i int) refRecord {
		site, target := t.at(i)
		return refRecord{v.QName(site.Owner), target, site.RoleName(), v.Path(site.Owner.Module), site.Line, site.Column}
	}, v.Assess(c), func(t *render.Text, r refRecord) { t.Step(r.Path, r.Line, r.Role+" "+r.Target) })
}

func (t *useTable) addFileUses(keep func(facts.Role, index.Target) bool, c *view.Completeness) {
	for module, uses := range index.All(t.Index, index.FileUses) {
		var positions []int
		for _, use := range uses {
			if use.Position != index.ModuleCode {
				positions = append(positions, use.Position)
			}
		}
		for _, position := range lists.SortedSet(positions) {
			for _, site := range t.FileSitesOf(index.SymbolID{Module: module, Position: position}) {
				if site.Target.How.IsResolved() && keep(site.Role, site.Target) {
					t.inFiles = append(t.inFiles, site)
				}
			}
		}
	}
	for _, name := range index.All(t.Index, index.FileNames) {
		c.PossibleCount += len(name.Sites)
	}
}
