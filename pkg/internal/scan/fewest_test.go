package scan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/python/facts"
)

// These name the results that belong to no module.
const ofFiles, ofPages, ofRoutes = "/files", "/pages", "/routes"

// resolveFewest stands in for an inference that does no needless work, which leaves the most to a delta. It resolves everything,
// and then keeps only the modules whose results differ. Its state is a hash of each module's results.
func resolveFewest(program *imports.Program, earlier *infer.Earlier, sink func(int, infer.Site)) *infer.Graph {
	var groups []int
	var sites []infer.Site
	g := infer.Resolve(program, nil, func(group int, site infer.Site) { groups, sites = append(groups, group), append(sites, site) })
	r := &results{program, g, map[string]*xxh3.Hasher{}, map[int]string{}}
	hashes := r.hash(groups, sites)
	g.State, _ = json.Marshal(hashes)
	if g.ExtendsState = earlier != nil; g.ExtendsState {
		var before map[string]uint64
		_ = json.Unmarshal(earlier.State[bytes.LastIndexByte(earlier.State, '{'):], &before)
		r.keepOnly(func(source string) bool { return hashes[source] != before[source] })
	}
	for i, site := range sites {
		if g.Resolved == nil || g.Resolved[site.Module] {
			sink(groups[i], site)
		}
	}
	return g
}

// results describes a graph by paths and names, for each source of its records.
type results struct {
	*imports.Program
	graph    *infer.Graph
	bySource map[string]*xxh3.Hasher
	files    map[int]string
}

func (r *results) add(source string, values ...any) {
	if r.bySource[source] == nil {
		r.bySource[source] = xxh3.New()
	}
	_, _ = fmt.Fprintln(r.bySource[source], values...)
}

func (r *results) name(module, position int) string {
	switch {
	case module < 0:
		return ""
	case position < 0:
		return r.Modules[module].Path
	}
	return r.Modules[module].Path + "::" + r.Modules[module].Facts.Symbols[position].QualifiedName
}

func (r *results) names(ids ...index.SymbolID) (names []string) {
	for _, id := range ids {
		names = append(names, r.name(id.Module, id.Position))
	}
	return names
}

func (r *results) symbols(symbols ...infer.Symbol) (names []string) {
	for _, symbol := range symbols {
		next, _ := slices.BinarySearch(r.graph.FirstSymbol, symbol+1)
		names = append(names, r.name(next-1, int(symbol-r.graph.FirstSymbol[next-1])))
	}
	return names
}

func (r *results) targets(targets []infer.Target) (names []string) {
	for _, target := range targets {
		names = append(names, fmt.Sprint(r.symbols(target.Symbol), target.How))
	}
	slices.Sort(names)
	return names
}

func (r *results) sites(sites ...index.FileSite) (places []string) {
	for _, site := range sites {
		places = append(places, fmt.Sprint(r.files[site.File], site.Line, site.Column, site.Role))
	}
	return places
}

func (r *results) sourceOfUse(use index.FileUse) string {
	if use.Role == facts.Imports {
		return r.files[use.File]
	}
	return ofFiles
}

func (r *results) sourceOfLink(place index.DocPlace) string {
	if _, isPage := r.Docs[place.File]; isPage {
		return ofPages
	}
	return place.File
}

func (r *results) hash(groups []int, sites []infer.Site) map[string]uint64 {
	for _, m := range r.Modules {
		r.files[r.FileNumber(m.Path)] = m.Path
		for _, point := range m.EntryPoints {
			r.files[r.FileNumber(point.File)] = point.File
		}
	}
	for _, file := range r.OtherFiles {
		r.files[r.FileNumber(file.Path)] = file.Path
	}
	described := make([]uint64, len(r.graph.Groups))
	for i, g := range r.graph.Groups {
		described[i] = xxh3.HashString(fmt.Sprint(g.Name, r.targets(g.Targets), r.targets(r.graph.Namesakes[g.Namesakes]), slices.Sorted(slices.Values(g.Outside)), g.Unknown, g.MayLoad, g.HasKnownReceiver))
	}
	for i, s := range sites {
		r.add(r.Modules[s.Module].Path, described[groups[i]], s.Owner, s.InBody, s.Role, s.Line, s.Column)
	}
	for _, m := range r.Modules {
		r.addOwn(m)
		r.addInverted(m)
	}
	r.addLists()
	hashes := map[string]uint64{}
	for source, hasher := range r.bySource {
		hashes[source] = hasher.Sum64()
	}
	return hashes
}

func (r *results) addOwn(m *imports.Module) {
	info := &r.graph.Modules[m.ID]
	r.add(m.Path, m.Hash, r.names(info.Exported...))
	for _, s := range r.graph.Symbols[r.graph.FirstSymbol[m.ID]:r.graph.FirstSymbol[m.ID+1]] {
		parents, order := r.symbols(s.Parents...), r.symbols(s.MRO...)
		s.Parents, s.MRO = nil, nil
		r.add(m.Path, s, parents, order)
	}
	reexports := map[string][]string{}
	for name, definitions := range info.Reexports {
		reexports[name] = nil
		for _, d := range definitions {
			reexports[name] = append(reexports[name], r.name(d.Module, int(d.Symbol)))
		}
	}
	r.add(m.Path, reexports)
	for _, i := range info.Indirect {
		r.add(m.Path, r.name(i.Origin, -1), r.name(i.Via, -1), i.Name, i.Line)
	}
	for _, s := range info.Spawns {
		r.add(m.Path, s.Line, s.Kind, s.Unsure, r.names(s.Target))
	}
	for _, p := range info.Patches {
		r.add(m.Path, p.Line, p.Form, p.Name, p.Outside, p.Unsure, r.name(p.Holder, -1), r.names(p.Targets...))
	}
	for _, d := range info.Danglings {
		holder := r.names(d.Holder)
		d.Holder = index.SymbolID{}
		r.add(m.Path, d, holder)
	}
}

func (r *results) addInverted(m *imports.Module) {
	info := &r.graph.Modules[m.ID]
	for use := range info.Uses.All {
		r.add(r.Modules[use.Owner.Module].Path, m.Path, use.Line, use.Column, use.Role)
	}
	for _, use := range info.FileUses {
		r.add(r.sourceOfUse(use), r.name(m.ID, use.Position), r.sites(use.FileSite), use.Name, use.Leading, use.Possible)
	}
	for _, link := range info.DocLinks {
		r.add(r.sourceOfLink(link.DocPlace), r.name(m.ID, link.Position), link.DocPlace, link.Name, link.Leading, link.Unsure)
	}
}

func (r *results) addLists() {
	for _, name := range r.graph.FileNames {
		r.add(ofFiles, name.Name, r.names(name.Targets...), r.sites(name.Sites...))
	}
	for _, link := range r.graph.BrokenDocLinks {
		r.add(r.sourceOfLink(link.DocPlace), link.DocPlace, link.Target, r.name(link.Module, -1))
	}
	for _, route := range r.graph.Routes {
		r.add(ofRoutes, r.name(route.Module, -1), r.names(route.Targets...), r.names(route.NamedAfter...), r.names(route.PathAfter...), r.sites(route.NamedAt...))
		route.Module, route.Targets, route.NamedAfter, route.PathAfter, route.NamedAt = 0, nil, nil, nil, nil
		r.add(ofRoutes, route)
	}
	for _, gap := range r.graph.RouteGaps {
		r.add(ofRoutes, r.name(gap.Module, -1))
		gap.Module = 0
		r.add(ofRoutes, gap)
	}
}

// keepOnly empties the graph of all that comes from the sources that have not changed.
func (r *results) keepOnly(isChanged func(source string) bool) {
	g := r.graph
	g.Resolved, g.ResolvedFiles, g.ResolvedPages, g.ResolvedRoutes = make([]bool, len(r.Modules)), isChanged(ofFiles), isChanged(ofPages), isChanged(ofRoutes)
	for id, m := range r.Modules {
		info := g.Modules[id]
		if g.Resolved[id] = isChanged(m.Path); !g.Resolved[id] {
			g.Modules[id] = infer.ModuleInfo{}
			clear(g.Symbols[g.FirstSymbol[id]:g.FirstSymbol[id+1]])
		}
		g.Modules[id].Uses = index.UseList{}
		for use := range info.Uses.All {
			if isChanged(r.Modules[use.Owner.Module].Path) {
				g.Modules[id].Uses.Add(use)
			}
		}
		g.Modules[id].FileUses = slices.DeleteFunc(info.FileUses, func(use index.FileUse) bool { return !isChanged(r.sourceOfUse(use)) })
		g.Modules[id].DocLinks = slices.DeleteFunc(info.DocLinks, func(link index.DocLink) bool { return !isChanged(r.sourceOfLink(link.DocPlace)) })
	}
	g.BrokenDocLinks = slices.DeleteFunc(g.BrokenDocLinks, func(link index.BrokenDocLink) bool { return !isChanged(r.sourceOfLink(link.DocPlace)) })
	if !g.ResolvedFiles {
		g.FileNames = nil
	}
	if !g.ResolvedRoutes {
		g.Routes, g.RouteGaps = nil, nil
	}
}
