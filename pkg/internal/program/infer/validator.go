package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// renamedField is a field that a generated constructor takes under a keyword of its own.
type renamedField struct {
	owner *class
	name  word
	// how is facts.ByValue for an alias, which stays when the field is renamed.
	how facts.How
}

// findFieldKeywords lists the fields that have an alias, and the private ones of attrs.
func (r *resolver) findFieldKeywords() {
	if !r.isOutsideModule(frameworks.PydanticPackage) && !r.importsAny(frameworks.AttrsPackages...) {
		return
	}

	for _, c := range r.classes {
		isAttrs := r.isAttrsClass(c)
		if !isAttrs && !slices.ContainsFunc(c.outside, frameworks.IsPydanticModel) {
			continue
		}
		for _, name := range c.memberNames() {
			d := c.member(name)[0]
			_, given, isCall := r.declaredCall(d)
			keyword, how := "", facts.ByValue
			for _, option := range frameworks.AliasKeywords {
				if keyword == "" {
					keyword = r.onlyText(given.written(-1, option))
				}
			}
			if plain := frameworks.AttrsKeyword(r.texts[name]); keyword == "" && isAttrs && plain != r.texts[name] && (isCall || d.isField()) {
				keyword, how = plain, facts.ByString
			}
			if w := r.intern(keyword); w != 0 {
				r.editModelWord(w).keywords = append(r.editModelWord(w).keywords, renamedField{c, name, how})
			}
		}
	}

}

func (r *resolver) isAttrsClass(c *class) bool {
	for id := range c.unit.code.Items(c.Decorators) {
		if e := c.unit.code.Exprs[id]; e.Op == facts.OpCall {
			id = facts.ID(e.A)
		}
		if r.has(valueOf(r, c.unit, id), func(a atom) bool {
			return a.kind == outsideKind && frameworks.MakesAttrsClass(r.texts[a.outsideName()])
		}) {
			return true
		}
	}
	return false
}

// fieldWithKeyword returns the field that a class's constructor takes under a keyword which is not simply its name.
func (r *resolver) fieldWithKeyword(c *class, keyword word) refs {
	for _, f := range r.modelWord(keyword).keywords {
		if c.derivesFrom(f.owner) {
			return r.memberRefs(f.owner, f.name, f.how)
		}
	}
	return 0
}

// findValidators notes the fields that the decorators of methods name, and those that Pydantic's own methods are given.
func (r *resolver) findValidators(u *unit) {
	hasPydantic := r.isOutsideModule(frameworks.PydanticPackage)
	if !hasPydantic && !r.isOutsideModule(frameworks.MapperPackage) {
		return
	}
	for f := range u.eachFunction {
		for id := range f.unit.code.Items(f.Decorators) {
			if call := (written{f.unit, id}); f.Class >= 0 && call.expr().Op == facts.OpCall && slices.ContainsFunc(r.libraryCallees(call), frameworks.NamesOwnFields) {
				r.findInArguments(call.arguments(), &frameworks.NamingCall{Positional: frameworks.OwnMember}, search{holder: f.unit.classes[f.Class]})
			}
		}
	}
	for call := range u.callsWithArguments {
		receiver, method := call.method()
		if naming := frameworks.PydanticNaming(method); naming != nil && hasPydantic {
			for a := range r.each(r.onlyKind(receiver.value(r), instanceKind)) {
				if c := r.classes[a.class()]; slices.ContainsFunc(c.outside, frameworks.IsPydanticModel) {
					r.findInArguments(call.arguments(), naming, search{holder: c})
				}
			}
		}
	}
}
