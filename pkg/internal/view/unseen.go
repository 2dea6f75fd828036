package view

import (
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace"
)

// The CheckUnseen methods note in an answer's completeness which of the files that are not indexed could change it.
// They go by the words that the scan recorded, and open no file. One that could not be read matters to all of them.

func (v *View) hasUnseen() bool { return v.Index.Header.Unseen.Files > 0 }

func filesOf(occurrences []index.Occurrence, role index.WordRole) (ids []int) {
	for _, occurrence := range occurrences {
		if occurrence.Roles()&role == role {
			ids = append(ids, occurrence.File())
		}
	}
	return ids
}

func (v *View) unseenWith(role index.WordRole, words ...string) (ids []int) {
	for _, word := range lists.SortedSet(slices.Clone(words)) {
		ids = append(ids, filesOf(v.Index.UnseenWith(word), role)...)
	}
	return lists.SortedSet(ids)
}

func common(a, sorted []int) []int {
	return slices.DeleteFunc(a, func(id int) bool { _, found := slices.BinarySearch(sorted, id); return !found })
}

func (v *View) noteUnseen(c *Completeness, ids []int) {
	for id := range v.Index.Header.Unseen.Unread {
		ids = append(ids, id)
	}
	v.listUnseen(c, lists.SortedSet(ids))
}

func (v *View) listUnseen(c *Completeness, ids []int) {
	if !v.options.Verbose {
		ids = ids[:min(len(ids), LongestList+1)] // one more shows that the list is cut
	}
	for _, id := range ids {
		c.Unseen = append(c.Unseen, index.Get(v.Index, index.UnseenFiles, id))
	}
}

// withAliases adds the names that the project's imports give to some names.
func (v *View) withAliases(names []string) []string {
	aliases, all := index.Get(v.Index, index.UnseenAliases, 0), slices.Clone(names)
	for i := 0; i < len(all); i++ {
		all = append(all, aliases[all[i]]...)
		delete(aliases, all[i])
	}
	return all
}

// CheckUnseenUses is for an answer about the uses of some names.
func (v *View) CheckUnseenUses(c *Completeness, names ...string) {
	if v.hasUnseen() && len(names) > 0 {
		v.noteUnseen(c, append(v.unseenWith(index.AnyRole, v.withAliases(names)...), v.unseenComputing(names)...))
	}
}

// unseenComputing returns the unseen files that could put one of some names together, as getattr(handler, "on_" + event) does.
func (v *View) unseenComputing(names []string) []int {
	var parts []string
	for _, name := range names {
		for at := 1; at < len(name)-1 && !pyname.IsDunder(name); at++ {
			if name[at] == '_' {
				parts = append(parts, name[:at+1], name[at:])
			}
		}
	}
	return common(v.unseenWith(index.AnyRole, parts...), v.unseenWith(index.AnyRole, "getattr"))
}

// CheckUnseenDefinitions is for an answer about where some names are defined.
func (v *View) CheckUnseenDefinitions(c *Completeness, names ...string) {
	if v.hasUnseen() && len(names) > 0 {
		v.noteUnseen(c, v.unseenWith(index.MayDefine, names...))
	}
}

// CheckUnseenMatches is for an answer about the definitions whose qualified name passes a test.
func (v *View) CheckUnseenMatches(c *Completeness, matches func(qualified string) bool) {
	if v.hasUnseen() {
		v.noteUnseen(c, filesOf(v.Index.UnseenMatching(matches), index.MayDefine))
	}
}

// CheckUnseenImporters is for an answer about who imports some modules or imported names.
func (v *View) CheckUnseenImporters(c *Completeness, ids []int) {
	if v.hasUnseen() && len(ids) > 0 {
		v.noteUnseen(c, v.unseenImporters(ids))
	}
}

func (v *View) unseenImporters(modules []int) (ids []int) {
	for _, id := range modules {
		if !v.IsModule(id) {
			ids = append(ids, v.unseenWith(index.MayImport, pyname.Last(index.Get(v.Index, index.Importers, id).Name))...)
			continue
		}
		ids = append(ids, v.unseenImportersOf(v.Summary(id))...)
	}
	return lists.SortedSet(ids)
}

func (v *View) unseenImportersOf(module *index.Summary) []int {
	stem := index.UnseenStem(module.Path)
	names, dir := []string{path.Base(stem), pyname.Last(module.Name)}, path.Dir(stem)
	found := v.unseenWith(index.MayImport, names...)
	if found == nil || !workspace.IsPython(module.Path) {
		return nil
	}
	// An importer also names the module's outermost package, or lies in it. Outside a package, the module's name may start an import.
	top := stem
	for ; dir != "." && v.ModuleAt(dir+"/__init__.py") >= 0; dir = path.Dir(dir) {
		top = dir
	}
	first, _, isDotted := strings.Cut(module.Name, ".")
	var clues []string
	if top == stem || !isDotted {
		top, clues = path.Dir(stem), []string{index.StartMark + names[0], index.StartMark + names[1]}
	}
	if isDotted {
		clues = append(clues, first)
	}
	return common(found, v.unseenWith(index.AnyRole, append(clues, path.Base(top), index.FolderMark+path.Base(top))...))
}

// unseenImportedBy returns the unseen files that the modules which pass a test may import.
func (v *View) unseenImportedBy(passes func(id int) bool) (ids []int) {
	for module, imported := range index.Get(v.Index, index.UnseenImported, 0) {
		if passes(module) {
			ids = append(ids, imported...)
		}
	}
	return ids
}

// CheckUnseenImports is for an answer about all that some modules import, at any depth.
func (v *View) CheckUnseenImports(c *Completeness, isReached func(id int) bool) {
	if v.hasUnseen() {
		v.noteUnseen(c, v.unseenImportedBy(isReached))
	}
}

// CheckUnseenDetours is for an answer about chains of imports, which could lead from some modules through unseen files and back.
func (v *View) CheckUnseenDetours(c *Completeness, isStart func(id int) bool) {
	if !v.hasUnseen() {
		return
	}
	ids := v.unseenImportedBy(isStart)
	if ids != nil && len(v.unseenImporters(v.ModuleIDs())) == 0 {
		ids = nil
	}
	v.noteUnseen(c, ids)
}

// CheckUnseenModules is for an answer that lists what the project's own modules hold. Only a sparse checkout hides any of those.
func (v *View) CheckUnseenModules(c *Completeness) {
	if v.hasUnseen() {
		v.listUnseen(c, v.unseenWith(index.AnyRole, index.OwnModuleMark))
	}
}

// CheckUnseenUsers is for an answer about the whole project, which any file that imports a part of it could change.
func (v *View) CheckUnseenUsers(c *Completeness) {
	if v.hasUnseen() {
		v.CheckUnseenModules(c)
		v.CheckUnseenImporters(c, v.ModuleIDs())
	}
}

// CheckUnseenUsersWith is for words that are common in any code. They count only in a file that may import the project.
func (v *View) CheckUnseenUsersWith(c *Completeness, words ...string) {
	if !v.hasUnseen() {
		return
	}
	ids := v.unseenWith(index.AnyRole, words...)
	if ids != nil {
		ids = common(ids, v.unseenImporters(v.ModuleIDs()))
	}
	v.noteUnseen(c, ids)
}

// CheckAbsentIn is for a change to a whole folder, which misses the files that git has left off the disk.
func (v *View) CheckAbsentIn(c *Completeness, dir string) {
	if !v.hasUnseen() {
		return
	}
	for _, file := range index.All(v.Index, index.UnseenFiles) {
		if IsWithin(file.Path, dir) && (file.Reason == workspace.OutsideCheckout || file.Reason == workspace.AbsentSubmodule) {
			c.Unseen = append(c.Unseen, file)
		}
	}
}

// CheckUnseenChains is for an answer about all that leads to some symbols, such as tests. ModuleCode stands for an import.
func (v *View) CheckUnseenChains(c *Completeness, targets []index.SymbolID) {
	if !v.hasUnseen() || len(targets) == 0 {
		return
	}
	namesOf := func(ids []index.SymbolID) (names []string) {
		for _, id := range ids {
			if id.Position == index.ModuleCode {
				continue
			}
			name := v.QualifiedName(id)
			if last := pyname.Last(name); pyname.IsDunder(last) { // Python calls it for whoever uses the class
				name = strings.TrimSuffix(name, "."+last)
			}
			names = append(names, pyname.Last(name))
		}
		return names
	}
	reached := v.leadingTo(targets)
	var loaded []int
	for _, id := range reached {
		if id.Position == index.ModuleCode {
			loaded = append(loaded, id.Module)
		}
	}
	v.CheckUnseenUses(c, namesOf(targets)...)
	v.CheckUnseenUsersWith(c, v.withAliases(namesOf(reached))...)
	v.CheckUnseenImporters(c, loaded)
}

// leadingTo returns some symbols with all that may run them, at any depth.
func (v *View) leadingTo(targets []index.SymbolID) []index.SymbolID {
	reached, groups := map[index.SymbolID]bool{}, map[int]bool{}
	for queue := slices.Clone(targets); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if reached[id] {
			continue
		}
		if reached[id] = true; id.Position == index.ModuleCode {
			for _, site := range slices.Concat(v.Importers(id.Module).Sites, v.Importers(id.Module).Possible) {
				queue = append(queue, ModuleCode(site.ID))
			}
			continue
		}
		for _, entry := range v.Index.Reaches(v.Usage(id)) {
			if groups[int(entry.Number)] {
				continue
			}
			groups[int(entry.Number)] = true
			for use := range v.Group(int(entry.Number)).Uses {
				if Runs(use.Role, index.VariableTarget) && v.IsModule(use.Owner.Module) {
					queue = append(queue, use.Owner, CallerOf(use))
				}
			}
		}
	}
	return slices.Collect(maps.Keys(reached))
}

// RepositoriesInUse returns the nested repositories that hold an indexed file, or one that the project may import.
func (v *View) RepositoriesInUse() []string {
	listing := v.Index.Snapshot
	var imported []string
	if v.hasUnseen() && listing.Repositories != nil {
		for _, id := range lists.SortedSet(v.unseenImportedBy(func(int) bool { return true })) {
			imported = append(imported, index.Get(v.Index, index.UnseenFiles, id).Path)
		}
	}
	return slices.DeleteFunc(slices.Clone(listing.Repositories), func(dir string) bool {
		isInside := func(file string) bool { return IsWithin(file, dir) }
		first, _ := listing.Position(dir + "/")
		return (first == len(listing.Files) || !isInside(listing.Files[first].Path)) && !slices.ContainsFunc(imported, isInside)
	})
}

// checkUnseenModule is for a module that is not indexed, by its name or path.
func (v *View) checkUnseenModule(c *Completeness, target string) {
	if !v.hasUnseen() {
		return
	}
	wanted := "/" + strings.ReplaceAll(target, ".", "/")
	if file, _ := v.FindPath(target); workspace.IsPython(target) || strings.Contains(target, "/") {
		wanted = "/" + index.UnseenStem(file)
	}
	var ids []int
	for id, file := range index.All(v.Index, index.UnseenFiles) {
		if workspace.MayBePython(file.Path) && strings.Contains("/"+index.UnseenStem(file.Path)+"/", wanted+"/") {
			ids = append(ids, id)
		}
	}
	v.noteUnseen(c, ids)
}
