package index

import "codemap/pkg/internal/python/facts"

// Kinds is a set of kinds of imports.
type Kinds uint8

// The kinds, and their usual sets.
const (
	Load Kinds = 1 << iota
	Lazy
	TypeOnly
	Dynamic

	Static   = Load | Lazy | TypeOnly
	AllKinds = Static | Dynamic
)

// KindsOf returns the set of one kind; it is empty for an unknown kind.
func KindsOf(kind facts.ImportKind) Kinds {
	switch kind {
	case facts.Load:
		return Load
	case facts.Lazy:
		return Lazy
	case facts.TypeOnly:
		return TypeOnly
	case facts.Dynamic:
		return Dynamic
	}
	return 0
}

// Link packs a module's id with the kinds of the imports that lead to it, to keep the catalog small.
type Link uint64

// NewLink packs a module's id with the sets that Kinds, Own and Possible return.
func NewLink(id int, all, own, possible Kinds) Link {
	return Link(id)<<12 | Link(possible)<<8 | Link(own)<<4 | Link(all)
}

// ID returns the imported module.
func (l Link) ID() int { return int(l >> 12) }

// Kinds returns the kinds of all the imports.
func (l Link) Kinds() Kinds { return Kinds(l) & AllKinds }

// Own returns the kinds of the imports that can take part in a cycle: those that name the module itself, outside a main guard.
func (l Link) Own() Kinds { return Kinds(l>>4) & AllKinds }

// Possible returns the kinds of the imports that are not resolved, but may refer to the module.
func (l Link) Possible() Kinds { return Kinds(l>>8) & AllKinds }

// Has reports whether the set holds a kind.
func (k Kinds) Has(kind facts.ImportKind) bool { return k&KindsOf(kind) != 0 }
