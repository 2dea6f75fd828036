package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// reflect records that an attribute is reached by a name in a string.
func (l *Lowerer) reflect(receiver, name facts.ID, role facts.Role, offset uint32) facts.ID {
	value := node(l, facts.OpReflect, receiver, name)
	l.use(value, 0, role, offset)
	return value
}

// storeByName records an assignment to an attribute whose name is a string, as in setattr(receiver, name, value).
func (l *Lowerer) storeByName(receiver, name, value facts.ID) {
	store := facts.Store{Receiver: receiver, Value: value}
	if e := l.code.Exprs[name]; e.Op == facts.OpString {
		store.Word = facts.Word(e.A)
	}
	l.code.Stores = append(l.code.Stores, store)
}

// namespaceOwner returns the x of "x.__dict__" or "vars(x)", and the module for globals(); otherwise nothing. n has been walked.
func (l *Lowerer) namespaceOwner(n *syntax.Node) facts.ID {
	switch {
	case n.Kind == syntax.Attribute && l.Name(n) == "__dict__":
		return l.peek(n.First)
	case n.Kind != syntax.Call || n.First.Kind != syntax.Name:
	case l.Name(n.First) == "vars" && n.First.Next != nil:
		return l.peek(n.First.Next)
	case l.Name(n.First) == "globals", l.scope.kind == moduleScope && (l.Name(n.First) == "locals" || l.Name(n.First) == "vars"):
		return node(l, facts.OpThisModule, 0, 0)
	}
	return facts.Nothing
}

// defaultOf returns what getattr gives for a missing attribute.
func (l *Lowerer) defaultOf(call *syntax.Node) facts.ID {
	if fallback := l.Argument(call, 2, ""); fallback != nil && fallback.Kind != syntax.Constant {
		return l.peek(fallback)
	}
	return facts.Nothing
}
