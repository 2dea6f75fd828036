package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// literalExports returns __all__ if it is one list of string literals that nothing else mentions. isSet reports whether the module sets it in any way.
func (c *computedFinder) literalExports() (exports *facts.Exports, isSet bool) {
	mentions := c.count("__all__")
	if mentions == 0 {
		return nil, false
	}
	for n := range c.Root.Children(syntax.Body) {
		if mentions == 1 && n.Kind == syntax.Assign && c.IsName(n.First, "__all__") {
			if names, ok := c.stringList(n.Child(syntax.Value)); ok {
				return &facts.Exports{Names: names}, true
			}
		}
	}
	return nil, c.variables["__all__"] || slices.ContainsFunc(c.out.Imports, func(i facts.Import) bool {
		return i.Global && i.Binds() == "__all__"
	})
}

func exportsOf(value constant.Value) *facts.Exports {
	contents := constant.ContentsOf(value)
	exports := &facts.Exports{Names: contents.Strings, Open: contents.Open}
	for _, ref := range contents.Spliced {
		if owner, isAll := strings.CutSuffix("."+ref.Path, ".__all__"); isAll {
			exports.Included = append(exports.Included, facts.Ref{Module: ref.Module, Path: strings.TrimPrefix(owner, ".")})
		} else {
			exports.Open = true
		}
	}
	return exports
}

// stringList returns the items of a list, tuple or set that holds only string literals.
func (f *file) stringList(n *syntax.Node) (items []string, ok bool) {
	for element := range n.Children(syntax.Elts) {
		if !element.IsString() {
			return nil, false
		}
		items = append(items, f.StringValue(element))
	}
	return items, n.Is(syntax.List) || n.Is(syntax.Tuple) || n.Is(syntax.Set)
}
