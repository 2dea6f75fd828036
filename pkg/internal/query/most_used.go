package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// used is a module or symbol that others use.
type used struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Users int    `json:"users"`

	rank float64
}

func (u used) String() string { return fmt.Sprintf("%s (%d)", u.Name, u.Users) }

// usersOfSymbols returns, for each symbol, the other files that name it. Those that isCounted refuses are left out.
func (s *Session) usersOfSymbols(isCounted func(file int) bool) map[index.SymbolID][]int {
	users := map[index.SymbolID][]int{}
	add := func(id index.SymbolID, user int) {
		if user != id.Module && id.Position != index.ModuleCode && isCounted(id.Module) {
			users[id] = append(users[id], user)
		}
	}
	for _, group := range s.allGroups() {
		var files []int
		for use := range group.Uses {
			if isCounted(use.Owner.Module) && (use.Role == facts.Calls || use.Role == facts.Inherits) {
				files = append(files, use.Owner.Module)
			}
		}
		files = sortedSet(files)
		for target := range group.OwnTargets {
			for i := 0; i < len(files) && target.How == facts.ByName; i++ {
				add(target.SymbolID, files[i])
			}
		}
	}
	for file, summary := range s.others.files {
		if !isCounted(file) || !hasImports(summary.Language) {
			continue
		}
		seen := map[[2]string]bool{}
		for _, call := range s.others.record(file).Calls {
			if written := [2]string{call.Qualifier, call.Name}; !seen[written] {
				seen[written] = true
				targets, _, _ := s.others.resolve(namedCall{call, file})
				for _, target := range targets {
					add(target, file)
				}
			}
		}
	}
	return users
}

// pageRank ranks some files, given the users of each.
func pageRank(files []int, users map[int][]int) map[int]float64 {
	const damping, rounds = 0.85, 30
	ranks, outgoing := map[int]float64{}, map[int]float64{}
	for _, file := range files {
		ranks[file] = 1
		for _, user := range users[file] {
			outgoing[user]++
		}
	}
	for range rounds {
		for _, file := range files {
			rank := 1 - damping
			for _, user := range users[file] {
				rank += damping * ranks[user] / outgoing[user]
			}
			ranks[file] = rank
		}
	}
	return ranks
}

// mostUsed ranks the modules and symbols in a folder by how the whole project, less its tests, uses them.
func (s *Session) mostUsed(files []int, dir string) (modules, symbols []used) {
	isCounted := func(file int) bool { return s.summary(file).Entity != "test" }
	files = slices.DeleteFunc(slices.Clone(files), func(file int) bool { return !isCounted(file) })
	bySymbol, byFile := s.usersOfSymbols(isCounted), map[int][]int{}
	for from, links := range s.allLinks() {
		for _, link := range links {
			if isCounted(from) && link.Own()&index.Static != 0 {
				byFile[link.ID()] = append(byFile[link.ID()], from)
			}
		}
	}
	// A Go import means a whole folder, so there the calls say which files matter.
	_, incoming := s.others.fileImports()
	for file, imports := range incoming {
		for _, imported := range imports {
			if isCounted(imported.far) && s.others.language(file) != "go" {
				byFile[file] = append(byFile[file], imported.far)
			}
		}
	}
	for id, users := range bySymbol {
		if bySymbol[id] = sortedSet(users); id.Module >= firstOther {
			byFile[id.Module] = append(byFile[id.Module], bySymbol[id]...)
		}
	}
	for file, users := range byFile {
		byFile[file] = sortedSet(users)
	}
	ranks := pageRank(files, byFile)
	for _, file := range files {
		if summary := s.summary(file); len(byFile[file]) > 0 && isWithin(summary.Path, dir) {
			modules = append(modules, used{summary.Name, summary.Path, len(byFile[file]), ranks[file]})
		}
	}
	byName := map[string]used{} // overloads share a name
	for id, users := range bySymbol {
		row := used{Name: s.qname(id), Path: s.summary(id.Module).Path, Users: len(users)}
		for _, user := range users {
			row.rank += min(ranks[user], 1) // one much used module must not lift all that it calls
		}
		if isWithin(row.Path, dir) && row.rank >= byName[row.Name].rank {
			byName[row.Name] = row
		}
	}
	byRank := func(a, b used) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.Name, b.Name)) }
	slices.SortFunc(modules, byRank)
	return modules, slices.SortedFunc(maps.Values(byName), byRank)
}
