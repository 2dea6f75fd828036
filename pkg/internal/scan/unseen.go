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
func (s *scanner) writeUnseen(o *output, program *imports.Program) (counts index.UnseenCounts) {
	files, words, isKept := s.keptUnseen(o.isWhole())
	aliases, imported := map[string][]string{}, map[int][]int{}
	if s.snapshot.Digest != "" {
		if !isKept {
			files, words = s.readUnseen()
		}
		aliases, imported = importAliases(program), importedUnseen(program, files)
	} else if !isKept {
		words = index.PackWords(nil)
	}
	if o.isWhole() || !isKept {
		putAll(o, index.UnseenFiles, files)
		putAll(o, index.UnseenWords, words)
	}
	putAll(o, index.UnseenAliases, []map[string][]string{aliases})
	putAll(o, index.UnseenImported, []map[int][]int{imported})
	for counts.Files = len(files); counts.Unread < len(files) && files[counts.Unread].Error != ""; {
		counts.Unread++
	}
	return counts
}

// keptUnseen returns the records of the earlier index, unless an unseen file has changed or they are damaged.
func (s *scanner) keptUnseen(needsWords bool) (files []workspace.Unseen, words [][]byte, ok bool) {
	// What could not be read may be there now, as after a fetch.
	if s.earlier == nil || s.earlier.Header.Unseen.Unread > 0 || !s.Tree.KeepsUnseenOf(s.snapshot, s.earlier.Snapshot) {
		return nil, nil, false
	}
	defer index.Recover(new(error))
	if needsWords {
		words = index.All(s.earlier, index.UnseenWords)
	}
	return index.All(s.earlier, index.UnseenFiles), words, true
}

func (s *scanner) readUnseen() ([]workspace.Unseen, [][]byte) {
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
	return files, index.PackWords(words)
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
