package infer

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// addDangling records a use that provably leads nowhere, or a call that does not fit its signature.
func (r *resolver) addDangling(site Site, found index.Dangling) {
	found.Owner, found.InBody, found.Line, found.Column = int(site.Owner), site.InBody, int(site.Line), int(site.Column)
	info := &r.graph.Modules[site.Module]
	info.Danglings = append(info.Danglings, found)
}

// implicitNames are the names that Python defines by itself in modules, classes and methods.
var implicitNames = []string{
	"__file__", "__name__", "__doc__", "__path__", "__package__", "__spec__", "__loader__", "__dict__", "__builtins__", "__cached__",
	"__annotations__", "__class__", "__module__", "__qualname__",
}

// checkName records a use as dangling if its name is undefined, or is so unless some supplier provides it.
// It is called for uses whose value is wholly unknown.
func (r *resolver) checkName(u *unit, id facts.ID, site Site) {
	var found index.Dangling
	isMissing := false
	switch e := u.code.Exprs[id]; {
	case site.Role == facts.Writes || site.Role == facts.Defines || site.Role == facts.Mocks || u.IsStub():
	case e.Op == facts.OpAttribute:
		found = index.Dangling{Kind: index.MissingAttribute, Name: u.code.Words[e.B]}
		found.Holder, isMissing = r.lacks(valueOf(r, u, e.A), u.words[e.B])
		if found.IsSetElsewhere, found.MayBeSet = r.storesTo(u.words[e.B]) != nil, isMissing && r.storesBlindly(); !isMissing {
			r.noteSupplier(&found, valueOf(r, u, e.A))
		}
		// The attributes that a library's class sets on its instances are not known.
		found.Unsure = isMissing && r.has(valueOf(r, u, e.A), func(a atom) bool {
			return a.kind == instanceKind && slices.ContainsFunc(r.classes[a.class()].outside, func(base string) bool { return firstPart(base) != "builtins" || base == "builtins.tuple" })
		})
	case e.Op == facts.OpGlobal || e.Op == facts.OpOuter:
		found = index.Dangling{Kind: index.MissingName, Name: u.code.Words[e.A], Holder: u.codeID()}
		if !stdlib.IsBuiltin(found.Name) {
			isMissing, found.Supplier = r.isUnbound(u, u.words[e.A], site.Role == facts.Exported)
		}
	case e.Op == facts.OpImport && site.Role == facts.Imports:
		if source, submodule := u.Imported(int(e.A)); source.Module() != nil && !submodule.Exists() {
			found = index.Dangling{Kind: index.MissingImport, Name: u.Facts.Imports[e.A].Name}
			if found.Holder, isMissing = r.lacks(r.moduleValue(source.Place), r.intern(found.Name)); !isMissing {
				r.noteSupplier(&found, r.moduleValue(source.Place))
			}
		}
	}
	if (isMissing || found.Supplier != "") && !slices.Contains(implicitNames, found.Name) {
		r.addDangling(site, found)
	}
}

// lacks reports whether every module, class or instance that a receiver may be
// provably lacks an attribute. holder is one of them, for the message.
func (r *resolver) lacks(receiver value, name word) (holder index.SymbolID, proven bool) {
	if r.isOpen(receiver) || !r.traits[receiver].hasProjectAtom {
		return holder, false
	}
	for a := range r.each(receiver) {
		switch {
		case a.isTypeless():
			continue
		case a.kind == moduleKind && r.places.items[a.place()].Module() != nil:
			u := r.units[r.places.items[a.place()].Module().ID]
			holder, proven = u.codeID(), r.moduleLacks(u, name, true)
		case a.kind == instanceKind || a.kind == classKind:
			c := r.classes[a.class()]
			holder, proven = r.idAt(c.unit, c.Symbol), r.classLacks(lookupKey{class: c, name: name, exact: a.flags&exact != 0})
		case a.kind == superKind:
			c, self := r.classes[a.class()], r.atoms[a.receiver()]
			holder, proven = r.idAt(c.unit, c.Symbol), r.classLacks(lookupKey{r.classes[self.class()], c, name, self.flags&exact != 0})
		default:
			proven = false
		}
		if !proven {
			break
		}
	}
	return holder, proven
}

func (r *resolver) classLacks(key lookupKey) bool {
	c := r.resolveBases(key.class)
	if key.after == nil && c.definer(key.name) != nil || c.unknownBase || c.isSetByName || c.metaclass != empty || c.isEnum && r.texts[key.name][0] == '_' {
		return false
	}
	found := r.lookUp(key)
	return found.own == nil && found.overrides == nil && found.possible == nil && !found.outside && !r.delegates(key) &&
		!slices.ContainsFunc(c.mro, func(base *class) bool { return base.Decorator != 0 || base.unit.hasProblem() }) &&
		r.storedOn(c, key.name) == empty
}

// noteSupplier records what may supply a name that is missing from a receiver, if that is one module.
func (r *resolver) noteSupplier(found *index.Dangling, receiver value) {
	var only *unit
	for a := range r.each(receiver) {
		if only != nil || a.kind != moduleKind || r.places.items[a.place()].Module() == nil {
			return
		}
		only = r.units[r.places.items[a.place()].Module().ID]
	}
	if only != nil && !r.isOpen(receiver) {
		found.Holder = only.codeID()
		_, found.Supplier = r.isUnbound(only, r.intern(found.Name), true)
	}
}

// storesBlindly reports whether some code assigns an attribute where neither its name nor the receiver is known.
func (r *resolver) storesBlindly() bool {
	stores := r.storesTo(0)
	return len(stores) > maxStores ||
		slices.ContainsFunc(stores, func(s store) bool { return r.isOpen(r.orOpen(valueOf(r, s.unit, s.receiver))) })
}

// moduleLacks reports whether a module surely has no such name. From outside, its submodules count as names.
func (r *resolver) moduleLacks(u *unit, name word, fromOutside bool) bool {
	isUnbound, supplier := r.isUnbound(u, name, fromOutside)
	return isUnbound && supplier == ""
}

// isUnbound reports whether no statement gives a module a name and, if so, what else may.
func (r *resolver) isUnbound(u *unit, name word, fromOutside bool) (_ bool, supplier string) {
	if r.texts[name] == "" { // as for "python -m shop", which names no function
		return true, ""
	}
	r.readFiles(r.texts[name])
	if _, isBound := r.boundInModule(u, name); isBound || u.hasProblem() || r.storedOnModule(u, name) != empty ||
		fromOutside && r.program.Submodule(u.Place(), r.texts[name]).Exists() {
		return false, ""
	}
	if _, hasGetattr := u.binding(r.getattr); hasGetattr && fromOutside {
		return true, "__getattr__"
	}
	return true, r.supplierOf(u, map[*unit]bool{})
}

// supplierOf returns what may give a module names that none of its statements binds, or "".
func (r *resolver) supplierOf(u *unit, seen map[*unit]bool) string {
	if seen[u] {
		return ""
	}
	seen[u] = true
	switch {
	case u.hasProblem():
		return "code that does not parse"
	case u.Facts.ReplacesItself:
		return "sys.modules"
	case u.usesBuiltin("exec"):
		return "exec"
	case u.mentions("global_enum"):
		return "global_enum"
	case slices.ContainsFunc(u.code.Stores, func(s facts.Store) bool {
		return s.Word == 0 && r.has(valueOf(r, u, s.Receiver), func(a atom) bool { return a.kind == moduleKind || a.kind == anyModuleKind })
	}):
		return "an assignment by a computed name"
	}
	for _, i := range u.starImports() {
		source, _ := u.Imported(i)
		m := source.Module()
		if m != nil {
			r.read(starImportsKey.of(r.units[m.ID].identity))
		}
		if m == nil || m.ExportsOpen || m.Exports == nil && r.supplierOf(r.units[m.ID], seen) != "" {
			return "a star import"
		}
	}
	if u.usesBuiltin("globals") {
		return index.ByGlobals
	}
	return ""
}

// usesBuiltin reports whether a module reads a name as a variable, and not as an attribute or in an import.
func (u *unit) usesBuiltin(name string) bool {
	at := slices.Index(u.code.Words, name)
	return at >= 0 && slices.ContainsFunc(u.code.Exprs, func(e facts.Expr) bool { return (e.Op == facts.OpGlobal || e.Op == facts.OpOuter) && int(e.A) == at })
}
