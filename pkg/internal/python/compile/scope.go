package compile

import (
	"cmp"
	"strings"

	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// scope is a module, class, function or comprehension, with what it has done with each name so far.
type scope struct {
	node           *syntax.Node
	parent         *scope
	names          map[string]usage
	typeParameters map[string]bool
	yields         bool
	returns        []*syntax.Node // those with a value
}

type usage uint8

const (
	read usage = 1 << iota
	assigned
	imported // unlike an assignment, an import may come before the name is declared global
	parameter
	global
	nonlocal
)

// declaration is one name of a nonlocal statement.
type declaration struct {
	name  *syntax.Node
	scope *scope
}

func newScope(n *syntax.Node, parent *scope) *scope {
	return &scope{node: n, parent: parent, names: map[string]usage{}, typeParameters: map[string]bool{}}
}

func (s *scope) isComprehension() bool { return s.node.Child(syntax.Generators) != nil }

func (c *checker) bind(n *syntax.Node, name string, s *scope) {
	if s.names[name] |= assigned; name == "__debug__" {
		c.fail(n, "__debug__ cannot be assigned")
	}
}

func (c *checker) noteNames(n *syntax.Node, s *scope) {
	switch n.Kind {
	case syntax.Name:
		switch {
		case n.Flags&syntax.Store != 0:
			c.bind(n, c.Name(n), s)
		case n.Flags&syntax.Del != 0:
			s.names[c.Name(n)] |= assigned
		default:
			s.names[c.Name(n)] |= read
		}
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef, syntax.ExceptHandler, syntax.MatchAs, syntax.MatchStar, syntax.MatchMapping:
		c.bind(n, c.Name(n), s)
	case syntax.Alias:
		s.names[c.Name(cmp.Or(n.Child(syntax.AsName), n.First))] |= imported
	case syntax.AnnAssign:
		if n.First.Kind == syntax.Name && n.First.Start == n.Start && s.parent != nil && s.names[c.Name(n.First)]&(global|nonlocal) != 0 {
			c.fail(n, "%s cannot be annotated, since it is not local", c.Name(n.First))
		}
	case syntax.Global, syntax.Nonlocal:
		for name := n.First; name != nil; name = name.Next {
			c.declare(name, n.Kind, s)
		}
	}
}

func (c *checker) declare(n *syntax.Node, kind syntax.Kind, s *scope) {
	name, word, own := c.Name(n), strings.ToLower(kind.String()), global
	if kind == syntax.Nonlocal {
		own, c.nonlocals = nonlocal, append(c.nonlocals, declaration{n, s})
	}
	switch before := s.names[name]; {
	case s.parent == nil && c.isNotebook:
	case before&parameter != 0:
		c.fail(n, "%s is a parameter and %s", name, word)
	case before&(read|assigned) != 0:
		c.fail(n, "%s is used before it is declared %s", name, word)
	case before&(global|nonlocal)&^own != 0:
		c.fail(n, "%s is both global and nonlocal", name)
	}
	s.names[name] |= own
}

// assignInExpression binds the target of :=, which belongs to the scope around any comprehensions.
func (c *checker) assignInExpression(target *syntax.Node, s *scope) {
	name, owner := c.Name(target), s
	for ; owner.isComprehension(); owner = owner.parent {
		if owner.names[name]&assigned != 0 {
			c.fail(target, "':=' cannot assign %s, which the comprehension loops over", name)
		}
	}
	if owner != s && owner.node.Kind == syntax.ClassDef {
		c.fail(target, "':=' is in a comprehension in a class body")
	}
	// In a comprehension of the module it only declares the name global.
	if owner == s || owner.parent != nil {
		c.bind(target, name, owner)
	}
}

// checkNonlocals runs last, since the function around may bind a name further down.
func (c *checker) checkNonlocals() {
	for _, d := range c.nonlocals {
		// A private name may be bound under its mangled spelling.
		if name := c.Name(d.name); !d.scope.isBoundOutside(name) && !pyname.IsClassPrivate(name) {
			c.fail(d.name, "no function around binds the nonlocal %s", name)
		}
	}
}

func (s *scope) isBoundOutside(name string) bool {
	for outer := s.parent; outer != nil && outer.parent != nil; outer = outer.parent {
		switch used := outer.names[name]; {
		case outer.node.Kind == syntax.ClassDef:
			if name == "__class__" || name == "__classdict__" {
				return true
			}
		case used&global != 0:
			return false
		case used&(assigned|imported|nonlocal) != 0:
			return true
		}
	}
	return false
}
