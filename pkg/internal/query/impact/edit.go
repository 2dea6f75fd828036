package impact

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/analysis/breakage"
	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func EditImpact() *command.Command {
	return &command.Command{
		Name: "edit-impact", Operands: "[FILE]", Summary: "List the lines that an edit broke, given the files as they were before it",
		Details: "FILE, or else stdin, holds the records of scan-index --overlay. The lines that the edit wrote are listed apart, in written_broken and written_possibly_broken. It needs no git.",
		Result:  new(editResult), Indexless: true, ReadsInput: true, New: command.With[editOptions],
	}
}

type editOptions struct {
	// earlier holds the files before the edit. It is kept so that a retry does not read stdin again.
	earlier workspace.Overlay
}

func (*editOptions) Bind(command.Flags) {}

type editResult struct {
	command.Versioned
	Broken   []breakage.Site `json:"broken"`
	Possibly []breakage.Site `json:"possibly_broken"`
	// Written and WrittenPossibly hold the lines that the edit wrote, which Broken and Possibly leave out.
	Written         []breakage.Site `json:"written_broken"`
	WrittenPossibly []breakage.Site `json:"written_possibly_broken"`
	// Unparsed holds the files that the edit has left with a syntax error. What they have lost shows only once that is mended.
	Unparsed []string `json:"unparsed_files"`
	view.Assessment
}

func (o *editOptions) Run(v *view.View, operands []string) (command.Result, error) {
	if err := v.OpenTree(); err != nil {
		return nil, err
	}
	if o.earlier == nil {
		data, err := v.Options().Streams.ReadNamedInput(append(operands, "-")[0])
		if err == nil {
			o.earlier, err = v.Tree.ParseOverlay(data)
		}
		if err != nil {
			return nil, view.NewFailure(process.Usage, "cannot read the earlier files", err.Error())
		}
	}
	if err := v.Open(); err != nil {
		return nil, err
	}
	c, end, err := breakage.Compare(v, &change.Sides{Old: o.earlier, Paths: slices.Sorted(maps.Keys(o.earlier))})
	if err != nil {
		return nil, err
	}
	defer end()
	c.MapSymbols()
	broken, possibly := c.Broken()
	result, isWritten := &editResult{Unparsed: []string{}}, writtenBy(o.earlier)
	written, writtenPossibly := c.Mistakes(slices.Concat(broken, possibly), isWritten)
	result.Written, result.WrittenPossibly = lists.OrEmpty(written), lists.OrEmpty(writtenPossibly)
	for _, site := range written {
		if !c.Parses(site.Path) && !slices.Contains(result.Unparsed, site.Path) {
			result.Unparsed = append(result.Unparsed, site.Path)
		}
	}
	result.Broken, result.Possibly = lists.OrEmpty(slices.DeleteFunc(broken, isWritten)), lists.OrEmpty(slices.DeleteFunc(possibly, isWritten))
	certain := view.FromCalls("edit-impact")
	certain.PossibleCount, certain.PossibleKey = len(result.Possibly), "possibly_broken"
	noteUnchecked(c, &certain)
	if names := c.TouchedNames(); names != nil {
		certain.Unparsed = v.Unparsed(nil, view.Mentioning(names...))
		v.CheckUnseenUses(&certain, names...)
	}
	result.Assessment = v.Assess(certain)
	return result, nil
}

// writtenBy returns the test for a site on a line that none of the edited files had before.
func writtenBy(earlier workspace.Overlay) func(breakage.Site) bool {
	had := map[string]bool{}
	for file, content := range earlier {
		lines, _ := source.Read(file, content)
		for number := 1; number <= lines.Count(); number++ {
			had[view.TrimLine(lines.Text(number))] = true
		}
	}
	return func(site breakage.Site) bool {
		_, isEdited := earlier[site.Path]
		return isEdited && (site.Kind == "syntax" || !had[site.Text])
	}
}

func (r *editResult) Rows() render.Rows { return command.RowsOf(r.Broken).Under("broken") }

func (r *editResult) Text(t *render.Text) {
	t.IfNone(len(r.Broken)+len(r.Written), "nothing is broken")
	writeBroken(t, r.Broken, r.Possibly)
	for i, site := range slices.Concat(r.Written, r.WrittenPossibly) {
		if i == 0 || i == len(r.Written) {
			t.Heading("%sin the new lines:", map[bool]string{true: "possibly wrong "}[site.IsPossible])
		}
		t.Site(site.Path, site.Line, cmp.Or(site.Text, "?"), site.Reason)
	}
}
