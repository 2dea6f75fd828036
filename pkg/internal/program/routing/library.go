package routing

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/stdlib"
)

// outsideAttribute reads an attribute of something of a library.
func (in *interpreter) outsideAttribute(holder outside, name string) value {
	dotted := string(holder) + "." + name
	if len(dotted) > longestText {
		return unknown{}
	}
	if meaning, _ := frameworks.Find(frameworks.RouteCalls, dotted); meaning == frameworks.IsDefaultAdminSite {
		return in.defaultSite()
	}
	if meaning, _ := frameworks.Find(frameworks.RouteCalls, string(holder)); meaning == frameworks.IsSettings {
		return in.textSetting(name)
	}
	switch {
	case name == frameworks.AsView:
		return asView(holder)
	case name == frameworks.URLPatterns:
		if patterns, _ := in.libraryPatterns(holder, in.at); patterns != nil {
			return patterns
		}
	case name == "_meta" && in.isModel(holder):
		return in.modelOptions(holder)
	}
	return outside(dotted)
}

// callLibrary returns what a library's function or class gives, or nil if it is not known.
func (in *interpreter) callLibrary(callee outside, given arguments) value {
	if name, isBuiltin := strings.CutPrefix(string(callee), "builtins."); isBuiltin {
		return orUnknown(in.callBuiltin(name, given))
	}
	if row, isRouter := frameworks.Find(frameworks.Routers, string(callee)); isRouter {
		object := &instance{attributes: dict{doubt: in.doubt}}
		in.configure(in.newRouter(object, row, given.at), given)
		return object
	}
	switch meaning, _ := frameworks.Find(frameworks.RouteCalls, string(callee)); meaning {
	case frameworks.MakesPath:
		return in.path(djangoPath, given)
	case frameworks.MakesRegexpPath:
		return in.path(djangoRegexp, given)
	case frameworks.IncludesPatterns:
		return in.include(given)
	case frameworks.PrefixesLanguage:
		return in.languagePatterns(given)
	case frameworks.AddsFormatSuffixes:
		return in.withFormatSuffixes(in.itemsOf(given.named(0, "urlpatterns")), given.named(1, "suffix_required") == true, 0)
	case frameworks.ServesFolder:
		return in.folderPatterns(given.named(0, "prefix"), given.at)
	case frameworks.ServesStaticFiles:
		return in.folderPatterns(in.textSetting(frameworks.StaticURLSetting), given.at)
	case frameworks.AddsConverter:
		in.django.converters[textOf(given.named(1, "type_name"))] = textOf(in.attribute(given.named(0, "converter"), "regex"))
		return none{}
	case frameworks.RegistersModel:
		return in.adminDecorator(given)
	case frameworks.FindsUserModel:
		return in.userModel()
	case frameworks.GetsAppConfig:
		return in.appConfig(given.nth(0))
	case frameworks.LoadsName:
		return in.load(given.nth(0))
	case frameworks.ReturnsArgument:
		return given.nth(0)
	case frameworks.MakesRoute:
		return in.routeEntry(starlettePath, &frameworks.StarletteRoute, given, given.get(frameworks.StarletteRoute.Handler))
	case frameworks.MakesSocketRoute:
		return in.routeEntry(starlettePath, &frameworks.StarletteSocketRoute, given, given.get(frameworks.StarletteSocketRoute.Handler))
	case frameworks.MakesMount:
		return in.mountEntry(&frameworks.StarletteMount, given, given.get(frameworks.MountedRoutes))
	}
	return nil
}

// noteHandedOver adds a gap if a library that may add routes is given an app, as in Admin(app).
func (in *interpreter) noteHandedOver(callee string, given arguments) {
	top, _, _ := strings.Cut(callee, ".")
	isRouter := func(v value) bool { return routerOf(v) != nil }
	if (slices.ContainsFunc(given.positional, isRouter) || isRouter(given.keywords.lookUp("app"))) && !slices.Contains(frameworks.RoutelessPackages, top) && !stdlib.Has(top) {
		in.addGap(given.at, "it hands an app or a router to a library, which may add routes", index.RouteGap{})
	}
}
