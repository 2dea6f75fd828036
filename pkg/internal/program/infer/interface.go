package infer

import (
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// moduleInterface is all that other modules may read of a module, as hashes. If an edit leaves it as it is, no other module is resolved again.
type moduleInterface struct {
	offers  offers
	classes []classInterface
	symbols []string // their qualified names
}

// offer is a hash of what a key stands for. If there are several for one key, their order counts too.
type offer struct {
	key  dependency
	hash uint64
}

type offers []offer

func (list *offers) add(k key, hash uint64) { *list = append(*list, offer{k.dependency(), hash}) }

func (list offers) sum() (sum uint64) {
	for _, each := range list {
		sum += mix(uint64(each.key), each.hash)
	}
	return sum
}

type classInterface struct {
	identity, shape uint64
	mro             []uint64 // identities
	// joinsBases is set if it makes its bases each other's mixins. isUnusual is as for unusualKey.
	joinsBases, isUnusual bool
	members               []memberInterface
}

// memberInterface holds the hashes of a member's name and of its outline.
type memberInterface struct{ name, outline uint64 }

// digestModules gives each module a hash of all that its jobs and its interface take from its text and from the set-up.
func (r *resolver) digestModules() {
	for _, u := range r.units {
		for _, edge := range u.Edges {
			if edge.To != nil {
				r.units[edge.To.ID].isImported = true
			}
		}
	}
	parallel.Each(len(r.units), func(i int) {
		u := r.units[i]
		u.digest = mix(mix(u.contentHash(), u.traits), u.LinkHash()+hashBits(u.Entity == "test" && u.isImported))
		if partner := u.partner(); partner != nil {
			u.digest = mix(mix(u.digest, partner.contentHash()), partner.LinkHash())
		}
		for _, edge := range u.Edges {
			if edge.To != nil {
				u.digest = mix(u.digest, r.units[edge.To.ID].traits)
			}
		}
		for _, c := range u.classes {
			u.digest = mix(u.digest, c.shape)
		}
		for i := range u.functions {
			for _, c := range u.functions[i].borrowers {
				u.digest = mix(mix(u.digest, uint64(i)), c.shape)
			}
		}
		u.digest = mix(u.digest, hashTexts(u.Public()))
	})
}

func (u *unit) contentHash() uint64 { return littleEndian.Uint64(u.Hash[:]) }

// describeInterfaces works out the interfaces of some modules.
func (r *resolver) describeInterfaces(units []*unit) {
	var paired []*unit // a stub and its source read each other's caches
	describe := func(spare *hasher, u *unit) {
		if u.hashing == nil {
			u.hashing = spare.reset(u)
		}
		u.finalJob().offered = r.interfaceOf(u).encode()
		u.hashing, u.syntaxHashes = nil, flatMap[uint64]{}
	}
	units = slices.DeleteFunc(units, func(u *unit) bool {
		if u.partner() != nil {
			paired = append(paired, u)
		}
		return u.partner() != nil
	})
	parallel.For(len(units), func(spare *hasher, i int) { describe(spare, units[i]) })
	for _, u := range paired {
		describe(new(hasher), u)
	}
}

func (r *resolver) interfaceOf(u *unit) (found moduleInterface) {
	add := func(k key, hash uint64) { found.offers.add(k, mix(hash, u.traits)) }
	add(contentKey.of(u.identity), u.digest)
	add(moduleKey.of(u.identity), u.moduleHash())
	add(starImportsKey.of(u.identity), u.starImportsHash())
	u.offerGlobals(add)
	for i, symbol := range u.Facts.Symbols {
		found.symbols = append(found.symbols, symbol.QualifiedName)
		add(r.keyOf(symbolsKey, r.symbolWords[u.firstSymbol+Symbol(i)]), u.symbolHash(int32(i)))
	}
	u.eachStore(func(name word, s store) {
		add(r.keyOf(storesKey, name), mix(u.fingerprint(s.receiver), u.fingerprint(s.value)))
	})
	for _, change := range u.code.Updates {
		add(updatesKey.of(u.wordHash(change.Word)), mix(uint64(change.Operator), u.fingerprint(change.Operand)))
	}
	for i := range u.functions {
		f := &u.functions[i]
		add(bodyKey.of(f.identity()), mix(u.fingerprint(f.Returns), u.fingerprint(f.Yields)))
		// This also keeps each function's hash, which spares hashing the module again for a payload.
		if f.fingerprint() != 0 && f.Fixture != 0 {
			add(fixturesKey.of(u.wordHash(f.Fixture)), f.fingerprint())
		}
	}
	for c := range u.ownClasses {
		found.classes = append(found.classes, r.interfaceOfClass(c, add))
	}
	return found
}

func (u *unit) offerGlobals(add func(key, uint64)) {
	var names uint64
	for _, global := range u.code.Globals {
		names += u.wordHash(global.Word)
		add(globalKey.ofBoth(u.identity, u.wordHash(global.Word)), u.fingerprint(global.Value))
	}
	for _, lazy := range u.Facts.LazyNames {
		names += hashText(lazy.Name)
		add(globalKey.ofBoth(u.identity, hashText(lazy.Name)), hashTexts([]string{lazy.Target.Module, lazy.Target.Path}))
	}
	add(globalNamesKey.of(u.identity), names)
	if u.isStarImported {
		add(publicNamesKey.of(u.identity), hashTexts(u.Public()))
		for _, name := range slices.Concat(u.Public(), u.Exports) {
			add(publicKey.ofText(name), 0)
		}
	}
}

func (u *unit) starImportsHash() uint64 {
	hash := hashBits(u.Facts.Exports != nil, u.Exports != nil, u.ExportsOpen, u.Stub != nil)
	for _, position := range u.stars {
		hash = mix(hash, u.importHash(position))
	}
	return hash
}

// moduleHash covers the ways in which a module may have names that no statement binds.
func (u *unit) moduleHash() uint64 {
	hash := hashBits(u.Facts.Problem != nil, u.Facts.ReplacesItself, u.ExportsOpen, u.usesBuiltin("exec"), u.usesBuiltin("globals"), frameworks.MayOfferToTests(u.code.Words))
	for _, name := range [...]string{"globals", "setattr", "exec", "global_enum", "__import__"} {
		hash = mix(hash, hashBits(u.mentions(name)))
	}
	for _, s := range u.code.Stores {
		if s.Word == 0 {
			hash = mix(hash, u.fingerprint(s.Receiver))
		}
	}
	return hash
}

func (r *resolver) interfaceOfClass(c *class, add func(key, uint64)) classInterface {
	found := classInterface{identity: c.identity, shape: c.shape, joinsBases: len(c.bases) > 1 || c.unknownBase, isUnusual: c.isProtocol || c.unknownBase || c.isMixedWithUnknown()}
	for _, base := range c.mro {
		found.mro = append(found.mro, base.identity)
	}
	var names uint64
	for _, name := range c.names {
		outline, whole := uint64(c.slotOf(name).flags), c.shape
		for _, d := range c.slotOf(name).declarations {
			outline = mix(mix(outline, uint64(d.Flags)<<1|hashBits(d.Annotation != facts.Nothing)), d.unit.outlineHash(d.Value))
			whole = mix(mix(mix(whole, outline), d.unit.fingerprint(d.Value)), d.unit.fingerprint(d.Annotation))
		}
		names = mix(names, r.wordHashes[name])
		found.members = append(found.members, memberInterface{r.wordHashes[name], outline})
		add(declarationKey.ofBoth(c.identity, r.wordHashes[name]), whole)
	}
	add(memberNamesKey.of(c.identity), names)
	add(basesKey.of(c.identity), c.unit.fingerprint(c.Bases))
	return found
}

// outlineHash covers what bindingRefs reads.
func (u *unit) outlineHash(id facts.ID) uint64 {
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpVariable:
		return mix(uint64(e.Op), u.symbolHash(int32(e.A)))
	case facts.OpFunction:
		return mix(uint64(e.Op), u.symbolHash(u.functions[e.A].Symbol))
	case facts.OpPhi:
		return mix(u.outlineHash(facts.ID(e.A)), u.outlineHash(facts.ID(e.B)))
	case facts.OpAddition:
		return uint64(e.Op)
	}
	return u.fingerprint(id)
}

func (m moduleInterface) encode() []byte {
	p := payload{bytes: make([]byte, 0, 16*len(m.offers)+32*len(m.symbols))}
	p.number(len(m.offers))
	for _, each := range m.offers {
		p.number(int(each.key))
		p.hash(each.hash)
	}
	p.number(len(m.symbols))
	for _, name := range m.symbols {
		p.text(name)
	}
	for _, c := range m.classes {
		p.hash(c.identity)
		p.hash(c.shape)
		p.flag(c.joinsBases)
		p.flag(c.isUnusual)
		p.number(len(c.mro))
		for _, base := range c.mro {
			p.hash(base)
		}
		p.number(len(c.members))
		for _, member := range c.members {
			p.hash(member.name)
			p.hash(member.outline)
		}
	}
	return p.bytes
}

func decodeInterface(data []byte) (m moduleInterface) {
	p := payloadReader{rest: string(data)}
	if p.isDone() {
		return m
	}
	for range p.number() {
		m.offers = append(m.offers, offer{dependency(p.number()), p.hash()})
	}
	for range p.number() {
		m.symbols = append(m.symbols, p.text())
	}
	for !p.isDone() {
		c := classInterface{identity: p.hash(), shape: p.hash(), joinsBases: p.flag(), isUnusual: p.flag()}
		for range p.number() {
			c.mro = append(c.mro, p.hash())
		}
		for range p.number() {
			c.members = append(c.members, memberInterface{p.hash(), p.hash()})
		}
		m.classes = append(m.classes, c)
	}
	return m
}
