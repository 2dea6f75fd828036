package query

import (
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// orByImports answers a question about a file of another language, or a folder of Go, with a function of its own.
func orByImports(python func(*Session, *Request) (Result, error), byName func(*Session, *Request, string, []int) Result) func(*Session, *Request) (Result, error) {
	return func(s *Session, r *Request) (Result, error) {
		result, missing := python(s, r)
		if missing == nil || AsFailure(missing).code != process.NotIndexed {
			return result, missing
		}
		target, info := s.findPath(r.Operands[0])
		if info == nil || workspace.IsPython(target) {
			return nil, missing
		}
		if err := s.openOthers(); err != nil {
			return nil, err
		}
		files := s.others.goFilesIn(target)
		if id := s.otherAt(target); id >= 0 {
			files = []int{id}
		}
		switch {
		case files == nil:
			return nil, missing
		case !hasImports(s.others.language(files[0])):
			return nil, missingFile("imports are followed in Python, Go, Rust, JavaScript, TypeScript and Java only", r.Operands[0])
		case r.and != "" || r.throughReexports || r.submodules || r.stdlib || r.thirdParty || r.flags.Changed("kind"):
			return nil, NewFailure(process.Usage, "--and, --through-reexports, --submodules, --stdlib, --third-party and --kind are for Python only", "")
		}
		if err := unread(&s.others.record(files[0]).File); err != nil {
			return nil, err
		}
		return byName(s, r, target, files), nil
	}
}

// fileImport is an import as the file at one of its ends sees it.
type fileImport struct {
	far     int // the file at the other end; -1 outside the project
	written string
	file    int // where it is written
	line    int
}

// fileImports returns the imports by the file that has them, and by the file that they bind to.
func (o *languageIndex) fileImports() (outgoing, incoming map[int][]fileImport) {
	outgoing, incoming = map[int][]fileImport{}, map[int][]fileImport{}
	for id := range o.files {
		for _, imported := range o.importsOf(id) {
			if imported.Written == "" {
				continue
			}
			if imported.Files == nil {
				outgoing[id] = append(outgoing[id], fileImport{-1, imported.Written, id, imported.Line})
			}
			for _, file := range imported.Files {
				outgoing[id] = append(outgoing[id], fileImport{file, imported.Written, id, imported.Line})
				incoming[file] = append(incoming[file], fileImport{id, imported.Written, id, imported.Line})
			}
		}
	}
	return outgoing, incoming
}

// walkImports follows imports one way, to --depth. It returns how far each name is, and the edges if they are wanted.
func (s *Session) walkImports(starts []int, next, incoming map[int][]fileImport, r *Request) (names []string, depths map[string]int, edges []Edge) {
	depths, reached := map[string]int{}, map[int]int{}
	for _, id := range starts {
		reached[id] = 0
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		depth := reached[queue[0]] + 1
		for _, step := range next[queue[0]] {
			edge := Edge{Module: step.written, Path: s.summary(step.file).Path, Line: step.line, Kind: facts.Load, ImporterCount: len(incoming[step.far]), file: step.file}
			if _, seen := reached[step.far]; step.far >= 0 && !seen && r.goesBeyond(depth) {
				reached[step.far], queue = depth, append(queue, step.far)
			}
			if step.far < 0 && r.internal || step.far >= 0 && (!r.keeps(s.summary(step.far)) || slices.Contains(starts, step.far)) {
				continue
			}
			if step.far >= 0 {
				edge.Module = s.summary(step.far).Path
			}
			if depths[edge.Module] == 0 {
				depths[edge.Module] = depth
			}
			if depth > 1 {
				edge.Depth, edge.Via = depth, s.summary(queue[0]).Path
			}
			if r.details && s.source(step.file).lines != nil {
				edges = append(edges, edge)
			}
		}
	}
	if names = orEmpty(slices.Sorted(maps.Keys(depths))); r.depth == 1 {
		depths = nil
	}
	if r.details {
		edges = orEmpty(slices.Compact(edges))
	}
	return names, depths, edges
}

func depsByName(s *Session, r *Request, target string, files []int) Result {
	outgoing, incoming := s.others.fileImports()
	result := &depsResult{Module: target, session: s}
	result.DirectImports, result.Depths, result.Edges = s.walkImports(files, outgoing, incoming, r)
	result.covered = s.cover(ofNames())
	return result
}

// usersInPackage returns the first line that names a Java file's class in each other file of its package, since those need no import.
func (s *Session) usersInPackage(file int, r *Request) (sites []PossibleImport) {
	namesIt := mentioning(strings.TrimSuffix(path.Base(s.summary(file).Path), ".java"))
	for _, imported := range s.others.importsOf(file) {
		if imported.Written != "" {
			continue
		}
		for _, other := range imported.Files {
			lines := s.source(other).lines
			for number := 1; lines != nil && r.keeps(s.summary(other)) && number <= lines.Count(); number++ {
				if code := strings.TrimSpace(lines.Text(number)); !strings.HasPrefix(code, "*") && namesIt(nil, code) {
					sites = append(sites, s.possibleImport(other, file, number))
					break
				}
			}
		}
	}
	return sites
}

func rdepsByName(s *Session, r *Request, target string, files []int) Result {
	_, incoming := s.others.fileImports()
	result, c := &rdepsResult{Module: target, DynamicImportedBy: []dynamicImporter{}, ConfigRefs: []index.ConfigRef{}, session: s}, ofNames()
	if s.others.language(files[0]) == "go" {
		c.hint = "files of the same package use it without an import"
	}
	result.Possible = notePossible(s.usersInPackage(files[0], r), "possible_importers", &c)
	result.ImportedBy, result.Depths, result.Edges = s.walkImports(files, incoming, incoming, r)
	result.ImporterCount, result.ImportedBy = len(result.ImportedBy), capped(result.ImportedBy, r.limit, &c)
	result.Edges = slices.DeleteFunc(result.Edges, func(edge Edge) bool {
		_, isShown := slices.BinarySearch(result.ImportedBy, edge.Module)
		return !isShown
	})
	result.covered = s.cover(c)
	return result
}
