package debrief

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
)

const title = "# codemap "

// IsReport reports whether data is a report of codemap-debrief, in JSON or Markdown.
func IsReport(data []byte) bool {
	var keys struct{ Timelines, Rereads, Files, Total json.RawMessage }
	if bytes.HasPrefix(data, []byte(`{"schema_version":`)) && json.Unmarshal(data, &keys) == nil {
		return keys.Timelines != nil || keys.Rereads != nil || keys.Files != nil && keys.Total != nil
	}
	return slices.ContainsFunc([]string{"debrief\n\n## Overview", "read tax\n", "hot files\n"}, func(rest string) bool { return bytes.HasPrefix(data, []byte(title+rest)) })
}

// page builds a Markdown document. It quotes every string argument as a code span, since strings come from the logs
// and may contain markup.
type page struct{ strings.Builder }

// quoted returns text as a code span that is safe inside a table cell.
func quoted(text string) string {
	if text = strings.ReplaceAll(textfile.Printable(text), "|", `\u007c`); strings.TrimSpace(text) == "" {
		return "(none)"
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// trusted marks a string that does not come from the logs, and so is written without quoting.
type trusted string

func (p *page) say(format string, values ...any) {
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = quoted(text)
		}
	}
	_, _ = fmt.Fprintf(p, format+"\n", values...)
}

func (p *page) header(columns ...string) {
	p.say("\n| %s |\n|%s", trusted(strings.Join(columns, " | ")), trusted(strings.Repeat("---|", len(columns))))
}

func (p *page) row(cells ...any) { p.say("|"+strings.Repeat(" %v |", len(cells)), cells...) }

func (p *page) counts(what, unit string, counts []Count, most int) {
	if len(counts) == 0 {
		return
	}
	p.header(what, unit)
	for _, count := range counts[:min(len(counts), most)] {
		p.row(count.Name, count.Count)
	}
	if len(counts) > most {
		p.say("\nAnd %d more; `--json` has them.", len(counts)-most)
	}
}

func (p *page) timing(name any, t Timing, more ...any) {
	cells := []any{name, t.Runs, t.Median, t.P95, t.Max}
	if !t.isTimed {
		cells = []any{name, t.Runs, trusted("-"), trusted("-"), trusted("-")}
	}
	p.row(append(cells, more...)...)
}

// Markdown returns the report as a page.
func (r *Report) Markdown() string {
	const longList, mostErrors = 20, 5
	p := new(page)
	p.say(title + "debrief")
	r.overview(p)

	p.say("\n## Commands\n\nA batch is one run, and each of its items is an answer.")
	p.header("Command", "Runs", "Median ms", "p95 ms", "Max ms", "Answers")
	for _, command := range r.Commands {
		p.timing(command.Name, command.Timing, command.Answers)
	}

	p.say("\n## Performance\n\nA query's time includes any refresh that it waited for.")
	p.header("Kind", "Runs", "Median ms", "p95 ms", "Max ms")
	p.timing(trusted("queries"), r.Timing.Queries)
	p.timing(trusted("refreshes"), r.Timing.Refreshes)
	for _, cohort := range r.Timing.Versions {
		if len(r.Timing.Versions) > 1 {
			p.timing(trusted("queries of release "+quoted(cohort.Version)), cohort.Timing)
		}
	}
	p.counts("Trigger", "Refreshes", r.Triggers, longList)

	c := r.Completeness
	p.say("\n## Completeness and blind spots\n\nAnswers: %d complete, %d incomplete, %d failed, %d without a verdict. %d were cut short by a limit.", c.Complete, c.Incomplete, c.Failed, c.Unrated, c.Truncated)
	p.counts("Why incomplete", "Answers", c.Reasons, longList)
	p.counts("What the method cannot see", "Answers", c.BlindSpots, longList)

	p.say("\n## Errors\n\nRuns that failed: %d.", r.FailedRuns)
	p.counts("Error", "Count", r.Errors, mostErrors)

	p.say("\n## Skills\n\nStarts: %d.", r.Layers[telemetry.Skill])
	p.counts("Skill", "Starts", r.Skills, longList)

	h := r.Hooks
	p.say("\n## Hooks\n\n- Whole-file reads answered with an outline: %d. The files held %d bytes and the outlines %d, which kept %d bytes out. What was read afterwards is not deducted.",
		h.Outlines, h.FileBytes, h.OutlineBytes, h.KeptOut)
	p.say("- Repeated searches denied: %d.\n- Edits that were told what they broke: %d.", h.Repeats, h.Broken)
	p.counts("Tool", "Reads and searches", r.Tools, longList)

	p.say("\n## Searches after a complete answer\n\nComplete answers about importers or callers: %d. Below are the reads and searches that named the subject of one "+
		"within %.0f minutes, in the same session. This is a shape match: it does not show that a search was needless.", r.FollowUps.Answers, window.Minutes())
	p.header("Kind", "Count", "Meaning")
	p.row(trusted("structural_search"), r.FollowUps.Structural, trusted("a search of a folder for imports or calls"))
	p.row(trusted("source_read"), r.FollowUps.Reads, trusted("a read, or a search of one file"))
	p.row(trusted("unknown"), r.FollowUps.Unknown, trusted("any other shape, or a scope that was not logged, as in a pipeline"))

	r.timelines(p)
	e := r.Excluded
	p.say("\n## Excluded")
	p.header("What", "Count")
	for _, count := range []Count{
		{"torn lines", e.Torn}, {"foreign lines: JSON, but no record", e.Foreign}, {"lines of over 16 MiB", e.Oversized}, {"files that could not be read to their end", e.Unreadable},
		{"scripted records, whose source is bench", e.Scripted}, {"records before --since", e.Earlier}, {"records of other sessions", e.OtherSessions},
	} {
		p.row(trusted(count.Name), count.Count)
	}
	return p.String()
}

func (r *Report) overview(p *page) {
	p.say("\n## Overview\n\nRecords: %d. Files: %d. Sessions: %d. Answers: %d.", r.Records, r.Shards, r.Sessions, r.Answers)
	if r.Records > 0 {
		p.say("They run from %s to %s.", trusted(r.First), trusted(r.Last))
	}
	if r.Since != "" {
		p.say("Only records from %s on are counted.", trusted(r.Since))
	}
	if r.Anonymized {
		p.say("Names are pseudonyms.")
	}
	for _, layer := range []string{telemetry.CLI, telemetry.Skill, telemetry.Tool} {
		if r.Session != "" && r.Layers[layer] == 0 {
			p.say("\n- %s: session not found in the %s logs.", r.Session, trusted(layer))
		}
	}
	p.counts("Runtime", "Records", counter(r.Runtimes).ranked(), len(r.Runtimes))
}

func (r *Report) timelines(p *page) {
	p.say("\n## Session timelines\n\nThe latest %d of %d.", len(r.Timelines), r.Sessions)
	for _, timeline := range r.Timelines {
		atLeast := map[bool]trusted{true: "at least "}[timeline.Partial]
		p.say("\n### %s (%s)\n\nRecords: %s%d, from %s to %s.\n", timeline.Session, trusted(timeline.Runtime), atLeast, timeline.Records,
			trusted(timeline.First.Format(time.DateTime)), trusted(timeline.Last.Format(time.DateTime)))
		for _, step := range timeline.Steps {
			p.say("- %s %s", trusted(step.At.Format(time.TimeOnly)), step.What)
		}
		if left := timeline.Records - len(timeline.Steps); left > 0 {
			p.say("- and %d more", left)
		}
	}
}
