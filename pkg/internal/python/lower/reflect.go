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

// reflectingCall handles inspect.getmembers, operator.attrgetter and operator.methodcaller.
func (l *Lowerer) reflectingCall(n *syntax.Node, name string, call, first facts.ID, firstUse int) {
	switch name {
	case "getmembers":
		l.reflect(first, facts.Anything, facts.Reflects, n.Start)
	case "methodcaller":
		l.reflect(facts.Anything, first, facts.Reflects, n.Start)
	default:
		for argument := range l.code.Items(facts.ID(l.code.Exprs[call].B)) {
			if e := l.code.Exprs[argument]; e.Op == facts.OpKeyword {
				l.reflect(facts.Anything, facts.ID(e.B), facts.Reflects, n.Start)
			} else if e.Op != facts.OpDottedString {
				l.reflect(facts.Anything, argument, facts.Reflects, n.Start)
			}
		}
		// In attrgetter("owner.name"), each part is an attribute.
		for i := firstUse; i < len(l.code.Uses); i++ {
			if use := &l.code.Uses[i]; l.op(use.Expr) == facts.OpPath {
				*use = facts.NewUse(node(l, facts.OpAttribute, facts.Anything, use.Word), use.Word, facts.Passes, int(use.Line), use.Column())
			}
		}
	}
}

// defaultOf returns what getattr gives for a missing attribute.
func (l *Lowerer) defaultOf(call *syntax.Node) facts.ID {
	if fallback := l.Argument(call, 2, ""); fallback != nil && fallback.Kind != syntax.Constant {
		return l.peek(fallback)
	}
	return facts.Nothing
}
