package libraries

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// Describe says where a name is defined. The name is dotted, MODULE::NAME or MODULE:LINE.
// If it means a class and member is not "", each of the bases also says whether it defines that member.
func (s *Set) Describe(name, member string) library.Record {
	record := library.Record{SchemaVersion: process.SchemaVersion, Name: name, Meanings: []library.Meaning{}, Module: s.Module(name).describe()}
	places := s.placesOf(s.dotted(name))
	// A variable beside a definition is mostly a fallback: "except ImportError: x = None".
	if definitions := slices.DeleteFunc(slices.Clone(places), place.isVariable); len(definitions) > 0 {
		places = definitions
	}
	for _, p := range places {
		if slices.ContainsFunc(record.Meanings, func(m library.Meaning) bool { return m.QName() == p.QName() }) {
			continue
		}
		meaning := library.Meaning{Definition: *p.Definition}
		if p.class != nil {
			meaning.Classes, meaning.Borrowed = p.class.describeBases(member), p.class.borrowed(member)
		}
		record.Meanings = append(record.Meanings, meaning)
	}
	return record
}

// place is a definition, with its class if it is one.
type place struct {
	*library.Definition
	class *Class
}

func (p place) isVariable() bool { return p.Symbols[0].Type == outline.Variable }

// dotted returns the dotted form of a name, or "" for a line that is in no symbol.
func (s *Set) dotted(name string) string {
	module, number, _ := strings.Cut(name, ":")
	line, err := strconv.Atoi(number)
	if err != nil {
		return strings.ReplaceAll(name, "::", ".")
	}
	if f := s.Module(module).readable(); f != nil {
		return f.nameOf(int32(f.Facts.SymbolAt(line)))
	}
	return ""
}

// readable returns the module's source, or else its stub, or nil.
func (m *Module) readable() *File {
	if m == nil {
		return nil
	}
	return cmp.Or(m.SourceFile(), m.StubFile())
}

func (s *Set) placesOf(dotted string) (places []place) {
	add := func(d *library.Definition, class *Class) {
		if d != nil {
			places = append(places, place{d, class})
		}
	}
	parent, name := pyname.Parent(dotted), pyname.Last(dotted)
	if parent != "" && s.Module(parent) == nil {
		for _, owner := range s.placesOf(parent) {
			if owner.class != nil {
				found, nested := owner.class.findMember(name), s.Resolve(owner.class.Name + "." + name)[0]
				if nested.Kind == IsClass {
					found = nested.Class.describe()
				} else {
					nested.Class = nil
				}
				add(found, nested.Class)
			}
		}
		if places != nil {
			return places
		}
	}
	for _, d := range s.Resolve(dotted) {
		switch d.Kind {
		case IsModule:
			add(s.Module(d.Name).describe(), nil)
		case IsClass:
			add(d.Class.describe(), d.Class)
		case IsFunction, IsVariable:
			add(d.File.describe(strings.TrimPrefix(d.Name, d.File.Module.Name+".")), nil)
		}
	}
	if f := s.Module(parent).readable(); places == nil && f != nil { // its value is computed, or from the standard library
		add(f.describe(name), nil)
	}
	return places
}

func (m *Module) describe() *library.Definition {
	f := m.readable()
	if f == nil {
		return nil
	}
	return f.definition("", []outline.Symbol{{Name: pyname.Last(m.Name), QualifiedName: m.Name, Type: "module", StartLine: 1, EndLine: max(f.Facts.Lines, 1)}})
}

// describe returns nil if the file has no symbol of that name.
func (f *File) describe(qualifiedName string) *library.Definition {
	var symbols []outline.Symbol
	for _, s := range f.Facts.Symbols {
		if s.QualifiedName == qualifiedName {
			symbols = append(symbols, outlineOf(s))
		}
	}
	if symbols == nil {
		return nil
	}
	return f.definition(qualifiedName, symbols)
}

func (f *File) membersOf(class string) (members []outline.Symbol) {
	for _, s := range f.Facts.Symbols {
		if pyname.Parent(s.QualifiedName) == class {
			members = append(members, outlineOf(s))
		}
	}
	return members
}

func outlineOf(s facts.Symbol) outline.Symbol {
	return outline.Symbol{
		Name: pyname.Last(s.QualifiedName), QualifiedName: s.QualifiedName, Type: string(s.Type),
		StartLine: s.StartLine, EndLine: s.EndLine, FirstLine: s.DecoratorLine, Depth: strings.Count(s.QualifiedName, "."),
	}
}

func (f *File) definition(qualifiedName string, symbols []outline.Symbol) *library.Definition {
	d, owner := &library.Definition{Module: f.Module.Name, QualifiedName: qualifiedName, Path: f.Path, Symbols: symbols}, f.Module.Distribution
	if f.IsStub {
		owner = f.Module.StubDistribution
	}
	if owner != nil {
		d.Library = outline.Library{Name: owner.Name, Version: owner.Version}
	}
	return d
}

// describe returns nil for a class inside a function.
func (c *Class) describe() *library.Definition {
	if c.Symbol == facts.NoSymbol {
		return nil
	}
	return c.File.describe(c.File.Facts.Symbols[c.Symbol].QualifiedName)
}

// ownMember returns what the class itself defines under a name, in its source or else in its stub, or nil.
func (c *Class) ownMember(name string) *library.Definition {
	if c == nil || c.Symbol == facts.NoSymbol || name == "" {
		return nil
	}
	if own := c.File.describe(c.File.Facts.Symbols[c.Symbol].QualifiedName + "." + name); own != nil {
		return own
	}
	return c.Stub().ownMember(name)
}

func (c *Class) findMember(name string) *library.Definition {
	for _, base := range c.Ancestry().MRO {
		if found := base.ownMember(name); found != nil {
			return found
		}
	}
	return c.borrowed(name)
}

func (c *Class) borrowed(name string) *library.Definition {
	if definer := c.Definer(name); definer != nil && !c.DerivesFrom(definer) {
		return definer.ownMember(name)
	}
	return nil
}

func (c *Class) describeBases(member string) (classes []library.Class) {
	for _, class := range c.Ancestry().MRO {
		definition, ancestry := class.describe(), class.Ancestry()
		if definition == nil {
			continue
		}
		row := library.Class{Definition: *definition, Member: class.ownMember(member), Standard: slices.Clone(ancestry.Standard)}
		if member == library.AllMembers {
			row.Members = class.File.membersOf(definition.QualifiedName)
		}
		row.HasUnknownBase = ancestry.Gap != "" && !class.File.IsStub
		for _, base := range ancestry.Bases {
			above := base.Ancestry()
			row.Bases, row.HasUnknownBase = append(row.Bases, base.QName()), row.HasUnknownBase && above.Gap == ""
			row.Standard = slices.DeleteFunc(row.Standard, func(name string) bool { return slices.Contains(above.Standard, name) })
		}
		classes = append(classes, row)
	}
	return classes
}
