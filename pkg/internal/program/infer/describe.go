package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// overridden returns the classes whose member of this name c overrides: its
// bases, the other bases of its subclasses, and the protocols that it implements.
func (r *resolver) overridden(c *class, name word) (bases []*class) {
	for _, base := range c.mro[1:] {
		if base.defines(name) {
			bases = append(bases, base)
		}
	}
	for _, sub := range c.multiBaseSubclasses {
		if firstDefiner(sub.mro, name) != c {
			continue
		}
		for _, other := range sub.mro {
			if other != c && other.defines(name) && !slices.Contains(bases, other) {
				bases = append(bases, other)
			}
		}
	}
	for _, protocol := range r.byWord[name].protocols {
		if !c.isProtocol && !slices.Contains(bases, protocol) && r.servesProtocol(c, protocol) {
			bases = append(bases, protocol)
		}
	}
	return bases
}

// markFunctions records which functions are properties, and which a decorator takes as a value.
func (r *resolver) markFunctions() {
	for _, f := range r.functions {
		if symbol, ok := f.unit.symbol(f.Symbol); ok {
			info := &r.graph.Symbols[symbol]
			info.IsProperty = info.IsProperty || f.Flags&(facts.Property|facts.Accessor) != 0
			if info.Decorator == 0 && f.unit.sourceSymbols == nil {
				info.Decorator = int(f.Decorator)
			}
		}
	}
}

// markListed marks the classes whose subclasses some code asks for.
func (r *resolver) markListed() {
	for _, listing := range r.subclassListings {
		for a := range r.each(r.onlyKind(valueOf(r, listing.unit, listing.receiver), classKind)) {
			r.classes[a.class()].subclassesListed = true
		}
	}
}

// describeSymbols fills in the SymbolInfo of each class and of its members.
func (r *resolver) describeSymbols() {
	r.calledMethods = frameworks.CalledMethods(func(top string) bool { return r.outsideModules[top] })
	for _, c := range r.classes {
		if symbol, ok := c.unit.symbol(c.Symbol); ok && !c.replaced {
			r.describeClass(c, &r.graph.Symbols[symbol])
		}
	}
}

func (r *resolver) describeClass(c *class, info *SymbolInfo) {
	info.Decorator, info.UnknownBase = int(c.Decorator), c.unknownBase
	info.SubclassesListed, info.HasReadBases = c.subclassesListed, r.hasReadBases(c)
	info.HasCreationHook = c.metaclass != empty || firstDefiner(c.mro[1:], r.intern("__init_subclass__")) != nil
	info.Outside = append(info.Outside, c.outsideBases...)
	for _, base := range c.bases {
		if symbol, ok := base.unit.symbol(base.Symbol); ok && !slices.Contains(info.Parents, symbol) {
			info.Parents = append(info.Parents, symbol)
		}
	}
	for _, base := range c.mro[1:] {
		if symbol, ok := base.unit.symbol(base.Symbol); ok && !slices.Contains(info.MRO, symbol) {
			info.MRO = append(info.MRO, symbol)
		}
	}
	for _, name := range c.names {
		for symbol := range r.eachRef(r.symbolsOnly(r.declaredRefs(c, name))) {
			if u, _ := r.definition(symbol); u == c.unit {
				r.describeMember(c, name, symbol)
			}
		}
	}
}

func (r *resolver) describeMember(c *class, name word, symbol Symbol) {
	info := &r.graph.Symbols[symbol]
	if _, own := r.definition(symbol); own.Type == facts.Class {
		r.describeOptions(c, name, info)
		return // Parents and Outside are its bases
	}
	for _, base := range r.overridden(c, name) {
		for above := range r.eachRef(r.symbolsOnly(r.declaredRefs(base, name))) {
			if above != symbol && !slices.Contains(info.Parents, above) {
				info.Parents = append(info.Parents, above)
			}
		}
	}
	text := r.texts[name]
	if pyname.IsDunder(text) {
		return
	}
	if r.describeOutsideUse(c, name, info); !hasClassLevel([]*class{c}, name) {
		return
	}
	info.UnknownBase = c.unknownBase
	if info.CalledBy = r.calledMethods[text]; text == "keys" && (firstDefiner(c.mro, r.getitem) != nil || firstDefiner(c.subclasses, r.getitem) != nil) {
		info.CalledBy = "Python" // for ** and dict()
	}
	if (text == "send" || text == "throw" || text == "close") && firstDefiner(c.suppliers(false), r.next) != nil {
		info.CalledBy = "Python" // "yield from" and await pass these on to an iterator
	}
}
