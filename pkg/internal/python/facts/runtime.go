package facts

// Patch is a place where a test replaces an attribute.
type Patch struct {
	// Owner is the object that Path starts from. It is Nothing if Path starts with a module's name.
	Owner ID
	Path  string // dotted; may hold the placeholders of a module name
	Form  PatchForm
	// Line is that of the call. NameLine and NameColumn place the last name of a computed Path, if that is written out.
	Line, NameLine, NameColumn int
	Symbol                     int // whose code it is, plus one
	Computed                   bool
	// Creates is set if the attribute need not exist.
	Creates bool
}

// PatchForm says how a patch is applied.
type PatchForm string

// The forms.
const (
	AsDecorator   PatchForm = "decorator"
	AsCall        PatchForm = "call"
	ByMocker      PatchForm = "mocker"
	ByMonkeypatch PatchForm = "monkeypatch"
)

// AnyFixture stands for the name of a fixture where that is computed.
const AnyFixture = "*"

// Spawn is a place where code starts another program.
type Spawn struct {
	Kind   SpawnKind
	Target string
	Line   int
}

// SpawnKind says what the target of a Spawn is.
type SpawnKind string

// The kinds of spawns.
const (
	RunsModule  SpawnKind = "module"  // python -m
	RunsScript  SpawnKind = "script"  // as much of the end of a path as is known
	RunsCommand SpawnKind = "command" // a program on PATH, which may be an entry point
	RunsCode    SpawnKind = "code"    // python -c, with a module that it imports
	LoadsFile   SpawnKind = "file"    // importlib, given a path as for a script; no other process
	RunsUnknown SpawnKind = "unknown" // python, with arguments that are computed
)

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
