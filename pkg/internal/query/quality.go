package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func ofFlags(scope string) certainty { return certainty{method: "ast-flags", scope: scope} }

func allFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.all, "all", false, "take every module that is no test")
}

// Selection says which modules an answer is about.
type Selection struct {
	Scope               string `json:"scope"`
	MatchedModules      int    `json:"matched_modules"`
	IncludesDescendants bool   `json:"includes_descendants"`
}

// selectModules returns the module that is named, or else all but tests and stubs. needsFlag demands --all for that.
func (s *Session) selectModules(r *Request, needsFlag bool, c *certainty) (ids []int, _ Selection, _ error) {
	if len(r.Operands) > 0 {
		id, err := s.moduleTarget(r.Operands[0], false)
		if err == nil {
			s.noteOwnFile(id, c)
		}
		return []int{id}, Selection{"exact-module", 1, false}, err
	}
	if needsFlag && !r.all {
		return nil, Selection{}, NewFailure(process.Usage, "a module or --all is needed", "")
	}
	isWanted := func(id int) bool {
		return s.summary(id).Entity != "test" && !strings.HasSuffix(s.summary(id).Path, ".pyi")
	}
	ids, c.unparsed = slices.DeleteFunc(s.everyID(), func(id int) bool { return !isWanted(id) }), s.unparsed(isWanted, nil)
	return ids, Selection{"all-non-test-modules", len(ids), false}, nil
}

func (s *Session) onlyModule(r *Request, ids []int) string {
	if len(r.Operands) == 0 {
		return ""
	}
	return s.summary(ids[0]).Name
}

// publicSymbols yields each public function and class of some modules once, with all the rows that define it.
func (s *Session) publicSymbols(modules []int) func(func(index.SymbolID, []index.Symbol) bool) {
	return func(yield func(index.SymbolID, []index.Symbol) bool) {
		for _, module := range modules {
			symbols, rows := s.module(module).Symbols, map[string][]index.Symbol{}
			for _, symbol := range symbols {
				rows[symbol.QualifiedName] = append(rows[symbol.QualifiedName], symbol)
			}
			for position, symbol := range symbols {
				own := rows[symbol.QualifiedName]
				delete(rows, symbol.QualifiedName)
				if own != nil && symbol.Type != facts.Variable && flow.IsPublic(symbol.QualifiedName) && !yield(index.SymbolID{Module: module, Position: position}, own) {
					return
				}
			}
		}
	}
}

// Uniques counts findings by qualified name alone, whichever module they are in.
type Uniques struct {
	UniqueTotal int               `json:"unique_total"`
	UniqueNames []string          `json:"unique_qualified_names"`
	Semantics   map[string]string `json:"count_semantics"`
}

func uniquesOf(names []string, total string) Uniques {
	names = orEmpty(sortedSet(names))
	return Uniques{len(names), names, map[string]string{"total": total, "unique_total": "the same, with a qualified name that several modules have counted once"}}
}

func undocumentedCommand() *Command {
	return &Command{
		Name: "undocumented", Operands: "[MODULE]", Summary: "List the public functions and classes without a docstring",
		Details: "Without MODULE it takes every module that is no test. Overloads and a property's accessors need one docstring between them.",
		Example: "shop.cart", Result: new(undocumentedResult), run: runUndocumented, flags: []flag{allFlag},
	}
}

type undocumentedResult struct {
	versioned
	Undocumented []undocumentedRow `json:"undocumented"`
	Total        int               `json:"total"`
	Uniques
	covered
	Module string `json:"module,omitempty"`
}

type undocumentedRow struct {
	Name          string           `json:"name"`
	QualifiedName string           `json:"qualified_name"`
	Module        string           `json:"module"`
	Type          facts.SymbolType `json:"type"`
	LOC           int              `json:"loc"`
	StartLine     int              `json:"start_line"`
	EndLine       int              `json:"end_line"`
	FirstLine     *string          `json:"docstring_first_line"` // always null
	Path          string           `json:"path"`
}

func runUndocumented(s *Session, r *Request) (Result, error) {
	c := ofFlags("public-api-only")
	modules, _, err := s.selectModules(r, false, &c)
	if err != nil {
		return nil, err
	}
	result := &undocumentedResult{Undocumented: []undocumentedRow{}, Module: s.onlyModule(r, modules)}
	var names []string
	for id, rows := range s.publicSymbols(modules) {
		if slices.ContainsFunc(rows, func(row index.Symbol) bool { return row.Documented }) {
			continue
		}
		symbol, module := s.definition(id), s.summary(id.Module)
		names, result.Undocumented = append(names, symbol.QualifiedName), append(result.Undocumented, undocumentedRow{
			symbol.Name, symbol.QualifiedName, module.Name, symbol.Type, symbol.EndLine - symbol.StartLine, symbol.StartLine, symbol.EndLine, nil, module.Path,
		})
	}
	slices.SortStableFunc(result.Undocumented, func(a, b undocumentedRow) int {
		return cmp.Or(b.LOC-a.LOC, cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	result.Total, result.Uniques, result.covered = len(names), uniquesOf(names, "public symbols without a docstring"), s.cover(c)
	return result, nil
}

func (r *undocumentedResult) Rows() render.Rows { return rowsOf(r.Undocumented).Under("undocumented") }

func (r *undocumentedResult) Text(t *render.Text) {
	for _, row := range r.Undocumented {
		t.Site(row.Path, row.StartLine, string(row.Type)+" "+row.QualifiedName)
	}
}

func uncoveredCommand() *Command {
	return &Command{
		Name: "uncovered", Operands: "[MODULE]", Summary: "List the public functions and classes that no test calls or mocks directly",
		Details: "It needs MODULE or --all, and no coverage data. indirect marks those that a test may still reach through other code, or by a possible call.",
		Example: "--all --sort name", Result: new(uncoveredResult), run: runUncovered,
		flags: []flag{
			allFlag, countFlag("top", 20, "show the first `N`", func(r *Request) *int { return &r.top }),
			func(set *pflag.FlagSet, r *Request) {
				r.sort = "loc"
				set.Var(&cmdline.Choice{Value: &r.sort, Words: []string{"loc", "name", "module"}}, "sort", "order by `KEY`: loc, name or module")
			},
		},
	}
}

type uncoveredResult struct {
	versioned
	Uncovered []uncoveredRow `json:"uncovered"`
	Selection Selection      `json:"selection"`
	Total     int            `json:"total"`
	Showing   int            `json:"showing"`
	Uniques
	covered
	Module string `json:"module,omitempty"`
}

type uncoveredRow struct {
	Name          string `json:"name"`
	Module        string `json:"module"`
	QualifiedName string `json:"qualified_name"`
	LOC           int    `json:"loc"`
	TestCallers   int    `json:"fn_rdep_test_count"`
	Mocks         int    `json:"mock_rdep_count"`
	Indirect      bool   `json:"indirect"`
	Path          string `json:"path"`
	StartLine     int    `json:"start_line"`
}

type userCounts struct{ callers, inTests, mocks int }

// countUsers counts the functions with a resolved use of a symbol.
func (s *Session) countUsers(id index.SymbolID) (counts userCounts) {
	usage, seen := s.usageOf(id), map[index.SymbolID]bool{}
	for _, entry := range usage.OwnReaches {
		if !entry.How.IsResolved() {
			continue
		}
		for use := range s.group(int(entry.Number)).Uses {
			// "Class.method()" and "raises(Error)" put a class to use without calling it.
			isUse := Runs(use.Role, usage.Kind) || usage.Kind == index.ClassTarget && Runs(use.Role, index.VariableTarget) && use.Role != facts.Annotates
			if use.Role == facts.Mocks {
				counts.mocks++
			} else if isUse && !seen[CallerOf(use)] {
				seen[CallerOf(use)] = true
				if counts.callers++; s.summary(use.Owner.Module).Entity == "test" {
					counts.inTests++
				}
			}
		}
	}
	return counts
}

func runUncovered(s *Session, r *Request) (Result, error) {
	c := ofFlags("public-api-only")
	modules, selection, err := s.selectModules(r, true, &c)
	if err != nil {
		return nil, err
	}
	var rows []uncoveredRow
	var names, lastNames []string
	runs := s.runs()
	for id := range s.publicSymbols(modules) {
		if counts := s.countUsers(id); counts.inTests+counts.mocks == 0 {
			symbol, module := s.definition(id), s.summary(id.Module)
			names, lastNames = append(names, symbol.QualifiedName), append(lastNames, symbol.Name)
			rows = append(rows, uncoveredRow{symbol.Name, module.Name, symbol.QualifiedName, symbol.EndLine - symbol.StartLine, 0, 0, runs.IsReached(id), module.Path, symbol.StartLine})
		}
	}
	slices.SortStableFunc(rows, func(a, b uncoveredRow) int {
		first := map[string]int{"loc": b.LOC - a.LOC, "name": cmp.Compare(a.QualifiedName, b.QualifiedName)}[r.sort]
		return cmp.Or(first, cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	c.unparsed = append(c.unparsed, s.unparsed(func(id int) bool { return s.summary(id).Entity == "test" && !slices.Contains(modules, id) }, mentioning(lastNames...))...)
	result := &uncoveredResult{Uncovered: orEmpty(rows[:min(r.top, len(rows))]), Selection: selection, Total: len(rows), Module: s.onlyModule(r, modules)}
	result.Showing, result.Uniques, result.covered = len(result.Uncovered), uniquesOf(names, "public symbols with no resolved use or mock in a test module"), s.cover(c)
	return result, nil
}

func (r *uncoveredResult) Rows() render.Rows { return rowsOf(r.Uncovered).Under("uncovered") }

func (r *uncoveredResult) Text(t *render.Text) {
	for _, row := range r.Uncovered {
		if row.Indirect {
			row.QualifiedName += "  [indirect]"
		}
		t.Site(row.Path, row.StartLine, row.QualifiedName)
	}
	if r.Showing < r.Total {
		t.Line("(%d of %d; --top shows more)", r.Showing, r.Total)
	}
}
