package calls

import (
	"slices"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
)

func (r *contextResult) Text(t *render.Text) {
	r.writeSource(t)
	section := func(key string, shown int) {
		if shown+r.Omitted[key] > 0 {
			t.Heading("%s%s:", key, command.OutOf(shown, shown+r.Omitted[key]))
		}
	}
	section("callees", len(r.Callees))
	for _, row := range r.Callees {
		t.Site(row.Path, row.Line, row.Signature)
	}
	section("callers", len(r.Callers))
	for _, row := range r.Callers {
		for _, line := range row.Lines {
			t.Site(row.Path, line, r.view.LineText(row.id.Module, line))
		}
	}
	section("overrides", len(r.Overrides))
	writeRelatives(t, r.Overrides)
	section("overridden_by", len(r.OverriddenBy))
	writeRelatives(t, r.OverriddenBy)
	section("other_overrides", len(r.OtherOverrides))
	writeRelatives(t, r.OtherOverrides)
	section("mocks", len(r.Mocks))
	for _, row := range r.Mocks {
		t.Site(row.Path, row.Line, row.Text)
	}
	section("tests", len(r.Tests))
	for _, row := range r.Tests {
		t.Line("%s", row.ID)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
}

func (r *contextResult) writeSource(t *render.Text) {
	t.Heading("%s:%d-%d: %s", r.Path, r.StartLine, r.EndLine, r.QName)
	t.Block(r.Source)
	if cut := r.Omitted["source_lines"]; cut > 0 {
		t.Line("(%d more %s)", cut, english.Plural(cut, "line"))
	}
}

// Grouped makes one list of the lines that must change with the signature, so that each file is named once.
func (r *contextResult) Grouped(t *render.Text) {
	r.writeSource(t)
	t.IfNone(len(r.Callers)+r.Omitted["callers"], "no resolved callers")
	if lines := r.lines(); len(lines) > 0 {
		t.Heading("%s:", r.titleOfLines())
		groupLines(r.view, t, lines)
	}
	command.WriteUnresolved(t, r.Possible, r.Unresolved)
	if len(r.Callees) > 0 {
		t.Heading("callees%s:", command.OutOf(len(r.Callees), len(r.Callees)+r.Omitted["callees"]))
	}
	for _, row := range r.Callees {
		t.Site(row.Path, row.Line, row.Signature)
	}
	if len(r.Tests) > 0 {
		t.Heading("nearest tests:")
	}
	for _, row := range r.Tests {
		t.Line(" %s", row.ID)
	}
}

func (r *contextResult) definitions() []relative {
	return slices.Concat(r.Overrides, r.OverriddenBy, r.OtherOverrides)
}

func (r *contextResult) titleOfLines() string {
	var parts []string
	for i, count := range []int{len(r.definitions()), len(r.Callers), len(r.Mocks)} {
		if count > 0 {
			parts = append(parts, []string{"overrides", "callers", "mocks"}[i])
		}
	}
	return english.List(parts)
}

func (r *contextResult) lines() (lines []codeLine) {
	for _, row := range r.definitions() {
		lines = append(lines, definitionLine(r.view, row.id, row.Line))
	}
	for _, row := range r.Callers {
		for _, line := range row.Lines {
			lines = append(lines, callLine(r.view, row.id, line))
		}
	}
	for _, row := range r.Mocks {
		lines = append(lines, row.codeLine(r.view))
	}
	return lines
}
