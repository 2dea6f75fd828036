package rename

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/view"
)

// renameInFiles renames the symbol in configuration and templates, and lists the possible sites there and in Cython files.
func (p *symbolPlanner) renameInFiles() {
	p.checkRoutes()
	var sites []view.Site
	for _, id := range p.family {
		sites = append(sites, p.view.FileSitesOf(id)...)
	}
	// What is resolved for one member of the family is sure, whatever it is for another.
	slices.SortStableFunc(sites, func(a, b view.Site) int { return int(a.Target.How) - int(b.Target.How) })
	seen := map[index.Use]bool{}
	for _, site := range sites {
		if p.spellings[site.Name] == "" || seen[site.Use] {
			continue
		}
		seen[site.Use] = true
		d := p.module(site.Owner.Module)
		start := d.offset(site.Line, site.Column)
		if site.Column == 0 {
			text := d.lines.Text(site.Line)
			offsets := mentions.WordOffsets(text, site.Name)
			if offsets == nil || !strings.Contains(text[:offsets[len(offsets)-1]], ":") {
				p.refuse("cannot_edit", "an entry point names it, and is not written as module:name on one line", p.remark(d.path, site.Line, "config"))
				continue
			}
			start += offsets[len(offsets)-1]
		}
		if end := start + len(site.Name); site.Target.How.IsResolved() {
			p.addSite(site.RoleName(), d, start, end, p.spellings[site.Name])
		} else {
			p.addPossible(site.RoleName(), d, start, end, p.spellings[site.Name])
		}
	}
}

const strandsFile = "a file that is not Python uses it, and cannot be edited to follow it"

// renameInFiles follows the moved modules in configuration, templates and Cython files.
func (p *modulePlanner) renameInFiles() {
	for _, module := range p.moved(p.view) {
		for _, use := range p.view.FileUses(view.ModuleCode(module)) {
			d := p.module(view.OtherFile(use.File))
			if use.Role == facts.Imports && p.losesLoader(module, d, use.Line) {
				p.stop("overrides_outside", "code loads it by its name or path", p.remark(d.path, use.Line, "load"))
			}
			if start := d.offset(use.Line, use.Column); use.Column > 0 && !d.isEdited(start) && !p.renameInFile(module, use, d, start) {
				p.stop("used_outside_python", strandsFile, p.remark(d.path, use.Line, view.RoleName(use.Role, facts.ByString)))
			}
		}
	}
}

// losesLoader reports whether a line that loads a module spells a part of its path that changes.
func (p *modulePlanner) losesLoader(module int, d *document, number int) bool {
	return module == p.target && p.oldName != p.newName || mentions.WordOffsets(d.lines.Text(number), p.oldName) != nil && strings.Contains(d.lines.Text(number), ".py")
}

// renameInFile edits one use of a moved module, and reports whether it will still work.
func (p *modulePlanner) renameInFile(module int, use index.FileUse, d *document, start int) bool {
	file := p.view.Path(module)
	end := start + len(use.Name)
	switch {
	case use.Role == facts.InCython:
		return module != p.target
	case use.Role == facts.InTemplate: // {% load name %} finds it in any app
		newPath := p.pathAfter(file)
		if module == p.target && !use.Possible {
			p.addSite("template", d, start, end, p.newName)
		}
		return path.Base(path.Dir(newPath)) == path.Base(path.Dir(file)) && (module != p.target || !use.Possible)
	case use.Name == "": // a script's path, or the __main__ of "python -m package"
		if strings.HasPrefix(d.text[start:], file) {
			p.addSite("config", d, start, start+len(file), p.pathAfter(file))
			return true
		}
		return path.Base(file) == "__main__.py" && !strings.HasSuffix(d.text[start:start+strings.IndexAny(d.text[start:]+" ", " \t\r\n\"'")], ".py")
	}
	// The name may be written with another prefix than the module's own, if the project has several roots.
	name := p.view.Summary(module).Name
	if !strings.HasSuffix(d.text[:end], name) {
		return false
	}
	if first := end - len(name); use.Possible {
		p.addPossible("config", d, first, first+len(p.Plan.Old), p.Plan.New)
	} else if !d.isEdited(first) {
		p.addSite("config", d, first, first+len(p.Plan.Old), p.Plan.New)
	}
	return true
}
