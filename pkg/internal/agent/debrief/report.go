package debrief

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/telemetry"
)

// Report is the summary of the logs.
type Report struct {
	SchemaVersion int    `json:"schema_version"`
	Since         string `json:"since,omitempty"`
	Session       string `json:"session,omitempty"`
	Anonymized    bool   `json:"anonymized"`
	First         string `json:"first_ts,omitempty"`
	Last          string `json:"last_ts,omitempty"`

	Shards   int            `json:"shards"`
	Records  int            `json:"records"`
	Sessions int            `json:"sessions"`
	Runtimes map[string]int `json:"records_by_runtime"`
	Layers   map[string]int `json:"records_by_layer"`
	// Answers counts the queries. A batch is one run with several queries.
	Answers    int `json:"answers"`
	FailedRuns int `json:"failed_runs"`

	Commands []Command `json:"commands"`
	Timing   struct {
		Queries   Timing          `json:"queries"`
		Refreshes Timing          `json:"refreshes"`
		Versions  []VersionTiming `json:"queries_by_version"`
	} `json:"timing"`
	Triggers     []Count `json:"refresh_triggers"`
	Completeness struct {
		Complete   int     `json:"complete"`
		Incomplete int     `json:"incomplete"`
		Failed     int     `json:"failed"`
		Unrated    int     `json:"unrated"`
		Truncated  int     `json:"truncated"`
		Reasons    []Count `json:"reasons"`
		BlindSpots []Count `json:"blind_spots"`
	} `json:"completeness"`
	Errors []Count `json:"errors"`
	Skills []Count `json:"skills"`
	Tools  []Count `json:"tools"`
	Hooks  struct {
		Outlines     int `json:"outlines"`
		FileBytes    int `json:"file_bytes"`
		OutlineBytes int `json:"outline_bytes"`
		KeptOut      int `json:"bytes_kept_out"`
		Repeats      int `json:"repeats_denied"`
		Broken       int `json:"broken_notices"`
	} `json:"hooks"`
	FollowUps FollowUps   `json:"after_complete_answer"`
	Timelines []*Timeline `json:"timelines"`
	Excluded  Excluded    `json:"excluded"`
}

// Count is how often something occurred.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Timing holds the statistics of run times, in milliseconds. P95 uses the nearest-rank method.
type Timing struct {
	Runs   int     `json:"runs"`
	Median float64 `json:"median_ms"`
	P95    float64 `json:"p95_ms"`
	Max    float64 `json:"max_ms"`

	isTimed bool
}

// Command holds the counts and timing of one command.
type Command struct {
	Name    string `json:"name"`
	Answers int    `json:"answers"`
	Timing
}

// VersionTiming is the timing of the queries that one release answered.
type VersionTiming struct {
	Version string `json:"version"`
	Timing
}

// FollowUps counts the reads and searches that named the subject of a complete answer soon after it.
type FollowUps struct {
	Answers    int `json:"complete_answers"`
	Structural int `json:"structural_search"`
	Reads      int `json:"source_read"`
	Unknown    int `json:"unknown"`
}

// Excluded counts the lines and files that were left out of all other figures.
type Excluded struct {
	Torn          int `json:"torn_lines"`
	Foreign       int `json:"foreign_lines"`
	Oversized     int `json:"oversized_lines"`
	Unreadable    int `json:"unreadable_files"`
	Scripted      int `json:"scripted"`
	Earlier       int `json:"before_since"`
	OtherSessions int `json:"other_sessions"`
}

func (c counter) ranked() []Count {
	counts := []Count{}
	for name, count := range c {
		counts = append(counts, Count{name, count})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return counts
}

func (t *Tally) timing(kind, name string) Timing {
	times, timing := t.timings[timingKey{kind, name}], Timing{Runs: t.runs[timingKey{kind, name}]}
	if n := len(times); n > 0 {
		slices.Sort(times)
		timing.isTimed = true
		at := func(i int) float64 { return math.Round(float64(times[i])*100) / 100 }
		timing.Median, timing.P95, timing.Max = math.Round((at((n-1)/2)+at(n/2))*50)/100, at((n*95+99)/100-1), at(n-1)
	}
	return timing
}

// Report computes the report from the records counted so far.
func (t *Tally) Report() *Report {
	r := t.report
	r.SchemaVersion, r.Session, r.Sessions = process.SchemaVersion, cmp.Or(r.Session, t.Session), len(t.sessions.seen)
	if !t.Since.IsZero() {
		r.Since = t.Since.Format(time.DateOnly)
	}
	if r.Records > 0 {
		r.First, r.Last = t.first.UTC().Format(telemetry.TimeFormat), t.last.UTC().Format(telemetry.TimeFormat)
	}
	uses := maps.Clone(t.commands)
	for name, answers := range t.answers {
		uses[name] = max(uses[name], answers)
	}
	r.Commands, r.Timing.Versions = []Command{}, []VersionTiming{}
	for _, command := range uses.ranked() {
		r.Commands = append(r.Commands, Command{command.Name, t.answers[command.Name], t.timing(ofCommand, command.Name)})
	}
	for _, version := range t.versions.ranked() {
		r.Timing.Versions = append(r.Timing.Versions, VersionTiming{version.Name, t.timing(ofVersion, version.Name)})
	}
	r.Timing.Queries, r.Timing.Refreshes, r.Triggers = t.timing(ofQueries, ""), t.timing(ofRefreshes, ""), t.triggers.ranked()
	r.Completeness.Reasons, r.Completeness.BlindSpots = t.reasons.ranked(), t.blindSpots.ranked()
	r.Errors, r.Skills, r.Tools, r.FollowUps = t.errors.ranked(), t.skills.ranked(), t.tools.ranked(), t.overlap.count()
	r.Hooks.KeptOut = r.Hooks.FileBytes - r.Hooks.OutlineBytes
	r.Timelines = append([]*Timeline{}, t.sessions.latest()[:min(len(t.sessions.recent), shownSessions)]...)
	return &r
}
