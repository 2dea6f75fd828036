package infer

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// callShape describes a call's arguments without their values.
type callShape struct {
	positional int
	keywords   []word
	// spreads is set if * or ** may give more.
	spreads bool
}

func (u *unit) shapeOf(arguments facts.ID, keywords []word) callShape {
	shape := callShape{keywords: keywords}
	for argument := range u.code.Items(arguments) {
		switch e := u.code.Exprs[argument]; {
		case e.Op != facts.OpKeyword:
			shape.positional++
		case e.A == 0:
			shape.spreads = true
		default:
			shape.keywords = append(shape.keywords, u.words[e.A])
		}
	}
	return shape
}

// callCheck is the state of checking one call against every function that it may run.
type callCheck struct {
	shape callShape
	// misfit describes the first function that the call does not fit. someFit is set if it may fit another.
	misfit  index.Dangling
	someFit bool
}

// checkCall notes a call whose arguments do not fit the signature.
func (r *resolver) checkCall(u *unit, callee meaning, arguments facts.ID, site Site) {
	if !r.traits[callee.value].hasProjectAtom {
		return
	}
	fit := callCheck{shape: u.shapeOf(arguments, r.keywords[:0])}
	r.keywords = fit.shape.keywords
	for a := range r.each(callee.value) {
		switch {
		case a.flags&(partial|replaceable) != 0:
			fit.someFit = true
		case a.kind == functionKind:
			r.fitFunction(&fit, r.functions[a.function()], a.boundParams())
		case a.kind == classKind:
			r.fitClass(&fit, a)
		case !a.isTypeless():
			fit.someFit = true
		}
	}
	if fit.misfit.Mismatch != "" {
		// A variable may hold the function bound, or not, in a way that inference missed.
		fit.misfit.Kind, fit.misfit.Unsure = index.MismatchedCall, fit.someFit || r.holdsVariable(callee.refs)
		r.addDangling(site, fit.misfit)
	}
}

func (r *resolver) noteFit(fit *callCheck, misfit string, u *unit, symbol int32, name facts.Word, wrapped bool) {
	if misfit == "" || u.hasProblem() { // a recovered def may have lost its parameters
		fit.someFit = true
	} else if fit.misfit.Mismatch == "" {
		fit.misfit = index.Dangling{Name: u.code.Words[name], Holder: r.idAt(u, symbol), Mismatch: misfit, Wrapped: wrapped}
	}
}

func (r *resolver) fitFunction(fit *callCheck, f *function, skipped int) {
	misfit := ""
	if f.Flags&(facts.Overload|facts.TypeCheckingOnly) == 0 && f.Fixture == 0 && f.Word != 0 {
		misfit = r.misfitOf(f, skipped, &fit.shape)
	}
	r.noteFit(fit, misfit, f.unit, f.Symbol, f.Word, f.Flags&facts.Wrapped != 0)
}

// misfitOf binds arguments as Python does, and returns what is wrong; "" if nothing is.
func (r *resolver) misfitOf(f *function, skipped int, shape *callShape) string {
	positional, takesAnyKeyword := shape.positional+skipped, false
	missing, matched, places := "", 0, 0
	for _, param := range f.params() {
		name := f.unit.words[param.Word]
		if param.Flags&facts.Variadic != 0 {
			if param.Flags&facts.KeywordOnly != 0 {
				takesAnyKeyword = true
			} else {
				places = max(places, positional)
			}
			continue
		}
		byPosition := param.Flags&facts.KeywordOnly == 0 && places < positional
		byKeyword := param.Flags&facts.PositionalOnly == 0 && slices.Contains(shape.keywords, name)
		if param.Flags&facts.KeywordOnly == 0 {
			places++
		}
		switch {
		case byPosition && byKeyword:
			return fmt.Sprintf("gets two values for %s", r.texts[name])
		case byKeyword:
			matched++
		case !byPosition && param.Flags&(facts.HasDefault|facts.Patched) == 0 && !shape.spreads && missing == "":
			missing = "needs an argument for " + r.texts[name]
		}
	}
	if matched < len(shape.keywords) && !takesAnyKeyword {
		return r.unexpectedKeyword(shape, func(name word) bool {
			return slices.ContainsFunc(f.params(), func(p facts.Param) bool { return f.unit.words[p.Word] == name && p.Flags&facts.PositionalOnly == 0 })
		})
	}
	if positional > places {
		return tooMany(max(places-skipped, 0), shape.positional)
	}
	return missing
}

func (r *resolver) unexpectedKeyword(shape *callShape, takes func(word) bool) string {
	for _, name := range shape.keywords {
		if !takes(name) {
			return "takes no keyword " + r.texts[name]
		}
	}
	return ""
}

func tooMany(places, given int) string {
	if places == 1 {
		return fmt.Sprintf("takes 1 positional argument, not %d", given)
	}
	return fmt.Sprintf("takes %d positional arguments, not %d", places, given)
}

func (r *resolver) fitClass(fit *callCheck, a atom) {
	c := r.classes[a.class()]
	if a.flags&exact == 0 && c.subclasses != nil || c.metaclass != empty || c.hasAlternativeBases || c.unit.hasProblem() {
		fit.someFit = true
	}
	for _, base := range c.mro {
		switch {
		case base.defines(r.init):
			for method := range r.each(r.attribute(r.one(classAtom(c.id, exact)), r.init).value) {
				if method.kind != functionKind {
					fit.someFit = true
					continue
				}
				r.fitFunction(fit, r.functions[method.function()], 1)
			}
			// What comes first in the order of bases may lie outside the project.
			fit.someFit = fit.someFit || base != c && (c.unknownBase || len(c.outside) > len(base.outside))
			fit.misfit.Wrapped = fit.misfit.Wrapped || c.Decorator != 0
			return
		case base.Decorator != 0, base.defines(r.new), base.unknownBase:
			fit.someFit = true
			return
		case base.Flags&facts.Dataclass != 0 && base.outside == nil, slices.Contains(base.outsideBases, "typing.NamedTuple"):
			r.noteFit(fit, r.misfitOfFields(base, &fit.shape), c.unit, c.Symbol, c.Word, false)
			return
		}
	}
	misfit := ""
	if c.outside == nil && fit.shape.positional+len(fit.shape.keywords) > 0 {
		misfit = "takes no arguments"
	}
	r.noteFit(fit, misfit, c.unit, c.Symbol, c.Word, false)
}

// misfitOfFields checks a generated constructor. Fields may be reordered or left out by options, so only counts and names are compared.
func (r *resolver) misfitOfFields(c *class, shape *callShape) string {
	var fields, required []word
	for _, base := range c.mro {
		for _, name := range base.memberNames() {
			d := base.member(name)[0]
			if d.Annotation == facts.Nothing || d.Flags&(facts.OnSelf|facts.NoField) != 0 || slices.Contains(fields, name) {
				continue
			}
			fields = append(fields, name)
			isFieldHere := base.Flags&facts.Dataclass != 0 || base == c
			if isFieldHere && !slices.ContainsFunc(c.mro, func(other *class) bool { return other.assigns(name) }) && !slices.Contains(shape.keywords, name) {
				required = append(required, name)
			}
		}
	}
	switch stray := r.unexpectedKeyword(shape, func(name word) bool { return slices.Contains(fields, name) }); {
	case stray != "":
		return stray
	case shape.positional > len(fields):
		return tooMany(len(fields), shape.positional)
	case shape.positional < len(required) && !shape.spreads:
		return "needs an argument for " + r.texts[required[shape.positional]]
	}
	return ""
}

// assigns reports whether a class's body gives a member a value, rather than just an annotation.
func (c *class) assigns(name word) bool {
	return slices.ContainsFunc(c.member(name), func(d declaration) bool {
		e := d.unit.code.Exprs[d.Value]
		for e.Op == facts.OpVariable || e.Op == facts.OpDeclared {
			e = d.unit.code.Exprs[e.B]
		}
		return d.Flags&facts.OnSelf == 0 && e.Op != facts.OpNothing
	})
}
