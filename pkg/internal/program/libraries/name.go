package libraries

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// Kind is a kind of definition.
type Kind uint8

// The kinds.
const (
	Unknown  Kind = iota // it is compiled, computed or missing
	Standard             // it belongs to the standard library
	IsModule
	IsClass
	IsFunction
	IsVariable
)

// Definition is one thing that a name in a library may mean.
type Definition struct {
	Kind Kind
	// Name is the dotted name of the place where it is defined.
	Name  string
	Class *Class // the class itself, or that of a member
	// File and Value give the expression that defines a function or variable.
	File  *File
	Value facts.ID
}

// maxSteps bounds how far one name is followed within a file.
const maxSteps = 64

var unknown = []Definition{{}}

// Resolve returns what a dotted name may mean, with imports and aliases followed. There are several definitions
// if the library binds the name in several branches, and never none.
func (s *Set) Resolve(dotted string) []Definition {
	if s == nil {
		return unknown
	}
	return s.resolved.of(dotted).get(&s.questions, unknown, func() []Definition { return s.resolve(dotted) })
}

func (s *Set) resolve(dotted string) []Definition {
	if top, _, _ := strings.Cut(dotted, "."); stdlib.Has(top) || top == "typing_extensions" {
		return []Definition{{Kind: Standard, Name: dotted}}
	}
	parent, name := pyname.Parent(dotted), pyname.Last(dotted)
	if m := s.Module(parent); m != nil {
		return m.attribute(name)
	}
	if parent == "" {
		return s.moduleNamed(dotted)
	}
	return s.attribute(s.Resolve(parent), name)
}

func (s *Set) moduleNamed(name string) []Definition {
	if s.Module(name) != nil {
		return []Definition{{Kind: IsModule, Name: name}}
	}
	if stdlib.Has(name) || name == "typing_extensions" {
		return []Definition{{Kind: Standard, Name: name}}
	}
	return unknown
}

// attribute looks a name up in modules and classes.
func (s *Set) attribute(owners []Definition, name string) (found []Definition) {
	for _, owner := range owners {
		switch owner.Kind {
		case IsModule, Standard:
			found = join(found, s.Resolve(owner.Name+"."+name))
		case IsClass:
			found = join(found, owner.Class.attribute(name))
		default:
			found = join(found, unknown)
		}
	}
	return found
}

func join(a, b []Definition) []Definition {
	for _, d := range b {
		if !slices.Contains(a, d) {
			a = append(slices.Clip(a), d)
		}
	}
	return a
}

// attribute looks a name up in a module. The stub counts only for what the source does not show, such as a compiled class.
func (m *Module) attribute(name string) []Definition {
	found := m.SourceFile().own(name)
	if found == nil || slices.Equal(found, unknown) {
		if submodule := m.set.moduleNamed(m.Name + "." + name); submodule[0].Kind != Unknown {
			return submodule
		}
		if found = m.StubFile().own(name); found == nil {
			return unknown
		}
	}
	return found
}

// own returns what a file binds a global to, or nil if it does not.
func (f *File) own(name string) []Definition {
	if f == nil {
		return nil
	}
	if value, ok := f.globals[name]; ok {
		budget := maxSteps
		return f.follow(value, f.Module.Name+"."+name, &budget)
	}
	return f.starred(name)
}

// starred returns what the file's star imports bind a name to, or nil.
func (f *File) starred(name string) []Definition {
	if f.stars == nil {
		return nil
	}
	return f.stars.of(name).get(&f.Module.set.questions, nil, func() []Definition { return f.searchStars(name) })
}

func (f *File) searchStars(name string) []Definition {
	for _, statement := range slices.Backward(f.Facts.Imports) {
		if statement.Name != "*" {
			continue
		}
		if source := f.absolute(statement.Module); f.Module.set.Exports(source, name) {
			return f.Module.set.Resolve(source + "." + name)
		}
	}
	return nil
}

// Exports reports whether a star import of a library's module is known to take a name.
func (s *Set) Exports(module, name string) bool {
	m := s.Module(module)
	if m == nil {
		return false
	}
	isPublic := !strings.HasPrefix(name, "_")
	if f := m.SourceFile(); f != nil && f.Facts.Exports != nil {
		all := f.Facts.Exports
		isPublic = slices.Contains(all.Names, name) || isPublic && (all.Open || all.Included != nil)
	}
	return isPublic && (m.SourceFile().own(name) != nil || m.StubFile().own(name) != nil)
}

// Named returns what an expression of the file means if it is a name, such as a base class.
func (f *File) Named(id facts.ID) []Definition {
	budget := maxSteps
	if found := f.follow(id, "", &budget); found != nil {
		return found
	}
	return unknown
}

// follow traces an expression to definitions. variable is the dotted name that it is bound to, if any.
func (f *File) follow(id facts.ID, variable string, budget *int) []Definition {
	if *budget--; *budget < 0 {
		return unknown
	}
	switch e := f.Code.Exprs[id]; e.Op {
	case facts.OpNothing:
		return nil
	case facts.OpPhi:
		return join(f.follow(facts.ID(e.A), variable, budget), f.follow(facts.ID(e.B), variable, budget))
	case facts.OpDecorated: // a decorator is taken to keep the class
		return nil
	case facts.OpClass:
		c := f.Class(int(e.A))
		return []Definition{{Kind: IsClass, Name: c.Name, Class: c}}
	case facts.OpFunction:
		return []Definition{{Kind: IsFunction, Name: f.nameOf(f.Code.Functions[e.A].Symbol), File: f, Value: id}}
	case facts.OpImport:
		return f.imported(&f.Facts.Imports[e.A])
	case facts.OpStarred:
		return f.starred(f.Code.Words[e.A])
	case facts.OpGlobal, facts.OpOuter:
		return f.global(f.Code.Words[e.A], e.Op == facts.OpGlobal, budget)
	case facts.OpAttribute:
		if found := f.Module.set.attribute(f.follow(facts.ID(e.A), "", budget), f.Code.Words[e.B]); found != nil && (variable == "" || !slices.Equal(found, unknown)) {
			return found
		}
	case facts.OpVariable:
		if f.Code.Exprs[e.B].Op.IsName() { // an alias
			return f.follow(facts.ID(e.B), f.nameOf(int32(e.A)), budget)
		}
		return []Definition{{Kind: IsVariable, Name: f.nameOf(int32(e.A)), File: f, Value: facts.ID(e.B)}}
	}
	if variable != "" {
		return []Definition{{Kind: IsVariable, Name: variable, File: f, Value: id}}
	}
	return unknown
}

// nameOf returns the dotted name of a symbol, or "" for what is defined inside a function.
func (f *File) nameOf(symbol int32) string {
	if symbol == facts.NoSymbol {
		return ""
	}
	return f.Module.Name + "." + f.Facts.Symbols[symbol].QualifiedName
}

func (f *File) global(name string, mayBeOwn bool, budget *int) []Definition {
	if value, ok := f.globals[name]; ok && mayBeOwn {
		return f.follow(value, f.Module.Name+"."+name, budget)
	}
	if found := f.starred(name); found != nil {
		return found
	}
	if stdlib.IsBuiltin(name) {
		return []Definition{{Kind: Standard, Name: "builtins." + name}}
	}
	return unknown
}

func (f *File) imported(statement *facts.Import) []Definition {
	s, module := f.Module.set, f.absolute(statement.Module)
	switch {
	case module == "":
		return unknown
	case statement.Name == "" && statement.As == "":
		return s.moduleNamed(statement.Binds())
	case statement.Name == "":
		return s.moduleNamed(module)
	case module == f.Module.Name: // "from . import x" in a package
		return s.moduleNamed(module + "." + statement.Name)
	}
	return s.Resolve(module + "." + statement.Name)
}
