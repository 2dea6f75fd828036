package infer

import (
	"maps"
	"slices"

	"codemap/pkg/internal/python/facts"
)

// comparison finds the keys that differ between the stored interfaces and the new ones.
type comparison struct {
	*resolver
	changed keySet
	// members holds the hashes of the names of all members whose outline has changed.
	members map[uint64]bool
	// joins holds the method resolution order of each changed class that has several bases.
	joins      [][]uint64
	byIdentity map[uint64]*class
}

func (r *resolver) changedInterfaces() keySet {
	c := comparison{resolver: r, changed: keySet{}, members: map[uint64]bool{}}
	for _, stored := range r.removed {
		c.compare(decodeInterface(stored.offered), moduleInterface{})
	}
	for _, j := range r.jobs {
		if j.offered == nil {
			continue
		}
		var before []byte
		if j.earlier != nil {
			before = j.earlier.offered
		}
		c.compare(decodeInterface(before), decodeInterface(j.offered))
	}
	for _, mro := range c.joins {
		c.addJoin(mro)
	}
	for name := range c.members {
		if !slices.ContainsFunc(c.wordWithHash(name).definers, func(definer *class) bool { return !definer.unit.finalJob().isChanged() }) {
			c.add(hasMembersKey.of(name))
		}
	}
	return c.changed
}

func (c *comparison) add(k key) { c.changed[k.dependency()] = true }

func (c *comparison) compare(before, after moduleInterface) {
	// Some limits keep the first of several definitions, so a module whose definitions change places has changed throughout.
	isReordered := !haveSameOrder(before.symbols, after.symbols)
	identities := func(classes []classInterface) (all []uint64) {
		for _, each := range classes {
			all = append(all, each.identity)
		}
		return all
	}
	if isReordered || !haveSameOrder(identities(before.classes), identities(after.classes)) {
		c.compare(before, moduleInterface{})
		c.compare(moduleInterface{}, after)
		return
	}

	hashes := make(map[dependency][2]uint64, len(after.offers))
	for side, list := range [2]offers{before.offers, after.offers} {
		for _, each := range list {
			both := hashes[each.key]
			both[side] = mix(both[side], each.hash)
			hashes[each.key] = both
		}
	}
	for k, both := range hashes {
		if both[0] != both[1] {
			c.changed[k] = true
		}
	}
	for _, name := range inOnlyOne(before.symbols, after.symbols) {
		c.addSymbol(facts.MangledName(name))
	}

	earlier := map[uint64]classInterface{}
	for _, each := range before.classes {
		earlier[each.identity] = each
	}
	for _, each := range after.classes {
		if was, ok := earlier[each.identity]; ok && was.shape == each.shape {
			delete(earlier, each.identity)
			c.addMembers(each, inOnlyOne(was.members, each.members), true)
		} else {
			c.addClass(each)
		}
	}
	for _, was := range earlier {
		c.addClass(was)
	}
}

// haveSameOrder reports whether the items that two lists share come in the same order.
func haveSameOrder[T comparable](a, b []T) bool {
	only := map[T]bool{}
	for _, item := range inOnlyOne(a, b) {
		only[item] = true
	}
	shared := func(list []T) []T {
		return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return only[item] })
	}
	return slices.Equal(shared(a), shared(b))
}

// inOnlyOne returns the items that one list has more often than the other.
func inOnlyOne[T comparable](a, b []T) (items []T) {
	balance := make(map[T]int, len(a))
	for _, item := range a {
		balance[item]++
	}
	for _, item := range b {
		balance[item]--
	}
	for item, difference := range balance {
		if difference != 0 {
			items = append(items, item)
		}
	}
	return items
}

// addSymbol handles a symbol that is new or gone. If an unchanged module has the same name, the set of names has not changed.
func (c *comparison) addSymbol(name string) {
	if slices.ContainsFunc(c.wordWithHash(hashText(name)).symbols, func(symbol Symbol) bool {
		u, _ := c.definition(symbol)
		return !u.finalJob().isChanged()
	}) {
		return
	}
	c.add(hasSymbolsKey.ofText(name))
	for size := range min(len(name), maxAffix) + 1 {
		c.add(nameStartKey.ofText(name[:size]))
		c.add(nameEndKey.ofText(name[len(name)-size:]))
	}
}

func (c *comparison) classWith(identity uint64) *class {
	if c.byIdentity == nil {
		c.byIdentity = make(map[uint64]*class, len(c.classes))
		for _, each := range c.classes {
			c.byIdentity[each.identity] = each
		}
	}
	return c.byIdentity[identity]
}

// addClass handles a class that is new or gone, or has another shape. Jobs that use the class or a subclass
// need no key here, since the shape is part of the hashes that they have read.
func (c *comparison) addClass(changed classInterface) {
	for _, base := range changed.mro[1:] {
		c.add(subclassesKey.of(base))
	}
	if changed.joinsBases {
		c.joins = append(c.joins, changed.mro)
	}
	c.addMembers(changed, changed.members, false)
}

func (c *comparison) addMembers(owner classInterface, members []memberInterface, withSubclasses bool) {
	if len(members) == 0 {
		return
	}
	above, below := slices.Clone(owner.mro), []uint64{owner.identity}
	if now := c.classWith(owner.identity); now != nil {
		for _, mixin := range now.mixinsInOrder() {
			above = append(above, mixin.identity)
		}
		for i := 0; withSubclasses && i < len(now.subclasses); i++ {
			below = append(below, now.subclasses[i].identity)
		}
	}
	for _, member := range members {
		c.members[member.name] = true
		if c.add(definersKey.of(member.name)); owner.isUnusual {
			c.add(unusualKey.of(member.name))
		}
		for _, base := range above {
			c.add(overridesKey.ofBoth(base, member.name))
		}
		for _, sub := range below {
			c.add(inheritedKey.ofBoth(sub, member.name))
		}
	}
}

// addJoin handles a changed class with several bases. Through it, each of them may get the members of the others.
func (c *comparison) addJoin(mro []uint64) {
	names := maps.Clone(c.members)
	for _, identity := range mro[1:] {
		if base := c.classWith(identity); base != nil {
			for _, name := range base.names {
				names[c.wordHashes[name]] = true
			}
		}
	}
	for _, base := range mro[1:] {
		for name := range names {
			c.add(overridesKey.ofBoth(base, name))
		}
	}
}
