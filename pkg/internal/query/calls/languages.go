package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"
)

// namedCallers returns a symbol's callers, and adds the calls that may reach it to possible.
func namedCallers(v *view.View, id index.SymbolID, filter view.Filter, possible *[]view.NamedCall) (callers []caller) {
	id = v.Languages.Callable(id)
	positions, qualified := map[string]int{}, v.QualifiedName(id)
	for _, call := range v.Languages.CallsNamed(v.Languages.Symbol(id).Name) {
		targets, resolution, isOpen := v.Languages.Resolve(call)
		isResolved := slices.ContainsFunc(targets, func(target index.SymbolID) bool {
			return target.Module == id.Module && v.QualifiedName(target) == qualified
		})
		// A call of a method of the same name may be dispatched to this one.
		isPossible := (isOpen || resolution == "self") && v.Languages.MayMean(call, id) && (isOpen || v.Languages.Language(call.File) != "go")
		file := v.Summary(call.File)
		switch name := v.QName(call.Caller()); {
		case !isResolved && !isPossible || !filter.Keeps(file) || v.File(call.File).Lines == nil:
		case !isResolved:
			*possible = append(*possible, call)
		case positions[name] == 0:
			callers = append(callers, caller{Caller: name, Module: file.Name, Path: file.Path, Lines: []int{call.Line}, Resolution: resolution, id: call.Caller()})
			positions[name] = len(callers)
		default:
			callers[positions[name]-1].Lines = lists.SortedSet(append(callers[positions[name]-1].Lines, call.Line))
		}
	}
	slices.SortFunc(callers, func(a, b caller) int { return cmp.Compare(a.Caller, b.Caller) })
	return lists.OrEmpty(callers)
}

// listPossible gives one row for each line, up to --limit.
func listPossible(v *view.View, calls []view.NamedCall, listing view.Listing, c *view.Completeness) (rows []view.PossibleCall, _ view.Unresolved) {
	slices.SortStableFunc(calls, func(a, b view.NamedCall) int { return cmp.Or(a.File-b.File, a.Line-b.Line) })
	calls = slices.CompactFunc(calls, func(a, b view.NamedCall) bool { return a.File == b.File && a.Line == b.Line })
	for _, call := range view.Truncate(calls, listing.Limit, c) {
		rows = append(rows, view.PossibleCall{Caller: v.QName(call.Caller()), Path: v.Path(call.File), Line: call.Line, Text: v.LineText(call.File, call.Line)})
	}
	return lists.OrEmpty(rows), view.Unresolved{PossibleCount: len(calls), Escapes: []view.Escape{}}
}

func (o *callersOptions) byName(v *view.View, id index.SymbolID, subject view.Subject) command.Result {
	var possible []view.NamedCall
	c := view.FromNames()
	result := &callersResult{Subject: subject, ResolvedQName: subject.QName, CalledBy: namedCallers(v, id, o.Filter, &possible), view: v}
	result.Count, result.UniqueCallerCount = len(result.CalledBy), len(result.CalledBy)
	result.Possible, result.Unresolved = listPossible(v, possible, o.Listing, &c)
	result.Assessment = v.Assess(c)
	return result
}

func (o *blastOptions) byName(v *view.View, id index.SymbolID, subject view.Subject) command.Result {
	var possible []view.NamedCall
	result, c := &blastResult{Subject: subject, BlastRadius: []blastRow{}}, view.FromNames()
	depths := map[string]int{subject.QName: 0}
	for queue := []index.SymbolID{id}; len(queue) > 0; queue = queue[1:] {
		via := v.QName(queue[0])
		if queue[0].Position == index.ModuleCode || !o.depth.GoesBeyond(depths[via]) {
			continue
		}
		for _, row := range namedCallers(v, queue[0], o.Filter, &possible) {
			if _, seen := depths[row.Caller]; !seen {
				depths[row.Caller], queue = depths[via]+1, append(queue, row.id)
				result.BlastRadius = append(result.BlastRadius, blastRow{row.Caller, depths[via] + 1, row.Module, row.Path, row.Lines[0], via})
			}
		}
	}
	slices.SortFunc(result.BlastRadius, byDepth)
	possible = slices.DeleteFunc(possible, func(call view.NamedCall) bool { return depths[v.QName(call.Caller())] > 0 })
	result.Possible, result.Unresolved = listPossible(v, possible, o.Listing, &c)
	result.TotalCallers, result.Assessment = len(result.BlastRadius), v.Assess(c)
	return result
}

// namedCallees returns the project's symbols that a symbol calls, and the calls that could not be placed.
func namedCallees(v *view.View, id index.SymbolID) (calls []callee, open []view.NamedCall) {
	if v.File(id.Module).Lines == nil {
		return nil, nil
	}
	defined := map[string]bool{}
	for file, summary := range v.Languages.Files {
		for _, name := range v.Languages.SymbolNames(file) {
			defined[name] = defined[name] || view.LanguageFamily(summary.Language) == view.LanguageFamily(v.Languages.Language(id.Module))
		}
	}
	symbol := v.Languages.Symbol(id)
	for _, written := range v.Languages.Record(id.Module).Calls {
		call := view.NamedCall{Call: written, File: id.Module}
		if owner := v.QualifiedName(call.Caller()); owner != symbol.QualifiedName && !strings.HasPrefix(owner, symbol.QualifiedName+".") {
			continue
		}
		targets, resolution, isOpen := v.Languages.Resolve(call)
		for _, target := range targets {
			calls = append(calls, callee{Target: v.QName(target), Resolution: resolution, Line: call.Line, id: &target})
		}
		if isOpen && defined[call.Name] {
			open = append(open, call)
		}
	}
	return slices.CompactFunc(calls, func(a, b callee) bool { return a.Target == b.Target && a.Line == b.Line }), open
}

func (o *calleesOptions) byName(v *view.View, id index.SymbolID, subject view.Subject) command.Result {
	calls, open := namedCallees(v, id)
	result, c := &calleesResult{Subject: subject, Calls: lists.OrEmpty(calls), Count: len(calls), view: v, module: id.Module}, view.FromNames()
	possible, unsure := listPossible(v, open, o.Listing, &c)
	result.Possible, result.PossibleCount, result.Assessment = possible, unsure.PossibleCount, v.Assess(c)
	return result
}

func (o *contextOptions) byName(v *view.View, id index.SymbolID, subject view.Subject) command.Result {
	symbol, c := v.Languages.Symbol(id), view.FromNames()
	result := &contextResult{Subject: subject, Omitted: map[string]int{}, view: v, contextRow: contextRow{Path: v.Path(id.Module)}}
	if lines := v.File(id.Module).Lines; lines != nil {
		result.StartLine, result.EndLine, result.Source = symbol.First(), symbol.EndLine, lines.Slice(symbol.First(), symbol.EndLine)
	}
	calls, _ := namedCallees(v, id)
	for _, call := range calls {
		target := v.Languages.Symbol(*call.id)
		if row := (signature{call.Target, v.Path(call.id.Module), target.StartLine, target.Signature}); v.File(call.id.Module).Lines != nil && !slices.Contains(result.Callees, row) {
			result.Callees = append(result.Callees, row)
		}
	}
	var possible []view.NamedCall
	for _, row := range namedCallers(v, id, o.Filter, &possible) {
		if v.Summary(row.id.Module).Entity == "test" {
			result.Tests = append(result.Tests, nearTest{row.Caller, row.Lines[0], 1})
		} else {
			result.addCaller(row)
		}
	}
	result.Possible, result.Unresolved = listPossible(v, possible, o.Listing, &c)
	o.fit(result, &c)
	result.Assessment = v.Assess(c)
	return result
}
