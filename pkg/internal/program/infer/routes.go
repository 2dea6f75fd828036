package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/routing"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// routes holds what is needed to lead from the name of a route, or of a template, to code.
type routes struct {
	// byName gives positions in Graph.Routes.
	byName map[string][]int
	// byLastName does so by the part after the namespace, for the names that are only partly known.
	byLastName map[string][]int
	// naming holds, by module, the calls that take the name of a route.
	naming map[*unit][]routeNaming
	// computesEndpoint holds the modules in which url_for is given a name that is not written there.
	computesEndpoint map[*unit]bool
	hasEndpoints     bool

	templates templates
}

// routeNaming is a string that a call such as reverse takes for a route's name.
type routeNaming struct {
	facts.Text
	site          Site
	takesEndpoint bool
}

func (e *emitter) findRoutes() {
	e.findTemplates()
	e.graph.Routes, e.graph.RouteGaps = routing.Find(e.program)
	if e.graph.Routes == nil && e.graph.RouteGaps == nil {
		return
	}
	e.routes.byName, e.routes.byLastName, e.routes.naming = map[string][]int{}, map[string][]int{}, map[*unit][]routeNaming{}
	e.routes.computesEndpoint = map[*unit]bool{}
	seen := map[[2]string]bool{}
	for i := range e.graph.Routes {
		route := &e.graph.Routes[i]
		if key := [2]string{route.Name, route.Handler}; route.Name != "" && !seen[key] {
			seen[key] = true
			e.routes.byName[route.Name] = append(e.routes.byName[route.Name], i)
			e.routes.byLastName[lastRouteName(route.Name)] = append(e.routes.byLastName[lastRouteName(route.Name)], i)
		}
		e.routes.hasEndpoints = e.routes.hasEndpoints || route.IsEndpoint
	}
	for _, u := range e.units {
		e.findNamings(u)
	}
}

func lastRouteName(name string) string { return name[strings.LastIndexAny(name, ":.")+1:] }

// eachSite yields a unit's uses, each as a site without a role.
func (u *unit) eachSite(yield func(Site, facts.Use) bool) {
	site, runs := Site{Module: int32(u.ID)}, u.code.Runs
	for position, use := range u.code.Uses {
		if len(runs) > 0 && int(runs[0].First) == position {
			site.Owner, site.InBody, runs = runs[0].Symbol, runs[0].Body == 1, runs[1:]
		}
		if site.Line, site.Column = int32(use.Line), int32(use.Column()); !yield(site, use) {
			return
		}
	}
}

func (e *emitter) findNamings(u *unit) {
	if !slices.ContainsFunc(frameworks.RouteNamers, func(namer frameworks.RouteNamer) bool {
		return slices.Contains(u.code.Words, namer.Name) || slices.ContainsFunc(u.Facts.Imports, func(i facts.Import) bool { return i.Name == namer.Name })
	}) {
		return
	}
	for site, use := range u.eachSite {
		call := u.code.Exprs[use.Expr]
		if call.Op != facts.OpCall || use.Role() != facts.Calls {
			continue
		}
		namer := e.routeNamer(u, facts.ID(call.A), u.code.Words[use.Word])
		if namer == nil {
			continue
		}
		keyword := max(slices.Index(u.code.Words, namer.Argument.Keyword), 0)
		if !e.addNamings(u, u.code.Argument(facts.ID(call.B), namer.Argument.Position, facts.Word(keyword)), routeNaming{site: site, takesEndpoint: namer.TakesEndpoint}, 0) {
			if namer.TakesEndpoint {
				e.routes.computesEndpoint[u] = true
			}
		}
	}
}

// routeNamer returns the row of a callee that takes the name of a route, or nil.
func (e *emitter) routeNamer(u *unit, callee facts.ID, written string) *frameworks.RouteNamer {
	names := e.outsideNames(e.evaluate(u, callee).refs)
	for i := range frameworks.RouteNamers {
		namer := &frameworks.RouteNamers[i]
		if namer.Packages == nil && written == namer.Name || slices.ContainsFunc(names, func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return pyname.Last(name) == namer.Name && (namer.Packages == nil || slices.Contains(namer.Packages, top))
		}) {
			return namer
		}
	}
	return nil
}

// addNamings records the strings that an argument may be, and reports whether those are all.
func (e *emitter) addNamings(u *unit, argument facts.ID, naming routeNaming, depth int) bool {
	if text, isText := u.writtenText(argument); isText {
		naming.Text = text
		e.routes.naming[u] = append(e.routes.naming[u], naming)
		return true
	}
	const maxDepth = 4
	switch expr := u.code.Exprs[argument]; {
	case depth == maxDepth:
	case expr.Op == facts.OpEither, expr.Op == facts.OpPhi:
		first, second := e.addNamings(u, facts.ID(expr.A), naming, depth+1), e.addNamings(u, facts.ID(expr.B), naming, depth+1)
		return first && second
	case expr.Op == facts.OpVariable:
		return e.addNamings(u, facts.ID(expr.B), naming, depth+1)
	case expr.Op == facts.OpGlobal:
		return e.addNamings(u, u.globals[u.words[expr.A]], naming, depth+1)
	}
	return false
}

// routesNamed returns the positions of the routes that a name means, and whether it surely means each. from is the module that writes it, or -1.
func (e *emitter) routesNamed(name string, from int) (positions []int, isSure bool) {
	if positions = e.routes.byName[name]; positions == nil {
		// ".index" is in the blueprint of the current request. Any other name may lie in a namespace that is not known.
		isRelative := strings.HasPrefix(name, ".")
		positions = slices.DeleteFunc(slices.Clone(e.routes.byLastName[lastRouteName(name)]), func(i int) bool {
			route := &e.graph.Routes[i]
			return !isRelative && !strings.Contains(route.Name, index.UnknownPart) && !route.IsLoose
		})
		if !isRelative {
			return positions, false
		}
	} else if !e.graph.Routes[positions[0]].PassesOn {
		return positions, true // Django picks among the routes of one name by their arguments
	}
	// Several apps may have a route of one name. Code most likely means the one that is declared beside it.
	if own := slices.DeleteFunc(slices.Clone(positions), func(i int) bool { return e.graph.Routes[i].Module != from }); len(own) > 0 {
		positions = own
	}
	return positions, !slices.ContainsFunc(positions, func(i int) bool { return e.graph.Routes[i].Handler != e.graph.Routes[positions[0]].Handler })
}

func (e *emitter) emitRouteUses(u *unit) {
	e.emitTemplateUses(u)
	seen := map[facts.Text]bool{}
	for _, naming := range e.routes.naming[u] {
		seen[naming.Text] = true
		positions, isSure := e.routesNamed(naming.Value, u.ID)
		if positions == nil && naming.takesEndpoint {
			e.emitEndpoint(naming.Text, e.decoratedFunctions(lastRouteName(naming.Value)), naming.site)
			continue
		}
		var targets, endpoints refList
		how, site := facts.ByString, naming.site
		// A call only gives the route's URL, but the code that asks for one nearly always leads a request to it.
		if site.Role = facts.Reflects; !isSure {
			how, site.Role = facts.Possibly, facts.NamesInString
		}
		for _, position := range positions {
			route := &e.graph.Routes[position]
			route.NamedAt = append(route.NamedAt, index.FileSite{File: e.program.FileNumber(u.Path), Line: int(site.Line), Role: site.Role})
			for _, target := range route.Targets {
				targets = append(targets, packRef(e.symbolOf(target), how))
			}
			if route.IsEndpoint {
				endpoints = append(endpoints, packRef(e.symbolOf(route.Targets[0]), how))
			}
		}
		if e.emitEndpoint(naming.Text, endpoints, site); isSure || endpoints == nil {
			e.emit(e.group(0, targets.set(e.resolver)), site)
		}
	}
	if e.routes.hasEndpoints {
		e.emitLooseEndpoints(u, seen)
	}
}

func (r *resolver) symbolOf(id index.SymbolID) Symbol {
	return r.graph.FirstSymbol[id.Module] + Symbol(id.Position)
}

// decoratedFunctions returns, as possible targets, the functions of a name that a decorator may have made a route.
func (e *emitter) decoratedFunctions(name string) (targets refList) {
	for _, id := range e.byWord[e.intern(name)].symbols {
		if _, symbol := e.definition(id); symbol.Type == facts.Function && symbol.DecoratorLine > 0 {
			targets = append(targets, packRef(id, facts.Possibly))
		}
	}
	return targets
}

// emitEndpoint emits the last part of a string such as "pages.about", which spells the name of a function.
func (e *emitter) emitEndpoint(text facts.Text, functions refList, site Site) {
	name := lastRouteName(text.Value)
	if site.Role, site.Line, site.Column = facts.NamesInString, int32(text.Line), 0; text.Column > 0 {
		site.Column = int32(text.Column + len(text.Value) - len(name))
	}
	if functions != nil {
		e.emit(e.group(e.intern(name), functions.set(e.resolver)), site)
	}
}

// emitLooseEndpoints emits the other strings that may be an endpoint's name, as possible uses of its function:
//
//	login_manager.login_view = "auth.login"
//
// A name without a blueprint is a common word, so it counts only where something suggests that use.
func (e *emitter) emitLooseEndpoints(u *unit, seen map[facts.Text]bool) {
	takesWords := len(e.routes.computesEndpoint) > 0 || slices.ContainsFunc(frameworks.EndpointWords, func(word string) bool { return slices.Contains(u.code.Words, word) })
	for id := range u.code.Exprs {
		text, isText := u.writtenText(facts.ID(id))
		if !isText || seen[text] || !takesWords && !strings.ContainsAny(text.Value[min(1, len(text.Value)):], ".:") {
			continue
		}
		positions := e.routes.byName[text.Value]
		if strings.HasPrefix(text.Value, ".") {
			positions = e.routes.byLastName[text.Value[1:]]
		} else if positions == nil && e.routes.computesEndpoint[u] { // url_for("pages." + name)
			positions = e.routes.byLastName[text.Value]
		}
		var functions refList
		for _, position := range positions {
			if route := &e.graph.Routes[position]; route.IsEndpoint {
				functions = append(functions, packRef(e.symbolOf(route.Targets[0]), facts.Possibly))
			}
		}
		if functions != nil {
			e.emitEndpoint(text, functions, u.siteAt(text.Line, facts.NamesInString))
		}
	}
}

// addRouteName adds the uses of a route's name in a template, and reports whether some route has it.
func (r *fileResolver) addRouteName(name string, site index.FileSite) bool {
	positions, isSure := r.routesNamed(name, -1)
	added := map[index.SymbolID]bool{}
	for _, position := range positions {
		route := &r.graph.Routes[position]
		route.NamedAt = append(route.NamedAt, site)
		for i, target := range route.Targets {
			use := index.FileUse{FileSite: site, Possible: !isSure}
			if i == 0 && route.IsEndpoint {
				use.Name = lastRouteName(name)
				use.Column += len(name) - len(use.Name)
			}
			if !added[target] {
				added[target] = true
				r.addUse(target, use)
			}
		}
	}
	return positions != nil
}

// addLooseEndpoint adds a string of a template that may be an endpoint's name, as in request.endpoint == "pages.about".
func (r *fileResolver) addLooseEndpoint(name string, site index.FileSite) {
	site.Column += len(name) - len(lastRouteName(name))
	for _, position := range r.routes.byName[name] {
		if route := &r.graph.Routes[position]; route.IsEndpoint {
			r.addUse(route.Targets[0], index.FileUse{FileSite: site, Name: lastRouteName(name), Possible: true})
		}
	}
}
