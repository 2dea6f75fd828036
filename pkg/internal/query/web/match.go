package web

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
)

// table is all that the index has about routes.
type table struct {
	routes []index.Route
	gaps   []index.RouteGap
}

// selection is the routes that a question is about, and the gaps that could add to them.
type selection struct {
	matches []match
	gaps    []index.RouteGap
}

type match struct {
	*index.Route
	position   int
	isPossible bool
}

func (t table) everything() selection {
	return selection{t.where(func(*index.Route) bool { return true }), t.gaps}
}

func (t table) where(fits func(*index.Route) bool) (matches []match) {
	for i := range t.routes {
		if fits(&t.routes[i]) {
			matches = append(matches, match{Route: &t.routes[i], position: i})
		}
	}
	return matches
}

func isURL(operand string) bool { return operand[0] == '/' || strings.Contains(operand, "://") }

// pathOf returns the part of a URL that routes see.
func pathOf(address string) string {
	if _, rest, hasHost := strings.Cut(address, "://"); hasHost && address[0] != '/' {
		_, rest, _ = strings.Cut(rest, "/")
		address = "/" + rest
	}
	address = address[:strings.IndexAny(address+"?", "?#")]
	if decoded, err := url.PathUnescape(address); err == nil {
		return decoded
	}
	return address
}

// matches reports whether a path fits a regular expression of the index. Most are ruled out by their first characters, which spares compiling them.
func matches(expression, path string) bool {
	if !strings.HasPrefix(path, index.LiteralStart(expression)) {
		return false
	}
	compiled, err := regexp.Compile(expression)
	return err != nil || compiled.MatchString(path)
}

// serving returns the routes that each app would try for a path, up to the first that surely takes it.
func (t table) serving(path string) (found selection) {
	candidates := t.where(func(route *index.Route) bool {
		return matches(route.Regexp, path) && !slices.ContainsFunc(route.Behind, func(mount string) bool { return matches(mount, path) })
	})
	slices.SortStableFunc(candidates, func(a, b match) int { return cmp.Compare(a.Rank, b.Rank) })
	winners, taken := map[string]int{}, map[[2]string]bool{}
	for _, m := range candidates {
		isTaken := func(method string) bool { return taken[[2]string{m.App, method}] }
		if _, hasWinner := winners[m.App]; hasWinner || m.Methods != nil && !slices.ContainsFunc(m.Methods, func(method string) bool { return !isTaken(method) }) {
			continue
		}
		m.isPossible = m.Unsure
		switch found.matches = append(found.matches, m); {
		case m.Unsure || m.Conditional:
		case !m.PassesOn:
			winners[m.App] = m.position
		default:
			for _, method := range m.Methods {
				taken[[2]string{m.App, method}] = true
			}
		}
	}
	// A route that nothing includes could match nearly any path, so it is worth showing only for want of another.
	if slices.ContainsFunc(found.matches, func(m match) bool { return !m.Unsure && !m.Conditional }) {
		found.matches = slices.DeleteFunc(found.matches, func(m match) bool { return m.IsLoose })
	}
	for _, gap := range t.gaps {
		winner, hasWinner := winners[gap.App]
		if gap.IsLoose && found.explains(gap) || !gap.IsLoose && (!hasWinner || gap.Position <= winner) && matches(gap.Regexp, path) {
			found.gaps = append(found.gaps, gap)
		}
	}
	return found
}

// named returns the routes with a name. Failing that, it takes the name for the last part of one, or for a handler.
func (t table) named(name string) (found selection) {
	found.matches = t.where(func(route *index.Route) bool { return route.Name == name })
	isExact := found.matches != nil
	if !isExact {
		found.matches = t.where(func(route *index.Route) bool { return endsWith(route.Name, name) || endsWith(route.Handler, name) })
	}
	for _, m := range t.where(func(route *index.Route) bool {
		return !isExact && mayBe(route.Name, name) && !endsWith(route.Name, name)
	}) {
		m.isPossible = true
		found.matches = append(found.matches, m)
	}
	// Only a name with its namespace says where its routes can lie.
	isQualified := isExact || strings.Contains(name, ":") && found.matches == nil && !strings.Contains(name, "::")
	for _, gap := range t.gaps {
		if found.explains(gap) || !gap.IsNameKnown && (!isQualified || strings.HasPrefix(name, gap.Namespace)) {
			found.gaps = append(found.gaps, gap)
		}
	}
	return found
}

// explains reports whether a gap is the reason for an unknown part of one of the routes.
func (s *selection) explains(gap index.RouteGap) bool {
	return slices.ContainsFunc(s.matches, func(m match) bool {
		return strings.Contains(m.Pattern+m.Name+m.Handler, index.UnknownPart) && (gap.IsLoose && gap.App == m.App || gap.App == m.App && gap.Position == m.position)
	})
}

func endsWith(full, name string) bool {
	before, fits := strings.CutSuffix(full, name)
	return fits && (before == "" || strings.ContainsAny(before[len(before)-1:], ":."))
}

// mayBe reports whether a name with unknown parts may be another.
func mayBe(partial, name string) bool {
	parts := strings.Split(partial, index.UnknownPart)
	return len(parts) > 1 && strings.HasPrefix(name, parts[0]) && strings.HasSuffix(name, parts[len(parts)-1])
}
