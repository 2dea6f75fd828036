package index

import "codemap/pkg/internal/index/outline"

// OthersExtension is that of the second index, which holds the languages other than Python.
// It is a file of the same kind, with these sections alone, and is built on first use.
const OthersExtension = ".others"

// The sections of the second index, each with a record for every file of its snapshot.
var (
	SourceCatalog = Section[SourceSummary]{"source_catalog"}
	Sources       = Section[Source]{"sources"}
	SourceNames   = Section[string]{"source_names"} // the names of a file's symbols, each followed by NameEnd
	SourceImports = Section[[]SourceImport]{"source_imports"}
)

// NameEnd cannot be in a name, which is on one line with single spaces.
const NameEnd = "  "

// SourceSummary is what lists need of a file. A manifest has no language.
type SourceSummary struct {
	Language string `json:"language,omitempty"`
	Lines    int    `json:"lines,omitempty"`
	Skipped  string `json:"skipped,omitempty"`
}

// Source is what a file's bytes alone say.
type Source struct {
	outline.File
	Calls []Call `json:"calls,omitempty"`
	// Statements are those that import something, as they are written.
	Statements []Statement `json:"statements,omitempty"`
	// Exports gives a script's own name for each thing that it exports under another, "default" included.
	Exports map[string]string `json:"exports,omitempty"`
}

// Call is a call by the last name of what is called.
type Call struct {
	Name string `json:"n"`
	// Qualifier is the name before that, or "?" for any other receiver.
	Qualifier string `json:"q,omitempty"`
	Line      int    `json:"l"`
	Owner     int    `json:"o"` // the position of the symbol whose code it is, or -1
}

// Statement is a piece of source.
type Statement struct {
	Text string `json:"text"`
	Line int    `json:"line"`
}

// SourceImport is one import, bound to files.
type SourceImport struct {
	Written string `json:"written"`
	Line    int    `json:"line"`
	Files   []int  `json:"files,omitempty"` // none if it lies outside the project
	// Names gives, for each name that it binds, the name in those files; "" if it stands for the files themselves.
	Names map[string]string `json:"names,omitempty"`
	// All is set if it brings every name, and Passes if others get its names through this file.
	All    bool `json:"all,omitempty"`
	Passes bool `json:"passes,omitempty"`
}
