package scan

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/workspace"
)

// writeUnseen records what a query needs to tell, without reading them, whether the files that are not indexed could change
// its answer.
func (s *scanner) writeUnseen(w *index.Writer, program *imports.Program) (counts index.UnseenCounts) {
	if s.snapshot.Digest == "" {
		return counts
	}
	files, isCopied := s.copyUnseen(w)
	if !isCopied {
		var words map[string][]index.Occurrence
		files, words = s.readUnseen()
		index.PutUnseen(w, files, words)
	}
	index.Put(w, index.UnseenAliases, 1, func(int) map[string][]string { return importAliases(program) })
	index.Put(w, index.UnseenImported, 1, func(int) map[int][]int { return importedUnseen(program, files) })
	for counts.Files = len(files); counts.Unread < len(files) && files[counts.Unread].Error != ""; {
		counts.Unread++
	}
	return counts
}

// copyUnseen reuses the records of the previous index, unless an unseen file has changed.
func (s *scanner) copyUnseen(w *index.Writer) (files []workspace.Unseen, ok bool) {
	if s.cachedIn == nil {
		return nil, false
	}
	previous := s.cachedIn.OpenOwn()
	if previous == nil {
		return nil, false
	}
	defer previous.Close()
	// What could not be read may be there now, as after a fetch.
	if previous.Header.Unseen.Unread > 0 || !s.Tree.KeepsUnseenOf(s.snapshot, previous.Snapshot) {
		return nil, false
	}
	files, err := index.CopyUnseen(w, previous)
	return files, err == nil
}

func (s *scanner) readUnseen() ([]workspace.Unseen, map[string][]index.Occurrence) {
	var lock sync.Mutex
	arrival := map[workspace.Unseen]int{}
	words := map[string][]index.Occurrence{}
	s.Tree.ReadUnseen(s.ctx, s.snapshot, s.config, s.overlay, ".", func(file workspace.Unseen, content []byte) {
		// Settings and templates count only where a full checkout would have them indexed.
		isOwn := file.Reason == workspace.OutsideCheckout && (workspace.IsConfig(file.Path) || workspace.IsTemplate(file.Path))
		if file.Error == "" && !isOwn && !workspace.HoldsPython(file.Path, content) && !workspace.IsCython(file.Path) {
			return
		}
		roles := wordRoles(file.Path, content)
		if file.Reason == workspace.OutsideCheckout && (file.Error != "" || workspace.HoldsPython(file.Path, content)) {
			roles[index.OwnModuleMark] = index.AnyRole
		}
		lock.Lock()
		defer lock.Unlock()
		if _, isKnown := arrival[file]; isKnown {
			return
		}
		number := len(arrival)
		arrival[file] = number
		for word, role := range roles {
			word = strings.Clone(word) // lets go of the file's text
			words[word] = append(words[word], index.NewOccurrence(number, role))
		}
	})
	// Files arrive in any order, and the index must not depend on it.
	files := slices.SortedFunc(maps.Keys(arrival), func(a, b workspace.Unseen) int {
		return cmp.Or(cmp.Compare(b.Error, a.Error), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	ids := make([]int, len(files))
	for id, file := range files {
		ids[arrival[file]] = id
	}
	for _, occurrences := range words {
		for i, occurrence := range occurrences {
			occurrences[i] = index.NewOccurrence(ids[occurrence.File()], occurrence.Roles())
		}
		slices.Sort(occurrences)
	}
	return files, words
}

// importAliases returns the other names under which modules offer what they import.
func importAliases(program *imports.Program) map[string][]string {
	aliases := map[string][]string{}
	for _, module := range program.Modules {
		for _, imported := range module.Facts.Imports {
			if imported.Global && imported.Name != "" && imported.As != "" && imported.As != imported.Name {
				aliases[imported.Name] = append(aliases[imported.Name], imported.As)
			}
		}
	}
	for name := range aliases {
		aliases[name] = lists.SortedSet(aliases[name])
	}
	return aliases
}

// importedUnseen finds the unseen files that each module may import: those whose path ends in the imported name.
func importedUnseen(program *imports.Program, files []workspace.Unseen) map[int][]int {
	isPackage, byName := map[string]bool{}, map[string][]int{}
	for _, file := range files {
		if path.Base(file.Path) == "__init__.py" {
			isPackage[path.Dir(file.Path)] = true
		}
	}
	for id, file := range files {
		stem := index.UnseenStem(file.Path)
		// An import does not start in the middle of a package.
		for start := len(stem); start > 0 && workspace.IsPython(file.Path); {
			start = strings.LastIndexByte(stem[:start-1], '/') + 1
			if name := strings.ReplaceAll(stem[start:], "/", "."); start == 0 || !isPackage[stem[:start-1]] {
				byName[name] = append(byName[name], id)
			}
		}
	}
	imported := map[int][]int{}
	for _, module := range program.Modules {
		var ids []int
		for _, statement := range module.Facts.Imports {
			name := strings.TrimLeft(statement.Module, ".")
			if dots := len(statement.Module) - len(name); dots > 0 {
				name = strings.ReplaceAll(path.Join(module.Path, strings.Repeat("../", dots), name), "/", ".")
			}
			ids = append(append(ids, byName[name]...), byName[strings.TrimLeft(name+"."+statement.Name, ".")]...)
		}
		if ids != nil {
			imported[module.ID] = lists.SortedSet(ids)
		}
	}
	return imported
}
