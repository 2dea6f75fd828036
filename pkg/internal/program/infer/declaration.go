package infer

import (
	"math/bits"

	"codemap/pkg/internal/python/facts"
)

// declaration is one binding of a member: in the body of a class, or on self in a method.
type declaration struct {
	unit *unit
	*facts.Member
}

// memberSlot holds a class's declarations of one name. It repeats their flags, so that most lookups read nothing else.
type memberSlot struct {
	name word // 0 if the slot is free
	// flags holds the flags that its functions share, if it is bound only to functions, and OnSelf if some method assigns it.
	flags        facts.Flags
	declarations []declaration
}

func newClass(u *unit, def *facts.ClassDef) *class {
	c := &class{ClassDef: def, unit: u}
	members := u.code.Members[def.Members.Start:def.Members.End]
	c.names = make([]word, 0, len(members))
	c.resizeMembers(len(members))
	all := make([]declaration, len(members))
	for i := range members {
		all[i] = declaration{u, &members[i]}
		c.declare(u.words[members[i].Word], all[i:i+1:i+1])
	}
	return c
}

func (c *class) resizeMembers(count int) {
	old := c.members
	c.members = make([]memberSlot, 1<<bits.Len(uint(count+count/2)))
	for _, slot := range old {
		if slot.name != 0 {
			*c.slotOf(slot.name) = slot
		}
	}
}

func (c *class) slotOf(name word) *memberSlot {
	for i := uint64(name) * golden >> 32; ; i++ {
		if slot := &c.members[i&uint64(len(c.members)-1)]; slot.name == name || slot.name == 0 {
			return slot
		}
	}
}

// declare adds a declaration. It comes as a slice of one, which the class keeps to save an allocation.
func (c *class) declare(name word, one []declaration) {
	if len(c.names)+1 >= len(c.members) {
		c.resizeMembers(len(c.names) + 1)
	}
	slot, d := c.slotOf(name), one[0]
	if slot.name == 0 {
		c.names, *slot = append(c.names, name), memberSlot{name, d.unit.sharedFlags(d.Value), one}
	} else {
		slot.flags, slot.declarations = slot.flags&facts.OnSelf, append(slot.declarations, d)
	}
	slot.flags |= d.Flags & facts.OnSelf
	c.nameFilter[name/64%4] |= 1 << (name % 64)
}

// sharedFlags returns the flags that all the functions of a binding have; none if it may be anything else.
func (u *unit) sharedFlags(id facts.ID) facts.Flags {
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpFunction:
		return u.functions[e.A].Flags
	case facts.OpPhi:
		if first := u.sharedFlags(facts.ID(e.B)) & (facts.TypeCheckingOnly | facts.Accessor); first != 0 {
			return first & u.sharedFlags(facts.ID(e.A))
		}
	}
	return 0
}

// has is like defines, but records no read. The caller must have read a key that covers the class.
func (c *class) has(name word) bool {
	return c.nameFilter[name/64%4]>>(name%64)&1 == 1 && c.slotOf(name).name != 0
}

// isField reports whether some method of a class assigns the name on self.
func isField(c *class, name word) bool { return c.slotOf(name).flags&facts.OnSelf != 0 }

// isTypeOnly reports whether a class defines a method only under TYPE_CHECKING.
func isTypeOnly(c *class, name word) bool { return c.slotOf(name).flags&facts.TypeCheckingOnly != 0 }

// isOnlyAccessor reports whether a class adds a setter to a base's property, as with @Base.name.setter.
func isOnlyAccessor(c *class, name word) bool { return c.slotOf(name).flags&facts.Accessor != 0 }
