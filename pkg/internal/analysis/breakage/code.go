package breakage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// code is a module of one side, parsed.
type code struct {
	*view.Code
	// definitions holds the def and class statements by their qualified names, in source order.
	definitions map[string][]*syntax.Node
}

type sideModule struct {
	side   *view.View
	module int
}

// codeOf parses a module on first use. It returns nil for a file that is not Python, or that has changed since it was indexed.
func (c *Comparison) codeOf(side *view.View, module int) *code {
	key := sideModule{side, module}
	found, known := c.parsed[key]
	if !known && side.Code(module) != nil {
		found = &code{Code: side.Code(module)}
	}
	c.parsed[key] = found
	return found
}

// definitionsOf returns the def or class statements with a qualified name.
func (c *code) definitionsOf(name string) []*syntax.Node {
	if c == nil {
		return nil
	}
	if c.definitions == nil {
		c.definitions = map[string][]*syntax.Node{}
		c.listDefinitions(c.Root, "")
	}
	return c.definitions[name]
}

func (c *code) listDefinitions(block *syntax.Node, prefix string) {
	for n := block.First; n != nil; n = n.Next {
		switch {
		case n.IsFunction(), n.Kind == syntax.ClassDef:
			name := prefix + c.Name(n)
			if c.definitions[name] = append(c.definitions[name], n); n.Kind == syntax.ClassDef {
				c.listDefinitions(n, name+".")
			}
		case !n.Kind.IsExpression():
			c.listDefinitions(n, prefix)
		}
	}
}

// nodePath is a node with all that encloses it, the outermost first.
type nodePath []*syntax.Node

func (p nodePath) node() *syntax.Node { return p[len(p)-1] }

// up returns the path of the parent. The root is its own parent.
func (p nodePath) up() nodePath { return p[:max(len(p)-1, 1)] }

// function returns the innermost def or lambda around the node, or nil.
func (p nodePath) function() *syntax.Node {
	for _, n := range slices.Backward(p.up()) {
		if n.IsFunction() || n.Kind == syntax.Lambda {
			return n
		}
	}
	return nil
}

// pathAt returns the innermost node at a line and a column, which counts from 1.
func (c *code) pathAt(line, column int) nodePath { return c.PathAt(line, column) }

// linesOf returns the whole lines that a node lies in, without the space around them.
func (c *code) linesOf(n *syntax.Node) string {
	return strings.TrimSpace(c.Lines.Slice(c.Lines.Line(n.Start), c.Lines.Line(max(n.End, n.Start+1)-1)))
}

// digest returns a text that is equal for expressions which differ only in layout and quotes.
func (c *code) digest(expression *syntax.Node) string {
	var text strings.Builder
	expression.Walk(func(n *syntax.Node) bool {
		switch fmt.Fprint(&text, n.Kind, n.Op, c.Name(n), " "); {
		case n.IsString():
			text.WriteString(c.StringValue(n))
		case n.Kind == syntax.Constant:
			text.WriteString(c.Text(n))
		}
		return n.Kind != syntax.Constant
	})
	return text.String()
}

// walkOwn visits the code of a function itself, and not that of the functions and classes in it.
func walkOwn(function *syntax.Node, visit func(nodePath)) {
	var walk func(path nodePath)
	walk = func(path nodePath) {
		visit(path)
		if n := path.node(); !n.IsFunction() && n.Kind != syntax.Lambda && n.Kind != syntax.ClassDef {
			for child := n.First; child != nil; child = child.Next {
				walk(append(path, child))
			}
		}
	}
	for statement := range function.Children(syntax.Body) {
		walk(nodePath{function, statement})
	}
}

// imports reports whether one of the module's import statements binds a name.
func (c *code) imports(name string) (found bool) {
	if c != nil {
		walkOwn(c.Root, func(path nodePath) {
			if n := path.node(); n.Kind == syntax.Alias {
				found = found || c.Name(cmp.Or(n.Child(syntax.AsName), n.First)) == name
			}
		})
	}
	return found
}
