package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/pyname"
)

// mount is a folder or file that metadata installs under another name.
type mount struct {
	packaging.Mount
	place  Place
	folder *folder // the one with the metadata
}

// findMounts names the folders and files that are installed elsewhere. A copy keeps its own name,
// unless it is a package that nothing imports by that.
func (l *layout) findMounts(projects []*packaging.Project) (mounts []mount) {
	for _, project := range projects {
		for _, declared := range project.Mounts {
			place, home := l.placeAt(declared.Path), l.top.find(project.Dir)
			switch f := place.folder; {
			case !place.Exists() || !pyname.IsDotted(declared.Name):
				continue
			case f == nil && place.module.IsPackage():
				declared.Name = strings.TrimSuffix(declared.Name, ".__init__")
				place = place.module.Place()
			case f == nil && !declared.IsCopy:
				place.module.mountedAs = declared.Name
			case f != nil && (!declared.IsCopy || f.init != nil && !f.isSpelled() && f.parent != nil && f.parent.init == nil):
				f.mountedAs = declared.Name
			}
			mounts = append(mounts, mount{declared, place, cmp.Or(home, l.top)})
		}
	}
	// A package must be there before another is put into it.
	slices.SortStableFunc(mounts, func(a, b mount) int { return strings.Count(a.Name, ".") - strings.Count(b.Name, ".") })
	return mounts
}

// placeAt returns the folder or the module at a path.
func (l *layout) placeAt(file string) Place {
	if f := l.top.find(file); f != nil {
		return f.place()
	}
	if f := l.top.find(path.Dir(file)); f != nil && path.Ext(file) == ".py" {
		return Place{module: f.modules[stemOf(file)]}
	}
	return Place{}
}

// attach makes a mount importable by its name. The packages on the way are made up if the project has no folder for them.
func (l *layout) attach(m mount) {
	root, parts := m.folder.member.folder, strings.Split(m.Name, ".")
	var host *folder
	for i, part := range parts {
		found, isLast := l.installed(root, host, part), i == len(parts)-1
		switch {
		case found.folder != nil && isLast && m.place.folder != nil:
			found.folder.merge(m.place.folder)
		case found.folder == nil || isLast:
			if found = m.place; !isLast {
				madeUp := newFolder(nil, part)
				madeUp.parent, madeUp.depth, madeUp.member, madeUp.root = root, root.depth+1, root.member, root
				madeUp.importName, madeUp.mountedAs, madeUp.host = strings.Join(parts[:i+1], "."), part, host
				madeUp.identity = identify(madeUp.path, madeUp.importName)
				found = madeUp.place()
			}
			if host != nil {
				put(&host.links, part, found)
			} else {
				top := l.enter(part)
				top.offers = append(top.offers, offer{found, part, root})
			}
		}
		if !isLast {
			host = found.folder
		}
	}
	if f := m.place.folder; f != nil && f.mountedAs == m.Name && host != nil && strings.HasPrefix(m.Name, host.importName+".") {
		f.host = host
	}
	m.place.addAliases(m.Name)
}

// installed returns what a member already installs under a name, in a package or, if host is nil, at the top.
func (l *layout) installed(root, host *folder, name string) Place {
	if host != nil {
		return host.place().Child(name)
	}
	for _, candidate := range l.named(name).offers {
		if candidate.root.member == root.member && candidate.root.sideTree == nil && candidate.folder != nil && candidate.folder.importName == name {
			return candidate.Place
		}
	}
	return Place{}
}

// merge makes two folders portions of one package, so that each has the other's modules too.
func (f *folder) merge(other *folder) {
	for _, portion := range append(slices.Clone(f.portions), f) {
		if portion != other && !slices.Contains(portion.portions, other) {
			portion.portions, other.portions = append(portion.portions, other), append(other.portions, portion)
		}
	}
}

// addAliases notes that a place, and what lies below it, can be imported under a name.
func (p Place) addAliases(name string) {
	if p.module != nil {
		p.module.Aliases = append(p.module.Aliases, name)
	}
	if p.folder != nil {
		p.folder.addAliases(name)
	}
}

func (f *folder) addAliases(name string) {
	for stem, m := range f.modules {
		if !m.IsPackage() {
			m.Aliases = append(m.Aliases, name+"."+stem)
		}
	}
	for _, child := range f.children {
		child.place().addAliases(name + "." + child.name)
	}
}
