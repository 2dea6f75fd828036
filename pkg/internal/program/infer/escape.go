package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// escapeKey names a group of symbols that escape together.
type escapeKey struct {
	kind escapeKind
	id   uint32
	role facts.Role
	// isOwnLibrary is set if the class goes to a library whose use of its members is known from its bases.
	isOwnLibrary bool
}

type escapeKind uint8

// The comment on each kind starts with what escapeKey.id holds.
const (
	ofClass      escapeKind = iota // class: its own members
	ofSubclasses                   // class: those of its subclasses and their mixins
	ofMade                         // metaclass: those of its instances
	ofModule                       // place: its globals
	ofName                         // refs: what a name in text may mean
	ofString                       // word: the members of the libraries' subclasses that have this name
)

// emitEscape emits the sites of a use whose role lets symbols escape. Their targets are all labelled facts.Escaping,
// and the role says why. Dead code and test selection follow them like any other use.
func (e *emitter) emitEscape(u *unit, id facts.ID, site Site) {
	switch expr := u.code.Exprs[id]; site.Role {
	case facts.HandsOver:
		e.emitHandOver(u, expr, site)
	case facts.Combines:
		e.emitMixins(u.classes[expr.A], site)
	case facts.RunsText, facts.Formats:
		e.emitNamedInText(u, id, site)
	default:
		e.emitMembers(valueOf(e.resolver, u, id), site)
	}
}

// emitOnce emits a site in a group, unless the same line has it already. It asks for the targets only the first time.
func (e *emitter) emitOnce(key escapeKey, site Site, targets func() refs) {
	known := e.escapes.get(&e.tracker, key, func() *escapeGroup { return &escapeGroup{number: e.group(0, targets())} })
	if known.last.Line != site.Line || known.last.Module != site.Module || known.last.Owner != site.Owner {
		known.last = site
		e.emit(known.number, site)
	}
}

type escapeGroup struct {
	number int
	last   Site
}

func (r *resolver) mayHoldObject(v value) bool {
	return r.traits[v].hasProjectAtom || !v.isUnknown() && r.has(v, func(a atom) bool { return a.kind == tupleKind })
}

// held returns the atoms of a value, and those that its containers hold. A function holds what it returns, since it may be a factory.
// With withProducts, so does an object with what its methods make.
func (r *resolver) held(v value, withProducts bool) []atomID {
	const maxHeld = 256
	all := slices.Clone(r.atomsOf(v))
	add := func(v value) {
		for _, id := range r.atomsOf(v) {
			if len(all) < maxHeld && !slices.Contains(all, id) {
				all = append(all, id)
			}
		}
	}
	for i := 0; i < len(all); i++ {
		switch a := r.atoms[all[i]]; a.kind {
		case objectKind, additionKind, pairKind:
			add(a.items())
			add(a.keys)
		case tupleKind:
			for item := range r.units[a.unit()].code.Items(a.itemList()) {
				add(valueOf(r, r.units[a.unit()], item))
			}
		case functionKind:
			add(r.returned(r.functions[a.function()]))
		case instanceKind, classKind:
			if withProducts {
				add(r.products(r.classes[a.class()]))
			}
		}
	}
	return all
}

// products returns the objects that the methods of a class make and return.
func (r *resolver) products(c *class) value {
	return r.rememberFor(productsMade, uint32(c.id), func() (found meaning) {
		for _, base := range c.mro {
			for _, name := range base.memberNames() {
				if d := base.member(name)[0]; d.unit.code.Exprs[d.Value].Op == facts.OpFunction {
					budget := maxAtoms
					found.value = r.union(found.value, r.plainlyReturned(d.unit, d.unit.functions[d.unit.code.Exprs[d.Value].A].returns(), &budget))
				}
			}
		}
		return found
	}).value
}

// emitMembers lets the members escape of the objects, classes and modules that a value is or holds.
func (e *emitter) emitMembers(v value, site Site) { e.emitMembersFor("", v, site) }

// emitMembersFor is emitMembers for a value that goes to a library's function, given by its dotted name.
func (e *emitter) emitMembersFor(function string, v value, site Site) {
	for _, id := range e.held(v, site.Role == facts.Substitutes) {
		switch a := e.atoms[id]; {
		case a.kind == moduleKind:
			e.emitGlobals(a, site)
		case a.kind == instanceKind && site.Role == facts.Walks: // only a metaclass's instance has methods in its own namespace
			e.emitOnce(escapeKey{kind: ofMade, id: uint32(a.class()), role: site.Role}, site, func() refs { return e.membersOf(e.classes[a.class()].madeClasses(), site.Role, false) })
		case a.kind == instanceKind || a.kind == classKind:
			e.emitClass(a, site, site.Role == facts.NamesClass || e.isOwnLibrary(e.classes[a.class()], function))
		}
	}
}

// emitClass emits a site for each base, so that a base's members are stored once however many of its subclasses escape.
func (e *emitter) emitClass(a atom, site Site, isOwnLibrary bool) {
	c := e.classes[a.class()]
	for i, base := range c.mro {
		e.emitOnce(escapeKey{ofClass, uint32(base.id), site.Role, isOwnLibrary}, site, func() refs { return e.membersOf(c.mro[i:i+1], site.Role, isOwnLibrary) })
	}
	if a.flags&exact == 0 {
		e.emitOnce(escapeKey{ofSubclasses, uint32(c.id), site.Role, isOwnLibrary}, site, func() refs {
			return e.membersOf(slices.Concat(c.allSubclasses(), c.mixinsInOrder()), site.Role, isOwnLibrary)
		})
	}
}

// emitGlobals lets a module's names escape. Code that is run there can also reach the members of the classes among them.
func (e *emitter) emitGlobals(module atom, site Site) {
	names := e.globalNames(e.places.items[module.place()].Module())
	e.emitOnce(escapeKey{kind: ofModule, id: uint32(module.place()), role: site.Role}, site, func() refs {
		var list refList
		for _, name := range names {
			if mayEscape(name, site.Role) {
				list.add(e.resolver, e.symbolsOnly(e.attribute(e.one(module), e.intern(name)).refs), facts.Escaping)
			}
		}
		return list.set(e.resolver)
	})
	if site.Role != facts.RunsAnyText {
		return
	}
	for _, name := range names {
		for a := range e.each(e.onlyKind(e.attribute(e.one(module), e.intern(name)).value, classKind)) {
			e.emitClass(a, site, false)
		}
	}
}

// mayEscape reports whether a member escapes in a role. A library keeps to public names, and special methods escape anyway.
func mayEscape(name string, role facts.Role) bool {
	return !strings.HasPrefix(name, "_") || role != facts.HandsOver && role != facts.NamesClass && !pyname.IsDunder(name)
}

// membersOf returns the members of some classes that escape in a role. It leaves out those whose own definitions say how they escape.
func (r *resolver) membersOf(classes []*class, role facts.Role, isOwnLibrary bool) refs {
	var list refList
	for _, c := range classes {
		isReached := !c.unknownBase && (!c.meetsThirdParty || !isOwnLibrary && r.hasReadBases(c))
		for _, name := range c.memberNames() {
			if role == facts.Walks {
				isReached = hasClassLevel([]*class{c}, name)
			}
			if isReached && mayEscape(r.texts[name], role) {
				list.add(r, r.symbolsOnly(r.declaredRefs(c, name)), facts.Escaping)
			}
		}
	}
	return list.set(r)
}

// emitMixins lets the members of a class's bases escape if it has another base that is unknown, and may call them.
func (e *emitter) emitMixins(c *class, site Site) {
	if !c.unknownBase {
		return
	}
	for _, base := range c.bases {
		e.emitMembers(e.one(classAtom(base.id, exact)), site)
	}
}

// emitNamedInText lets the symbols escape that a name in a format string, or in text that is run, may mean.
func (e *emitter) emitNamedInText(u *unit, id facts.ID, site Site) {
	var named refs
	if expr := u.code.Exprs[id]; expr.Op == facts.OpPattern {
		named = e.matchingAttributes(open, pattern{u.code.Words[expr.A], u.code.Words[expr.B]})
	} else {
		named = e.evaluate(u, id).refs
	}
	e.emitOnce(escapeKey{kind: ofName, id: uint32(named), role: site.Role}, site, func() refs {
		var symbols []Symbol
		for target := range e.eachRef(named) {
			if p, isPseudo := e.pseudoOf(target); !isPseudo {
				symbols = append(symbols, target)
			} else if p.kind == anyMember {
				symbols = append(symbols, e.symbolsNamed(word(p.id))...)
			}
		}
		var list refList
		for _, symbol := range symbols {
			// A format string calls nothing, so of the functions it runs only properties.
			_, defined := e.definition(symbol)
			if site.Role == facts.RunsText || e.isProperty(symbol) || defined.Type == facts.Variable && strings.Contains(defined.QualifiedName, ".") {
				list = append(list, packRef(symbol, facts.Escaping))
			}
		}
		return list.set(e.resolver)
	})
}

// emitNamedClass handles the last part of a dotted string. Whatever imports a class by such a name may use its public members:
//
//	MIDDLEWARE = ["shop.middleware.Timing"]
func (e *emitter) emitNamedClass(u *unit, position int, site Site) {
	id := u.code.Uses[position].Expr
	if position+1 < len(u.code.Uses) {
		if next := u.code.Exprs[u.code.Uses[position+1].Expr]; next.Op == facts.OpPath && facts.ID(next.A) == id {
			return
		}
	}
	if site.Role = facts.NamesClass; e.isProjectsOption(u, site) {
		return
	}
	for a := range e.each(valueOf(e.resolver, u, id)) {
		// In a test's body, the name of one of the project's own classes is nearly always an expected value.
		if a.kind == classKind && (!site.InBody || u.Entity != "test" || e.classes[a.class()].unit.Entity == "test") {
			e.emitMembers(e.one(a), site)
		}
	}
}

// splitProperties divides a set into its properties and the rest.
func (r *resolver) splitProperties(set refs) (properties, rest refs) {
	var lists [2]refList
	for target, how := range r.eachRef(set) {
		if target < r.symbolCount() && r.isProperty(target) {
			lists[0] = append(lists[0], packRef(target, how))
		} else {
			lists[1] = append(lists[1], packRef(target, how))
		}
	}
	if lists[0] == nil {
		return 0, set
	}
	return lists[0].set(r), lists[1].set(r)
}
