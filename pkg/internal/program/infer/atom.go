package infer

// atom is one thing that an expression may be. What a, b and c hold depends on kind.
type atom struct {
	kind    kind
	flags   atomFlags
	a, b, c uint32
	// id is the number of the atom that this one was copied from, which spares looking it up again.
	id uint32
}

type kind uint16

const (
	unknownKind kind = iota
	noneKind
	moduleKind    // place
	anyModuleKind // imported by a computed name
	outsideKind   // word: something of another distribution, by its dotted name
	classKind     // class
	instanceKind  // class
	functionKind  // function, and the receiver's atom if it is bound
	superKind     // class, the atom of self
	propertyKind  // value of the getter
	objectKind    // word, items, keys: an instance of a class outside the project
	methodKind    // atom of an object, word
	tupleKind     // unit, list
	pairKind      // -, first, second
	additionKind  // -, items, keys: what is added to some container
	genericKind   // atom of a type, value of its arguments
	pendingKind   // value: what awaiting or entering it gives
)

type atomFlags uint16

const (
	exact       atomFlags = 1 << iota // no subclass
	isSelf                            // the receiver of the current method, or its class
	bound                             // function
	static                            // function: does not bind
	partial                           // function: its arguments are shifted
	widened                           // instance: it stands for several subclasses, and is not known to be any other
	replaceable                       // class or function: calling it may run something else, such as a subclass made at run time
	annotated                         // tuple: its items are types
)

// isFiller reports whether the atom says nothing of the type of the value that holds it.
func (a atom) isFiller() bool { return a.kind == noneKind || a.kind == additionKind }

// atomID returns the number of an atom.
func (r *resolver) atomID(a atom) uint32 {
	if int(a.id) < len(r.atoms) && r.atoms[a.id] == a {
		return a.id
	}
	if a.kind == functionKind && a.flags == 0 {
		return r.numbered(&r.functions[a.a].atom, a)
	}
	for hash := mix(mix(uint64(a.kind)<<48|uint64(a.flags)<<32|uint64(a.c), golden), pairKey(a.a, a.b)); ; hash += 2 {
		if a.id = r.numbered(r.atomIDs.at(hash|1), a); r.atoms[a.id] == a {
			return a.id
		}
	}
}

// numbered returns the atom that an entry of some table stands for. An empty entry is given a.
func (r *resolver) numbered(entry *uint32, a atom) uint32 {
	if *entry == 0 {
		a.id = uint32(len(r.atoms))
		*entry, r.atoms = a.id+1, append(r.atoms, a)
		r.singles = append(r.singles, r.settled(r.values.ofSorted([]uint32{a.id})))
	}
	return *entry - 1
}

// one returns the value that is just one atom.
func (r *resolver) one(a atom) value {
	id := r.atomID(a)
	return r.singles[id]
}
