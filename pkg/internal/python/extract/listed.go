package extract

import (
	"codemap/pkg/internal/python/syntax"
)

// listChange returns the target and the value of an assignment, or of a call that adds to a list. For any other node both are nil.
func (f *file) listChange(n *syntax.Node) (target, value *syntax.Node) {
	switch n.Kind {
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign:
		if target, value = n.First, n.Child(syntax.Value); target.Is(syntax.Subscript) {
			target = target.First
		}
	case syntax.Call:
		if name := f.Name(n.First); n.First.Kind == syntax.Attribute && (name == "append" || name == "extend" || name == "insert") {
			target = n.First.First
			for argument := range n.Children(syntax.Args) {
				value = argument
			}
		}
	}
	if value == nil {
		return nil, nil
	}
	return target, value
}

// stringsIn returns the literals in a string, a list of them or a sum of such lists, and whether there is nothing else in it.
func stringsIn(value *syntax.Node) (texts []*syntax.Node, isExact bool) {
	isExact = true
	value.Walk(func(n *syntax.Node) bool {
		isList := n.Kind == syntax.List || n.Kind == syntax.Tuple ||
			n.Kind == syntax.BinOp && n.Op == syntax.Add && (n.First.Kind == syntax.List || n.Child(syntax.Right).Is(syntax.List))
		if n.IsString() {
			texts = append(texts, n)
		} else if !isList {
			isExact = false
		}
		return isList
	})
	return texts, isExact
}

// mayBeIn returns the literals that any statement puts into a global list, and whether it can hold nothing else.
func (f *file) mayBeIn(variable string) (texts []*syntax.Node, isExact bool) {
	isExact = true
	f.Root.Walk(func(n *syntax.Node) bool {
		if target, value := f.listChange(n); f.IsName(target, variable) {
			found, areAll := stringsIn(value)
			texts, isExact = append(texts, found...), isExact && areAll
		}
		return true
	})
	return texts, isExact
}

// surelyIn returns the literals that a global list holds in every run. Code that may take some out leaves none.
func (f *file) surelyIn(variable string) (texts []string) {
	for statement := range f.Root.Children(syntax.Body) {
		isAddition := map[*syntax.Node]bool{}
		var sure []*syntax.Node
		statement.Walk(func(n *syntax.Node) bool {
			if target, value := f.listChange(n); f.IsName(target, variable) {
				isAddition[target] = n.Kind == syntax.Call || n.Kind == syntax.AugAssign && n.Op == syntax.Add
				if n == statement || statement.Kind == syntax.Expr && n == statement.First {
					sure, _ = stringsIn(value)
				}
			} else if f.IsName(n, variable) && !isAddition[n] {
				texts = nil
			}
			return true
		})
		for _, text := range sure {
			texts = append(texts, f.StringValue(text))
		}
	}
	return texts
}
