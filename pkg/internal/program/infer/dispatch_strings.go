package infer

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// emitNamedFunction lets a function escape at which a dotted string ends. Whatever imports it by that name may call it:
//
//	handler404 = "shop.views.missing"
func (e *emitter) emitNamedFunction(u *unit, position int, site Site) {
	id := u.code.Uses[position].Expr
	if position+1 < len(u.code.Uses) {
		if next := u.code.Exprs[u.code.Uses[position+1].Expr]; next.Op == facts.OpPath && facts.ID(next.A) == id {
			return
		}
	}
	var list refList
	for symbol := range e.eachRef(e.symbolsOnly(e.evaluate(u, id).refs)) {
		home, defined := e.definition(symbol)
		if defined.Type != facts.Function && defined.Type != facts.Method {
			continue
		}
		// In a test's body, the name of one of the project's own functions is an expected value, unless it is given to a setting.
		if !site.InBody || u.Entity != "test" || home.Entity == "test" || e.pathsInSettings(u)[id] {
			list = append(list, packRef(symbol, facts.Escaping))
		}
	}
	site.Role = facts.Passes
	e.emit(e.group(0, list.set(e.resolver)), site)
}

// pathsInSettings returns the dotted strings that a module gives to a keyword or an attribute in capitals, at any depth.
func (r *resolver) pathsInSettings(u *unit) map[facts.ID]bool {
	if found, ok := r.dispatch.pathsInSettings[u]; ok {
		return found
	}
	found := map[facts.ID]bool{}
	var add func(id uint32)
	add = func(id uint32) {
		if found[facts.ID(id)] {
			return
		}
		found[facts.ID(id)] = true
		switch e := u.code.Exprs[id]; e.Op {
		case facts.OpDottedString, facts.OpTuple, facts.OpForward:
			add(e.A)
		case facts.OpContainer, facts.OpDict, facts.OpVariable, facts.OpConcat, facts.OpAddition:
			add(e.B)
		case facts.OpCell, facts.OpEither, facts.OpPhi, facts.OpOperator, facts.OpInPlace:
			add(e.A)
			add(e.B)
		}
	}
	for _, e := range u.code.Exprs {
		if e.Op == facts.OpKeyword && e.A != 0 && frameworks.IsSettingName(u.code.Words[e.A]) {
			add(e.B)
		}
	}
	for _, stored := range u.code.Stores {
		if stored.Word != 0 && frameworks.IsSettingName(u.code.Words[stored.Word]) {
			add(uint32(stored.Value))
		}
	}
	put(&r.dispatch.pathsInSettings, u, found)
	return found
}
