package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"codemap/pkg/internal/base/parallel"
)

// List finds the files that feed the index: Python files that git tracks or
// does not ignore, documentation and configuration. The entries of Files have only their
// paths. known may give git's settings from an earlier listing.
func (t *Tree) List(config Config, known *GitSettings, overlay Overlay) *Snapshot {
	return (&walker{Tree: t, config: config, overlay: overlay, seeksUnseen: t.scope == PythonScope}).list(known)
}

// Lists reports whether List would include a file. It reads only the folders on that file's path.
func (t *Tree) Lists(file string) bool {
	config, _ := t.Config(nil)
	return (&walker{Tree: t, config: config, onlyFile: file}).list(nil).Find(file) != nil
}

func (w *walker) list(known *GitSettings) *Snapshot {
	w.out = &Snapshot{Started: time.Now().UnixNano()}
	if w.out.Environment = w.config.Chosen; w.config.Chosen.Path != "" {
		w.environment = w.shortest(w.config.Chosen.Path)
	}
	w.overlaid, w.indexes = overlaidEntries(w.overlay), map[*checkout]*gitIndex{}
	w.out.Overlaid = slices.Sorted(maps.Keys(w.overlay))
	var top folder
	if checkout, ok := findCheckout(w.Path); ok {
		top.rules = w.enterCheckout(checkout, known)
	}
	w.watch(pyproject)
	w.watch(codemapIgnore)
	// The folders at each depth are read in parallel, and then processed in order.
	for w.next = []folder{top}; len(w.next) > 0; {
		level, contents := w.next, make([]folderContent, len(w.next))
		w.next = nil
		parallel.Each(len(level), func(i int) {
			if contents[i].watch.Path = path.Clean(level[i].path); !level[i].hidesDisk {
				contents[i] = w.readFolder(contents[i].watch.Path)
			}
		})
		for i, dir := range level {
			w.walk(dir, w.entriesOf(dir, contents[i]))
		}
	}
	slices.SortFunc(w.out.Files, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(w.out.Links, func(a, b Link) int { return strings.Compare(a.Path, b.Path) })
	if w.seeksUnseen {
		w.finishUnseen()
	}
	sortWatches(w.out.Watches)
	return w.out
}

type walker struct {
	*Tree
	config      Config
	overlay     Overlay
	overlaid    map[string]map[string]fs.FileMode // the type of each overlaid entry, by folder and name
	out         *Snapshot
	next        []folder
	environment string // the folder of the chosen one, or ""
	onlyFile    string // if set, only the folders that lead to this file are read

	checkout *checkout
	prefix   string                  // the project's root relative to the top of the checkout, with a final slash; or ""
	indexes  map[*checkout]*gitIndex // each is read on first use

	seeksUnseen bool
	unseenCount int
	hasCode     bool // outside nested repositories
}

// folder is a folder with what it inherits from those above.
type folder struct {
	path     string // "" for the root, otherwise with a final slash
	rules    ignoreRules
	ignored  bool // by git
	excluded bool // by the configuration, or as third-party code
	included bool
	// hidesDisk is set if an overlay has the folder, or one above it, as absent. Only what the overlay puts in it is there.
	hidesDisk bool
	inVenv    bool // the project itself is a virtual environment
	// unlisted is set if it is walked only for its unseen files, and unrelated if none of its files counts as one.
	unlisted, unrelated bool
	repository          string    // the outermost nested one that it lies in
	nested              *checkout // the innermost
	nestedPath          string
}

func (w *walker) watch(path string) {
	w.out.Watches = append(w.out.Watches, Entry{Path: path, Stamp: StampOf(w.Abs(path))})
}

// enterCheckout returns the ignore rules that the project's root inherits from git's settings and from its parent folders.
func (w *walker) enterCheckout(c checkout, known *GitSettings) (rules ignoreRules) {
	if known == nil {
		settings := c.settings()
		known = &settings
	}
	w.out.Git = *known
	for _, file := range known.ConfigFiles {
		w.watch(file)
	}
	add := func(file, base string) {
		if filepath.IsAbs(file) {
			w.watch(file)
			rules = rules.with(readGitFile(file), base, known.IgnoreCase)
		}
	}
	add(known.ExcludesFile, "")
	add(filepath.Join(c.commonDir, "info", "exclude"), "")
	if below, _ := filepath.Rel(c.top, w.Path); below != "." {
		for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
			add(filepath.Join(c.top, w.prefix, ".gitignore"), w.prefix)
			if rules.ignores(w.prefix+name, true, known.IgnoreCase) {
				w.prefix = ""
				return nil // the root is itself ignored, so treat it as outside the checkout
			}
			w.prefix += name + "/"
		}
	}
	w.checkout = &c
	return rules
}

// tracks reports whether git tracks the file at path or, if path ends in a slash, any file below it.
func (w *walker) tracks(dir folder, path string) bool {
	c := cmp.Or(dir.nested, w.checkout)
	if c == nil {
		return false
	}
	inCheckout := w.prefix + path
	if dir.nested != nil {
		inCheckout = strings.TrimPrefix(path, dir.nestedPath)
	}
	tracked := w.indexOf(c).tracked
	i, found := slices.BinarySearch(tracked, inCheckout)
	return found || strings.HasSuffix(path, "/") && i < len(tracked) && strings.HasPrefix(tracked[i], inCheckout)
}

func (w *walker) indexOf(c *checkout) *gitIndex {
	if w.indexes[c] == nil {
		w.watch(filepath.Join(c.gitDir, "index"))
		w.indexes[c] = c.readIndex(w.out.Git.hashSize(), w.scope)
		w.out.Watches[len(w.out.Watches)-1].Hash = w.indexes[c].hash()
	}
	return w.indexes[c]
}

func (w *walker) isIgnored(dir folder, file string) bool {
	return (dir.ignored || dir.rules.ignores(w.prefix+file, false, w.out.Git.IgnoreCase)) && !w.tracks(dir, file)
}

type dirEntry struct {
	name string
	mode fs.FileMode
}

func (w *walker) walk(dir folder, entries []dirEntry) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e dirEntry) bool { return e.name == name })
	}
	isVenv := path.Clean(dir.path) == w.environment || slices.ContainsFunc(entries, func(e dirEntry) bool { return MarksEnvironment(e.name) })
	if dir.path == "" {
		dir.inVenv = isVenv
	} else if isVenv || has(".git") {
		isAdmitted := w.admitThirdParty(&dir)
		if dir.unrelated = dir.unrelated || isVenv; !isVenv {
			w.enterRepository(&dir)
		}
		if !isAdmitted && !w.entersUnlisted(&dir) {
			return
		}
	}
	if has(".gitignore") && !dir.ignored {
		w.watch(dir.path + ".gitignore")
		content, _ := w.ReadThrough(w.overlay, dir.path+".gitignore", MaxConfigSize, nil)
		dir.rules = dir.rules.with(content, w.prefix+dir.path, w.out.Git.IgnoreCase)
	}
	for _, entry := range entries {
		if entry.mode.IsDir() {
			w.descend(dir, entry.name)
		} else {
			w.file(dir, entry)
		}
	}
}

// EnvironmentMarks are the entries that make a folder a virtual environment.
var EnvironmentMarks = []string{"pyvenv.cfg", "conda-meta"}

// MarksEnvironment reports whether name is one of EnvironmentMarks.
func MarksEnvironment(name string) bool { return slices.Contains(EnvironmentMarks, name) }

// admitThirdParty excludes a virtual environment, node_modules or nested repository, unless an include pattern names
// it or a path inside it. It reports whether to walk the folder.
func (w *walker) admitThirdParty(dir *folder) bool {
	name := strings.TrimSuffix(dir.path, "/")
	dir.excluded, dir.included = true, matchesAny(w.config.include, name, path.Base(name))
	return !dir.unlisted && (dir.included || mayMatchBelow(w.config.include, name, true))
}

func (w *walker) descend(parent folder, name string) {
	path := parent.path + name
	if name == ".git" || name == ".hg" || name == ".svn" || name == "__pycache__" || name == StateDir || strings.HasSuffix("/"+path, "/"+CacheDir) {
		return
	}
	if w.onlyFile != "" && !strings.HasPrefix(w.onlyFile, path+"/") {
		return
	}
	dir := parent
	dir.path, dir.hidesDisk = path+"/", dir.hidesDisk || w.isReplaced(path)
	dir.included = dir.included || matchesAny(w.config.include, path, name)
	dir.excluded = dir.excluded || matchesAny(w.config.exclude, path, name)
	dir.ignored = dir.ignored || dir.rules.ignores(w.prefix+path, true, w.out.Git.IgnoreCase)
	dir.unrelated = dir.unrelated || matchesAny(w.config.unrelated, path, name)
	if name == "node_modules" || name == "site-packages" && dir.inVenv {
		if dir.unrelated = true; !w.admitThirdParty(&dir) {
			return
		}
	}
	isListed := dir.included || !dir.excluded && (!dir.ignored || w.tracks(dir, dir.path)) || mayMatchBelow(w.config.include, path, false)
	if isListed && !dir.unlisted || w.entersUnlisted(&dir) {
		w.next = append(w.next, dir)
	}
}

func (w *walker) file(dir folder, entry dirEntry) {
	if entry.mode&fs.ModeSymlink != 0 && mayBeImported(entry.name) && !dir.unlisted {
		w.link(dir.path + entry.name)
	}
	path := dir.path + entry.name
	if w.seeksUnseen && !w.hasCode && (dir.repository == "" || dir.included) {
		w.hasCode = isCode(path) && !w.isIgnored(dir, path)
	}
	if !w.scope.lists(path) {
		return
	}
	if !entry.mode.IsRegular() {
		// A linked module or page would be indexed twice; linked metadata is followed within the project.
		if info, err := w.root.Stat(filepath.FromSlash(path)); !IsMetadata(path) && !IsManifest(path) && path != codemapIgnore || w.scope == AnyScope || err != nil || !info.Mode().IsRegular() {
			return
		}
	}
	wanted := path == pyproject || path == codemapIgnore || dir.included || matchesAny(w.config.include, path, entry.name)
	if !wanted && !dir.excluded && !matchesAny(w.config.exclude, path, entry.name) {
		wanted = !w.isIgnored(dir, path)
	}
	if wanted && !dir.unlisted {
		w.out.Files = append(w.out.Files, Entry{Path: path})
	} else if w.isUnseenFile(dir, entry.name) && w.hasRoomFor(dir, path) {
		w.out.Unseen = append(w.out.Unseen, Entry{Path: path})
	}
}

// link records the target of a symbolic link, if that is in the project. The target's files are listed under their
// real paths only.
func (w *walker) link(name string) {
	target, err := os.Readlink(w.Abs(name))
	if err != nil || !utf8.ValidString(name+target) {
		return
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(w.Abs(name)), target)
	}
	if relative, err := filepath.Rel(w.Path, target); err == nil && filepath.IsLocal(relative) {
		w.out.Links = append(w.out.Links, Link{name, filepath.ToSlash(relative)})
	}
}

// folderContent is a folder as it is on disk.
type folderContent struct {
	watch Entry
	found []os.DirEntry
	err   error
}

func (t *Tree) readFolder(name string) folderContent {
	content := folderContent{watch: Entry{Path: name, Stamp: StampOf(t.Abs(name))}}
	if content.found, content.err = os.ReadDir(t.Abs(name)); content.err == nil {
		content.watch.Hash = t.hashOfEntries(name, content.found)
	}
	return content
}

// entriesOf records a watch on a folder, and returns its entries with the overlay applied.
func (w *walker) entriesOf(dir folder, content folderContent) (entries []dirEntry) {
	w.out.Watches = append(w.out.Watches, content.watch)
	if err := content.err; err != nil && !errors.Is(err, fs.ErrNotExist) && w.overlaid[dir.path] == nil {
		if why := "cannot list the folder: " + Cause(err).Error(); !dir.unlisted {
			w.out.Problems = append(w.out.Problems, Problem{Path: content.watch.Path, Reason: why})
		} else if !matchesAbove(w.config.exclude, content.watch.Path) { // to exclude such a folder is the remedy for it
			w.addUnlisted(dir, content.watch.Path, why)
		}
	}
	overlaid := w.overlaid[dir.path]
	for _, entry := range content.found {
		mode, replaced := overlaid[entry.Name()]
		if replaced && mode.IsDir() && entry.Type()&fs.ModeSymlink != 0 && !w.isReplaced(dir.path+entry.Name()) {
			delete(overlaid, entry.Name()) // following the link could leave the project
		} else if !replaced {
			entries = append(entries, dirEntry{entry.Name(), entry.Type()})
		}
	}
	for name, mode := range overlaid {
		if mode.IsDir() || w.overlay[dir.path+name] != nil {
			entries = append(entries, dirEntry{name, mode})
		}
	}
	return entries
}

func (w *walker) isReplaced(path string) bool {
	_, replaced := w.overlay[path]
	return replaced
}

func overlaidEntries(overlay Overlay) map[string]map[string]fs.FileMode {
	folders := map[string]map[string]fs.FileMode{}
	for file := range overlay {
		for mode := fs.FileMode(0); file != ""; mode = fs.ModeDir {
			dir, name := path.Split(file)
			if folders[dir] == nil {
				folders[dir] = map[string]fs.FileMode{}
			}
			folders[dir][name] |= mode
			file = strings.TrimSuffix(dir, "/")
		}
	}
	return folders
}
