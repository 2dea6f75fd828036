package languages

import (
	"cmp"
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
	// javaPackages holds the files of each package that one declares.
	javaPackages map[string][]int
	// units gives the folder of each Go module, crate and npm package, by its name.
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
			if !slices.Equal(found.Files, []int{id}) { // as Rust's "use super::*" in an inline module is
				found.Line, found.Files = statement.Line, slices.DeleteFunc(slices.Clone(found.Files), func(file int) bool { return file == id })
				imports = append(imports, found)
			}
		}
	}
	return imports
}

// first returns the first of some files that the project has.
func (l *Linker) first(candidates ...string) []int {
	for _, candidate := range candidates {
		if id, ok := l.ids[path.Clean(candidate)]; ok {
			return []int{id}
		}
	}
	return nil
}

// inUnit returns the place of an import path that starts with the name of one of the project's units.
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

func (l *Linker) goImport(_, text string) []index.SourceImport {
	match := l.quoted.FindStringSubmatchIndex(text)
	if match == nil {
		return nil
	}
	found, name := index.SourceImport{Written: text[match[2]:match[3]]}, strings.TrimSpace(text[:match[0]])
	dir, isOurs := l.inUnit("go.mod", found.Written)
	if root, isStandard := l.units["go.mod std"]; !isOurs && isStandard {
		dir, isOurs = path.Join(root, found.Written), true
	}
	for _, id := range l.byDir[dir] {
		if isOurs && strings.HasSuffix(l.paths[id], ".go") && !strings.HasSuffix(l.paths[id], "_test.go") {
			found.Files = append(found.Files, id)
		}
	}
	if found.All = name == "."; name == "" {
		if name = path.Base(found.Written); strings.TrimRight(name, "0123456789") == "v" {
			name = path.Base(path.Dir(found.Written))
		}
		name = cmp.Or(l.goPackage(found.Files), name)
	}
	found.Names = map[string]string{name: ""}
	return []index.SourceImport{found}
}

// goPackage returns the name that some files give their package, or "". A folder may also hold a generator in package main.
func (l *Linker) goPackage(files []int) string {
	for _, id := range files {
		if statements := l.sources[id].Statements; len(statements) > 0 {
			if words := strings.Fields(statements[0].Text); len(words) == 2 && words[0] == "package" && words[1] != "main" {
				return words[1]
			}
		}
	}
	return ""
}

func (l *Linker) javaImports(_, text string) []index.SourceImport {
	match := l.javaImport.FindStringSubmatch(text)
	switch {
	case match == nil:
		return nil
	case match[1] == "package": // it has no name, since it is not written as an import
		return []index.SourceImport{{Files: l.javaPackages[match[3]], All: true}}
	}
	parts := strings.Split(match[3], ".")
	last := parts[len(parts)-1]
	found := index.SourceImport{Written: match[3], All: last == "*", Names: map[string]string{last: last}}
	for i := len(parts) - 1; i > 0 && found.Files == nil; i-- {
		for _, id := range l.javaPackages[strings.Join(parts[:i], ".")] {
			if parts[i] == "*" || path.Base(l.paths[id]) == parts[i]+".java" {
				found.Files = append(found.Files, id)
			}
		}
	}
	return []index.SourceImport{found}
}
