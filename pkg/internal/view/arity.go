package view

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// Header returns a definition's def or class statement on one line, without its body.
func (v *View) Header(id index.SymbolID) string {
	const longestHeader = 40
	symbol, lines := v.Definition(id), v.File(id.Module).Lines
	if lines == nil {
		return ""
	}
	return outline.PythonHeader(lines.Slice(symbol.StartLine, min(symbol.EndLine, symbol.StartLine+longestHeader)))
}

// arity says whether a method can be called without arguments, and with some.
type arity struct{ takesNone, takesSome bool }

// arityOf reads a method's parameters. If a decorator may change them, or it is no method, any call fits.
func (v *View) arityOf(id index.SymbolID) arity {
	usage, anyCall := v.Usage(id), arity{true, true}
	if _, isMember := v.ClassOf(id); !isMember || usage.Kind != index.FunctionTarget || usage.Decorator > 0 {
		return anyCall
	}
	tree := new(syntax.Parser).Parse(v.Header(id) + ": pass")
	if tree.Err != nil || !tree.Root.First.IsFunction() {
		return anyCall
	}
	a := arity{takesNone: true}
	for i, parameter := range tree.Root.First.Parameters() {
		if i == 0 && (tree.Name(parameter) == "self" || tree.Name(parameter) == "cls") {
			continue
		}
		hasDefault := parameter.Next != nil && (parameter.Next.Field == syntax.Defaults || parameter.Next.Field == syntax.KwDefaults)
		a = arity{a.takesNone && (hasDefault || parameter.Field == syntax.VarArg || parameter.Field == syntax.KwArg), true}
	}
	return a
}

// fits reports whether a use may be a call of a method with this arity, going by its line alone.
func (a arity) fits(line string, column int) bool {
	name, start := source.NameAt(line, column-1)
	if name == "" {
		return true
	}
	rest := line[start+len(name):]
	if strings.HasPrefix(rest, "()") {
		return a.takesNone
	}
	return a.takesSome || !strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "(*")
}
