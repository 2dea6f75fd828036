package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

type variable struct {
	word  facts.Word
	scope *scope
	outer *variable // the one that it shadows
	// refersTo is set by a global or nonlocal statement.
	refersTo *variable

	current        facts.ID   // what it holds at this point of the walk
	history        []facts.ID // everything bound to it so far
	boundElsewhere facts.ID   // what other functions bind to it
	captured       facts.ID   // a forward for all its bindings, made when a closure reads it
	later          facts.ID   // a forward for its bindings from laterFrom on, made when a generator expression reads it
	laterFrom      int
	text           *syntax.Node // the source of its first binding, for eval and exec
	annotation     facts.ID
	imported       bool // some binding is an import, so reading it may name a symbol
	noField        bool // its annotation keeps it out of a dataclass's constructor
	startsKeywords bool // the fields after it are keyword-only
	defined        bool // it has had its defining use
	callsBefore    int  // Lowerer.ownCalls when it was last bound
	mark           int  // scratch space for branch, merge and track; otherwise 0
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
	case l.scope.runsLater && v.scope.kind == moduleScope:
		return l.phi(v.current, node(l, facts.OpGlobal, word, 0)), true
	case l.scope.runsLater && v.scope.kind == functionScope:
		if v.later == facts.Nothing {
			v.later, v.laterFrom = l.forward(), len(v.history)
		}
		return l.phi(l.phi(v.current, v.boundElsewhere), v.later), v.imported
	}
	return l.phi(v.current, v.boundElsewhere), v.imported || v.scope.kind == moduleScope || v.scope.kind == classScope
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
		v.boundElsewhere = l.phi(v.boundElsewhere, v.current) // a function was called since the last binding, and may have read that value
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
