package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// supply is where the objects of a route come from: a list, what any call packs, or what is given to the methods of a name.
type supply struct {
	objects  *objects
	isPacked bool
	method   word
}

// findFakes notes where the calls of a module may take objects, and what its methods may be given.
func (r *resolver) findFakes(u *unit) {
	for _, e := range u.code.Exprs {
		if e.Op == facts.OpCall && e.B != uint32(facts.Nothing) {
			r.routeCall(u, e)
		}
	}
	for c := range u.ownClasses {
		for _, name := range c.names {
			for _, d := range c.member(name) {
				if !pyname.IsDunder(r.texts[name]) {
					r.addRoutes(supply{method: name}, r.onlyKind(valueOf(r, d.unit, d.Value), functionKind))
				}
			}
		}
	}
}

// contributeObjects adds the objects in a value to those under a key.
func (r *resolver) contributeObjects(k key, v value) {
	var buffer [maxAtoms]atom
	for _, a := range r.flatten(buffer[:0], v, maxNesting) {
		if a.kind != objectKind {
			r.contributeAtoms(k, r.one(a))
		}
	}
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
			r.contributeObjects(packedKey.only(), valueOf(r, u, e.B))
		}
	}
	if unpacks {
		r.addRoutes(supply{isPacked: true}, callee)
	}
	if !isHidden {
		return
	}
	handTo := func(callables value, list facts.ID) {
		if r.has(callables, func(a atom) bool { return a.kind == functionKind || a.kind == classKind || a.kind == instanceKind }) {
			if given := r.addArguments(new(objects), u, list); given.list != nil {
				r.addRoutes(supply{objects: given}, callables)
			}
			if unpacks {
				r.addRoutes(supply{isPacked: true}, callables)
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
			for _, a := range r.addArguments(new(objects), u, list).list {
				r.contributeAtoms(r.keyOf(givenKey, name), r.one(a))
			}
		}
	}
}

// fillsMapping reports whether a callee may put its keywords in a dict, whose items are not followed.
func (r *resolver) fillsMapping(a atom) bool {
	return a.kind == outsideKind && r.texts[a.outsideName()] == "builtins.dict" || a.kind == methodKind && r.texts[a.methodName()] == "update"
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
		r.contributeAtoms(packedKey.only(), r.one(a))
	}
	for i, param := range params {
		if param.Flags&facts.Variadic != 0 && extra.list != nil {
			r.addRoute(supply{objects: extra}, r.flatten(nil, r.declaredParam(f, i), maxNesting))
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

func (r *resolver) fieldTypes(classes []*class) (declared []atom) {
	for _, c := range classes {
		for _, name := range c.memberNames() {
			if d := c.member(name)[0]; d.isField() {
				declared = r.flatten(declared, valueOf(r, d.unit, d.Annotation), maxNesting)
			}
		}
	}
	return declared
}

// addRoutes notes that objects may fill any parameter or field that calling a value fills.
func (r *resolver) addRoutes(from supply, callee value) {
	for a := range r.each(callee) {
		if a.kind == genericKind {
			a = r.atoms[a.origin()]
		}
		if a.kind != functionKind && a.kind != classKind && a.kind != instanceKind {
			continue
		}
		a.flags &^= partial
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

// addRoute notes that some objects may fill the parameters of one signature, which allows the declared ones.
func (r *resolver) addRoute(from supply, declared []atom) {
	if !slices.ContainsFunc(declared, mayBeFaked) {
		return
	}
	p := r.newPayload()
	p.atoms(declared)
	p.flag(from.isPacked)
	if p.word(from.method); from.objects != nil {
		p.atoms(from.objects.list)
	}
	r.contribute(fakeRoutesKey.only(), p.String())
}

func mayBeFaked(declared atom) bool { return declared.kind != moduleKind && declared.flags&exact == 0 }
