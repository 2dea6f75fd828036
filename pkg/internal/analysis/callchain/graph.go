package callchain

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/view"
)

// graph holds the part of the call graph that leads to the goal.
type graph struct {
	*view.View
	Question
	// distances gives the least number of calls from each function to the goal.
	distances map[index.SymbolID]int
	// uses holds, for each function, its uses that may lead on. Their targets are not set.
	uses     map[index.SymbolID][]view.Site
	calls    map[index.SymbolID][]call
	ranker   *view.Ranker
	families map[int]int // see countFamilies
}

func newGraph(v *view.View, q Question) *graph {
	g := &graph{v, q, map[index.SymbolID]int{q.To: 0}, map[index.SymbolID][]view.Site{}, map[index.SymbolID][]call{}, v.NewRanker(), map[int]int{}}
	allowsTests := g.isTest(q.From) || g.isTest(q.To)
	// A group's uses mean the same for all its targets of one kind, so each is read once for a kind.
	kindsRead, isListRead := make([]uint8, index.Count(v.Index, index.Groups)), map[[2]int32]bool{}
	for queue := []index.SymbolID{q.To}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if id.Position == index.ModuleCode {
			continue
		}
		usage := v.Usage(id)
		usage.Namesakes = slices.DeleteFunc(usage.Namesakes, func(list index.Reach) bool {
			key := [2]int32{list.Number, int32(usage.Kind)}
			isSkipped := !q.MayGuess || isListRead[key] || len(v.Index.Namesakes(int(list.Number)).Targets) > mostNamesakes
			isListRead[key] = true
			return isSkipped
		})
		for _, reach := range v.Index.Reaches(usage) {
			before := kindsRead[reach.Number]
			if !g.follows(reach.How) || before&(1<<usage.Kind) != 0 {
				continue
			}
			kindsRead[reach.Number] |= 1 << usage.Kind
			for site := range view.SitesIn(v.Group(int(reach.Number)), index.Target{Kind: usage.Kind}) {
				caller := view.CallerOf(site.Use)
				if !site.Runs() || !allowsTests && g.isTest(caller) {
					continue
				}
				g.uses[caller] = append(g.uses[caller], site)
				if _, isKnown := g.distances[caller]; !isKnown {
					g.distances[caller], queue = g.distances[id]+1, append(queue, caller)
				}
			}
		}
	}
	return g
}

func (g *graph) isTest(id index.SymbolID) bool { return g.Summary(id.Module).Entity == "test" }

func (g *graph) follows(how facts.How) bool {
	return how.IsResolved() || how == facts.Possibly && g.MayGuess
}

// sitesIn returns the uses in a function that lead towards the goal, once for each such target, in order of place.
func (g *graph) sitesIn(function index.SymbolID) (sites []view.Site) {
	for _, use := range g.uses[function] {
		targets := use.Group.OwnTargets
		if g.MayGuess && len(g.Index.Namesakes(use.Group.Namesakes).Targets) <= mostNamesakes {
			targets = g.Index.Targets(use.Group)
		}
		for target := range targets {
			if _, leadsOn := g.distances[target.SymbolID]; leadsOn && target.Kind == use.Target.Kind && g.follows(target.How) {
				site := use
				site.Target = target
				sites = append(sites, site)
			}
		}
	}
	slices.SortStableFunc(sites, func(a, b view.Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return sites
}
