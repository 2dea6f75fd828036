package workspace

import (
	"path"
	"slices"
	"strings"
)

// Scope says which files a tree lists. All scopes obey the same ignore rules.
type Scope uint8

// The scopes.
const (
	PythonScope Scope = iota // Python, with the configuration and documentation that its index reads
	OthersScope              // the other languages, with the manifests that place their imports
	AnyScope
)

// With returns the same project in another scope. It is closed with t.
func (t *Tree) With(scope Scope) *Tree { return &Tree{t.Path, t.root, scope} }

func (s Scope) lists(name string, atRoot bool) bool {
	switch s {
	case PythonScope:
		return IsPython(name) || IsConfig(name, atRoot)
	case OthersScope:
		return Language(name) != "" && !IsPython(name) || IsManifest(name) || atRoot && (name == pyproject || name == codemapIgnore)
	}
	return true
}

// IsManifest reports whether a file says how another language's imports are written.
func IsManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "Cargo.toml", "package.json", "tsconfig.json", "jsconfig.json"}, path.Base(file))
}

// extensions holds those of each language that has an outline.
var extensions = [...][2]string{
	{"python", "py pyi"}, {"markdown", "md markdown"}, {"rst", "rst"},
	{"go", "go"}, {"rust", "rs"}, {"javascript", "js mjs cjs jsx"}, {"typescript", "ts mts cts"}, {"tsx", "tsx"}, {"java", "java"},
	{"c", "c"}, {"cpp", "cc cpp cxx h hh hpp hxx"}, {"csharp", "cs"}, {"ruby", "rb rake"}, {"php", "php"}, {"kotlin", "kt kts"}, {"swift", "swift"},
	{"scala", "scala sc"}, {"elixir", "ex exs"}, {"shell", "sh bash"}, {"sql", "sql"}, {"css", "css"},
}

// Language returns the language of a file by its name; "" if it has no outline.
func Language(file string) string {
	extension := strings.TrimPrefix(path.Ext(file), ".")
	for _, language := range extensions {
		for known := range strings.FieldsSeq(language[1]) {
			if known == extension || language[0] != "python" && strings.EqualFold(known, extension) {
				return language[0]
			}
		}
	}
	return ""
}
