package query

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func fnCentralCommand() *Command {
	return &Command{
		Name: "fn-central", Summary: "Rank the project's functions and classes by how often they are called",
		Details: "It counts the calls that name a symbol, not those that reach it as an override. possible_count is how many more there may be.",
		Example: "--top 5", Result: new(fnCentralResult), run: runFnCentral, flags: []flag{topFlag, excludeTestsFlag},
	}
}

type fnCentralResult struct {
	versioned
	Central []fnCentralRow `json:"fn_central"`
	covered
}

type fnCentralRow struct {
	QName         string `json:"qname"`
	CallCount     int    `json:"call_count"`
	Module        string `json:"module"`
	Path          string `json:"path"`
	PossibleCount int    `json:"possible_count"`
}

func runFnCentral(s *Session, r *Request) (Result, error) {
	s.allSummaries()
	resolved, possible, byList := map[index.SymbolID]int{}, map[index.SymbolID]int{}, map[int]int{}
	count := func(target index.Target, calls int) {
		switch {
		case calls == 0 || target.Kind == index.VariableTarget || !r.keeps(s.summary(target.Module)):
		case target.How == facts.Possibly:
			possible[target.SymbolID] += calls
		case target.How < facts.ByOverride:
			resolved[target.SymbolID] += calls
		}
	}
	for _, group := range s.allGroups() {
		calls := 0
		for use := range group.Uses {
			if use.Role == facts.Calls && r.keeps(s.summary(use.Owner.Module)) {
				calls++
			}
		}
		byList[group.Namesakes] += calls
		for target := range group.OwnTargets {
			if count(target, calls); calls > 0 && group.Namesakes != 0 {
				if namesake, isBoth := s.index.Namesakes(group.Namesakes).Find(target.SymbolID); isBoth {
					count(namesake, -calls)
				}
			}
		}
	}
	for list, calls := range byList {
		for _, target := range s.index.Namesakes(list).Targets {
			count(target, calls)
		}
	}
	ids := slices.SortedFunc(maps.Keys(resolved), func(a, b index.SymbolID) int {
		return cmp.Or(resolved[b]-resolved[a], a.Module-b.Module, a.Position-b.Position)
	})
	result, c := &fnCentralResult{Central: []fnCentralRow{}}, ofCalls("call-graph-centrality")
	least := 0
	for _, id := range ids[:min(r.top, len(ids))] {
		module := s.summary(id.Module)
		result.Central = append(result.Central, fnCentralRow{s.qname(id), resolved[id], module.Name, module.Path, possible[id]})
	}
	if r.top <= len(ids) && r.top > 0 {
		least = resolved[ids[r.top-1]]
	}
	for id, count := range possible {
		if r.top > 0 && resolved[id]+count >= least {
			c.possible, c.possibleKey = c.possible+count, "the possible_callers of fn-rdeps"
		}
	}
	c.unparsed = s.unparsed(s.keeper(r), nil)
	result.covered = s.cover(c)
	return result, nil
}

func (r *fnCentralResult) Rows() render.Rows { return rowsOf(r.Central).Under("fn_central") }

func (r *fnCentralResult) Text(t *render.Text) {
	for _, row := range r.Central {
		t.Line("%d %s", row.CallCount, row.QName)
	}
}
