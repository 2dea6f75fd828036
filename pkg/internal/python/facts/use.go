package facts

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

// Role is what the code does with a name where it uses it.
type Role uint8

// The roles.
const (
	Defines Role = iota
	Imports
	Exported // a string in __all__
	Calls
	Inherits
	Annotates
	Reads
	Passes // passes, returns or stores the value, so that other code may call it
	Writes
	NamesInString   // a string that could be a name
	Mocks           // a test patches it
	Configures      // configuration names it
	CallsValue      // calls a local variable or the result of an expression
	CallsImplicitly // syntax that calls a special method
	Reflects        // gets an attribute by a string, as getattr does
	Probes          // hasattr, setattr and delattr
	RequestsFixture // a parameter that pytest may fill with a fixture, or a string that asks for one
	Inspects        // only tests against it (isinstance, except, in), reads its name or sets an attribute of it
	AddsItems       // adds to the container that it holds
	InTemplate      // a template names it
	InCython        // a Cython file names it

	// Through a use in one of the remaining roles, symbols escape that it does not name.
	HandsOver   // a call or an OpStore that may give objects to a library
	NamesClass  // a dotted string that ends at a class
	Substitutes // a patch, a mock, sys.modules or __class__ puts the value in the place of another
	Walks       // reads the whole namespace of the value
	Combines    // makes a class from several bases
	RunsText    // a name, or an OpPattern for one, in text that is run as code
	RunsAnyText // computed text is run as code, and can see the value
	Formats     // a format string reads the attribute
)

// IsEscape reports whether a use in this role only lets symbols escape.
func (r Role) IsEscape() bool { return r >= HandsOver }

// Run gives the owner of consecutive uses: those from position First in Code.Uses up to the next Run.
type Run struct {
	First  uint32
	Symbol int32
	// Body is 1 inside a function, and 0 for code that runs when the module is imported.
	Body uint32
}
