package infer

import (
	"runtime"
	"slices"

	"codemap/pkg/internal/base/parallel"
)

// finish hands over the sites, and joins what the workers have found into one graph.
func (t *team) finish(sink func(group int, site Site), needsState bool) *Graph {
	lead := t.workers[0]
	g, p := lead.graph, lead.project
	g.ResolvedFiles, g.ResolvedPages, g.ResolvedRoutes = p.files.isStale, p.pages.isStale, p.routes.isStale
	if lead.earlier != nil && g.WhyAll == "" {
		g.Resolved = make([]bool, len(lead.units))
		for _, u := range lead.units {
			g.Resolved[u.ID] = u.finalJob().isStale
		}
	}
	writers := make([]*segmentWriter, len(t.workers))
	parallel.Each(len(t.workers), func(w int) {
		e := t.workers[w]
		e.finishGroups()
		if needsState {
			writers[w] = e.newSegmentWriter(func(j *job) bool { return j.isStale && t.ownerOf(j) == e })
		}
	})
	sites := t.joinGraphs()
	earlier, setupDigest := lead.earlier, lead.setupDigest()

	// The workers hold most of the memory. Freeing them first lets the output use it again.
	if *t = (team{}); len(writers) > 1 {
		runtime.GC()
	}
	for i, module := range sites {
		for _, emitted := range module.sites {
			sink(module.firstGroup+int(emitted.group), emitted.Site)
		}
		sites[i].sites = nil
	}
	if needsState {
		segments := make([][]byte, len(writers))
		parallel.Each(len(writers), func(w int) { segments[w], writers[w] = writers[w].encode(), nil })
		g.State, g.ExtendsState = earlier.followedBy(slices.Concat(segments...), setupDigest)
	}
	return g
}

// moduleSites holds the sites of a module, whose groups are numbered from firstGroup.
type moduleSites struct {
	firstGroup int
	sites      []groupedSite
}

// joinGraphs adds the other workers' graphs to the first one's, and returns the sites of the modules that were resolved.
func (t *team) joinGraphs() (all []moduleSites) {
	lead := t.workers[0]
	for _, second := range t.workers[1:] {
		lead.graph.add(second.graph, func(module int) bool { return t.owners[module] == second })
	}
	for id, owner := range t.owners {
		if owner == nil {
			continue
		}
		u, firstGroup := owner.units[id], 0
		if owner != lead {
			firstGroup = len(lead.groups)
		}
		all = append(all, moduleSites{firstGroup, u.sites})
		for _, use := range u.moduleUses {
			lead.graph.Modules[use.group].Uses.Add(use.Use())
		}
	}
	return all
}

// add takes in the graph of another worker. Two groups may then be equal.
func (g *Graph) add(other *Graph, isTheirs func(module int) bool) {
	for _, group := range other.Groups {
		if group.Namesakes != 0 {
			group.Namesakes += len(g.Namesakes) - 1
		}
		g.Groups = append(g.Groups, group)
	}
	g.Namesakes, g.BrokenDocLinks = append(g.Namesakes, other.Namesakes[1:]...), append(g.BrokenDocLinks, other.BrokenDocLinks...)
	for id, theirs := range other.Modules {
		ours := &g.Modules[id]
		fileUses, docLinks := slices.Concat(ours.FileUses, theirs.FileUses), slices.Concat(ours.DocLinks, theirs.DocLinks)
		if isTheirs(id) {
			*ours = theirs
		}
		ours.FileUses, ours.DocLinks = fileUses, docLinks
	}
}
