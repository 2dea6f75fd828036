package syntax

// Kind is the class of a node.
type Kind uint8

// The kinds: statements, then expressions, then patterns, then the parts of those.
const (
	Module Kind = iota
	Bad

	FunctionDef
	AsyncFunctionDef
	ClassDef
	Return
	Delete
	Assign
	TypeAlias
	AugAssign
	AnnAssign
	For
	AsyncFor
	While
	If
	With
	AsyncWith
	Match
	Raise
	Try
	TryStar
	Assert
	Import
	ImportFrom
	Global
	Nonlocal
	Expr
	Pass
	Break
	Continue

	BoolOp
	NamedExpr
	BinOp
	UnaryOp
	Lambda
	IfExp
	Dict
	Set
	ListComp
	SetComp
	DictComp
	GeneratorExp
	Await
	Yield
	YieldFrom
	Compare
	Call
	FormattedValue
	Interpolation
	JoinedStr
	TemplateStr
	Constant
	Attribute
	Subscript
	Starred
	Name
	List
	Tuple
	Slice

	MatchValue
	MatchSingleton
	MatchSequence
	MatchMapping
	MatchClass
	MatchStar
	MatchAs
	MatchOr

	TypeVar
	ParamSpec
	TypeVarTuple
	Comprehension
	ExceptHandler
	Arguments
	Arg
	Keyword
	Alias
	WithItem
	MatchCase
	Ident
	Text
)

var kindNames = [...]string{
	"Module", "Bad", "FunctionDef", "AsyncFunctionDef", "ClassDef", "Return", "Delete", "Assign",
	"TypeAlias", "AugAssign", "AnnAssign", "For", "AsyncFor", "While", "If", "With", "AsyncWith",
	"Match", "Raise", "Try", "TryStar", "Assert", "Import", "ImportFrom", "Global", "Nonlocal", "Expr",
	"Pass", "Break", "Continue", "BoolOp", "NamedExpr", "BinOp", "UnaryOp", "Lambda", "IfExp", "Dict",
	"Set", "ListComp", "SetComp", "DictComp", "GeneratorExp", "Await", "Yield", "YieldFrom", "Compare",
	"Call", "FormattedValue", "Interpolation", "JoinedStr", "TemplateStr", "Constant", "Attribute",
	"Subscript", "Starred", "Name", "List", "Tuple", "Slice", "MatchValue", "MatchSingleton",
	"MatchSequence", "MatchMapping", "MatchClass", "MatchStar", "MatchAs", "MatchOr", "TypeVar",
	"ParamSpec", "TypeVarTuple", "comprehension", "ExceptHandler", "arguments", "arg", "keyword",
	"alias", "withitem", "match_case", "Ident", "Text",
}

func (k Kind) String() string { return kindNames[k] }

// IsExpression reports whether k is one of the expression kinds.
func (k Kind) IsExpression() bool { return BoolOp <= k && k <= Slice }

// Field is the role of a node in its parent. A parameter's default follows the
// parameter, and a dictionary's value follows its key (a "**" entry has none).
type Field uint8

// The fields. Part and AsName hold the Ident and Text nodes.
const (
	NoField Field = iota
	Body
	OrElse
	FinalBody
	Handlers
	Cases
	Decorators
	TypeParams
	Bases
	Keywords
	Args
	PosOnlyArgs
	VarArg
	KwOnlyArgs
	KwArg
	Defaults
	KwDefaults
	Annotation
	Returns
	Value
	Values
	Target
	Targets
	Iter
	Test
	Items
	ContextExpr
	OptionalVars
	Subject
	Pattern
	Patterns
	KwdPatterns
	Guard
	Cls
	Exc
	Cause
	Msg
	Type
	Names
	AliasName
	Bound
	DefaultValue
	Left
	Right
	Operand
	Comparators
	Func
	Key
	Keys
	Elt
	Elts
	Generators
	Ifs
	FormatSpec
	Index
	Lower
	Upper
	Step
	Part
	AsName
)

var fieldNames = [...]string{
	"", "body", "orelse", "finalbody", "handlers", "cases", "decorator_list", "type_params", "bases",
	"keywords", "args", "posonlyargs", "vararg", "kwonlyargs", "kwarg", "defaults", "kw_defaults",
	"annotation", "returns", "value", "values", "target", "targets", "iter", "test", "items",
	"context_expr", "optional_vars", "subject", "pattern", "patterns", "kwd_patterns", "guard", "cls",
	"exc", "cause", "msg", "type", "names", "name", "bound", "default_value", "left", "right",
	"operand", "comparators", "func", "key", "keys", "elt", "elts", "generators", "ifs", "format_spec",
	"slice", "lower", "upper", "step", "part", "asname",
}

func (f Field) String() string { return fieldNames[f] }

// Op is the operator of a BinOp, BoolOp, UnaryOp or AugAssign, the first
// operator of a Compare, or the type of a Constant or MatchSingleton.
type Op uint8

// The operators, then the types of constants.
const (
	NoOp Op = iota
	Add
	Sub
	Mult
	MatMult
	Div
	Mod
	Pow
	LShift
	RShift
	BitOr
	BitXor
	BitAnd
	FloorDiv
	And
	Or
	Invert
	Not
	UAdd
	USub
	Eq
	NotEq
	Lt
	LtE
	Gt
	GtE
	Is
	IsNot
	In
	NotIn

	Str
	Bytes
	Number
	None
	True
	False
	Ellipsis
)

var opNames = [...]string{
	"", "Add", "Sub", "Mult", "MatMult", "Div", "Mod", "Pow", "LShift", "RShift", "BitOr", "BitXor",
	"BitAnd", "FloorDiv", "And", "Or", "Invert", "Not", "UAdd", "USub", "Eq", "NotEq", "Lt", "LtE",
	"Gt", "GtE", "Is", "IsNot", "In", "NotIn", "Str", "Bytes", "Number", "None", "True", "False",
	"Ellipsis",
}

func (o Op) String() string { return opNames[o] }
