package constant

import (
	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/syntax"
)

// findAdditions looks for functions that add to a container, since they may run at any time.
func (in *Interpreter) findAdditions() {
	in.additions = map[string][]*syntax.Node{}
	in.tree.Root.Walk(func(def *syntax.Node) bool {
		if !def.IsFunction() {
			return !def.Kind.IsExpression()
		}
		def.Walk(func(n *syntax.Node) bool {
			var container *syntax.Node
			switch {
			case n.Kind == syntax.Assign && n.First.Kind == syntax.Subscript:
				container = n.First.First
			case n.Kind == syntax.Expr && n.First.Kind == syntax.Call && n.First.First.Kind == syntax.Attribute:
				switch in.tree.Name(n.First.First) {
				case "append", "add", "insert", "extend", "update", "setdefault":
					container = n.First.First.First
				}
			}
			if container.Is(syntax.Name) {
				in.additions[in.tree.Name(container)] = append(in.additions[in.tree.Name(container)], n)
			}
			return !n.Kind.IsExpression()
		})
		return false
	})
}

// applyAdditions adds to a module-level container what the module's functions
// may add to it. Their variables are not known here, so only literals are evaluated.
func (in *Interpreter) applyAdditions(name string, container Value) {
	if in.scope.outer != nil || in.additions[name] == nil {
		return
	}
	module := in.scope
	in.scope = new(Scope)
	defer func() { in.scope = module }()
	for _, n := range in.additions[name] {
		switch dict, isDict := container.(py.StringDict); {
		case n.Kind == syntax.Expr && !isDict:
			in.mutate(container, in.tree.Name(n.First.First), in.evaluate(n.First.Child(syntax.Args)))
		case n.Kind == syntax.Assign && isDict:
			key := dictKey(in.evaluate(n.First.Child(syntax.Index)))
			if added := in.evaluate(n.Child(syntax.Value)); dict[key] == nil {
				dict[key] = added
			} else {
				dict[key] = Either(dict[key], added)
			}
		case isDict:
			dict[wildcard] = nil
		}
	}
}
