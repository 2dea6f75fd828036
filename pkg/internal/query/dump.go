package query

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func dumpers() map[string]func(*Session) *dumpResult {
	return map[string]func(*Session) *dumpResult{"modules": dumpModules, "symbols": dumpSymbols, "imports": dumpImports, "calls": dumpCalls, "refs": dumpRefs}
}

func dumpKinds() []string { return slices.Sorted(maps.Keys(dumpers())) }

func dumpCommand() *Command {
	return &Command{
		Name: "dump", Operands: strings.Join(dumpKinds(), "|"), Summary: "Print one table of the index as JSON Lines",
		Details: "--jq sees one record at a time.", Example: `imports --jq 'select(.kind == "lazy") | .path'`,
		Result: new(dumpResult), Rows: []any{index.ModuleInfo{}, symbolRecord{}, importRecord{}, callRecord{}, refRecord{}}, Streams: true,
		run: func(s *Session, r *Request) (Result, error) {
			dump := dumpers()[r.Operands[0]]
			if dump == nil {
				return nil, NewFailure(process.Usage, "cannot dump "+r.Operands[0], "expected one of "+strings.Join(dumpKinds(), ", "))
			}
			return dump(s), nil
		},
	}
}

type dumpResult struct {
	versioned
	covered

	rows render.Rows
	line func(t *render.Text, i int)
}

func newDump[T any](count int, record func(int) T, c covered, line func(*render.Text, T)) *dumpResult {
	var empty T
	rows := render.Rows{Empty: empty, Len: count, At: func(i int) any { return record(i) }}
	return &dumpResult{covered: c, rows: rows, line: func(t *render.Text, i int) { line(t, record(i)) }}
}

func dumpOf[T any](records []T, c covered, line func(*render.Text, T)) *dumpResult {
	return newDump(len(records), func(i int) T { return records[i] }, c, line)
}

func (r *dumpResult) Rows() render.Rows { return r.rows }

func (r *dumpResult) Text(t *render.Text) {
	for i := range r.rows.Len {
		r.line(t, i)
	}
}

func dumpModules(s *Session) *dumpResult {
	records := index.All(s.index, index.Section[index.ModuleInfo](index.Modules))
	return dumpOf(records, s.cover(certainty{method: "entity-map"}), func(t *render.Text, m index.ModuleInfo) {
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

func dumpSymbols(s *Session) *dumpResult {
	var records []symbolRecord
	for _, module := range index.All(s.index, index.Modules) {
		for _, symbol := range module.Symbols {
			records = append(records, symbolRecord{module.Name, module.Path, symbol.QualifiedName, symbol.Type, symbol.StartLine, symbol.EndLine})
		}
	}
	c := ofLookup()
	c.unparsed = s.unparsed(nil, nil)
	return dumpOf(records, s.cover(c), func(t *render.Text, r symbolRecord) { t.Site(r.Path, r.StartLine, string(r.Type)+" "+r.QualifiedName) })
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

func dumpImports(s *Session) *dumpResult {
	var records []importRecord
	catalog := s.allSummaries()
	for id, edges := range index.All(s.index, index.Imports) {
		for _, edge := range edges {
			records = append(records, importRecord{
				catalog[id].Name, edge.Module, catalog[id].Path, edge.Line, edge.Kind, edge.Package, edge.Group == "internal", s.namesOf(edge.Possible),
			})
		}
	}
	c := ofImports("")
	c.unparsed = s.unparsed(nil, mayImportAnything)
	return dumpOf(records, s.cover(c), func(t *render.Text, r importRecord) { t.Site(r.Path, r.Line, string(r.Kind)+" "+r.Module) })
}
