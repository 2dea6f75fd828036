package query

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/tool"
	"codemap/pkg/internal/workspace"
)

func (s *Session) key(text string) (index.Key, bool) {
	position := index.Seek(s.index, index.Keys, func(key index.Key) bool { return key.Key >= text })
	if position < index.Count(s.index, index.Keys) {
		if key := index.Get(s.index, index.Keys, position); key.Key == text {
			return key, true
		}
	}
	return index.Key{ID: -1}, false
}

// moduleAtPath returns the module at a path from the working folder or from the root, or -1.
func (s *Session) moduleAtPath(given string) int {
	var candidates []string
	if relative, inside := s.tree.Rel(given); inside {
		candidates = append(candidates, relative)
	}
	for _, base := range append(candidates, path.Clean(filepath.ToSlash(given))) {
		for _, file := range []string{base, path.Join(base, "__init__.py"), path.Join(base, "__init__.pyi")} {
			if key, _ := s.key(file); s.isModule(key.ID) && s.summary(key.ID).Path == file {
				return key.ID
			}
		}
	}
	return -1
}

// findModule returns the modules that a name or path may mean: one, unless it is an
// ambiguous alias. With outside set, a name that is only imported will do.
func (s *Session) findModule(text string, outside bool) []int {
	if workspace.IsPython(text) || text == "." || strings.Contains(filepath.ToSlash(text), "/") {
		if id := s.moduleAtPath(text); id >= 0 {
			return []int{id}
		}
	}
	key, found := s.key(text)
	if normal := norm.NFKC.String(text); !found && normal != text {
		key, _ = s.key(normal)
	}
	if s.isModule(key.ID) || outside && key.ID >= 0 {
		return []int{key.ID}
	}
	return key.Aliased
}

// moduleTarget resolves the target of a question about a module. "module::symbol" and "path:line" mean their module.
func (s *Session) moduleTarget(target string, outside bool) (int, error) {
	ids := s.findModule(target, outside)
	if file, _, hasLine := cutLine(target); ids == nil && hasLine {
		ids = s.findModule(file, false)
	} else if ids == nil && strings.Contains(target, "::") {
		found, err := s.symbolTarget(target)
		return found.module, err
	}
	switch len(ids) {
	case 0:
		return -1, s.moduleNotIndexed(target, target)
	case 1:
		return ids[0], nil
	}
	return -1, ambiguous(target, s.namesOf(ids))
}

func (s *Session) namesOf(ids []int) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = s.summary(id).Name
	}
	return names
}

func cutLine(target string) (file string, line int, ok bool) {
	colon := strings.LastIndexByte(target, ':')
	line, err := strconv.Atoi(target[colon+1:])
	if colon <= 0 || err != nil || !workspace.IsPython(target[:colon]) {
		return "", 0, false
	}
	return target[:colon], line, true
}

func ambiguous(target string, candidates []string) *Failure {
	failure := NewFailure(tool.Failed, "ambiguous target", "")
	failure.Candidates, failure.CandidateCount = candidates[:min(len(candidates), longestList)], len(candidates)
	failure.RejectedTarget = &target
	return failure
}

// notIndexed rejects a target, and says so if the index is not the last word on it.
func (s *Session) notIndexed(message, target string, suggestions []string, unparsed []RelevantFile) *Failure {
	failure := NewFailure(tool.NotIndexed, message, "")
	failure.RejectedTarget, failure.Suggestions = &target, orEmpty(suggestions)
	if block := s.cover(certainty{unparsed: unparsed}).Index; !block.QueryComplete {
		failure.Index = block
	}
	return failure
}

func (s *Session) moduleNotIndexed(target, module string) *Failure {
	var names []string
	for _, summary := range s.allSummaries() {
		if workspace.IsPython(module) {
			names = append(names, summary.Path)
		} else {
			names = append(names, summary.Name)
		}
	}
	failure := s.notIndexed("module not indexed", target, suggest(module, names), nil)
	failure.Module = module
	if key, _ := s.key(module); key.ID >= 0 {
		failure.Detail = "the project imports it, but has no file for it; rdeps lists its importers"
	}
	return failure
}

// symbolRef is one target: every definition with this qualified name in this module.
type symbolRef struct {
	module int
	name   string
}

func (s *Session) qname(ref symbolRef) string { return s.summary(ref.module).Name + "::" + ref.name }

// symbolTarget resolves "module::name", "path::name", "path:line", the dotted form or a unique suffix.
func (s *Session) symbolTarget(target string) (symbolRef, error) {
	if found, isPlaced, err := s.placedSymbol(target); isPlaced {
		return found, err
	}
	name := norm.NFKC.String(target)
	if found, ok := s.dottedSymbol(name); ok {
		return found, nil
	}
	var refs []symbolRef
	for _, hit := range s.matchNames(name, func(qualified string) bool { return hasDottedSuffix(qualified, name) }) {
		// A function outranks the variables of its name, which come last.
		if !hit.variable || len(refs) == 0 || s.isVariable(refs[0]) {
			refs = append(refs, hit.symbolRef)
		}
	}
	switch refs = slices.Compact(refs); len(refs) {
	case 0:
		return symbolRef{}, s.symbolNotIndexed(target, name)
	case 1:
		return refs[0], nil
	}
	var candidates []string
	for _, ref := range refs {
		candidates = append(candidates, s.qname(ref))
	}
	return symbolRef{}, ambiguous(target, slices.Compact(candidates))
}

func hasDottedSuffix(qualified, suffix string) bool {
	rest, ok := strings.CutSuffix(qualified, suffix)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// placedSymbol resolves the forms that say which module is meant, and reports whether the target is one.
func (s *Session) placedSymbol(target string) (found symbolRef, isPlaced bool, err error) {
	owner, name, hasName := strings.Cut(target, "::")
	file, line, hasLine := cutLine(target)
	if hasLine {
		owner = file
	} else if !hasName {
		return found, false, nil
	}
	ids := s.findModule(owner, false)
	switch {
	case len(ids) == 0:
		return found, true, s.moduleNotIndexed(target, owner)
	case len(ids) > 1:
		return found, true, ambiguous(target, s.namesOf(ids))
	}
	name = norm.NFKC.String(strings.ReplaceAll(name, "::", ".")) // pytest writes "path::Class::method"
	var ok bool
	if hasLine {
		found, ok = s.symbolAtLine(ids[0], line)
	} else {
		found, ok = s.symbolIn(ids[0], name)
	}
	if ok {
		return found, true, nil
	}
	var names []string
	for _, symbol := range s.module(ids[0]).Symbols {
		names = append(names, symbol.QualifiedName)
	}
	suggestions := suggest(name, slices.Compact(names))
	for i := range suggestions {
		suggestions[i] = s.qname(symbolRef{ids[0], suggestions[i]})
	}
	if suggestions == nil && !hasLine {
		suggestions = s.suggestSymbols(name)
	}
	return found, true, s.notIndexed("symbol not indexed", target, suggestions, s.unparsed(func(id int) bool { return id == ids[0] }, nil))
}

// symbolAtLine returns the innermost definition around a line, or else the variable assigned there.
func (s *Session) symbolAtLine(id, line int) (found symbolRef, ok bool) {
	for _, symbol := range s.module(id).Symbols {
		first := symbol.StartLine
		if symbol.DecoratorLine > 0 {
			first = symbol.DecoratorLine
		}
		inFunction := ok && s.definitions(found)[0].Type != facts.Class
		if first <= line && line <= symbol.EndLine && !inFunction {
			found, ok = symbolRef{id, symbol.QualifiedName}, true
		}
	}
	return found, ok
}

// dottedSymbol resolves "package.module.Class.method", by the longest module first.
func (s *Session) dottedSymbol(dotted string) (symbolRef, bool) {
	for dot := strings.LastIndexByte(dotted, '.'); dot > 0; dot = strings.LastIndexByte(dotted[:dot], '.') {
		if ids := s.findModule(dotted[:dot], false); len(ids) == 1 {
			if found, ok := s.symbolIn(ids[0], dotted[dot+1:]); ok {
				return found, true
			}
		}
	}
	return symbolRef{}, false
}

// symbolIn looks a name up in a module. A re-exported name means its definition.
func (s *Session) symbolIn(id int, name string) (symbolRef, bool) {
	first, rest, _ := strings.Cut(name, ".")
	own := symbolRef{id, name}
	isOwn := len(s.definitions(own)) > 0
	if isOwn && !s.isVariable(own) {
		return own, true
	}
	if target, ok := index.Get(s.index, index.Reexports, id)[first]; ok {
		module, symbol, _ := strings.Cut(target, "::")
		key, _ := s.key(module)
		if symbol == "" && rest != "" {
			return s.symbolIn(key.ID, rest)
		}
		if found := (symbolRef{key.ID, strings.TrimSuffix(symbol+"."+rest, ".")}); len(s.definitions(found)) > 0 {
			return found, true
		}
	}
	return own, isOwn
}

// definitions returns the rows of a target: several for overloads, setters and conditional definitions.
func (s *Session) definitions(ref symbolRef) (rows []*index.Symbol) {
	symbols := s.module(ref.module).Symbols
	for i := range symbols {
		if symbols[i].QualifiedName == ref.name {
			rows = append(rows, &symbols[i])
		}
	}
	return rows
}

func (s *Session) isVariable(ref symbolRef) bool { return s.definitions(ref)[0].Type == facts.Variable }

func (s *Session) symbolNotIndexed(target, name string) *Failure {
	wanted := map[string]bool{lastPart(name): true}
	failure := s.notIndexed("symbol not indexed", target, s.suggestSymbols(name),
		s.unparsed(nil, func(_ *index.Degraded, line string) bool { return mentionsAny(line, wanted) }))
	if ids := s.findModule(target, false); len(ids) == 1 {
		failure.Detail = "that is a module; symbols lists what it defines"
	}
	return failure
}
