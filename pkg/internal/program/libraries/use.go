package libraries

import (
	"iter"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/stdlib"
)

// Member is a member that a subclass in the project defines.
type Member struct {
	Name string
	// IsMethod is set for a def that is no property.
	IsMethod bool
	IsClass  bool
	// IsDeclaration is set for a class variable that is annotated or holds a new object, as a form's fields do.
	IsDeclaration bool
}

// UseOf says how the library may use a member of a subclass, or returns the zero value if it cannot.
// It knows nothing of what Ancestry.Gap hides, nor of the bases in the standard library.
func (c *Class) UseOf(m Member) index.OutsideUse {
	if definer := c.Definer(m.Name); definer != nil {
		return index.OutsideUse{Kind: index.OverridesOutside, Reason: "overrides " + definer.QName() + "." + m.Name}
	}
	ancestry := c.Ancestry()
	for _, rule := range [...]struct {
		kind index.OutsideUseKind
		use  func(*Class, Member) string
	}{{index.UsedByBase, (*Class).useOnSelf}, {index.UsedByBase, (*Class).useByName}, {index.UsedByBase, (*Class).useByHelper}, {index.QuotedByBase, (*Class).useByString}, {index.UsedByLibrary, (*Class).useByDistribution}} {
		for _, base := range ancestry.MRO {
			if reason := rule.use(base, m); reason != "" {
				return index.OutsideUse{Kind: rule.kind, Reason: reason}
			}
		}
	}
	// A metaclass also looks for options by name, such as an inner class Meta.
	if ancestry.Metaclass != "" && (m.IsDeclaration || m.IsClass && slices.ContainsFunc(ancestry.MRO, func(base *Class) bool { return base.vocabulary().usage(m.Name).has(quoted) })) {
		return index.OutsideUse{Kind: index.UsedByLibrary, Reason: ancestry.Metaclass + " may collect it by its name"}
	}
	return index.OutsideUse{}
}

func (c *Class) methodName(method *facts.FunctionDef) string {
	return c.QName() + "." + c.File.Code.Words[method.Word]
}

// useOnSelf finds a method that expects a subclass to supply the member.
func (c *Class) useOnSelf(m Member) string {
	if method := c.habits().reads[m.Name]; method != nil {
		return c.methodName(method) + " uses a member of this name"
	}
	return ""
}

// useByString finds a string with the member's name, which a getattr in the class's module may be given.
func (c *Class) useByString(m Member) string {
	if c.File.allHabits().names[m.Name] {
		return c.File.Module.Name + " looks up members by this name"
	}
	return ""
}

// useByName finds a getattr, in the class or beside it, whose computed name may be the member's.
func (c *Class) useByName(m Member) string {
	file, module := c.File.allHabits(), c.File.Module.Name
	if at := slices.IndexFunc(file.patterns, func(p pattern) bool { return p.matches(m.Name) }); at >= 0 {
		return module + " looks up members named " + file.patterns[at].String()
	}
	own := c.habits()
	if !own.readsByName && own.dispatcher == nil {
		return ""
	}
	if names, isKnown := frameworks.DispatchedNames(module); isKnown {
		if slices.Contains(names, m.Name) {
			return c.QName() + " looks up members by this name"
		}
		return ""
	}
	if own.dispatcher != nil && !strings.HasPrefix(m.Name, "_") {
		return c.methodName(own.dispatcher) + " looks up members by a computed name"
	}
	if c.vocabulary().usage(m.Name).has(quoted) {
		return c.QName() + " looks up members by a computed name, and its library has this one in a string"
	}
	return ""
}

// useByDistribution finds code elsewhere in the library that uses the name on an object that it is given.
// Many classes share common names, so a use that the library's own, unrelated classes explain does not count.
func (c *Class) useByDistribution(m Member) string {
	v, library := c.vocabulary(), c.File.Module.Distribution.Name
	if at := slices.IndexFunc(v.patterns, func(p pattern) bool { return p.matches(m.Name) }); at >= 0 {
		return library + " looks up members named " + v.patterns[at].String()
	}
	if w := v.usage(m.Name); w.has(probed) || w.isUsedAs(m) && c.hasSubclassWith(m.Name, w.modules) {
		return library + usesOnOthers
	}
	return c.Expectation(m)
}

const usesOnOthers = " uses a member of this name on objects that it is given"

func (u usage) isUsedAs(m Member) bool { return u.has(called) || u.has(read) && !m.IsMethod }

// Expectation says that the class's library uses a member which it never defines, and so expects it of its users' objects. Otherwise it returns "".
func (c *Class) Expectation(m Member) string {
	if w := c.vocabulary().usage(m.Name); w.isUsedAs(m) && !w.has(defined) && !stdlib.IsContainerMethod(m.Name) {
		return c.File.Module.Distribution.Name + usesOnOthers
	}
	return ""
}

// hasSubclassWith reports whether one of some modules has a subclass of c that defines a member.
func (c *Class) hasSubclassWith(name string, modules []string) bool {
	for f := range c.File.Module.set.sourcesOf(modules) {
		for i := range f.Code.Classes {
			if other := f.Class(i); other.members[name] != nil && other.DerivesFrom(c) {
				return true
			}
		}
	}
	return false
}

// Assignment is a value that a library assigns to an attribute.
type Assignment struct {
	File  *File
	Value facts.ID
}

// AssignmentsTo returns what the class's library assigns to attributes of a name on other objects than self.
// It reports false if too many modules do so.
func (c *Class) AssignmentsTo(name string) (all []Assignment, isWhole bool) {
	const maxModules = 4
	w := c.vocabulary().usage(name)
	if !w.has(assigned) || len(w.modules) > maxModules {
		return nil, !w.has(assigned)
	}
	for f := range c.File.Module.set.sourcesOf(w.modules) {
		for _, store := range f.Code.Stores {
			if f.Code.Words[store.Word] == name {
				all = append(all, Assignment{f, store.Value})
			}
		}
	}
	return all, true
}

func (s *Set) sourcesOf(modules []string) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, name := range modules {
			if m := s.Module(name); m != nil && m.Source != "" && !yield(m.SourceFile()) {
				return
			}
		}
	}
}
