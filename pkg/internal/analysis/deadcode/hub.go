package deadcode

import (
	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
)

// hub is the node through which some uses of one group reach its targets. The zero value has no node yet.
type hub struct{ node, lastSource reach.Node }

// connectUse adds an edge from a use to a hub. It reports whether that created the hub's node, whose targets the caller must then connect.
func (g *Graph) connectUse(h *hub, source reach.Node, line int) (isNew bool) {
	if isNew = h.node == 0; isNew {
		h.node, h.lastSource = g.AddNode(), reach.NoNode
	}
	if source != h.lastSource {
		h.lastSource, g.Edges = source, append(g.Edges, reach.Edge{From: source, To: h.node, Gate: reach.NoNode, Line: int32(line), Kind: reach.Uses})
	}
	return isNew
}

// fanOut connects hubs to the targets of their groups, by one rule.
// A use on an unknown receiver may mean every member of its name. Hubs with the same such list share one node for it.
type fanOut struct {
	*Graph
	connectTarget func(from reach.Node, target index.Target)
	lists         []reach.Node
}

// newFanOut returns a fanOut that calls connectTarget for each target.
func (g *Graph) newFanOut(connectTarget func(from reach.Node, target index.Target)) fanOut {
	return fanOut{g, connectTarget, make([]reach.Node, index.Count(g.Reader, index.NamesakeLists)+1)}
}

// connectTargets connects a hub to its group's targets.
func (f fanOut) connectTargets(from reach.Node, group *index.Group) {
	for target := range group.OwnTargets {
		f.connectTarget(from, target)
	}
	if group.Namesakes == 0 {
		return
	}
	list := &f.lists[group.Namesakes]
	if *list == 0 {
		*list = f.AddNode()
		for _, target := range f.Reader.Namesakes(group.Namesakes).Targets {
			f.connectTarget(*list, target)
		}
	}
	f.Connect(from, *list, reach.MayUse)
}
