package view

import (
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// Code is a module's file, parsed.
type Code struct {
	*syntax.Tree
	Lines *source.Lines
}

// Code parses a module on first use. It returns nil for a file that is not Python, or that has changed since it was indexed.
func (v *View) Code(module int) *Code {
	if !v.IsModule(module) {
		return nil
	}
	file := v.File(module)
	if file.code == nil && file.Lines != nil {
		file.code = &Code{new(syntax.Parser).Parse(file.Lines.Source()), file.Lines}
	}
	return file.code
}

// PathAt returns the innermost node at a line and a column, which counts from 1, after all the nodes that enclose it.
func (c *Code) PathAt(line, column int) []*syntax.Node {
	path := []*syntax.Node{c.Root}
	if line < 1 || line > c.Lines.Count() {
		return path
	}
	offset := uint32(c.Lines.Start(line) + column - 1)
	for n := c.Root.First; n != nil; {
		start := n.Start
		if decorator := n.Child(syntax.Decorators); decorator != nil { // a definition starts at its def or class, below its decorators
			start = decorator.Start
		}
		if start <= offset && offset < n.End {
			path, n = append(path, n), n.First
		} else {
			n = n.Next
		}
	}
	return path
}

// PlaceOf returns the line and the column, from 1, of a node's identifier.
func (c *Code) PlaceOf(n *syntax.Node) (line, column int) {
	line, column = c.Lines.Position(n.NameStart)
	return line, column + 1
}

// Innermost returns the position of the last node of a path that passes a test, or -1.
func Innermost(path []*syntax.Node, passes func(*syntax.Node) bool) int {
	at := len(path) - 1
	for at >= 0 && !passes(path[at]) {
		at--
	}
	return at
}
