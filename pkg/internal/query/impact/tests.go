package impact

import (
	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func TestImpact() *command.Command {
	return &command.Command{
		Name: "test-impact", Alias: "tests", Operands: "TARGET...", Summary: "List the tests that a change to a function, class, variable or module may affect",
		Details: "It follows possible uses too. Several targets give the tests of all of them. pytest_cmd is empty if there is none to run.",
		Example: "rounded --details", Result: new(testImpactResult), Rows: []any{testFile{}, selectedTest{}}, New: command.With[testImpactOptions],
	}
}

type testImpactOptions struct {
	selectionOptions
}

func (o *testImpactOptions) Bind(f command.Flags) {
	o.bind(f)
}

type testImpactResult struct {
	command.Versioned
	view.Subject
	Targets []string `json:"targets,omitempty"` // if there are several
	TestSelection
	ConstructorsMerged bool `json:"constructor_callers_merged,omitempty"`
	view.Assessment
}

func (o *testImpactOptions) Run(v *view.View, operands []string) (command.Result, error) {
	result, change, c := new(testImpactResult), testselect.Change{NoMocks: o.noMocks}, fromTests("test-impact")
	for i, target := range operands {
		id, subject, isModule, err := v.ResolveSymbolOrModule(target)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			result.Subject, result.ConstructorsMerged = subject, v.IsConstructor(id)
		}
		if len(operands) > 1 {
			result.Targets = append(result.Targets, subject.QName)
		}
		if id.Position == index.ModuleCode {
			change.Scripts = append(change.Scripts, id.Module)
		}
		if id.Position == index.ModuleCode && !isModule {
			change.Symbols = append(change.Symbols, id)
		} else {
			change.Symbols = append(change.Symbols, v.Within(id)...)
		}
	}
	report, err := analysis.Coverage(v)
	if err != nil {
		return nil, err
	}
	result.TestSelection = summarizeTests(v, selectTests(v, change, report, o.details), o.details, &c)
	v.CheckUnseenChains(&c, change.Symbols)
	result.Assessment = v.Assess(c)
	return result, nil
}

func (r *testImpactResult) Rows() render.Rows {
	if r.Tests != nil {
		return command.RowsOf(r.Tests).Under("tests")
	}
	return command.RowsOf(r.files[:len(r.TestFiles)]).Under("test_files", "test_modules")
}

func (r *testImpactResult) Text(t *render.Text) { r.write(t) }
