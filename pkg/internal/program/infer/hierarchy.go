package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/python/facts"
)

// buildHierarchy gives each class its bases and subclasses, and each name the classes that define it.
func (r *resolver) buildHierarchy() {
	for _, c := range r.classes {
		r.resolveBases(c)
	}
	r.findRegistries()
	for _, c := range r.classes {
		if c.replaced {
			continue
		}
		for _, base := range c.mro[1:] {
			if base.subclasses = append(base.subclasses, c); len(c.bases) > 1 || c.unknownBase && !base.unknownBase {
				base.multiBaseSubclasses = append(base.multiBaseSubclasses, c)
			}
		}
		if slices.ContainsFunc(c.outside, isThirdParty) {
			c.meetsThirdParty = true
			for _, base := range c.mro {
				base.meetsThirdParty = base.meetsThirdParty || len(c.bases)+len(c.outsideBases) > 1
			}
		}
		for a := range r.each(r.onlyKind(c.metaclass, classKind)) {
			for _, metaclass := range r.classes[a.class()].mro {
				metaclass.made = append(metaclass.made, c)
				c.hasInstanceHook = c.hasInstanceHook || metaclass.defines(r.intern("__instancecheck__")) || metaclass.defines(r.intern("__subclasscheck__"))
			}
		}
	}
	for _, c := range r.classes {
		if c.replaced {
			continue
		}
		for _, name := range c.names {
			info := r.editWord(name)
			if info.definers = append(info.definers, c); c.unknownBase || c.isMixedWithUnknown() {
				info.unknownBaseDefiners = append(info.unknownBaseDefiners, c)
			}
			if c.isProtocol {
				info.protocols = append(info.protocols, c)
			}
		}
	}
	r.findComputedStores()
	r.findFields()
	r.findClassChanges()
	r.findBorrowed()
	// Drop the cached lookups, since they saw only a part of the hierarchy.
	for _, memo := range []*flatMap[sharedID]{&r.attributes, &r.specials, &r.operators, &r.instances, &r.installed.values, &r.installed.members, &r.installed.results} {
		*memo = flatMap[sharedID]{}
	}
	r.forgetWidened()
	r.epoch++
	clear(r.results[:])
	clear(r.operations[:])
}

// findRegistries handles Base.register(Other). Base is then treated as a protocol, since its instances need not derive from it.
func (r *resolver) findRegistries() {
	register := r.intern("register")
	for _, u := range r.units {
		if !slices.Contains(u.words, register) {
			continue
		}
		for _, e := range u.code.Exprs {
			if e.Op != facts.OpAttribute || u.words[e.B] != register || !u.code.Exprs[e.A].Op.IsName() {
				continue
			}
			for a := range r.each(valueOf(r, u, e.A)) {
				if a.kind == classKind && r.classes[a.class()].definer(register) == nil {
					r.classes[a.class()].isProtocol = true
				}
			}
		}
	}
}

// emptyBases are the outside classes that have no ordinary member for a subclass to inherit or override.
var emptyBases = []string{"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"}

// resolveBases works out a class's bases on first use, and returns the class.
// If the bases form a cycle, the inner call returns the class with only some of them.
func (r *resolver) resolveBases(c *class) *class {
	if c.basesResolved {
		return c
	}
	c.basesResolved, c.mro, c.baseFilter = true, []*class{c}, 1<<(c.id%64)
	for base := range c.unit.code.Items(c.Bases) {
		before := len(c.bases) + len(c.outsideBases)
		for a := range r.each(r.orOpen(valueOf(r, c.unit, base))) {
			r.addBase(c, a)
		}
		c.hasAlternativeBases = c.hasAlternativeBases || len(c.bases)+len(c.outsideBases) > before+1
	}
	c.isProtocol = c.isProtocol || c.defines(r.subclasshook)
	c.metaclass = r.projectPart(valueOf(r, c.unit, c.Metaclass))
	for _, base := range c.bases {
		c.baseFilter, c.hasAlternativeBases = c.baseFilter|base.baseFilter, c.hasAlternativeBases || base.hasAlternativeBases
		c.unknownBase, c.isEnum = c.unknownBase || base.unknownBase, c.isEnum || base.isEnum
		c.outside, c.metaclass = append(c.outside, base.outside...), r.union(c.metaclass, base.metaclass)
	}
	slices.Sort(c.outside)
	c.outside, c.mro = slices.Compact(c.outside), lists.Linearize(c, c.bases, func(base *class) []*class { return base.mro })
	return c
}

func (r *resolver) addBase(c *class, a atom) {
	for a.kind == genericKind {
		a = r.atoms[a.origin()]
	}
	switch a.kind {
	case classKind:
		if base := r.resolveBases(r.classes[a.class()]); !base.derivesFrom(c) && !slices.Contains(c.bases, base) {
			c.bases = append(c.bases, base)
		}
	case outsideKind:
		name := canonicalName(r.texts[a.outsideName()])
		c.outsideBases = append(c.outsideBases, name)
		c.isProtocol, c.isEnum = c.isProtocol || name == "typing.Protocol", c.isEnum || strings.HasPrefix(name, "enum.")
		if !slices.Contains(emptyBases, name) {
			c.outside = append(c.outside, name)
		}
	case noneKind, additionKind:
	default:
		c.unknownBase = true
	}
}
