package facts

// Code is what a file's statements say about the meaning of its names, with
// local variables and control flow already worked out. It is a graph of small
// expressions, and a list of the places where they are used.
//
// Every table holds plain numbers, so the cache copies it as it lies in memory.
type Code struct {
	Words []string // the identifiers and name-like strings; word 0 is ""
	// Counts says how often each word is written.
	Counts []uint32

	Exprs []Expr
	Uses  []Use // in the order of the walk, which is nearly that of the source
	Runs  []Run

	Globals   []Member // the module's variables, as they are when it has run
	Classes   []ClassDef
	Members   []Member
	Functions []FunctionDef
	Params    []Param
	Stores    []Store
}

// Word is a position in Code.Words.
type Word uint32

// ID is a position in Code.Exprs.
type ID uint32

// The expressions that every file starts with.
const (
	Nothing ID = iota // no value: an unbound variable, or the end of a list
	Anything
	NoneValue
)

// NoSymbol stands where a position in File.Symbols would.
const NoSymbol = -1

// Expr is one operation. What A and B hold depends on Op.
type Expr struct {
	Op       Op
	Operator Operator // of OpOperator
	A, B     uint32
}

// Op is the kind of an expression.
type Op uint16

// The operations, with their operands. A "list" is a chain of OpCell.
const (
	OpNothing Op = iota
	OpAnything
	OpNone
	OpLiteral      // Builtin
	OpInteger      // a small value
	OpString       // word, position in Uses: a string that could be a name
	OpDottedString // OpPath: a string that could be a dotted name
	OpPattern      // word, word: a computed string with this start and end

	// These stand for a definition as well as for its value.
	OpGlobal    // word: a variable of this module, else OpOuter
	OpOuter     // word: from a star import, else a builtin
	OpStarred   // word: from a star import, else nothing
	OpImport    // position in File.Imports
	OpFunction  // position in Functions
	OpClass     // position in Classes
	OpVariable  // position in File.Symbols, value
	OpAttribute // receiver, word
	OpPath      // OpPath or nothing, word: a part of a dotted name in a string
	OpPhi       // either of two bindings
	OpForward   // an expression that was not known yet

	OpEither     // either of two values
	OpParam      // position in Functions, position in Params
	OpThisModule //
	OpAnyModule  //
	OpCell       // item, rest of the list
	OpKeyword    // word (0 for * and **), value: an argument
	OpCall       // callee, list of arguments
	OpField      // call, word: the field that a keyword sets
	OpSpecial    // receiver, word: a special method that syntax calls
	OpOperator   // left, right
	OpReflect    // receiver, name: getattr and its kin
	OpSubscript  // container, index
	OpSlice      // container
	OpIterate    // iterable
	OpUnpack     // sequence, position
	OpEnter      // context manager
	OpAwait      // awaitable
	OpTuple      // list
	OpContainer  // Builtin, elements
	OpDict       // keys, values
	OpAddition   // keys, items: what is added to a container later
	OpInstance   // annotation, position in Classes + 1 for Self
	OpDeclared   // OpInstance, value
	OpNarrow     // value, classes
	OpSuper      // class, self
	OpFixture    // word, position in Classes + 1: the fixture that a string asks for
)

// IsName reports whether an operation stands for a definition as well as for its value.
func (op Op) IsName() bool { return OpGlobal <= op && op <= OpForward }

// Builtin is a built-in type whose instances are written as literals.
type Builtin uint32

// The built-in types.
const (
	Str Builtin = iota
	Bytes
	Number
	List
	Set
	Tuple
	Dict
	Generator
)

// Use is one place where a name, or syntax that calls a method, is written.
type Use struct {
	Expr ID   // for Calls with arguments in parentheses, the whole OpCall
	Word Word // as written; 0 for syntax
	Line uint32
	// place packs the column and the role.
	place uint32
}

// NewUse returns a use at a column, counted in bytes from 1.
func NewUse(expr ID, word Word, role Role, line, column int) Use {
	return Use{expr, word, uint32(line), uint32(column)<<roleBits | uint32(role)}
}

const roleBits = 5

// Role returns what the use does.
func (u Use) Role() Role { return Role(u.place & (1<<roleBits - 1)) }

// Column returns where in its line the use starts.
func (u Use) Column() int { return int(u.place >> roleBits) }

// Role is what a use does with a name.
type Role uint8

// The roles.
const (
	Defines Role = iota
	Imports
	Exported
	Calls
	Inherits
	Annotates
	Reads
	Passes // hands the value on, to be stored or called
	Writes
	Spells // a string that could be a name
	Mocks
	Configures
	CallsValue // calls a local variable or the result of an expression
	Implies    // syntax that calls a special method
	Reflects   // getattr and its kin
	Probes     // hasattr, setattr and delattr
	Requests   // a parameter that pytest may fill with a fixture, or a string that asks for one
	Inspects   // only tests against it (isinstance, except, in), reads its name or sets an attribute of it
	Fills      // adds to the container that it holds
)

// Run says which symbol the uses from First on belong to.
type Run struct {
	First  uint32
	Symbol int32
	// Body is 1 inside a function, and 0 for code that runs when the module is imported.
	Body uint32
}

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
	Symbol    int32
	Word      Word
	Bases     ID // list
	Metaclass ID
	Members   Span
	Flags     Flags
	// Decorator is the line of the first decorator that may keep the class.
	Decorator uint32
}

// FunctionDef is a def or a lambda.
type FunctionDef struct {
	Symbol int32
	Word   Word  // mangled
	Class  int32 // position in Classes of a method's class, or -1
	Params Span
	// Returns leaves out the parameters that are returned as they are.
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

// Flags are the yes-or-no properties of members, classes, functions and parameters.
type Flags uint32

// The flags.
const (
	OnSelf  Flags = 1 << iota // member
	NoField                   // annotated as a ClassVar or the like

	Dataclass // class

	Async // function
	Static
	ClassMethod
	Property
	Accessor // a property's setter or deleter
	ContextManager
	Overload
	Abstract
	Unseen  // a method under TYPE_CHECKING in a class that does exist at run time
	Wrapped // by a decorator that may change what it returns
	Autouse

	PositionalOnly // parameter
	KeywordOnly
	Variadic
	HasDefault
	Parametrized
	Patched       // a patch decorator gives it a mock
	TypedAsResult // as in "def f(x: T) -> T"
	Returned      // also set on its function
)

// NoFixture holds the flags of a parameter that pytest does not fill with a fixture.
const NoFixture = HasDefault | Variadic | Parametrized | Patched

// Items yields the items of a list.
func (c *Code) Items(list ID) func(func(ID) bool) {
	return func(yield func(ID) bool) {
		for ; list != Nothing && yield(ID(c.Exprs[list].A)); list = ID(c.Exprs[list].B) {
		}
	}
}

// Argument returns the item of a list of arguments at a position (negative:
// none) or under a keyword (0: none). It is Anything if * or ** may supply it.
func (c *Code) Argument(list ID, position int, keyword Word) ID {
	found := Nothing
	for argument := range c.Items(list) {
		switch e := c.Exprs[argument]; {
		case e.Op != OpKeyword && position == 0:
			return argument
		case e.Op != OpKeyword:
			position--
		case e.A == 0:
			found, position = Anything, -1
		case Word(e.A) == keyword:
			return ID(e.B)
		}
	}
	return found
}
