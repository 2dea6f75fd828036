package environment

import (
	"path/filepath"
	"strings"

	"codemap/pkg/internal/workspace"
)

const (
	distInfo = ".dist-info"
	eggInfo  = ".egg-info"
	eggLink  = ".egg-link"
)

// site is one site-packages folder.
type site struct {
	path      string
	installs  []*install
	pathFiles []string
	// condaRecords names the files in conda-meta. It is nil until they are listed.
	condaRecords []string
}

// install is a distribution's metadata, which is read a part at a time.
type install struct {
	site          *site
	path          string // of the .dist-info or .egg-info
	name, version string

	topLevel []string // nil until it is read
	// files has the size of each file, or -1, by its slash-separated path in the site. It is nil until it is read.
	files  map[string]int64
	digest string // of the files' contents, or "" if they are unknown

	distribution *Distribution
	edited       *Distribution // the same without a key, for files that are no longer as they were installed
}

func (e *Environment) addSite(dir string) {
	s, entries := &site{path: dir}, e.seen.List(dir)
	e.sites = append(e.sites, s)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case isPathFile(name):
			s.pathFiles = append(s.pathFiles, name)
		case name[0] == '~': // what pip left of an install that it could not remove
		case strings.HasSuffix(name, distInfo), strings.HasSuffix(name, eggInfo):
			s.installs = append(s.installs, newInstall(s, filepath.Join(dir, name)))
		}
	}
	e.addFolder(dir, entries)
}

// newInstall takes the name and version from a path such as Django-5.2.dist-info or six-1.16.0-py3.12.egg-info.
func newInstall(s *site, path string) *install {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	for i := 1; i+1 < len(stem); i++ {
		if stem[i] == '-' && '0' <= stem[i+1] && stem[i+1] <= '9' {
			version, _, _ := strings.Cut(stem[i+1:], "-")
			return &install{site: s, path: path, name: normalize(stem[:i]), version: version}
		}
	}
	return &install{site: s, path: path, name: normalize(stem)}
}

// siteOf returns the site that a path lies below, or nil.
func (e *Environment) siteOf(path string) *site {
	for _, s := range e.sites {
		if path != s.path && workspace.IsInside(s.path, path) {
			return s
		}
	}
	return nil
}
