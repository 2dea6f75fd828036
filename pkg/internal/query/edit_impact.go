package query

import (
	"maps"
	"runtime"
	"slices"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/workspace"
)

func editImpactCommand() *Command {
	return &Command{
		Name: "edit-impact", Operands: "[FILE]", Summary: "List the other lines that an edit broke, given the files as they were before it",
		Details: "FILE, or else stdin, holds the records of scan-index --overlay. The lines that the edit wrote are left out. It needs no git.",
		Result:  new(editResult), Indexless: true, ReadsInput: true, run: runEditImpact,
	}
}

type editResult struct {
	versioned
	Broken   []brokenSite `json:"broken"`
	Possibly []brokenSite `json:"possibly_broken"`
	// Unparsed holds the files that the edit has left with a syntax error. What they have lost shows only once that is mended.
	Unparsed []string `json:"unparsed_files"`
	covered
}

func runEditImpact(s *Session, r *Request) (Result, error) {
	if err := s.openTree(); err != nil {
		return nil, err
	}
	if r.earlier == nil { // a retry must not read stdin again
		data, err := s.options.Streams.ReadNamedInput(append(r.Operands, "-")[0])
		if err == nil {
			r.earlier, err = s.tree.ParseOverlay(data)
		}
		if err != nil {
			return nil, NewFailure(process.Usage, "cannot read the earlier files", err.Error())
		}
	}
	earlier := s.leftFrom(r.earlier)
	if earlier != nil {
		defer earlier.use(nil)
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	c, end, err := s.compare(&change.Sides{Old: r.earlier, Paths: slices.Sorted(maps.Keys(r.earlier))}, earlier)
	if err != nil {
		return nil, err
	}
	defer end()
	c.mapSymbols()
	broken, possibly := c.findBroken()
	result, isWritten := &editResult{Unparsed: []string{}}, writtenBy(r.earlier)
	for _, site := range broken {
		if site.Kind == "syntax" {
			result.Unparsed = append(result.Unparsed, site.Path)
		}
	}
	result.Broken, result.Possibly = orEmpty(slices.DeleteFunc(broken, isWritten)), orEmpty(slices.DeleteFunc(possibly, isWritten))
	certain := ofCalls("edit-impact")
	certain.possible, certain.possibleKey = len(result.Possibly), "possibly_broken"
	if names := c.touchedNames(); names != nil {
		certain.unparsed = s.unparsed(nil, mentioning(names...))
	}
	result.covered = s.cover(certain)
	return result, nil
}

// touchedNames returns the last names of what a change has altered or removed.
func (c *comparison) touchedNames() (names []string) {
	for _, file := range c.files {
		for _, name := range slices.Concat(file.Symbols, file.Unbound, c.before.qnames(file.removed)) {
			names = append(names, pyname.Last(dotted(name)))
		}
	}
	return sortedSet(names)
}

// leftFrom returns the project's index if it is still that of the files before an edit, which spares a scan; else nil.
func (s *Session) leftFrom(earlier workspace.Overlay) *Session {
	if runtime.GOOS == "windows" { // where an open index cannot be replaced
		return nil
	}
	old := &Session{options: s.options, ctx: s.ctx, tree: s.tree, overlay: earlier}
	if _, _ = old.find(); old.opened == nil {
		return nil
	}
	fits := !old.foreign && !old.index.Header.Overlay && old.index.Verify() == nil
	for _, path := range old.staleFiles() {
		_, isEdited := earlier[path]
		fits = fits && isEdited
	}
	for path, content := range earlier {
		entry := old.index.Snapshot.Find(path)
		fits = fits && (entry == nil && content == nil || entry != nil && content != nil && entry.Hash == workspace.HashOf(content))
	}
	if !fits {
		old.use(nil)
		return nil
	}
	return old
}

// writtenBy returns the test for a site on a line that none of the edited files had before.
func writtenBy(earlier workspace.Overlay) func(brokenSite) bool {
	had := map[string]bool{}
	for _, content := range earlier {
		text, _ := source.Decode(content)
		lines := source.NewLines(text)
		for number := 1; number <= lines.Count(); number++ {
			had[trimCode(lines.Text(number))] = true
		}
	}
	return func(site brokenSite) bool {
		_, isEdited := earlier[site.Path]
		return isEdited && (site.Kind == "syntax" || !had[site.Text])
	}
}

func (r *editResult) Rows() render.Rows { return rowsOf(r.Broken).Under("broken") }

func (r *editResult) Text(t *render.Text) { writeBroken(t, r.Broken, r.Possibly) }
