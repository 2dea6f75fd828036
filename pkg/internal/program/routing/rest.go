package routing

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// restRoute is one route of a viewset, before its prefix and name are known.
type restRoute struct {
	view
	isDetail   bool
	path, name string
	// namedAfter and pathAfter hold the action, if its name stands in for one that is not given.
	namedAfter, pathAfter []index.SymbolID
}

// restPatterns implements get_urls of Django REST framework's routers.
func (in *interpreter) restPatterns(r *router) value {
	patterns := new(list)
	for _, registered := range r.registrations {
		patterns.items = append(patterns.items, in.viewsetEntries(r, registered)...)
	}
	if c := r.object.class; c != nil && in.inherited(in.linearize(c), "routes") != nil {
		patterns.items = append(patterns.items, hole{place{c.module, c.line}})
	}
	if !r.HasRootView {
		return patterns
	}
	if in.lookUp(r.object, "include_root_view") != false {
		root := in.libraryEntry(r.at, frameworks.RestRoot, "")
		if root.name = textOr(in.lookUp(r.object, "root_view_name"), root.name); in.lookUp(r.object, "APIRootView") != nil {
			root.handler = in.lookUp(r.object, "APIRootView")
		}
		patterns.items = append(patterns.items, root)
	}
	if in.lookUp(r.object, "include_format_suffixes") == false {
		return patterns
	}
	return in.withFormatSuffixes(patterns.items, false, 0)
}

// registryOf stands for a router's registry, which code uses to add another router's viewsets: a.registry.extend(b.registry).
func (in *interpreter) registryOf(r *router) value {
	registry := &instance{router: &router{Router: r.Router, object: r.object}}
	registry.attributes.set("extend", &native{func(given arguments) value {
		if other := routerOf(given.nth(0)); other != nil {
			other.object.router.isListed = true
			r.registrations = append(r.registrations, other.object.router.registrations...)
		} else {
			in.addGap(given.at, "it adds viewsets that could not be worked out", index.RouteGap{})
		}
		return none{}
	}})
	return registry
}

func (in *interpreter) viewsetEntries(r *router, registered registration) (entries []value) {
	viewset, prefix, slash := registered.handler, textOf(registered.subject), "/"
	if given := in.lookUp(r.object, "trailing_slash"); given != nil {
		slash = textOf(given)
	} else if given := r.options.named(0, "trailing_slash"); given != nil {
		slash = textOf(map[value]value{true: "/", false: ""}[given])
	}
	option := func(name, otherwise string) string {
		if c, isClass := viewset.(*class); isClass {
			return textOr(in.lookUp(c, name), otherwise)
		}
		return otherwise
	}
	keyword := option("lookup_url_kwarg", option("lookup_field", "pk"))
	style, lookup := djangoRegexp, "(?P<"+keyword+">"+option("lookup_value_regex", "[^/.]+")+")"
	if r.options.named(1, "use_regex_path") == false {
		style, lookup = djangoPath, "<"+option("lookup_value_converter", option("lookup_value_regex", "str"))+":"+keyword+">"
	}
	basename, namedAfter := textOr(registered.name, ""), []index.SymbolID(nil)
	if basename == "" {
		model := in.querysetModel(viewset)
		_, basename = in.labelOf(model)
		_, namedAfter = in.describe(model)
		basename = strings.ToLower(basename)
	}
	routes, isComplete := in.viewsetRoutes(viewset)
	for _, route := range routes {
		pattern := prefix
		if route.isDetail {
			pattern += "/" + lookup
		}
		if route.path != "" {
			pattern += "/" + route.path
		}
		if pattern += slash; prefix == "" {
			pattern = strings.TrimPrefix(pattern, "/")
		}
		if style == djangoRegexp {
			pattern = "^" + pattern + "$"
		}
		e := in.newEntry(registered.at, style, pattern)
		e.name, e.handler, e.isConditional = basename+"-"+route.name, &route.view, registered.isConditional
		e.namedAfter, e.pathAfter = slices.Concat(namedAfter, route.namedAfter), route.pathAfter
		entries = append(entries, e)
	}
	if !isComplete {
		group := in.newEntry(registered.at, style, prefix)
		if group.children, group.doubt = new(list), "its viewset has a base that is not known, which may add actions"; style == djangoRegexp {
			group.text = "^" + prefix
		}
		entries = append(entries, group)
	}
	return entries
}

// querysetModel returns the Cart of "queryset = Cart.objects.all()".
func (in *interpreter) querysetModel(viewset value) value {
	c, isClass := viewset.(*class)
	if !isClass {
		return unknown{}
	}
	for _, owner := range in.linearize(c) {
		if in.own(owner, "queryset") == nil {
			continue
		}
		for n := range owner.node.Children(syntax.Body) {
			if owner.module.IsName(n.First, "queryset") {
				return in.modelIn(n.Child(syntax.Value), owner.around)
			}
		}
	}
	return unknown{}
}

// modelIn returns the first model in a chain of attributes and calls.
func (in *interpreter) modelIn(n *syntax.Node, s *scope) value {
	if n == nil {
		return unknown{}
	}
	if n.Kind == syntax.Attribute || n.Kind == syntax.Call {
		if inner := in.modelIn(n.First, s); !isUnknown(inner) {
			return inner
		}
	}
	if v := in.evaluate(n, s); in.isModel(v) {
		return v
	}
	return unknown{}
}

// viewsetRoutes returns a viewset's routes in a router's order: the list, its actions, the detail, and its actions.
func (in *interpreter) viewsetRoutes(viewset value) (routes []restRoute, isComplete bool) {
	has, isComplete := in.viewMembers(viewset)
	actions := in.extraActions(viewset)
	for _, standard := range [...]restRoute{{name: "list"}, {name: "detail", isDetail: true}} {
		standard.handler = viewset
		for _, action := range frameworks.RestActions {
			if action.IsDetail == standard.isDetail && has(action.Name) {
				standard.actions, standard.methods = append(standard.actions, action.Name), append(standard.methods, action.Method)
			}
		}
		if standard.actions != nil || !isComplete {
			if !isComplete {
				standard.methods = []string{facts.Wildcard}
			}
			routes = append(routes, standard)
		}
		for _, action := range actions {
			if action.isDetail == standard.isDetail {
				routes = append(routes, action)
			}
		}
	}
	return routes, isComplete
}

// extraActions returns the methods that are marked with @action, sorted by name.
func (in *interpreter) extraActions(viewset value) (actions []restRoute) {
	c, isClass := viewset.(*class)
	if !isClass {
		return nil
	}
	decorated := map[string]*function{}
	for _, owner := range in.linearize(c) {
		code, span := &owner.module.Facts.Code, owner.definition().Members
		for _, member := range code.Members[span.Start:span.End] {
			name := code.Words[member.Word]
			if position, exists := owner.module.symbols[owner.name+"."+name]; exists && owner.module.Facts.Symbols[position].DecoratorLine > 0 {
				if f, is := in.inherited(c.mro, name).(*function); is {
					decorated[name] = f
				}
			}
		}
	}
	names := slices.Sorted(maps.Keys(decorated))
	for _, name := range names {
		in.libraryDecorators(decorated[name], func(decorator string, arguments func() arguments) {
			if meaning, _ := frameworks.Find(frameworks.RouteCalls, decorator); meaning == frameworks.MarksAction {
				action := in.action(decorated[name], name, arguments())
				action.handler = viewset
				for _, other := range names {
					action.addMapped(name, other, decorated[other])
				}
				actions = append(actions, action)
			}
		})
	}
	return actions
}

func (in *interpreter) action(f *function, name string, given arguments) restRoute {
	path, urlName := given.named(2, "url_path"), given.named(3, "url_name")
	action := restRoute{isDetail: given.named(1, "detail") == true, path: textOr(path, name), name: textOr(urlName, strings.ReplaceAll(name, "_", "-"))}
	action.actions, action.methods = []string{name}, in.methodList(given.named(0, "methods"))
	if !isGiven(path) {
		_, action.pathAfter = in.describe(f)
	}
	if !isGiven(urlName) {
		_, action.namedAfter = in.describe(f)
	}
	return action
}

// addMapped adds a method that is decorated with @<action>.mapping.<method>.
func (r *restRoute) addMapped(action, name string, f *function) {
	if !f.load() {
		return
	}
	for decorator := range f.node.Children(syntax.Decorators) {
		if method, isMapped := strings.CutPrefix(f.module.Dotted(decorator), action+".mapping."); isMapped {
			r.actions, r.methods = append(r.actions, name), append(r.methods, strings.ToUpper(method))
		}
	}
}

// withFormatSuffixes implements format_suffix_patterns.
func (in *interpreter) withFormatSuffixes(items []value, isRequired bool, depth int) *list {
	result := new(list)
	for _, item := range items {
		e, is := item.(*entry)
		if !is || !in.spend(1) {
			result.items = append(result.items, item)
			continue
		}
		suffixed := *e
		switch children, isList := e.children.(*list); {
		case isList && depth < maxRecursion:
			suffixed.children = in.withFormatSuffixes(children.items, isRequired, depth+1)
		case e.children != nil:
		case e.style == djangoRegexp:
			suffixed.text = strings.TrimRight(strings.TrimRight(e.text, "$"), "/") + frameworks.FormatSuffixRegexp
		default:
			suffixed.text = strings.TrimRight(e.text, "/") + frameworks.FormatSuffixPath
		}
		if e.children == nil && !isRequired {
			result.items = append(result.items, e)
		}
		result.items = append(result.items, &suffixed)
	}
	return result
}
