package source

import (
	"cmp"
	"fmt"
	"slices"

	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Outline() *command.Command {
	return &command.Command{
		Name: "outline", Operands: "FILE...", Summary: "List what files define, nested, with line ranges and signatures",
		Details: "It reads the live files, in any supported language, and needs no index. A module's name, of the project or of an installed library, stands for its file. " +
			"Under a budget it drops signatures, then variables, then the deepest symbols, and cut says what is missing.",
		Example: "shop/cart.py --format text", Result: new(outlineResult), Indexless: true, TakesDraft: true, New: command.With[outlineOptions],
	}
}

type outlineOptions struct {
	budget int
}

func (o *outlineOptions) Bind(f command.Flags) {
	f.Budget(&o.budget, 0)
}

type outlineResult struct {
	command.Versioned
	Files []outline.File `json:"files"`
	rejections
	view.Assessment
}

type outlineRow struct {
	Path string `json:"path"`
	outline.Symbol
	Library *outline.Library `json:"library,omitempty"`
}

func (o *outlineOptions) Run(v *view.View, operands []string) (command.Result, error) {
	if err := v.OpenTree(); err != nil {
		return nil, err
	}
	files, advice := make([]string, len(operands)), make([]string, len(operands))
	for i, given := range operands {
		file, info := v.FindPath(given)
		if files[i] = file; info == nil {
			module, fix, err := moduleFile(v, given)
			if err != nil {
				return nil, err
			}
			files[i], advice[i] = cmp.Or(module, file), fix
		}
	}
	records, err := liveOutlines(v, files...)
	if err != nil {
		return nil, err
	}
	var c view.Completeness
	result := new(outlineResult)
	for i, record := range records {
		if record.Hash = ""; record.Error != "" {
			failure := view.RejectFile(record.Error, operands[i])
			failure.Fix = advice[i]
			result.Rejected = append(result.Rejected, *failure)
			continue
		}
		record.Library = v.LibraryOf(files[i])
		result.Files = append(result.Files, record.File)
		noteGaps(&record.File, &c)
	}
	if result.Files == nil {
		return nil, &result.Rejected[0]
	}
	fitOutlines(result.Files, o.budget, &c)
	result.Assessment = result.coverLive(c)
	return result, nil
}

// noteGaps notes why an outline may lack symbols.
func noteGaps(file *outline.File, c *view.Completeness) {
	if file.Skipped != "" {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "skipped", Remedy: fmt.Sprintf("%s has no outline: %s", file.Path, file.Skipped)})
	} else if file.ErrorLine > 0 {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "degraded", Remedy: fmt.Sprintf("%s:%d is a syntax error or beyond the grammar, so symbols near it may be missing", file.Path, file.ErrorLine)})
	}
}

// fitOutlines shares a budget out. What a small outline leaves goes to the larger ones.
func fitOutlines(files []outline.File, tokens int, c *view.Completeness) {
	if tokens == 0 {
		return
	}
	order, symbols := make([]*outline.File, len(files)), 0
	for i := range files {
		order[i], symbols = &files[i], symbols+len(files[i].Symbols)
	}
	slices.SortStableFunc(order, func(a, b *outline.File) int { return a.Size() - b.Size() })
	left := tokens * outline.BytesPerToken
	for i, file := range order {
		if file.Fit(left / (len(order) - i)); file.Cut != "" {
			c.TotalAvailable, c.ShowAllFlag = symbols, "--budget 0"
		}
		left -= file.Size()
	}
}

// Cut keeps the first symbols of each file.
func (r *outlineResult) Cut(limit int) (longest int) {
	for i := range r.Files {
		longest = max(longest, command.CutLists(&r.Files[i], limit))
	}
	return longest
}

func (r *outlineResult) Rows() render.Rows {
	var rows []outlineRow
	for _, file := range r.Files {
		for _, symbol := range file.Symbols {
			rows = append(rows, outlineRow{file.Path, symbol, file.Library})
		}
	}
	return command.RowsOf(rows).Under("files")
}

func (r *outlineResult) Text(t *render.Text) {
	for i := range r.Files {
		lines := r.Files[i].Text()
		t.Heading("%s", lines[0])
		t.Lines(lines[1:])
	}
}
