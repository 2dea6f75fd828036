package modules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func List() *command.Command {
	return &command.Command{
		Name: "list", Summary: "List the modules", Example: "--limit 0 --format tsv",
		Result: new(listResult), TakesDraft: true, New: command.With[listOptions],
	}
}

type listOptions struct {
	limit int
}

func (o *listOptions) Bind(f command.Flags) {
	f.Limit(&o.limit, 100)
}

type listResult struct {
	command.Versioned
	Modules []listRow `json:"modules"`
	Total   int       `json:"total"`
	Shown   int       `json:"shown"`
	view.Assessment
}

type listRow struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Status string `json:"status"`
}

func (o *listOptions) Run(v *view.View, operands []string) (command.Result, error) {
	c := v.FromCatalog()
	result := &listResult{Modules: []listRow{}, Total: v.Index.Header.Modules}
	for _, module := range view.Truncate(v.Summaries(), o.limit, &c) {
		result.Modules = append(result.Modules, listRow{module.Name, module.Path, module.Status})
	}
	result.Shown, result.Assessment = len(result.Modules), v.Assess(c)
	return result, nil
}

func (r *listResult) Rows() render.Rows { return command.RowsOf(r.Modules).Under("modules") }

func (r *listResult) Text(t *render.Text) {
	t.IfNone(len(r.Modules), "no modules")
	for _, row := range r.Modules {
		if row.Status == index.StatusOK {
			t.Line("%s", row.Name)
		} else {
			t.Line("%s  [%s]", row.Name, row.Status)
		}
	}
}

func Packages() *command.Command {
	return &command.Command{
		Name: "packages", Summary: "Count the modules of each top-level package", Example: "--format text",
		Result: new(packagesResult), TakesDraft: true, New: command.WithoutFlags(runPackages),
	}
}

type packagesResult struct {
	command.Versioned
	Packages []packageRow `json:"packages"`
	view.Assessment
}

type packageRow struct {
	Name     string         `json:"name"`
	Total    int            `json:"total"`
	ByEntity map[string]int `json:"by_entity"`
}

func runPackages(v *view.View, _ []string) (command.Result, error) {
	rows, positions := []packageRow{}, map[string]int{}
	for _, module := range v.Summaries() {
		if _, seen := positions[module.Package]; !seen {
			positions[module.Package], rows = len(rows), append(rows, packageRow{module.Package, 0, map[string]int{}})
		}
		row := &rows[positions[module.Package]]
		row.Total++
		row.ByEntity[module.Entity]++
	}
	slices.SortStableFunc(rows, func(a, b packageRow) int { return b.Total - a.Total })
	return &packagesResult{Packages: rows, Assessment: v.Assess(v.FromCatalog())}, nil
}

func (r *packagesResult) Rows() render.Rows { return command.RowsOf(r.Packages).Under("packages") }

func (r *packagesResult) Text(t *render.Text) {
	t.IfNone(len(r.Packages), "no packages")
	for _, row := range r.Packages {
		var parts []string
		for _, entity := range slices.Sorted(maps.Keys(row.ByEntity)) {
			parts = append(parts, fmt.Sprint(row.ByEntity[entity], " ", entity))
		}
		t.Line("%d %s (%s)", row.Total, row.Name, strings.Join(parts, ", "))
	}
}
