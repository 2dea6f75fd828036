package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// extendPaths gives each module that adds known folders to its __path__ the modules in them, and lists those that reorder sys.path.
func (l *layout) extendPaths() {
	for _, m := range l.modules {
		if slices.ContainsFunc(m.Facts.FrontFolders, func(written string) bool { return written != facts.Wildcard }) {
			m.folder.pathChangers = append(m.folder.pathChangers, m)
			put(&l.changersByStem, m.stem, append(l.changersByStem[m.stem], m))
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
	for _, candidate := range l.named(first).all() {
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

// frontFolders lists the folders that are put on sys.path ahead of others, as one module sees it.
type frontFolders struct {
	changers []*Module
	// isUnknown is set if the module itself puts a folder there of which nothing is known.
	// That counts for no other module, since it fits every namesake in the project.
	isUnknown bool
}

// frontOf returns the changes to sys.path that count for an importer: those that a module in its folder or above makes, or one that it imports.
func (l *layout) frontOf(importer *Module) frontFolders {
	front := frontFolders{isUnknown: slices.Contains(importer.Facts.FrontFolders, facts.Wildcard)}
	if l.changersByStem == nil {
		return front
	}
	for f := importer.folder; f != nil; f = f.parent {
		front.changers = append(front.changers, f.pathChangers...)
	}
	previous := "."
	for i := range importer.Facts.Imports {
		if first := firstPart(importer.Facts.Imports[i].Module); first != previous {
			front.changers, previous = append(front.changers, l.changersByStem[first]...), first
		}
	}
	return front
}

// inFront returns the modules of a name, other than found, in the folders that are put on sys.path ahead of others.
func (b *binder) inFront(name string, found *Module) (targets []*Module) {
	if b.front.changers == nil && !b.front.isUnknown {
		return nil
	}
	first, rest, _ := strings.Cut(name, ".")
	top := b.named(first)
	if top.inStdlib && slices.Contains(preloaded, first) {
		return nil
	}
	add := func(candidates []offer, isInFront bool) {
		for _, candidate := range candidates {
			if target := candidate.descend(rest).module; target != nil && target != found && (isInFront || b.front.mayHold(candidate.root)) {
				targets = append(targets, target)
			}
		}
	}
	add(top.offers, b.front.isUnknown)
	add(top.hidden, b.front.isUnknown)
	add(top.inner, false)
	return targets
}

func (front frontFolders) mayHold(f *folder) bool {
	return slices.ContainsFunc(front.changers, func(changer *Module) bool {
		return slices.ContainsFunc(changer.Facts.FrontFolders, func(written string) bool { return written != facts.Wildcard && changer.mayMean(written, f) })
	})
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
func (b *binder) possibleTargets(name string, found Place) (targets []*Module) {
	l, importer := b.layout, b.module
	dots := len(name) - len(strings.TrimLeft(name, "."))
	if found.module == nil && dots == 0 {
		targets = append(l.offPath(importer, name), l.loadedAs[name]...)
	}
	if dots == 0 {
		targets = append(targets, b.inFront(name, found.module)...)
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
	first, rest, _ := strings.Cut(name, ".")
	top := l.named(first)
	if top == &notOffered || top.inStdlib || importer.folder.member.requires(first) {
		return nil
	}
	for _, candidate := range slices.Concat(top.offers, top.hidden) {
		if m := candidate.descend(rest).module; m != nil {
			targets = append(targets, m)
		}
	}
	for _, candidate := range top.inner {
		// A package's own folder is on the path of a script in it, or after someone has put it there.
		isScript := candidate.root == importer.folder && (importer.Facts.MainGuard || importer.Entity != "pkg")
		m := candidate.descend(rest).module
		if m != nil && (isScript || importer.Facts.ChangesPath || candidate.mayStandAlone() && l.mayBeOnPath(candidate, importer)) {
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
	return (o.module == nil || !o.module.imports(firstPart(o.root.importName))) && !l.isInnerPart(o)
}

// isInnerPart reports whether some import of the project spells a name after a dot, or asks a package for it.
// Mostly its own package does, which saves looking at the whole project.
func (l *layout) isInnerPart(o offer) bool {
	return o.root.init != nil && l.innerPartsOf(o.root.init)[o.name] ||
		l.innerParts.get(func() map[string]bool { return l.innerPartsOf(l.modules...) })[o.name]
}

func (l *layout) innerPartsOf(modules ...*Module) map[string]bool {
	parts := map[string]bool{}
	for _, m := range modules {
		for _, statement := range m.Facts.Imports {
			if first, rest, _ := strings.Cut(statement.Module, "."); first == "" || l.isOffered(first) {
				for part := range strings.SplitSeq(rest, ".") {
					parts[part] = true
				}
				parts[statement.Name] = true
			}
		}
	}
	return parts
}
