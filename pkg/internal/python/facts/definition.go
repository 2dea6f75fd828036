package facts

// Span is a range of positions in a table.
type Span struct{ Start, End uint32 }

// Member is a variable of a module or class, or an attribute that a method sets on self.
type Member struct {
	Word       Word // mangled
	Value      ID
	Annotation ID // an OpInstance, or nothing
	Flags      Flags
}

// ClassDef is a class statement.
type ClassDef struct {
	Symbol     int32
	Word       Word
	Bases      ID // list
	Metaclass  ID
	Decorators ID // list
	Members    Span
	Flags      Flags
	// Decorator is the line of the first decorator that may register or replace the class, or 0.
	Decorator uint32
}

// FunctionDef is a def or a lambda.
type FunctionDef struct {
	Symbol     int32
	Word       Word  // mangled
	Class      int32 // position in Classes of a method's class, or -1
	Params     Span
	Decorators ID // list
	// Returns leaves out the parameters that have the flag Returned.
	Returns, Yields, Annotation ID
	Flags                       Flags
	Decorator                   uint32 // as in ClassDef
	Fixture                     Word   // the name under which it is a pytest fixture
	// FixtureParams is what request.param may be in a fixture.
	FixtureParams ID
	FixtureScope  Word // 0 if it is not given
}

// Param is a parameter.
type Param struct {
	Word       Word
	Annotation ID // an OpInstance, or nothing
	// Hint is the default, or what pytest.mark.parametrize gives.
	Hint  ID
	Flags Flags
}

// Store is an assignment to an attribute of something other than self.
type Store struct {
	Receiver ID
	Word     Word // 0 if the name is computed; then the receiver may be self
	Value    ID
}

// Update is an augmented assignment to an attribute, or to a variable of an outer scope.
type Update struct {
	Word     Word
	Operator uint32
	Operand  ID
}

// Alias is a value that is put into sys.modules.
type Alias struct {
	Module Word // a dotted name; 0 for the module's own
	Value  ID
}

// MatchArgs is the member that names the attributes which a positional class pattern reads.
const MatchArgs = "__match_args__"

// Flags are the yes-or-no properties of members, classes, functions and parameters.
type Flags uint32

// The flags.
const (
	OnSelf  Flags = 1 << iota // of a member: a method assigns it on self
	NoField                   // annotated as a ClassVar or the like

	Dataclass // of a class

	Async // of a function, as are those that follow
	Static
	ClassMethod
	Property
	Accessor // a property's setter or deleter
	ContextManager
	Overload
	Abstract
	TypeCheckingOnly // a method under TYPE_CHECKING in a class that does exist at run time
	Wrapped          // by a decorator that may change what it returns
	Autouse
	Declines // it may return NotImplemented

	PositionalOnly // of a parameter, as are those that follow
	KeywordOnly    // also of a dataclass and its fields
	Variadic
	HasDefault
	Parametrized
	Patched       // a patch decorator gives it a mock
	TypedAsResult // as in "def f(x: T) -> T"
	Returned      // the function returns it unchanged; also set on the function
)

// NoFixture holds the flags of a parameter that pytest does not fill with a fixture.
const NoFixture = HasDefault | Variadic | Parametrized | Patched
