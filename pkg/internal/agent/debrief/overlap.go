package debrief

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/telemetry"
)

// window is the longest time after an answer in which a read or search counts as a follow-up.
const window = 10 * time.Minute

// overlap finds follow-ups: reads and searches that name the subject of a recent complete answer.
// They are logged in other shards than the answers, so both are kept as hashes and matched at the end.
type overlap struct {
	answers []mention
	uses    []use
}

// mention records when an answer was about a name. key combines the hashes of the session and the name.
type mention struct {
	key uint64
	at  int64
}

// mostUseNames is the most names that are kept for one read or search.
const mostUseNames = 4

type use struct {
	session uint64
	at      int64
	names   [mostUseNames]uint32
	kind    useKind
}

type useKind uint8

const (
	unknownUse useKind = iota
	sourceRead
	structuralSearch
)

func nameHash(name string) uint32 { return uint32(maphash.String(seed, name)) | 1 } // never 0, which marks an unused slot

func keyOf(session uint64, name uint32) uint64 { return session ^ uint64(name) }

// subjectOf returns the last component of the module or symbol whose importers or callers an answer lists.
func subjectOf(cmd string, answer *telemetry.Answer) string {
	names := shell.Names(cmp.Or(answer.QName, answer.Module))
	if len(names) == 0 || !slices.Contains([]string{shell.Importers, shell.Callers, "fn-blast", "refs"}, cmd) {
		return ""
	}
	return names[len(names)-1]
}

func (o *overlap) addAnswer(session uint64, at time.Time, cmd string, answer *telemetry.Answer) {
	if name := subjectOf(cmd, answer); name != "" {
		o.answers = append(o.answers, mention{keyOf(session, nameHash(name)), at.Unix()})
	}
}

// describe returns the names that a read or search is about, and the query that the search resembles, if any.
func describe(record *telemetry.Record) (names []string, question string) {
	search := shell.Search{Patterns: []string{record.Target}}
	switch record.Tool {
	case "Read":
		path := shell.Names(strings.TrimSuffix(strings.TrimSuffix(record.Target, ".py"), "/__init__"))
		return path[max(0, len(path)-1):], ""
	case "Bash":
		for _, call := range slices.Backward(shell.Calls(record.Target)) {
			if found, ok := call.Search(); ok {
				search = found
			}
		}
	}
	names = slices.DeleteFunc(shell.Names(strings.Join(search.Patterns, " ")), func(name string) bool { return name == "import" || name == "from" })
	return names[max(0, len(names)-mostUseNames):], search.Question()
}

func (o *overlap) addUse(session uint64, e *entry) {
	names, question := describe(&e.Record)
	u := use{session: session, at: e.at.Unix()}
	// A search of one file counts as a read. A search whose scope was not logged stays unknown.
	if e.Tool == "Read" || e.SearchScope == shell.FileScope {
		u.kind = sourceRead
	} else if e.SearchScope == shell.DirectoryScope && question != "" && e.Tool != "Glob" {
		u.kind = structuralSearch
	}
	for i, name := range names {
		u.names[i] = nameHash(name)
	}
	if len(names) > 0 {
		o.uses = append(o.uses, u)
	}
}

func (o *overlap) count() (after FollowUps) {
	order := func(a, b mention) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.at, b.at)) }
	slices.SortFunc(o.answers, order)
	counts := [...]*int{unknownUse: &after.Unknown, sourceRead: &after.Reads, structuralSearch: &after.Structural}
	for _, u := range o.uses {
		follows := func(name uint32) bool {
			earliest := mention{keyOf(u.session, name), u.at - int64(window.Seconds())}
			i, _ := slices.BinarySearchFunc(o.answers, earliest, order)
			return name != 0 && i < len(o.answers) && o.answers[i].key == earliest.key && o.answers[i].at <= u.at
		}
		if slices.ContainsFunc(u.names[:], follows) {
			*counts[u.kind]++
		}
	}
	after.Answers = len(o.answers)
	return after
}
