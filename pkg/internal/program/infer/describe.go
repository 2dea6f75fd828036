package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// overridden returns the classes whose member of this name c overrides: its
// bases, the other bases of its subclasses, and the protocols that it implements.
func (r *resolver) overridden(c *class, name word) (bases []*class) {
	c.read(inheritedKey, name)
	c.read(overridesKey, name)
	for _, base := range c.mro[1:] {
		if base.has(name) {
			bases = append(bases, base)
		}
	}
	for _, sub := range c.multiBaseSubclasses {
		if firstDefiner(sub.mro, name) != c {
			continue
		}
		for _, other := range sub.mro {
			if other != c && other.has(name) && !slices.Contains(bases, other) {
				bases = append(bases, other)
			}
		}
	}
	protocols, _ := r.unusualDefiners(name)
	for _, protocol := range protocols {
		if !c.isProtocol && !slices.Contains(bases, protocol) && r.servesProtocol(c, protocol) {
			bases = append(bases, protocol)
		}
	}
	return bases
}

// markListed marks the classes whose subclasses a module asks for.
func (r *resolver) markListed(u *unit) {
	const listing = "__subclasses__"
	if !u.mentions(listing) {
		return
	}
	for _, e := range u.code.Exprs {
		if e.Op == facts.OpAttribute && u.code.Words[e.B] == listing {
			for a := range r.each(r.onlyKind(valueOf(r, u, e.A), classKind)) {
				r.raise(listedKey.of(r.classes[a.class()].identity))
			}
		}
	}
}

func (r *resolver) areSubclassesListed(c *class) bool { return r.isRaised(listedKey.of(c.identity)) }

// describeSymbols fills in the SymbolInfo of a module's functions, its classes and their members.
func (r *resolver) describeSymbols(u *unit) {
	for f := range u.eachFunction {
		if symbol, ok := u.symbol(f.Symbol); ok {
			info := &r.graph.Symbols[symbol]
			if info.IsProperty = r.isProperty(symbol); info.Decorator == 0 && u.sourceSymbols == nil {
				info.Decorator = int(f.Decorator)
			}
		}
	}
	for c := range u.ownClasses {
		if symbol, ok := u.symbol(c.Symbol); ok {
			r.describeClass(c, &r.graph.Symbols[symbol])
		}
	}
	r.takeOptions(u)
}

func (r *resolver) describeClass(c *class, info *SymbolInfo) {
	info.Decorator, info.UnknownBase = int(c.Decorator), c.unknownBase
	info.SubclassesListed, info.HasReadBases = r.areSubclassesListed(c), r.hasReadBases(c)
	info.HasCreationHook = c.metaclass != empty || c.inheritedDefiner(r.intern("__init_subclass__")) != nil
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
	for _, name := range c.memberNames() {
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
		r.describeOptions(c, name, info, nil)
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
	if info.CalledBy = r.calledMethods[text]; text == "keys" && (c.definer(r.getitem) != nil || c.subclassDefines(r.getitem)) {
		info.CalledBy = "Python" // for ** and dict()
	}
	if (text == "send" || text == "throw" || text == "close") && (c.definer(r.next) != nil || c.subclassDefines(r.next) || c.mixinDefines(r.next)) {
		info.CalledBy = "Python" // "yield from" and await pass these on to an iterator
	}
}
