package view

import (
	"cmp"
	"path"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// TemplateAt returns the id of the template at a path, or -1.
func (v *View) TemplateAt(given string) int {
	file, _ := v.FindPath(given)
	if position, isListed := v.Index.Snapshot.Position(file); isListed && workspace.IsTemplate(file) {
		return OtherFile(position)
	}
	return -1
}

// TemplateSites returns the lines of Python and of other templates that name a template. It records in d that others may compute the name.
func (v *View) TemplateSites(template int, d *UnresolvedSites) (sites []Site) {
	d.Names = []string{path.Base(v.Path(template))}
	d.AddEscape(ModuleCode(template), template, 1, "a template's name may be computed, or be a class-based view's default")
	for _, include := range index.All(v.Index, index.Includes) {
		if !slices.Contains(include.Targets, template-firstOtherFile) {
			continue
		}
		site := Site{Target: index.Target{SymbolID: index.SymbolID{Module: -1}, How: facts.ByString}}
		site.Use = index.Use{Owner: ModuleCode(OtherFile(include.File)), Line: include.Line, Column: include.Column, Role: include.Role}
		if site.Name = d.Names[0]; site.Column > 0 {
			site.Column += len(include.Name) - len(site.Name)
		}
		if module := v.ModuleAt(v.Path(site.Owner.Module)); module >= 0 {
			site.Owner = ModuleCode(module)
			for position, symbol := range v.Module(module).Symbols {
				if cmp.Or(symbol.DecoratorLine, symbol.StartLine) <= include.Line && include.Line <= symbol.EndLine {
					site.Owner.Position = position
				}
			}
		}
		sites = append(sites, site)
	}
	slices.SortStableFunc(sites, byPlace)
	return sites
}
