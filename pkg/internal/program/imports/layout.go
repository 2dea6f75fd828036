package imports

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// layout says which folders are roots and packages.
type layout struct {
	top           *folder
	modules       []*Module // by path
	members       []*member
	roots         []*folder
	mounts        []mount
	names         map[string]*topName
	membersByName map[string][]*member
	// hasExtendedPaths is set if any module adds a folder to its __path__.
	hasExtendedPaths bool
	innerParts       lazy[map[string]bool] // see isInnerPart

	changersByStem map[string][]*Module // the pathChangers of all folders
	loadedAs       map[string][]*Module // see findLoadedNames
}

func newLayout(in Input) *layout {
	l := &layout{top: newFolder(nil, in.RootName), names: make(map[string]*topName, len(in.Files)), membersByName: map[string][]*member{}}
	l.addFiles(in.Files)
	l.addLinks(in.Links)
	l.declare(in)
	l.gatherEvidence()
	l.mounts = l.findMounts(in.Projects)
	l.top.walk(l.classify)
	l.top.walk(func(f *folder) {
		f.identity = identify(f.path, f.importName)
		l.collectOffers(f)
	})
	for _, m := range l.mounts {
		l.attach(m)
	}
	l.extendPaths()
	return l
}

func (l *layout) addFiles(files []File) {
	modules, home, homePath := make([]Module, len(files)), l.top, ""
	l.modules = make([]*Module, len(files))
	for i, file := range files {
		dir, name := path.Split(file.Path)
		if dir != homePath {
			home, homePath = l.top.make(path.Clean(dir)), dir
		}
		m := &modules[i]
		m.File, m.folder, m.stem, l.modules[i] = file, home, stemOf(name), m
		home.add(m)
	}
}

func (f *folder) add(m *Module) {
	if !m.IsImportable() {
		m.stem = ""
	} else if source := f.modules[m.stem]; source != nil { // "a.py" sorts before "a.pyi"
		source.Stub, m.StubOf = m, source
	} else if f.modules[m.stem] = m; m.IsPackage() {
		f.init = m
	}
	for ; f != nil && !f.holdsTests && frameworks.IsTestStem(m.stem); f = f.parent {
		f.holdsTests = true
	}
}

// addLinks lets a symbolic link be imported as what it points to.
func (l *layout) addLinks(links []workspace.Link) {
	for _, link := range links {
		target := Place{}
		if f := l.top.find(link.Target); f != nil {
			target = f.place()
		} else if f := l.top.find(path.Dir(link.Target)); f != nil && workspace.IsPython(link.Path) {
			target.module = f.modules[stemOf(link.Target)]
		}
		if target.Exists() {
			put(&l.top.make(path.Dir(link.Path)).links, stemOf(link.Path), target)
		}
	}
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// declare marks what configuration and metadata say.
func (l *layout) declare(in Input) {
	mark := func(dir string, by declaration) {
		if f := l.top.find(dir); f != nil {
			f.declared = max(f.declared, by)
		}
	}
	l.top.member = &member{Project: &packaging.Project{Dir: "."}, folder: l.top}
	for _, project := range in.Projects {
		f := l.top.find(project.Dir)
		if f == nil {
			continue
		}
		// A setup.py inside a package builds that package; it starts no project.
		if f == l.top || project.Distribution && f.init == nil {
			f.member = &member{Project: project, folder: f}
			l.members = append(l.members, f.member)
			l.membersByName[project.Name] = append(l.membersByName[project.Name], f.member)
		}
		for _, dir := range project.Roots {
			if dir != project.Dir {
				mark(dir, byPackaging)
			}
		}
		for _, dir := range project.PythonPath {
			mark(dir, byPytest)
		}
	}
	for i, dir := range slices.Backward(in.SourceRoots) {
		if f := l.top.find(dir); f != nil {
			f.declared, f.sourceRank = byUser, i+1
		}
	}
}

// classify decides what a folder is. Its parent has been classified.
func (l *layout) classify(f *folder) {
	parent := f.parent
	if parent == nil {
		l.classifyTop()
		return
	}
	startsMember := f.member != nil
	if !startsMember {
		f.member = parent.member
	} else {
		parent.member.nested = append(parent.member.nested, f.member)
	}
	f.classifyEntity()
	if f.declared >= byPytest || startsMember {
		l.addRoot(f)
	}
	userRoot := parent.userRoot()
	switch {
	case userRoot != nil && (f.sourceRank == 0 || f.sourceRank > userRoot.sourceRank):
		f.joinParent()
	case f.declared == byUser:
		f.strayInit = true
	case f.mountedAs != "":
		f.importName, f.inPackage, f.root = f.mountedAs, true, f.member.folder
	case f.declared == byPackaging, startsMember:
		f.strayInit = true
	case parent.inPackage:
		f.joinParent()
	case f.init != nil && l.hasStrayInit(f):
		f.strayInit = true
		l.addRoot(f)
	case f.init != nil, f.declared != byPytest && l.isNamespace(f):
		f.joinParent()
		if parent.importName == "" {
			l.addRoot(parent)
		}
	case f.name == "src":
		f.declared = max(f.declared, byConvention)
		l.addRoot(f)
	}
}

// classifyTop handles a project root that may itself be a package.
func (l *layout) classifyTop() {
	top := l.top
	top.entity = "pkg"
	l.addRoot(top)
	switch {
	case top.mountedAs != "":
		top.importName = top.mountedAs
	case top.init != nil && top.declared == undeclared && !top.member.Distribution && isIdentifier(top.name) &&
		(top.isSpelled() || !l.childrenSpelledBare(top)):
		top.importName = top.name
	default:
		top.strayInit = true
		return
	}
	top.inPackage, top.root = true, top
}

func (l *layout) addRoot(f *folder) {
	if !f.isRoot {
		f.isRoot = true
		l.roots = append(l.roots, f)
	}
}

// userRoot returns the entry of src_roots that names the files in f, or nil.
func (f *folder) userRoot() *folder {
	if f.importName != "" {
		f = f.root
	}
	if f.declared == byUser {
		return f
	}
	return nil
}

// joinParent makes f a package in its parent, which is a package or a root.
func (f *folder) joinParent() {
	f.importName, f.root = joinDotted(f.parent.importName, f.name), f.parent.root
	if f.parent.importName == "" {
		f.root = f.parent
	}
	f.inPackage = f.parent.inPackage || f.init != nil
}

// hasStrayInit reports whether an outermost folder is a root despite its __init__.py.
// That is so for lib/ if the code says "import shop.cart" for lib/shop/cart.py, and never "import lib".
func (l *layout) hasStrayInit(f *folder) bool {
	if f.parent.importName != "" || f.parent.declared >= byPackaging || f.member.lists(f.name) || f.member.provides(f.name) && f.member.Name != "" {
		return false
	}
	if f.name == "src" {
		return slices.ContainsFunc(f.children, (*folder).isSpelled) // "src.x" can still be imported from the folder above
	}
	return f.sideTree == nil && !f.isSpelled() && !f.isAnchor && l.childrenSpelledBare(f)
}

// childrenSpelledBare reports whether the code imports a subfolder of f without naming f.
func (l *layout) childrenSpelledBare(f *folder) bool {
	for _, child := range f.children {
		if child.weigh().proven > 0 && !f.member.requires(child.name) && (f == l.top || l.top.folders[child.name] == nil) {
			return true
		}
	}
	return false
}

// isNamespace reports whether a folder without __init__.py, outside any package, is imported as a package.
func (l *layout) isNamespace(f *folder) bool {
	if !isIdentifier(f.name) {
		return false
	}
	deep, bare := f.weigh().deep, 0
	for _, child := range f.children {
		bare += child.weigh().deep
	}
	parent := f.parent
	switch {
	case parent.declared >= byConvention && parent != parent.member.folder, parent.importName != "":
		return deep+f.climbs >= bare && (f.name != "src" || deep > 0)
	case parent == f.member.folder && f.name != "src" && f.member.lists(f.name):
		return true
	case f.sideTree != nil && f.sideTree != f && f.member.holdsPackage(f.name):
		return false // tests that mirror the package's folders
	}
	return deep+f.climbs >= max(bare, 1) && (f.climbs > 0 || !f.member.requires(f.name))
}

func isIdentifier(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}
