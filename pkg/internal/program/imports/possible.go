package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// extendPaths gives each module that adds known folders to its __path__ the modules in them, and lists those that reorder sys.path.
func (l *layout) extendPaths() {
	for _, m := range l.modules {
		if len(m.Facts.FrontFolders) > 0 {
			l.pathChangers = append(l.pathChangers, m)
		}
		for _, written := range m.Facts.PathFolders {
			l.hasExtendedPaths = true
			portion := l.top.find(path.Join(m.folder.path, written))
			if portion == nil || m.IsPackage() && portion == m.folder {
				continue
			}
			m.portions = append(m.portions, portion)
			portion.addAliases(m.importName())
			if m.IsPackage() { // a relative import in the portion starts from the package
				portion.portions, portion.loadedBy = append(portion.portions, m.folder), m
			}
		}
	}
}

// throughPath returns what a dotted name may mean in the folders that a package puts on its __path__.
func (l *layout) throughPath(m *Module, dotted string) (targets []*Module) {
	if m == nil || m.Facts.PathFolders == nil {
		return nil
	}
	first, rest, _ := strings.Cut(dotted, ".")
	for _, candidate := range slices.Concat(l.offers[first], l.hidden[first], l.inner[first]) {
		target := candidate.descend(rest).module
		if target != nil && slices.ContainsFunc(m.Facts.PathFolders, func(written string) bool { return m.mayMean(written, candidate.root) }) {
			targets = append(targets, target)
		}
	}
	return targets
}

// mayMean reports whether a path that a module writes may lead to a folder.
func (m *Module) mayMean(written string, f *folder) bool {
	if !strings.HasPrefix(written, facts.Wildcard) {
		written = "/" + path.Join(m.folder.path, written)
	}
	pieces := strings.Split(written, facts.Wildcard)
	return written == "/"+f.path || len(pieces) > 1 && fits("/"+f.path, pieces)
}

// inFront returns the modules of a name in the folders that are put on sys.path ahead of others. Such a change counts
// for the modules in and below the folder of the one that makes it, and for those that import that one.
func (l *layout) inFront(importer *Module, name string) (targets []*Module) {
	first, rest, _ := strings.Cut(name, ".")
	if l.pathChangers == nil || slices.Contains(preloaded, first) {
		return nil
	}
	outer := len(l.offers[first]) + len(l.hidden[first])
	for i, candidate := range slices.Concat(l.offers[first], l.hidden[first], l.inner[first]) {
		target := candidate.descend(rest).module
		if target != nil && slices.ContainsFunc(l.pathChangers, func(changer *Module) bool {
			return slices.ContainsFunc(changer.Facts.FrontFolders, func(written string) bool {
				if written == facts.Wildcard { // it would fit every namesake in the project
					return changer == importer && i < outer
				}
				return changer.mayMean(written, candidate.root)
			}) && (changer.folder.contains(importer.folder) || importer.imports(changer.stem))
		}) {
			targets = append(targets, target)
		}
	}
	return targets
}

// findLoadedNames lists the files that are loaded by path, under the names that they may get in sys.modules.
func (p *Program) findLoadedNames() {
	p.layout.loadedAs = map[string][]*Module{}
	for _, m := range p.Modules {
		for _, name := range m.Facts.LoadedAs {
			for _, load := range m.Facts.Spawns {
				if load.Kind == facts.LoadsFile && !load.AsText {
					p.layout.loadedAs[name] = append(p.layout.loadedAs[name], p.scriptsAt(m, load.Target)...)
				}
			}
		}
	}
}

// PossibleSubmodules returns the modules that a package may have under a name, if its __path__ is only partly known.
func (p *Program) PossibleSubmodules(at Place, name string) []*Module {
	return p.layout.throughPath(at.module, name)
}

// possibleTargets returns the modules that an import may mean besides found, the one that it binds to, if any.
func (l *layout) possibleTargets(importer *Module, name string, found Place) (targets []*Module) {
	dots := len(name) - len(strings.TrimLeft(name, "."))
	if found.module == nil && dots == 0 {
		targets = append(l.offPath(importer, name), l.loadedAs[name]...)
	}
	if dots == 0 {
		targets = append(targets, l.inFront(importer, name)...)
	}
	if l.hasExtendedPaths {
		for end := max(dots, 1); end < len(name); end++ {
			if end == dots || name[end] == '.' {
				targets = append(targets, l.throughPath(l.locate(importer, name[:end]).module, strings.TrimPrefix(name[end:], "."))...)
			}
		}
	}
	return slices.DeleteFunc(targets, func(m *Module) bool { return m == importer || m == found.module })
}

// offPath returns the modules that an unbound absolute import would mean if sys.path allowed it.
func (l *layout) offPath(importer *Module, name string) (targets []*Module) {
	first := firstPart(name)
	if !l.mayOffer(first) && l.inner[first] == nil || stdlib.Has(first) || importer.folder.member.requires(first) {
		return nil
	}
	candidates := slices.Concat(l.offers[first], l.hidden[first])
	for _, candidate := range l.inner[first] {
		// A package's own folder is on the path of a script in it, or after someone has put it there.
		isScript := candidate.root == importer.folder && (importer.Facts.MainGuard || importer.Entity != "pkg")
		if isScript || importer.Facts.ChangesPath || candidate.mayStandAlone() && l.mayBeOnPath(candidate, importer) {
			candidates = append(candidates, candidate)
		}
	}
	for _, candidate := range candidates {
		if m := candidate.descend(strings.TrimPrefix(name[len(first):], ".")).module; m != nil {
			targets = append(targets, m)
		}
	}
	return targets
}

// mayStandAlone reports whether a part of a package could work as a top-level module. It cannot if a relative
// import leads out of it, and one that imports its own name is only named after the library that it wraps.
func (o offer) mayStandAlone() bool {
	if o.folder == nil {
		return !o.module.climbs(".") && !o.module.importsOwnName()
	}
	for _, m := range o.folder.modules {
		if m.climbs("..") {
			return false
		}
	}
	return true
}

// climbs reports whether a module needs a relative import with these dots in order to load.
func (m *Module) climbs(dots string) bool {
	at := slices.IndexFunc(m.Facts.Imports, func(i facts.Import) bool { return i.Kind == facts.Load && strings.HasPrefix(i.Module, dots) })
	if at < 0 {
		return false
	}
	// A module that is meant to work both ways falls back on the bare name.
	relative := m.Facts.Imports[at]
	return !m.imports(firstPart(cmp.Or(strings.TrimLeft(relative.Module, "."), relative.Name)))
}

// mayBeOnPath reports whether a package's folder may serve an importer as a root. That is common for the importer's own
// folder and for an outermost package. Deeper down, it takes a module that nothing ties to the package.
func (l *layout) mayBeOnPath(o offer, importer *Module) bool {
	if o.root == importer.folder || o.root.parent == nil || !o.root.parent.inPackage {
		return true
	}
	return !l.innerParts()[o.name] && (o.module == nil || !o.module.imports(firstPart(o.root.importName)))
}

// findInnerParts returns the names that some import of the project spells after a dot, or asks a package for.
func (l *layout) findInnerParts() map[string]bool {
	parts := map[string]bool{}
	for _, m := range l.modules {
		for _, statement := range m.Facts.Imports {
			if first, rest, _ := strings.Cut(statement.Module, "."); first == "" || l.offers[first] != nil {
				for part := range strings.SplitSeq(rest, ".") {
					parts[part] = true
				}
				parts[statement.Name] = true
			}
		}
	}
	return parts
}
