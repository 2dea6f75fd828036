package facts

// Code is what a file's statements say about the meaning of its names, with
// local variables and control flow already worked out. It is a graph of small
// expressions, and a list of the places where they are used.
//
// Every table holds plain numbers, so the cache copies it as it lies in memory.
type Code struct {
	Words []string // the identifiers and name-like strings; word 0 is ""

	Exprs []Expr
	Uses  []Use // in the order of the walk, which is nearly that of the source
	Runs  []Run

	Globals   []Member // the module's variables, as they are when it has run
	Classes   []ClassDef
	Members   []Member
	Functions []FunctionDef
	Params    []Param
	Stores    []Store
	Updates   []Update
	Aliases   []Alias
	Texts     []Text
}

// Text is a string without spaces that is no name, such as a URL pattern or a template's path. Frameworks give meaning to many.
type Text struct {
	Value string
	// Line and Column say where the value starts. Column is 0 if the source spells it in another way, as with escapes.
	Line, Column int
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

// NoSymbol takes the place of a position in File.Symbols where there is no symbol.
const NoSymbol = -1

// Expr is one node of the graph of expressions. What its operands A and B hold depends on Op.
type Expr struct {
	Op       Op
	Operator Operator // of OpOperator, OpInPlace and OpUpdated
	A, B     uint32
}

// Op is the kind of an expression.
type Op uint16

// The operations. Each comment gives the operands A and B, and then the meaning.
// A "list" is a chain of OpCell. An "enclosing class" is a position in Classes
// plus one, so that 0 can mean that there is none.
const (
	OpNothing Op = iota
	OpAnything
	OpNone
	OpLiteral      // Builtin
	OpInteger      // a small value
	OpString       // word, position in Uses: a string that could be a name
	OpDottedString // OpPath, position in Texts: a string that could be a dotted name
	OpText         // position in Texts
	OpPattern      // word, word: a computed string with this start and end

	// These name a definition, besides having a value.
	OpGlobal    // word: a variable of this module, else OpOuter
	OpOuter     // word: from a star import, else a builtin
	OpStarred   // word: from a star import, else nothing
	OpImport    // position in File.Imports
	OpFunction  // position in Functions
	OpClass     // position in Classes
	OpVariable  // position in File.Symbols, value
	OpAttribute // receiver, word
	OpPath      // OpPath or nothing, word: a part of a dotted name in a string
	OpPhi       // binding, binding: a variable where two branches meet
	OpForward   // expression, the extras of Annotated: a reference to one that was made later, as in a loop

	OpEither     // value, value: either of them
	OpParam      // position in Functions, position in Params
	OpThisModule // none: globals() or sys.modules[__name__]
	OpAnyModule  // none: sys.modules[name]
	OpCell       // item, rest of the list
	OpKeyword    // word (0 for * and **), value: an argument
	OpCall       // callee, list of arguments
	OpField      // call, word: the field that a keyword sets
	OpSpecial    // receiver, word: a special method that syntax calls
	OpOperator   // left, right
	OpReflect    // receiver, name: an attribute that is named by a string, as in getattr
	OpSubscript  // container, index
	OpSlice      // container
	OpIterate    // iterable, 1 for async for
	OpUnpack     // sequence, position
	OpEnter      // context manager, 1 for async with
	OpAwait      // awaitable
	OpTuple      // list
	OpContainer  // Builtin, elements
	OpDict       // keys, values
	OpAddition   // keys, items: what is added to a container later
	OpInstance   // annotation, enclosing class (for Self): an instance of that type
	OpDeclared   // OpInstance, value: what an annotated variable is assigned
	OpNarrow     // value, classes: the value where isinstance is true
	OpSuper      // class, self
	OpFixture    // word, enclosing class: the fixture that a string asks for
	OpInPlace    // left, right: what "left += right" assigns
	OpUpdated    // value, operand: the value, and what the project's methods may turn it into by += and the like
	OpConcat     // built-in value, OpOperator: that value, unless an operand has its own method for the operator
	OpDecorated  // class, OpCall: what a decorator puts in the place of a class
	OpEnum       // value: the enumerations among it, whose members a subscript names
	OpStore      // holder, value: an assignment to an attribute or an item; it has no value
)

// IsName reports whether an expression of this kind names a definition, besides having a value.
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

// Operands returns those of A and B that are expressions, and Nothing for the others.
// Both come before e in the table, except the first of an OpForward.
func (e Expr) Operands() (first, second ID) {
	switch e.Op {
	case OpDottedString, OpAttribute, OpPath, OpField, OpSpecial, OpSlice, OpIterate, OpUnpack, OpEnter, OpAwait, OpTuple, OpInstance, OpEnum:
		return ID(e.A), Nothing
	case OpVariable, OpKeyword, OpContainer:
		return Nothing, ID(e.B)
	case OpPhi, OpForward, OpEither, OpCell, OpCall, OpOperator, OpReflect, OpSubscript, OpDict, OpAddition, OpDeclared, OpNarrow, OpSuper,
		OpInPlace, OpUpdated, OpConcat, OpDecorated, OpStore:
		return ID(e.A), ID(e.B)
	}
	return Nothing, Nothing
}
