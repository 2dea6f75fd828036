package routing

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// router is a library's object that collects routes.
type router struct {
	*frameworks.Router
	object       *instance
	at           place
	name, prefix string
	options      arguments // of its constructor
	entries      list
	// registrations are the viewsets of a REST router, or the models of an admin site.
	registrations []registration
	// isIncluded is set once another router or list has it, and isListed once its routes have been read.
	isIncluded, isListed bool
}

func routerOf(v value) *router {
	if object, isObject := v.(*instance); isObject {
		return object.router
	}
	return nil
}

func (in *interpreter) newRouter(object *instance, row *frameworks.Router, at place) *router {
	object.router = &router{Router: row, object: object, at: at}
	in.routers = append(in.routers, object)
	return object.router
}

// absorb takes over the routes of a router that another branch makes in its place.
func (r *router) absorb(other *router) {
	if !other.isIncluded {
		other.isIncluded, r.entries.items = true, append(r.entries.items, other.entries.items...)
	}
}

// configure does the work of a router's constructor.
func (in *interpreter) configure(r *router, given arguments) {
	r.options, r.name, r.prefix = given, textOr(given.get(r.Name), ""), textOr(given.get(r.Prefix), "")
	// Options from a dictionary that is not known seldom change these routes, so they are taken to be absent.
	option := func(name string) value { return given.keywords.lookUp(name) }
	add := func(row frameworks.LibraryRoute, style patternStyle, pattern string) {
		e := in.libraryEntry(r.at, row, "")
		e.segment, e.isConditional = segment{style, pattern}, e.isConditional || given.keywords.isOpen
		r.entries.items = append(r.entries.items, e)
	}
	for _, row := range r.Builtin {
		if !slices.ContainsFunc(append([]string{row.Option}, row.Needs...), func(name string) bool { return option(name) == none{} }) {
			add(row, starlettePath, textOr(option(row.Option), row.Pattern))
		}
	}
	if static := frameworks.FlaskStatic; r.Style == frameworks.FlaskStyle {
		if folder := option(static.FolderOption); isGiven(folder) || folder == nil && r.IsApp {
			add(static.LibraryRoute, flaskRule, strings.TrimRight(textOr(option(static.Option), "/"+path.Base(textOr(folder, static.Folder))), "/")+static.Pattern)
		}
	}
	if routes := given.get(r.Routes); isGiven(routes) && (!isUnknown(routes) || option(r.Routes.Keyword) != nil) {
		r.entries.items = append(r.entries.items, in.itemsOf(routes)...)
	}
}

// routerAttribute returns what a library gives its router under a name, or nil.
func (in *interpreter) routerAttribute(object *instance, name string) value {
	r := object.router
	switch {
	case r == nil:
		return nil
	case name == "__init__":
		return &native{func(given arguments) value {
			in.configure(r, given)
			return none{}
		}}
	case name == "urls" && r.Style >= frameworks.RestStyle:
		patterns := in.call(in.attribute(object, frameworks.GetURLs), arguments{at: in.at})
		if r.Style == frameworks.AdminStyle {
			return &list{items: []value{patterns, frameworks.AdminNamespace, siteName(r)}, isTuple: true}
		}
		return patterns
	case name == "router" && r.Style == frameworks.StarletteStyle:
		return object
	case name == "routes" && r.Style == frameworks.StarletteStyle:
		return &r.entries
	case name == "registry" && r.Style == frameworks.RestStyle:
		return in.registryOf(r)
	}
	if row := frameworks.RouterMethodNamed(r.Style, name); row != nil {
		return &native{func(given arguments) value { return in.callRouter(r, row, given) }}
	}
	return nil
}

func (in *interpreter) callRouter(r *router, row *frameworks.RouterMethod, given arguments) value {
	style := starlettePath
	if r.Style == frameworks.FlaskStyle {
		style = flaskRule
	}
	add := func(e *entry) { r.entries.items = append(r.entries.items, e) }
	switch row.Effect {
	case frameworks.Decorates:
		return &native{func(decorated arguments) value {
			add(in.routeEntry(style, row, given, decorated.nth(0)))
			return decorated.nth(0)
		}}
	case frameworks.AddsHandler:
		add(in.routeEntry(style, row, given, given.get(row.Handler)))
	case frameworks.AddsRouter:
		prefix := given.get(row.Path)
		group := in.newEntry(given.at, style, textOr(prefix, ""))
		group.children, group.name, group.hasOwnPrefix = orUnknown(given.get(row.Handler)), textOr(given.get(row.RouteName), ""), style == flaskRule && isGiven(prefix)
		if child := routerOf(group.children); child != nil {
			child.isIncluded, group.isCopy, group.copied = true, style == starlettePath, len(child.entries.items)
		}
		add(group)
	case frameworks.MountsApp:
		add(in.mountEntry(row, given, nil))
	case frameworks.Registers:
		in.register(r, registration{given.at, given.get(row.Path), given.get(row.Handler), given.get(row.RouteName), in.doubt > 0})
	case frameworks.Unregisters:
		in.unregister(r, given.get(row.Path))
	case frameworks.ListsRoutes:
		switch r.isListed = true; r.Style {
		case frameworks.RestStyle:
			return in.restPatterns(r)
		case frameworks.AdminStyle:
			return in.sitePatterns(r, given.at)
		}
		return in.modelPatterns(r)
	}
	return none{}
}

// routeEntry makes a route of Flask or Starlette.
func (in *interpreter) routeEntry(style patternStyle, row *frameworks.RouterMethod, given arguments, handler value) *entry {
	e := in.newEntry(given.at, style, textOf(given.get(row.Path)))
	e.handler = orUnknown(handler)
	// Options from a dictionary that is not known are taken to hold no name.
	if name := given.get(row.RouteName); isGiven(name) && (!isUnknown(name) || !given.keywords.isOpen) {
		e.name = textOf(name)
	} else {
		e.name, e.isEndpoint = in.endpointOf(handler)
	}
	served := handler
	if made, isView := handler.(*view); isView {
		served = made.handler
	}
	c, isClass := served.(*class)
	switch methods := given.get(row.Methods); {
	case row.Method != "":
		e.methods = []string{row.Method}
	case style == flaskRule && !isGiven(methods) && isGiven(in.ownMethods(handler)):
		e.methods = in.methodList(in.ownMethods(handler))
	case isGiven(methods) || !isClass:
		e.methods = in.methodList(methods)
	case style == flaskRule && (in.lookUp(c, frameworks.FlaskMethods) != nil || in.derivesFrom(c, frameworks.FlaskView)):
		e.methods = in.methodList(in.lookUp(c, frameworks.FlaskMethods))
	}
	return e
}

// ownMethods returns the list of methods that code has set on a Flask view function, or nil.
func (in *interpreter) ownMethods(handler value) value {
	switch handler := handler.(type) {
	case *function:
		return in.marks[handler].lookUp(frameworks.FlaskMethods)
	case *view:
		if own := handler.attributes.lookUp(frameworks.FlaskMethods); own != nil {
			return own
		}
		return in.ownMethods(handler.handler)
	}
	return nil
}

// mountEntry makes the group of a mounted app. An app that is not known gets one route for all its paths.
func (in *interpreter) mountEntry(row *frameworks.RouterMethod, given arguments, routes value) *entry {
	group, app := in.newEntry(given.at, starlettePath, strings.TrimRight(textOf(given.get(row.Path)), "/")), given.get(row.Handler)
	group.name, group.isMount = textOr(given.get(row.RouteName), ""), true
	switch child := routerOf(app); {
	case child != nil:
		group.children, child.isIncluded = app, true
	case isGiven(routes):
		group.children = routes
	default:
		rest := in.newEntry(given.at, starlettePath, "/{path:path}")
		if meaning, _ := frameworks.Find(frameworks.RouteCalls, strings.TrimSuffix(textOfOutside(app), "()")); meaning != frameworks.IsFileServer {
			group.doubt = "it mounts an app whose routes could not be worked out"
		}
		rest.handler, rest.name = orUnknown(app), group.name
		group.children, group.name = listOf(rest), ""
	}
	return group
}

// listApps adds the routes of each app, and then those of the routers that nothing includes.
func (in *interpreter) listApps() {
	for _, wantsApps := range [...]bool{true, false} {
		for _, object := range in.routers {
			r := object.router
			if r.IsApp != wantsApps || r.isIncluded || r.Style >= frameworks.RestStyle {
				continue
			}
			root := in.newEntry(r.at, starlettePath, "")
			if root.children = object; r.Style == frameworks.FlaskStyle {
				root.style = flaskRule
			}
			m := mount{app: r.at.module.Module.Path + ":" + strconv.Itoa(r.at.line), isLoose: !r.IsApp}
			if m.isLoose && len(r.entries.items) > 0 {
				root.text = facts.Wildcard
				in.addGap(r.at, "nothing was seen to include this router, so its prefix is not known", index.RouteGap{App: m.app, IsLoose: true, IsNameKnown: true})
			}
			in.listEntry(root, m)
		}
	}
	for _, object := range in.routers {
		if r := object.router; !r.isListed && r.Style == frameworks.RestStyle && r.registrations != nil {
			in.addGap(r.at, "nothing was seen to include this router", index.RouteGap{})
		}
	}
}

// listRouter adds the routes of a router that a group includes.
func (in *interpreter) listRouter(r *router, group *entry, m mount) {
	if r.Style != frameworks.FlaskStyle {
		m = m.inside(group, ":")
		m.segments = append(m.segments, segment{starlettePath, r.prefix})
		m.notePart(r.prefix, r.at)
		m.isInCopy = group.isCopy
		in.listEntries(in.taken(group, r.entries.items, m), m)
		return
	}
	in.listBlueprint(r, group, "", m)
}

// listBlueprint adds the routes of a Flask app or blueprint. Flask joins the parts of a rule with one slash.
func (in *interpreter) listBlueprint(r *router, group *entry, prefix string, m mount) {
	join := func(prefix, rule string) string {
		if prefix == "" || rule == "" {
			return prefix + rule
		}
		return strings.TrimRight(prefix, "/") + "/" + strings.TrimLeft(rule, "/")
	}
	named := *group
	if prefix = join(prefix, group.text); !group.hasOwnPrefix {
		prefix = join(prefix, r.prefix)
		m.notePart(r.prefix, r.at)
	}
	m.notePart(group.text, group.at)
	if named.text = ""; named.name == "" {
		named.name = r.name
	}
	m = m.inside(&named, ".")
	for _, item := range r.entries.items {
		e, isEntry := item.(*entry)
		if !isEntry || !in.spend(1) {
			continue
		}
		if child := routerOf(e.children); child != nil && !slices.Contains(m.around, e.children) {
			in.listed[e.at] = true
			in.listBlueprint(child, e, prefix, m)
			continue
		}
		joined := *e
		joined.text = join(prefix, e.text)
		in.listEntry(&joined, m)
	}
}
