package index

import "bytes"

// rule says how a delta affects a section. A section without one holds no number, and is replaced as a whole.
type rule struct {
	rows     series // what its records are numbered by
	refersTo references
	// renumber is a func(renumberer, position int, record T) T. position is always the current one.
	renumber any
	// rewrite writes a record with its current numbers.
	rewrite func(out *bytes.Buffer, s *source, position int)
}

func newRule[T any](rows series, refersTo references, renumber func(r renumberer, position int, record T) T) rule {
	return rule{rows, refersTo, renumber, func(out *bytes.Buffer, s *source, position int) {
		encodeLine(out, renumber(renumberer{delta: s.delta}, position, decode[T](s.text(s.rowAt(position)))))
	}}
}

// listRule is for records that are lists, whose items are renumbered one by one.
func listRule[T any](refersTo references, renumber func(r renumberer, module int, item T) T) rule {
	return newRule(moduleSeries, refersTo, func(r renumberer, module int, items []T) []T {
		return mapped(items, func(item T) T { return renumber(r, module, item) })
	})
}

func renumbered[T any](rule rule, r renumberer, position int, record T) T {
	return rule.renumber.(func(renumberer, int, T) T)(r, position, record)
}

// rules has every section that is numbered or holds a number. The positions of a module's own symbols, such as the owner of a
// use, need no renumbering: the record is written again whenever they change.
var rules = map[string]rule{
	Modules.Name:     {rows: moduleSeries},
	Names.Name:       {rows: moduleSeries},
	moduleSites.Name: {rows: moduleSeries},

	Catalog.Name:        newRule(moduleSeries, toFiles, renumberer.summary),
	Links.Name:          newRule(moduleSeries, toModules, renumberer.links),
	Imports.Name:        listRule(toModules|toImporters, renumberer.edge),
	Importers.Name:      newRule(importerSeries, toModules, renumberer.imported),
	Keys.Name:           newRule(unnumbered, toModules|toImporters, renumberer.key),
	UnbuiltModules.Name: newRule(unnumbered, toModules, renumberer.unbuilt),
	UnseenImported.Name: newRule(unnumbered, toModules, renumberer.unseenImported),

	Groups.Name:        newRule(groupSeries, toSymbols|toLists|toSites, renumberer.packedGroup),
	NamesakeLists.Name: newRule(listSeries, toSymbols|toGroups, renumberer.packedNamesakes),
	Usage.Name:         newRule(moduleSeries, toSymbols|toGroups|toLists, renumberer.packedUsage),
	ModuleUses.Name:    newRule(moduleSeries, toModules, renumberer.packedModuleUses),
	OutsideNames.Name:  newRule(unnumbered, toGroups, renumberer.outsideName),
	Reexports.Name:     newRule(moduleSeries, toSymbols, renumberer.reexports),
	IndirectUsers.Name: listRule(toModules, renumberer.indirect),
	Contributions.Name: newRule(moduleSeries, toModules, renumberer.contribution),

	Runtimes.Name:       newRule(moduleSeries, toSymbols, renumberer.runtime),
	DocLinks.Name:       listRule(toPositions, renumberer.docLink),
	BrokenDocLinks.Name: newRule(unnumbered, toModules, renumberer.brokenDocLink),
	Danglings.Name:      listRule(toSymbols, renumberer.dangling),
	Unbound.Name:        listRule(toSymbols, renumberer.dangling),

	FileUses.Name:  listRule(toFiles|toPositions, renumberer.fileUse),
	FileNames.Name: newRule(unnumbered, toFiles|toSymbols, renumberer.fileName),
	Includes.Name:  newRule(unnumbered, toFiles, renumberer.include),
	Routes.Name:    newRule(unnumbered, toFiles|toSymbols, renumberer.route),
	RouteGaps.Name: newRule(unnumbered, toModules, renumberer.routeGap),
}

func (r renumberer) summary(_ int, s Summary) Summary {
	s.File = r.file(s.File)
	return s
}

func (r renumberer) links(_ int, links []Link) []Link {
	return sorted(mapped(links, func(l Link) Link { return NewLink(r.module(l.ID()), l.Kinds(), l.Own(), l.Possible()) }))
}

func (r renumberer) edge(_ int, e Edge) Edge {
	e.ID, e.Possible = r.importer(e.ID), r.modules(e.Possible)
	return e
}

func (r renumberer) imported(_ int, i Imported) Imported {
	site := func(s Site) Site {
		s.ID = r.module(s.ID)
		return s
	}
	i.Sites, i.Possible = mapped(i.Sites, site), mapped(i.Possible, site)
	return i
}

func (r renumberer) key(_ int, k Key) Key {
	k.ID, k.Aliased = r.importer(k.ID), r.modules(k.Aliased)
	return k
}

func (r renumberer) unbuilt(_ int, u Unbuilt) Unbuilt {
	u.Importers = r.modules(u.Importers)
	return u
}

func (r renumberer) unseenImported(_ int, byModule map[int][]int) map[int][]int {
	moved := make(map[int][]int, len(byModule))
	for module, files := range byModule {
		moved[r.module(module)] = files
	}
	return moved
}

func (r renumberer) outsideName(_ int, name OutsideName) OutsideName {
	name.Groups = r.groups(name.Groups)
	return name
}

func (r renumberer) reexports(_ int, byName map[string][][2]int) map[string][][2]int {
	moved := make(map[string][][2]int, len(byName))
	for name, definitions := range byName {
		moved[name] = mapped(definitions, func(d [2]int) [2]int {
			id := r.symbol(SymbolID{d[0], d[1]})
			return [2]int{id.Module, id.Position}
		})
	}
	return moved
}

func (r renumberer) indirect(_ int, i Indirect) Indirect {
	i.ID, i.Via = r.module(i.ID), r.module(i.Via)
	return i
}

func (r renumberer) contribution(_ int, c Contribution) Contribution {
	return Contribution{r.sortedModules(c.ModuleUses), r.sortedModules(c.IndirectUsers), r.sortedModules(c.DocLinks), r.sortedModules(c.FileUses)}
}

func (r renumberer) runtime(_ int, m ModuleRuntime) ModuleRuntime {
	m.Parent, m.Named, m.Exported = r.module(m.Parent-1)+1, r.modules(m.Named), r.symbols(m.Exported)
	m.Spawns = mapped(m.Spawns, func(s Spawn) Spawn {
		s.Target = r.symbol(s.Target)
		return s
	})
	m.Patches = mapped(m.Patches, func(p Patch) Patch {
		p.Holder, p.Targets = r.module(p.Holder), r.symbols(p.Targets)
		return p
	})
	return m
}

func (r renumberer) docLink(module int, link DocLink) DocLink {
	link.Position = r.position(module, link.Position)
	return link
}

func (r renumberer) brokenDocLink(_ int, link BrokenDocLink) BrokenDocLink {
	link.Module = r.module(link.Module)
	return link
}

func (r renumberer) dangling(_ int, d Dangling) Dangling {
	d.Holder = r.symbol(d.Holder)
	return d
}

func (r renumberer) fileUse(module int, use FileUse) FileUse {
	use.FileSite, use.Position = r.site(use.FileSite), r.position(module, use.Position)
	return use
}

func (r renumberer) fileName(_ int, name FileName) FileName {
	name.Targets, name.Sites = r.symbols(name.Targets), mapped(name.Sites, r.site)
	return name
}

func (r renumberer) include(_ int, i Include) Include {
	i.FileSite, i.Targets = r.site(i.FileSite), mapped(i.Targets, r.file)
	return i
}

func (r renumberer) route(_ int, route Route) Route {
	route.Module, route.NamedAt = r.module(route.Module), mapped(route.NamedAt, r.site)
	route.Targets, route.NamedAfter, route.PathAfter = r.symbols(route.Targets), r.symbols(route.NamedAfter), r.symbols(route.PathAfter)
	return route
}

func (r renumberer) routeGap(_ int, gap RouteGap) RouteGap {
	gap.Module = r.module(gap.Module)
	return gap
}
