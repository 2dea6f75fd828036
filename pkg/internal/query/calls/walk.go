package calls

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// callerWalk goes from a symbol to its callers, to theirs, and so on, nearest first.
type callerWalk struct {
	order []index.SymbolID
	steps map[index.SymbolID]callStep
	view.UnresolvedSites
}

func (w *callerWalk) follow(group *index.Group, target index.Target) {
	for site := range view.SitesIn(group, target) {
		w.visit(site)
	}
}

func (w *callerWalk) visit(site view.Site) {
	w.AddCall(site)
	from := view.CallerOf(site.Use)
	if _, seen := w.steps[from]; !seen && site.IsCall() {
		w.steps[from], w.order = callStep{w.steps[site.Target.SymbolID].depth + 1, site}, append(w.order, from)
	}
}

// callStep is how a caller was first reached.
type callStep struct {
	depth int
	site  view.Site
}

// visits records which groups have been read already: for each, one bit for every pair of How and TargetKind.
type visits []uint64

func (v visits) isFirst(reach index.Reach, kind index.TargetKind) bool {
	before := v[reach.Number]
	v[reach.Number] |= 1 << (4*int(reach.How) + int(kind))
	return v[reach.Number] != before
}

// walkCallers finds the callers of start, then theirs, nearest first. It asks goesOn before it expands each symbol.
func walkCallers(v *view.View, start index.SymbolID, goesOn func(w *callerWalk, depth int) bool) *callerWalk {
	w := &callerWalk{order: []index.SymbolID{start}, steps: map[index.SymbolID]callStep{start: {}}}
	// A group's sites mean the same for all its targets of one kind, so each is read once.
	groups, lists := make(visits, index.Count(v.Index, index.Groups)), make(visits, index.Count(v.Index, index.NamesakeLists)+1)
	for i := 0; i < len(w.order) && goesOn(w, w.steps[w.order[i]].depth); i++ {
		id := w.order[i]
		if id.Position == index.ModuleCode {
			continue
		}
		usage := v.Usage(id)
		v.AddDefinitionEscapes(&w.UnresolvedSites, id)
		usage.Namesakes = slices.DeleteFunc(usage.Namesakes, func(list index.Reach) bool { return !lists.isFirst(list, usage.Kind) })
		for _, entry := range v.Index.Reaches(usage) {
			if groups.isFirst(entry, usage.Kind) {
				w.follow(v.Group(int(entry.Number)), index.Target{SymbolID: id, Kind: usage.Kind, How: entry.How})
			}
		}
		for _, site := range v.FileSitesOf(id) {
			w.visit(site)
		}
	}
	// A possible site in a function that is listed anyway adds nothing.
	w.Possible = slices.DeleteFunc(w.Possible, func(site view.Site) bool { return w.steps[view.CallerOf(site.Use)].depth > 0 })
	return w
}
