package imports

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

func (l *layout) locate(importer *Module, name string) Source {
	found := Source{Name: name}
	if strings.HasPrefix(name, ".") {
		found = l.locateRelative(importer, name)
	} else {
		found.Place, found.Internal = l.locateAbsolute(importer, name)
	}
	if found.module != nil {
		found.Name = found.module.Name
	}
	return found
}

func (l *layout) locateRelative(importer *Module, name string) Source {
	rest := strings.TrimLeft(name, ".")
	f := importer.folder
	for level := len(name) - len(rest); level > 1; level-- {
		if f = f.parent; f == nil {
			return Source{Name: name, Internal: true}
		}
	}
	found := Source{Place: f.place().descend(rest), Internal: true}
	if found.module != nil {
		return found // locate fills in the name
	}
	found.Name = cmp.Or(joinDotted(f.dottedName(), rest), name)
	if !found.Exists() && f.importName != "" {
		found.Place, _ = l.locateAbsolute(importer, found.Name) // in another portion of a namespace package
	}
	return found
}

// locateAbsolute searches the roots that the importer can see, nearest first.
func (l *layout) locateAbsolute(importer *Module, name string) (found Place, internal bool) {
	first, rest, _ := strings.Cut(name, ".")
	var bareFolder Place
	var room [2]offer
	for _, candidate := range l.visibleOffers(room[:0], importer, first) {
		reached, closed := candidate.follow(rest)
		if reached.module != nil || closed {
			return reached, true
		}
		// A bare folder counts only if it is imported as a package: "redis/" may just hold scripts.
		if reached.Exists() && reached.folder.importName != "" && !bareFolder.Exists() {
			bareFolder = reached
		}
		internal = internal || candidate.module != nil
	}
	return bareFolder, internal || bareFolder.Exists()
}

// follow descends, and reports whether the way led through a regular module or
// package. Python then looks in no other root.
func (p Place) follow(dotted string) (reached Place, closed bool) {
	for {
		closed = closed || p.module != nil && !p.module.Facts.ExtendsPath
		if dotted == "" || !p.Exists() {
			return p, closed
		}
		var name string
		name, dotted, _ = strings.Cut(dotted, ".")
		p = p.Child(name)
	}
}

// isStdlib reports whether the project is Python's standard library.
func (l *layout) isStdlib() bool { return l.isOffered("encodings") }

// visibleOffers returns what a top-level name may mean to the importer, the likeliest first. It fills visible, which is empty.
func (l *layout) visibleOffers(visible []offer, importer *Module, name string) []offer {
	home, top := importer.folder, l.named(name)
	if top == &notOffered && (home.isPackage() || home.isRoot) {
		return nil
	}
	inStdlib := top.inStdlib || top == &notOffered && stdlib.Has(name)
	if inStdlib && slices.Contains(preloaded, name) && !l.isStdlib() {
		return nil
	}
	for _, candidate := range l.offersNear(home.member, top) {
		// Only the root that a program runs from comes before the standard library.
		shadowsStdlib := candidate.module != nil && candidate.root == cmp.Or(home.root, home) && candidate.root.declared < byConvention
		if (!inStdlib || shadowsStdlib) && (candidate.module != importer || importer.IsPackage()) && l.sees(importer, candidate) {
			visible = append(visible, candidate)
		}
	}
	if len(visible) > 1 {
		slices.SortStableFunc(visible, func(a, b offer) int {
			return cmp.Or(
				count(a.mirrors(visible))-count(b.mirrors(visible)),
				count(!a.root.contains(home) && a.root.declared == undeclared)-count(!b.root.contains(home) && b.root.declared == undeclared),
				sharedDepth(b.root, home)-sharedDepth(a.root, home),
				int(b.root.declared-a.root.declared), a.root.sourceRank-b.root.sourceRank,
				a.root.depth-b.root.depth, strings.Compare(a.root.path, b.root.path))
		})
	}
	if home.isPackage() || home.isRoot {
		return visible
	}
	sibling := offer{home.place().Child(name), name, home}
	switch {
	case !sibling.Exists() || sibling.module == importer || sibling.folder == nil && sibling.module.importsOwnName():
		return visible
	case home.importName == "" && !home.isAnchor && (sibling.module != nil || !inStdlib):
		return slices.Insert(visible, 0, sibling) // a script's folder comes first on sys.path
	case !inStdlib && (importer.Facts.MainGuard || importer.Entity != "pkg" || !home.inPackage && (home.root == nil || home.root.declared == undeclared)) && !home.member.requires(name):
		return append(visible, sibling)
	}
	return visible
}

// importsOwnName reports whether a module is named after a distribution that it uses, like Celery's celery.py.
func (m *Module) importsOwnName() bool { return m.imports(m.stem) }

// imports reports whether one of a module's absolute imports starts with a name.
func (m *Module) imports(top string) bool {
	return slices.ContainsFunc(m.Facts.Imports, func(i facts.Import) bool { return firstPart(i.Module) == top })
}

// mirrors reports whether the offer is a package of tests named after the package that it tests.
func (o offer) mirrors(all []offer) bool {
	return o.root.sideTree != nil && o.folder != nil && o.folder.holdsTests && slices.ContainsFunc(all, func(other offer) bool {
		return other.root.sideTree == nil && other.root.member == o.root.member && other.folder != nil
	})
}

// sees reports whether an offer's root is on the importer's path.
func (l *layout) sees(importer *Module, o offer) bool {
	home, root := importer.folder, o.root
	switch {
	case root.contains(home), root.declared == byUser:
		return true
	case root.sideTree != nil && !root.sideTree.contains(home) && (root.declared < byPytest || root.member != home.member):
		return false
	case root.member.folder.contains(home):
		return root.declared != undeclared || !home.member.requires(o.name)
	case o.folder != nil && o.folder.sideTree == o.folder:
		return false // another member's tests
	}
	return l.dependsOn(home.member, root.member) || root.member.provides(o.name) || home.member.folder.contains(root) && !home.member.requires(o.name)
}
