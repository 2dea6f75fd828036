package facts

// DocRef is a reference to code in documentation.
type DocRef struct {
	Role   string // "func", "autoclass", "mkdocs" and so on
	Target string // dotted
	// Module and Class are what a relative target starts from, as far as the text itself says.
	Module, Class string
	Line, Column  int // of the target
	// Fuzzy is set for a target after a dot, which Sphinx takes as the end of any name.
	Fuzzy bool
	// Declares is set for a directive that defines its target for the docs, whether or not the code has it.
	Declares bool
}

// MkDocs is the role of every mkdocstrings reference.
const MkDocs = "mkdocs"
