package query

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/query/render"
)

func budgetFlag(preset int) flag {
	return countFlag("budget", preset, "keep the answer to about this many `TOKENS`; 0 cuts nothing", func(r *Request) *int { return &r.budget })
}

func outlineCommand() *Command {
	return &Command{
		Name: "outline", Operands: "FILE...", Summary: "List what files define, nested, with line ranges and signatures",
		Details: "It reads the live files, in any supported language, and needs no index. " +
			"Under a budget it drops signatures, then variables, then the deepest symbols, and cut says what is missing.",
		Example: "shop/cart.py --format text", Result: new(outlineResult), Indexless: true, run: runOutline, flags: []flag{budgetFlag(0)},
	}
}

type outlineResult struct {
	versioned
	Files []outline.File `json:"files"`
	rejections
	covered
}

type outlineRow struct {
	Path string `json:"path"`
	outline.Symbol
}

func runOutline(s *Session, r *Request) (Result, error) {
	if err := s.openTree(); err != nil {
		return nil, err
	}
	files := make([]string, len(r.Operands))
	for i, given := range r.Operands {
		files[i], _ = s.findPath(given)
	}
	records, err := s.outlines(files...)
	if err != nil {
		return nil, err
	}
	var c certainty
	result := new(outlineResult)
	for i, record := range records {
		if record.Hash = ""; record.Error != "" {
			result.Rejected = append(result.Rejected, *missingFile(record.Error, r.Operands[i]))
			continue
		}
		result.Files = append(result.Files, record.File)
		noteGaps(&record.File, &c)
	}
	if result.Files == nil {
		return nil, &result.Rejected[0]
	}
	fitOutlines(result.Files, r.budget, &c)
	result.covered = result.coverLive(c)
	return result, nil
}

// noteGaps notes why an outline may lack symbols.
func noteGaps(file *outline.File, c *certainty) {
	if file.Skipped != "" {
		c.others = append(c.others, Remedy{"skipped", fmt.Sprintf("%s has no outline: %s", file.Path, file.Skipped)})
	} else if file.ErrorLine > 0 {
		c.others = append(c.others, Remedy{"degraded", fmt.Sprintf("%s:%d is a syntax error or beyond the grammar, so symbols near it may be missing", file.Path, file.ErrorLine)})
	}
}

// fitOutlines shares a budget out. What a small outline leaves goes to the larger ones.
func fitOutlines(files []outline.File, tokens int, c *certainty) {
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
			c.available, c.raise = symbols, "--budget 0"
		}
		left -= file.Size()
	}
}

func (r *outlineResult) Rows() render.Rows {
	var rows []outlineRow
	for _, file := range r.Files {
		for _, symbol := range file.Symbols {
			rows = append(rows, outlineRow{file.Path, symbol})
		}
	}
	return rowsOf(rows).Under("files")
}

func (r *outlineResult) Text(t *render.Text) {
	for i := range r.Files {
		lines := r.Files[i].Text()
		t.Heading("%s", lines[0])
		t.Lines(lines[1:])
	}
}
