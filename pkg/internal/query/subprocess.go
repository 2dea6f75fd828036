package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func subprocessDepsCommand() *Command {
	return &Command{
		Name: "subprocess-deps", Operands: "MODULE", Summary: "List the project's modules that a module runs in a subprocess",
		Details: "It reads python -m, python -c, script paths and console scripts. possible_calls lists the lines that run Python on something computed.",
		Example: "tests/test_cart.py", Result: new(spawnedResult), run: runSubprocessDeps,
	}
}

func subprocessRdepsCommand() *Command {
	return &Command{
		Name: "subprocess-rdeps", Operands: "MODULE", Summary: "List the lines that run a module in a subprocess",
		Details: "A package also gives those that run its __main__.",
		Example: "shop.cli", Result: new(spawnersResult), run: runSubprocessRdeps,
	}
}

type spawnedResult struct {
	versioned
	Module   string         `json:"module"`
	Calls    []spawnedRow   `json:"calls"`
	Count    int            `json:"count"`
	Possible []PossibleCall `json:"possible_calls"`
	covered
}

type spawnSite struct {
	File string          `json:"file"`
	Line int             `json:"line"`
	Kind facts.SpawnKind `json:"kind"`
	Text string          `json:"text"`
}

type spawnedRow struct {
	TargetModule string `json:"target_module"`
	spawnSite
}

type spawnersResult struct {
	versioned
	Module   string         `json:"module"`
	Callers  []spawnerRow   `json:"callers"`
	Count    int            `json:"count"`
	Possible []PossibleCall `json:"possible_callers"`
	covered
}

type spawnerRow struct {
	Caller string `json:"caller"` // a module
	spawnSite
}

func (s *Session) spawnSite(module int, spawn index.Spawn) spawnSite {
	return spawnSite{s.summary(module).Path, spawn.Line, spawn.Kind, s.code(module, spawn.Line)}
}

func (s *Session) possibleSpawn(module int, spawn index.Spawn) PossibleCall {
	site := PossibleCall{Caller: s.qname(index.SymbolID{Module: module, Position: spawn.Owner}), Path: s.summary(module).Path, Line: spawn.Line, Text: s.code(module, spawn.Line)}
	if spawn.Target.Module >= 0 {
		site.Target = s.summary(spawn.Target.Module).Name
	}
	return site
}

func runSubprocessDeps(s *Session, r *Request) (Result, error) {
	id, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	result, c := &spawnedResult{Module: s.summary(id).Name, Calls: []spawnedRow{}, Possible: []PossibleCall{}}, ofFlags("subprocess-call-strings")
	for _, spawn := range index.Get(s.index, index.Runtimes, id).Spawns {
		switch {
		case spawn.Kind == facts.LoadsFile:
		case spawn.Unsure:
			result.Possible = append(result.Possible, s.possibleSpawn(id, spawn))
		default:
			result.Calls = append(result.Calls, spawnedRow{s.summary(spawn.Target.Module).Name, s.spawnSite(id, spawn)})
		}
	}
	s.noteOwnFile(id, &c)
	c.possible, c.possibleKey = len(result.Possible), "possible_calls"
	result.Count, result.covered = len(result.Calls), s.cover(c)
	return result, nil
}

func runSubprocessRdeps(s *Session, r *Request) (Result, error) {
	id, err := s.moduleTarget(r.Operands[0], false)
	if err != nil {
		return nil, err
	}
	result, c := &spawnersResult{Module: s.summary(id).Name, Callers: []spawnerRow{}, Possible: []PossibleCall{}}, ofFlags("subprocess-call-strings")
	for module, wiring := range s.allWirings() {
		for _, spawn := range wiring.Spawns {
			switch target := spawn.Target.Module; {
			case spawn.Kind == facts.LoadsFile, target >= 0 && target != id && s.summary(target).Name != result.Module+".__main__":
			case spawn.Unsure:
				result.Possible = append(result.Possible, s.possibleSpawn(module, spawn))
			default:
				result.Callers = append(result.Callers, spawnerRow{s.summary(module).Name, s.spawnSite(module, spawn)})
			}
		}
	}
	slices.SortStableFunc(result.Callers, func(a, b spawnerRow) int { return cmp.Or(cmp.Compare(a.Caller, b.Caller), a.Line-b.Line) })
	c.possible, c.possibleKey, c.unparsed = len(result.Possible), "possible_callers", s.unparsed(nil, mentioning("subprocess", "executable", "system", "runpy"))
	result.Count, result.covered = len(result.Callers), s.cover(c)
	return result, nil
}

func (r *spawnedResult) Rows() render.Rows { return rowsOf(r.Calls).Under("calls") }

func (r *spawnedResult) Text(t *render.Text) {
	for _, row := range r.Calls {
		t.Site(row.File, row.Line, row.TargetModule)
	}
	writeUnsure(t, r.Possible, Unsure{PossibleCount: len(r.Possible)})
}

func (r *spawnersResult) Rows() render.Rows { return rowsOf(r.Callers).Under("callers") }

func (r *spawnersResult) Text(t *render.Text) {
	for _, row := range r.Callers {
		t.Site(row.File, row.Line, row.Text)
	}
	writeUnsure(t, r.Possible, Unsure{PossibleCount: len(r.Possible)})
}
