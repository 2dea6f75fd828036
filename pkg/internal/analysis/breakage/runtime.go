package breakage

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// walkRunning visits, in source order, the code below a node that can run: all but the branches for type checkers. It goes
// below a node only if visit returns true.
func (c *code) walkRunning(path nodePath, visit func(nodePath) bool) {
	n := path.node()
	taken, known := false, false
	if n.Kind == syntax.If || n.Kind == syntax.IfExp {
		taken, known = c.RunTimeValue(n.Child(syntax.Test), nil)
	}
	for child := n.First; child != nil; child = child.Next {
		if path = append(path, child); (!known || child.Field == syntax.Test || taken == (child.Field == syntax.Body)) && visit(path) {
			c.walkRunning(path, visit)
		}
		path = path.up()
	}
}

// boundBy returns the name that a node binds, or "".
func (c *code) boundBy(n *syntax.Node) string {
	switch n.Kind {
	case syntax.Name:
		// "x: int" binds nothing.
		if n.Flags&syntax.Store == 0 || n.Next != nil && n.Next.Field == syntax.Annotation && n.Next.Next == nil {
			return ""
		}
	case syntax.Alias:
		if c.Text(n) == "*" {
			return "*"
		}
		return c.Name(cmp.Or(n.Child(syntax.AsName), n.First))
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef, syntax.ExceptHandler, syntax.MatchAs, syntax.MatchStar, syntax.MatchMapping, syntax.Arg,
		syntax.TypeVar, syntax.ParamSpec, syntax.TypeVarTuple:
	default:
		return ""
	}
	return c.Name(n)
}

func isScope(n *syntax.Node) bool {
	return n.IsFunction() || n.Kind == syntax.Lambda || n.Kind == syntax.ClassDef || syntax.ListComp <= n.Kind && n.Kind <= syntax.GeneratorExp
}

// scope returns the innermost function, class or comprehension whose own code a node is, or nil for the module's.
func (p nodePath) scope() *syntax.Node {
	for i := len(p) - 2; i > 0; i-- {
		if p.isInside(i) {
			return p[i]
		}
	}
	return nil
}

// isInside reports whether the node belongs to the scope that p[i] opens, as its decorators and defaults do not.
func (p nodePath) isInside(i int) bool {
	return isScope(p[i]) && (p[i+1].Field == syntax.Body || p[i+1].Field == syntax.TypeParams || p.node().Kind == syntax.Arg || p[i].Kind.IsExpression() && p[i].Kind != syntax.Lambda)
}

// isGlobal reports whether the variable at the end of a path is the module's.
func (c *code) isGlobal(path nodePath) bool {
	name, innermost := c.Name(path.node()), path.scope()
	for i := len(path) - 2; i > 0; i-- {
		isTypeParameter := slices.ContainsFunc(slices.Collect(path[i].Children(syntax.TypeParams)), func(p *syntax.Node) bool { return c.Name(p) == name })
		if isTypeParameter || path.isInside(i) && (path[i].Kind != syntax.ClassDef || path[i] == innermost) && c.binds(path[:i+1], name) {
			return false
		}
	}
	return true
}

// binds reports whether the scope at the end of a path has a variable of its own.
func (c *code) binds(scope nodePath, name string) (found bool) {
	c.walkRunning(slices.Clone(scope), func(path nodePath) bool {
		found = found || c.boundBy(path.node()) == name && path.scope() == scope.node()
		return !found
	})
	return found
}

// annotation returns the path of the annotation that a node lies in. It is empty if there is none.
func (p nodePath) annotation() nodePath {
	return p[:slices.IndexFunc(p, func(n *syntax.Node) bool { return n.Field == syntax.Annotation || n.Field == syntax.Returns })+1]
}

// isDeferred reports whether a node lies in a type statement or a type parameter, which are evaluated on demand.
func (p nodePath) isDeferred() bool {
	return slices.ContainsFunc(p, func(n *syntax.Node) bool { return n.Kind == syntax.TypeAlias || n.Field == syntax.TypeParams })
}

// postponesAnnotations reports whether a module has "from __future__ import annotations".
func (c *code) postponesAnnotations() bool {
	for n := c.Root.First; n.Is(syntax.Expr) || n.Is(syntax.ImportFrom); n = n.Next {
		if c.Path(n) == "__future__" && slices.ContainsFunc(slices.Collect(n.Children(syntax.Names)), func(alias *syntax.Node) bool { return c.Path(alias) == "annotations" }) {
			return true
		}
	}
	return false
}

// lazyAnnotationsSince is the minor version of Python 3 that no longer evaluates annotations with their definition.
const lazyAnnotationsSince = 14

// oldestPython returns the least minor version of Python 3 that the metadata nearest to a file allows, or 0.
func oldestPython(v *view.View, file string) int {
	bound := regexp.MustCompile(`(?m)(?:requires-python|python_requires|^python)\s*=\s*["']?[^\n]*?(?:>=|==|~=|\^)\s*3\.(\d+)`)
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
			content, _ := v.Tree.ReadThrough(v.Overlay(), path.Join(folder, name), workspace.MaxConfigSize, nil)
			if match := bound.FindSubmatch(content); match != nil {
				minor, _ := strconv.Atoi(string(match[1]))
				return minor
			}
		}
		if folder == path.Dir(folder) {
			return 0
		}
	}
}

// useAt returns a dangling use on a line of the new side, with the symbol around it as its owner.
func (b *finder) useAt(module, line int, kind index.DanglingKind, name string, isUnsure bool) placedDangling {
	d := index.Dangling{Kind: kind, Owner: index.ModuleCode, Line: line, Name: name, Unsure: isUnsure}
	if b.After.IsModule(module) {
		for position, symbol := range b.After.Module(module).Symbols {
			if symbol.StartLine < line && line <= symbol.EndLine && b.After.Usage(index.SymbolID{Module: module, Position: position}).Kind == index.FunctionTarget {
				d.Owner, d.InBody = position, true
			}
		}
	}
	return placedDangling{d, module}
}
