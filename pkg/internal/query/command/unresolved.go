package command

import (
	"cmp"
	"fmt"
	"slices"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// WriteUnresolved prints the possible sites and the escapes of an answer.
func WriteUnresolved(t *render.Text, possible []view.PossibleCall, unsure view.Unresolved) {
	if len(possible) > 0 {
		t.Heading("possible%s:", OutOf(len(possible), unsure.PossibleCount))
	}
	for _, site := range possible {
		t.Site(site.Path, site.Line, site.Text)
	}
	if len(unsure.Escapes) > 0 {
		t.Heading("escapes%s:", OutOf(len(unsure.Escapes), unsure.EscapeCount))
	}
	for _, e := range unsure.Escapes {
		t.Site(e.Path, e.Line, e.Reason)
	}
}

// OutOf returns " (3 of 10)" for a list that was cut, and "" for a whole one.
func OutOf(shown, total int) string {
	if shown == total {
		return ""
	}
	return fmt.Sprintf(" (%d of %d)", shown, total)
}

// PossibleImport is an import that binds to nothing, and may mean a module of the project.
type PossibleImport struct {
	Importer string `json:"importer"`
	Module   string `json:"module"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Text     string `json:"text"`
	Cell     int    `json:"cell,omitempty"` // of a notebook
}

// NewPossibleImport describes an import at a line of importer that may mean module.
func NewPossibleImport(v *view.View, importer, module, line int) PossibleImport {
	from := v.Summary(importer)
	return PossibleImport{from.Name, v.Summary(module).Name, from.Path, line, v.LineText(importer, line), v.Cell(importer, line, 0)}
}

// CountPossibleImports sorts possible imports, keeps one for each line, and counts them in c. key is their JSON key.
func CountPossibleImports(sites []PossibleImport, key string, c *view.Completeness) []PossibleImport {
	slices.SortStableFunc(sites, func(a, b PossibleImport) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	sites = slices.CompactFunc(sites, func(a, b PossibleImport) bool { return a.Path == b.Path && a.Line == b.Line })
	c.PossibleCount, c.PossibleKey = len(sites), key
	return sites
}

// WritePossibleImports prints the possible imports of an answer.
func WritePossibleImports(t *render.Text, sites []PossibleImport) {
	for i, site := range sites {
		if i == 0 {
			t.Heading("possible:")
		}
		t.Site(site.Path, site.Line, site.Text)
	}
}

// WriteMentions prints the first few of an answer's mentions.
func WriteMentions(t *render.Text, shown []mentions.Hit, total int) {
	if len(shown) > 0 {
		t.Heading("mentions%s:", OutOf(len(shown), total))
	}
	for _, hit := range shown {
		t.Site(hit.Path, hit.Line, hit.Text)
	}
}
