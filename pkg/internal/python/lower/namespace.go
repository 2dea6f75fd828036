package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// namespaceOwner returns the object whose attributes a dictionary holds, or nothing. That is the x of "x.__dict__" and
// "vars(x)", the module for globals() and runpy's result, and the new class for the namespace that a metaclass is given.
func (l *Lowerer) namespaceOwner(dictionary facts.ID) facts.ID {
	switch e := l.code.Exprs[dictionary]; e.Op {
	case facts.OpVariable:
		return l.namespaceOwner(facts.ID(e.B))
	case facts.OpAttribute:
		if l.code.Words[e.B] == "__dict__" {
			return facts.ID(e.A)
		}
	case facts.OpParam, facts.OpSubscript, facts.OpUnpack:
		if l.isNewNamespace(dictionary) {
			return node(l, facts.OpInstance, node(l, facts.OpClass, l.scope.function.class.position, 0), 0)
		}
	case facts.OpCall:
		return l.namespaceOfCall(l.code.Exprs[e.A], facts.ID(e.B))
	}
	return facts.Nothing
}

func (l *Lowerer) namespaceOfCall(callee facts.Expr, arguments facts.ID) facts.ID {
	switch {
	case callee.Op == facts.OpAttribute:
		if name := l.code.Words[callee.B]; name == "run_path" || name == "run_module" {
			return node(l, facts.OpAnyModule, 0, 0)
		}
	case callee.Op != facts.OpGlobal && callee.Op != facts.OpOuter:
	case l.code.Words[callee.A] == "run_path", l.code.Words[callee.A] == "run_module":
		return node(l, facts.OpAnyModule, 0, 0)
	case l.code.Words[callee.A] == "vars" && arguments != facts.Nothing:
		return l.code.Argument(arguments, 0, 0)
	case l.code.Words[callee.A] == "globals", l.scope.kind == moduleScope && (l.code.Words[callee.A] == "locals" || l.code.Words[callee.A] == "vars"):
		return node(l, facts.OpThisModule, 0, 0)
	case l.scope.kind == classScope && (l.code.Words[callee.A] == "locals" || l.code.Words[callee.A] == "vars"):
		return node(l, facts.OpClass, l.scope.class.position, 0)
	}
	return facts.Nothing
}

// noteNewNamespace finds the parameter in which the __new__ or __init__ of what looks like a metaclass gets a namespace.
// A __prepare__ makes that namespace, and so may see all that the class body puts in it.
func (l *Lowerer) noteNewNamespace(state *functionState, class *classState, name string, parameters []*syntax.Node, first uint32) {
	if name == "__prepare__" && len(parameters) > 0 {
		l.use(node(l, facts.OpInstance, node(l, facts.OpClass, class.position, 0), 0), 0, facts.Walks, parameters[0].Start)
	}
	if name != "__new__" && name != "__init__" || !class.derivesFromType && (len(parameters) < 4 || l.Name(parameters[2]) != "bases") {
		return
	}
	for i, parameter := range parameters {
		if i == 3 || parameter.Field == syntax.VarArg {
			state.class, state.namespace = class, node(l, facts.OpParam, state.position, first+uint32(i))
			return
		}
	}
}

// isNewNamespace reports whether an expression is that parameter or, if that is *args, one of its items.
func (l *Lowerer) isNewNamespace(id facts.ID) bool {
	state, e := l.scope.function, l.code.Exprs[id]
	if state == nil || state.namespace == facts.Nothing {
		return false
	}
	if l.code.Params[l.code.Exprs[state.namespace].B].Flags&facts.Variadic != 0 {
		return (e.Op == facts.OpSubscript || e.Op == facts.OpUnpack) && facts.ID(e.A) == state.namespace
	}
	return id == state.namespace
}

func looksLikeMetaclass(name string) bool {
	return name == "type" || strings.HasSuffix(name, "Meta") || strings.HasSuffix(name, "etaclass") || strings.HasSuffix(name, "MetaClass")
}

// keepsNoValue holds the functions that take a namespace, and do not keep or call what is in it.
var keepsNoValue = [...]string{"__new__", "__init__", "type", "__import__", "exec", "eval", "len", "sorted", "list", "set", "frozenset", "tuple", "join"}

// passNamespace records that all of a namespace is given to a function, if the value is one.
func (l *Lowerer) passNamespace(value facts.ID, callee string, offset uint32) {
	if owner := l.namespaceOwner(value); owner != facts.Nothing && !slices.Contains(keepsNoValue[:], callee) {
		l.use(owner, 0, facts.Walks, offset)
	}
}

// mappingCall handles a dictionary's method, where that dictionary is a namespace or sys.modules.
func (l *Lowerer) mappingCall(n *syntax.Node, name string, call, first facts.ID) facts.ID {
	if l.isModuleTable(n.First.First) {
		if name == "update" {
			l.escape(first, facts.Substitutes, n.Start)
		}
		return pick(name == "get" || name == "pop", l.either(call, node(l, facts.OpAnyModule, 0, 0)), facts.Nothing)
	}
	dictionary := facts.ID(l.code.Exprs[l.code.Exprs[call].A].A)
	switch owner, state := l.namespaceOwner(dictionary), l.scope.function; {
	case owner == facts.Nothing:
		if e := l.code.Exprs[dictionary]; name == "get" && e.Op == facts.OpAttribute && l.code.Words[e.B] == "__members__" {
			l.enumMember(dictionary, first, n.Start)
		}
	case name == "get":
		return l.either(l.reflect(owner, first, facts.Reflects, n.Start), l.code.Argument(facts.ID(l.code.Exprs[call].B), 1, 0))
	case name == "pop":
		if l.isNewNamespace(dictionary) {
			l.reflect(owner, first, facts.Reflects, n.Start)
		}
	case name == "update":
		l.storeByName(owner, facts.Anything, facts.Anything)
	case name == "copy", l.isNewNamespace(dictionary), state != nil && state.self != nil && owner == state.self.history[0]:
		l.use(owner, 0, facts.Walks, n.Start) // an instance's own dictionary holds no methods, but self may be a class
	default:
		l.reflect(owner, facts.Anything, facts.Reflects, n.Start)
	}
	return facts.Nothing
}

// isModuleTable reports whether n is sys.modules.
func (l *Lowerer) isModuleTable(n *syntax.Node) bool {
	return n.Is(syntax.Attribute) && l.Name(n) == "modules" && strings.TrimLeft(l.Name(n.First), "_") == "sys" ||
		l.modulesAlias != "" && l.IsName(n, l.modulesAlias)
}

// installModule records that a value is put into sys.modules under a key.
func (l *Lowerer) installModule(key *syntax.Node, value facts.ID) {
	switch {
	case key == nil || value <= facts.NoneValue:
	case l.IsName(key, "__name__"):
		l.code.Aliases = append(l.code.Aliases, facts.Alias{Value: value})
	case key.IsString() && l.StringValue(key) != "":
		l.code.Aliases = append(l.code.Aliases, facts.Alias{Module: l.intern(l.StringValue(key)), Value: value})
	default:
		l.escape(value, facts.Substitutes, key.Start)
	}
}
