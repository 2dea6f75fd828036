package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func xrefsCommand() *Command {
	return &Command{
		Name: "xrefs", Operands: "[TARGET]", Summary: "List the references to a symbol or module in documentation, or the broken ones",
		Details: "It reads Sphinx's roles and directives in docstrings, .rst and MyST files, and mkdocstrings in Markdown. " +
			"With --broken, TARGET is a module that the references stand in or point into; without one it takes the whole project.",
		Example: "shop.cart::Cart", Result: new(xrefsResult), run: runXrefs,
		flags: []flag{switchFlag("broken", "list the references that lead nowhere", func(r *Request) *bool { return &r.broken })},
	}
}

type xrefsResult struct {
	versioned
	Target   string    `json:"target,omitempty"`
	Module   string    `json:"module,omitempty"`
	Refs     []xrefRow `json:"refs,omitzero"`
	Broken   []xrefRow `json:"broken,omitzero"`
	Count    int       `json:"count"`
	Possible []xrefRow `json:"possible,omitzero"` // only the name fits
	covered
}

type xrefRow struct {
	Target string `json:"target,omitempty"` // of a broken one
	Role   string `json:"role"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source"`
	Text   string `json:"text"`
}

func newXrefRow(target string, place index.DocPlace) xrefRow {
	row := xrefRow{target, place.Role, place.File, place.Line, "sphinx", place.Text}
	if place.Role == facts.MkDocs {
		row.Source = facts.MkDocs
	}
	return row
}

// mentionsOf returns the parts of names in documentation that mean a symbol, or a module by its ModuleCode.
func (s *Session) mentionsOf(id index.SymbolID) []index.Mention {
	return slices.DeleteFunc(index.Get(s.index, index.Mentions, id.Module), func(m index.Mention) bool { return m.Position != id.Position })
}

func runXrefs(s *Session, r *Request) (Result, error) {
	result, c := new(xrefsResult), ofFlags("sphinx-xrefs")
	var err error
	switch {
	case r.broken:
		err = s.listBrokenXrefs(r, result)
	case len(r.Operands) == 0:
		err = NewFailure(process.Usage, "a target or --broken is needed", "")
	default:
		err = s.listXrefs(r.Operands[0], result)
	}
	if err != nil {
		return nil, err
	}
	for _, rows := range [][]xrefRow{result.Refs, result.Broken, result.Possible} {
		slices.SortStableFunc(rows, func(a, b xrefRow) int {
			return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Role, b.Role))
		})
	}
	c.possible, c.possibleKey = len(result.Possible), "possible"
	c.unparsed = s.unparsed(nil, func(_ *index.Degraded, line string) bool { return strings.Contains(line, ":`") })
	result.Count, result.covered = len(result.Refs)+len(result.Broken), s.cover(c)
	return result, nil
}

func (s *Session) listXrefs(target string, result *xrefsResult) error {
	id, question, _, err := s.anyTarget(target)
	if err != nil {
		return err
	}
	result.Target, result.Refs, result.Possible = question.QName, []xrefRow{}, []xrefRow{}
	for _, mention := range s.mentionsOf(id) {
		switch {
		case mention.Leading:
		case mention.Unsure:
			result.Possible = append(result.Possible, newXrefRow("", mention.DocPlace))
		default:
			result.Refs = append(result.Refs, newXrefRow("", mention.DocPlace))
		}
	}
	return nil
}

func (s *Session) listBrokenXrefs(r *Request, result *xrefsResult) (err error) {
	module := -1
	if len(r.Operands) > 0 {
		if module, err = s.moduleTarget(r.Operands[0], false); err != nil {
			return err
		}
		result.Module = s.summary(module).Name
	}
	result.Broken = []xrefRow{}
	for _, broken := range index.All(s.index, index.BrokenMentions) {
		if module < 0 || broken.Module == module || broken.File == s.summary(module).Path {
			result.Broken = append(result.Broken, newXrefRow(broken.Target, broken.DocPlace))
		}
	}
	return nil
}

func (r *xrefsResult) Rows() render.Rows {
	return rowsOf(slices.Concat(r.Refs, r.Broken)).Under("refs", "broken")
}

func (r *xrefsResult) Text(t *render.Text) {
	for i, row := range slices.Concat(r.Refs, r.Broken, r.Possible) {
		if i == r.Count {
			t.Heading("possible:")
		}
		t.Site(row.File, row.Line, row.Role+" "+row.Text)
	}
}
