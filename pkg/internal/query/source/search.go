package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func Search() *command.Command {
	return &command.Command{
		Name: "search", Guesses: []string{"grep"}, Operands: "PATTERN [PATH]", Summary: "Search the text of every file, and group the lines by the symbol around them",
		Details: "A line is a hit if it holds PATTERN as it stands or as a regex, unless a flag says which. Ignored files are left out. " +
			"Groups that define a matching name come first. total counts all lines, and next_offset starts the next page.",
		Example: "rounded --format text", Result: new(searchResult), TakesDraft: true, New: command.With[searchOptions],
	}
}

type searchOptions struct {
	patternOptions
	limit, offset int
}

func (o *searchOptions) Bind(f command.Flags) {
	f.Switch(&o.literal, "literal", "take PATTERN as it stands")
	f.Switch(&o.regex, "regex", "take PATTERN as a regex, in Go's syntax")
	f.BoolVarP(&o.ignoreCase, "ignore-case", "i", false, "ignore case")
	f.Limit(&o.limit, 50)
	f.Number(&o.offset, "offset", 0, "pass over the first `N` lines")
}

type searchResult struct {
	command.Versioned
	Pattern    string       `json:"pattern"`
	Groups     []hitGroup   `json:"groups"`
	Count      int          `json:"count"`
	Total      int          `json:"total"`
	NextOffset int          `json:"next_offset,omitempty"`
	Skipped    view.Skipped `json:"skipped"`
	view.Assessment
}

// hitGroup holds the hits in one symbol, or else those outside any.
type hitGroup struct {
	Path       string    `json:"path"`
	Symbol     string    `json:"symbol"`
	Type       string    `json:"type,omitempty"`
	StartLine  int       `json:"start_line,omitempty"`
	EndLine    int       `json:"end_line,omitempty"`
	Definition bool      `json:"definition"`
	Hits       []textHit `json:"hits"`
}

type textHit struct {
	Line int    `json:"line"`
	Text string `json:"text"`

	match string
}

type hitRow struct {
	Path   string `json:"path"`
	Symbol string `json:"symbol"`
	textHit
}

// searched is what one file gave.
type searched struct {
	path    string
	hits    []textHit
	hash    workspace.Hash
	skipped string
	// hides is set if it was skipped and may hold a hit.
	hides bool
}

// unseenHits is an unseen file that has hits, or could not be read.
type unseenHits struct {
	workspace.Unseen
	hits []textHit
}

// searchFiles searches those of the files in a folder, of any kind, that keep accepts.
func searchFiles(v *view.View, p *pattern, within string, keep func(file string) bool) (all []searched, unseen []unseenHits) {
	config, _ := v.Tree.Config(nil)
	tree := v.Tree.With(workspace.AnyScope)
	listing := tree.ListWithUnseen(config, nil)
	files := slices.DeleteFunc(listing.Files, func(file workspace.Entry) bool { return !view.IsWithin(file.Path, within) || !keep(file.Path) })
	all = make([]searched, len(files))
	parallel.Each(len(files), func(i int) {
		all[i] = searchFile(v, files[i].Path, p)
		all[i].path = files[i].Path
	})
	var lock sync.Mutex
	tree.ReadUnseen(v.Context(), listing, config, nil, within, func(file workspace.Unseen, content []byte) {
		if !keep(file.Path) {
			return
		}
		if found := searchContent(v, file.Path, content, p); found.hits != nil || found.hides || file.Error != "" {
			lock.Lock()
			defer lock.Unlock()
			unseen = append(unseen, unseenHits{file, found.hits})
		}
	})
	return all, unseen
}

func searchFile(v *view.View, file string, p *pattern) (found searched) {
	content, err := v.Tree.Read(file, outline.MaxSize, nil)
	if err != nil {
		if found.skipped = "unreadable"; workspace.StampOf(v.Tree.Abs(file)).Size > outline.MaxSize {
			found.skipped = outline.Oversized
		}
		found.hides = true
		return found
	}
	return searchContent(v, file, content, p)
}

func searchContent(v *view.View, file string, content []byte, p *pattern) (found searched) {
	text, skipped := outline.Decode(file, content)
	if skipped != "" {
		return searched{skipped: skipped, hides: skipped == outline.Minified && p.mayBeIn(string(content))}
	}
	if !p.mayBeIn(text) {
		return found
	}
	lines := source.NewLines(text)
	for number := 1; number <= lines.Count() && v.Context().Err() == nil; number++ {
		if line := lines.Text(number); p.mayBeIn(line) {
			if span := p.FindStringIndex(line); span != nil {
				found.hits = append(found.hits, textHit{number, around(line, span[0]), line[span[0]:span[1]]})
			}
		}
	}
	found.hash = workspace.HashOf(content)
	return found
}

// around trims a line for display, keeping an offset in view.
func around(line string, offset int) string {
	if start := offset - view.LongestLine/2; start > 0 && len(line) > view.LongestLine {
		line = "…" + strings.ToValidUTF8(line[start:], "")
	}
	return view.TrimLine(line)
}

// indexedSymbols returns a file's symbols if they were indexed from the content with this hash.
func indexedSymbols(v *view.View, file string, hash workspace.Hash) ([]outline.Symbol, error) {
	id := -1
	if workspace.MayBePython(file) {
		id = v.ModuleAt(file)
	}
	if id < 0 && !workspace.IsPython(file) && workspace.Language(file) != "" {
		if err := v.OpenLanguages(); err != nil {
			return nil, err
		}
		id = v.NonPythonAt(file)
	}
	if entry := v.FileEntry(id); entry == nil || entry.Hash != hash {
		return nil, nil
	}
	return v.OutlineOf(id), nil
}

func groupHits(file string, hits []textHit, symbols []outline.Symbol, p *pattern) (groups []hitGroup) {
	// An attribute that a method sets is a symbol too, and the method says more.
	symbols = slices.DeleteFunc(slices.Clone(symbols), func(s outline.Symbol) bool {
		return s.Type == outline.Variable && s.Depth > 0 && !p.MatchString(s.Name)
	})
	places := map[int]int{}
	for _, hit := range hits {
		position := outline.At(symbols, hit.Line)
		if _, seen := places[position]; !seen {
			places[position], groups = len(groups), append(groups, hitGroup{Path: file})
		}
		group := &groups[places[position]]
		if group.Hits = append(group.Hits, hit); position >= 0 {
			symbol := &symbols[position]
			group.Symbol, group.Type, group.StartLine, group.EndLine = symbol.QualifiedName, symbol.Type, symbol.First(), symbol.EndLine
			group.Definition = group.Definition || hit.Line == symbol.StartLine && (p.MatchString(symbol.Name) || view.Mentioning(symbol.Name)(nil, hit.match))
		}
	}
	return groups
}

// prominence puts the definitions of the very name first, then those of names that hold it.
func (g *hitGroup) prominence() int {
	switch {
	case !g.Definition:
		return 3
	case g.Type == outline.Heading:
		return 2
	case slices.ContainsFunc(g.Hits, func(hit textHit) bool { return view.Mentioning(pyname.Last(g.Symbol))(nil, hit.match) }):
		return 0
	}
	return 1
}

func (o *searchOptions) Run(v *view.View, operands []string) (command.Result, error) {
	p, err := compilePattern(operands[0], o.patternOptions)
	if err != nil {
		return nil, err
	}
	within, err := v.PathInProject(append(operands, "")[1])
	if err != nil {
		return nil, explainAbsence(v, operands[1], err)
	}
	all, unseen := searchFiles(v, p, within, func(string) bool { return true })
	result, c := &searchResult{Pattern: operands[0], Skipped: view.Skipped{}}, view.Completeness{Method: "text-search", HasConfidence: true}
	var ranked [4][]hitGroup
	var hidden []string
	for _, file := range all {
		if file.skipped != "" {
			result.Skipped[file.skipped]++
		}
		if file.hides {
			hidden = append(hidden, fmt.Sprintf("%s (%s)", file.path, file.skipped))
		}
		if result.Total += len(file.hits); file.hits == nil {
			continue
		}
		symbols, err := indexedSymbols(v, file.path, file.hash)
		if err != nil {
			return nil, err
		}
		for _, group := range groupHits(file.path, file.hits, symbols, p) {
			ranked[group.prominence()] = append(ranked[group.prominence()], group)
		}
	}
	if hidden != nil {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "skipped", Remedy: "there may be hits in " + english.JoinSome(hidden, 3) + "; grep can read those"})
	}
	if len(all) == 0 && within != "." {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "ignored", Remedy: "everything in " + within + " is ignored or excluded; grep can read it"})
	} else {
		for _, file := range unseen {
			c.Unseen = append(c.Unseen, file.Unseen)
		}
	}
	if result.Total == 0 {
		c.Hint = p.remark
	}
	if result.page(slices.Concat(ranked[:]...), o); result.Count < result.Total {
		c.TotalAvailable = result.Total
	}
	result.Assessment = v.Assess(c)
	return result, nil
}

// explainAbsence adds the remedy to the failure for a path that git has left off the disk.
func explainAbsence(v *view.View, given string, err error) error {
	var c view.Completeness
	dir, _ := v.FindPath(given)
	v.CheckAbsentIn(&c, dir)
	failure := view.AsFailure(err)
	if c.Unseen != nil {
		failure.Index = v.Assess(c).Index
	}
	return failure
}

// page keeps the lines that --offset and --limit ask for.
func (r *searchResult) page(groups []hitGroup, request *searchOptions) {
	r.Groups = []hitGroup{}
	passed, limit := request.offset, cmp.Or(request.limit, r.Total)
	for _, group := range groups {
		first := min(passed, len(group.Hits))
		passed, group.Hits = passed-first, group.Hits[first:]
		if group.Hits = group.Hits[:min(len(group.Hits), limit-r.Count)]; len(group.Hits) > 0 {
			r.Groups, r.Count = append(r.Groups, group), r.Count+len(group.Hits)
		}
	}
	if r.Count < r.Total-request.offset {
		r.NextOffset = request.offset + r.Count
	}
}

func (r *searchResult) Rows() render.Rows {
	var rows []hitRow
	for _, group := range r.Groups {
		for _, hit := range group.Hits {
			rows = append(rows, hitRow{group.Path, group.Symbol, hit})
		}
	}
	return command.RowsOf(rows).Under("groups")
}

func (r *searchResult) Text(t *render.Text) {
	t.IfNone(len(r.Groups), "no matching lines")
	for _, group := range r.Groups {
		if group.Symbol == "" {
			t.Heading("%s", group.Path)
		} else {
			t.Heading("%s:%d-%d: %s %s", group.Path, group.StartLine, group.EndLine, group.Type, group.Symbol)
		}
		for _, hit := range group.Hits {
			t.Line(" %d: %s", hit.Line, hit.Text)
		}
	}
	if r.NextOffset > 0 {
		t.Line("(%d of %d lines; --offset %d goes on)", r.Count, r.Total, r.NextOffset)
	}
	t.Note(r.Index.Hint)
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(r.Skipped)) {
		counts = append(counts, fmt.Sprintf("%d %s", r.Skipped[reason], reason))
	}
	if counts != nil {
		t.Line("(skipped: %s)", strings.Join(counts, ", "))
	}
}
