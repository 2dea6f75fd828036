package facts

// Operator is a position in Operators.
type Operator uint16

// The operators that call special methods.
const (
	Add Operator = iota
	Sub
	Mul
	MatMul
	TrueDiv
	Mod
	Pow
	LShift
	RShift
	Or
	Xor
	And
	FloorDiv
	Invert
	Pos
	Neg
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
)

// OperatorMethods names the method that an operator calls on its left operand, and the one that it calls on the right instead.
type OperatorMethods struct{ Direct, Reflected string }

// InPlace returns the method that an augmented assignment tries first.
func (m OperatorMethods) InPlace() string { return "__i" + m.Direct[2:] }

// Operators has the methods of each operator.
var Operators = [...]OperatorMethods{
	Add:      {"__add__", "__radd__"},
	Sub:      {"__sub__", "__rsub__"},
	Mul:      {"__mul__", "__rmul__"},
	MatMul:   {"__matmul__", "__rmatmul__"},
	TrueDiv:  {"__truediv__", "__rtruediv__"},
	Mod:      {"__mod__", "__rmod__"},
	Pow:      {"__pow__", "__rpow__"},
	LShift:   {"__lshift__", "__rlshift__"},
	RShift:   {"__rshift__", "__rrshift__"},
	Or:       {"__or__", "__ror__"},
	Xor:      {"__xor__", "__rxor__"},
	And:      {"__and__", "__rand__"},
	FloorDiv: {"__floordiv__", "__rfloordiv__"},
	Invert:   {"__invert__", ""}, Pos: {"__pos__", ""}, Neg: {"__neg__", ""},
	Eq: {"__eq__", "__eq__"}, Ne: {"__ne__", "__ne__"},
	Lt: {"__lt__", "__gt__"}, Le: {"__le__", "__ge__"}, Gt: {"__gt__", "__lt__"}, Ge: {"__ge__", "__le__"},
}
