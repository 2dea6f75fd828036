package impact

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func SubprocessDeps() *command.Command {
	return &command.Command{
		Name: "subprocess-deps", Operands: "MODULE", Summary: "List the project's modules that a module runs in a subprocess",
		Details: "It reads python -m, python -c, script paths and console scripts. possible_calls lists the lines that run Python on something computed.",
		Example: "tests/test_cart.py", Result: new(spawnedResult), New: command.WithoutFlags(runSubprocessDeps),
	}
}

func SubprocessRdeps() *command.Command {
	return &command.Command{
		Name: "subprocess-rdeps", Operands: "MODULE", Summary: "List the lines that run a module in a subprocess",
		Details: "A package also gives those that run its __main__.",
		Example: "shop.cli", Result: new(spawnersResult), New: command.WithoutFlags(runSubprocessRdeps),
	}
}

type spawnedResult struct {
	command.Versioned
	Module   string              `json:"module"`
	Calls    []spawnedRow        `json:"calls"`
	Count    int                 `json:"count"`
	Possible []view.PossibleCall `json:"possible_calls"`
	view.Assessment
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
	command.Versioned
	Module   string              `json:"module"`
	Callers  []spawnerRow        `json:"callers"`
	Count    int                 `json:"count"`
	Possible []view.PossibleCall `json:"possible_callers"`
	view.Assessment
}

type spawnerRow struct {
	Caller string `json:"caller"` // a module
	spawnSite
}

func newSpawnSite(v *view.View, module int, spawn index.Spawn) spawnSite {
	return spawnSite{v.Path(module), spawn.Line, spawn.Kind, v.LineText(module, spawn.Line)}
}

func possibleSpawn(v *view.View, module int, spawn index.Spawn) view.PossibleCall {
	site := view.PossibleCall{Caller: v.QName(index.SymbolID{Module: module, Position: spawn.Owner}), Path: v.Path(module), Line: spawn.Line, Text: v.LineText(module, spawn.Line)}
	if spawn.Target.Module >= 0 {
		site.Target = v.Summary(spawn.Target.Module).Name
	}
	return site
}

func runSubprocessDeps(v *view.View, operands []string) (command.Result, error) {
	id, err := v.ModuleTarget(operands[0], false)
	if err != nil {
		return nil, err
	}
	result, c := &spawnedResult{Module: v.Summary(id).Name, Calls: []spawnedRow{}, Possible: []view.PossibleCall{}}, view.FromSyntax("subprocess-call-strings")
	for _, spawn := range index.Get(v.Index, index.Runtimes, id).Spawns {
		switch {
		case spawn.Kind == facts.LoadsFile:
		case spawn.Unsure:
			result.Possible = append(result.Possible, possibleSpawn(v, id, spawn))
		default:
			result.Calls = append(result.Calls, spawnedRow{v.Summary(spawn.Target.Module).Name, newSpawnSite(v, id, spawn)})
		}
	}
	v.CheckOwnFile(id, &c)
	c.PossibleCount, c.PossibleKey = len(result.Possible), "possible_calls"
	result.Count, result.Assessment = len(result.Calls), v.Assess(c)
	return result, nil
}

func runSubprocessRdeps(v *view.View, operands []string) (command.Result, error) {
	id, err := v.ModuleTarget(operands[0], false)
	if err != nil {
		return nil, err
	}
	result, c := &spawnersResult{Module: v.Summary(id).Name, Callers: []spawnerRow{}, Possible: []view.PossibleCall{}}, view.FromSyntax("subprocess-call-strings")
	for module, runtime := range v.Runtimes() {
		for _, spawn := range runtime.Spawns {
			switch target := spawn.Target.Module; {
			case spawn.Kind == facts.LoadsFile, target >= 0 && target != id && v.Summary(target).Name != result.Module+".__main__":
			case spawn.Unsure:
				result.Possible = append(result.Possible, possibleSpawn(v, module, spawn))
			default:
				result.Callers = append(result.Callers, spawnerRow{v.Summary(module).Name, newSpawnSite(v, module, spawn)})
			}
		}
	}
	slices.SortStableFunc(result.Callers, func(a, b spawnerRow) int { return cmp.Or(cmp.Compare(a.Caller, b.Caller), a.Line-b.Line) })
	c.PossibleCount, c.PossibleKey, c.Unparsed = len(result.Possible), "possible_callers", v.Unparsed(nil, view.Mentioning("subprocess", "executable", "system", "runpy"))
	v.CheckUnseenUsersWith(&c, "subprocess", "executable", "system", "runpy")
	result.Count, result.Assessment = len(result.Callers), v.Assess(c)
	return result, nil
}

func (r *spawnedResult) Rows() render.Rows { return command.RowsOf(r.Calls).Under("calls") }

func (r *spawnedResult) Text(t *render.Text) {
	t.IfNone(len(r.Calls), "it is not seen to run a module")
	for _, row := range r.Calls {
		t.Site(row.File, row.Line, row.TargetModule)
	}
	command.WriteUnresolved(t, r.Possible, view.Unresolved{PossibleCount: len(r.Possible)})
}

func (r *spawnersResult) Rows() render.Rows { return command.RowsOf(r.Callers).Under("callers") }

func (r *spawnersResult) Text(t *render.Text) {
	t.IfNone(len(r.Callers), "nothing is seen to run it")
	for _, row := range r.Callers {
		t.Site(row.File, row.Line, row.Text)
	}
	command.WriteUnresolved(t, r.Possible, view.Unresolved{PossibleCount: len(r.Possible)})
}
