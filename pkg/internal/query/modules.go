package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

func listCommand() *Command {
	return &Command{
		Name: "list", Summary: "List the modules", Example: "--limit 0 --format tsv",
		Result: new(listResult), run: runList, flags: []flag{limitFlag(100)},
	}
}

type listResult struct {
	versioned
	Modules []listRow `json:"modules"`
	Total   int       `json:"total"`
	Shown   int       `json:"shown"`
	covered
}

type listRow struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Status string `json:"status"`
}

func runList(s *Session, r *Request) (Result, error) {
	c := certainty{method: "entity-map"}
	result := &listResult{Modules: []listRow{}, Total: s.index.Header.Modules}
	for _, module := range capped(s.allSummaries(), r.limit, &c) {
		result.Modules = append(result.Modules, listRow{module.Name, module.Path, module.Status})
	}
	result.Shown, result.covered = len(result.Modules), s.cover(c)
	return result, nil
}

func (r *listResult) Rows() render.Rows { return rowsOf(r.Modules).Under("modules") }

func (r *listResult) Text(t *render.Text) {
	for _, row := range r.Modules {
		if row.Status == index.StatusOK {
			t.Line("%s", row.Name)
		} else {
			t.Line("%s  [%s]", row.Name, row.Status)
		}
	}
}

func packagesCommand() *Command {
	return &Command{
		Name: "packages", Summary: "Count the modules of each top-level package", Example: "--format text",
		Result: new(packagesResult), run: runPackages,
	}
}

type packagesResult struct {
	versioned
	Packages []packageRow `json:"packages"`
	covered
}

type packageRow struct {
	Name     string         `json:"name"`
	Total    int            `json:"total"`
	ByEntity map[string]int `json:"by_entity"`
}

func runPackages(s *Session, _ *Request) (Result, error) {
	rows, positions := []packageRow{}, map[string]int{}
	for _, module := range s.allSummaries() {
		if _, seen := positions[module.Package]; !seen {
			positions[module.Package], rows = len(rows), append(rows, packageRow{module.Package, 0, map[string]int{}})
		}
		row := &rows[positions[module.Package]]
		row.Total++
		row.ByEntity[module.Entity]++
	}
	slices.SortStableFunc(rows, func(a, b packageRow) int { return b.Total - a.Total })
	return &packagesResult{Packages: rows, covered: s.cover(certainty{method: "entity-map"})}, nil
}

func (r *packagesResult) Rows() render.Rows { return rowsOf(r.Packages).Under("packages") }

func (r *packagesResult) Text(t *render.Text) {
	for _, row := range r.Packages {
		var parts []string
		for _, entity := range slices.Sorted(maps.Keys(row.ByEntity)) {
			parts = append(parts, fmt.Sprint(row.ByEntity[entity], " ", entity))
		}
		t.Line("%d %s (%s)", row.Total, row.Name, strings.Join(parts, ", "))
	}
}
