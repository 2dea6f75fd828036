package languages

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
)

// Linker binds the import statements of Go, Rust, JavaScript, TypeScript and Java to the project's files.
type Linker struct {
	paths     []string
	sources   []index.Source
	ids       map[string]int
	byDir     map[string][]int
	manifests map[string]string // by path
	// javaPackages maps each Java package to the files that declare it.
	javaPackages map[string][]int
	// units maps each Go module, Rust crate and npm package to its folder. A key is the manifest's file name, a space and
	// the unit's name.
	units map[string]string

	quoted, javaImport, braces *regexp.Regexp
}

// NewLinker takes the project's files in order, their statements, and the text of its manifests.
func NewLinker(paths []string, sources []index.Source, manifests map[string]string) *Linker {
	l := &Linker{
		paths: paths, sources: sources, ids: map[string]int{}, byDir: map[string][]int{}, manifests: manifests, javaPackages: map[string][]int{}, units: map[string]string{},
		quoted: regexp.MustCompile("[\"'`]([^\"'`]+)[\"'`]"), javaImport: regexp.MustCompile(`^(import|package)\s+(static\s+)?([\w.*]+)`), braces: regexp.MustCompile(`\{([^}]*)\}`),
	}
	unitName := regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)|^name\s*=\s*"([^"]+)"|"name"\s*:\s*"([^"]+)"`)
	for id, file := range paths {
		l.ids[file], l.byDir[path.Dir(file)] = id, append(l.byDir[path.Dir(file)], id)
		if match := unitName.FindStringSubmatch(manifests[file]); match != nil {
			l.units[path.Base(file)+" "+match[1]+strings.ReplaceAll(match[2], "-", "_")+match[3]] = path.Dir(file)
		}
		for _, statement := range sources[id].Statements {
			if match := l.javaImport.FindStringSubmatch(statement.Text); match != nil && match[1] == "package" && sources[id].Language == "java" {
				l.javaPackages[match[3]] = append(l.javaPackages[match[3]], id)
			}
		}
	}
	return l
}

// Link returns a file's imports.
func (l *Linker) Link(id int, source *index.Source) (imports []index.SourceImport) {
	bind := map[string]func(from, text string) []index.SourceImport{
		"go": l.goImport, "rust": l.rustImport, "java": l.javaImports, "javascript": l.scriptImport, "typescript": l.scriptImport, "tsx": l.scriptImport,
	}[source.Language]
	for _, statement := range source.Statements {
		for _, found := range bind(l.paths[id], statement.Text) {
			if !slices.Equal(found.Files, []int{id}) { // skip a self-import, such as Rust's "use super::*" in an inline module
				found.Line, found.Files = statement.Line, slices.DeleteFunc(slices.Clone(found.Files), func(file int) bool { return file == id })
				imports = append(imports, found)
			}
		}
	}
	return imports
}

// firstExisting returns the id of the first candidate that is a project file, as a list of one; or nil.
func (l *Linker) firstExisting(candidates ...string) []int {
	for _, candidate := range candidates {
		if id, ok := l.ids[path.Clean(candidate)]; ok {
			return []int{id}
		}
	}
	return nil
}

// inUnit converts an import path that starts with the name of one of the project's units to a path in the project.
func (l *Linker) inUnit(manifest, written string) (place string, ok bool) {
	for name := written; name != "."; name = path.Dir(name) {
		if dir, ok := l.units[manifest+" "+name]; ok {
			return path.Join(dir, written[len(name):]), true
		}
		if name == "/" {
			break
		}
	}
	return "", false
}
