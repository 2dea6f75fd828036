package facts

// Patch is a place where a test replaces an attribute.
type Patch struct {
	// Owner is the object that Path starts from. It is Nothing if Path starts with a module's name.
	Owner ID
	Path  string // dotted; may hold the placeholders of a module name
	Form  PatchForm
	// Line is that of the call. If Path is computed and its last part is literal, NameLine and NameColumn say where that part is.
	Line, NameLine, NameColumn int
	Symbol                     int // the owner's position in File.Symbols plus one, since the codec writes no negative numbers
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

// AnyFixture stands in for the name of a fixture if that name is computed.
const AnyFixture = "*"

// Spawn is a place where code starts another program.
type Spawn struct {
	Kind   SpawnKind
	Target string
	Line   int
	// AsText is set if a LoadsFile runs the file's text, so that its globals land in a namespace of the caller's.
	AsText bool
}

// SpawnKind says what the target of a Spawn is.
type SpawnKind string

// The kinds of spawns.
const (
	RunsModule  SpawnKind = "module"  // python -m
	RunsScript  SpawnKind = "script"  // as much of the end of a path as is known
	RunsCommand SpawnKind = "command" // a program on PATH, which may be an entry point
	RunsCode    SpawnKind = "code"    // python -c, with a module that it imports
	LoadsFile   SpawnKind = "file"    // importlib, runpy or exec, given a path as for a script; no other process
	RunsUnknown SpawnKind = "unknown" // python, with arguments that are computed
)

// Trigger is a line that runs code without naming it: a view, a template, or a function in another process.
type Trigger struct {
	Kind TriggerKind
	Line int
	// Text is the URL or the route's name. A part that is computed is Wildcard.
	Text string
}

// TriggerKind says what a Trigger does.
type TriggerKind string

// The kinds of triggers.
const (
	RequestsURL      TriggerKind = "url"
	RequestsRoute    TriggerKind = "route"
	RequestsAny      TriggerKind = "any"       // the URL is computed
	FollowsRedirects TriggerKind = "follows"   // a client that follows them by default
	Redirects        TriggerKind = "redirects" // to any URL
	MakesRequest     TriggerKind = "factory"   // it makes a request object, which it may give to any view that it can get
	Renders          TriggerKind = "renders"   // a template, whose name may be computed
	RendersText      TriggerKind = "text"      // a template that is made from a string
	NamesTemplates   TriggerKind = "pattern"   // Text is a template's name with computed parts
	Forks            TriggerKind = "forks"     // it runs code in a copy of the process, which coverage does not measure
)

// IsRequest reports whether a trigger is about the requests of a client.
func (k TriggerKind) IsRequest() bool {
	return k == RequestsURL || k == RequestsRoute || k == RequestsAny || k == FollowsRedirects || k == MakesRequest
}
