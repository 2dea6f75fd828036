package lower

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// definitionSymbol returns the symbol of a def or class in the current scope.
func (l *Lowerer) definitionSymbol(n *syntax.Node) int32 {
	if !l.scope.hasSymbols {
		return facts.NoSymbol
	}
	return l.symbol(l.scope.prefix + l.Name(n))
}

// bindDefinition binds the name of a def or class. With joins set the earlier binding is kept too, as an overload or a property's setter needs.
func (l *Lowerer) bindDefinition(word facts.Word, value facts.ID, joins bool) {
	v := l.target(l.mangled(word))
	if v.defined = true; joins {
		value = l.phi(v.current, value)
	}
	l.bind(v, value)
}

// typeParams opens a scope for a definition's type parameters, if it has any.
func (l *Lowerer) typeParams(n *syntax.Node) (hasScope bool) {
	for parameter := range n.Children(syntax.TypeParams) {
		if !hasScope {
			l.enter(inlineScope, "").forTypes, hasScope = true, true
		}
		l.annotation(parameter.Child(syntax.DefaultValue))
		l.assignName(parameter, l.either(facts.Anything, l.annotation(parameter.Child(syntax.Bound))))
	}
	return hasScope
}
