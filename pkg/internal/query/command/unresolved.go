package command

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// WriteUnresolved prints the possible sites and the escapes of an answer.
func WriteUnresolved(t *render.Text, possible []view.PossibleCall, unsure view.Unresolved) {
	if t.IsGrouped() {
		groupUnresolved(t, possible, unsure)
		return
	}
	if unsure.PossibleCount > 0 {
		t.Heading("possible%s:", OutOf(len(possible), unsure.PossibleCount))
	}
	for _, site := range possible {
		t.Site(site.Path, site.Line, site.Text)
	}
	if unsure.EscapeCount > 0 {
		t.Heading("escapes%s:", OutOf(len(unsure.Escapes), unsure.EscapeCount))
	}
	for _, e := range unsure.Escapes {
		t.Site(e.Path, e.Line, e.Reason)
	}
}

// groupUnresolved only counts the unlikely sites, unless all is asked for. It names each reason for an escape once.
func groupUnresolved(t *render.Text, possible []view.PossibleCall, unsure view.Unresolved) {
	likely := slices.DeleteFunc(slices.Clone(possible), func(site view.PossibleCall) bool { return site.Unlikely })
	if total := unsure.PossibleCount - unsure.UnlikelyCount; total > 0 {
		t.Heading("possible%s:", OutOf(len(likely), total))
		groupByReceiver(t, likely)
	}
	if unlikely := possible[len(likely):]; t.ShowsAll() && len(unlikely) > 0 {
		t.Heading("unlikely%s:", OutOf(len(unlikely), unsure.UnlikelyCount))
		groupByReceiver(t, unlikely)
	} else if count := unsure.UnlikelyCount; count > 0 {
		t.Verbatim("unlikely: %d %s where the receiver has other types; --limit 0 shows all", count, english.Plural(count, "line"))
	}
	if unsure.EscapeCount > 0 {
		t.Heading("escapes:")
	}
	var reasons []string
	places := map[string][]render.Place{}
	for _, e := range unsure.AllEscapes() {
		reason := e.ShortReason()
		if places[reason] == nil {
			reasons = append(reasons, reason)
		}
		places[reason] = append(places[reason], render.Place{Path: e.Path, Line: e.Line})
	}
	for _, reason := range reasons {
		t.Places(reason, places[reason])
	}
}

// groupByReceiver prints the first of a file's sites on one receiver, and only the line numbers of the others.
func groupByReceiver(t *render.Text, sites []view.PossibleCall) {
	type receiver struct{ path, text string }
	lines := map[receiver][]int{}
	for _, site := range sites {
		key := receiver{site.Path, site.Receiver}
		lines[key] = append(lines[key], site.Line)
	}
	for _, same := range lines {
		slices.Sort(same)
	}
	for _, site := range sites {
		switch same := lines[receiver{site.Path, site.Receiver}]; {
		case site.Receiver == "" || len(same) == 1:
			t.Site(site.Path, site.Line, site.Text)
		case site.Line == same[0]:
			t.Site(site.Path, site.Line, site.Text, "same receiver: "+strings.Join(lists.Map(same[1:], strconv.Itoa), ","))
		}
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
