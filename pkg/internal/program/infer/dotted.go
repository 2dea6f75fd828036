package infer

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// step looks up the next part of a dotted name in a string or in documentation.
// If a package has both a submodule and a function of that name, it returns both.
func (r *resolver) step(owner value, name word) (found meaning) {
	for a := range r.each(owner) {
		if a.kind != moduleKind && a.kind != classKind {
			continue
		}
		if found = r.both(found, r.attribute(r.one(a), name)); a.kind == moduleKind {
			if submodule := r.child(r.places.items[a.place()], r.texts[name]); submodule.Exists() {
				found = r.both(found, r.placeMeaning(submodule))
			}
		}
	}
	return found
}

// dottedPath is the result of following a dotted name in a string or in documentation.
type dottedPath struct {
	steps []meaning // one for each part that was followed
	// holder lacks the next part, if isBroken is set.
	holder   index.SymbolID
	isBroken bool
}

func (t *dottedPath) end() meaning { return t.steps[len(t.steps)-1] }

// follow walks the parts of a name that come after the first, whose meaning is given.
func (r *resolver) follow(first meaning, rest []string) dottedPath {
	t := dottedPath{steps: []meaning{first}}
	for _, part := range rest {
		owner, name := t.end().value, r.intern(part)
		// If a function has the name of its module, the next part is looked up in the module.
		if modules := r.onlyKind(owner, moduleKind); modules != empty {
			owner = modules
		}
		if t.holder, t.isBroken = r.lacks(owner, name); t.isBroken {
			break
		}
		next := r.step(owner, name)
		if next.value == empty && next.refs == 0 {
			next = r.attribute(owner, name)
		}
		t.steps = append(t.steps, next)
	}
	return t
}

// path evaluates facts.OpPath, one part of a dotted name in a string. Unlike an attribute, it has no possible targets.
func (r *resolver) path(u *unit, before facts.ID, name word) (found meaning) {
	if before == facts.Nothing {
		if text := r.texts[name]; text != "" && r.mayOffer(text) {
			if place := r.locate(u, text).Place; place.Exists() {
				return r.placeMeaning(place)
			}
			if text == u.Name { // an import of that name would mean another module, but a string may mean this one
				return r.placeMeaning(u.Place())
			}
		}
		return found
	}
	found = r.step(valueOf(r, u, before), name)
	named := r.relabeled(r.symbolsOnly(found.refs), facts.ByString)
	if module := r.moduleIn(found.refs); module >= 0 {
		named = r.bothRefs(named, r.pseudoRef(moduleItself, uint32(module)))
	}
	found.refs = named
	return found
}
