package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// findActionUses finds the strings that name a viewset's methods:
//
//	if self.action in ("top", "latest"): ...
//	return SERIALIZERS[self.action]  # any string of this module may be an action
func (e *emitter) findActionUses(u *unit) {
	actions := func(name word) refs { return e.contributedRefs(e.keyOf(actionKey, name)) }
	// These say where any string may be compared with the action: in some functions, or in all of the module.
	inFunction, inModule := map[int32]bool{}, false
	for use := range u.usesNamed(frameworks.CurrentAction) {
		read := u.code.Exprs[use.Expr]
		if read.Op != facts.OpAttribute || use.Role() != facts.Reads && use.Role() != facts.Passes && use.Role() != facts.Inspects {
			continue
		}
		view := e.orOpen(valueOf(e.resolver, u, read.A))
		if !e.isOpen(view) && !e.has(view, e.mayBeViewset) {
			continue
		}
		compared := comparedStrings(use)
		for _, position := range compared {
			name := u.words[u.code.Uses[position].Word]
			if own := e.symbolsOnly(e.attribute(view, name).refs); actions(name) != 0 && own != 0 {
				u.spell(uint32(position), e.relabeled(own, facts.ByString))
			} else if actions(name) != 0 {
				u.spell(uint32(position), actions(name))
			}
		}
		inFunction[use.site.Owner], inModule = true, inModule || compared == nil
	}
	for position, use := range u.code.Uses {
		if len(inFunction) == 0 || use.Role() != facts.NamesInString || u.code.Exprs[use.Expr].Op == facts.OpPath || u.spelled[uint32(position)].refs != 0 || u.actionOptions[position] {
			continue
		}
		if named := actions(u.words[use.Word]); named != 0 && (inModule || inFunction[u.siteOfUse(position).Owner]) {
			u.spell(uint32(position), named)
		}
	}
}

// findActions lists, as possible targets by name, the methods that a viewset may serve. It also notes the strings
// that are arguments of @action, and makes writes of the keywords that it passes on.
func (e *emitter) findActions(u *unit) {
	if !e.importsAny(frameworks.RestPackage) {
		return
	}
	for f := range u.eachFunction {
		if f.Class < 0 {
			continue
		}
		c := u.classes[f.Class]
		isAction := e.extendsAny(c, frameworks.Viewsets)
		for decorator := range f.decorators() {
			if !e.isCallOf(decorator, frameworks.ActionDecorator) {
				continue
			}
			isAction = true
			e.addViewOptions(placedCall{source: decorator}, e.one(classAtom(c.id, 0)), frameworks.ActionParameters)
			for _, keyword := range frameworks.ActionParameters {
				if text := decorator.argument(frameworks.Argument{Position: -1, Keyword: keyword}).expr(); text.Op == facts.OpString {
					put(&u.actionOptions, int(text.B), true)
				}
			}
		}
		// The names of the standard actions are the framework's, whichever class has such a method.
		name := u.words[f.Word]
		if isAction && !slices.ContainsFunc(frameworks.RestActions, func(standard frameworks.RestAction) bool { return standard.Name == e.texts[name] }) {
			e.contributeRefs(e.keyOf(actionKey, name), e.relabeled(e.ownRef(u, f.Symbol), facts.Possibly))
		}
	}

}

// mayBeViewset reports whether an atom is a viewset, or a mixin that does not set the action itself.
func (r *resolver) mayBeViewset(a atom) bool {
	if a.kind != instanceKind {
		return a.kind == objectKind && firstPart(r.texts[a.outsideName()]) == frameworks.RestPackage
	}
	c := r.classes[a.class()]
	return r.extendsAny(c, frameworks.Viewsets) || c.definer(r.intern(frameworks.CurrentAction)) == nil
}

// comparedStrings returns the positions of the strings that a read is compared with: the one after ==, or the items after "in".
func comparedStrings(read placedUse) (positions []int) {
	code := read.unit.code
	for at := read.position + 1; at < len(code.Uses) && read.Role() == facts.Reads; at++ {
		use := code.Uses[at]
		if use.Role() != facts.NamesInString || code.Exprs[use.Expr].Op == facts.OpPath || positions == nil && use.Line > read.Line+1 {
			break
		}
		if use.Expr == facts.Nothing { // it stands alone beside an operator, or is a key
			if positions == nil && use.Line == read.Line {
				positions = []int{at}
			}
			break
		}
		positions = append(positions, at)
	}
	return positions
}
