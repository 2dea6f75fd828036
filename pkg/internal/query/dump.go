package query

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func dumpers() map[string]func(*view.View) *dumpResult {
	return map[string]func(*view.View) *dumpResult{"modules": dumpModules, "symbols": dumpSymbols, "imports": dumpImports, "calls": dumpCalls, "refs": dumpRefs, "tests": dumpTests}
}

func dumpKinds() []string { return slices.Sorted(maps.Keys(dumpers())) }

func dumpCommand() *command.Command {
	return &command.Command{
		Name: "dump", Operands: strings.Join(dumpKinds(), "|"), Summary: "Print one table of the index as JSON Lines",
		Details: "--jq sees one record at a time.", Example: `imports --jq 'select(.kind == "lazy") | .path'`,
		Result: new(dumpResult), Rows: []any{index.ModuleInfo{}, symbolRecord{}, importRecord{}, callRecord{}, refRecord{}, testRecord{}}, Streams: true,
		New: command.WithoutFlags(runDump),
	}
}

func runDump(v *view.View, operands []string) (command.Result, error) {
	dump := dumpers()[operands[0]]
	if dump == nil {
		return nil, view.NewFailure(process.Usage, "cannot dump "+operands[0], "expected one of "+strings.Join(dumpKinds(), ", "))
	}
	return dump(v), nil
}

type dumpResult struct {
	command.Versioned
	view.Assessment

	rows render.Rows
	line func(t *render.Text, i int)
}

func newDump[T any](count int, record func(int) T, c view.Assessment, line func(*render.Text, T)) *dumpResult {
	var empty T
	rows := render.Rows{Empty: empty, Len: count, At: func(i int) any { return record(i) }}
	return &dumpResult{Assessment: c, rows: rows, line: func(t *render.Text, i int) { line(t, record(i)) }}
}

func dumpOf[T any](records []T, c view.Assessment, line func(*render.Text, T)) *dumpResult {
	return newDump(len(records), func(i int) T { return records[i] }, c, line)
}

func (r *dumpResult) Rows() render.Rows { return r.rows }

func (r *dumpResult) Text(t *render.Text) {
	for i := range r.rows.Len {
		r.line(t, i)
	}
}

func dumpModules(v *view.View) *dumpResult {
	records := index.All(v.Index, index.Section[index.ModuleInfo](index.Modules))
	return dumpOf(records, v.Assess(v.FromCatalog()), func(t *render.Text, m index.ModuleInfo) {
		t.Line("%s %s %s", m.Name, m.Path, m.Status)
	})
}

type symbolRecord struct {
	Module        string           `json:"module"`
	Path          string           `json:"path"`
	QualifiedName string           `json:"qualified_name"`
	Type          facts.SymbolType `json:"type"`
	StartLine     int              `json:"start_line"`
	EndLine       int              `json:"end_line"`
}

func dumpSymbols(v *view.View) *dumpResult {
	var records []symbolRecord
	for _, module := range index.All(v.Index, index.Modules) {
		for _, symbol := range module.Symbols {
			records = append(records, symbolRecord{module.Name, module.Path, symbol.QualifiedName, symbol.Type, symbol.StartLine, symbol.EndLine})
		}
	}
	c := view.FromLookup()
	c.Unparsed = v.Unparsed(nil, nil)
	v.CheckUnseenModules(&c)
	return dumpOf(records, v.Assess(c), func(t *render.Text, r symbolRecord) { t.Step(r.Path, r.StartLine, string(r.Type)+" "+r.QualifiedName) })
}

type importRecord struct {
	Importer string           `json:"importer"`
	Module   string           `json:"module"`
	Path     string           `json:"path"`
	Line     int              `json:"line"`
	Kind     facts.ImportKind `json:"kind"`
	Package  bool             `json:"package"`
	Internal bool             `json:"internal"`
	Possible []string         `json:"possible,omitempty"` // the modules that an unbound import may mean
}

func dumpImports(v *view.View) *dumpResult {
	var records []importRecord
	catalog := v.Summaries()
	for id, edges := range index.All(v.Index, index.Imports) {
		for _, edge := range edges {
			records = append(records, importRecord{
				catalog[id].Name, edge.Module, catalog[id].Path, edge.Line, edge.Kind, edge.Package, edge.Group == "internal", v.ModuleNames(edge.Possible),
			})
		}
	}
	c := view.FromImports("")
	c.Unparsed = v.Unparsed(nil, view.MayImportAnything)
	v.CheckUnseenModules(&c)
	return dumpOf(records, v.Assess(c), func(t *render.Text, r importRecord) { t.Step(r.Path, r.Line, string(r.Kind)+" "+r.Module) })
}

// Cut implements command.Cutter.
func (r *dumpResult) Cut(limit int) (total int) {
	if r.rows.Len > limit {
		total, r.rows.Len = r.rows.Len, limit
	}
	return total
}
