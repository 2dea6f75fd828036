package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/workspace"
)

func findCommand() *Command {
	return &Command{
		Name: "find", Operands: "NAME...", Summary: "Find where names are defined, in any language",
		Details: "Exact names come first, then other naming conventions, then near misses. Names that only contain NAME are listed if there is nothing better. " +
			"offset and limit are the lines to read. --limit counts for each name.",
		Example: "total --format text", Result: new(findResult), run: runFind, flags: []flag{limitFlag(20), excludeTestsFlag},
	}
}

type findResult struct {
	versioned
	Matches []found `json:"matches"`
	Count   int     `json:"count"`
	Skipped Skipped `json:"skipped"`
	covered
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

// bareWords drops what naming conventions differ in.
func bareWords(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' || r == '$' || r == '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// nameRater returns a function that rates names against a wanted one.
func nameRater(wanted string) func(name string) candidate {
	const leastForNearMiss = 0.8
	bare := bareWords(wanted)
	return func(name string) candidate {
		if name == wanted {
			return candidate{closeness: exactName}
		}
		other, rating := bareWords(name), candidate{closeness: unlike}
		if float64(2*min(len(bare), len(other))) >= leastForNearMiss*float64(len(bare)+len(other)) {
			rating.similarity = similarity(bare, other)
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

// dotted writes a name as Python would, whatever its language separates the parts with.
func dotted(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "::", "."), `\`, ".")
}

// isHeldBy reports whether the parts of a name before its last occur, in order, in a symbol's folders, module and holders.
func (s *Session) isHeldBy(id index.SymbolID, name string, spell func(string) string) bool {
	split := func(text string) []string {
		return strings.FieldsFunc(spell(dotted(text)), func(r rune) bool { return r == '.' || r == '/' })
	}
	holders := func(text string) []string { return split(strings.TrimSuffix(dotted(text), pyname.Last(dotted(text)))) }
	scope := append(split(s.summary(id.Module).Name), holders(s.qualifiedName(id))...)
	for _, part := range holders(name) {
		at := slices.Index(scope, part)
		if at < 0 && part != "crate" {
			return false
		}
		scope = scope[at+1:]
	}
	return true
}

func asWritten(name string) string { return name }

// candidates rates every symbol.
func (s *Session) candidates(query string, r *Request) (all []candidate) {
	rate := nameRater(pyname.Last(dotted(query)))
	add := func(rating candidate, id index.SymbolID, isMinor bool) {
		file := s.summary(id.Module)
		switch {
		case !r.keeps(file):
			return
		case s.isHeldBy(id, query, asWritten):
		case s.isHeldBy(id, query, bareWords):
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
	for _, hit := range s.matchNames("", func(qualified string) bool { return rate(pyname.Last(qualified)).closeness != unlike }) {
		add(rate(pyname.Last(hit.name)), hit.SymbolID, hit.variable)
	}
	for file := range s.others.files {
		for position, name := range s.others.symbolNames(file) {
			rating, id := rate(name), index.SymbolID{Module: file, Position: position}
			if name == query || pyname.Last(dotted(name)) == pyname.Last(dotted(query)) { // a table, a heading or a selector may have a dot
				rating = candidate{closeness: exactName}
			}
			if rating.closeness != unlike {
				add(rating, id, slices.Contains([]string{outline.Variable, outline.Heading, "impl"}, s.others.symbol(id).Type))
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

func runFind(s *Session, r *Request) (Result, error) {
	if err := s.openOthers(); err != nil {
		return nil, err
	}
	c, total, names := ofLookup(), 0, []string(nil)
	result := &findResult{Matches: []found{}, Skipped: s.skippedOthers(&c)}
	for _, query := range r.Operands {
		all := s.candidates(query, r)
		name := pyname.Last(dotted(query))
		if total, names = total+len(all), append(names, name); len(all) == 0 || all[0].closeness != exactName {
			s.noteUnlisted(name, &c)
		}
		for _, match := range capped(all, r.limit, &c) {
			if s.source(match.Module).lines == nil {
				continue
			}
			symbol, file := s.outlineOf(match.Module)[match.Position], s.summary(match.Module).Path
			result.Matches = append(result.Matches, found{
				query, [...]string{"exact", "convention", "near", "partial"}[match.closeness], symbol.Name, symbol.QualifiedName, symbol.Type,
				workspace.Language(file), file, symbol.StartLine, symbol.EndLine, symbol.First(), symbol.EndLine - symbol.First() + 1,
			})
		}
	}
	if c.available > 0 {
		c.available = total
	}
	c.unparsed = s.unparsed(s.keeper(r), mayDefine(func(word string) bool { return slices.Contains(names, word) }))
	c.notCovered = []string{"fields-outside-python", "languages-without-an-outline"}
	result.Count, result.covered = len(result.Matches), s.cover(c)
	return result, nil
}

// noteUnlisted notes the lines outside Python and prose that have a word. No outline lists every kind of definition, or every language.
func (s *Session) noteUnlisted(word string, c *certainty) {
	p, err := compilePattern(word, &Request{literal: true})
	if err != nil {
		return
	}
	var places []string
	for _, file := range s.searchFiles(p, func(path string) bool { return !workspace.IsPython(path) && !hasHeadings(path) }) {
		if first := slices.IndexFunc(file.hits, func(hit textHit) bool { return mentioning(word)(nil, hit.Text) }); first >= 0 {
			places = append(places, fmt.Sprintf("%s:%d", file.path, file.hits[first].Line))
		}
	}
	if places != nil {
		c.others = append(c.others, Remedy{"unlisted", fmt.Sprintf("no outline lists %s, but it occurs at %s; search gives every line", word, joinSome(places, 3))})
	}
}

func (r *findResult) Rows() render.Rows { return rowsOf(r.Matches).Under("matches") }

func (r *findResult) Text(t *render.Text) {
	for _, match := range r.Matches {
		remark := ""
		if match.Match != "exact" {
			remark = "  [" + match.Match + "]"
		}
		t.Line("%s:%d-%d: %s %s (offset %d, limit %d)%s", match.Path, match.StartLine, match.EndLine, match.Type, match.QualifiedName, match.Offset, match.Limit, remark)
	}
}
