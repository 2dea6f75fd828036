package modules

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// ranking orders some modules by a count: the highest first, then by name.
type ranking struct {
	counts []int // by id
	ids    []int
	top    int
}

func rank(ids, counts []int, top int) ranking {
	slices.Sort(ids)
	slices.SortStableFunc(ids, func(a, b int) int { return counts[b] - counts[a] })
	return ranking{counts, ids, min(top, len(ids))}
}

func (r ranking) shown() []int { return r.ids[:r.top] }

// contenders returns the modules that are shown, or would be if their count rose by gain(id).
func (r ranking) contenders(gain func(id int) int) map[int]bool {
	found := map[int]bool{}
	for _, id := range r.ids {
		if r.top > 0 && r.counts[id]+gain(id) >= r.counts[r.ids[r.top-1]] {
			found[id] = true
		}
	}
	return found
}

func keptIDs(v *view.View, ids []int, filter view.Filter) []int {
	return slices.DeleteFunc(ids, func(id int) bool { return !filter.Keeps(v.Summary(id)) })
}

func Central() *command.Command {
	return &command.Command{
		Name: "central", Summary: "Rank modules by how many others import them",
		Details: "With --exclude-tests, imports by tests are not counted either.",
		Example: "--top 5 --exclude-tests", Result: new(centralResult), TakesDraft: true, New: command.With[centralOptions],
	}
}

type centralOptions struct {
	view.Filter
	top   int
	among []string
	flags command.Flags
}

func (o *centralOptions) Bind(f command.Flags) {
	o.flags = f
	f.Top(&o.top, 10)
	f.ExcludeTests(&o.Filter)
	f.Entity(&o.Filter)
	f.StringSliceVar(&o.among, "among", nil, "rank only these `MODULES`, separated by commas; --top then defaults to all")
}

type centralResult struct {
	total int
	command.Versioned
	Central  []centralRow             `json:"central"`
	Possible []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment
	CandidateCount *int     `json:"candidate_count,omitempty"`
	Unmatched      []string `json:"unmatched,omitzero"`
}

type centralRow struct {
	Name      string `json:"name"`
	RdepCount int    `json:"rdep_count"`
	Path      string `json:"path"`
}

func (o *centralOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result, ids, top := &centralResult{Central: []centralRow{}}, v.ModuleIDs(), o.top
	if o.flags.Changed("among") {
		ids, result.Unmatched = findAmong(v, o)
		if result.CandidateCount = new(len(ids)); !o.flags.Changed("top") {
			top = len(ids)
		}
	}
	isCounted := func(id int) bool { return !o.ExcludeTests || v.Summary(id).Entity != "test" }
	counts, possible := make([]int, v.Index.Header.Modules), make([]int, v.Index.Header.Modules)
	for from, links := range v.Links() {
		for _, link := range links {
			if isCounted(from) && link.Kinds()&index.Static != 0 {
				counts[link.ID()]++
			} else if isCounted(from) && link.Possible()&index.Static != 0 {
				possible[link.ID()]++
			}
		}
	}
	ranked := rank(keptIDs(v, ids, o.Filter), counts, top)
	result.total = len(ranked.ids)
	for _, id := range ranked.shown() {
		result.Central = append(result.Central, centralRow{v.Summary(id).Name, counts[id], v.Path(id)})
	}
	c := view.FromImports("import-centrality")
	contenders := ranked.contenders(func(id int) int { return possible[id] + len(v.Index.Header.Degraded) })
	result.Possible = possibleAmong(v, index.Static, func(from, to int) bool { return isCounted(from) && contenders[to] }, &c)
	c.Unparsed = v.Unparsed(isCounted, v.MayImport(slices.Collect(maps.Keys(contenders))))
	v.CheckUnseenUsers(&c)
	result.Assessment = v.Assess(c)
	return result, nil
}

// findAmong resolves --among. A name that is filtered out counts as unmatched, so none is dropped silently.
func findAmong(v *view.View, o *centralOptions) (ids []int, unmatched []string) {
	for _, name := range o.among {
		name = strings.TrimSpace(name)
		if found := v.FindModule(name, false); len(found) == 1 && o.Keeps(v.Summary(found[0])) {
			ids = append(ids, found[0])
		} else if name != "" {
			unmatched = append(unmatched, name)
		}
	}
	return lists.SortedSet(ids), lists.SortedSet(unmatched)
}

func (r *centralResult) Rows() render.Rows { return command.RowsOf(r.Central).Under("central") }

func (r *centralResult) Text(t *render.Text) {
	t.IfNone(len(r.Central), "no modules")
	for _, row := range r.Central {
		t.Line("%d %s", row.RdepCount, row.Name)
	}
	t.FirstOf(len(r.Central), r.total)
	for _, name := range r.Unmatched {
		t.Line("unmatched %s", name)
	}
	command.WritePossibleImports(t, r.Possible)
}

func Coupled() *command.Command {
	return &command.Command{
		Name: "coupled", Summary: "Rank modules by how many of the project's modules they import",
		Example: "--top 5", Result: new(coupledResult), TakesDraft: true, New: command.With[coupledOptions],
	}
}

type coupledOptions struct {
	view.Filter
	top int
}

func (o *coupledOptions) Bind(f command.Flags) {
	f.Top(&o.top, 10)
	f.ExcludeTests(&o.Filter)
	f.Entity(&o.Filter)
}

type coupledResult struct {
	total int
	command.Versioned
	Coupled  []coupledRow             `json:"coupled"`
	Possible []command.PossibleImport `json:"possible_imports,omitempty"`
	view.Assessment
}

type coupledRow struct {
	Name             string `json:"name"`
	DepCount         int    `json:"dep_count"`
	InternalDepCount int    `json:"internal_dep_count"`
	Path             string `json:"path"`
}

func (o *coupledOptions) Run(v *view.View, operands []string) (command.Result, error) {
	counts, possible := make([]int, v.Index.Header.Modules), make([]int, v.Index.Header.Modules)
	for from, links := range v.Links() {
		for _, link := range links {
			if link.Kinds()&index.Static != 0 {
				counts[from]++
			} else if link.Possible()&index.Static != 0 {
				possible[from]++
			}
		}
	}
	ranked, result := rank(keptIDs(v, v.ModuleIDs(), o.Filter), counts, o.top), &coupledResult{Coupled: []coupledRow{}}
	result.total = len(ranked.ids)
	for _, id := range ranked.shown() {
		module := v.Summary(id)
		result.Coupled = append(result.Coupled, coupledRow{module.Name, module.DepCount, counts[id], module.Path})
	}
	c := view.FromImports("coupling-score")
	contenders := ranked.contenders(func(id int) int { return possible[id] })
	result.Possible = possibleAmong(v, index.Static, func(from, _ int) bool { return contenders[from] }, &c)
	c.Unparsed = v.Unparsed(v.Keeper(o.Filter), view.MayImportAnything)
	v.CheckUnseenModules(&c)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *coupledResult) Rows() render.Rows { return command.RowsOf(r.Coupled).Under("coupled") }

func (r *coupledResult) Text(t *render.Text) {
	t.IfNone(len(r.Coupled), "no modules")
	for _, row := range r.Coupled {
		t.Line("%d %s", row.InternalDepCount, row.Name)
	}
	t.FirstOf(len(r.Coupled), r.total)
	command.WritePossibleImports(t, r.Possible)
}
