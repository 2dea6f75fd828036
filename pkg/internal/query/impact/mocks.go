package impact

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func MockRdeps() *command.Command {
	return &command.Command{
		Name: "mock-rdeps", Operands: "TARGET", Summary: "List the lines that replace a symbol, or anything of a module, with a mock",
		Details: "A patch counts for the definition, whichever module's name for it is patched. A module also gives the patches of the names that it imports. " +
			"TARGET may be a third-party name, such as time.sleep.",
		Example: "shop.money", Result: new(mocksResult), New: command.WithoutFlags(runMockRdeps),
	}
}

type mocksResult struct {
	command.Versioned
	Module   string    `json:"module"`
	Symbol   string    `json:"symbol,omitempty"`
	Callers  []mockRow `json:"callers"`
	Count    int       `json:"count"`
	Possible []mockRow `json:"possible_callers"`
	view.Assessment
}

type mockRow struct {
	Target string          `json:"target,omitempty"` // where the question is about a module
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Form   facts.PatchForm `json:"form"`
	Text   string          `json:"text"`
}

// patchTest says under which name a patch belongs in an answer, and whether it may belong there without one.
type patchTest func(patch *index.Patch) (targets []string, possible bool)

func runMockRdeps(v *view.View, operands []string) (command.Result, error) {
	result, c := &mocksResult{Callers: []mockRow{}, Possible: []mockRow{}}, view.FromSyntax("mock-patch-strings")
	belongs, err := patchesOf(v, operands[0], result)
	if err != nil {
		return nil, err
	}
	for module, runtime := range v.Runtimes() {
		for i, patch := range runtime.Patches {
			targets, possible := belongs(&runtime.Patches[i])
			row := func(target string) mockRow {
				return mockRow{target, v.Path(module), patch.Line, patch.Form, v.LineText(module, patch.Line)}
			}
			for _, target := range targets {
				result.Callers = append(result.Callers, row(target))
			}
			if possible && targets == nil {
				result.Possible = append(result.Possible, row(""))
			}
		}
	}
	for _, rows := range []*[]mockRow{&result.Callers, &result.Possible} {
		slices.SortStableFunc(*rows, func(a, b mockRow) int {
			return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		*rows = slices.Compact(*rows)
	}
	c.PossibleCount, c.PossibleKey, c.Unparsed = len(result.Possible), "possible_callers", v.Unparsed(nil, view.Mentioning("patch", "setattr", "delattr", "spy"))
	v.CheckUnseenUsersWith(&c, "patch", "setattr", "delattr", "spy")
	result.Count, result.Assessment = len(result.Callers), v.Assess(c)
	return result, nil
}

// patchesOf resolves a target, names it in the result, and returns the test for its patches.
func patchesOf(v *view.View, target string, result *mocksResult) (patchTest, error) {
	id, _, isModule, err := v.ResolveSymbolOrModule(target)
	if err != nil {
		return patchesOfOutside(v, target, result, err)
	}
	if result.Module = v.Summary(id.Module).Name; !isModule {
		result.Symbol = v.QualifiedName(id)
		return func(patch *index.Patch) ([]string, bool) {
			if slices.Contains(patch.Targets, id) {
				return []string{""}, false
			}
			return nil, patch.Unsure && patch.Name == pyname.Last(result.Symbol) || patch.Name == ""
		}, nil
	}
	return func(patch *index.Patch) (targets []string, possible bool) {
		for _, patched := range patch.Targets {
			if patched.Module == id.Module || patch.Holder == id.Module {
				targets = append(targets, v.QName(patched))
			}
		}
		if targets == nil && patch.Holder == id.Module {
			targets = []string{result.Module + "::" + patch.Name}
		}
		return targets, patch.Name == "" || patch.Unsure && slices.ContainsFunc(v.QualifiedNames(id.Module), func(name string) bool {
			return pyname.EndsIn(strings.TrimPrefix(name, index.VariableMark), patch.Name)
		})
	}, nil
}

// patchesOfOutside is patchesOf for a name of another distribution. rejection stands if the project neither imports nor patches it.
func patchesOfOutside(v *view.View, target string, result *mocksResult, rejection error) (patchTest, error) {
	name := strings.Replace(target, "::", ".", 1)
	key, _ := v.Key(name)
	isModule := key.ID >= 0
	belongs := func(patch *index.Patch) (targets []string, _ bool) {
		for _, outside := range patch.Outside {
			if isModule && strings.HasPrefix(outside+".", name+".") {
				targets = append(targets, view.OutsideTarget(outside))
			} else if outside == name {
				targets = append(targets, "")
			}
		}
		return targets, patch.Name == ""
	}
	if result.Module = name; !isModule {
		result.Module, result.Symbol, _ = strings.Cut(view.OutsideTarget(name), "::")
	}
	uses, _ := v.OutsideSites(name)
	isKnown := isModule || uses != nil || slices.ContainsFunc(v.Runtimes(), func(runtime index.ModuleRuntime) bool {
		return slices.ContainsFunc(runtime.Patches, func(patch index.Patch) bool { return slices.Contains(patch.Outside, name) })
	})
	if !isKnown || view.AsFailure(rejection).Code() != process.NotIndexed {
		return nil, rejection
	}
	return belongs, nil
}

func (r *mocksResult) Rows() render.Rows { return command.RowsOf(r.Callers).Under("callers") }

func (r *mocksResult) Text(t *render.Text) {
	t.IfNone(len(r.Callers), "no mocks")
	for i, row := range slices.Concat(r.Callers, r.Possible) {
		if i == len(r.Callers) {
			t.Heading("possible:")
		}
		t.Site(row.File, row.Line, row.Text)
	}
}
