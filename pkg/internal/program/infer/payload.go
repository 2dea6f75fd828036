package infer

import (
	"cmp"
	"encoding/binary"
	"slices"

	"codemap/pkg/internal/python/facts"
)

// payload writes the bytes of a contribution. It names things by their identities, so that a later run can read it.
// Each identity is followed by a hash of the definition, so that editing the definition changes the payload.
type payload struct {
	r     *resolver
	bytes []byte
}

func (r *resolver) newPayload() *payload { return &payload{r: r, bytes: make([]byte, 0, 64)} }

func (p *payload) String() string { return string(p.bytes) }

func (p *payload) number(n int) { p.bytes = binary.AppendVarint(p.bytes, int64(n)) }

func (p *payload) flag(isSet bool) { p.number(int(hashBits(isSet))) }

func (p *payload) hash(hash uint64) { p.bytes = binary.LittleEndian.AppendUint64(p.bytes, hash) }

func (p *payload) text(text string) {
	p.number(len(text))
	p.bytes = append(p.bytes, text...)
}

func (p *payload) word(name word) { p.text(p.r.texts[name]) }

func (p *payload) unit(u *unit) { p.hash(u.identity) }

// maxPayloadNesting is how deep the containers in a payload go. What lies deeper is unknown.
const maxPayloadNesting = 4

func (p *payload) nestedValue(v value, depth int) {
	p.number(len(p.r.atomsOf(v)))
	for a := range p.r.each(v) {
		p.nestedAtom(a, depth)
	}
}

func (p *payload) atom(a atom) { p.nestedAtom(a, maxPayloadNesting) }

// nestedAtom writes a tuple as unknown, since its items are expressions of one file.
func (p *payload) nestedAtom(a atom, depth int) {
	if a.kind == tupleKind || depth <= 0 {
		a = atom{kind: unknownKind}
	}
	p.number(int(a.flags)<<8 | int(a.kind))
	subject, detail := a.layout()
	p.operand(subject, a.subject, depth-1)
	p.operand(detail, a.detail, depth-1)
	p.nestedValue(a.keys, max(depth-1, 0))
}

func (p *payload) operand(holds operand, number uint32, depth int) {
	switch r := p.r; holds {
	case placeOperand:
		place := r.places.items[number]
		if p.flag(place.Module() != nil); place.Module() != nil {
			p.unit(r.units[place.Module().ID])
			p.hash(r.placeHash(place))
		} else {
			p.text(place.FolderPath())
		}
	case wordOperand:
		p.word(word(number))
	case classOperand:
		p.unit(r.classes[number].unit)
		p.hash(r.classes[number].identity)
		p.hash(r.classes[number].shape)
	case functionOperand:
		p.unit(r.functions[number].unit)
		p.hash(r.functions[number].identity())
		p.hash(r.functions[number].fingerprint())
	case valueOperand:
		p.nestedValue(value(number), depth)
	case atomOperand:
		p.nestedAtom(r.atoms[number], max(depth, 1)) // a method must keep its receiver
	}
}

func (p *payload) refs(set refs) {
	r := p.r
	members := r.refsInOrder(set)
	p.number(len(members))
	for _, member := range members {
		target := Symbol(member >> howBits)
		p.number(int(member & (1<<howBits - 1)))
		found, isPseudo := r.pseudoOf(target)
		if p.flag(isPseudo); !isPseudo {
			u, _ := r.definition(target)
			p.unit(u)
			p.hash(r.symbolIdentity(target))
		} else if p.number(int(found.kind)); found.isModule() {
			p.unit(r.units[found.id])
		} else {
			p.word(word(found.id))
		}
	}
}

// payloadReader reads what a payload wrote.
type payloadReader struct {
	r    *resolver
	rest string
}

func (r *resolver) readPayload(payload string) *payloadReader { return &payloadReader{r, payload} }

func (p *payloadReader) isDone() bool { return p.rest == "" }

func (p *payloadReader) number() int {
	n, size := binary.Varint([]byte(p.rest[:min(len(p.rest), binary.MaxVarintLen64)]))
	p.rest = p.rest[size:]
	return int(n)
}

func (p *payloadReader) flag() bool { return p.number() != 0 }

func (p *payloadReader) hash() uint64 {
	hash := binary.LittleEndian.Uint64([]byte(p.rest[:8]))
	p.rest = p.rest[8:]
	return hash
}

func (p *payloadReader) text() (text string) {
	size := p.number()
	text, p.rest = p.rest[:size], p.rest[size:]
	return text
}

func (p *payloadReader) word() word { return p.r.intern(p.text()) }

func (p *payloadReader) unit() *unit { return p.r.unitsByIdentity[p.hash()] }

func (p *payloadReader) value() value {
	ids := make([]atomID, p.number())
	for i := range ids {
		ids[i] = p.r.atomID(p.atom())
	}
	return p.r.valueOfAtoms(ids)
}

func (p *payloadReader) atom() atom {
	head := p.number()
	a := atom{kind: kind(head & 0xff), flags: atomFlags(head >> 8)}
	subject, detail := a.layout()
	var hasSubject, hasDetail bool
	a.subject, hasSubject = p.operand(subject)
	a.detail, hasDetail = p.operand(detail)
	if a.keys = p.value(); !hasSubject || !hasDetail {
		return atom{kind: unknownKind}
	}
	return a
}

func (p *payloadReader) operand(holds operand) (number uint32, exists bool) {
	switch r := p.r; holds {
	case placeOperand:
		if !p.flag() {
			place := r.program.FolderAt(p.text())
			return r.places.id(place), place.Exists()
		}
		if u, _ := p.unit(), p.hash(); u != nil {
			return r.places.id(u.Place()), true
		}
		return 0, false
	case wordOperand:
		return uint32(p.word()), true
	case classOperand:
		if c, _ := p.unit().classWith(p.hash()), p.hash(); c != nil {
			return uint32(c.id), true
		}
		return 0, false
	case functionOperand:
		if f, _ := p.unit().functionWith(p.hash()), p.hash(); f != nil {
			return uint32(f.id), true
		}
		return 0, false
	case valueOperand:
		return uint32(p.value()), true
	case atomOperand:
		return uint32(r.atomID(p.atom())), true
	}
	return 0, true
}

func (u *unit) classWith(identity uint64) *class {
	if u == nil {
		return nil
	}
	if position, ok := u.classPositions[identity]; ok {
		return u.writtenClasses[position]
	}
	return nil
}

func (u *unit) functionWith(identity uint64) *function {
	if u == nil {
		return nil
	}
	if u.functionPositions == nil {
		u.identifyFunctions()
	}
	if position, ok := u.functionPositions[identity]; ok {
		return &u.functions[position]
	}
	return nil
}

func (r *resolver) symbolWith(u *unit, identity uint64) (_ Symbol, exists bool) {
	if u == nil {
		return 0, false
	}
	if u.symbolsByIdentity == nil {
		u.symbolsByIdentity = make(map[uint64]Symbol, len(u.Facts.Symbols))
		for symbol := u.firstSymbol + Symbol(len(u.Facts.Symbols)) - 1; symbol >= u.firstSymbol; symbol-- {
			u.symbolsByIdentity[r.symbolIdentity(symbol)] = symbol
		}
	}
	symbol, exists := u.symbolsByIdentity[identity]
	return symbol, exists
}

func (p *payloadReader) refs() refs {
	var list refList
	for range p.number() {
		how := facts.How(p.number())
		if target, exists := p.target(); exists {
			list = append(list, packRef(target, how))
		}
	}
	return list.set(p.r)
}

func (p *payloadReader) target() (_ Symbol, exists bool) {
	r := p.r
	if !p.flag() {
		return r.symbolWith(p.unit(), p.hash())
	}
	found := pseudo{kind: pseudoKind(p.number())}
	if !found.isModule() {
		found.id = uint32(p.word())
	} else if u := p.unit(); u != nil {
		found.id = uint32(u.ID)
	} else {
		return 0, false
	}
	return r.symbolCount() + Symbol(r.pseudos.id(found)), true
}

// refsInOrder returns the members of a set in an order that is the same in every run. Pseudo targets are numbered as they are met.
func (r *resolver) refsInOrder(set refs) []uint32 {
	members := slices.Clone(r.refs.members(uint32(set)))
	identity := func(member uint32) uint64 {
		p, isPseudo := r.pseudoOf(Symbol(member >> howBits))
		switch {
		case !isPseudo:
			return r.symbolIdentity(Symbol(member >> howBits))
		case p.isModule():
			return r.units[p.id].identity + uint64(p.kind)
		}
		return r.wordHashes[p.id] + uint64(p.kind)
	}
	slices.SortStableFunc(members, func(a, b uint32) int { return cmp.Compare(identity(a), identity(b)) })
	return members
}

func (p *payload) site(site Site) {
	for _, n := range []int32{site.Owner, int32(site.Role), site.Line, site.Column} {
		p.number(int(n))
	}
	p.flag(site.InBody)
}

func (p *payloadReader) site(u *unit) Site {
	return Site{Module: int32(u.ID), Owner: int32(p.number()), Role: facts.Role(p.number()), Line: int32(p.number()), Column: int32(p.number()), InBody: p.flag()}
}

func (p *payload) atoms(list []atom) {
	p.number(len(list))
	for _, a := range list {
		p.atom(a)
	}
}

func (p *payloadReader) atoms() (list []atom) {
	for range p.number() {
		list = append(list, p.r.atoms[p.r.atomID(p.atom())])
	}
	return list
}
