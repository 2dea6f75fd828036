package environment

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/workspace"
)

// ownerOf returns the distribution of a file. It is nil only for a file outside the search path.
func (e *Environment) ownerOf(file string) *Distribution {
	e.searchPath() // which finds the installs that are only a link
	owner, ok := e.owners[file]
	if !ok && file == filepath.Clean(file) {
		if s := e.siteOf(file); s != nil {
			owner = e.ownerInSite(s, file)
		} else {
			owner = e.ownerElsewhere(file)
		}
		e.owners[file] = owner
	}
	return owner
}

func (e *Environment) ownerInSite(s *site, file string) *Distribution {
	name := filepath.ToSlash(file[len(s.path)+1:])
	found := e.installerOf(s, name)
	if found == nil {
		if added := e.additionOf(file); workspace.IsInside(s.path, added.path) { // such as an unpacked egg
			return e.madeUp(added.dir(), file)
		}
		return e.madeUp(s.path, file)
	}
	owner := e.distributionOf(found)
	// What is cached under a key is shared, so a file that was patched, or overwritten by another install, must not have it.
	if size, ok := found.files[name]; owner.Key != "" && ok && size >= 0 && size != workspace.StampOf(file).Size {
		if found.edited == nil {
			found.edited = &Distribution{Name: owner.Name, Version: owner.Version, environment: e, install: found}
		}
		return found.edited
	}
	return owner
}

// installerOf finds the install that lists a file. The likely ones are tried first, since their lists are long.
func (e *Environment) installerOf(s *site, file string) *install {
	top, _, _ := strings.Cut(file, "/")
	top = strings.TrimSuffix(strings.TrimSuffix(top, ".py"), ".pyi")
	if !strings.HasPrefix(top, "__editable__") && !strings.HasSuffix(top, distInfo) {
		top, _, _ = strings.Cut(top, ".")
	}
	topName, whole := normalize(top), normalize(strings.ReplaceAll(file, "/", "_"))
	declares := func(i *install) bool { return slices.Contains(e.topLevelOf(i), top) }
	mayHold := func(i *install) bool { return declares(i) || len(e.topLevelOf(i)) == 0 }
	modules := e.folder(s.path)
	for _, isLikely := range []func(*install) bool{
		func(i *install) bool { return strings.HasPrefix(whole, i.name+"_") },
		func(i *install) bool { return strings.Contains(i.name, topName) || strings.Contains(topName, i.name) },
		// Most distributions are named after their package, so bs4 is likely to come from one that is not.
		func(i *install) bool { return modules[i.name] == moduleFiles{} && mayHold(i) },
		declares,
		mayHold,
	} {
		for _, candidate := range s.installs {
			if isLikely(candidate) && e.lists(candidate, file) {
				return candidate
			}
		}
	}
	// Debian's packages and old eggs list no files.
	for _, candidate := range s.installs {
		if (candidate.name == topName || declares(candidate)) && len(e.filesOf(candidate)) == 0 {
			return candidate
		}
	}
	return nil
}

func (e *Environment) lists(i *install, file string) bool {
	_, ok := e.filesOf(i)[file]
	return ok
}

// additionOf returns the innermost addition that holds a file, or a zero one.
func (e *Environment) additionOf(file string) (best addition) {
	for _, added := range e.searchPath().additions {
		holds := workspace.IsInside(added.path, file) || added.isModule && strings.HasPrefix(file, added.path+".")
		if holds && (len(added.path) > len(best.path) || added.path == best.path && strings.HasSuffix(added.file, eggLink)) {
			best = added
		}
	}
	return best
}

// ownerElsewhere returns the distribution of a file that an editable install leads to.
func (e *Environment) ownerElsewhere(file string) *Distribution {
	best := e.additionOf(file)
	if best.path == "" || e.isProject(file) {
		return nil
	}
	if found := e.installerOf(e.siteOf(best.file), filepath.Base(best.file)); found != nil && e.distributionOf(found).Key == "" {
		return found.distribution
	}
	return e.madeUp(best.dir(), file)
}

// madeUp returns a distribution for the top-level package of a file below dir.
func (e *Environment) madeUp(dir, file string) *Distribution {
	top, _, _ := strings.Cut(strings.TrimLeft(file[len(dir):], string(filepath.Separator)), string(filepath.Separator))
	top, _, _ = strings.Cut(top, ".")
	path := filepath.Join(dir, top)
	if e.packages[path] == nil {
		e.packages[path] = &Distribution{Name: cmp.Or(normalize(top), top), environment: e, trees: treesAt(path)}
	}
	return e.packages[path]
}

// treesAt returns the paths that a module may have.
func treesAt(path string) []string { return []string{path, path + ".py", path + ".pyi"} }

func (e *Environment) distributionOf(i *install) *Distribution {
	if i.distribution != nil {
		return i.distribution
	}
	d := &Distribution{Name: i.name, Version: i.version, environment: e, install: i}
	i.distribution = d
	if len(e.filesOf(i)) == 0 {
		for _, top := range append([]string{i.name}, e.topLevelOf(i)...) {
			d.trees = append(d.trees, treesAt(filepath.Join(i.site.path, top))...)
		}
	}
	isEditable := false
	for _, added := range e.searchPath().additions {
		if filepath.Dir(added.file) == i.site.path && e.lists(i, filepath.Base(added.file)) && e.siteOf(added.path) == nil {
			isEditable, d.trees = true, append(d.trees, e.treesOf(i, added)...)
		}
	}
	if i.digest != "" && !isEditable {
		d.Key = strings.Map(func(r rune) rune {
			if isNameCharacter(r) {
				return r
			}
			return '_'
		}, i.name+"-"+i.version+"-"+i.digest)
	}
	// Installing the same version again changes no name in site-packages.
	e.readMetadata(i.listPath(), true)
	return d
}

// treesOf returns the packages that an editable install adds.
func (e *Environment) treesOf(i *install, added addition) (trees []string) {
	if added.isModule {
		return treesAt(added.path)
	}
	for _, top := range e.topLevelOf(i) {
		trees = append(trees, treesAt(filepath.Join(added.path, top))...)
	}
	if trees == nil {
		// The folder may be the top of a repository, with much that is no package.
		for top, files := range e.folder(added.path) {
			if files.dir == "" || strings.HasPrefix(i.name, normalize(top)) || e.folder(files.dir)["__init__"].runs() {
				trees = append(trees, treesAt(filepath.Join(added.path, top))...)
			}
		}
	}
	return trees
}
