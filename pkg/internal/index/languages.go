package index

import "codemap/pkg/internal/index/outline"

// LanguagesExtension is the extension of the language index, which covers the languages other than Python.
// It has the same format as the Python index, but only the sections below. It is built on first use.
const LanguagesExtension = ".others"

// The sections of the language index. Each has a record for every file in its snapshot.
var (
	SourceCatalog = Section[SourceSummary]{"source_catalog"}
	Sources       = Section[Source]{"sources"}
	SourceNames   = Section[string]{"source_names"} // the names of a file's symbols, each followed by NameEnd
	SourceImports = Section[[]SourceImport]{"source_imports"}
)

// NameEnd ends each name in SourceNames. Two spaces cannot occur in a name, whose white space is collapsed.
const NameEnd = "  "

// SourceSummary holds the fields of a file that listings need. Language is "" for a manifest, such as go.mod.
type SourceSummary struct {
	Language string `json:"language,omitempty"`
	Lines    int    `json:"lines,omitempty"`
	Skipped  string `json:"skipped,omitempty"`
}

// Source is what parsing one file finds, before its imports are linked to other files.
type Source struct {
	outline.File
	Calls []Call `json:"calls,omitempty"`
	// Statements are the file's import statements, as written.
	Statements []Statement `json:"statements,omitempty"`
	// Exports maps an exported name of a JavaScript or TypeScript file, including "default", to its local name if that differs.
	Exports map[string]string `json:"exports,omitempty"`
}

// Call is an unresolved call. Name is the last component of what is called.
type Call struct {
	Name string `json:"n"`
	// Qualifier is the name before that, or "?" for any other receiver.
	Qualifier string `json:"q,omitempty"`
	Line      int    `json:"l"`
	Owner     int    `json:"o"` // the position of the enclosing symbol, or -1
	// IsPassed is set for a name in a component's markup that is not called there, but may be by whatever receives it.
	IsPassed bool `json:"p,omitempty"`
}

// Statement is the text of an import statement, with its line.
type Statement struct {
	Text string `json:"text"`
	Line int    `json:"line"`
}

// SourceImport is one import, bound to files.
type SourceImport struct {
	Written string `json:"written"`
	Line    int    `json:"line"`
	Files   []int  `json:"files,omitempty"` // none if it lies outside the project
	// Names maps each local name that the import binds to the name in those files, or to "" if it means the module itself.
	Names map[string]string `json:"names,omitempty"`
	// IsWildcard is set for a wildcard import. Reexports is set if the file re-exports the imported names.
	IsWildcard bool `json:"all,omitempty"`
	Reexports  bool `json:"passes,omitempty"`
}
