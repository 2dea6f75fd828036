package infer

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// The numbers of modules, classes, functions and atoms change from run to run. An identity is a hash that does not, since it is
// made from paths and names. Identities make the keys, order the atoms of a value, and stand for things in the stored state.

func hashText(text string) uint64 { return xxh3.HashString(text) }

func hashTexts(texts []string) (hash uint64) {
	for _, text := range texts {
		hash = mix(hash, hashText(text))
	}
	return hash
}

func hashBits(bits ...bool) (hash uint64) {
	for _, bit := range bits {
		if hash <<= 1; bit {
			hash++
		}
	}
	return hash
}

// definitionName returns the qualified name of a def or class. One that is nested in a function has only its own.
func (u *unit) definitionName(symbol int32, name facts.Word) string {
	if symbol == facts.NoSymbol {
		return u.code.Words[name]
	}
	return u.Facts.Symbols[symbol].QualifiedName
}

// distinct gives a position the first identity from hash on that no earlier position has.
func distinct(positions map[uint64]int, hash uint64, position int) uint64 {
	for {
		if _, isTaken := positions[hash]; !isTaken {
			positions[hash] = position
			return hash
		}
		hash = mix(hash, 1)
	}
}

func (u *unit) identifyClasses() {
	if len(u.classes) > 0 {
		u.classPositions = make(map[uint64]int, len(u.classes))
	}
	for i, c := range u.writtenClasses {
		c.identity = distinct(u.classPositions, mix(u.identity, hashText(u.definitionName(c.Symbol, c.Word))), i)
	}
}

func (u *unit) identifyFunctions() {
	u.functionPositions = make(map[uint64]int, len(u.functions))
	around := u.identity // the last def with a symbol, so that a new lambda changes no identity in another function
	for i := range u.functions {
		f := &u.functions[i]
		name := hashText(u.definitionName(f.Symbol, f.Word))
		if f.Symbol == facts.NoSymbol {
			f.hash = distinct(u.functionPositions, mix(around, name), i)
		} else {
			f.hash = distinct(u.functionPositions, mix(^u.identity, name), i)
			around = f.hash
		}
	}
}

func (f *function) identity() uint64 {
	if f.hash == 0 {
		f.unit.identifyFunctions()
	}
	return f.hash
}

// symbolIdentity covers all that code in another module may know of a symbol. If any of that changes, it is another symbol.
func (r *resolver) symbolIdentity(symbol Symbol) uint64 {
	known := &r.symbolHashes[symbol]
	if *known == 0 {
		u, defined := r.definition(symbol)
		*known = mix(mix(u.traits, hashText(defined.QualifiedName)), hashText(string(defined.Type))+hashBits(r.isProperty(symbol), r.symbolFlags[symbol]&takenByDecorator != 0, defined.DecoratorLine > 0))
	}
	return *known
}

func (r *resolver) placeIdentity(place imports.Place) uint64 {
	if m := place.Module(); m != nil {
		return r.units[m.ID].identity
	}
	return ^hashText(place.FolderPath())
}

// atomIdentity is computed once for each atom. Those of the atoms inside it are known by then.
func (r *resolver) atomIdentity(a atom) uint64 {
	if a.kind == unknownKind {
		return uint64(a.flags) // so that it comes first in a value
	}
	subject, detail := a.layout()
	hash := mix(uint64(a.kind)<<16|uint64(a.flags), r.traits[a.keys].identity)
	return mix(mix(hash, r.operandIdentity(a, subject, a.subject)), r.operandIdentity(a, detail, a.detail))
}

func (r *resolver) operandIdentity(a atom, holds operand, number uint32) uint64 {
	switch holds {
	case placeOperand:
		return r.placeIdentity(r.places.items[number])
	case wordOperand:
		return r.wordHashes[number]
	case classOperand:
		return r.classes[number].identity
	case functionOperand:
		return r.functions[number].identity()
	case valueOperand:
		return r.traits[number].identity
	case atomOperand:
		return r.atomHashes[number]
	case tupleOperand:
		return r.units[a.unit()].tupleIdentity(a.itemList())
	}
	return 0
}

func (u *unit) tupleIdentity(items facts.ID) uint64 { return mix(u.identity, u.syntaxHash(items)) }

// syntaxHash is a hash of an expression and its operands that has no position in it. It leaves out what a forward reference leads to.
func (u *unit) syntaxHash(id facts.ID) uint64 {
	if u.syntaxHashes.get(uint64(id)+1) == 0 {
		e := u.code.Exprs[id]
		hash := u.ownSyntaxHash(e)
		first, second := e.Operands()
		if first != facts.Nothing && e.Op != facts.OpForward {
			hash = mix(hash, u.syntaxHash(first))
		}
		if second != facts.Nothing {
			hash = mix(^hash, u.syntaxHash(second))
		}
		*u.syntaxHashes.at(uint64(id) + 1) = hash | 1
	}
	return u.syntaxHashes.get(uint64(id) + 1)
}

// ownSyntaxHash is a hash of an expression without the operands that are expressions too.
func (u *unit) ownSyntaxHash(e facts.Expr) uint64 {
	code := u.code
	text := func(local uint32) uint64 { return u.wordHash(facts.Word(local)) }
	class := func(positionPlusOne uint32) uint64 {
		if positionPlusOne == 0 {
			return 0
		}
		return u.classes[positionPlusOne-1].identity
	}
	var hash uint64
	switch e.Op {
	case facts.OpLiteral, facts.OpInteger, facts.OpContainer:
		hash = uint64(e.A)
	case facts.OpIterate, facts.OpUnpack, facts.OpEnter:
		hash = uint64(e.B)
	case facts.OpString, facts.OpGlobal, facts.OpOuter, facts.OpStarred, facts.OpKeyword:
		hash = text(e.A)
	case facts.OpAttribute, facts.OpPath, facts.OpField, facts.OpSpecial:
		hash = text(e.B)
	case facts.OpPattern:
		hash = mix(text(e.A), text(e.B))
	case facts.OpText:
		hash = hashText(code.Texts[e.A].Value)
	case facts.OpDottedString:
		hash = hashText(code.Texts[e.B].Value)
	case facts.OpImport:
		statement := &u.Facts.Imports[e.A]
		hash = hashTexts([]string{statement.Module, statement.Name, statement.As, string(statement.Kind)})
	case facts.OpFunction:
		hash = mix(u.functions[e.A].identity(), uint64(u.functions[e.A].Flags))
	case facts.OpClass:
		hash = class(e.A + 1)
	case facts.OpVariable:
		if symbol := int32(e.A); symbol != facts.NoSymbol {
			hash = hashText(u.Facts.Symbols[symbol].QualifiedName)
		}
	case facts.OpParam:
		f, param := &u.functions[e.A], code.Params[e.B]
		hash = mix(mix(f.identity(), text(uint32(param.Word))), uint64(param.Flags)<<32|uint64(e.B-f.Params.Start)<<1|hashBits(f.Fixture != 0))
	case facts.OpInstance:
		hash = class(e.B)
	case facts.OpFixture:
		hash = mix(text(e.A), class(e.B))
	}
	return mix(uint64(e.Op)<<16|uint64(e.Operator)+1, hash)
}

// inOrder sorts atoms by their identities. Where a limit keeps only some atoms, it then keeps the same ones in every run.
func (r *resolver) inOrder(ids []atomID) []atomID {
	slices.SortFunc(ids, func(a, b atomID) int { return cmp.Or(cmp.Compare(r.atomHashes[a], r.atomHashes[b]), cmp.Compare(a, b)) })
	return ids
}

// traitsOf is a hash of what others know of a module by its path and name alone.
func traitsOf(m *imports.Module) uint64 {
	return mix(hashTexts([]string{m.Path, m.Name, m.Entity}), hashBits(m.Stub != nil, m.StubOf != nil, m.IsTagLibrary()))
}
