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
	PythonScope    Scope = iota // Python, with the configuration, templates and documentation that its index reads
	LanguagesScope              // the languages other than Python, with the manifests that their imports depend on
	AnyScope
	CodeScope // only the files that may hold Python
)

// With returns the same project with another scope. The two share a handle, so closing t closes both.
func (t *Tree) With(scope Scope) *Tree { return &Tree{t.Path, t.root, scope} }

func (s Scope) lists(file string) bool {
	switch s {
	case PythonScope:
		return FeedsIndex(file)
	case LanguagesScope: // a tsconfig.json can extend a JSON file of any name
		return Language(file) != "" && !IsPython(file) || IsManifest(file) || path.Ext(file) == ".json" || file == pyproject || file == codemapIgnore
	case CodeScope:
		return MayBePython(file)
	}
	return true
}

// IsManifest reports whether a file, such as go.mod, is needed to resolve the imports of a language other than Python.
func IsManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "Cargo.toml", "package.json", "tsconfig.json", "jsconfig.json"}, path.Base(file))
}

// extensions lists each language that has an outline, with its file extensions.
var extensions = [...][2]string{
	{"python", "py pyi"}, {"markdown", "md markdown"}, {"rst", "rst"},
	{"go", "go"}, {"rust", "rs"}, {"javascript", "js mjs cjs jsx"}, {"typescript", "ts mts cts"}, {"tsx", "tsx"}, {"java", "java"},
	{"c", "c"}, {"cpp", "cc cpp cxx h hh hpp hxx"}, {"csharp", "cs"}, {"ruby", "rb rake"}, {"php", "php"}, {"kotlin", "kt kts"}, {"swift", "swift"},
	{"scala", "scala sc"}, {"elixir", "ex exs"}, {"shell", "sh bash"}, {"sql", "sql"}, {"css", "css"},
	{"vue", "vue"}, {"svelte", "svelte"},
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
