// Package compile finds the errors that Python reports after parsing, when it compiles a file.
//
// It reports only what every version since 3.8 refuses, so that a finding does not depend on which one runs the code.
package compile

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/python/syntax"
)

// Check returns the errors of a tree that parsed, in source order. In a notebook, code outside a function may await, and each cell is compiled alone.
func Check(tree *syntax.Tree, isNotebook bool) []syntax.Error {
	if tree.Err != nil {
		return nil
	}
	c := checker{Tree: tree, isNotebook: isNotebook}
	c.checkFutures()
	c.children(tree.Root, place{scope: newScope(tree.Root, nil)})
	c.checkNonlocals()
	slices.SortStableFunc(c.errors, func(a, b syntax.Error) int { return int(a.Offset) - int(b.Offset) })
	return c.errors
}

type checker struct {
	*syntax.Tree
	isNotebook bool
	nonlocals  []declaration
	errors     []syntax.Error
}

// place is what encloses a node.
type place struct {
	scope  *scope
	inLoop bool
	// inStarHandler is set in an except* block, and leavesStarHandler if the nearest loop is outside that block.
	inStarHandler, leavesStarHandler bool
}

func (c *checker) fail(n *syntax.Node, format string, arguments ...any) {
	c.errors = append(c.errors, syntax.Error{Offset: n.Start, Message: fmt.Sprintf(format, arguments...)})
}

func (c *checker) children(n *syntax.Node, at place) {
	for child := n.First; child != nil; child = child.Next {
		c.visit(child, n, at)
	}
}

func (c *checker) visit(n, parent *syntax.Node, at place) {
	// Whether an annotation is compiled as code depends on the version and on the imports from __future__.
	if n.Field == syntax.Annotation || n.Field == syntax.Returns {
		return
	}
	c.checkPlace(n, at)
	c.checkForm(n, parent)
	c.noteNames(n, at.scope)
	switch n.Kind {
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.Lambda, syntax.ClassDef:
		c.definition(n, at)
	case syntax.ListComp, syntax.SetComp, syntax.DictComp, syntax.GeneratorExp:
		c.comprehension(n, at)
	case syntax.NamedExpr:
		c.assignInExpression(n.First, at.scope)
		c.visit(n.First.Next, n, at)
	case syntax.TypeAlias:
		c.bind(n.First, c.Name(n.First), at.scope)
	default:
		for child := n.First; child != nil; child = child.Next {
			inner := at
			if child.Field == syntax.Body && (n.Kind == syntax.For || n.Kind == syntax.AsyncFor || n.Kind == syntax.While) {
				inner.inLoop, inner.leavesStarHandler = true, false
			} else if child.Field == syntax.Handlers && n.Kind == syntax.TryStar {
				inner.inStarHandler, inner.leavesStarHandler = true, true
			}
			c.visit(child, n, inner)
		}
	}
}

func (c *checker) definition(n *syntax.Node, at place) {
	own := newScope(n, at.scope)
	for parameter := range n.Children(syntax.TypeParams) {
		if own.typeParameters[c.Name(parameter)] {
			c.fail(parameter, "the type parameter %s is repeated", c.Name(parameter))
		}
		own.typeParameters[c.Name(parameter)] = true
	}
	for _, p := range n.Parameters() {
		if own.names[c.Name(p)]&parameter != 0 {
			c.fail(p, "the parameter %s is repeated", c.Name(p))
		}
		c.bind(p, c.Name(p), own)
		own.names[c.Name(p)] |= parameter
	}
	for child := n.First; child != nil; child = child.Next {
		if child.Field == syntax.Body {
			c.visit(child, n, place{scope: own})
		} else if child.Field != syntax.TypeParams {
			c.visit(child, n, at)
		}
	}
	if n.Kind == syntax.AsyncFunctionDef && own.yields {
		for _, statement := range own.returns {
			c.fail(statement, "an async generator cannot return a value")
		}
	}
}

// comprehension visits the first iterable in the scope around, and the rest in a scope of its own.
func (c *checker) comprehension(n *syntax.Node, at place) {
	inner, first := place{scope: newScope(n, at.scope)}, n.Child(syntax.Generators)
	for clause := range n.Children(syntax.Generators) {
		c.checkPlace(clause, inner)
		for part := clause.First; part != nil; part = part.Next {
			if clause == first && part.Field == syntax.Iter {
				c.visit(part, clause, at)
			} else {
				c.visit(part, clause, inner)
			}
		}
	}
	for child := n.First; child != nil; child = child.Next {
		if child.Field != syntax.Generators {
			c.visit(child, n, inner)
		}
	}
}

// checkPlace finds what may not stand where it does.
func (c *checker) checkPlace(n *syntax.Node, at place) {
	switch s := at.scope; n.Kind {
	case syntax.Return:
		switch {
		case !s.node.IsFunction():
			c.fail(n, "'return' is outside a function")
		case at.inStarHandler:
			c.fail(n, "'return' cannot leave an except* block")
		case n.First != nil:
			s.returns = append(s.returns, n)
		}
	case syntax.Yield, syntax.YieldFrom:
		if s.yields = true; s.isComprehension() {
			c.fail(n, "'yield' is inside a comprehension")
		} else if !s.node.IsFunction() && s.node.Kind != syntax.Lambda {
			c.fail(n, "'yield' is outside a function")
		} else if n.Kind == syntax.YieldFrom && s.node.Kind == syntax.AsyncFunctionDef {
			c.fail(n, "'yield from' is inside an async function")
		}
	case syntax.Await:
		c.needAsync(n, s, "await")
	case syntax.AsyncWith:
		c.needAsync(n, s, "async with")
	case syntax.AsyncFor:
		c.needAsync(n, s, "async for")
	case syntax.Comprehension:
		if n.Flags&syntax.Async != 0 {
			c.needAsync(n.First, s, "async for")
		}
	case syntax.Break, syntax.Continue:
		if at.leavesStarHandler {
			c.fail(n, "'%s' cannot leave an except* block", c.Text(n))
		} else if !at.inLoop {
			c.fail(n, "'%s' is outside a loop", c.Text(n))
		}
	case syntax.Alias:
		if c.Text(n) == "*" && s.parent != nil {
			c.fail(n, "'import *' is inside a function or class")
		}
	}
}

// needAsync fails unless a scope can await. A generator expression can anywhere, since that makes it an async generator.
func (c *checker) needAsync(n *syntax.Node, s *scope, what string) {
	for s.isComprehension() && s.node.Kind != syntax.GeneratorExp {
		s = s.parent
	}
	if s.node.Kind != syntax.AsyncFunctionDef && s.node.Kind != syntax.GeneratorExp && (s.parent != nil || !c.isNotebook) {
		c.fail(n, "'%s' is outside an async function", what)
	}
}
