package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/outline"
	"codemap/pkg/internal/render"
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

// candidates rates every symbol. The part of a query before its last dot must fit the end of what holds the symbol.
func (s *Session) candidates(query string, r *Request) (all []candidate) {
	dotted := strings.ReplaceAll(query, "::", ".")
	rate, holder := nameRater(lastPart(dotted)), strings.TrimSuffix(dotted, lastPart(dotted))
	add := func(rating candidate, id index.SymbolID, isMinor bool) {
		file, qualified := s.summary(id.Module), s.qualifiedName(id)
		scope := file.Name + "." + strings.TrimSuffix(qualified, lastPart(qualified))
		isHeld := holder == "" || strings.HasSuffix(qualified, query) || hasDottedSuffix(scope, holder)
		if !r.keeps(file) || !isHeld && !hasDottedSuffix(bareWords(scope), bareWords(holder)) {
			return
		}
		if !isHeld {
			rating.closeness = max(rating.closeness, otherConvention)
		}
		for _, applies := range []bool{isMinor, file.Entity == "test"} {
			if applies {
				rating.minor++
			}
		}
		rating.SymbolID = id
		all = append(all, rating)
	}
	for _, hit := range s.matchNames("", func(qualified string) bool { return rate(lastPart(qualified)).closeness != unlike }) {
		add(rate(lastPart(hit.name)), hit.SymbolID, hit.variable)
	}
	for file := range s.others.files {
		for position, name := range s.others.symbolNames(file) {
			rating, id := rate(name), index.SymbolID{Module: file, Position: position}
			if name == query { // a heading or a selector may have a dot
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
		name := lastPart(strings.ReplaceAll(query, "::", "."))
		if total, names = total+len(all), append(names, name); len(all) == 0 || all[0].closeness != exactName {
			c.unparsed = append(c.unparsed, s.brokenOthersWith(name)...)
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
	c.unparsed = append(c.unparsed, s.unparsed(s.keeper(r), mayDefine(func(word string) bool { return slices.Contains(names, word) }))...)
	result.Count, result.covered = len(result.Matches), s.cover(c)
	return result, nil
}

// brokenOthersWith returns the files in other languages that did not parse and have a word.
func (s *Session) brokenOthersWith(word string) (relevant []RelevantFile) {
	for id, summary := range s.others.files {
		if !summary.Broken || s.source(id).lines == nil || !strings.Contains(s.source(id).lines.Source(), word) {
			continue
		}
		lines, hasWord := s.source(id).lines, mentioning(word)
		file := RelevantFile{DegradedFile: index.Degraded{Path: s.summary(id).Path, Line: s.others.record(id).ErrorLine, Reason: "syntax error"}.Public()}
		for number := 1; number <= lines.Count(); number++ {
			if hasWord(nil, lines.Text(number)) {
				file.Mentions = append(file.Mentions, number)
			}
		}
		if file.Mentions != nil {
			relevant = append(relevant, file)
		}
	}
	return relevant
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
