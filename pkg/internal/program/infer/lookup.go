package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// lookupKey asks for an attribute of a class or of its instances. With exact set, subclasses do not count.
type lookupKey struct {
	class *class
	after *class // for super()
	name  word
	exact bool
}

// lookup lists the classes whose member an attribute may be. It depends on the hierarchy alone, and not on any value.
type lookup struct {
	own       []*class // the first class in the order that defines it, and for a field the others that assign it
	overrides []*class // subclasses, their mixins and a protocol's implementations that define it
	possible  []*class // classes that may supply it, though that is not proven
	// unknown is set if the attribute may come from anywhere; outside if from a base of another distribution.
	unknown, outside bool
}

// lookUp finds the classes that supply an attribute. It has no cache, since resolver.attribute has one.
func (r *resolver) lookUp(key lookupKey) (found lookup) {
	if key.class.read(inheritedKey, key.name); !key.exact {
		key.class.read(overridesKey, key.name)
	}
	if key.after != nil {
		r.lookUpAfter(&found, key)
	} else {
		r.lookUpIn(&found, key)
	}
	return found
}

func (r *resolver) lookUpIn(found *lookup, key lookupKey) {
	c, name := r.resolveBases(key.class), key.name
	r.lookUpOwn(found, c, name)
	if !key.exact {
		r.addOverrides(found, c, name)
	}
	for _, other := range c.becomes {
		var changed lookup
		r.lookUpOwn(&changed, other, name)
		for _, definer := range changed.own {
			if !slices.Contains(found.own, definer) && !slices.Contains(found.overrides, definer) {
				found.overrides = append(found.overrides, definer)
			}
		}
	}
	if found.own != nil {
		// An attribute that the project sets on self may be set by a library's base too.
		found.outside = r.installed.Set != nil && !hasClassLevel(found.own, name) && r.libraryDefines(c, name)
		return
	}
	found.outside = mayInherit(c, r.texts[name]) || !key.exact && r.libraryDefines(c, name)
	// If no class has the attribute, assume that the code works and gets it from somewhere unseen.
	found.unknown = r.delegates(key) || c.unknownBase || !found.outside && found.overrides == nil
}

// lookUpOwn searches a class and its bases.
func (r *resolver) lookUpOwn(found *lookup, c *class, name word) {
	c.read(inheritedKey, name)
	for i, base := range c.mro {
		switch {
		case !base.has(name):
		case isTypeOnly(base, name) && base.inheritedDefiner(name) != nil:
			found.possible = append(found.possible, base) // at run time the search goes on
		case found.own == nil:
			found.own = c.mro[i : i+1 : i+1]
		case c.hasAlternativeBases && !found.own[0].derivesFrom(base) || isOnlyAccessor(found.own[len(found.own)-1], name) || isField(base, name) || isField(found.own[0], name) && !hasClassLevel(found.own, name):
			found.own = append(found.own, base) // one instance has one attribute, whichever of its classes sets it
		}
	}
}

// delegates reports whether a receiver may have __getattr__ or __getattribute__, and so any attribute.
func (r *resolver) delegates(key lookupKey) bool {
	c := key.class
	return c.definer(r.getattr) != nil || c.definer(r.getattribute) != nil ||
		!key.exact && (c.subclassDefines(r.getattr) || c.mixinDefines(r.getattr))
}

// hasClassLevel reports whether one of the classes binds a member in its body, rather than only on self.
func hasClassLevel(classes []*class, name word) bool {
	return slices.ContainsFunc(classes, func(c *class) bool { return c.outline(name)[0].Flags&facts.OnSelf == 0 })
}

// mayInherit reports whether a base of another distribution, or object, may give a class an attribute.
func mayInherit(c *class, name string) bool {
	return pyname.IsDunder(name) || slices.ContainsFunc(c.outside, func(base string) bool { return stdlib.MayDefine(base, name) })
}

func (r *resolver) addOverrides(found *lookup, c *class, name word) {
	candidates := r.byWord[name].definers // only the relatives among them count, which overridesKey covers
	if c.isProtocol {
		candidates = r.definersOf(name)
	} else if len(c.subclasses)+len(c.mixinsInOrder()) < len(candidates) {
		// Most classes have few relatives, and some names are everywhere.
		candidates = slices.DeleteFunc(slices.Concat(c.subclasses, c.mixinsInOrder()), func(other *class) bool { return !other.has(name) })
		slices.SortFunc(candidates, func(a, b *class) int { return cmp.Compare(a.id, b.id) })
	}
	for _, definer := range candidates {
		switch {
		case slices.Contains(found.own, definer) || c.derivesFrom(definer):
		case definer.derivesFrom(c) && isTypeOnly(definer, name) && found.own != nil:
			found.possible = append(found.possible, definer)
		case definer.derivesFrom(c), reachesThroughMixin(c, definer, name), c.isProtocol && r.servesProtocol(definer, c):
			found.overrides = append(found.overrides, definer)
		}
	}
	// A class with an unknown base may derive from c. If many such classes have the name,
	// they are left out here, and SymbolInfo.UnknownBase alone warns of them.
	if pyname.IsDunder(r.texts[name]) {
		return
	}
	if _, unknown := r.unusualDefiners(name); len(unknown) <= maxAtoms {
		for _, definer := range unknown {
			if !c.derivesFrom(definer) && !slices.Contains(found.overrides, definer) {
				found.possible = append(found.possible, definer)
			}
		}
	}
}

// reachesThroughMixin reports whether some subclass of c gets a member from an unrelated class.
func reachesThroughMixin(c, definer *class, name word) bool {
	return slices.ContainsFunc(c.mixinUsers()[definer], func(sub *class) bool {
		return isField(definer, name) || sub.hasAlternativeBases || firstDefiner(sub.mro, name) == definer
	})
}

func (r *resolver) servesProtocol(definer, protocol *class) bool {
	return r.implements(definer, protocol) || slices.ContainsFunc(definer.allSubclasses(), func(sub *class) bool { return r.implements(sub, protocol) })
}

// lookUpAfter handles super().name. The next class in the method resolution order
// depends on the class of self, so each subclass with several bases is searched too.
func (r *resolver) lookUpAfter(found *lookup, key lookupKey) {
	c := r.resolveBases(key.class)
	if definer := firstDefiner(c.mro[slices.Index(c.mro, key.after)+1:], key.name); definer != nil {
		found.own = []*class{definer}
	}
	search := func(sub *class) {
		isFirst := true
		for _, definer := range sub.mro[slices.Index(sub.mro, key.after)+1:] {
			if !definer.has(key.name) {
				continue
			}
			switch {
			case slices.Contains(found.own, definer) || slices.Contains(found.overrides, definer):
			case isFirst && (!sub.unknownBase || !sub.hasAlternativeBases):
				found.overrides = append(found.overrides, definer)
			default:
				found.possible = append(found.possible, definer)
			}
			if isFirst = false; !sub.hasAlternativeBases { // otherwise this class may be missing at run time
				return
			}
		}
	}
	search(c)
	if !key.exact {
		for _, sub := range c.multiBaseSubclasses {
			search(sub)
		}
		found.unknown = !c.unknownBase && c.isMixedWithUnknown()
	}
	if found.own == nil {
		found.outside = mayInherit(c, r.texts[key.name]) || !key.exact && r.libraryDefines(c, key.name)
		found.unknown = found.unknown || c.unknownBase || !found.outside && found.overrides == nil
	}
}

// derivedFromOutside returns the project's classes that define a name and may derive from an outside class.
func (r *resolver) derivedFromOutside(base string, name word) (classes []*class) {
	mayDerive := func(c *class) bool {
		return c.unknownBase || slices.ContainsFunc(c.outside, func(own string) bool { return r.mayDeriveFrom(own, base) })
	}
	for _, definer := range r.definersOf(name) {
		if mayDerive(definer) || slices.ContainsFunc(definer.allSubclasses(), mayDerive) {
			classes = append(classes, definer)
		}
	}
	return classes
}

// mayDeriveFrom reports whether one outside class may derive from another. Unless it is installed, it judges by their names.
func (r *resolver) mayDeriveFrom(class, base string) bool {
	if c := r.libraryClass(class); c != nil && c.Ancestry().Gap == "" && (stdlib.Has(base) || r.libraryClass(base) != nil) {
		return r.isOutsideSubclass(class, base) || slices.ContainsFunc(c.Ancestry().Standard, func(above string) bool {
			return !slices.Contains(emptyBases, above) && r.mayDeriveFrom(canonicalName(above), base)
		})
	}
	isBuiltin := func(name string) bool { return firstPart(name) == "builtins" }
	isException := func(name string) bool { return stdlib.MayDefine(name, "with_traceback") }
	switch {
	case class == base:
		return true
	case isBuiltin(class):
		return isBuiltin(base) && isException(class) && isException(base)
	case isBuiltin(base) && !isException(base):
		return !stdlib.Has(class) || firstPart(class) == "collections" || firstPart(class) == "typing" || firstPart(class) == "enum"
	}
	return !stdlib.Has(class) || stdlib.Has(base)
}
