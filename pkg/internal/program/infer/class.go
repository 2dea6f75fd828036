package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// class is a class statement with its place in the hierarchy.
type class struct {
	*facts.ClassDef
	unit    *unit
	id      classID
	members []memberSlot // a hash table
	names   []word       // of the members, in source order
	// replaced is set for a stub's class that stands for one of the source's.
	replaced bool
	// These filters answer most questions about a missing member or base without a visit to memory.
	nameFilter [4]uint64
	baseFilter uint64

	basesResolved       bool
	bases               []*class
	outsideBases        []string
	mro                 []*class // the project's classes only, starting with this one
	subclasses          []*class // at any depth
	multiBaseSubclasses []*class // the subclasses with several bases
	// outside lists the bases of other distributions at any depth, but for those that add nothing.
	outside []string
	// unknownBase is set if some base, at any depth, could not be worked out.
	unknownBase bool
	// hasAlternativeBases is set if a base, at any depth, is one class or another. mro then has them all.
	hasAlternativeBases             bool
	isProtocol, isEnum, isSetByName bool
	// subclassesListed is set if some code asks for its __subclasses__.
	subclassesListed bool
	// isPassedToLibrary is set if the class itself is given to another distribution.
	isPassedToLibrary bool
	givenTo           string // an outside function that its instances are passed to
	metaclass         value
	mixins            map[*class][]*class
	mixinList         []*class
}

func (c *class) derivesFrom(base *class) bool {
	return c.baseFilter>>(base.id%64)&1 == 1 && slices.Contains(c.mro, base)
}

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
			if base.subclasses = append(base.subclasses, c); len(c.bases) > 1 {
				base.multiBaseSubclasses = append(base.multiBaseSubclasses, c)
			}
		}
		for _, name := range c.names {
			info := r.editWord(name)
			if info.definers = append(info.definers, c); c.unknownBase {
				info.unknownBaseDefiners = append(info.unknownBaseDefiners, c)
			}
			if c.isProtocol {
				info.protocols = append(info.protocols, c)
			}
		}
	}
	r.findComputedStores()
	r.findBorrowed()
	// What was evaluated so far saw only a part of the hierarchy.
	for _, memo := range []*flatMap[cached]{&r.attributes, &r.specials, &r.operators, &r.instances} {
		*memo = flatMap[cached]{}
	}
	r.attributes.reserve(2 * int(r.symbolCount()))
	clear(r.results[:])
}

// findRegistries treats an abstract class that others are registered with as a protocol, and notes those whose subclasses are listed.
func (r *resolver) findRegistries() {
	register, subclasses := r.intern("register"), r.intern("__subclasses__")
	for _, u := range r.units {
		if !slices.Contains(u.words, register) && !slices.Contains(u.words, subclasses) {
			continue
		}
		for _, e := range u.code.Exprs {
			if e.Op != facts.OpAttribute || u.words[e.B] != subclasses && (u.words[e.B] != register || !u.code.Exprs[e.A].Op.IsName()) {
				continue
			}
			if u.words[e.B] == subclasses {
				r.subclassListings = append(r.subclassListings, store{unit: u, receiver: facts.ID(e.A)})
				continue
			}
			for a := range r.each(valueOf(r, u, e.A)) {
				if a.kind == classKind && firstDefiner(r.classes[a.class()].mro, register) == nil {
					r.classes[a.class()].isProtocol = true
				}
			}
		}
	}
}

// findBorrowed marks the methods that an unrelated class takes as its own, as with "run = Other.run".
func (r *resolver) findBorrowed() {
	for _, c := range r.classes {
		for _, member := range c.unit.code.Members[c.Members.Start:c.Members.End] {
			exprs := c.unit.code.Exprs
			if bound := exprs[member.Value]; member.Flags&facts.OnSelf != 0 || bound.Op != facts.OpVariable || exprs[bound.B].Op != facts.OpAttribute {
				continue
			}
			for a := range r.each(valueOf(r, c.unit, member.Value)) {
				if a.kind != functionKind {
					continue
				}
				if f := r.functions[a.function()]; f.Class >= 0 && !c.derivesFrom(f.unit.classes[f.Class]) {
					f.borrowers = append(f.borrowers, c)
				}
			}
		}
	}
}

// emptyBases add no attribute that a subclass could override by accident.
var emptyBases = []string{"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"}

// resolveBases works out a class's bases. In a cycle of bases, it finds the class half linked.
func (r *resolver) resolveBases(c *class) *class {
	if c.basesResolved {
		return c
	}
	c.basesResolved, c.mro, c.baseFilter = true, []*class{c}, 1<<(c.id%64)
	for base := range c.unit.code.Items(c.Bases) {
		before := len(c.bases)
		for a := range r.each(r.orOpen(valueOf(r, c.unit, base))) {
			r.addBase(c, a)
		}
		c.hasAlternativeBases = c.hasAlternativeBases || len(c.bases) > before+1
	}
	c.metaclass = r.projectPart(valueOf(r, c.unit, c.Metaclass))
	for _, base := range c.bases {
		c.baseFilter, c.hasAlternativeBases = c.baseFilter|base.baseFilter, c.hasAlternativeBases || base.hasAlternativeBases
		c.unknownBase, c.isEnum = c.unknownBase || base.unknownBase, c.isEnum || base.isEnum
		c.outside, c.metaclass = append(c.outside, base.outside...), r.union(c.metaclass, base.metaclass)
	}
	slices.Sort(c.outside)
	c.outside, c.mro = slices.Compact(c.outside), linearize(c)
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

// linearize merges the orders of a class's bases by C3. Where Python would refuse them, it goes on from the left.
func linearize(c *class) []*class {
	order := []*class{c}
	if len(c.bases) == 1 {
		return append(order, c.bases[0].mro...)
	}
	var pending [][]*class
	for _, base := range c.bases {
		pending = append(pending, base.mro)
	}
	pending = append(pending, c.bases)
	isBlocked := func(candidate *class) bool {
		return slices.ContainsFunc(pending, func(list []*class) bool { return slices.Contains(list[1:], candidate) })
	}
	for {
		for i := range pending {
			for len(pending[i]) > 0 && slices.Contains(order, pending[i][0]) {
				pending[i] = pending[i][1:]
			}
		}
		if pending = slices.DeleteFunc(pending, func(list []*class) bool { return len(list) == 0 }); len(pending) == 0 {
			return order
		}
		free := slices.IndexFunc(pending, func(list []*class) bool { return !isBlocked(list[0]) })
		order = append(order, pending[max(free, 0)][0])
	}
}

// mixinUsers maps each class that a subclass of c mixes in to those subclasses.
func (c *class) mixinUsers() map[*class][]*class {
	if c.mixins == nil && c.multiBaseSubclasses != nil {
		c.mixins = map[*class][]*class{}
		for _, sub := range c.multiBaseSubclasses {
			for _, other := range sub.mro {
				if other.derivesFrom(c) || c.derivesFrom(other) {
					continue
				}
				if c.mixins[other] = append(c.mixins[other], sub); len(c.mixins[other]) == 1 {
					c.mixinList = append(c.mixinList, other)
				}
			}
		}
	}
	return c.mixins
}

func (c *class) mixinsInOrder() []*class {
	c.mixinUsers()
	return c.mixinList
}

// firstDefiner returns the first of some classes that has a member, or nil.
func firstDefiner(classes []*class, name word) *class {
	for _, c := range classes {
		if c.defines(name) {
			return c
		}
	}
	return nil
}

// implements reports whether a class has every member of a protocol.
func (r *resolver) implements(c, protocol *class) bool {
	for _, part := range protocol.mro {
		for _, name := range part.names {
			if part.isProtocol && name != r.init && r.texts[name] != "__slots__" && firstDefiner(c.mro, name) == nil && c.outside == nil && !c.unknownBase {
				return false
			}
		}
	}
	return true
}
