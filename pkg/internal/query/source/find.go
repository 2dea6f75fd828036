package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/fuzzy"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func Find() *command.Command {
	return &command.Command{
		Name: "find", Guesses: []string{"definition", "where"}, Operands: "NAME...", Summary: "Find where names are defined, in any language",
		Details: "Exact names come first, then other naming conventions, then near misses. Names that only contain NAME are listed if there is nothing better. " +
			"offset and limit are the lines to read. --limit counts for each name. " +
			"If the project has no exact match, those in its installed libraries follow, and have the key library.",
		Example: "total --format text", Result: new(findResult), TakesDraft: true, New: command.With[findOptions],
	}
}

type findOptions struct {
	view.Listing
}

func (o *findOptions) Bind(f command.Flags) {
	f.Limit(&o.Limit, 20)
	f.ExcludeTests(&o.Filter)
}

type findResult struct {
	command.Versioned
	Matches []found      `json:"matches"`
	Count   int          `json:"count"`
	Skipped view.Skipped `json:"skipped"`
	view.Assessment

	names []string
}

type found struct {
	Query         string `json:"query"`
	Match         string `json:"match"`
	Name          string `json:"name"`
	QualifiedName string `json:"qualified_name"`
	Type          string `json:"type"`
	Language      string `json:"language"`
	Path          string `json:"path"`
	StartLine     int    `json:"start_line"`
	EndLine       int    `json:"end_line"`
	Offset        int    `json:"offset"`
	Limit         int    `json:"limit"`
	// Library and QName are set for a library's definition.
	Library *outline.Library `json:"library,omitempty"`
	QName   string           `json:"qname,omitempty"`
}

// closeness is how well a name fits, the best first.
type closeness int

const (
	exactName closeness = iota
	otherConvention
	nearMiss
	partOfName
	unlike
)

type candidate struct {
	index.SymbolID
	closeness
	similarity float64
	// minor counts what makes it a less likely answer: being a variable, a heading or in a test.
	minor int
}

// nameRater returns a function that rates names against a wanted one.
func nameRater(wanted string) func(name string) candidate {
	const leastForNearMiss = 0.8
	bare := view.BareWords(wanted)
	return func(name string) candidate {
		if name == wanted {
			return candidate{closeness: exactName}
		}
		other, rating := view.BareWords(name), candidate{closeness: unlike}
		if float64(2*min(len(bare), len(other))) >= leastForNearMiss*float64(len(bare)+len(other)) {
			rating.similarity = fuzzy.Similarity(bare, other)
		}
		switch {
		case bare == "":
		case other == bare:
			rating.closeness = otherConvention
		case rating.similarity >= leastForNearMiss:
			rating.closeness = nearMiss
		case strings.Contains(other, bare):
			rating.closeness, rating.similarity = partOfName, float64(len(bare))/float64(len(other))
		}
		return rating
	}
}

func asWritten(name string) string { return name }

// findCandidates rates every symbol.
func findCandidates(v *view.View, query string, filter view.Filter) (all []candidate) {
	rate := nameRater(pyname.Last(view.Dotted(query)))
	add := func(rating candidate, id index.SymbolID, isMinor bool) {
		file := v.Summary(id.Module)
		switch {
		case !filter.Keeps(file):
			return
		case v.IsHeldBy(id, query, asWritten):
		case v.IsHeldBy(id, query, view.BareWords):
			rating.closeness = max(rating.closeness, otherConvention)
		case rating.closeness == exactName:
			rating.closeness = partOfName
		default:
			return
		}
		for _, applies := range []bool{isMinor, file.Entity == "test"} {
			if applies {
				rating.minor++
			}
		}
		rating.SymbolID = id
		all = append(all, rating)
	}
	for _, hit := range v.MatchNames("", func(qualified string) bool { return rate(pyname.Last(qualified)).closeness != unlike }) {
		add(rate(pyname.Last(hit.Name)), hit.SymbolID, hit.Variable)
	}
	for file := range v.Languages.Files {
		for position, name := range v.Languages.SymbolNames(file) {
			rating, id := rate(name), index.SymbolID{Module: file, Position: position}
			if name == query || pyname.Last(view.Dotted(name)) == pyname.Last(view.Dotted(query)) { // a table, a heading or a selector may have a dot
				rating = candidate{closeness: exactName}
			}
			if rating.closeness != unlike {
				add(rating, id, slices.Contains([]string{outline.Variable, outline.Heading, "impl"}, v.Languages.Symbol(id).Type))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(int(a.closeness-b.closeness), cmp.Compare(b.similarity, a.similarity), a.minor-b.minor)
	})
	if len(all) > 0 && all[0].closeness <= otherConvention {
		return slices.DeleteFunc(all, func(c candidate) bool { return c.closeness == partOfName })
	}
	return all
}

func (o *findOptions) Run(v *view.View, operands []string) (command.Result, error) {
	if err := v.OpenLanguages(); err != nil {
		return nil, err
	}
	c, total, names := view.FromLookup(), 0, []string(nil)
	result := &findResult{names: operands, Matches: []found{}, Skipped: v.SkippedFiles(&c)}
	c.NotCovered = []string{"fields-outside-python", "languages-without-an-outline"}
	for _, query := range operands {
		all := findCandidates(v, query, o.Filter)
		name := pyname.Last(view.Dotted(query))
		var installed []found
		if len(all) == 0 || all[0].closeness != exactName {
			var err error
			if installed, err = libraryMatches(v, query, &c); err != nil {
				return nil, err
			}
			if installed == nil {
				noteUnlisted(v, name, &c)
			} else {
				all = slices.DeleteFunc(all, func(c candidate) bool { return c.closeness == partOfName })
			}
		} else if v.HasEnvironment() {
			noteNotCovered(&c, "installed-libraries")
		}
		total, names = total+len(all)+len(installed), append(names, name)
		if o.Limit > 0 && len(all)+len(installed) > o.Limit { // a library's exact match is worth more than a near miss
			installed, c.TotalAvailable = installed[:min(len(installed), o.Limit)], total
			all = all[:o.Limit-len(installed)]
		}
		for _, match := range all {
			if v.File(match.Module).Lines == nil {
				continue
			}
			symbol, file := v.OutlineOf(match.Module)[match.Position], v.Path(match.Module)
			result.Matches = append(result.Matches, found{
				query, [...]string{"exact", "convention", "near", "partial"}[match.closeness], symbol.Name, symbol.QualifiedName, symbol.Type,
				workspace.Language(file), file, symbol.StartLine, symbol.EndLine, symbol.First(), symbol.EndLine - symbol.First() + 1, nil, "",
			})
		}
		result.Matches = append(result.Matches, installed...)
	}
	if c.TotalAvailable > 0 {
		c.TotalAvailable = total
	}
	c.Unparsed = v.Unparsed(v.Keeper(o.Filter), mayDefine(func(word string) bool { return slices.Contains(names, word) }))
	v.CheckUnseenDefinitions(&c, names...)
	result.Count, result.Assessment = len(result.Matches), v.Assess(c)
	return result, nil
}

// noteUnlisted makes an answer incomplete if a word occurs in files that are neither Python nor prose, since outlines miss some
// kinds of definitions.
func noteUnlisted(v *view.View, word string, c *view.Completeness) {
	p, err := compilePattern(word, patternOptions{literal: true})
	if err != nil {
		return
	}
	var places []string
	files, unseen := searchFiles(v, p, ".", func(path string) bool { return !workspace.IsPython(path) && !hasHeadings(path) })
	for _, file := range unseen {
		if file.Error != "" || slices.ContainsFunc(file.hits, func(hit textHit) bool { return view.Mentioning(word)(nil, hit.Text) }) {
			c.Unseen = append(c.Unseen, file.Unseen)
		}
	}
	for _, file := range files {
		if first := slices.IndexFunc(file.hits, func(hit textHit) bool { return view.Mentioning(word)(nil, hit.Text) }); first >= 0 {
			places = append(places, fmt.Sprintf("%s:%d", file.path, file.hits[first].Line))
		}
	}
	if places != nil {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "unlisted", Remedy: fmt.Sprintf("no outline lists %s, but it occurs at %s; search gives every line", word, english.JoinSome(places, 3))})
	}
}

func (r *findResult) Rows() render.Rows { return command.RowsOf(r.Matches).Under("matches") }

func (r *findResult) Grouped(t *render.Text) {
	for _, match := range r.Matches {
		mark := strings.Trim(match.Library.Mark(), " []")
		if match.Match != "exact" {
			mark = match.Match
		}
		t.Site(match.Path, match.StartLine, fmt.Sprintf("%s %s, to line %d", match.Type, match.QualifiedName, match.EndLine), mark)
	}
	for _, name := range r.names {
		if !r.Index.Truncated && !slices.ContainsFunc(r.Matches, func(match found) bool { return match.Query == name }) {
			t.Line("no definition of %s", name)
		}
	}
}

func (r *findResult) Text(t *render.Text) {
	for _, match := range r.Matches {
		remark := match.Library.Mark()
		if match.Match != "exact" {
			remark = "  [" + match.Match + "]"
		}
		t.Line("%s:%d-%d: %s %s (offset %d, limit %d)%s", match.Path, match.StartLine, match.EndLine, match.Type, match.QualifiedName, match.Offset, match.Limit, remark)
	}
}
