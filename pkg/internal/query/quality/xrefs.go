package quality

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Xrefs() *command.Command {
	return &command.Command{
		Name: "xrefs", Operands: "[TARGET]", Summary: "List the references to a symbol or module in documentation, or the broken ones",
		Details: "It reads Sphinx's roles and directives in docstrings, .rst and MyST files, and mkdocstrings in Markdown. " +
			"With --broken, TARGET is a module that the references stand in or point into; without one it takes the whole project.",
		Example: "shop.cart::Cart", Result: new(xrefsResult), New: command.With[xrefsOptions],
	}
}

type xrefsOptions struct {
	broken bool
}

func (o *xrefsOptions) Bind(f command.Flags) {
	f.Switch(&o.broken, "broken", "list the references that lead nowhere")
}

type xrefsResult struct {
	command.Versioned
	Target   string    `json:"target,omitempty"`
	Module   string    `json:"module,omitempty"`
	Refs     []xrefRow `json:"refs,omitzero"`
	Broken   []xrefRow `json:"broken,omitzero"`
	Count    int       `json:"count"`
	Possible []xrefRow `json:"possible,omitzero"` // only the name fits
	view.Assessment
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

func (o *xrefsOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result, c := new(xrefsResult), view.FromSyntax("sphinx-xrefs")
	var err error
	switch {
	case o.broken:
		err = listBrokenXrefs(v, operands, result)
	case len(operands) == 0:
		err = view.NewFailure(process.Usage, "a target or --broken is needed", "")
	default:
		err = listXrefs(v, operands[0], result)
	}
	if err != nil {
		return nil, err
	}
	for _, rows := range [][]xrefRow{result.Refs, result.Broken, result.Possible} {
		slices.SortStableFunc(rows, func(a, b xrefRow) int {
			return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Role, b.Role))
		})
	}
	c.PossibleCount, c.PossibleKey = len(result.Possible), "possible"
	c.Unparsed = v.Unparsed(nil, func(_ *index.Degraded, line string) bool { return strings.Contains(line, ":`") })
	v.CheckUnseenModules(&c)
	result.Count, result.Assessment = len(result.Refs)+len(result.Broken), v.Assess(c)
	return result, nil
}

func listXrefs(v *view.View, target string, result *xrefsResult) error {
	id, subject, _, err := v.ResolveSymbolOrModule(target)
	if err != nil {
		return err
	}
	result.Target, result.Refs, result.Possible = subject.QName, []xrefRow{}, []xrefRow{}
	for _, link := range v.DocLinks(id) {
		switch {
		case link.Leading:
		case link.Unsure:
			result.Possible = append(result.Possible, newXrefRow("", link.DocPlace))
		default:
			result.Refs = append(result.Refs, newXrefRow("", link.DocPlace))
		}
	}
	return nil
}

func listBrokenXrefs(v *view.View, operands []string, result *xrefsResult) (err error) {
	module := -1
	if len(operands) > 0 {
		if module, err = v.ModuleTarget(operands[0], false); err != nil {
			return err
		}
		result.Module = v.Summary(module).Name
	}
	result.Broken = []xrefRow{}
	for _, broken := range index.All(v.Index, index.BrokenDocLinks) {
		if module < 0 || broken.Module == module || broken.File == v.Path(module) {
			result.Broken = append(result.Broken, newXrefRow(broken.Target, broken.DocPlace))
		}
	}
	return nil
}

func (r *xrefsResult) Rows() render.Rows {
	return command.RowsOf(slices.Concat(r.Refs, r.Broken)).Under("refs", "broken")
}

func (r *xrefsResult) Text(t *render.Text) {
	t.IfNone(r.Count, "no such references")
	for i, row := range slices.Concat(r.Refs, r.Broken, r.Possible) {
		if i == len(r.Refs)+len(r.Broken) {
			t.Heading("possible:")
		}
		t.Site(row.File, row.Line, row.Role+" "+row.Text)
	}
}
