package calls

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func FnCentral() *command.Command {
	return &command.Command{
		Name: "fn-central", Summary: "Rank the project's functions and classes by how often they are called",
		Details: "It counts the calls that name a symbol, not those that reach it as an override. possible_count is how many more there may be.",
		Example: "--top 5", Result: new(fnCentralResult), New: command.With[fnCentralOptions],
	}
}

type fnCentralOptions struct {
	view.Filter
	top int
}

func (o *fnCentralOptions) Bind(f command.Flags) {
	f.Top(&o.top, 10)
	f.ExcludeTests(&o.Filter)
}

type fnCentralResult struct {
	total int
	command.Versioned
	Central []fnCentralRow `json:"fn_central"`
	view.Assessment
}

type fnCentralRow struct {
	QName         string `json:"qname"`
	CallCount     int    `json:"call_count"`
	Module        string `json:"module"`
	Path          string `json:"path"`
	PossibleCount int    `json:"possible_count"`
}

func (o *fnCentralOptions) Run(v *view.View, operands []string) (command.Result, error) {
	v.Summaries()
	resolved, possible, byList := map[index.SymbolID]int{}, map[index.SymbolID]int{}, map[int]int{}
	count := func(target index.Target, calls int) {
		switch {
		case calls == 0 || target.Kind == index.VariableTarget || !o.Keeps(v.Summary(target.Module)):
		case target.How == facts.Possibly:
			possible[target.SymbolID] += calls
		case target.How < facts.ByOverride:
			resolved[target.SymbolID] += calls
		}
	}
	for _, group := range v.Groups() {
		calls := 0
		for use := range group.Uses {
			if use.Role == facts.Calls && o.Keeps(v.Summary(use.Owner.Module)) {
				calls++
			}
		}
		byList[group.Namesakes] += calls
		for target := range group.OwnTargets {
			if count(target, calls); calls > 0 && group.Namesakes != 0 {
				if namesake, isBoth := v.Index.Namesakes(group.Namesakes).Find(target.SymbolID); isBoth {
					count(namesake, -calls)
				}
			}
		}
	}
	for list, calls := range byList {
		for _, target := range v.Index.Namesakes(list).Targets {
			count(target, calls)
		}
	}
	ids := slices.SortedFunc(maps.Keys(resolved), func(a, b index.SymbolID) int {
		return cmp.Or(resolved[b]-resolved[a], a.Module-b.Module, a.Position-b.Position)
	})
	result, c := &fnCentralResult{Central: []fnCentralRow{}, total: len(ids)}, view.FromCalls("call-graph-centrality")
	least := 0
	for _, id := range ids[:min(o.top, len(ids))] {
		module := v.Summary(id.Module)
		result.Central = append(result.Central, fnCentralRow{v.QName(id), resolved[id], module.Name, module.Path, possible[id]})
	}
	if o.top <= len(ids) && o.top > 0 {
		least = resolved[ids[o.top-1]]
	}
	for id, count := range possible {
		if o.top > 0 && resolved[id]+count >= least {
			c.PossibleCount, c.PossibleKey = c.PossibleCount+count, "the answers of fn-rdeps"
		}
	}
	c.Unparsed = v.Unparsed(v.Keeper(o.Filter), nil)
	v.CheckUnseenUsers(&c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *fnCentralResult) Rows() render.Rows { return command.RowsOf(r.Central).Under("fn_central") }

func (r *fnCentralResult) Text(t *render.Text) {
	for _, row := range r.Central {
		t.Line("%d %s", row.CallCount, row.QName)
	}
	t.IfNone(r.total, "no calls")
	t.FirstOf(len(r.Central), r.total)
}
