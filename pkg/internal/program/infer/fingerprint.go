package infer

import (
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// hasher gives each expression and function of a module a hash of all that it leads to within the file. The hash has no
// position in it, and stays the same when other code in the file is edited. Its nodes are the expressions, and then the functions.
type hasher struct {
	*unit
	hashes []uint64
	// Loops and recursion make cycles, which Tarjan's algorithm finds. places holds a position in stack plus one.
	places []int32
	stack  []uint32
}

func (u *unit) hasher() *hasher {
	if u.hashing == nil {
		u.hashing = new(hasher).reset(u)
	}
	return u.hashing
}

// reset prepares a hasher for another module, and keeps its memory.
func (h *hasher) reset(u *unit) *hasher {
	count := len(u.code.Exprs) + len(u.functions)
	h.unit, h.hashes, h.places = u, append(h.hashes[:0], make([]uint64, count)...), append(h.places[:0], make([]int32, count)...)
	return h
}

func (u *unit) fingerprint(id facts.ID) uint64 {
	if id <= facts.NoneValue {
		return uint64(id)
	}
	return u.hasher().hash(uint32(id))
}

// fingerprint leaves out what the function returns and yields, which have a key of their own.
func (f *function) fingerprint() uint64 {
	if f.deepHash == 0 {
		f.deepHash = f.unit.hasher().hash(uint32(len(f.unit.code.Exprs)) + uint32(f.id-f.unit.functions[0].id))
	}
	return f.deepHash
}

func (h *hasher) hash(node uint32) uint64 {
	if h.hashes[node] == 0 {
		h.visit(node)
	}
	return h.hashes[node]
}

// visit hashes a node, and returns the lowest place on the stack that it leads back to.
func (h *hasher) visit(node uint32) (lowest int32) {
	h.stack = append(h.stack, node)
	place := int32(len(h.stack))
	h.places[node], lowest = place, place
	var buffer [8]uint32
	hash, operands := h.describe(node, buffer[:0])
	for _, operand := range operands {
		if h.places[operand] != 0 {
			lowest = min(lowest, h.places[operand])
		} else if h.hashes[operand] == 0 {
			lowest = min(lowest, h.visit(operand))
		}
		if h.places[operand] == 0 {
			hash = mix(hash, h.hashes[operand])
		} else {
			hash = mix(hash, h.label(operand))
		}
	}
	if h.hashes[node] = hash | 1; lowest < place {
		return lowest
	}
	cycle := h.stack[place-1:]
	var sum uint64
	for _, member := range cycle {
		sum += h.hashes[member]
	}
	for _, member := range cycle {
		h.hashes[member], h.places[member] = mix(sum, h.hashes[member])|1, 0
	}
	h.stack = h.stack[:place-1]
	return place
}

// label stands for an operand that is in a cycle with its user.
func (h *hasher) label(node uint32) uint64 {
	if exprs := uint32(len(h.code.Exprs)); node >= exprs {
		return h.functions[node-exprs].identity()
	}
	return h.syntaxHash(facts.ID(node))
}

// describe returns a hash of a node itself, and appends the nodes that it leads to.
func (h *hasher) describe(node uint32, operands []uint32) (uint64, []uint32) {
	exprs := uint32(len(h.code.Exprs))
	if node >= exprs {
		f := &h.functions[node-exprs]
		hash := mix(f.headerHash(), h.symbolHash(f.Symbol)+hashBits(f.Yields == facts.Nothing))
		for _, param := range f.params() {
			hash = mix(mix(hash, h.wordHash(param.Word)), uint64(param.Flags))
			operands = append(operands, uint32(param.Hint), uint32(param.Annotation))
		}
		return hash, append(operands, uint32(f.Annotation), uint32(f.Decorators), uint32(f.FixtureParams))
	}
	e := h.code.Exprs[node]
	hash := h.ownSyntaxHash(e)
	switch e.Op {
	case facts.OpImport:
		return mix(hash, h.importHash(int(e.A))), nil
	case facts.OpFunction:
		return hash, append(operands, exprs+e.A)
	case facts.OpClass:
		return mix(hash, h.classes[e.A].shape), nil
	case facts.OpParam:
		f, param := &h.functions[e.A], h.code.Params[e.B]
		return mix(hash, f.headerHash()), append(operands, uint32(param.Hint), uint32(param.Annotation), uint32(f.Decorators), uint32(f.FixtureParams))
	case facts.OpVariable:
		hash = mix(hash, h.symbolHash(int32(e.A)))
	case facts.OpInstance, facts.OpFixture:
		if e.B > 0 {
			hash = mix(hash, h.classes[e.B-1].shape)
		}
	}
	if first, second := e.Operands(); second != facts.Nothing {
		operands = append(operands, uint32(first), uint32(second))
	} else if first != facts.Nothing {
		operands = append(operands, uint32(first))
	}
	return hash, operands
}

// headerHash covers what both a function and its parameters depend on.
func (f *function) headerHash() uint64 {
	u := f.unit
	hash := mix(mix(mix(f.identity(), u.traits), uint64(f.Flags)), u.wordHash(f.Word)^u.wordHash(f.Fixture)*golden)
	if f.Class >= 0 {
		hash = mix(hash, u.classes[f.Class].shape)
	}
	for _, c := range f.borrowers {
		hash = mix(hash, c.shape)
	}
	if f.stub != nil {
		hash = mix(hash, f.stub.fingerprint())
	}
	return hash
}

func (u *unit) wordHash(local facts.Word) uint64 { return u.r.wordHashes[u.words[local]] }

func (u *unit) symbolHash(position int32) uint64 {
	if symbol, ok := u.symbol(position); ok {
		return u.r.symbolIdentity(symbol)
	}
	return 0
}

// importHash covers the modules that an import statement means or may mean.
func (u *unit) importHash(position int) uint64 {
	source, submodule := u.Imported(position)
	hash := mix(mix(u.r.placeHash(source.Place), hashText(source.Name)+hashBits(source.Internal)), u.r.placeHash(submodule))
	for _, edge := range u.possibleEdges(u.Facts.Imports[position].Line) {
		if edge.Possible == nil {
			continue
		}
		hash = mix(hash, hashText(edge.Name)^hashText(string(edge.Kind))*golden)
		for _, m := range append([]*imports.Module{edge.To}, edge.Possible...) {
			if m != nil {
				hash = mix(hash, u.r.units[m.ID].traits)
			}
		}
	}
	return hash
}

func (r *resolver) placeHash(place imports.Place) uint64 {
	switch m := place.Module(); {
	case m != nil:
		return r.units[m.ID].traits
	case place.Exists():
		return r.placeIdentity(place)
	}
	return 0
}

// valueHash covers a value, with all that may be learned from its atoms without reading a key.
func (r *resolver) valueHash(v value) (hash uint64) {
	for _, id := range r.atomsOf(v) {
		hash = mix(hash+1, r.atomFingerprint(id))
	}
	return hash
}

func (r *resolver) atomFingerprint(id atomID) uint64 {
	if *slot(&r.atomFingerprints, id) == 0 {
		a := r.atoms[id]
		subject, detail := a.layout()
		hash := mix(mix(r.atomHashes[id], r.valueHash(a.keys)), r.operandFingerprint(a, subject, a.subject))
		hash = mix(hash, r.operandFingerprint(a, detail, a.detail))
		r.atomFingerprints[id] = hash | 1
	}
	return r.atomFingerprints[id]
}

func (r *resolver) operandFingerprint(a atom, holds operand, number uint32) uint64 {
	switch holds {
	case placeOperand:
		return r.placeHash(r.places.items[number])
	case classOperand:
		return r.classes[number].shape
	case functionOperand:
		return r.functions[number].fingerprint()
	case valueOperand:
		return r.valueHash(value(number))
	case atomOperand:
		return r.atomFingerprint(atomID(number))
	case tupleOperand:
		return mix(r.units[a.unit()].traits, r.units[a.unit()].fingerprint(a.itemList()))
	}
	return 0
}

// shapeClasses gives each class its shape: a hash of all that the set-up has found out about it and its bases.
func (r *resolver) shapeClasses() {
	own, withBases := make([]uint64, len(r.classes)), make([]uint64, len(r.classes))
	fold := func(hashes []uint64, c *class) (hash uint64) {
		for _, base := range c.mro {
			hash = mix(hash, hashes[base.id])
		}
		return hash
	}
	for _, c := range r.classes {
		own[c.id] = r.ownShape(c)
	}
	for _, c := range r.classes {
		withBases[c.id] = fold(own, c)
	}
	for _, c := range r.classes {
		for a := range r.each(c.metaclass) {
			if own[c.id] = mix(own[c.id], r.atomHashes[a.id]); a.kind == classKind {
				own[c.id] = mix(own[c.id], withBases[a.class()])
			}
		}
		for _, other := range c.becomes {
			own[c.id] = mix(own[c.id], withBases[other.id])
		}
	}
	for _, c := range r.classes {
		c.shape = fold(own, c)
	}
}

func (r *resolver) ownShape(c *class) uint64 {
	u := c.unit
	hash := mix(mix(mix(c.identity, u.traits), u.symbolHash(c.Symbol)), uint64(c.Flags)<<8|uint64(r.models.roles[c]))
	hash = mix(hash, hashBits(
		c.Decorator != 0, c.replaced, c.unknownBase, c.hasAlternativeBases, c.isProtocol, c.isEnum, c.isSetByName, c.hasStoreHook, c.meetsThirdParty,
		c.hasInstanceHook, c.hasFields, c.subclasses == nil, c.multiBaseSubclasses == nil, c.isMixedWithUnknown(), c.subclassMeetsThirdParty(), r.models.makesOwnRows[u],
	))
	for _, base := range c.bases {
		hash = mix(hash, base.identity)
	}
	hash = mix(mix(hash, hashTexts(c.outsideBases)), hashTexts(c.relatedOutside()))
	if m := r.models.byClass[c]; m != nil {
		hash = mix(hash, hashText(m.app)+hashBits(m.isAbstract, m.isProxy))
		for _, name := range m.managers {
			hash = mix(hash, r.wordHashes[name])
		}
	}
	return hash
}
