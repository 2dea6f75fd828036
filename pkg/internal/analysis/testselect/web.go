package testselect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Loading a URL configuration names every view, and runs none. So the lines that only declare a view lead to it just for
// the tests that could request any route. The others get edges to the routes that they name:
//
//	urlpatterns = [path("cart/", cart, name="cart")]  # leads to cart only for a test that computes its URL or follows a redirect
//	client.get("/cart/")                              # leads to cart

// web holds a helper node for each kind of trigger. A test reaches that node if it may run such a line.
type web struct {
	triggers map[facts.TriggerKind]reach.Node
	routing  func() *routing
}

// routing holds the project's routes. They are read on first use, and matched with requests only if a view leads to the change.
type routing struct {
	routes   []index.Route
	isServed map[reach.Node]bool
	// declaring holds the lines of each module that declare routes, and naming those that write a route's name.
	declaring map[int][]int
	naming    map[[2]int]bool
	requests  func() map[reach.Node][]reach.Edge // by view
}

func (g *Graph) connectTriggers() {
	g.triggers = map[facts.TriggerKind]reach.Node{}
	for _, kind := range []facts.TriggerKind{facts.RequestsURL, facts.RequestsAny, facts.FollowsRedirects, facts.Redirects, facts.MakesRequest, facts.Renders, facts.RendersText} {
		g.triggers[kind] = g.AddNode()
	}
	g.triggers[facts.RequestsRoute] = g.triggers[facts.RequestsURL]
	implies := func(from, to reach.Node) { g.Connect(from, to, reach.ByConvention) }
	implies(g.triggers[facts.RequestsAny], g.triggers[facts.FollowsRedirects])
	implies(g.triggers[facts.RequestsAny], g.triggers[facts.MakesRequest])
	implies(g.triggers[facts.MakesRequest], g.triggers[facts.RequestsURL])
	implies(g.triggers[facts.RequestsURL], g.triggers[facts.Renders])
	g.AddEdge(g.triggers[facts.Redirects], g.triggers[facts.RequestsAny], g.triggers[facts.FollowsRedirects], 0, reach.ByConvention)
	for m := range g.Modules {
		for _, trigger := range g.Runtimes[m].Triggers {
			if n, hasNode := g.triggers[trigger.Kind]; hasNode {
				g.AddEdge(g.ownerOf(m, trigger), n, reach.NoNode, trigger.Line, reach.ByConvention)
			}
		}
	}
	g.routing = sync.OnceValue(g.readRoutes)
}

func (g *Graph) ownerOf(module int, trigger index.Trigger) reach.Node {
	return g.NodeOf(index.SymbolID{Module: module, Position: trigger.Owner})
}

func (g *Graph) readRoutes() *routing {
	r := &routing{routes: index.All(g.Reader, index.Routes), isServed: map[reach.Node]bool{}, declaring: map[int][]int{}, naming: map[[2]int]bool{}}
	for _, route := range r.routes {
		for _, target := range route.Targets {
			r.isServed[g.NodeOf(target)] = true
		}
		for _, site := range route.NamedAt {
			r.naming[[2]int{site.File, site.Line}] = true
		}
		r.declaring[route.Module] = append(r.declaring[route.Module], route.Line)
	}
	r.requests = sync.OnceValue(func() map[reach.Node][]reach.Edge { return g.matchRequests(r) })
	return r
}

// viewGate returns the gate of the lines that declare a view, or NoNode if the symbol is no view.
// A view class that no known route serves may serve any request.
func (g *Graph) viewGate(n reach.Node, s *reach.Symbol) reach.Node {
	switch isServed := g.routing().isServed[n]; {
	case s.Kind == index.FunctionTarget && s.Class == reach.NoNode && isServed:
	case s.Kind != index.ClassTarget || !g.HasOutsideBase(n, frameworks.IsViewBase):
		return reach.NoNode
	case !isServed:
		return g.triggers[facts.RequestsURL]
	}
	return g.triggers[facts.RequestsAny]
}

// gateOfUse returns the gate of one use of a view or a template tag, given that of its declarations.
func (g *Graph) gateOfUse(use *index.Use, declarationGate reach.Node) reach.Node {
	module, r := use.Owner.Module, g.routing()
	switch {
	case r.naming[[2]int{g.Modules[module].File, use.Line}] && (use.Role == facts.Reflects || use.Role == facts.NamesInString):
		if !g.Runtimes[module].IsTestFile() && !g.Runtimes[module].HasClient {
			return g.triggers[facts.FollowsRedirects]
		}
	case use.Role == facts.Calls || use.Role == facts.Inherits || g.Runtimes[module].IsTestFile():
	case declarationGate == g.triggers[facts.RequestsAny] && !use.InBody && g.Symbol(g.NodeOf(use.Owner)).Class != reach.NoNode:
		return g.triggers[facts.MakesRequest] // a test may get it from the class variable, and call it
	case !use.InBody, slices.ContainsFunc(r.declaring[module], func(line int) bool { return g.NodeAtLine(module, line) == g.NodeOf(use.Owner) }):
		return declarationGate
	}
	return reach.NoNode
}

// appendRequests appends the edges from the lines that request a view.
func (g *Graph) appendRequests(edges []reach.Edge, view reach.Node) []reach.Edge {
	if r := g.routing(); r.isServed[view] {
		edges = append(edges, r.requests()[view]...)
		return append(edges, reach.Edge{From: g.triggers[facts.RequestsAny], To: view, Gate: reach.NoNode, Kind: reach.MayRequestAny})
	}
	return edges
}

func (g *Graph) matchRequests(r *routing) map[reach.Node][]reach.Edge {
	edges, known, compiled := map[reach.Node][]reach.Edge{}, map[[2]string][]*index.Route{}, map[string]*regexp.Regexp{}
	for m := range g.Modules {
		for _, trigger := range g.Runtimes[m].Triggers {
			key := [2]string{string(trigger.Kind), trigger.Text}
			routes, isKnown := known[key]
			for i := 0; i < len(r.routes) && !isKnown && trigger.Text != ""; i++ {
				if route := &r.routes[i]; trigger.Kind == facts.RequestsRoute && hasName(route, trigger.Text) || trigger.Kind == facts.RequestsURL && mayServe(route, trigger.Text, compiled) {
					routes = append(routes, route)
				}
			}
			known[key] = routes
			for _, route := range routes {
				kind := reach.Requests
				if route.Unsure || route.Conditional || strings.Contains(trigger.Text, facts.Wildcard) {
					kind = reach.MayRequest
				}
				for _, target := range route.Targets {
					view := g.NodeOf(target)
					edges[view] = append(edges[view], reach.Edge{From: g.ownerOf(m, trigger), To: view, Gate: reach.NoNode, Line: int32(trigger.Line), Kind: kind})
				}
			}
		}
	}
	return edges
}

// hasName reports whether a route may have a name. Either may have unknown parts, and a route that nothing includes may lie in any namespace.
func hasName(route *index.Route, name string) bool {
	own := strings.ReplaceAll(route.Name, index.UnknownPart, facts.Wildcard)
	if route.IsLoose {
		own = facts.Wildcard + own
	}
	if strings.HasPrefix(name, ".") { // in the blueprint of the request
		name = facts.Wildcard + name
	}
	return route.Name != "" && mayBeEqual(own, name)
}

// mayBeEqual compares two texts with wildcards by their known starts and ends.
func mayBeEqual(a, b string) bool {
	ends := func(text string) (start, end string) {
		return text[:strings.Index(text+facts.Wildcard, facts.Wildcard)], text[strings.LastIndex(text, facts.Wildcard)+1:]
	}
	if !strings.Contains(a+b, facts.Wildcard) {
		return a == b
	}
	startA, endA := ends(a)
	startB, endB := ends(b)
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

// mayServe reports whether a route may serve a URL. Of one with a computed part, only the start is compared.
func mayServe(route *index.Route, url string, compiled map[string]*regexp.Regexp) bool {
	if _, rest, hasHost := strings.Cut(url, "://"); hasHost {
		url = rest[strings.IndexAny(rest+"/", "/"+facts.Wildcard):]
	}
	if !strings.HasPrefix(url, "/") && !strings.HasPrefix(url, facts.Wildcard) {
		url = "/" + url
	}
	start := index.LiteralStart(route.Regexp)
	if known, _, isComputed := strings.Cut(url, facts.Wildcard); isComputed || strings.ContainsAny(url, "%") {
		known, _, _ = strings.Cut(known, "%")
		return strings.HasPrefix(known, start) || strings.HasPrefix(start, known)
	}
	if !strings.HasPrefix(url+"/", start) {
		return false
	}
	expression, isCompiled := compiled[route.Regexp]
	if !isCompiled {
		expression, _ = regexp.Compile(route.Regexp)
		compiled[route.Regexp] = expression
	}
	// A framework may redirect to the URL with or without a slash at its end.
	return expression == nil || expression.MatchString(url) || expression.MatchString(url+"/") || expression.MatchString(strings.TrimSuffix(url, "/"))
}
