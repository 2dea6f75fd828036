package debrief

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/index/statedir"
	"codemap/pkg/internal/telemetry"
)

// Filter picks the records that count.
type Filter struct {
	Since   time.Time
	Session string
}

// Tally gathers records in any order.
type Tally struct {
	Filter
	// Misfiled counts the records in each runtime's folder that name another runtime, and Anonymous those that name none.
	Misfiled, Anonymous map[string]int

	report      Report
	first, last time.Time
	// These counters are keyed by the name of a command, a release, an error and so on.
	commands, answers, versions, reasons, blindSpots, errors, skills, triggers, tools counter
	runs                                                                              map[timingKey]int
	timings                                                                           map[timingKey][]float32
	sessions                                                                          sessions
	overlap                                                                           overlap
}

// counter counts by name. Once it has mostNames names, it counts new ones as "(others)", so that no log can exhaust memory.
type counter map[string]int

const (
	mostNames   = 1000
	longestName = 60
)

// add counts a name, and returns the key that it was counted under.
func (c counter) add(name string) string {
	// Clone the name, since a substring would keep the whole string in memory.
	if name = strings.Clone(telemetry.Shorten(name, longestName)); len(c) >= mostNames && c[name] == 0 {
		name = "(others)"
	}
	c[name]++
	return name
}

// timingKey is a group of runs: those of a command, or the queries of a release.
type timingKey struct{ kind, name string }

const (
	ofQueries   = "queries"
	ofRefreshes = "refreshes"
	ofCommand   = "command"
	ofVersion   = "version"
)

// NewTally returns an empty tally.
func NewTally(filter Filter) *Tally {
	return &Tally{
		Misfiled: map[string]int{}, Anonymous: map[string]int{},
		Filter: filter, report: Report{Runtimes: map[string]int{}, Layers: map[string]int{}}, timings: map[timingKey][]float32{},
		runs: map[timingKey]int{}, answers: counter{}, versions: counter{},
		commands: counter{}, reasons: counter{}, blindSpots: counter{}, errors: counter{}, skills: counter{}, triggers: counter{}, tools: counter{},
		sessions: sessions{seen: map[uint64]struct{}{}, recent: map[uint64]*Timeline{}, detailed: filter.Session != ""},
	}
}

// ReadShards counts the records of some shards.
func (t *Tally) ReadShards(shards []Shard) {
	for _, shard := range shards {
		if t.read(shard, func(e *entry) error { t.add(e); return nil }) != nil {
			t.report.Excluded.Unreadable++
		}
	}
}

// read calls use with each record of a shard that passes the filter, and counts the other lines as excluded.
func (t *Tally) read(shard Shard, use func(*entry) error) error {
	in, err := shard.open()
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	t.report.Shards++
	return eachLine(in, func(line []byte) error {
		e, isJSON, isRecord := decode(line)
		switch excluded := &t.report.Excluded; {
		case line == nil:
			excluded.Oversized++
		case !isJSON:
			excluded.Torn++
		case !isRecord:
			excluded.Foreign++
		case e.at.Before(t.Since):
			excluded.Earlier++
		case t.Session != "" && e.Session != t.Session && statedir.SafeName(e.Session) != t.Session:
			excluded.OtherSessions++
		case e.Source == "bench":
			excluded.Scripted++
		default:
			t.attribute(&e, shard)
			return use(&e)
		}
		return nil
	})
}

func (t *Tally) attribute(e *entry, shard Shard) {
	switch {
	case shard.runtime == "" && slices.Contains(telemetry.Runtimes, e.Runtime):
		return
	case shard.runtime == "" || shard.runtime == Unattributed:
	case e.Runtime == "":
		t.Anonymous[shard.runtime]++
	case e.Runtime != shard.runtime:
		t.Misfiled[shard.runtime]++
	}
	e.Runtime = cmp.Or(shard.runtime, Unattributed)
}

var seed = maphash.MakeSeed()

func (t *Tally) add(e *entry) {
	r := &t.report
	if r.Records++; r.Records == 1 || e.at.Before(t.first) {
		t.first = e.at
	}
	if r.Records == 1 || e.at.After(t.last) {
		t.last = e.at
	}
	r.Runtimes[e.Runtime]++
	r.Layers[e.Layer]++
	session := maphash.Comparable(seed, [2]string{e.Runtime, e.Session})
	step := ""
	switch e.Layer {
	case telemetry.CLI:
		step = t.addRun(e, session)
	case telemetry.Skill:
		step = "skill " + t.skills.add(skillName(e.Skill))
	default:
		step = t.addToolUse(e, session)
	}
	t.sessions.add(session, e, step)
}

// skillName removes the plugin's prefix, as in "codemap:query-code".
func skillName(skill string) string { return skill[strings.LastIndexByte(skill, ':')+1:] }

// isQuery reports whether a logged command is a query, rather than a scan, a rename or an install.
func isQuery(cmd string) bool {
	return cmd != telemetry.Refresh && !slices.ContainsFunc([]string{"index-", "rename-", "integrate-"}, func(prefix string) bool { return strings.HasPrefix(cmd, prefix) })
}

func (t *Tally) addRun(e *entry, session uint64) (step string) {
	result, cmd := cmp.Or(e.Result, new(telemetry.Result)), t.commands.add(cmp.Or(e.Cmd, "unknown"))
	groups := []timingKey{{ofCommand, cmd}}
	switch {
	case e.Cmd == telemetry.Refresh:
		groups = append(groups, timingKey{ofRefreshes, ""})
		t.triggers.add(cmp.Or(result.Trigger, "unknown"))
	case isQuery(e.Cmd):
		groups = append(groups, timingKey{ofQueries, ""}, timingKey{ofVersion, t.versions.add(cmp.Or(e.Version, "unknown"))})
	}
	for _, group := range groups {
		if t.runs[group]++; e.TimingMS != nil && *e.TimingMS >= 0 && *e.TimingMS < math.MaxFloat32 {
			t.timings[group] = append(t.timings[group], float32(*e.TimingMS))
		}
	}
	if e.ExitCode != nil && *e.ExitCode != 0 {
		if t.report.FailedRuns++; result.Error == "" && result.Batch == nil {
			result.Error = fmt.Sprint("exit code ", *e.ExitCode)
		}
	}
	switch {
	case !isQuery(e.Cmd) && result.Error != "":
		t.errors.add(result.Error)
	case !isQuery(e.Cmd):
	case result.Batch == nil && (e.Cmd != "batch" || result.Error != ""):
		t.addAnswer(cmd, &result.Answer, e, session)
	}
	for _, item := range result.Batch {
		if !item.OK {
			item.Result.Error = cmp.Or(item.Result.Error, item.Error, "invalid batch item")
		}
		t.addAnswer(cmp.Or(item.Cmd, "unknown"), &item.Result, e, session)
	}
	return cmd
}

func (t *Tally) addAnswer(cmd string, answer *telemetry.Answer, e *entry, session uint64) {
	t.report.Answers++
	t.answers.add(cmd)
	block, counts := answer.Index, &t.report.Completeness
	switch {
	case answer.Error != "":
		counts.Failed++
		t.errors.add(answer.Error)
		return
	case block == nil:
		counts.Unrated++
		return
	case block.IsComplete():
		if counts.Complete++; !block.Truncated {
			t.overlap.addAnswer(session, e.at, cmd, answer)
		}
	default:
		counts.Incomplete++
		t.reasons.add(cmp.Or(block.Reason, "unknown"))
	}
	if block.Truncated {
		counts.Truncated++
	}
	for _, slug := range block.NotCovered {
		t.blindSpots.add(slug)
	}
}

func (t *Tally) addToolUse(e *entry, session uint64) (step string) {
	switch hooks := &t.report.Hooks; e.Action {
	case "":
		t.overlap.addUse(session, e)
		return t.tools.add(e.Tool)
	case telemetry.Outlined:
		hooks.Outlines, hooks.FileBytes, hooks.OutlineBytes = hooks.Outlines+1, hooks.FileBytes+e.FileBytes, hooks.OutlineBytes+e.ReplyBytes
	case telemetry.RepeatDenied:
		hooks.Repeats++
	case telemetry.BrokenListed:
		hooks.Broken++
	}
	return "hook " + telemetry.Shorten(e.Action, longestName)
}
