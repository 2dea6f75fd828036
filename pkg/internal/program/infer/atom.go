package infer

import "codemap/pkg/internal/python/facts"

// atom is one thing that an expression may be: a module, a class, an instance of a class, and so on.
//
// Inference spends its time waiting for memory, so all kinds share the same few
// fields. Only this file touches subject and detail: other code makes an atom
// with a constructor and reads it with the accessors of its kind.
type atom struct {
	kind  kind
	flags atomFlags
	// subject says which thing of its kind this is, such as which class.
	subject uint32
	// detail is what the kind needs besides, such as a method's receiver or a container's items.
	detail uint32
	// keys holds the keys of a mapping, the second half of a pair, or the rows of a manager or a queryset.
	keys value
	// id is the number of the atom that this one was copied from, which spares looking it up again.
	id atomID
}

type (
	atomID     uint32 // a position in resolver.atoms
	classID    uint32 // a position in resolver.classes
	functionID uint32 // a position in resolver.functions
	placeID    uint32 // a position in resolver.places
)

// These two atoms stand for anything at all. A value that holds one is open; for weakAtom, see weak.go.
const (
	unknownAtom atomID = iota
	weakAtom
)

type kind uint16

const (
	unknownKind   kind = iota
	noneKind           // None
	moduleKind         // a module or package of the project
	anyModuleKind      // a module that is imported by a computed name
	outsideKind        // something outside the project, known only by its dotted name
	classKind          // a class of the project
	instanceKind       // an instance of a class of the project
	functionKind       // a def or lambda of the project, bound or not
	superKind          // what super() returns
	propertyKind       // what property(getter) returns
	objectKind         // an instance of a class outside the project, such as a list
	methodKind         // a method of such an object, such as items.pop
	tupleKind          // a tuple that is written out, whose items are evaluated on demand
	pairKind           // an item of zip(), enumerate() or dict.items()
	additionKind       // what x.append(item) adds to x; it says nothing of the type of x
	genericKind        // a subscripted type, such as list[int]
	pendingKind        // an awaitable or context manager whose result is known
	managerKind        // a manager of a model, unless its class is the project's
	querysetKind       // a queryset, unless its class is the project's
	ormMethodKind      // a method that Django gives to a model, a manager or a queryset
)

type atomFlags uint16

const (
	exact       atomFlags = 1 << iota // it is of this very class, and not of a subclass
	isSelf                            // it is the self or cls of the current method
	bound                             // the function has its receiver
	static                            // the function takes no receiver when it is read from an instance
	partial                           // functools.partial has filled some of the function's parameters
	widened                           // the instance replaces instances of several subclasses; see mergeInstances
	replaceable                       // calling the class or function may run something else, such as a subclass made at run time
	annotated                         // the tuple's items are types, as in tuple[A, B]
	fetched                           // the instance is a model's row, which is of a subclass only if a custom queryset or an assignment has made it so
	plainRows                         // the queryset yields dictionaries or tuples
	ofSelf                            // the queryset comes from the self of a manager; see forManager
	weak                              // the unknown atom is weakAtom
)

func moduleAtom(place placeID) atom { return atom{kind: moduleKind, subject: uint32(place)} }

func (a atom) place() placeID { return placeID(a.subject) }

func outsideAtom(dotted word) atom { return atom{kind: outsideKind, subject: uint32(dotted)} }

// outsideName returns the dotted name of an outside atom, or that of an object's class.
func (a atom) outsideName() word { return word(a.subject) }

// boundOutsideAtom returns a library's method, by its dotted name, as it is read from a receiver.
func boundOutsideAtom(dotted word, receiver atomID) atom {
	return atom{kind: outsideKind, flags: bound, subject: uint32(dotted), detail: uint32(receiver)}
}

func classAtom(c classID, flags atomFlags) atom {
	return atom{kind: classKind, flags: flags, subject: uint32(c)}
}

func instanceAtom(c classID, flags atomFlags) atom {
	return atom{kind: instanceKind, flags: flags, subject: uint32(c)}
}

// superAtom returns super(after, self).
func superAtom(after classID, self atomID) atom {
	return atom{kind: superKind, subject: uint32(after), detail: uint32(self)}
}

// class returns the class of a class or an instance. For super() it is the class that the search starts after.
func (a atom) class() classID { return classID(a.subject) }

// withClass returns a class or an instance like a, but of another class.
func (a atom) withClass(c classID, flags atomFlags) atom {
	a.subject, a.flags = uint32(c), flags
	return a
}

func functionAtom(f functionID) atom { return atom{kind: functionKind, subject: uint32(f)} }

func boundMethodAtom(f functionID, receiver atomID) atom {
	return atom{kind: functionKind, flags: bound, subject: uint32(f), detail: uint32(receiver)}
}

func (a atom) function() functionID { return functionID(a.subject) }

// receiver returns the self of a bound method or of super().
func (a atom) receiver() atomID { return atomID(a.detail) }

// boundParams returns how many of a function's parameters are filled already: one if it is bound.
func (a atom) boundParams() int {
	if a.flags&bound != 0 {
		return 1
	}
	return 0
}

func propertyAtom(getter value) atom { return atom{kind: propertyKind, subject: uint32(getter)} }

func (a atom) getter() value { return value(a.subject) }

func objectAtom(class word, flags atomFlags, items, keys value) atom {
	return atom{kind: objectKind, flags: flags, subject: uint32(class), detail: uint32(items), keys: keys}
}

func additionAtom(items, keys value) atom {
	return atom{kind: additionKind, detail: uint32(items), keys: keys}
}

// items returns what an object or an addition holds: for a mapping its values, and for a pair its first half.
func (a atom) items() value { return value(a.detail) }

func methodAtom(object atomID, name word) atom {
	return atom{kind: methodKind, subject: uint32(object), detail: uint32(name)}
}

func (a atom) object() atomID { return atomID(a.subject) }

func (a atom) methodName() word { return word(a.detail) }

func tupleAtom(u *unit, items facts.ID) atom {
	return atom{kind: tupleKind, subject: uint32(u.ID), detail: uint32(items)}
}

// unit returns the position in resolver.units of the module that a tuple is written in.
func (a atom) unit() int { return int(a.subject) }

// itemList returns a tuple's items, as a list of expressions in its unit.
func (a atom) itemList() facts.ID { return facts.ID(a.detail) }

func pairAtom(first, second value) atom {
	return atom{kind: pairKind, detail: uint32(first), keys: second}
}

func (a atom) first() value { return value(a.detail) }

func (a atom) second() value { return a.keys }

func genericAtom(origin atomID, arguments value) atom {
	return atom{kind: genericKind, subject: uint32(origin), detail: uint32(arguments)}
}

// origin returns the list of list[int].
func (a atom) origin() atomID { return atomID(a.subject) }

// typeArguments returns the int of list[int]. Several arguments are one tuple.
func (a atom) typeArguments() value { return value(a.detail) }

func pendingAtom(result value) atom { return atom{kind: pendingKind, subject: uint32(result)} }

// result returns what awaiting or entering a pending atom gives.
func (a atom) result() value { return value(a.subject) }

// rows returns an instance of the model of a manager or a queryset, whichever kind that is. It is empty if the atom does not say.
func (a atom) rows() value { return a.keys }

func (a atom) withRows(rows value) atom {
	a.keys = rows
	return a
}

// querysets returns the classes of querysets that from_queryset gave to a manager or its class.
func (a atom) querysets() value { return value(a.detail) }

func (a atom) withQuerysets(classes value) atom {
	a.detail = uint32(classes)
	return a
}

// ormMethodAtom returns a method, which object and methodName read.
func ormMethodAtom(receiver atomID, name word) atom {
	return atom{kind: ormMethodKind, subject: uint32(receiver), detail: uint32(name)}
}

// annotatedType is an atom without its flags and contents, which is all that an annotation names.
type annotatedType struct {
	kind    kind
	subject uint32
}

func typeOfAtom(a atom) annotatedType { return annotatedType{a.kind, a.subject} }

// isTypeless reports whether the atom says nothing of the type of the value that holds it.
func (a atom) isTypeless() bool { return a.kind == noneKind || a.kind == additionKind }

// atomID returns the number of an atom. Equal atoms have the same number.
func (r *resolver) atomID(a atom) atomID {
	if int(a.id) < len(r.atoms) && r.atoms[a.id] == a {
		return a.id
	}
	if a.kind == functionKind && a.flags == 0 {
		return r.numberAtom(&r.functions[a.function()].atom, a)
	}
	for hash := mix(mix(uint64(a.kind)<<48|uint64(a.flags)<<32|uint64(a.keys), golden), pairKey(a.subject, a.detail)); ; hash += 2 {
		if a.id = r.numberAtom(r.atomIDs.at(hash|1), a); r.atoms[a.id] == a {
			return a.id
		}
	}
}

// numberAtom returns the number in an entry. If the entry is empty, it first gives a the next number and stores that.
func (r *resolver) numberAtom(entry *optional[atomID], a atom) atomID {
	if !entry.isSet() {
		a.id = atomID(len(r.atoms))
		*entry, r.atoms, r.atomHashes = some(a.id), push(r.atoms, a), push(r.atomHashes, r.atomIdentity(a))
		r.singles = push(r.singles, r.widen(r.values.ofSorted([]atomID{a.id})))
	}
	return entry.get()
}

// one returns the value that is just one atom.
func (r *resolver) one(a atom) value {
	id := r.atomID(a)
	return r.singles[id]
}

// operand says what the subject or the detail of an atom holds.
type operand uint8

const (
	noOperand operand = iota
	placeOperand
	wordOperand
	classOperand
	functionOperand
	valueOperand
	atomOperand
	tupleOperand // the subject and the detail together
)

func (a atom) layout() (subject, detail operand) {
	switch a.kind {
	case moduleKind:
		return placeOperand, noOperand
	case outsideKind:
		if a.flags&bound != 0 {
			return wordOperand, atomOperand
		}
		return wordOperand, valueOperand
	case classKind, instanceKind:
		return classOperand, valueOperand
	case functionKind:
		return functionOperand, atomOperand
	case superKind:
		return classOperand, atomOperand
	case propertyKind, pendingKind:
		return valueOperand, noOperand
	case objectKind:
		return wordOperand, valueOperand
	case methodKind, ormMethodKind:
		return atomOperand, wordOperand
	case tupleKind:
		return tupleOperand, noOperand
	case pairKind, additionKind, managerKind, querysetKind:
		return noOperand, valueOperand
	case genericKind:
		return atomOperand, valueOperand
	}
	return noOperand, noOperand
}
