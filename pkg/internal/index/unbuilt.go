package index

// UnbuiltModules has the generated and compiled modules that the project imports, and that are not indexed. It is sorted by name.
var UnbuiltModules = Section[Unbuilt]{"unbuilt_modules"}

// Unbuilt is a module that has not been built yet, that git ignores, or that is no Python file.
type Unbuilt struct {
	Name      string `json:"name"`
	Importers []int  `json:"importers"`
}
