package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace"
)

// ofNames is the certainty of every answer about calls and imports outside Python.
func ofNames() certainty {
	return certainty{
		method: "by-name", notCovered: []string{"types", "values-passed-on", "macros", "build-settings"},
		others: []Remedy{{"by_name", "outside Python, answers go by name and import scope, without types; search confirms them"}},
	}
}

// otherSymbolInstead looks in the other languages for a target that Python does not have. If they lack it too, it returns missing.
func (s *Session) otherSymbolInstead(target string, missing error) (index.SymbolID, error) {
	if AsFailure(missing).code != process.NotIndexed {
		return index.SymbolID{}, missing
	}
	if err := s.openOthers(); err != nil {
		return index.SymbolID{}, err
	}
	// Rust's impl blocks repeat the name of their type.
	ids := slices.DeleteFunc(s.otherSymbols(target), func(id index.SymbolID) bool { return s.others.symbol(id).Type == "impl" })
	if len(ids) > 1 && s.others.callable(ids[1]) == ids[0] { // a class, before the constructors that have its name
		ids = slices.DeleteFunc(ids, func(id index.SymbolID) bool { return s.others.callable(id) != id })
	}
	if len(ids) > 0 {
		// Of overloads, the longest is likeliest to be the one with the code.
		length := func(id index.SymbolID) int { return s.others.symbol(id).EndLine - s.others.symbol(id).StartLine }
		return slices.MaxFunc(ids, func(a, b index.SymbolID) int { return length(a) - length(b) }), s.onlyOne(target, ids)
	}
	given := parseFileTarget(target)
	if id := s.otherNamed(given.path); id >= 0 {
		file := &s.others.record(id).File
		return index.SymbolID{}, cmp.Or(unread(file), notInFile(target, given.name, file))
	}
	failure := AsFailure(missing)
	if _, info := s.findPath(given.path); info == nil && failure.Detail == "" && workspace.Language(given.path) != "" {
		failure.Detail = "there is no such file"
	}
	if len(failure.Suggestions) == 0 {
		namesakes := sortedSet(s.qnames(s.otherSymbols(pyname.Last(dotted(target)))))
		failure.Suggestions = namesakes[:min(len(namesakes), mostSuggestions)]
	}
	return index.SymbolID{}, failure
}

// orByName answers a question about a symbol of another language with a function of its own.
func orByName(python func(*Session, *Request) (Result, error), byName func(*Session, *Request, index.SymbolID, asked) Result) func(*Session, *Request) (Result, error) {
	return func(s *Session, r *Request) (Result, error) {
		result, err := python(s, r)
		if err == nil {
			return result, nil
		}
		id, err := s.otherSymbolInstead(r.Operands[0], err)
		if err != nil {
			return nil, err
		}
		return byName(s, r, id, s.question(id, r.Operands[0])), nil
	}
}

// namedCallers returns a symbol's callers, and adds the calls that may reach it to possible.
func (s *Session) namedCallers(id index.SymbolID, r *Request, possible *[]namedCall) (callers []caller) {
	id = s.others.callable(id)
	positions, qualified := map[string]int{}, s.qualifiedName(id)
	for _, call := range s.others.callsNamed(s.others.symbol(id).Name) {
		targets, resolution, isOpen := s.others.resolve(call)
		isResolved := slices.ContainsFunc(targets, func(target index.SymbolID) bool {
			return target.Module == id.Module && s.qualifiedName(target) == qualified
		})
		// A call of a method of the same name may be dispatched to this one.
		isPossible := (isOpen || resolution == "self") && s.others.mayMean(call, id) && (isOpen || s.others.language(call.file) != "go")
		file := s.summary(call.file)
		switch name := s.qname(call.caller()); {
		case !isResolved && !isPossible || !r.keeps(file) || s.source(call.file).lines == nil:
		case !isResolved:
			*possible = append(*possible, call)
		case positions[name] == 0:
			callers = append(callers, caller{Caller: name, Module: file.Name, Path: file.Path, Lines: []int{call.Line}, Resolution: resolution, id: call.caller()})
			positions[name] = len(callers)
		default:
			callers[positions[name]-1].Lines = sortedSet(append(callers[positions[name]-1].Lines, call.Line))
		}
	}
	slices.SortFunc(callers, func(a, b caller) int { return cmp.Compare(a.Caller, b.Caller) })
	return orEmpty(callers)
}

// listPossible gives one row for each line, up to --limit.
func (s *Session) listPossible(calls []namedCall, r *Request, c *certainty) (rows []PossibleCall, _ Unsure) {
	slices.SortStableFunc(calls, func(a, b namedCall) int { return cmp.Or(a.file-b.file, a.Line-b.Line) })
	calls = slices.CompactFunc(calls, func(a, b namedCall) bool { return a.file == b.file && a.Line == b.Line })
	for _, call := range capped(calls, r.limit, c) {
		rows = append(rows, PossibleCall{Caller: s.qname(call.caller()), Path: s.summary(call.file).Path, Line: call.Line, Text: s.code(call.file, call.Line)})
	}
	return orEmpty(rows), Unsure{PossibleCount: len(calls), Escapes: []Escape{}}
}

func callersByName(s *Session, r *Request, id index.SymbolID, question asked) Result {
	var possible []namedCall
	c := ofNames()
	result := &callersResult{asked: question, ResolvedQName: question.QName, CalledBy: s.namedCallers(id, r, &possible), session: s}
	result.Count, result.UniqueCallerCount = len(result.CalledBy), len(result.CalledBy)
	result.Possible, result.Unsure = s.listPossible(possible, r, &c)
	result.covered = s.cover(c)
	return result
}

func blastByName(s *Session, r *Request, id index.SymbolID, question asked) Result {
	var possible []namedCall
	result, c := &blastResult{asked: question, BlastRadius: []blastRow{}}, ofNames()
	depths := map[string]int{question.QName: 0}
	for queue := []index.SymbolID{id}; len(queue) > 0; queue = queue[1:] {
		via := s.qname(queue[0])
		if queue[0].Position == index.ModuleCode || !r.goesBeyond(depths[via]) {
			continue
		}
		for _, row := range s.namedCallers(queue[0], r, &possible) {
			if _, seen := depths[row.Caller]; !seen {
				depths[row.Caller], queue = depths[via]+1, append(queue, row.id)
				result.BlastRadius = append(result.BlastRadius, blastRow{row.Caller, depths[via] + 1, row.Module, row.Path, row.Lines[0], via})
			}
		}
	}
	slices.SortFunc(result.BlastRadius, byDepth)
	possible = slices.DeleteFunc(possible, func(call namedCall) bool { return depths[s.qname(call.caller())] > 0 })
	result.Possible, result.Unsure = s.listPossible(possible, r, &c)
	result.TotalCallers, result.covered = len(result.BlastRadius), s.cover(c)
	return result
}

// namedCallees returns the project's symbols that a symbol calls, and the calls that could not be placed.
func (s *Session) namedCallees(id index.SymbolID) (calls []callee, open []namedCall) {
	if s.source(id.Module).lines == nil {
		return nil, nil
	}
	defined := map[string]bool{}
	for file, summary := range s.others.files {
		for _, name := range s.others.symbolNames(file) {
			defined[name] = defined[name] || family(summary.Language) == family(s.others.language(id.Module))
		}
	}
	symbol := s.others.symbol(id)
	for _, written := range s.others.record(id.Module).Calls {
		call := namedCall{written, id.Module}
		if owner := s.qualifiedName(call.caller()); owner != symbol.QualifiedName && !strings.HasPrefix(owner, symbol.QualifiedName+".") {
			continue
		}
		targets, resolution, isOpen := s.others.resolve(call)
		for _, target := range targets {
			calls = append(calls, callee{Target: s.qname(target), Resolution: resolution, Line: call.Line, id: &target})
		}
		if isOpen && defined[call.Name] {
			open = append(open, call)
		}
	}
	return slices.CompactFunc(calls, func(a, b callee) bool { return a.Target == b.Target && a.Line == b.Line }), open
}

func calleesByName(s *Session, r *Request, id index.SymbolID, question asked) Result {
	calls, open := s.namedCallees(id)
	result, c := &calleesResult{asked: question, Calls: orEmpty(calls), Count: len(calls), session: s, module: id.Module}, ofNames()
	possible, unsure := s.listPossible(open, r, &c)
	result.Possible, result.PossibleCount, result.covered = possible, unsure.PossibleCount, s.cover(c)
	return result
}

func contextByName(s *Session, r *Request, id index.SymbolID, question asked) Result {
	symbol, c := s.others.symbol(id), ofNames()
	result := &contextResult{asked: question, Omitted: map[string]int{}, contextRow: contextRow{Path: s.summary(id.Module).Path}}
	if lines := s.source(id.Module).lines; lines != nil {
		result.StartLine, result.EndLine, result.Source = symbol.First(), symbol.EndLine, lines.Slice(symbol.First(), symbol.EndLine)
	}
	calls, _ := s.namedCallees(id)
	for _, call := range calls {
		target := s.others.symbol(*call.id)
		if row := (signature{call.Target, s.summary(call.id.Module).Path, target.StartLine, target.Signature}); s.source(call.id.Module).lines != nil && !slices.Contains(result.Callees, row) {
			result.Callees = append(result.Callees, row)
		}
	}
	var possible []namedCall
	for _, row := range s.namedCallers(id, r, &possible) {
		if s.summary(row.id.Module).Entity == "test" {
			result.Tests = append(result.Tests, nearTest{row.Caller, row.Lines[0], 1})
		} else {
			result.Callers = append(result.Callers, contextSite{row.Caller, row.Path, row.Lines[0], s.code(row.id.Module, row.Lines[0])})
		}
	}
	result.Possible, result.Unsure = s.listPossible(possible, r, &c)
	result.fit(r.budget, &c)
	result.covered = s.cover(c)
	return result
}
