package libraries

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// Class is a class statement in a library.
type Class struct {
	*facts.ClassDef
	File *File
	// Name is dotted, and starts with the module that defines it. It is "" for a class inside a function.
	Name string

	position int
	members  map[string][]facts.Member
	ancestry memo[*Ancestry]
	helpers  *helperUses
}

// Ancestry is what a class derives from.
type Ancestry struct {
	Bases []*Class
	// MRO has the libraries' classes in the order that Python searches them, starting with the class itself.
	MRO []*Class
	// Lenders are the classes whose methods it has copies of.
	Lenders []*Class
	// Standard has the dotted names of the bases in the standard library, at any depth.
	Standard []string
	// Gap says why the class may have members that are not known. It is "" if all are.
	Gap string
	// Metaclass is the name of a metaclass or hook that is given each subclass, or "".
	Metaclass string
	// IsStructural is set if a class can count as an instance without deriving from it, as with a Protocol.
	IsStructural bool
}

// Class returns the class at a position in the file's table.
func (f *File) Class(position int) *Class {
	if f.classes[position] == nil {
		def := &f.Code.Classes[position]
		c := &Class{ClassDef: def, File: f, Name: f.nameOf(def.Symbol), position: position, members: map[string][]facts.Member{}}
		for _, member := range f.Code.Members[def.Members.Start:def.Members.End] {
			name := f.Code.Words[member.Word]
			c.members[name] = append(c.members[name], member)
		}
		f.classes[position] = c
	}
	return f.classes[position]
}

// QName returns the name by which answers show the class.
func (c *Class) QName() string {
	if c.Symbol == facts.NoSymbol {
		return c.File.qname(c.File.Code.Words[c.Word])
	}
	return c.File.qname(c.File.Facts.Symbols[c.Symbol].QualifiedName)
}

// Members returns the bindings of a name in the class itself: that in its body first, and then those on self.
func (c *Class) Members(name string) []facts.Member { return c.members[name] }

// Stub returns the declaration of the class in its module's stub, or nil.
func (c *Class) Stub() *Class {
	if c.File.IsStub || c.File.Module.Stub == "" || c.Symbol == facts.NoSymbol {
		return nil
	}
	stub := c.File.Module.StubFile()
	for i := range stub.Code.Classes {
		if stub.nameOf(stub.Code.Classes[i].Symbol) == c.Name {
			return stub.Class(i)
		}
	}
	return nil
}

// Definer returns the first class in the method resolution order that has a member, or nil.
func (c *Class) Definer(name string) *Class {
	for _, base := range c.Ancestry().MRO {
		if base.members[name] != nil {
			return base
		}
	}
	for _, lender := range c.Ancestry().Lenders {
		if at := slices.IndexFunc(lender.Ancestry().MRO, func(base *Class) bool { return base.members[name] != nil }); at >= 0 {
			return lender.Ancestry().MRO[at]
		}
	}
	return nil
}

// Delegates reports whether an instance may pass any attribute on to another object.
func (c *Class) Delegates() bool {
	return c.Definer("__getattr__") != nil || c.Definer("__getattribute__") != nil
}

// MayConstructOther reports whether calling the class may give an instance of another.
func (c *Class) MayConstructOther() bool {
	return slices.ContainsFunc(c.Ancestry().MRO, func(base *Class) bool {
		if own := base.members["__new__"]; own != nil && !base.File.onlyAllocates(own[0].Value) {
			return true
		}
		return base.Metaclass != facts.Nothing && slices.ContainsFunc(base.File.Named(base.Metaclass), func(d Definition) bool {
			return d.Kind != Standard && (d.Kind != IsClass || d.Class.Definer("__call__") != nil)
		})
	})
}

// DerivesFrom reports whether the class is another, or is known to derive from it.
func (c *Class) DerivesFrom(base *Class) bool { return slices.Contains(c.Ancestry().MRO, base) }

// attribute returns a member as it is read from the class.
func (c *Class) attribute(name string) []Definition {
	definer := c.Definer(name)
	if definer == nil || definer.members[name][0].Flags&facts.OnSelf != 0 {
		return unknown
	}
	budget := maxSteps
	found := slices.Clone(definer.File.follow(definer.members[name][0].Value, definer.Name+"."+name, &budget))
	for i := range found {
		found[i].Class = cmp.Or(found[i].Class, definer)
	}
	if found == nil {
		return unknown
	}
	return found
}

// Ancestry works out the bases on first use. If they form a cycle, the inner call sees only some of them.
func (c *Class) Ancestry() *Ancestry {
	if c.ancestry.isFinal {
		return c.ancestry.value
	}
	a := &Ancestry{MRO: []*Class{c}, Gap: c.ownGap(), IsStructural: c.members["__subclasshook__"] != nil}
	return c.ancestry.get(&c.File.Module.set.questions, a, func() *Ancestry { return c.fillAncestry(a) })
}

func (c *Class) fillAncestry(a *Ancestry) *Ancestry {
	for base := range c.File.Code.Items(c.Bases) {
		for c.File.Code.Exprs[base].Op == facts.OpSubscript {
			base = facts.ID(c.File.Code.Exprs[base].A)
		}
		if call := c.File.Code.Exprs[base]; call.Op == facts.OpCall && frameworks.CopiesMethods(c.File.lastName(facts.ID(call.A))) {
			if lender := c.File.Named(c.File.Code.Argument(facts.ID(call.B), 0, 0))[0]; lender.Kind == IsClass && c.File.Code.Exprs[call.A].Op == facts.OpAttribute {
				base, a.Lenders = facts.ID(c.File.Code.Exprs[call.A].A), append(a.Lenders, lender.Class)
			}
		}
		for _, found := range c.File.Named(base) {
			c.addBase(a, found)
		}
	}
	if c.members["__init_subclass__"] != nil {
		a.Metaclass = c.QName() + ".__init_subclass__"
	}
	if c.Metaclass != facts.Nothing {
		for _, found := range c.File.Named(c.Metaclass) {
			if found.Kind == IsClass {
				a.Metaclass = found.Class.QName()
			} else if found.Kind != Standard {
				a.Metaclass = "the metaclass of " + c.QName()
			}
		}
	}
	a.MRO = lists.Linearize(c, a.Bases, func(base *Class) []*Class { return base.Ancestry().MRO })
	a.Standard = lists.SortedSet(a.Standard)
	return a
}

func (c *Class) ownGap() string {
	switch {
	case c.File.IsStub && c.File.Module.Source == "" && !c.File.Module.IsCompiled:
		return "has only a stub"
	case c.File.IsStub:
		return "is compiled"
	case c.File.Facts.Problem != nil:
		return "did not parse"
	}
	return ""
}

func (c *Class) addBase(a *Ancestry, found Definition) {
	switch found.Kind {
	case Standard:
		a.Standard, a.IsStructural = append(a.Standard, found.Name), a.IsStructural || pyname.Last(found.Name) == "Protocol"
	case IsClass:
		if base := found.Class.Ancestry(); !found.Class.DerivesFrom(c) && !slices.Contains(a.Bases, found.Class) {
			a.Bases, a.Standard, a.Lenders = append(a.Bases, found.Class), append(a.Standard, base.Standard...), append(a.Lenders, base.Lenders...)
			if a.Metaclass = cmp.Or(a.Metaclass, base.Metaclass); base.Gap != "" {
				a.Gap = cmp.Or(a.Gap, unreadBase)
			}
		}
	default:
		a.Gap = cmp.Or(a.Gap, unreadBase)
	}
}

const unreadBase = "has a base that is compiled or computed"
