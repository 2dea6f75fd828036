package scan

import (
	"maps"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// testHelpersOf returns the symbols of a file that may decide which fixtures a test gets, by position.
func testHelpersOf(file *facts.File, said *facts.Pytest, lookups map[int][]string, isTestCode bool) (helpers []index.TestHelper) {
	byPosition := map[int]*index.TestHelper{}
	at := func(position int) *index.TestHelper {
		if byPosition[position] == nil {
			byPosition[position] = &index.TestHelper{Position: position}
		}
		return byPosition[position]
	}
	for position, names := range lookups {
		at(position).Lookups = names
	}
	for _, added := range said.Added {
		helper := at(file.SymbolAt(added.Line))
		helper.Lookups = append(helper.Lookups, added.Name)
	}
	for _, line := range said.Registers {
		at(file.SymbolAt(line)).Registers = true
	}
	for _, made := range said.Made {
		if position := file.SymbolAt(made.Line); position != facts.NoSymbol {
			isSelf := slices.ContainsFunc(file.Symbols, func(s facts.Symbol) bool {
				return s.DecoratorLine > 0 && s.DecoratorLine <= made.Line && made.Line < s.StartLine
			})
			isSelf = isSelf || file.Symbols[position].Type == facts.Variable
			at(position).Makes = append(at(position).Makes, index.MadeFixture{Name: made.Name, Autouse: made.Autouse, IsSelf: isSelf})
		}
	}
	code := &file.Code
	innerFunctions(code, isTestCode || said.Made != nil, func(owner int32, f *facts.FunctionDef) {
		for _, param := range code.Params[f.Params.Start:f.Params.End] {
			if name := code.Words[param.Word]; param.Flags&(facts.NoFixture|facts.PositionalOnly) == 0 && name != "self" {
				at(int(owner)).Inner = append(at(int(owner)).Inner, name)
			}
		}
	})
	for _, position := range slices.Sorted(maps.Keys(byPosition)) {
		helper := byPosition[position]
		helper.Lookups, helper.Inner = lists.SortedSet(helper.Lookups), lists.SortedSet(helper.Inner)
		helpers = append(helpers, *helper)
	}
	return helpers
}

// innerFunctions visits the functions without a symbol that may become tests, each with the symbol that it is written in.
// Outside test code those are only what a function returns. The functions inside a test are left out.
func innerFunctions(code *facts.Code, isTestCode bool, visit func(owner int32, f *facts.FunctionDef)) {
	if !slices.ContainsFunc(code.Functions, func(f facts.FunctionDef) bool { return f.Symbol == facts.NoSymbol }) {
		return
	}
	const mostSteps = 32
	var budget int
	var search func(owner int32, value facts.ID)
	search = func(owner int32, value facts.ID) {
		if budget--; budget < 0 || value == facts.Nothing {
			return
		}
		switch e := code.Exprs[value]; e.Op {
		case facts.OpFunction:
			if f := &code.Functions[e.A]; f.Symbol == facts.NoSymbol && (isTestCode || f.Word != 0) {
				visit(owner, f)
				search(owner, f.Returns)
			}
		case facts.OpEither, facts.OpPhi, facts.OpCall, facts.OpCell, facts.OpVariable:
			first, second := e.Operands()
			search(owner, first)
			search(owner, second)
		}
	}
	isTest := map[int32]bool{}
	for _, f := range code.Functions {
		if f.Symbol != facts.NoSymbol && frameworks.IsTestFunction(code.Words[f.Word]) {
			isTest[f.Symbol] = true
		} else if budget = mostSteps; f.Symbol != facts.NoSymbol {
			search(f.Symbol, f.Returns)
		}
	}
	if !isTestCode {
		return
	}
	for i, run := range code.Runs {
		for _, use := range usesOfRun(code, i) {
			if budget = mostSteps; use.Role() == facts.Defines && !isTest[run.Symbol] {
				search(run.Symbol, use.Expr)
			}
		}
	}
}
