package breakage

import (
	"slices"

	"codemap/pkg/internal/python/signature"
	"codemap/pkg/internal/python/syntax"
)

// arguments describes a call without its values.
type arguments struct {
	positional int
	keywords   []string
	// spreadsPositional and spreadsKeywords are set if * and ** may give more.
	spreadsPositional, spreadsKeywords bool
}

func (c *code) argumentsOf(call *syntax.Node) (given arguments) {
	for n := call.First.Next; n != nil; n = n.Next {
		switch {
		case n.Kind == syntax.Starred:
			given.spreadsPositional = true
		case n.Kind != syntax.Keyword:
			given.positional++
		case c.Name(n) == "":
			given.spreadsKeywords = true
		default:
			given.keywords = append(given.keywords, c.Name(n))
		}
	}
	return given
}

// supplied returns how many arguments Python supplies itself, if the function is read from an instance or from its class.
func (s *shape) supplied(onInstance bool) int {
	if s.binding == classMethod || s.binding != unbound && onInstance {
		return 1
	}
	return 0
}

// misfit binds arguments as Python does, and returns what is wrong; "" if nothing is.
func (s *shape) misfit(given arguments, onInstance bool) string {
	positional, places, missing := given.positional+s.supplied(onInstance), 0, ""
	for _, p := range s.params {
		if p.isVariadic {
			if p.byPosition {
				places = max(places, positional)
			}
			continue
		}
		hasPosition, hasKeyword := p.byPosition && places < positional, p.byKeyword && slices.Contains(given.keywords, p.name)
		if p.byPosition {
			places++
		}
		switch mayBeSpread := p.byPosition && given.spreadsPositional || p.byKeyword && given.spreadsKeywords; {
		case hasPosition && hasKeyword:
			return signature.TwoValues(p.name)
		case p.isRequired && !hasPosition && !hasKeyword && !mayBeSpread && missing == "":
			missing = signature.Missing(p.name)
		}
	}
	for _, keyword := range given.keywords {
		if !s.takesKeyword(keyword) {
			return signature.NoKeyword(keyword)
		}
	}
	if positional > places {
		return signature.TooMany(max(places-s.supplied(onInstance), 0), given.positional)
	}
	return missing
}

func (s *shape) takesKeyword(name string) bool {
	return slices.ContainsFunc(s.params, func(p parameter) bool { return p.byKeyword && (p.isVariadic || p.name == name) })
}

// own returns the parameters that a caller fills.
func (s *shape) own() []parameter {
	if len(s.params) > 0 && !s.params[0].isVariadic {
		return s.params[s.supplied(true):]
	}
	return s.params
}

// lost returns one way in which a call that fitted an earlier signature may not fit this one, or "" if each does.
func (s *shape) lost(earlier *shape) string {
	now, before := s.own(), earlier.own()
	takesMore := func(params []parameter, byPosition bool) bool {
		return slices.ContainsFunc(params, func(p parameter) bool { return p.isVariadic && p.byPosition == byPosition })
	}
	named := func(params []parameter, name string) int {
		return slices.IndexFunc(params, func(p parameter) bool { return p.name == name && !p.isVariadic })
	}
	for i, old := range before {
		switch {
		case old.isVariadic && !takesMore(now, old.byPosition):
			return "no longer takes " + map[bool]string{true: "*", false: "**"}[old.byPosition] + old.name
		case old.isVariadic:
		case old.byKeyword && !s.takesKeyword(old.name):
			return "no longer takes " + old.name
		case old.byPosition && (i >= len(now) || !now[i].byPosition) && !takesMore(now, true):
			return "no longer takes " + old.name + " by position"
		case old.byPosition && old.byKeyword && named(now, old.name) >= 0 && named(now, old.name) != i:
			return "takes " + old.name + " at another position"
		}
	}
	for i, p := range now {
		at := named(before, p.name)
		if i < len(before) && !before[i].byKeyword && !before[i].isVariadic && p.byPosition {
			at = i // only its position counted
		}
		if p.isRequired && (at < 0 || !before[at].isRequired) {
			return "now " + signature.Missing(p.name)
		}
	}
	return ""
}

// incompatibility returns one way in which the header of a function no longer serves all that used an earlier one, or "".
func (s *shape) incompatibility(earlier *shape) string {
	switch {
	case s.binding == property && earlier.binding != property:
		return "is now a property"
	case s.binding != property && earlier.binding == property:
		return "is no longer a property"
	case s.flavor != earlier.flavor:
		return "is now " + s.flavor.String() + ", and was " + earlier.flavor.String()
	case s.binding == instanceMethod && earlier.binding != instanceMethod:
		return "now needs an instance"
	}
	return s.lost(earlier)
}
