package debrief

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"codemap/pkg/internal/telemetry"
)

// Timeline lists the first steps of one session.
type Timeline struct {
	Session string    `json:"session"`
	Runtime string    `json:"runtime"`
	First   time.Time `json:"first_ts"`
	Last    time.Time `json:"last_ts"`
	Records int       `json:"records"`
	Steps   []Step    `json:"steps"`
	// Partial is set if some of the session's records were dropped to bound memory, which takes thousands of sessions.
	Partial bool `json:"partial,omitempty"`
}

// Step is one record of a timeline.
type Step struct {
	At   time.Time `json:"ts"`
	What string    `json:"what"`
}

// sessions counts all sessions, and keeps the timelines of the most recent.
type sessions struct {
	seen     map[uint64]struct{}
	recent   map[uint64]*Timeline
	detailed bool // set if one session was asked for
}

const (
	keptSessions  = 4000
	shownSessions = 10
	usualSteps    = 30
	detailedSteps = 500
)

func (s *sessions) add(key uint64, e *entry, what string) {
	at, timeline := e.at.UTC(), s.recent[key]
	if timeline == nil {
		if len(s.recent) == keptSessions {
			cutoff := s.latest()[keptSessions/2].Last
			maps.DeleteFunc(s.recent, func(_ uint64, old *Timeline) bool { return len(s.recent) > keptSessions/2 && !old.Last.After(cutoff) })
		}
		_, wasSeen := s.seen[key]
		timeline = &Timeline{Session: strings.Clone(telemetry.Shorten(e.Session, longestName)), Runtime: e.Runtime, First: at, Last: at, Partial: wasSeen}
		s.seen[key], s.recent[key] = struct{}{}, timeline
	}
	if timeline.Records++; at.Before(timeline.First) {
		timeline.First = at
	} else if at.After(timeline.Last) {
		timeline.Last = at
	}
	most := usualSteps
	if s.detailed {
		most = detailedSteps
	}
	if i := sort.Search(len(timeline.Steps), func(i int) bool { return timeline.Steps[i].At.After(at) }); i < most {
		timeline.Steps = slices.Insert(timeline.Steps[:min(len(timeline.Steps), most-1)], i, Step{at, what})
	}
}

func (s *sessions) latest() []*Timeline {
	return slices.SortedFunc(maps.Values(s.recent), func(a, b *Timeline) int {
		return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Session, b.Session), cmp.Compare(a.Runtime, b.Runtime))
	})
}
