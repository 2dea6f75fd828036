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
	inlineScope // of a comprehension or of type parameters: it runs where it stands
)

type scope struct {
	kind      scopeKind
	parent    *scope
	variables []*variable
	// flow is the module or function in whose order of execution this scope runs.
	flow *scope
	// prefix starts the qualified names of what is defined here; hasSymbols is false inside functions.
	prefix        string
	hasSymbols    bool
	privatePrefix string
	forTypes      bool           // holds type parameters
	class         *classState    // of a class, and of all code in its methods
	function      *functionState // the innermost
}

type variable struct {
	word  facts.Word
	scope *scope
	outer *variable // the one that it shadows
	// refersTo is set by a global or nonlocal statement.
	refersTo *variable

	current        facts.ID
	history        []facts.ID // everything bound to it so far
	boundElsewhere facts.ID   // what other functions bind to it
	captured       facts.ID   // a forward for all of history, made when a closure reads it
	annotation     facts.ID
	imported       bool // some binding is an import, so reading it may name a symbol
	noField        bool // its annotation keeps it out of a dataclass's constructor
	defined        bool // it has had its defining use
	callsBefore    int  // Lowerer.ownCalls when it was last bound
	mark           int  // for merge
}

func (l *Lowerer) enter(kind scopeKind, name string) *scope {
	s := &scope{kind: kind, parent: l.scope, hasSymbols: true}
	if parent := l.scope; parent != nil {
		s.flow, s.privatePrefix, s.class, s.function = parent.flow, parent.privatePrefix, parent.class, parent.function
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

// declare returns the current scope's variable of that name, made if need be.
func (l *Lowerer) declare(word facts.Word) *variable {
	if v := l.visible[word]; v != nil && v.scope == l.scope {
		return v
	}
	if len(l.variables) == cap(l.variables) {
		l.variables = make([]variable, 0, 2*cap(l.variables)+256)
	}
	l.variables = l.variables[:len(l.variables)+1]
	v := &l.variables[len(l.variables)-1]
	*v = variable{word: word, scope: l.scope, outer: l.visible[word], history: v.history[:0]}
	l.visible[word], l.scope.variables = v, append(l.scope.variables, v)
	return v
}

// declareBlock makes the variables of a scope, since a name is local before its first assignment too.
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

// moduleVariable returns the module's variable that v shadows, made if need be.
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
		// A class's names are hidden from the scopes inside it, and fall through until they are bound.
		if v.scope.kind != classScope || l.seesClassScope(v.scope) && v.current != facts.Nothing {
			return v
		}
	}
	return nil
}

func (l *Lowerer) seesClassScope(class *scope) bool {
	return l.scope == class || l.scope.forTypes && l.scope.parent == class
}

// read returns what a name holds here, and whether it may stand for a symbol.
func (l *Lowerer) read(word facts.Word) (value facts.ID, named bool) {
	v := l.lookUp(l.visible[word])
	switch {
	case v == nil:
		return node(l, facts.OpGlobal, word, 0), true
	case v.scope.kind == moduleScope && (v.scope != l.scope.flow || l.inAnnotation):
		return node(l, facts.OpGlobal, word, 0), true
	case v.scope.kind == moduleScope && v.current == facts.Nothing && v.boundElsewhere == facts.Nothing:
		return node(l, facts.OpOuter, word, 0), true
	case v.scope.flow != l.scope.flow || v.current == facts.Nothing && v.scope.kind == functionScope:
		if v.captured == facts.Nothing {
			v.captured = l.forward()
		}
		return v.captured, v.imported
	}
	return l.phi(v.current, v.boundElsewhere), v.imported || v.scope.kind == moduleScope || v.scope.kind == classScope
}

// isBuiltin reports whether n is a builtin of that name, as far as this file tells.
func (l *Lowerer) isBuiltin(n *syntax.Node) bool {
	return n.Kind == syntax.Name && l.lookUp(l.visible[l.intern(l.Name(n))]) == nil
}

// target returns the variable that assigning to a name sets.
func (l *Lowerer) target(word facts.Word) *variable {
	v := l.declare(word)
	if v.refersTo != nil {
		return v.refersTo
	}
	return v
}

// bind makes a variable hold a value from here on.
func (l *Lowerer) bind(v *variable, value facts.ID) {
	if v.scope.flow != l.scope.flow {
		v.boundElsewhere = l.phi(v.boundElsewhere, value)
		return
	}
	if v.scope.kind == moduleScope && v.callsBefore != l.ownCalls {
		v.boundElsewhere = l.phi(v.boundElsewhere, v.current) // a function has run, and may have seen it
	}
	v.history, v.callsBefore = append(v.history, value), l.ownCalls
	l.set(v, value)
}

// assign binds a name to a value that is not a definition or an import.
func (l *Lowerer) assign(n *syntax.Node, v *variable, value facts.ID) {
	word := l.countWord(n)
	if v.annotation != facts.Nothing {
		value = node(l, facts.OpDeclared, v.annotation, value)
	}
	symbol := int32(facts.NoSymbol)
	if v.scope.hasSymbols && v.scope.kind != inlineScope {
		symbol = l.symbol(v.scope.prefix + l.code.Words[word])
	}
	if symbol != facts.NoSymbol || v.imported || v.scope.kind == moduleScope || v.scope.kind == classScope {
		value = node(l, facts.OpVariable, symbol, value)
	}
	if symbol != facts.NoSymbol {
		l.use(value, word, pick(v.defined, facts.Writes, facts.Defines), n.NameStart)
		v.defined = true
	}
	l.bind(v, value)
}

func (l *Lowerer) assignName(n *syntax.Node, value facts.ID) {
	l.assign(n, l.target(l.mangled(l.intern(l.Name(n)))), value)
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
