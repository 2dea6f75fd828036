package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
)

// addLeftovers reports the uses of a removed symbol that are still in the code and no longer resolve to anything.
func (b *finder) addLeftovers(file *File) {
	for _, id := range file.Removed {
		name := pyname.Last(b.Before.QualifiedName(id))
		var resolved map[[2]int]bool
		isSetting := b.isOwnSetting(id, name)
		for _, site := range b.Before.SitesOf(id) {
			module := b.After.ModuleAt(b.Before.Path(site.Owner.Module))
			if site.Role == facts.Configures {
				b.addEntryPoint(b.After.ModuleAt(file.Path), name)
			}
			isMember := strings.Contains(b.Before.QualifiedName(id), ".")
			if module < 0 || site.Name != name || site.Target.How >= facts.ByOverride || site.Role == facts.Defines || site.Role == facts.Writes || !isMember && site.Role != facts.RequestsFixture && (!isSetting || !b.readsAttribute(site.Use)) {
				continue
			}
			if resolved == nil {
				resolved = resolvedLines(b.After, name)
			}
			if line := b.sameLine(site.Use, module); line > 0 && !resolved[[2]int{module, line}] {
				d := index.Dangling{Kind: index.MissingAttribute, Owner: index.ModuleCode, Line: line, Name: name, Unsure: true}
				if owner, ok := b.After.SymbolNamed(module, b.Before.QualifiedName(site.Owner)); ok {
					d.Owner, d.InBody = owner.Position, true
				}
				b.add(placedDangling{d, module}, "it used "+b.Before.QName(id)+", which is gone")
			}
		}
	}
}

// isOwnSetting reports whether a symbol was a setting for which Django has no default.
func (b *finder) isOwnSetting(id index.SymbolID, name string) bool {
	if !frameworks.IsSettingName(name) || frameworks.IsDjangoSetting(name) {
		return false
	}
	sites, _ := b.Before.OutsideSites(frameworks.SettingsObject + "." + name)
	return slices.ContainsFunc(sites, func(site view.Site) bool { return site.Role == facts.Defines && site.Owner == id })
}

// readsAttribute tells settings.NAME from a string, which getattr may have a default for, and from a bare name, which dangles by itself.
func (b *finder) readsAttribute(use index.Use) bool {
	lines := b.Before.File(use.Owner.Module).Lines
	return use.Role != facts.Mocks && lines != nil && use.Column > 1 && strings.HasPrefix(lines.Text(use.Line)[min(use.Column-2, len(lines.Text(use.Line))):], ".")
}

// addStubbed handles the uses of a removed symbol that now lead only to its declaration in a stub.
func (b *finder) addStubbed(file *File) {
	stub := b.After.ModuleAt(file.Path + "i")
	if stub < 0 {
		return
	}
	for _, id := range file.Removed {
		declared, ok := b.After.SymbolNamed(stub, b.Before.QualifiedName(id))
		if !ok {
			continue
		}
		for _, site := range b.After.SitesOf(declared) {
			if site.Target.How.IsResolved() && site.Role != facts.Defines && !strings.HasSuffix(b.After.Path(site.Owner.Module), ".pyi") {
				d := index.Dangling{Kind: index.MissingAttribute, Owner: site.Owner.Position, InBody: site.InBody, Line: site.Line, Name: site.Name, Unsure: true}
				b.add(placedDangling{d, site.Owner.Module}, b.Before.QName(id)+" is now only in its stub")
			}
		}
	}
}

// addEntryPoint reports the entry points that still name a removed symbol.
func (b *finder) addEntryPoint(module int, name string) {
	if module < 0 {
		return
	}
	for _, point := range b.After.Module(module).EntryPoints {
		if pyname.Last(point.Symbol) == name && b.After.Lookup(module, point.Symbol) == nil {
			target := b.After.Summary(module).Name + ":" + point.Symbol
			b.sites = append(b.sites, Site{
				Path: point.File, Line: point.Line, Reason: "the entry point " + target + " is gone", Kind: "entry-point", Text: point.Name + " = " + target, Owner: view.ModuleCode(module),
			})
		}
	}
}

// resolvedLines returns the modules and lines where a name leads to some symbol.
func resolvedLines(v *view.View, name string) map[[2]int]bool {
	lines := map[[2]int]bool{}
	for _, hit := range v.MatchNames(name, func(qualified string) bool { return pyname.EndsIn(qualified, name) }) {
		for _, site := range v.SitesOf(hit.SymbolID) {
			if site.Target.How.IsResolved() {
				lines[[2]int{site.Owner.Module, site.Line}] = true
			}
		}
	}
	return lines
}

// sameLine returns the line of the new side, nearest to a use of the old, that has the same text; 0 if none has.
func (b *finder) sameLine(use index.Use, module int) (nearest int) {
	lines, text := b.After.File(module).Lines, b.Before.LineText(use.Owner.Module, use.Line)
	distance := func(line int) int { return max(line-use.Line, use.Line-line) }
	for line := 1; lines != nil && line <= lines.Count(); line++ {
		if b.After.LineText(module, line) == text && (nearest == 0 || distance(line) < distance(nearest)) {
			nearest = line
		}
	}
	return nearest
}
