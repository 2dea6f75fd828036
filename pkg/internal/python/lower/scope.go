package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

type scopeKind int

const (
	moduleScope scopeKind = iota
	classScope
	functionScope
	inlineScope // of a comprehension or of type parameters: it runs at once, as part of the code around it
)

type scope struct {
	kind      scopeKind
	parent    *scope
	variables []*variable
	// flow is the nearest module or function. A class body or comprehension is a part of its control flow.
	flow *scope
	// prefix starts the qualified names of what is defined here; hasSymbols is false inside functions.
	prefix        string
	hasSymbols    bool
	privatePrefix string         // "_C" in class C, for mangling private names
	runsLater     bool           // in a generator expression that is not used up at once
	forTypes      bool           // holds type parameters
	class         *classState    // of a class, and of all code in its methods
	function      *functionState // the innermost
}

// next returns an unused item of a block, which may hold what an earlier file left. A full block is replaced, so that no item moves.
func next[T any](block *[]T) *T {
	if len(*block) == cap(*block) {
		*block = make([]T, 0, 2*cap(*block)+256)
	}
	*block = (*block)[:len(*block)+1]
	return &(*block)[len(*block)-1]
}

func (l *Lowerer) enter(kind scopeKind, name string) *scope {
	s := next(&l.scopes)
	*s = scope{kind: kind, parent: l.scope, hasSymbols: true, variables: s.variables[:0]}
	if parent := l.scope; parent != nil {
		s.flow, s.privatePrefix, s.class, s.function = parent.flow, parent.privatePrefix, parent.class, parent.function
		s.runsLater = parent.runsLater && kind == inlineScope
		s.prefix, s.hasSymbols = parent.prefix, parent.hasSymbols && kind != functionScope
	}
	if kind == classScope && s.hasSymbols {
		s.prefix += name + "."
	}
	if kind == moduleScope || kind == functionScope {
		s.flow = s
	}
	l.scope = s
	return s
}

func (l *Lowerer) leave() {
	for _, v := range l.scope.variables {
		if v.captured != facts.Nothing {
			l.defineForward(v.captured, l.phi(l.anyOf(v.history), v.boundElsewhere))
		}
		if v.later != facts.Nothing {
			l.defineForward(v.later, l.anyOf(v.history[v.laterFrom:]))
		}
		l.visible[v.word] = v.outer
	}
	l.scope = l.scope.parent
}

func (l *Lowerer) anyOf(values []facts.ID) (all facts.ID) {
	for _, value := range values {
		all = l.phi(all, value)
	}
	return all
}

// declare returns the current scope's variable of that name, and creates it if there is none.
func (l *Lowerer) declare(word facts.Word) *variable {
	if v := l.visible[word]; v != nil && v.scope == l.scope {
		return v
	}
	v := next(&l.variables)
	*v = variable{word: word, scope: l.scope, outer: l.visible[word], history: v.history[:0]}
	l.visible[word], l.scope.variables = v, append(l.scope.variables, v)
	return v
}

// declareBlock creates all the variables of a scope before it is walked. In Python a name is local even before its first assignment.
func (l *Lowerer) declareBlock(owner *syntax.Node) {
	for statement := range owner.Children(syntax.Body) {
		l.bindings(statement, func(n *syntax.Node, by syntax.Kind) {
			v := l.declare(l.mangled(l.intern(l.Name(n))))
			switch {
			case by == syntax.Global && l.scope.kind != moduleScope:
				v.refersTo = l.moduleVariable(v)
			case by == syntax.Nonlocal:
				v.refersTo = l.lookUp(v.outer)
			case by == syntax.Alias:
				v.imported = true
			}
		})
	}
}

// moduleVariable returns the module's variable that v shadows, and creates it if there is none.
func (l *Lowerer) moduleVariable(v *variable) *variable {
	for v.outer != nil {
		v = v.outer
	}
	if v.scope.kind != moduleScope {
		module := v.scope
		for module.parent != nil {
			module = module.parent
		}
		v.outer = &variable{word: v.word, scope: module}
		module.variables = append(module.variables, v.outer)
		return v.outer
	}
	return v
}

// bindings visits the nodes whose names a statement binds in its own scope.
func (l *Lowerer) bindings(n *syntax.Node, visit func(name *syntax.Node, by syntax.Kind)) {
	switch n.Kind {
	case syntax.Name:
		if n.Flags&(syntax.Store|syntax.Del) != 0 {
			visit(n, n.Kind)
		}
		return
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef:
		visit(n, n.Kind)
		return
	case syntax.Global, syntax.Nonlocal:
		for name := range n.Children(syntax.Part) {
			visit(name, n.Kind)
		}
	case syntax.Alias:
		if name := boundName(n); l.Name(name) != "*" {
			visit(name, n.Kind)
		}
	case syntax.ExceptHandler, syntax.MatchAs, syntax.MatchStar, syntax.MatchMapping:
		if n.NameEnd > n.NameStart {
			visit(n, n.Kind)
		}
	case syntax.Lambda:
		return
	}
	for c := n.First; c != nil; c = c.Next {
		isLoopVariable := n.Kind == syntax.Comprehension && c.Field == syntax.Target
		if !isLoopVariable && (l.hasWalrus || !c.Kind.IsExpression() || c.Flags != 0) {
			l.bindings(c, visit)
		}
	}
}

// boundName returns the name that an import's alias binds.
func boundName(alias *syntax.Node) *syntax.Node {
	if as := alias.Child(syntax.AsName); as != nil {
		return as
	}
	return alias.First
}

// lookUp returns the first variable, from v outwards, that the current scope can see.
func (l *Lowerer) lookUp(v *variable) *variable {
	for ; v != nil; v = v.outer {
		if v.refersTo != nil {
			return v.refersTo
		}
		// A method cannot see its class's variables. The class body can, but reads the outer one until it has bound its own.
		if v.scope.kind != classScope || l.seesClassScope(v.scope) && v.current != facts.Nothing {
			return v
		}
	}
	return nil
}

func (l *Lowerer) seesClassScope(class *scope) bool {
	return l.scope == class || l.scope.forTypes && l.scope.parent == class
}

// isBuiltin reports whether n is a name that no scope of this file binds, and so is taken for a builtin.
func (l *Lowerer) isBuiltin(n *syntax.Node) bool {
	return n.Kind == syntax.Name && l.lookUp(l.visible[l.intern(l.Name(n))]) == nil
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
