package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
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

func (s *Session) keptIDs(ids []int, r *Request) []int {
	return slices.DeleteFunc(ids, func(id int) bool { return !r.keeps(s.summary(id)) })
}

func centralCommand() *Command {
	return &Command{
		Name: "central", Summary: "Rank modules by how many others import them",
		Details: "With --exclude-tests, imports by tests are not counted either.",
		Example: "--top 5 --exclude-tests", Result: new(centralResult), run: runCentral,
		flags: []flag{topFlag, excludeTestsFlag, entityFlag, func(set *pflag.FlagSet, r *Request) {
			set.StringSliceVar(&r.among, "among", nil, "rank only these `MODULES`, separated by commas; --top then defaults to all")
		}},
	}
}

type centralResult struct {
	versioned
	Central  []centralRow     `json:"central"`
	Possible []PossibleImport `json:"possible_imports,omitempty"`
	covered
	CandidateCount *int     `json:"candidate_count,omitempty"`
	Unmatched      []string `json:"unmatched,omitzero"`
}

type centralRow struct {
	Name      string `json:"name"`
	RdepCount int    `json:"rdep_count"`
	Path      string `json:"path"`
}

func runCentral(s *Session, r *Request) (Result, error) {
	result, ids, top := &centralResult{Central: []centralRow{}}, s.everyID(), r.top
	if r.flags.Changed("among") {
		ids, result.Unmatched = s.findAmong(r)
		if result.CandidateCount = new(len(ids)); !r.flags.Changed("top") {
			top = len(ids)
		}
	}
	isCounted := func(id int) bool { return !r.excludeTests || s.summary(id).Entity != "test" }
	counts, possible := make([]int, s.index.Header.Modules), make([]int, s.index.Header.Modules)
	for from, links := range s.allLinks() {
		for _, link := range links {
			if isCounted(from) && link.Kinds()&index.Static != 0 {
				counts[link.ID()]++
			} else if isCounted(from) && link.Possible()&index.Static != 0 {
				possible[link.ID()]++
			}
		}
	}
	ranked := rank(s.keptIDs(ids, r), counts, top)
	for _, id := range ranked.shown() {
		result.Central = append(result.Central, centralRow{s.summary(id).Name, counts[id], s.summary(id).Path})
	}
	c := ofImports("import-centrality")
	contenders := ranked.contenders(func(id int) int { return possible[id] + len(s.index.Header.Degraded) })
	result.Possible = s.possibleAmong(index.Static, func(from, to int) bool { return isCounted(from) && contenders[to] }, &c)
	c.unparsed = s.unparsed(isCounted, s.mayImport(slices.Collect(maps.Keys(contenders))))
	result.covered = s.cover(c)
	return result, nil
}

// findAmong resolves --among. A name that is filtered out counts as unmatched, so none is dropped silently.
func (s *Session) findAmong(r *Request) (ids []int, unmatched []string) {
	for _, name := range r.among {
		name = strings.TrimSpace(name)
		if found := s.findModule(name, false); len(found) == 1 && r.keeps(s.summary(found[0])) {
			ids = append(ids, found[0])
		} else if name != "" {
			unmatched = append(unmatched, name)
		}
	}
	return sortedSet(ids), sortedSet(unmatched)
}

func (r *centralResult) Rows() render.Rows { return rowsOf(r.Central).Under("central") }

func (r *centralResult) Text(t *render.Text) {
	for _, row := range r.Central {
		t.Line("%d %s", row.RdepCount, row.Name)
	}
	for _, name := range r.Unmatched {
		t.Line("unmatched %s", name)
	}
	writePossible(t, r.Possible)
}

func coupledCommand() *Command {
	return &Command{
		Name: "coupled", Summary: "Rank modules by how many of the project's modules they import",
		Example: "--top 5", Result: new(coupledResult), run: runCoupled, flags: []flag{topFlag, excludeTestsFlag, entityFlag},
	}
}

type coupledResult struct {
	versioned
	Coupled  []coupledRow     `json:"coupled"`
	Possible []PossibleImport `json:"possible_imports,omitempty"`
	covered
}

type coupledRow struct {
	Name             string `json:"name"`
	DepCount         int    `json:"dep_count"`
	InternalDepCount int    `json:"internal_dep_count"`
	Path             string `json:"path"`
}

func runCoupled(s *Session, r *Request) (Result, error) {
	counts, possible := make([]int, s.index.Header.Modules), make([]int, s.index.Header.Modules)
	for from, links := range s.allLinks() {
		for _, link := range links {
			if link.Kinds()&index.Static != 0 {
				counts[from]++
			} else if link.Possible()&index.Static != 0 {
				possible[from]++
			}
		}
	}
	ranked, result := rank(s.keptIDs(s.everyID(), r), counts, r.top), &coupledResult{Coupled: []coupledRow{}}
	for _, id := range ranked.shown() {
		module := s.summary(id)
		result.Coupled = append(result.Coupled, coupledRow{module.Name, module.DepCount, counts[id], module.Path})
	}
	c := ofImports("coupling-score")
	contenders := ranked.contenders(func(id int) int { return possible[id] })
	result.Possible = s.possibleAmong(index.Static, func(from, _ int) bool { return contenders[from] }, &c)
	c.unparsed = s.unparsed(s.keeper(r), mayImportAnything)
	result.covered = s.cover(c)
	return result, nil
}

func (r *coupledResult) Rows() render.Rows { return rowsOf(r.Coupled).Under("coupled") }

func (r *coupledResult) Text(t *render.Text) {
	for _, row := range r.Coupled {
		t.Line("%d %s", row.InternalDepCount, row.Name)
	}
	writePossible(t, r.Possible)
}
