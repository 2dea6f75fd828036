package view

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// ClassOf returns the class that defines a member.
func (v *View) ClassOf(member index.SymbolID) (_ index.SymbolID, isMember bool) {
	return v.SymbolNamed(member.Module, pyname.Parent(v.QualifiedName(member)))
}

// Family returns a member with all that must keep the same signature: what it overrides, what overrides any of those, and so on.
// The family of a class is its subclasses. The symbol itself comes first.
func (v *View) Family(id index.SymbolID) []index.SymbolID {
	family, isListed := []index.SymbolID{id}, map[index.SymbolID]bool{id: true}
	for i := 0; i < len(family) && id.Position != index.ModuleCode; i++ {
		usage := v.Usage(family[i])
		if usage.Kind == index.ClassTarget {
			usage.Parents = nil
		}
		for _, relative := range slices.Concat(usage.Parents, usage.Children) {
			if !isListed[relative] && !v.isIdleProtocol(family[i], relative) {
				family, isListed[relative] = append(family, relative), true
			}
		}
	}
	return family
}

// isIdleProtocol reports whether a member's relative is that of a Protocol which its class only happens to fit, and which nothing uses.
func (v *View) isIdleProtocol(member, relative index.SymbolID) bool {
	protocol, isMember := v.ClassOf(relative)
	if !isMember || !slices.ContainsFunc(v.Usage(protocol).Outside, func(base string) bool { return pyname.Last(base) == "Protocol" }) {
		return false
	}
	return !slices.Contains(v.Usage(member).Children, relative) && !slices.ContainsFunc(v.SitesOf(protocol), func(site Site) bool { return site.Role != facts.Defines })
}

// SitesOfAll is SitesOf for several symbols. Each use is given once, for the symbol that it reaches most surely.
func (v *View) SitesOfAll(ids []index.SymbolID) (all []Site) {
	if len(ids) == 1 {
		return v.SitesOf(ids[0])
	}
	best := map[int32]index.Target{}
	var groups []int32
	for _, id := range ids {
		usage := v.Usage(id)
		for _, entry := range v.Index.Reaches(usage) {
			known, isKnown := best[entry.Number]
			if !isKnown {
				groups = append(groups, entry.Number)
			}
			if !isKnown || entry.How < known.How {
				best[entry.Number] = index.Target{SymbolID: id, Kind: usage.Kind, How: entry.How}
			}
		}
		all = append(all, v.FileSitesOf(id)...)
	}
	for _, number := range groups {
		all = slices.AppendSeq(all, SitesIn(v.Group(int(number)), best[number]))
	}
	slices.SortStableFunc(all, func(a, b Site) int {
		if order := byPlace(a, b); order != 0 {
			return order
		}
		return int(a.Target.How) - int(b.Target.How)
	})
	return slices.CompactFunc(all, func(a, b Site) bool { return a.Use == b.Use })
}
