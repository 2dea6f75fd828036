package compile

import (
	"slices"

	"codemap/pkg/internal/python/syntax"
)

var futures = []string{
	"nested_scopes", "generators", "division", "absolute_import", "with_statement", "print_function", "unicode_literals",
	"barry_as_FLUFL", "generator_stop", "annotations",
}

// checkFutures finds the imports from __future__ that come late, or name no feature.
func (c *checker) checkFutures() {
	isFuture := func(n *syntax.Node) bool {
		return n.Is(syntax.ImportFrom) && c.Level(n) == 0 && c.Path(n) == "__future__"
	}
	rest := c.Root.First
	if rest.Is(syntax.Expr) && rest.First.IsString() {
		rest = rest.Next
	}
	for ; isFuture(rest); rest = rest.Next {
		for alias := range rest.Children(syntax.Names) {
			if !slices.Contains(futures, c.Path(alias)) {
				c.fail(rest, "__future__ has no feature %s", c.Text(alias))
			}
		}
	}
	for ; rest != nil && !c.isNotebook; rest = rest.Next {
		rest.Walk(func(n *syntax.Node) bool {
			if isFuture(n) {
				c.fail(n, "an import from __future__ must come first in the file")
			}
			return !n.Kind.IsExpression()
		})
	}
}

// checkForm finds what is wrong in any scope.
func (c *checker) checkForm(n, parent *syntax.Node) {
	switch n.Kind {
	case syntax.Call, syntax.ClassDef:
		seen := map[string]bool{}
		for keyword := range n.Children(syntax.Keywords) {
			name := c.Name(keyword)
			if name != "" && seen[name] {
				c.fail(keyword, "the keyword %s is repeated", name)
			}
			seen[name] = true
		}
	case syntax.ExceptHandler:
		if n.Child(syntax.Type) == nil && n.Next.Is(syntax.ExceptHandler) {
			c.fail(n, "a bare 'except:' must be the last")
		}
	case syntax.Starred:
		c.checkStar(n, parent)
	case syntax.MatchCase:
		c.checkCaptures(n.First, map[string]bool{})
		if n.Next != nil && n.Child(syntax.Guard) == nil && matchesAll(n.First) {
			c.fail(n.First, "this pattern matches everything, so it must be the last")
		}
	}
}

func (c *checker) checkStar(n, parent *syntax.Node) {
	switch {
	case n.Flags&syntax.Store == 0:
		if n.Field == syntax.Value && !parent.Kind.IsExpression() || n.Field == syntax.Iter {
			c.fail(n, "a starred expression cannot stand alone")
		}
	case n.Field != syntax.Elts:
		c.fail(n, "a starred target must be in a list or tuple")
	default:
		other := n.Next
		for other != nil && other.Kind != syntax.Starred {
			other = other.Next
		}
		if other != nil {
			c.fail(other, "an assignment can have only one starred target")
		}
	}
}

func matchesAll(pattern *syntax.Node) bool {
	if pattern.Kind == syntax.MatchOr {
		return slices.ContainsFunc(slices.Collect(pattern.Children(syntax.Patterns)), matchesAll)
	}
	return pattern.Kind == syntax.MatchAs && (pattern.First == nil || matchesAll(pattern.First))
}

// checkCaptures finds a name that a pattern binds twice. Alternatives bind the same names, so the first stands for all.
func (c *checker) checkCaptures(pattern *syntax.Node, seen map[string]bool) {
	pattern.Walk(func(n *syntax.Node) bool {
		switch name := c.Name(n); n.Kind {
		case syntax.MatchOr:
			c.checkCaptures(n.First, seen)
			return false
		case syntax.MatchAs, syntax.MatchStar, syntax.MatchMapping:
			if name != "" && name != "_" && seen[name] {
				c.fail(n, "the pattern binds %s twice", name)
			}
			seen[name] = true
		}
		return true
	})
}
