package lower

import (
	"slices"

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

// enumMember records that a key names a member if the container is an enumeration, as in Color["RED"] and Color.__members__["RED"].
func (l *Lowerer) enumMember(container, key facts.ID, offset uint32) {
	if e := l.code.Exprs[container]; e.Op == facts.OpAttribute && l.code.Words[e.B] == "__members__" {
		container = facts.ID(e.A)
	}
	if container != facts.Anything && !l.isBuiltinValue(container) && l.op(key) != facts.OpInteger && l.op(key) != facts.OpTuple {
		l.reflect(node(l, facts.OpEnum, container, 0), key, facts.Reflects, offset)
	}
}

// accessorCall handles a call of the special method behind getattr, setattr or delattr, whether that is bound or not:
//
//	object.__setattr__(self, "size", 4)
//	super().__setattr__("size", 4)
func (l *Lowerer) accessorCall(n *syntax.Node, name string, call facts.ID) facts.ID {
	e := l.code.Exprs[call]
	given, receiver := slices.Collect(l.code.Items(facts.ID(e.B))), facts.ID(l.code.Exprs[e.A].A)
	switch count := pick(name == "__setattr__", 2, 1); {
	case len(given) == count+1:
		receiver, given = given[0], given[1:]
	case len(given) != count:
		return facts.Nothing
	case l.op(receiver) == facts.OpSuper:
		receiver = facts.ID(l.code.Exprs[receiver].B) // the name is looked up on the object itself
	}
	// An accessor that passes its own name on adds nothing to the use that ran it.
	if state := l.scope.function; l.op(given[0]) == facts.OpParam && state != nil && state.self != nil && receiver == state.self.history[0] {
		if own := l.code.Words[l.code.Functions[state.position].Word]; own == name || own == "__getattr__" && name == "__getattribute__" {
			return facts.Nothing
		}
	}
	if name == "__getattribute__" {
		return l.reflect(receiver, given[0], facts.Reflects, n.Start)
	}
	l.reflect(receiver, given[0], facts.Probes, n.Start)
	return facts.Nothing
}

// reflectingCall handles inspect.getmembers and its kin, operator.attrgetter and operator.methodcaller.
func (l *Lowerer) reflectingCall(n *syntax.Node, name string, call, first facts.ID, firstUse int) {
	switch name {
	case "getattr_static":
		l.reflect(first, l.code.Argument(facts.ID(l.code.Exprs[call].B), 1, 0), facts.Reflects, n.Start)
	case "getmembers", "getmembers_static", "classify_class_attrs":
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
func (l *Lowerer) defaultOf(n *syntax.Node, call facts.ID) facts.ID {
	// A dotted name is often the default of a setting, as in getattr(settings, "USER_MODEL", "auth.User").
	if given := l.code.Argument(facts.ID(l.code.Exprs[call].B), 2, 0); l.op(given) == facts.OpDottedString {
		return given
	}
	if fallback := l.Argument(n, 2, ""); fallback != nil && fallback.Kind != syntax.Constant {
		return l.peek(fallback)
	}
	return facts.Nothing
}
