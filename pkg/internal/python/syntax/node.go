// Package syntax parses Python 3.6 to 3.15 into a tree with byte positions.
//
// Node kinds, field names and positions are those of CPython's ast module,
// which the tests use as an oracle. Three kinds are additions: Ident (one name
// in an import, a global statement or a class pattern), Text (the characters
// between the quotes of one string literal) and Bad (what did not parse).
package syntax

import (
	"iter"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Node is one node of a tree. Its children form a list in source order, and
// each child says which Field of its parent it fills.
type Node struct {
	Kind  Kind
	Field Field
	Op    Op
	Flags Flags

	// Start and End delimit the node, as byte offsets into Tree.Source.
	Start, End uint32
	// NameStart and NameEnd delimit the identifier of a node that has one.
	NameStart, NameEnd uint32

	height uint32

	First, Next *Node
	last        *Node
}

// Flags are the yes-or-no properties of a node.
type Flags uint8

// The flags, with the kinds that carry them.
const (
	Store   Flags = 1 << iota // an expression that is assigned to
	Del                       // an expression that is deleted
	Lazy                      // Import, ImportFrom
	Async                     // Comprehension
	Raw                       // Text: backslashes stand for themselves
	Doubled                   // Text: "{{" and "}}" stand for one brace
)

// Child returns the first child in field f. It is nil if there is none or n is nil.
func (n *Node) Child(f Field) *Node {
	if n == nil {
		return nil
	}
	for c := n.First; c != nil; c = c.Next {
		if c.Field == f {
			return c
		}
	}
	return nil
}

// Children yields the children in field f; none if n is nil.
func (n *Node) Children(f Field) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for c := n.Child(f); c != nil; c = c.Next {
			if c.Field == f && !yield(c) {
				return
			}
		}
	}
}

// Is reports whether n exists and has kind k.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// IsString reports whether n is a str constant.
func (n *Node) IsString() bool { return n.Is(Constant) && n.Op == Str }

// IsFunction reports whether n is a def or an async def.
func (n *Node) IsFunction() bool { return n.Is(FunctionDef) || n.Is(AsyncFunctionDef) }

// IsInSuite reports whether n is a statement or clause of the compound statement or module above it.
func (n *Node) IsInSuite() bool {
	return !n.Kind.IsExpression() && (n.Field == Body || n.Field == OrElse || n.Field == FinalBody || n.Field == Handlers || n.Field == Cases)
}

// Parameters returns the Arg nodes of a function or lambda, in order.
func (n *Node) Parameters() (parameters []*Node) {
	if list := n.Child(Args); list != nil {
		for c := list.First; c != nil; c = c.Next {
			if c.Kind == Arg {
				parameters = append(parameters, c)
			}
		}
	}
	return parameters
}

// Walk calls visit for n and, wherever visit returns true, for the nodes below.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for c := n.First; c != nil; c = c.Next {
		c.Walk(visit)
	}
}

// add appends child, if there is one, as field f.
func (n *Node) add(f Field, child *Node) {
	if child == nil {
		return
	}
	child.Field = f
	if n.last == nil {
		n.First = child
	} else {
		n.last.Next = child
	}
	n.last = child
	n.height = max(n.height, child.height+1)
}

// Tree is a parsed file.
type Tree struct {
	Source string
	Root   *Node
	// Err is the first syntax error. When it is set, Root holds what could be recovered.
	Err *Error

	hasWideName bool
}

// Error is a syntax error at a byte offset.
type Error struct {
	Offset  uint32
	Message string
}

func (e *Error) Error() string { return e.Message }

// Name returns n's identifier as Python sees it, in NFKC form, or "" if it has none.
func (t *Tree) Name(n *Node) string {
	if n == nil {
		return ""
	}
	name := t.Source[n.NameStart:n.NameEnd]
	if t.hasWideName {
		return norm.NFKC.String(name)
	}
	return name
}

// IsName reports whether n is the variable called name.
func (t *Tree) IsName(n *Node, name string) bool { return n.Is(Name) && t.Name(n) == name }

// Text returns the source that n covers.
func (t *Tree) Text(n *Node) string { return t.Source[n.Start:n.End] }

// Path joins the Ident children of an Alias or ImportFrom: the "a.b" of "import a.b".
func (t *Tree) Path(n *Node) string {
	path := ""
	for part := range n.Children(Part) {
		if path != "" {
			path += "."
		}
		path += t.Name(part)
	}
	return path
}

// Level counts the leading dots of an ImportFrom.
func (t *Tree) Level(n *Node) int { return strings.Count(t.Source[n.NameStart:n.NameEnd], ".") }

// Dotted returns "a.b.c" for a chain of attributes on a variable, and otherwise "".
func (t *Tree) Dotted(n *Node) string {
	const longestChain = 32
	suffix := ""
	for range longestChain {
		switch {
		case n.Is(Name):
			return t.Name(n) + suffix
		case n.Is(Attribute):
			suffix = "." + t.Name(n) + suffix
			n = n.First
		default:
			return ""
		}
	}
	return ""
}

// Argument returns the argument of a call at a position (negative: none) or under a keyword.
func (t *Tree) Argument(call *Node, position int, keyword string) *Node {
	for c := call.First; c != nil; c = c.Next {
		switch c.Field {
		case Args:
			if position == 0 {
				return c
			}
			position--
		case Keywords:
			if keyword != "" && t.Name(c) == keyword {
				return c.First
			}
		}
	}
	return nil
}

// arena hands out nodes from slabs that are reused for the next file.
type arena struct {
	slabs [][]Node
	used  int
	free  []Node
}

const (
	slabNodes = 4096
	keptSlabs = 64 // one huge file must not pin its memory for the rest of a scan
)

func (a *arena) reset() {
	if len(a.slabs) > keptSlabs {
		a.slabs = nil
	}
	a.used, a.free = 0, nil
}

func (a *arena) node(kind Kind, start uint32) *Node {
	if len(a.free) == 0 {
		a.grow()
	}
	n := &a.free[0]
	a.free = a.free[1:]
	n.Kind, n.Start = kind, start
	return n
}

func (a *arena) grow() {
	if a.used == len(a.slabs) {
		a.slabs = append(a.slabs, make([]Node, slabNodes))
	} else {
		clear(a.slabs[a.used])
	}
	a.free = a.slabs[a.used]
	a.used++
}
