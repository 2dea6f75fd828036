package query

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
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
			if id := s.moduleAt(file); id >= 0 {
				return id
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

// moduleTarget resolves the target of a question about a module. A symbol in a module, or "path:line", means that module.
func (s *Session) moduleTarget(target string, outside bool) (int, error) {
	ids := s.findModule(target, outside)
	if file, _, hasLine := cutLine(target); ids == nil && hasLine {
		ids = s.findModule(file, false)
	} else if ids == nil && (strings.Contains(target, "::") || s.dottedSymbols(target) != nil) {
		found, err := s.symbolTarget(target)
		return found.Module, err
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
	failure := NewFailure(process.Failed, "ambiguous target", "")
	failure.Candidates, failure.CandidateCount = candidates[:min(len(candidates), longestList)], len(candidates)
	failure.RejectedTarget = &target
	return failure
}

// notIndexed rejects a target, and says so if the index is not the last word on it.
func (s *Session) notIndexed(message, target string, suggestions []string, unparsed []RelevantFile) *Failure {
	failure := NewFailure(process.NotIndexed, message, "")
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
