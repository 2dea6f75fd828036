package index

import "codemap/pkg/internal/python/facts"

// The sections for what is not an ordinary use in code: configuration, tests, documentation and broken references.
var (
	Runtimes = Section[ModuleRuntime]{"runtimes"} // one for each module
	// DocLinks has, for each module, the references in documentation to it and to its symbols.
	DocLinks       = Section[[]DocLink]{"doc_links"}
	BrokenDocLinks = Section[BrokenDocLink]{"broken_doc_links"}
	// Danglings has, for each module, its uses of things that do not exist and its calls with wrong arguments.
	Danglings = Section[[]Dangling]{"danglings"}
	// Unbound has, for each module, its uses of names that no statement binds, and that a Supplier may still provide.
	Unbound = Section[[]Dangling]{"unbound"}
)

// ModuleRuntime is how a module takes part in programs and test runs.
type ModuleRuntime struct {
	// Parent is the id, plus one, of the package __init__ that runs before this module; 0 if there is none.
	Parent          int               `json:"parent,omitempty"`
	HasTopLevelCall bool              `json:"acts,omitempty"` // it does work on import, like a script without a main guard
	MainGuards      []facts.LineRange `json:"main_guards,omitempty"`
	// Exports is set if it has an __all__, and Exported holds what that names.
	Exports  bool       `json:"exports,omitempty"`
	Exported []SymbolID `json:"exported,omitempty"`
	Named    []int      `json:"named,omitempty"` // the modules that its strings name
	Spawns   []Spawn    `json:"spawns,omitempty"`
	Patches  []Patch    `json:"patches,omitempty"`
	Triggers []Trigger  `json:"triggers,omitempty"`

	// Collected is set if pytest looks for tests or doctests in it.
	Collected *Collected `json:"collected,omitempty"`
	// HasClient is set for test code that seems to request a URL or run a command, as with Django's test client.
	HasClient bool `json:"has_client,omitempty"`
	IsPlugin  bool `json:"is_plugin,omitempty"` // of pytest
	// PluginOrder is a plugin's place among those that LoadedBy, a file, has pytest load.
	PluginOrder int    `json:"plugin_order,omitempty"`
	LoadedBy    string `json:"loaded_by,omitempty"`
	// HasHooks is set if it defines a hook of pytest, and HasComputedPlugins if it loads plugins whose names are not known.
	HasHooks           bool `json:"has_hooks,omitempty"`
	HasComputedPlugins bool `json:"has_computed_plugins,omitempty"`
	// HasDoctestFiles is set if the configuration of pytest above it runs the examples in files that are not Python.
	HasDoctestFiles bool         `json:"has_doctest_files,omitempty"`
	Fixtures        []Fixture    `json:"fixtures,omitempty"`
	TestHelpers     []TestHelper `json:"test_helpers,omitempty"`
	// NotTests holds the lines that say "__test__ = False".
	NotTests []int `json:"not_tests,omitempty"`
	// Parameters holds the names that it gives to parametrize outside a decorator.
	Parameters []string `json:"parameters,omitempty"`
	// Requests maps a symbol's position to the names of the fixtures that it requests.
	Requests map[int][]string `json:"requests,omitempty"`
}

// Spawn is a line that runs a module of the project in another process.
type Spawn struct {
	Owner int             `json:"owner"`
	Line  int             `json:"line"`
	Kind  facts.SpawnKind `json:"kind"`
	// Target is the function of a console script, or else a module's code. Its module is -1 for facts.RunsUnknown.
	Target SymbolID `json:"target"`
	Unsure bool     `json:"unsure,omitempty"` // several files fit the path
}

// Trigger is a stored facts.Trigger. Of equal ones in a symbol, only the first is kept.
type Trigger struct {
	Owner int               `json:"o"`
	Line  int               `json:"l"`
	Kind  facts.TriggerKind `json:"k"`
	Text  string            `json:"t,omitempty"`
}

// Patch is a line that replaces an attribute with a mock.
type Patch struct {
	Line int             `json:"line"`
	Form facts.PatchForm `json:"form"`
	Name string          `json:"name"` // of the attribute; "" if it is computed
	// Holder is the module whose global is replaced, or -1.
	Holder  int        `json:"holder"`
	Targets []SymbolID `json:"targets,omitempty"`
	Outside []string   `json:"outside,omitempty"`
	Unsure  bool       `json:"unsure,omitempty"` // the owner of the attribute may be anything
}

// Collected holds pytest's prefixes or patterns for the names of tests.
type Collected struct {
	Classes   []string `json:"classes"`
	Functions []string `json:"functions"`
	Fixtures  []string `json:"fixtures,omitempty"` // the fixtures that the configuration applies to every test
	// Root is the folder of pytest's configuration. Generates is set if the module seems to create tests at run time.
	Root      string `json:"root,omitempty"`
	Generates bool   `json:"generates,omitempty"`
	// IsConfigured is set if pytest has a configuration there.
	IsConfigured bool `json:"is_configured,omitempty"`
	// ExampleWords are the names in its doctests, if pytest runs those. OnlyDoctests is set if it is no test file otherwise.
	ExampleWords string `json:"example_words,omitempty"`
	OnlyDoctests bool   `json:"only_doctests,omitempty"`
}

// IsTestFile reports whether pytest looks for test functions and classes in the module.
func (r *ModuleRuntime) IsTestFile() bool { return r.Collected != nil && !r.Collected.OnlyDoctests }

// TestHelper is a symbol, or a module's own code, that may decide which fixtures a test gets.
type TestHelper struct {
	Position int `json:"position"`
	// Lookups are the fixtures that its code has set up by name, as with getfixturevalue.
	Lookups []string `json:"lookups,omitempty"`
	// Inner are the parameters of the functions in it. Such a function may become a test or a fixture.
	Inner []string `json:"inner,omitempty"`
	// Makes are the fixtures that its code makes. The name is "" for one that is named after what holds it.
	Makes []MadeFixture `json:"makes,omitempty"`
	// Registers is set if it registers an object as a plugin.
	Registers bool `json:"registers,omitempty"`
}

// MadeFixture is a fixture that a call or an unusual decorator makes.
type MadeFixture struct {
	Name    string `json:"name,omitempty"`
	Autouse bool   `json:"autouse,omitempty"`
	// IsSelf is set if the symbol is that fixture, and does not only make it for others.
	IsSelf bool `json:"is_self,omitempty"`
}

// Fixture is a pytest fixture.
type Fixture struct {
	Position int    `json:"position"`
	Name     string `json:"name"`
	Scope    string `json:"scope"`
	Autouse  bool   `json:"autouse,omitempty"`
}

// DocPlace is where documentation refers to code.
type DocPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Role   string `json:"role"`
	Text   string `json:"text"` // the whole target, as written
}

// DocLink is one component of a dotted name in documentation.
type DocLink struct {
	DocPlace
	Position int    `json:"position"`
	Name     string `json:"name"`
	// Leading is set if more components follow. Unsure is set if the symbol was chosen only because no other has its name.
	Leading bool `json:"leading,omitempty"`
	Unsure  bool `json:"unsure,omitempty"`
}

// BrokenDocLink is a reference in documentation to something that the project lacks.
type BrokenDocLink struct {
	DocPlace
	Target string `json:"target"`
	Module int    `json:"module"` // the last module in which it was looked up, or -1
}

// Dangling is a use of something that does not exist, or a call whose arguments do not match the signature.
type Dangling struct {
	Kind   DanglingKind `json:"kind"`
	Owner  int          `json:"owner"`
	InBody bool         `json:"in_body,omitempty"`
	Line   int          `json:"line"`
	Column int          `json:"column,omitempty"`
	Name   string       `json:"name"`
	// Holder is the module or class that lacks the name, or what is called.
	Holder SymbolID `json:"holder"`
	// Mismatch says what is wrong with a call.
	Mismatch string `json:"misfit,omitempty"`
	// Unsure is set if the call may run something else, and Wrapped if a decorator stands in between.
	Unsure  bool `json:"unsure,omitempty"`
	Wrapped bool `json:"wrapped,omitempty"`
	// Supplier is what may give a module the name all the same, such as exec.
	Supplier string `json:"supplier,omitempty"`
	// IsSetElsewhere is set if some code assigns an attribute of this name to another object, and MayBeSet if it assigns
	// one of a computed name to an object of unknown type.
	IsSetElsewhere bool `json:"is_set_elsewhere,omitempty"`
	MayBeSet       bool `json:"may_be_set,omitempty"`
}

// DanglingKind says what is missing or wrong.
type DanglingKind string

// The kinds.
const (
	MissingModule    DanglingKind = "module"
	MissingImport    DanglingKind = "import"
	MissingName      DanglingKind = "name"
	MissingAttribute DanglingKind = "attribute"
	MissingPatch     DanglingKind = "patch"
	MismatchedCall   DanglingKind = "call"
)

// ByGlobals is the Supplier of a module that has no other, and calls globals().
const ByGlobals = "globals()"
