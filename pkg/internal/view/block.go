package view

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Assessment comes last in every result that is drawn from the index.
type Assessment struct {
	Index *Block `json:"index"`
}

// IndexBlock returns the block, for code that does not know the type of a result.
func (c *Assessment) IndexBlock() *Block { return c.Index }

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
	Unseen            []workspace.Unseen   `json:"unseen_relevant,omitempty"`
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

	showAllFlag, cutWords string
	// hasDoubts is set if there are possible sites or escapes, so that TotalAvailable may count those.
	hasDoubts bool
	// emptyRoot is the project's folder, if it has no Python and the question was about nothing else.
	emptyRoot string
}

// Remedy says what to do about one reason why an answer is incomplete.
type Remedy struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
	// Plain says the same to a reader of the grouped format, where Remedy names JSON keys.
	Plain string `json:"-"`
}

// DynamicSites counts the project's imports whose names are computed at run time.
type DynamicSites struct {
	Count   int    `json:"count"`
	Modules int    `json:"modules"`
	Scope   string `json:"scope"`
	Check   string `json:"check"`
}

// LongestList bounds the lists of files in a block, unless the user asks for all.
const LongestList = 20

func shortened[T any](v *View, items []T) []T {
	if v.options.Verbose {
		return items
	}
	return items[:min(len(items), LongestList)]
}

// Assess builds the index block of an answer from the state of the index and from what the command reported in c.
func (v *View) Assess(c Completeness) Assessment {
	header := &v.Index.Header
	b := &Block{
		Stale: v.drift.Stale() || v.Languages != nil && v.Languages.drift.Stale(), StaleFiles: shortened(v, v.staleFiles()),
		RootMismatch: header.Root != strings.ToValidUTF8(v.Tree.Path, "\ufffd"), StaleUndetermined: v.foreign, Overlay: header.Overlay,
		Healed: v.healed, IndexPath: v.Index.Path, DegradedRelevant: shortened(v, c.Unparsed), Unseen: shortened(v, sortedUnseen(c.Unseen)),
		Method: c.Method, Scope: c.scope, NotCovered: c.NotCovered, Hint: c.Hint,
	}
	b.Problems = slices.DeleteFunc(slices.Clone(header.Problems), func(p workspace.Problem) bool { return p.Harmless })
	if b.Remedies = v.remedies(b, c); header.Modules == 0 && v.Languages == nil {
		b.emptyRoot = v.Tree.Path
	}
	if b.conclude(c); !b.QueryComplete {
		b.Degraded = new(len(header.Degraded))
	}
	if c.Method == importGraph && header.DynamicSites > 0 {
		b.DynamicSites = &DynamicSites{header.DynamicSites, header.DynamicModules, "project", `scan-query dump imports --jq 'select(.module | contains("*"))'`}
	}
	if b.Compact = v.options.Compact && !v.options.Verbose; !b.Compact {
		v.addFullForm(b)
	}
	return Assessment{b}
}

// conclude draws the verdict from the block's remedies.
func (b *Block) conclude(c Completeness) {
	b.Truncated, b.TotalAvailable, b.showAllFlag = c.TotalAvailable > 0, c.TotalAvailable, cmp.Or(c.ShowAllFlag, "--limit 0")
	b.cutWords, b.hasDoubts = c.CutWords, c.PossibleCount+c.escapeCount > 0
	if b.QueryComplete = len(b.Remedies) == 0; !b.QueryComplete {
		b.Reason, b.Note = b.Remedies[0].Reason, "Incomplete: "+b.Remedies[0].Remedy+"."
	}
	if c.HasConfidence || b.Truncated {
		if b.Confidence = "exact"; b.Truncated || !b.QueryComplete {
			b.Confidence = "partial"
		}
	}
}

func (v *View) staleFiles() []string {
	files := slices.Concat(v.drift.Changed, v.drift.Added, v.drift.Removed)
	if v.Languages != nil {
		return lists.SortedSet(slices.Concat(files, v.Languages.drift.Changed, v.Languages.drift.Added, v.Languages.drift.Removed))
	}
	return files
}

func (v *View) addFullForm(b *Block) {
	header := &v.Index.Header
	b.TotalModules, b.TotalSymbols, b.Degraded = &header.Modules, &header.Symbols, new(len(header.Degraded))
	b.StarImportModules, b.HasCallGraph, b.CollisionCount = &header.StarImportModules, new(true), &header.Clashes
	b.DegradedFiles, b.Exhaustive = []index.DegradedFile{}, &b.QueryComplete
	for _, file := range shortened(v, header.Degraded) {
		b.DegradedFiles = append(b.DegradedFiles, file.Public())
	}
	b.UntrackedPy = shortened(v, slices.DeleteFunc(append([]string{}, v.drift.Added...), func(path string) bool { return !workspace.IsPython(path) }))
	if b.QueryComplete {
		b.Reason, b.Note = "ok", "Complete: no search is needed to confirm this."
		if b.Truncated {
			b.Note = cutNote
		}
	}
}

// remedies lists why an answer is incomplete, the gravest reason first.
func (v *View) remedies(b *Block, c Completeness) (all []Remedy) {
	add := func(applies bool, reason, format string, args ...any) {
		if applies {
			all = append(all, Remedy{Reason: reason, Remedy: fmt.Sprintf(format, args...)})
		}
	}
	alsoOthers := ""
	if v.Languages != nil && v.Languages.drift.Stale() {
		alsoOthers = ", and again with --other-languages"
	}
	add(b.RootMismatch, "root_mismatch", "the index was built for %s; run scan-index here, or pass --root", v.Index.Header.Root)
	add(b.Stale, "stale", "the index is older than %s; run scan-index --incremental%s", english.JoinSome(v.staleFiles(), 3), alsoOthers)
	add(v.Languages != nil && v.Languages.reader == nil, "stale", "the other languages are not indexed; run scan-index --other-languages")
	add(b.StaleUndetermined, "stale_undetermined", "the index was copied here, so it cannot be checked; run scan-index")
	add(v.OnlyRepositories() != "", "only_repositories", "%s", v.OnlyRepositories())
	var places, forbidden []string
	for _, file := range c.Unparsed {
		if file.Error == fs.ErrPermission.Error() {
			forbidden = append(forbidden, file.Path)
		} else {
			places = append(places, fmt.Sprintf("%s:%d", file.Path, file.Line))
		}
	}
	degraded := "degraded"
	if c.IsTargetUnparsed {
		degraded = "module_degraded"
	}
	add(forbidden != nil, degraded, "%s could matter and may not be read; run `chmod +r %s`", english.JoinSome(forbidden, 3), textfile.ShellLine(shortened(v, forbidden)))
	add(c.IsTargetUnparsed && len(places) > 0, "module_degraded", "the module did not parse, so this is what could be recovered; fix %s", english.JoinSome(places, 3))
	if !c.IsTargetUnparsed && len(places) > 0 {
		add(true, "degraded", "a file that could matter did not parse; fix %s, or read the lines in degraded_relevant", english.JoinSome(places, 3))
		all[len(all)-1].Plain = unparsedInWords(c.Unparsed)
	}
	for _, problem := range b.Problems {
		add(true, "unreadable", "%s: %s; fix or exclude it", problem.Path, problem.Reason)
	}
	all = append(all, v.UnseenRemedies(c.Unseen)...)
	left := "the lines in " + c.PossibleKey
	if c.escapeCount > 0 && c.PossibleCount > 0 {
		left += " and escapes"
	} else if c.escapeCount > 0 {
		left = "the lines in escapes"
	}
	others := len(all)
	add(c.PossibleCount > 0, "possible_sites", "%d possible %s; %s are all that is left to read", c.PossibleCount, english.Plural(c.PossibleCount, "site"), left)
	add(c.escapeCount > 0, "escapes", "it may be reached where its name is not written; %s are all that is left to read", left)
	for i := range all[others:] {
		all[others+i].Plain = c.doubtsInWords(others+len(c.Remedies) == 0)
	}
	return append(all, c.Remedies...)
}

// NoteCut records that a list of some length was cut after the answer was assessed.
func (b *Block) NoteCut(length int) {
	b.Truncated, b.TotalAvailable, b.Confidence = true, max(b.TotalAvailable, length), "partial"
	if b.QueryComplete && b.Note != "" {
		b.Note = cutNote
	}
}

const cutNote = "The list is cut short; the total is exact."

// AssessLive is Assess for an answer that comes from the files themselves, with no index.
func AssessLive(c Completeness) Assessment {
	b := &Block{Method: "live-file", Remedies: c.Remedies}
	b.conclude(c)
	return Assessment{b}
}
