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

// fakes holds the objects that may reach an annotation unseen.
type fakes struct {
	// packed holds what any call puts in *args or **kwargs. It may come out wherever those are spread.
	packed   *objects
	byMethod map[word]*objects // what is given to a method of an unknown receiver
	routes   map[annotatedType][]route
	types    []atom // the keys of routes, in a fixed order
	seen     map[routeKey]bool
	// found holds what the routes of each type bring, as far as they have been looked at.
	found   map[annotatedType]*arrivals
	members map[typeMember]refs // the cache of membersOfFakes
}

// objects is a set of instances, classes and modules. Unlike a value it has no bound, so it loses none.
type objects struct {
	list   []atom
	has    map[atomID]bool
	byName map[word][]atom // the cache of having
}

// route says that some objects may fill the parameters of one signature.
type route struct {
	from *objects
	// declared holds all that the signature allows. An object among those is taken to go where it belongs.
	declared []atom
}

// arrivals are the fakes that may take the place of one annotated type.
type arrivals struct {
	objects
	routesSeen int
}

const (
	// maxFakes is how many fakes of one type are told apart. With more, a receiver of that type may be of any class.
	maxFakes = 1024
	// maxFollowedFakes is how many of them have the results of their members followed too.
	maxFollowedFakes = 128
)

func (a *arrivals) isCrowded() bool { return len(a.list) > maxFakes }

type routeKey struct {
	from   *objects
	callee atomID
}

type typeMember struct {
	annotatedType
	name word
}

// maxNesting is how deep containers are searched for fakes, and how long a chain of their results is followed.
const maxNesting = 3

// findFakes looks at every call once values are final.
func (r *resolver) findFakes() {
	r.fakes = fakes{packed: new(objects), byMethod: map[word]*objects{}, routes: map[annotatedType][]route{}, seen: map[routeKey]bool{}}
	r.fakes.found, r.fakes.members = map[annotatedType]*arrivals{}, map[typeMember]refs{}
	for _, u := range r.units {
		for _, e := range u.code.Exprs {
			if e.Op == facts.OpCall && e.B != uint32(facts.Nothing) {
				r.routeCall(u, e)
			}
		}
	}
	r.routeResults()
}

// routeCall notes where the arguments of a call may go that addHints does not follow.
func (r *resolver) routeCall(u *unit, call facts.Expr) {
	callee, list := valueOf(r, u, call.A), facts.ID(call.B)
	isHidden := r.isOpen(callee) || r.has(callee, func(a atom) bool { return a.kind == outsideKind || a.kind == methodKind || a.flags&partial != 0 })
	r.eachCallee(callee, func(f *function, skipped int) { isHidden = r.pack(f, skipped, arguments{u, list}) || isHidden })
	unpacks := false
	for argument := range u.code.Items(list) {
		e := u.code.Exprs[argument]
		unpacks = unpacks || e.Op == facts.OpKeyword && e.A == 0 || u.comesFromVariadic(argument, 2*maxNesting)
		if e.Op == facts.OpKeyword && r.has(callee, r.fillsMapping) {
			r.addObjects(r.fakes.packed, valueOf(r, u, e.B))
		}
	}
	if unpacks {
		r.addRoutes(r.fakes.packed, callee)
	}
	if !isHidden {
		return
	}
	handTo := func(callables value, list facts.ID) {
		if r.has(callables, func(a atom) bool { return a.kind == functionKind || a.kind == classKind || a.kind == instanceKind }) {
			if given := r.addArguments(new(objects), u, list); given.list != nil {
				r.addRoutes(given, callables)
			}
			if unpacks {
				r.addRoutes(r.fakes.packed, callables)
			}
		}
	}
	handTo(r.mapAtoms(callee, func(a atom) value {
		if a.flags&partial == 0 {
			return empty
		}
		return r.one(a)
	}), list)
	// A callable among the arguments may be called with those after it, or with any if it is given by keyword.
	for rest := list; rest != facts.Nothing; {
		argument := facts.ID(u.code.Exprs[rest].A)
		rest = facts.ID(u.code.Exprs[rest].B)
		if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
			handTo(valueOf(r, u, e.B), list)
		} else if rest != facts.Nothing {
			handTo(valueOf(r, u, argument), rest)
		}
	}
	if method := u.code.Exprs[call.A]; method.Op == facts.OpAttribute && r.isOpen(callee) {
		receiver := valueOf(r, u, method.A)
		handTo(r.onlyKind(receiver, classKind), list) // a library's base may build the class, as _make does
		if name := u.words[method.B]; r.isOpen(r.orOpen(receiver)) && !pyname.IsDunder(r.texts[name]) {
			r.addArguments(r.givenToMethods(name), u, list)
		}
	}
}

// fillsMapping reports whether a callee may put its keywords in a dict, whose items are not followed.
func (r *resolver) fillsMapping(a atom) bool {
	return a.kind == outsideKind && r.texts[a.outsideName()] == "builtins.dict" || a.kind == methodKind && r.texts[a.methodName()] == "update"
}

// givenToMethods returns the set of objects that may reach every method of a name.
func (r *resolver) givenToMethods(name word) *objects {
	if r.fakes.byMethod[name] == nil {
		r.fakes.byMethod[name] = new(objects)
		for _, c := range r.byWord[name].definers {
			for _, d := range c.member(name) {
				r.addRoutes(r.fakes.byMethod[name], r.onlyKind(valueOf(r, d.unit, d.Value), functionKind))
			}
		}
	}
	return r.fakes.byMethod[name]
}

// pack notes the arguments that end up in f's *args or **kwargs, and reports whether it has either.
func (r *resolver) pack(f *function, skipped int, given arguments) bool {
	params, u := f.params(), given.unit
	first := slices.IndexFunc(params, func(p facts.Param) bool { return p.Flags&facts.Variadic != 0 })
	if first < 0 {
		return false
	}
	extra, position := new(objects), skipped
	for argument := range u.code.Items(given.list) {
		if e := u.code.Exprs[argument]; e.Op != facts.OpKeyword {
			if position++; position > first {
				r.addObjects(extra, valueOf(r, u, argument))
			}
		} else if e.A == 0 {
			r.addObjects(extra, valueOf(r, u, e.B))
			position = first
		} else if !slices.ContainsFunc(params, func(p facts.Param) bool {
			return f.unit.words[p.Word] == u.words[e.A] && p.Flags&(facts.Variadic|facts.PositionalOnly) == 0
		}) {
			r.addObjects(extra, valueOf(r, u, e.B))
		}
	}
	for _, a := range extra.list {
		r.addObjects(r.fakes.packed, r.one(a))
	}
	for i, param := range params {
		if param.Flags&facts.Variadic != 0 && extra.list != nil {
			r.addRoute(extra, r.flatten(nil, r.declaredParam(f, i), maxNesting))
		}
	}
	return true
}

// comesFromVariadic reports whether an expression is taken out of *args or **kwargs, as kwargs.pop("client") is.
func (u *unit) comesFromVariadic(id facts.ID, depth int) bool {
	if depth == 0 {
		return false
	}
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpParam:
		return u.code.Params[e.B].Flags&facts.Variadic != 0
	case facts.OpSubscript, facts.OpSlice, facts.OpIterate, facts.OpUnpack, facts.OpCall, facts.OpAttribute, facts.OpForward:
		return u.comesFromVariadic(facts.ID(e.A), depth-1)
	case facts.OpKeyword, facts.OpVariable:
		return u.comesFromVariadic(facts.ID(e.B), depth-1)
	case facts.OpPhi, facts.OpEither:
		return u.comesFromVariadic(facts.ID(e.A), depth-1) || u.comesFromVariadic(facts.ID(e.B), depth-1)
	}
	return false
}

func (r *resolver) addArguments(to *objects, u *unit, list facts.ID) *objects {
	for argument := range u.code.Items(list) {
		if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
			argument = facts.ID(e.B)
		}
		r.addObjects(to, valueOf(r, u, argument))
	}
	return to
}

func (r *resolver) addObjects(to *objects, v value) {
	var buffer [maxAtoms]atom
	for _, a := range r.flatten(buffer[:0], v, maxNesting) {
		if id := r.atomID(a); a.kind != objectKind && !to.has[id] {
			if to.has == nil {
				to.has = map[atomID]bool{}
			}
			to.has[id], to.list, to.byName = true, append(to.list, a), nil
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

// addRoutes notes that objects may fill any parameter or field that calling a value fills.
func (r *resolver) addRoutes(from *objects, callee value) {
	for a := range r.each(callee) {
		if a.kind == genericKind {
			a = r.atoms[a.origin()]
		}
		if a.kind != functionKind && a.kind != classKind && a.kind != instanceKind {
			continue
		}
		a.flags &^= partial
		key := routeKey{from, r.atomID(a)}
		if r.fakes.seen[key] {
			continue
		}
		r.fakes.seen[key] = true
		r.eachCallee(r.one(a), func(f *function, skipped int) {
			var declared []atom
			for i := skipped; i < len(f.params()); i++ {
				declared = r.flatten(declared, r.declaredParam(f, i), maxNesting)
			}
			r.addRoute(from, declared)
		})
		if a.kind == classKind && r.classes[a.class()].hasFields {
			r.addRoute(from, r.fieldTypes(r.classes[a.class()].suppliers(a.flags&exact != 0)))
		}
	}
}

func (r *resolver) fieldTypes(classes []*class) (declared []atom) {
	for _, c := range classes {
		for _, name := range c.names {
			if d := c.member(name)[0]; d.isField() {
				declared = r.flatten(declared, valueOf(r, d.unit, d.Annotation), maxNesting)
			}
		}
	}
	return declared
}

func (r *resolver) addRoute(from *objects, declared []atom) {
	for _, a := range declared {
		if a.kind == moduleKind || a.flags&exact != 0 {
			continue
		}
		key := typeOfAtom(a)
		routes := r.fakes.routes[key]
		if routes == nil {
			r.fakes.types = append(r.fakes.types, a)
		}
		if routes == nil || routes[len(routes)-1].from != from || !slices.Equal(routes[len(routes)-1].declared, declared) {
			r.fakes.routes[key] = append(routes, route{from, declared})
		}
	}
}

// routeResults lets what a fake's member holds or returns take the place of what the real one's does, as in client.session().close().
func (r *resolver) routeResults() {
	results := func(a atom, name word) value {
		member := r.attribute(r.one(a), name).value
		return r.union(member, r.callResult(r.onlyKind(member, functionKind), arguments{}))
	}
	type memberOfFake struct {
		typeMember
		fake atomID
	}
	done := map[memberOfFake]bool{}
	for range maxNesting {
		before := len(done)
		for _, genuine := range r.fakes.types {
			fakes := r.fakesOf(genuine)
			if genuine.kind == objectKind || fakes.list == nil || len(fakes.list) > maxFollowedFakes {
				continue
			}
			for _, base := range r.classes[genuine.class()].mro {
				for _, name := range base.names {
					made := new(objects)
					for _, fake := range r.having(&fakes.objects, name) {
						if key := (memberOfFake{typeMember{typeOfAtom(genuine), name}, r.atomID(fake)}); !done[key] {
							done[key] = true
							r.addObjects(made, results(fake, name))
						}
					}
					if made.list != nil {
						r.addRoute(made, r.flatten(nil, results(genuine, name), maxNesting))
					}
				}
			}
		}
		if len(done) == before {
			return
		}
	}
}

// having returns the objects that have a member.
func (r *resolver) having(set *objects, name word) []atom {
	found, known := set.byName[name]
	if known || name == r.init || name == r.new {
		return found
	}
	for _, a := range set.list {
		if a.kind == moduleKind {
			if m := r.places.items[a.place()].Module(); m != nil && r.units[m.ID].globals[name] != facts.Nothing {
				found = append(found, a)
			}
		} else if c := r.classes[a.class()]; firstDefiner(c.mro, name) != nil || a.flags&widened != 0 && firstDefiner(c.subclasses, name) != nil {
			found = append(found, a)
		}
	}
	if len(set.list) > maxAtoms {
		if set.byName == nil {
			set.byName = map[word][]atom{}
		}
		set.byName[name] = found
	}
	return found
}

// fakesOf returns the objects that may take the place of an annotated type.
func (r *resolver) fakesOf(genuine atom) *arrivals {
	key := typeOfAtom(genuine)
	if r.fakes.found[key] == nil {
		r.fakes.found[key] = new(arrivals)
	}
	found, routes := r.fakes.found[key], r.fakes.routes[key]
	for ; found.routesSeen < len(routes) && !found.isCrowded(); found.routesSeen++ {
		for _, a := range routes[found.routesSeen].from.list {
			if !found.has[r.atomID(a)] && r.isFake(a, genuine, routes[found.routesSeen].declared) {
				r.addObjects(&found.objects, r.one(a))
			}
		}
	}
	return found
}

// membersOfFakes returns the members of a name that the fakes of an annotated type have, as possible targets.
func (r *resolver) membersOfFakes(genuine atom, name word) refs {
	key := typeMember{typeOfAtom(genuine), name}
	if r.fakes.routes[key.annotatedType] == nil || name == r.init || name == r.new {
		return 0
	}
	members, known := r.fakes.members[key]
	if known {
		return members
	}
	if fakes := r.fakesOf(genuine); !fakes.isCrowded() {
		var list refList
		for _, fake := range r.having(&fakes.objects, name) {
			list.add(r, r.symbolsOnly(r.attribute(r.one(fake), name).refs), facts.Possibly)
		}
		members = list.set(r)
	} else if !pyname.IsDunder(r.texts[name]) { // special methods escape anyway
		members = r.unknownRef(anyMember, name)
	}
	r.fakes.members[key] = members
	return members
}

// isFake reports whether an object can serve as genuine, though no annotation of a signature covers it. See undeclared.
func (r *resolver) isFake(a, genuine atom, declared []atom) bool {
	if a.kind == moduleKind {
		return true
	}
	c := r.classes[a.class()]
	if (a.kind == classKind) != (genuine.kind == classKind) || a.flags&(exact|widened) == 0 && (c.subclasses != nil || c.isProtocol) {
		return false
	}
	return !slices.ContainsFunc(declared, func(d atom) bool { return d.kind == a.kind && c.derivesFrom(r.classes[d.class()]) })
}

// withFakes adds to the refs of a use the members of fakes that it may mean too.
func (r *resolver) withFakes(named refs, u *unit, use facts.Expr) refs {
	if len(r.fakes.routes) == 0 {
		return named
	}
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
