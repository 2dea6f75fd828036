package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Block is the "index" key of a result. It says how far the answer can be trusted.
// The fields that are pointers or omitted when empty are left out of the compact form.
type Block struct {
	TotalModules      *int                 `json:"total_modules,omitempty"`
	TotalSymbols      *int                 `json:"total_symbols,omitempty"`
	Degraded          *int                 `json:"degraded,omitempty"`
	DegradedFiles     []index.DegradedFile `json:"degraded_files,omitzero"`
	StarImportModules *int                 `json:"star_import_modules,omitempty"`
	HasCallGraph      *bool                `json:"has_call_graph,omitempty"`
	Stale             bool                 `json:"stale"`
	StaleFiles        []string             `json:"stale_files,omitempty"`
	UntrackedPy       []string             `json:"untracked_py,omitzero"`
	CollisionCount    *int                 `json:"collision_count,omitempty"`
	RootMismatch      bool                 `json:"root_mismatch"`
	StaleUndetermined bool                 `json:"stale_undetermined,omitempty"`
	Overlay           bool                 `json:"overlay,omitempty"`
	Healed            int                  `json:"healed"`
	Note              string               `json:"note,omitempty"`
	QueryComplete     bool                 `json:"query_complete"`
	Exhaustive        *bool                `json:"exhaustive,omitempty"`
	Reason            string               `json:"completeness_reason,omitempty"`
	Remedies          []Remedy             `json:"remedies,omitempty"`
	IndexPath         string               `json:"index_path"`
	DegradedRelevant  []RelevantFile       `json:"degraded_relevant,omitempty"`
	Problems          []workspace.Problem  `json:"problems,omitempty"`
	Compact           bool                 `json:"compact,omitempty"`

	DynamicSites   *DynamicSites `json:"dynamic_sites,omitempty"`
	Method         string        `json:"method,omitempty"`
	Scope          string        `json:"scope,omitempty"`
	NotCovered     []string      `json:"not_covered,omitempty"`
	Hint           string        `json:"hint,omitempty"`
	Confidence     string        `json:"confidence,omitempty"`
	Truncated      bool          `json:"truncated,omitempty"`
	TotalAvailable int           `json:"total_available,omitempty"`

	raise string
}

// Remedy says what to do about one reason why an answer is incomplete.
type Remedy struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// DynamicSites counts the project's imports whose names are computed at run time.
type DynamicSites struct {
	Count   int    `json:"count"`
	Modules int    `json:"modules"`
	Scope   string `json:"scope"`
	Check   string `json:"check"`
}

// certainty is what a command knows about the limits of its own answer.
type certainty struct {
	method, scope, hint string
	notCovered          []string
	// rated is set if the block carries "confidence".
	rated bool
	// unparsed are the degraded files that could matter, and ofTarget is set if the target's own is one.
	unparsed []RelevantFile
	ofTarget bool
	// possible counts the sites that may belong in the answer, and possibleKey says where they are listed.
	possible    int
	possibleKey string
	// escapes counts the ways that code may get at the target without naming it.
	escapes int
	// others are the reasons that only this command knows.
	others []Remedy
	// available is the full length of a list that was cut.
	available int
	raise     string // the flag that would show more, unless it is "--limit 0"
}

const importGraph = "import-graph"

func ofImports(scope string) certainty {
	return certainty{method: importGraph, scope: scope, notCovered: []string{"importlib.import_module", "__import__", "lazy-loading"}}
}

// longestList bounds the lists of files in a block, unless the user asks for all.
const longestList = 20

func shortened[T any](s *Session, items []T) []T {
	if s.options.Verbose {
		return items
	}
	return items[:min(len(items), longestList)]
}

func (s *Session) cover(c certainty) covered {
	header := &s.index.Header
	b := &Block{
		Stale: s.drift.Stale() || s.others != nil && s.others.drift.Stale(), StaleFiles: shortened(s, s.staleFiles()),
		RootMismatch: header.Root != strings.ToValidUTF8(s.tree.Path, "\ufffd"), StaleUndetermined: s.foreign, Overlay: header.Overlay,
		Healed: s.healed, IndexPath: s.index.Path, DegradedRelevant: shortened(s, c.unparsed),
		Method: c.method, Scope: c.scope, NotCovered: c.notCovered, Hint: c.hint,
	}
	b.Problems = slices.DeleteFunc(slices.Clone(header.Problems), func(p workspace.Problem) bool { return p.Harmless })
	b.Remedies = s.remedies(b, c)
	if b.conclude(c); !b.QueryComplete {
		b.Degraded = new(len(header.Degraded))
	}
	if c.method == importGraph && header.DynamicSites > 0 {
		b.DynamicSites = &DynamicSites{header.DynamicSites, header.DynamicModules, "project", `scan-query dump imports --jq 'select(.module | contains("*"))'`}
	}
	if b.Compact = s.options.Compact && !s.options.Verbose; !b.Compact {
		s.addFullForm(b)
	}
	return covered{b}
}

// conclude draws the verdict from the block's remedies.
func (b *Block) conclude(c certainty) {
	b.Truncated, b.TotalAvailable, b.raise = c.available > 0, c.available, cmp.Or(c.raise, "--limit 0")
	if b.QueryComplete = len(b.Remedies) == 0; !b.QueryComplete {
		b.Reason, b.Note = b.Remedies[0].Reason, "Incomplete: "+b.Remedies[0].Remedy+"."
	}
	if c.rated || b.Truncated {
		if b.Confidence = "exact"; b.Truncated || !b.QueryComplete {
			b.Confidence = "partial"
		}
	}
}

func (s *Session) staleFiles() []string {
	files := slices.Concat(s.drift.Changed, s.drift.Added, s.drift.Removed)
	if s.others != nil {
		return sortedSet(slices.Concat(files, s.others.drift.Changed, s.others.drift.Added, s.others.drift.Removed))
	}
	return files
}

func (s *Session) addFullForm(b *Block) {
	header := &s.index.Header
	b.TotalModules, b.TotalSymbols, b.Degraded = &header.Modules, &header.Symbols, new(len(header.Degraded))
	b.StarImportModules, b.HasCallGraph, b.CollisionCount = &header.StarImportModules, new(true), &header.Clashes
	b.DegradedFiles, b.Exhaustive = []index.DegradedFile{}, &b.QueryComplete
	for _, file := range shortened(s, header.Degraded) {
		b.DegradedFiles = append(b.DegradedFiles, file.Public())
	}
	b.UntrackedPy = shortened(s, slices.DeleteFunc(append([]string{}, s.drift.Added...), func(path string) bool { return !workspace.IsPython(path) }))
	if b.QueryComplete {
		b.Reason, b.Note = "ok", "Complete: no search is needed to confirm this."
		if b.Truncated {
			b.Note = "The list is cut short; the total is exact."
		}
	}
}

// remedies lists why an answer is incomplete, the gravest reason first.
func (s *Session) remedies(b *Block, c certainty) (all []Remedy) {
	add := func(applies bool, reason, format string, args ...any) {
		if applies {
			all = append(all, Remedy{reason, fmt.Sprintf(format, args...)})
		}
	}
	alsoOthers := ""
	if s.others != nil && s.others.drift.Stale() {
		alsoOthers = ", and again with --other-languages"
	}
	add(b.RootMismatch, "root_mismatch", "the index was built for %s; run scan-index here, or pass --root", s.index.Header.Root)
	add(b.Stale, "stale", "the index is older than %s; run scan-index --incremental%s", joinSome(s.staleFiles(), 3), alsoOthers)
	add(s.others != nil && s.others.reader == nil, "stale", "the other languages are not indexed; run scan-index --other-languages")
	add(b.StaleUndetermined, "stale_undetermined", "the index was copied here, so it cannot be checked; run scan-index")
	var places []string
	for _, file := range c.unparsed {
		places = append(places, fmt.Sprintf("%s:%d", file.Path, file.Line))
	}
	add(c.ofTarget, "module_degraded", "the module did not parse, so this is what could be recovered; fix %s", joinSome(places, 3))
	add(!c.ofTarget && len(places) > 0, "degraded", "a file that could matter did not parse; fix %s, or read the lines in degraded_relevant", joinSome(places, 3))
	for _, problem := range b.Problems {
		add(true, "unreadable", "%s: %s; fix or exclude it", problem.Path, problem.Reason)
	}
	left := "the lines in " + c.possibleKey
	if c.escapes > 0 && c.possible > 0 {
		left += " and escapes"
	} else if c.escapes > 0 {
		left = "the lines in escapes"
	}
	add(c.possible > 0, "possible_sites", "%d possible %s; %s are all that is left to read", c.possible, plural(c.possible, "site"), left)
	add(c.escapes > 0, "escapes", "it may be reached where its name is not written; %s are all that is left to read", left)
	return append(all, c.others...)
}

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func (b *Block) caveat() string {
	var parts []string
	if b != nil && !b.QueryComplete {
		parts = append(parts, fmt.Sprintf("incomplete (%s): %s", b.Reason, b.Remedies[0].Remedy))
	}
	if b != nil && b.TotalAvailable > 0 {
		parts = append(parts, fmt.Sprintf("truncated: there are %d in all; %s shows them", b.TotalAvailable, b.raise))
	} else if b != nil && b.Truncated {
		parts = append(parts, "truncated: a list was cut short; --limit 0 shows all")
	}
	return strings.Join(parts, "; ")
}
