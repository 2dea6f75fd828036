package infer

import (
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
			g.Resolved[u.ID] = u.jobs[hintRounds].isStale
		}
	}
	segments := make([][]byte, len(t.workers))
	parallel.Each(len(t.workers), func(w int) {
		e := t.workers[w]
		e.finishGroups()
		if e.forgetResults(); needsState {
			segments[w] = e.encodeJobs(func(j *job) bool { return j.isStale && t.ownerOf(j) == e })
		}
	})
	if needsState {
		g.State, g.ExtendsState = lead.earlier.followedBy(slices.Concat(segments...), lead.setupDigest())
	}
	for _, second := range t.workers[1:] {
		g.add(second.graph, func(module int) bool { return t.owners[module] == second })
	}
	for id, owner := range t.owners {
		if owner == nil {
			continue
		}
		u, firstGroup := owner.units[id], 0
		if owner != lead {
			firstGroup = len(lead.groups)
		}
		for _, emitted := range u.sites {
			sink(firstGroup+int(emitted.group), emitted.Site)
		}
		for _, use := range u.moduleUses {
			g.Modules[use.group].Uses.Add(use.Use())
		}
		u.sites, u.moduleUses = nil, nil
	}
	return g
}

// forgetResults frees the largest caches, which lowers the peak of memory while the state is encoded.
func (r *resolver) forgetResults() {
	for _, u := range r.units {
		u.memo, u.hashing, u.calls, u.callReads = nil, nil, nil, nil
	}
	r.shared, r.attributes, r.rewritten, r.table.made = nil, flatMap[sharedID]{}, flatMap[optional[value]]{}, flatMap[bool]{}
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
