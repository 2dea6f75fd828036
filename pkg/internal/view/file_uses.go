package view

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
)

// firstOtherFile is the id of the first file in the index's snapshot. Configuration, templates and Cython files are no modules,
// but with these ids they can own a site, and Summary, File and QName work for them.
const firstOtherFile = 1 << 29

// OtherFile returns the id of a file, given its position in the snapshot.
func OtherFile(position int) int { return firstOtherFile + position }

// FileAt returns the id of a module or of another listed file, by its path from the root, or -1.
func (v *View) FileAt(path string) int {
	if module := v.ModuleAt(path); module >= 0 {
		return module
	}
	if position, ok := v.Index.Snapshot.Position(path); ok {
		return OtherFile(position)
	}
	return -1
}

func isOtherFile(id int) bool { return id >= firstOtherFile && id < firstNonPython }

func (v *View) otherFileSummary(id int) *index.Summary {
	file := v.FileEntry(id).Path
	summary := &index.Summary{Name: file, Path: file, Entity: "pkg", File: id - firstOtherFile}
	if TestFolder(file) != "" {
		summary.Entity = "test"
	}
	return summary
}

// FileUses returns the uses in configuration, templates and Cython files that lead to a symbol, or to a module by its ModuleCode.
func (v *View) FileUses(id index.SymbolID) []index.FileUse {
	if v.isNeverNamed(id) {
		return nil
	}
	if v.fileUses[id.Module] == nil {
		v.fileUses[id.Module] = lists.OrEmpty(index.Get(v.Index, index.FileUses, id.Module))
	}
	return slices.DeleteFunc(slices.Clone(v.fileUses[id.Module]), func(use index.FileUse) bool { return use.Position != id.Position })
}

// FileSitesOf returns the sites outside Python that reach a symbol or may. SitesOf includes them.
func (v *View) FileSitesOf(id index.SymbolID) (sites []Site) {
	kind := v.Usage(id).Kind
	add := func(at index.FileSite, name string, isPossible, isLeading bool) {
		site := Site{Name: name, isLeading: isLeading, Target: index.Target{SymbolID: id, Kind: kind, How: facts.ByString}}
		site.Use = index.Use{Owner: ModuleCode(OtherFile(at.File)), Line: at.Line, Column: at.Column, Role: at.Role}
		if isPossible {
			site.Target.How = facts.Possibly
		}
		sites = append(sites, site)
	}
	for _, use := range v.FileUses(id) {
		add(use.FileSite, use.Name, use.Possible, use.Leading)
	}
	for _, name := range v.fileNames(facts.MangledName(v.QualifiedName(id))) {
		if slices.Contains(name.Targets, id) {
			for _, at := range name.Sites {
				add(at, name.Name, true, false)
			}
		}
	}
	return sites
}

func (v *View) fileNames(name string) (found []index.FileName) {
	at := index.Seek(v.Index, index.FileNames, func(record index.FileName) bool { return record.Name >= name })
	for ; at < index.Count(v.Index, index.FileNames); at++ {
		record := index.Get(v.Index, index.FileNames, at)
		if record.Name != name {
			break
		}
		found = append(found, record)
	}
	return found
}

// addFileEscapes records that whatever reads a class's name from configuration may use its public members.
func (v *View) addFileEscapes(d *UnresolvedSites, id index.SymbolID) {
	name := v.QualifiedName(id)
	class, isMember := v.SymbolNamed(id.Module, pyname.Parent(name))
	if !isMember || strings.HasPrefix(pyname.Last(name), "_") && !pyname.IsDunder(pyname.Last(name)) {
		return
	}
	seen := map[index.SymbolID]bool{class: true}
	for queue := []index.SymbolID{class}; len(queue) > 0; queue = queue[1:] {
		for _, use := range v.FileUses(queue[0]) {
			if use.Role == facts.Configures && !use.Leading {
				d.AddEscape(id, OtherFile(use.File), use.Line, "configuration names its class")
			}
		}
		for _, subclass := range v.Usage(queue[0]).Children {
			if !seen[subclass] {
				seen[subclass], queue = true, append(queue, subclass)
			}
		}
	}
}

// Cell returns the number of the notebook's cell that holds a place, or 0 if the file is no notebook. column may be 0.
func (v *View) Cell(id, line, column int) int {
	if !source.IsNotebook(v.Path(id)) || v.File(id).Lines == nil {
		return 0
	}
	lines := v.File(id).Lines
	return lines.Cell(lines.Start(line) + max(column-1, 0))
}
