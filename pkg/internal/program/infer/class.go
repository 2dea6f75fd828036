package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// class is a class statement with its place in the hierarchy.
type class struct {
	*facts.ClassDef
	unit *unit
	id   classID
	// identity is as in identity.go, and shape as in shapeClasses.
	identity, shape uint64
	members         []memberSlot // a hash table
	names           []word       // of the members, in source order
	// replaced is set for a class of a stub if the .py file's class is used in its place.
	replaced bool
	// These Bloom filters reject most names that are not members, and most classes that are not bases.
	nameFilter [4]uint64
	baseFilter uint64

	basesResolved       bool
	bases               []*class
	outsideBases        []string
	mro                 []*class // the project's classes only, starting with this one
	subclasses          []*class // at any depth
	multiBaseSubclasses []*class // the subclasses with several bases
	// outside lists the outside bases at any depth, except emptyBases.
	outside []string
	related []string // the cache of relatedOutside
	// unknownBase is set if some base, at any depth, could not be worked out.
	unknownBase bool
	// hasAlternativeBases is set if a base, at any depth, may be one of several classes. mro then has them all.
	hasAlternativeBases bool
	isProtocol, isEnum  bool
	// isSetByName is set if instances get attributes by computed names; see findComputedStores.
	isSetByName bool
	// hasStoreHook is set if a __setattr__ of the project decides what an assignment to its instances stores.
	hasStoreHook bool

	// meetsThirdParty is set if it or a subclass derives from a third party's class, which may call its methods.
	meetsThirdParty bool
	// hasInstanceHook is set if its own code decides what counts as an instance of it.
	hasInstanceHook bool
	made            []*class // of a metaclass: the classes that are its instances
	becomes         []*class // what is assigned to the __class__ of its instances
	// fields are those of a generated constructor; see field.go.
	hasFields bool
	fields    tracked[[]word]
	metaclass value
	// mixins and mixinList cache the results of mixinUsers and mixinsInOrder.
	mixins    map[*class][]*class
	mixinList []*class
}

func (c *class) derivesFrom(base *class) bool {
	return c.baseFilter>>(base.id%64)&1 == 1 && slices.Contains(c.mro, base)
}

// isMixedWithUnknown reports whether some subclass of c also has a base that could not be worked out.
func (c *class) isMixedWithUnknown() bool {
	return slices.ContainsFunc(c.multiBaseSubclasses, func(sub *class) bool { return sub.unknownBase })
}

// mixinUsers maps each mixin of c to the subclasses that bring it in. A mixin of
// c is an unrelated class that shares a subclass with it, so self in c may have its members:
//
//	class Page(View, Cached): ...  # Cached is a mixin of View, and View of Cached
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

// suppliers returns the classes that may supply an attribute of an instance of c, which may be a subclass unless isExact is set.
func (c *class) suppliers(isExact bool) []*class {
	if isExact {
		return c.mro
	}
	return slices.Concat(c.mro, c.allSubclasses(), c.mixinsInOrder())
}

func (c *class) subclassMeetsThirdParty() bool {
	return slices.ContainsFunc(c.subclasses, func(sub *class) bool { return sub.meetsThirdParty })
}

// firstDefiner returns the first of some classes that has a member, or nil. The caller must have read a key that covers them.
func firstDefiner(classes []*class, name word) *class {
	for _, c := range classes {
		if c.has(name) {
			return c
		}
	}
	return nil
}

// implements reports whether a class has every member of a protocol.
func (r *resolver) implements(c, protocol *class) bool {
	for _, part := range protocol.mro {
		for _, name := range part.memberNames() {
			if part.isProtocol && name != r.init && r.texts[name] != "__slots__" && name != r.subclasshook && c.definer(name) == nil && c.outside == nil && !c.unknownBase {
				return false
			}
		}
	}
	return true
}
