package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// A hint carries a fake to an annotated parameter only if the call shows which argument goes where. Many calls do not:
//
//	def send(client: Client): client.post()
//	def retry(*args): send(*args)
//	retry(FakeClient())
//	partial(send, FakeClient())
//
// Such an object is not followed. It is noted against the annotations that it may reach, and wherever
// a receiver is known only by one of them, the object's members are possible too. Values stay as they are.

// Each module reports where its calls may take objects (fake_routes.go). One job joins those routes (fake_merge.go),
// and gives each annotated type its fakes.

// objects is a set of instances, classes and modules. Unlike a value it has no bound, so it loses none.
type objects struct {
	list []atom
	ids  map[atomID]bool // nil while the list is short
}

func (o *objects) has(id atomID) bool {
	if o.ids != nil {
		return o.ids[id]
	}
	return slices.ContainsFunc(o.list, func(a atom) bool { return a.id == id })
}

func (o *objects) add(a atom) {
	if o.list = append(o.list, a); len(o.list) > 2*maxAtoms {
		for _, each := range o.list[len(o.ids):] {
			put(&o.ids, each.id, true)
		}
	}
}

// arrivals are the fakes that may take the place of one annotated type.
type arrivals struct {
	objects
	// isCrowded is set if there are more than maxFakes. They are then not listed.
	isCrowded bool
	// There may be hundreds, and most lack a given member. So heirs lists, under each of their bases, the fakes whose class is certain.
	heirs  map[*class][]*class
	others []atom
}

const (
	// maxFakes is how many fakes of one type are told apart. With more, a receiver of that type may be of any class.
	maxFakes = 1024
	// maxFollowedFakes is how many of them have the results of their members followed too.
	maxFollowedFakes = 128
)

type typeMember struct {
	annotatedType
	name word
}

// maxNesting is how deep containers are searched for fakes, and how long a chain of their results is followed.
const maxNesting = 3

func (r *resolver) addObjects(to *objects, v value) {
	var buffer [maxAtoms]atom
	for _, a := range r.flatten(buffer[:0], v, maxNesting) {
		if id := r.atomID(a); a.kind != objectKind && !to.has(id) {
			to.add(r.atoms[id])
		}
	}
}

// flatten appends the instances, classes and modules in a value and in its containers, and the instances of a library's classes.
func (r *resolver) flatten(list []atom, v value, depth int) []atom {
	for _, id := range r.atomsOf(v) {
		switch a := r.atoms[id]; {
		case a.kind == instanceKind, a.kind == classKind, a.kind == moduleKind:
			a.flags &^= isSelf
			list = append(list, a)
		case a.kind == objectKind && a.items() == empty && a.flags&exact == 0 && firstPart(r.texts[a.outsideName()]) != "builtins":
			list = append(list, a)
		case depth == 0:
		case a.kind == objectKind, a.kind == additionKind, a.kind == pairKind:
			list = r.flatten(r.flatten(list, a.items(), depth-1), a.keys, depth-1)
		case a.kind == tupleKind:
			list = r.flatten(list, r.tupleItem(a, -1), depth-1)
		}
	}
	return list
}

// having returns the objects that have a member.
func (r *resolver) having(list []atom, name word) (found []atom) {
	if name == r.init || name == r.new {
		return nil
	}
	for _, a := range list {
		if a.kind == moduleKind {
			if m := r.places.items[a.place()].Module(); m != nil && r.units[m.ID].global(name) != facts.Nothing {
				found = append(found, a)
			}
		} else if c := r.classes[a.class()]; c.definer(name) != nil || a.flags&widened != 0 && c.subclassDefines(name) {
			found = append(found, a)
		}
	}
	return found
}

func (r *resolver) fakesKeyOf(genuine annotatedType) key {
	return fakesKey.of(r.atomIdentity(atom{kind: genuine.kind, subject: genuine.subject}))
}

// fakesOf returns the objects that may take the place of an annotated type, or nil if there are none.
func (r *resolver) fakesOf(genuine annotatedType) *arrivals {
	return r.fakes.get(&r.tracker, genuine, func() *arrivals {
		for _, payload := range r.contributed(r.fakesKeyOf(genuine)) {
			p := r.readPayload(payload)
			found := &arrivals{isCrowded: p.flag(), heirs: map[*class][]*class{}}
			for _, fake := range p.atoms() {
				if fake.kind == moduleKind || !r.isOfOneClass(fake) {
					found.others = append(found.others, fake)
					continue
				}
				for _, base := range r.classes[fake.class()].mro {
					found.heirs[base] = append(found.heirs[base], r.classes[fake.class()])
				}
			}
			return found
		}
		return nil
	})
}

func (r *resolver) isOfOneClass(a atom) bool {
	c := r.classes[a.class()]
	return c.becomes == nil && (a.flags&exact != 0 || c.subclasses == nil && !c.isProtocol)
}

// membersOfFakes returns the members of a name that the fakes of an annotated type have, as possible targets.
func (r *resolver) membersOfFakes(genuine atom, name word) refs {
	if genuine.kind != instanceKind && genuine.kind != classKind && genuine.kind != objectKind || name == r.init || name == r.new {
		return 0
	}
	fakes := r.fakesOf(typeOfAtom(genuine))
	if fakes == nil {
		return 0
	}
	return r.fakeRefs.get(&r.tracker, typeMember{typeOfAtom(genuine), name}, func() refs {
		if fakes.isCrowded && !pyname.IsDunder(r.texts[name]) { // special methods escape anyway
			return r.unknownRef(anyMember, name)
		}
		var list refList
		add := func(definers ...*class) {
			for _, c := range definers {
				list.add(r, r.symbolsOnly(r.declaredRefs(c, name)), facts.Possibly)
			}
		}
		for _, definer := range r.definersOf(name) {
			if slices.ContainsFunc(fakes.heirs[definer], func(fake *class) bool {
				var found lookup
				r.lookUpOwn(&found, fake, name)
				return slices.Contains(found.own, definer)
			}) {
				add(definer)
			}
		}
		for _, fake := range r.having(fakes.others, name) {
			if fake.kind == moduleKind {
				list.add(r, r.symbolsOnly(r.attribute(r.one(fake), name).refs), facts.Possibly)
			} else if found := r.lookUp(lookupKey{class: r.classes[fake.class()], name: name, exact: fake.flags&exact != 0}); found.own != nil || fake.flags&widened == 0 {
				add(found.own...)
				add(found.overrides...)
			}
		}
		return list.set(r)
	})
}

// withFakes adds to the refs of a use the members of fakes that it may mean too.
func (r *resolver) withFakes(named refs, u *unit, use facts.Expr) refs {
	switch use.Op {
	case facts.OpAttribute, facts.OpSpecial:
		return r.withMembersOfFakes(named, valueOf(r, u, use.A), u.words[use.B])
	case facts.OpOperator:
		names := r.operatorNames[use.Operator]
		named = r.withMembersOfFakes(named, valueOf(r, u, use.A), names.direct)
		return r.withMembersOfFakes(named, valueOf(r, u, use.B), names.reflected)
	}
	return named
}

// withMembersOfFakes may add a target that named has already. The group keeps the surer of the two.
func (r *resolver) withMembersOfFakes(named refs, receiver value, name word) refs {
	for genuine := range r.each(receiver) {
		if genuine.flags&(exact|isSelf) == 0 {
			named = r.bothRefs(named, r.membersOfFakes(genuine, name))
		}
	}
	return named
}
