package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/routing"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// routes holds what is needed to lead from the name of a route to code.
type routes struct {
	// byName gives positions in Graph.Routes.
	byName map[string][]int
	// byLastName does so by the part after the namespace, for the names that are only partly known.
	byLastName map[string][]int
	// exist is also set if there are only gaps.
	exist, hasEndpoints bool
	// digest is a hash of the routes and gaps that has no numbers of modules or symbols in it.
	digest uint64
}

// routeNaming is a string that a call such as reverse takes for a route's name.
type routeNaming struct {
	facts.Text
	site          Site
	takesEndpoint bool
}

// findRoutes runs beside the rest of the set-up, and shares only the program with it.
func (r *resolver) findRoutes() {
	all, gaps := routing.Find(r.program)
	r.graph.Routes, r.graph.RouteGaps = all, gaps
	r.routes = routes{byName: map[string][]int{}, byLastName: map[string][]int{}, exist: all != nil || gaps != nil, digest: routesDigest(r.program, all, gaps)}
	seen := map[[2]string]bool{}
	for i, route := range all {
		if key := [2]string{route.Name, route.Handler}; route.Name != "" && !seen[key] {
			seen[key] = true
			r.routes.byName[route.Name] = append(r.routes.byName[route.Name], i)
			r.routes.byLastName[lastRouteName(route.Name)] = append(r.routes.byLastName[lastRouteName(route.Name)], i)
		}
		r.routes.hasEndpoints = r.routes.hasEndpoints || route.IsEndpoint
	}
}

func routesDigest(program *imports.Program, all []index.Route, gaps []index.RouteGap) uint64 {
	hasher := xxh3.New()
	write := func(items ...any) { _, _ = fmt.Fprintln(hasher, items...) } // a hasher does not fail
	for _, route := range all {
		for _, ids := range [][]index.SymbolID{route.Targets, route.NamedAfter, route.PathAfter} {
			for _, id := range ids {
				m := program.Modules[id.Module]
				if write(m.Path); id.Position != index.ModuleCode {
					write(m.Facts.Symbols[id.Position].QualifiedName)
				}
			}
			write()
		}
		declaredIn := program.Modules[route.Module].Path
		route.Module, route.Targets, route.NamedAfter, route.PathAfter = 0, nil, nil, nil
		write(declaredIn, route)
	}
	for _, gap := range gaps {
		declaredIn := program.Modules[gap.Module].Path
		gap.Module = 0
		write(declaredIn, gap)
	}
	return hasher.Sum64()
}

// routesWithName returns the positions of the routes that have just this name.
func (r *resolver) routesWithName(name string) []int {
	r.read(routeKey.ofText(lastRouteName(name)))
	return r.routes.byName[name]
}

func (r *resolver) routesWithLastName(name string) []int {
	r.read(routeKey.ofText(name))
	return r.routes.byLastName[name]
}

// noteRouteName records a place that writes the name of a route. from is nil for a template.
func (r *resolver) noteRouteName(name, file string, from *unit, site index.FileSite) {
	p := r.newPayload()
	p.text(file)
	p.number(site.Line)
	p.number(site.Column)
	p.number(int(site.Role))
	p.text(name)
	if from != nil {
		p.unit(from)
	}
	r.contribute(namedRoutesKey.only(), p.String())
}

// listRouteNamings fills in Route.NamedAt.
func (e *emitter) listRouteNamings() {
	for _, payload := range e.contributed(namedRoutesKey.only()) {
		p, from := e.readPayload(payload), -1
		site := index.FileSite{File: e.program.FileNumber(p.text()), Line: p.number(), Column: p.number(), Role: facts.Role(p.number())}
		name := p.text()
		if !p.isDone() {
			from = p.unit().ID
		}
		positions, _ := e.routesNamed(name, from)
		for _, position := range positions {
			e.graph.Routes[position].NamedAt = append(e.graph.Routes[position].NamedAt, site)
		}
	}
	for i := range e.graph.Routes {
		slices.SortStableFunc(e.graph.Routes[i].NamedAt, func(a, b index.FileSite) int { return cmp.Or(a.File-b.File, a.Line-b.Line, a.Column-b.Column) })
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
	if e.read(routesKey.only()); !e.routes.exist || !slices.ContainsFunc(frameworks.RouteNamers, func(namer frameworks.RouteNamer) bool {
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
				u.computesEndpoint = true
				e.raise(computedEndpointKey.only())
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
		u.namings = append(u.namings, naming)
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
		return e.addNamings(u, u.global(u.words[expr.A]), naming, depth+1)
	}
	return false
}

// routesNamed returns the positions of the routes that a name means, and whether it surely means each. from is the module that writes it, or -1.
func (e *emitter) routesNamed(name string, from int) (positions []int, isSure bool) {
	if positions = e.routesWithName(name); positions == nil {
		// ".index" is in the blueprint of the current request. Any other name may lie in a namespace that is not known.
		isRelative := strings.HasPrefix(name, ".")
		positions = slices.DeleteFunc(slices.Clone(e.routesWithLastName(lastRouteName(name))), func(i int) bool {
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
	for _, naming := range u.namings {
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
			e.noteRouteName(naming.Value, u.Path, u, index.FileSite{Line: int(site.Line), Role: site.Role})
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
	for _, id := range e.symbolsNamed(e.intern(name)) {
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
	takesWords := e.isRaised(computedEndpointKey.only()) || slices.ContainsFunc(frameworks.EndpointWords, u.mentions)
	for id := range u.code.Exprs {
		text, isText := u.writtenText(facts.ID(id))
		if !isText || seen[text] || !takesWords && !strings.ContainsAny(text.Value[min(1, len(text.Value)):], ".:") {
			continue
		}
		positions := e.routesWithName(text.Value)
		if strings.HasPrefix(text.Value, ".") {
			positions = e.routesWithLastName(text.Value[1:])
		} else if positions == nil && u.computesEndpoint { // url_for("pages." + name)
			positions = e.routesWithLastName(text.Value)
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
		r.noteRouteName(name, r.file, nil, site)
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
	for _, position := range r.routesWithName(name) {
		if route := &r.graph.Routes[position]; route.IsEndpoint {
			r.addUse(route.Targets[0], index.FileUse{FileSite: site, Name: lastRouteName(name), Possible: true})
		}
	}
}
