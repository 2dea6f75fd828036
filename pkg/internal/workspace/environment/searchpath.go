package environment

import (
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
)

// searchPath is where imports look: site-packages, and the places that editable installs add.
type searchPath struct {
	dirs []string
	// mapped has the modules that an import hook finds, each with its folder or its file less the extension.
	mapped map[string]string
	// namespaces are the packages above those.
	namespaces map[string]bool
	additions  []addition
}

// addition is a place that a file in site-packages adds.
type addition struct {
	path     string
	isModule bool   // or else a folder of modules
	file     string // the one that adds it
}

// dir returns the folder that holds its modules.
func (a addition) dir() string {
	if a.isModule {
		return filepath.Dir(a.path)
	}
	return a.path
}

func (e *Environment) searchPath() *searchPath {
	if e.search != nil {
		return e.search
	}
	e.search = &searchPath{mapped: map[string]string{}, namespaces: map[string]bool{}}
	for _, s := range e.sites {
		e.search.dirs = append(e.search.dirs, s.path)
		for _, name := range s.pathFiles {
			file := filepath.Join(s.path, name)
			content := e.readMetadata(file, true)
			for _, line := range pathLines(name, content) {
				e.addDir(s, line, file)
			}
			for _, pair := range mappings(name, content) {
				e.addModule(pair[0], pair[1], file)
			}
		}
	}
	return e.search
}

func (e *Environment) addDir(s *site, dir, file string) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.path, dir)
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	if dir = filepath.Clean(dir); e.isProject(dir) || dir == s.path || !e.mayRead(dir) {
		return
	}
	if e.search.additions = append(e.search.additions, addition{dir, false, file}); !slices.Contains(e.search.dirs, dir) {
		e.search.dirs = append(e.search.dirs, dir)
	}
	if stem, ok := strings.CutSuffix(filepath.Base(file), eggLink); ok { // its metadata is beside the source
		linked := newInstall(s, filepath.Join(dir, strings.ReplaceAll(stem, "-", "_")+eggInfo))
		linked.files = map[string]int64{filepath.Base(file): -1}
		s.installs = append(s.installs, linked)
	}
}

func (e *Environment) addModule(name, target, file string) {
	target = strings.TrimSuffix(strings.TrimSuffix(filepath.Clean(target), ".py"), string(filepath.Separator)+"__init__")
	if parent, err := filepath.EvalSymlinks(filepath.Dir(target)); err == nil {
		target = filepath.Join(parent, filepath.Base(target))
	}
	if !filepath.IsAbs(target) || e.isProject(target) || e.search.mapped[name] != "" {
		return
	}
	e.search.mapped[name], e.search.additions = target, append(e.search.additions, addition{target, true, file})
	for i := range name {
		if name[i] == '.' {
			e.search.namespaces[name[:i]] = true
		}
	}
}

// isPathFile reports whether a file in site-packages adds to where imports look.
func isPathFile(name string) bool {
	return name[0] != '.' && (strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, eggLink)) || isImportHook(name)
}

// isImportHook knows the hooks of setuptools and of the editables package, which hatch and pdm use.
func isImportHook(name string) bool {
	return strings.HasSuffix(name, ".py") && (strings.HasPrefix(name, "__editable___") || strings.HasPrefix(name, "_editable_impl_"))
}

// pathLines returns the folders that a .pth or .egg-link file names. A line that starts with import is code.
func pathLines(name string, content []byte) (dirs []string) {
	if isImportHook(name) {
		return nil
	}
	for _, line := range textfile.Lines(content) {
		if line = strings.TrimRight(line, " \t"); line != "" && line[0] != '#' && !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "import\t") {
			dirs = append(dirs, line)
		}
	}
	if strings.HasSuffix(name, eggLink) { // the second line is the way back to setup.py
		return dirs[:min(1, len(dirs))]
	}
	return dirs
}

// mappings returns each module's name and path from an import hook, which has lines like these:
//
//	MAPPING: dict[str, str] = {'shop': '/src/shop'}
//	F.map_module('shop', '/src/shop/__init__.py')
func mappings(name string, content []byte) (pairs [][2]string) {
	if !isImportHook(name) {
		return nil
	}
	for _, line := range textfile.Lines(content) {
		if strings.HasPrefix(line, "MAPPING") || strings.HasPrefix(line, "F.map_module(") {
			for texts := stringsIn(line); len(texts) >= 2; texts = texts[2:] {
				pairs = append(pairs, [2]string(texts))
			}
		}
	}
	return pairs
}

// stringsIn returns the strings that repr wrote in a line.
func stringsIn(line string) (texts []string) {
	var quote byte
	var text []byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == 0:
			if c == '\'' || c == '"' {
				quote, text = c, text[:0]
			}
		case c == quote:
			quote, texts = 0, append(texts, string(text))
		case c == '\\' && i+1 < len(line):
			i++
			text = append(text, line[i])
		default:
			text = append(text, c)
		}
	}
	return texts
}
