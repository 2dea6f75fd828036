package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// pairWithSource maps the definitions of a .pyi stub to those of the .py file beside it, so that both are one symbol.
func (r *resolver) pairWithSource(stub *unit) {
	source, positions := r.units[stub.StubOf.ID], map[string]int{}
	for i, symbol := range slices.Backward(source.Facts.Symbols) {
		positions[symbol.QualifiedName] = i
	}
	stub.sourceSymbols = make([]Symbol, len(stub.Facts.Symbols))
	for i, symbol := range stub.Facts.Symbols {
		stub.sourceSymbols[i] = stub.firstSymbol + Symbol(i)
		if position, ok := positions[symbol.QualifiedName]; ok {
			stub.sourceSymbols[i] = source.firstSymbol + Symbol(position)
		}
	}
	declared := map[Symbol]*function{}
	for i := range stub.functions {
		if symbol, ok := stub.symbol(stub.functions[i].Symbol); ok {
			declared[symbol] = &stub.functions[i]
		}
	}
	for i := range source.functions {
		if symbol, ok := source.symbol(source.functions[i].Symbol); ok {
			source.functions[i].stub = declared[symbol]
		}
	}
	sourceClass := map[Symbol]*class{}
	for _, c := range source.classes {
		if symbol, ok := source.symbol(c.Symbol); ok {
			sourceClass[symbol] = c
		}
	}
	for i, c := range stub.classes {
		if symbol, ok := stub.symbol(c.Symbol); ok && sourceClass[symbol] != nil {
			sourceClass[symbol].adoptDeclarations(c)
			stub.classes[i], c.replaced = sourceClass[symbol], true
		}
	}
}

// adoptDeclarations adds the annotations of a stub's class to the class itself.
func (c *class) adoptDeclarations(stub *class) {
	for _, name := range stub.names {
		for _, d := range stub.member(name) {
			if d.Annotation != facts.Nothing || c.member(name) == nil {
				c.declare(name, []declaration{d})
			}
		}
	}
}
