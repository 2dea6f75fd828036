package query

import (
	"slices"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

func hierarchyCommand() *Command {
	return &Command{
		Name: "hierarchy", Operands: "SYMBOL", Summary: "List a class's bases and subclasses, or what a method overrides and is overridden by",
		Details: "The lists are transitive, and depth 1 is direct. Bases come in the order that Python searches them, then those of other distributions. " +
			"A class inside a function is listed under that function.",
		Example: "Cart", Result: new(hierarchyResult), run: runHierarchy, flags: []flag{limitFlag(100), excludeTestsFlag},
	}
}

type hierarchyResult struct {
	versioned
	asked
	Bases        []relative     `json:"bases"`
	Subclasses   []relative     `json:"subclasses"`
	Overrides    []relative     `json:"overrides"`
	OverriddenBy []relative     `json:"overridden_by"`
	Possible     []PossibleCall `json:"possible"`
	Unsure
	covered
}

type relative struct {
	QName    string `json:"qname"`
	Relation string `json:"relation"`
	Path     string `json:"path"` // "" outside the project
	Line     int    `json:"line"`
	Depth    int    `json:"depth"`

	id index.SymbolID
}

// related walks one direction of the hierarchy, nearest first.
func (s *Session) related(start index.SymbolID, relation string, next func(index.SymbolUsage) []index.SymbolID) (found []relative) {
	depths := map[index.SymbolID]int{start: 0}
	for queue := []index.SymbolID{start}; len(queue) > 0; queue = queue[1:] {
		for _, id := range next(s.usageOf(queue[0])) {
			if _, seen := depths[id]; !seen {
				depths[id], queue = depths[queue[0]]+1, append(queue, id)
				found = append(found, s.relative(id, relation, depths[id]))
			}
		}
	}
	return found
}

func (s *Session) relative(id index.SymbolID, relation string, depth int) relative {
	return relative{s.qname(id), relation, s.summary(id.Module).Path, s.usageOf(id).Line, depth, id}
}

// family returns the members that a member overrides, or is overridden by. The index lists them all; depth counts those between.
func (s *Session) family(id index.SymbolID, relation string, side, other func(index.SymbolUsage) []index.SymbolID) (found []relative) {
	members := side(s.usageOf(id))
	isMember := map[index.SymbolID]bool{}
	for _, member := range members {
		isMember[member] = true
	}
	for _, member := range members {
		between := slices.DeleteFunc(other(s.usageOf(member)), func(third index.SymbolID) bool { return !isMember[third] })
		found = append(found, s.relative(member, relation, 1+len(between)))
	}
	slices.SortStableFunc(found, func(a, b relative) int { return a.Depth - b.Depth })
	return found
}

func above(usage index.SymbolUsage) []index.SymbolID { return usage.Above }

func below(usage index.SymbolUsage) []index.SymbolID { return usage.Below }

func runHierarchy(s *Session, r *Request) (Result, error) {
	id, question, err := s.ask(r.Operands[0])
	if err != nil {
		return nil, err
	}
	result, c := &hierarchyResult{asked: question}, ofCalls("")
	d := unresolvedSites{names: []string{pyname.Last(s.qualifiedName(id))}}
	switch qualified := s.qualifiedName(id); {
	case s.usageOf(id).Kind == index.ClassTarget:
		result.Bases, result.Subclasses = s.basesOf(id, &d), s.subclassesOf(id, &d)
	case qualified == pyname.Last(qualified):
		failure := NewFailure(process.Failed, "a class or a member of one is needed", "")
		failure.RejectedTarget = &r.Operands[0]
		return nil, failure
	default:
		result.Overrides, result.OverriddenBy = s.family(id, "overrides", above, below), s.overriders(id)
		s.noteUnseenBases(&d, id)
	}
	for _, list := range []*[]relative{&result.Bases, &result.Subclasses, &result.Overrides, &result.OverriddenBy} {
		*list = capped(slices.DeleteFunc(*list, func(row relative) bool { return row.Path != "" && !r.keeps(s.summary(row.id.Module)) }), r.limit, &c)
	}
	result.Possible, result.Unsure = s.settle(&d, r, "possible", false, &c)
	result.covered = s.cover(c)
	return result, nil
}

func (s *Session) basesOf(id index.SymbolID, d *unresolvedSites) []relative {
	bases, order := s.related(id, "base", above), s.usageOf(id).Order
	slices.SortStableFunc(bases, func(a, b relative) int { return slices.Index(order, a.id) - slices.Index(order, b.id) })
	for _, class := range append([]relative{{id: id}}, bases...) {
		usage := s.usageOf(class.id)
		for _, name := range usage.Outside {
			if name = outsideTarget(name); !slices.ContainsFunc(bases, func(base relative) bool { return base.QName == name }) {
				bases = append(bases, relative{QName: name, Relation: "base", Depth: class.Depth + 1})
			}
		}
		if usage.UnknownBase && !slices.ContainsFunc(usage.Above, func(base index.SymbolID) bool { return s.usageOf(base).UnknownBase }) {
			d.escapes = append(d.escapes, escape{id, class.id.Module, s.usageOf(class.id).Line, "a base class could not be worked out"})
		}
	}
	return bases
}

func (s *Session) subclassesOf(id index.SymbolID, d *unresolvedSites) []relative {
	subclasses := s.related(id, "subclass", below)
	for _, class := range append([]relative{{id: id}}, subclasses...) {
		d.names = append(d.names, pyname.Last(s.qualifiedName(class.id)))
		for _, site := range s.reachesOf(class.id) {
			switch {
			case site.Role != facts.Inherits:
			case site.target.How == facts.Possibly:
				d.possible = append(d.possible, site)
			case site.InBody:
				subclasses = append(subclasses, s.localRelative(site, "subclass", class.Depth+1))
			}
		}
	}
	return subclasses
}

func (s *Session) overriders(id index.SymbolID) []relative {
	found := s.family(id, "overridden_by", below, above)
	for _, site := range s.reachesOf(id) {
		if site.Role == facts.Defines && site.InBody && site.target.How == facts.ByOverride && site.target.Kind != index.VariableTarget {
			found = append(found, s.localRelative(site, "overridden_by", 1))
		}
	}
	return found
}

// localRelative stands for a class inside a function, which is no symbol.
func (s *Session) localRelative(site reach, relation string, depth int) relative {
	return relative{s.qname(site.Owner) + ".<locals>", relation, s.summary(site.Owner.Module).Path, site.Line, depth, site.Owner}
}

func (r *hierarchyResult) all() []relative {
	return slices.Concat(r.Bases, r.Subclasses, r.Overrides, r.OverriddenBy)
}

func (r *hierarchyResult) Rows() render.Rows {
	return rowsOf(r.all()).Under("bases", "subclasses", "overrides", "overridden_by")
}

func (r *hierarchyResult) Text(t *render.Text) {
	writeRelatives(t, r.all())
	writeUnsure(t, r.Possible, r.Unsure)
}

func writeRelatives(t *render.Text, rows []relative) {
	for _, row := range rows {
		if row.Path == "" {
			t.Line("%s %s", row.Relation, row.QName)
		} else {
			t.Site(row.Path, row.Line, row.Relation+" "+row.QName)
		}
	}
}
