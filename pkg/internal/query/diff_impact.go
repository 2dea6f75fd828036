package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/workspace"
)

func diffImpactCommand() *Command {
	return &Command{
		Name: "diff-impact", Summary: "Say what a change touches, what it broke, and which tests to run",
		Details: "The change is the working tree with its untracked files, unless a flag says otherwise.",
		Example: "--base HEAD --fail-on-broken", Result: new(diffResult), run: runDiffImpact,
		flags: []flag{
			func(set *pflag.FlagSet, r *Request) {
				set.StringVar(&r.base, "base", "HEAD", "compare with this git `REF`; A..B and A...B compare two commits, as in git diff")
				set.StringVar(&r.diffFile, "diff-file", "", "take the change from a unified diff in `FILE` (- is stdin), applied or not")
			},
			switchFlag("staged", "take only what is staged for the next commit", func(r *Request) *bool { return &r.staged }),
			switchFlag("fail-on-broken", "exit with 1 if broken is not empty", func(r *Request) *bool { return &r.failOnBroken }),
			noMocksFlag, testDetailsFlag,
		},
	}
}

type diffResult struct {
	versioned
	Base           string          `json:"base"`
	ChangedFiles   int             `json:"changed_files"`
	ChangedModules []changedModule `json:"changed_modules"`
	// Unmapped holds the changed files that are no modules, and Unaffected those in which only comments and layout differ.
	Unmapped    []string      `json:"unmapped_files"`
	Unaffected  []string      `json:"unaffected_files"`
	Removed     []string      `json:"removed_symbols"`
	Moved       []movedSymbol `json:"moved_symbols"`
	Broken      []brokenSite  `json:"broken"`
	Possibly    []brokenSite  `json:"possibly_broken"`
	Tests       TestSelection `json:"test_impact"`
	HighestRisk string        `json:"highest_risk"`
	covered

	fails bool
}

type changedModule struct {
	Module       string        `json:"module"`
	Path         string        `json:"path"`
	Symbols      []string      `json:"changed_symbols"`
	RdepCount    int           `json:"rdep_count"`
	Importers    []string      `json:"importers"`
	InternalDeps int           `json:"coupled_internal_deps"`
	Callers      []callerCount `json:"fn_rdeps"`
	Risk         string        `json:"risk"`
	Status       string        `json:"status"` // added, modified or deleted
}

type callerCount struct {
	QName string `json:"qname"`
	Count int    `json:"caller_count"`
}

type movedSymbol struct {
	From string `json:"from"`
	To   string `json:"to"`
}

var risks = []string{"LOW", "MODERATE", "HIGH"}

// Err implements Verdict.
func (r *diffResult) Err() error {
	if !r.fails {
		return nil
	}
	first := r.Broken[0]
	return process.Errorf(process.Failed, "the change breaks %d %s; the first is %s:%d: %s", len(r.Broken), plural(len(r.Broken), "use"), first.Path, first.Line, first.Reason)
}

func (s *Session) sidesOf(r *Request) (*change.Sides, error) {
	if !r.flags.Changed("diff-file") {
		sides, err := change.FromGit(s.ctx, s.tree, r.base, r.staged)
		if err != nil {
			failure := NewFailure(process.Failed, "git diff failed", err.Error())
			failure.Base = r.base
			return nil, failure
		}
		return sides, nil
	}
	if s.options.Confined {
		return nil, NewFailure(process.Usage, "--diff-file is only for the command line", "")
	}
	if r.staged || r.flags.Changed("base") {
		return nil, NewFailure(process.Usage, "--diff-file cannot be combined with --base or --staged", "")
	}
	if r.patch == nil { // a retry must not read stdin again
		data, err := s.options.Streams.ReadNamedInput(r.diffFile)
		if err == nil {
			r.patch, err = change.ParsePatch(data)
		}
		if err != nil {
			return nil, NewFailure(process.Usage, "cannot read the diff file", err.Error())
		}
	}
	sides, err := r.patch.Sides(s.tree)
	if err != nil {
		return nil, NewFailure(process.Failed, "the diff fits the working tree neither as applied nor as unapplied", err.Error())
	}
	return sides, nil
}

func runDiffImpact(s *Session, r *Request) (Result, error) {
	sides, err := s.sidesOf(r)
	if err != nil {
		return nil, err
	}
	c, end, err := s.compare(sides, nil)
	if err != nil {
		return nil, err
	}
	defer end()
	c.mapSymbols()
	result := &diffResult{
		Base: r.base, ChangedFiles: len(sides.Paths), ChangedModules: []changedModule{}, Unmapped: orEmpty(c.unmapped), Unaffected: orEmpty(c.unaffected),
		Removed: []string{}, Moved: orEmpty(c.moves()), HighestRisk: risks[0],
	}
	if r.patch != nil {
		result.Base = "diff-file:" + r.diffFile
	}
	for _, file := range c.files {
		row := c.describe(file)
		result.ChangedModules, result.Removed = append(result.ChangedModules, row), append(result.Removed, c.before.qnames(file.removed)...)
		result.HighestRisk = risks[max(slices.Index(risks, row.Risk), slices.Index(risks, result.HighestRisk))]
	}
	broken, possibly := c.findBroken()
	result.Broken, result.Possibly, result.fails = orEmpty(broken), orEmpty(possibly), r.failOnBroken && broken != nil

	certain := ofTests("diff-impact")
	certain.possible, certain.possibleKey = len(possibly), "possibly_broken"
	if others := slices.DeleteFunc(slices.Clone(c.unmapped), isProse); len(others) > 0 {
		certain.others = append(certain.others, Remedy{"unmapped_files", fmt.Sprintf("no test is selected for %s; run all tests if they depend on that", joinSome(others, 3))})
	}
	tests, err := c.selectTests(s, slices.Concat(broken, possibly), r)
	if err != nil {
		return nil, err
	}
	if result.Tests = c.after.summarizeTests(tests, r.details, &certain); len(c.files) == 0 {
		certain.unparsed = nil
	}
	result.covered = s.cover(certain)
	return result, nil
}

// isProse tells a page of documentation from one that a test may read.
func isProse(path string) bool {
	return workspace.IsDoc(path) && !slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return strings.HasPrefix(part, "test") || part == "fixtures" })
}

func (c *comparison) describe(file *changedFile) changedModule {
	s, module, status := c.after, file.newModule, "modified"
	if module < 0 {
		s, module, status = c.before, file.oldModule, "deleted"
	} else if file.oldModule < 0 {
		status = "added"
	}
	summary := s.summary(module)
	row := changedModule{Module: summary.Name, Path: file.path, Symbols: []string{}, RdepCount: summary.RdepCount, Callers: []callerCount{}, Status: status}
	for _, id := range file.changed {
		row.Symbols, row.Callers = append(row.Symbols, s.qname(id)), append(row.Callers, callerCount{s.qname(id), s.countUsers(id).callers})
	}
	if file.Code && status == "modified" || file.Script {
		row.Symbols = append(row.Symbols, s.qname(moduleCode(module)))
	}
	for _, site := range s.imported(module).Sites {
		if index.Static.Has(site.Kind) {
			row.Importers = append(row.Importers, s.summary(site.ID).Name)
		}
	}
	for _, link := range index.Get(s.index, index.Links, module) {
		if link.Kinds()&index.Static != 0 {
			row.InternalDeps++
		}
	}
	const manyImporters = 5
	if row.Importers, row.Risk = orEmpty(sortedSet(row.Importers)), risks[min(row.RdepCount, 1)]; row.RdepCount >= manyImporters {
		row.Risk = risks[2]
	}
	return row
}

// selectTests adds to the new side's tests those that reached what is gone, and still exist.
func (c *comparison) selectTests(own *Session, broken []brokenSite, r *Request) ([]selectedTest, error) {
	gone, present := c.changes(broken)
	if gone.Symbols == nil && present.Symbols == nil && present.Scripts == nil && present.Loads == nil {
		return nil, nil
	}
	report, err := own.measured()
	if err != nil {
		return nil, err
	}
	c.before.coverage, c.after.coverage, gone.NoMocks, present.NoMocks = report, report, r.noMocks, r.noMocks
	tests, err := c.after.selectTests(present, r.details)
	if err != nil || gone.Symbols == nil {
		return tests, err
	}
	unselected := map[string]int{}
	for _, test := range c.after.suite().Tests {
		unselected[test.ID] = test.Module
	}
	for _, test := range tests {
		delete(unselected, test.ID)
	}
	earlier, err := c.before.selectTests(gone, r.details)
	for _, test := range earlier {
		if module, exists := unselected[test.ID]; exists {
			test.module = module
			tests = append(tests, test)
		}
	}
	return tests, err
}

func (r *diffResult) Rows() render.Rows { return rowsOf(r.ChangedModules).Under("changed_modules") }

func (r *diffResult) Text(t *render.Text) {
	for _, module := range r.ChangedModules {
		t.Heading("%s (%s, %d %s)", module.Path, module.Status, module.RdepCount, plural(module.RdepCount, "importer"))
		for _, symbol := range module.Symbols {
			t.Line("  %s", symbol[len(module.Module)+len("::"):])
		}
	}
	for _, list := range []struct {
		title string
		items []string
	}{{"removed:", r.Removed}, {"not mapped:", r.Unmapped}} {
		if len(list.items) > 0 {
			t.Heading("%s", list.title)
			t.Lines(list.items)
		}
	}
	writeBroken(t, r.Broken, r.Possibly)
	r.Tests.write(t)
}

func writeBroken(t *render.Text, broken, possibly []brokenSite) {
	for i, site := range slices.Concat(broken, possibly) {
		if i == 0 || i == len(broken) {
			t.Heading("%sbroken:", map[bool]string{true: "possibly "}[site.unsure])
		}
		t.Site(site.Path, site.Line, cmp.Or(site.Text, "?")+"  ["+site.Reason+"]")
	}
}
