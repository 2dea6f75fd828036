package frameworks

import "codemap/pkg/internal/python/facts"

// Call describes a function or decorator that means more than an ordinary call.
type Call struct {
	// Name is a last name such as "usefixtures", which matches on any receiver,
	// or a dotted name such as "pytest.param", which matches where imports lead to it.
	Name   string
	Effect Effect
	// Uses is set if the function does not call or keep one of its arguments.
	Uses ArgumentUse

	// The remaining fields describe patches.

	// OnPatch is set for a method that patches only when its receiver is patch itself.
	OnPatch bool
	// Attribute is the keyword of the argument that names the attribute to replace.
	Attribute string
	// Replacement is the argument that gives the new value. A decorator without it passes a mock to the function.
	Replacement Argument
	// PathUnless is an argument whose absence means that the first one is a dotted path.
	PathUnless Argument
	// TakesObject is set if the target may be an object as well as a dotted path.
	TakesObject bool
	// Options are the keywords that name no attribute.
	Options []string
	// Form is how the patch is reported, unless it is a decorator. If it is empty, [PatchForm] decides.
	Form facts.PatchForm
}

// Effect is what a call means.
type Effect uint8

// The effects, each with an example.
const (
	Ordinary          Effect = iota
	DefinesFixture           // @fixture
	Parametrizes             // @parametrize("x", [1, 2])
	GroupsParameters         // pytest.param(1, 2)
	RequestsFixtures         // usefixtures("db")
	PatchesPath              // patch("shop.cart.total")
	PatchesAttribute         // patch.object(cart, "total")
	PatchesKeywords          // patch.multiple(cart, total=0)
	SetsItem                 // monkeypatch.setitem(table, "key", 0)
	ImportsModule            // pytest.importorskip("numpy")
	AttachesLazyNames        // lazy_loader.attach(__name__, ["io"])
	DeclaresProject          // setuptools.setup(name="shop")
	ExtendsPackage           // declare_namespace(__name__)
	ChangesSearchPath        // monkeypatch.syspath_prepend(folder)
)

// ArgumentUse says which argument a function only looks at.
type ArgumentUse uint8

// The uses of arguments.
const (
	ReadsFirst     ArgumentUse = iota + 1 // raises(Error)
	InspectsSecond                        // assertIsInstance(x, Class)
)

// Argument locates an argument of a call. The zero value stands for none.
type Argument struct {
	Position int // -1 if it can be given only by keyword
	Keyword  string
}

// Exists reports whether the function has such an argument.
func (a Argument) Exists() bool { return a.Keyword != "" }

var ordinaryCall Call

// CallNamed returns the row for a last name or a dotted name. For an unknown name it returns an empty row, never nil.
func CallNamed(name string) *Call {
	if call := indexed().calls.get(name); call != nil {
		return call
	}
	return &ordinaryCall
}

// ImportFunctions returns the last names of the frameworks' functions that import a module.
func ImportFunctions() []string { return indexed().importFunctions }

// HasDeclaringCalls reports whether a top-level package has a function that declares a project or lazy names.
func HasDeclaringCalls(top string) bool { return indexed().declaringPackages.get(top) }

// LocatesByName reports whether a function imports what a dotted name starts with, and returns what it ends at.
func LocatesByName(function string) bool {
	return function == "pkgutil.resolve_name" || function == "pydoc.locate"
}
