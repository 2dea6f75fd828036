package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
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
	*Session
	groups  []*index.Group
	targets [][]index.Target
	rows    []dumpedUse
}

func (s *Session) listUses(keep func(role facts.Role, target index.Target) bool, c *certainty) *useTable {
	s.allSummaries()
	t := &useTable{Session: s, groups: s.allGroups()}
	t.targets = make([][]index.Target, len(t.groups))
	for number, group := range t.groups {
		isUnsure := false
		for target := range s.index.Targets(group) {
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
				c.possible++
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
	// Rows are spelled out as they are printed, when damage could no longer be healed: read what they need now.
	for id := range s.allSummaries() {
		s.qualifiedNames(id)
	}
	for _, row := range t.rows {
		if row.role == facts.Configures {
			s.module(int(row.module))
		}
	}
	c.possibleKey, c.unparsed = "the answers of fn-rdeps and refs", s.unparsed(nil, nil)
	return t
}

func (t *useTable) at(i int) (site reach, target string) {
	row := t.rows[i]
	group, targets := t.groups[row.group], t.targets[row.group]
	site = reach{index.Use{
		Owner: index.SymbolID{Module: int(row.module), Position: int(row.owner)}, InBody: row.inBody, Line: int(row.line), Column: int(row.column), Role: row.role,
	}, targets[row.target], group.Name}
	if site.target.Module < 0 {
		return site, outsideTarget(group.Outside[int(row.target)-len(targets)+len(group.Outside)])
	}
	return site, t.qname(site.target.SymbolID)
}

func dumpCalls(s *Session) *dumpResult {
	c := ofCalls("")
	t := s.listUses(func(role facts.Role, target index.Target) bool {
		return Runs(role, target.Kind) && target.Kind != index.VariableTarget && (target.Module >= 0 || role == facts.Calls)
	}, &c)
	return newDump(len(t.rows), func(i int) callRecord {
		site, target := t.at(i)
		return callRecord{s.qname(CallerOf(site.Use)), target, site.resolution(), s.summary(site.Owner.Module).Path, site.Line, site.isPassed()}
	}, s.cover(c), func(t *render.Text, r callRecord) { t.Site(r.Path, r.Line, r.Target) })
}

func dumpRefs(s *Session) *dumpResult {
	c := ofCalls("")
	t := s.listUses(func(facts.Role, index.Target) bool { return true }, &c)
	return newDump(len(t.rows), func(i int) refRecord {
		site, target := t.at(i)
		path, line := s.place(site.Use)
		return refRecord{s.qname(site.Owner), target, site.roleName(), path, line, site.Column}
	}, s.cover(c), func(t *render.Text, r refRecord) { t.Site(r.Path, r.Line, r.Role+" "+r.Target) })
}
