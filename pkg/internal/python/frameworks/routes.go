package frameworks

import (
	"slices"
	"strings"
)

// RouteCall is what a library's function or object means for a project's routes.
type RouteCall uint8

// The meanings, each with an example.
const (
	MakesPath          RouteCall = iota + 1 // path("cart/<int:pk>/", view)
	MakesRegexpPath                         // re_path(r"^cart/$", view)
	IncludesPatterns                        // include("shop.urls")
	PrefixesLanguage                        // i18n_patterns(path(...))
	AddsFormatSuffixes                      // format_suffix_patterns(urlpatterns)
	ServesFolder                            // static(settings.MEDIA_URL)
	ServesStaticFiles                       // staticfiles_urlpatterns()
	AddsConverter                           // register_converter(Year, "year")
	RegistersModel                          // @admin.register(Cart)
	IsDefaultAdminSite                      // admin.site
	IsSettings                              // django.conf.settings
	IsModel                                 // models.Model
	FindsUserModel                          // get_user_model()
	GetsAppConfig                           // apps.get_app_config("shop")
	LoadsName                               // import_string("shop.views.cart")
	ReturnsArgument                         // gettext_lazy("cart/")
	MarksAction                             // @action(detail=True)
	ListsMethods                            // @api_view(["GET"])
	MakesRoute                              // Route("/cart", view)
	MakesSocketRoute                        // WebSocketRoute("/cart", view)
	MakesMount                              // Mount("/cart", routes=[...])
	IsFileServer                            // StaticFiles(directory="static")
)

// Row gives a meaning to a library's dotted name. See [Find].
type Row[T any] struct {
	Name    string
	Meaning T
}

// Find returns the meaning of a dotted name. A row also stands for its last name in any module below its own,
// so "flask.Flask" is found for "flask.app.Flask".
func Find[T any](rows []Row[T], dotted string) (meaning T, isFound bool) {
	last := dotted[max(strings.LastIndexByte(dotted, '.'), 0):]
	for i := range rows {
		if module, fits := strings.CutSuffix(rows[i].Name, last); fits && strings.HasPrefix(dotted, module) && strings.HasPrefix(dotted[len(module):], ".") {
			return rows[i].Meaning, true
		}
	}
	return meaning, false
}

// RouteCalls lists the names that take part in building routes, other than the classes of [Routers].
var RouteCalls = []Row[RouteCall]{
	{"django.urls.path", MakesPath}, {"django.urls.re_path", MakesRegexpPath}, {"django.conf.urls.url", MakesRegexpPath},
	{"django.urls.include", IncludesPatterns}, {"django.conf.urls.include", IncludesPatterns}, {"django.conf.urls.i18n_patterns", PrefixesLanguage},
	{"django.conf.urls.static.static", ServesFolder}, {"django.contrib.staticfiles.staticfiles_urlpatterns", ServesStaticFiles},
	{"django.urls.register_converter", AddsConverter}, {"django.contrib.admin.site", IsDefaultAdminSite}, {"django.contrib.admin.register", RegistersModel},
	{"django.contrib.gis.admin.site", IsDefaultAdminSite}, {"django.contrib.gis.admin.register", RegistersModel},
	{"django.conf.settings", IsSettings}, {"django.db.Model", IsModel}, {"django.contrib.auth.get_user_model", FindsUserModel},
	{"django.apps.get_app_config", GetsAppConfig}, {"django.utils.import_string", LoadsName}, {"werkzeug.import_string", LoadsName}, {"importlib.import_module", LoadsName},
	{"django.utils.gettext_lazy", ReturnsArgument}, {"django.utils.gettext", ReturnsArgument},
	{"rest_framework.format_suffix_patterns", AddsFormatSuffixes}, {"rest_framework.action", MarksAction},
	{"rest_framework.api_view", ListsMethods}, {"django.views.require_http_methods", ListsMethods},
	{"starlette.Route", MakesRoute}, {"fastapi.APIRoute", MakesRoute}, {"starlette.WebSocketRoute", MakesSocketRoute}, {"fastapi.APIWebSocketRoute", MakesSocketRoute},
	{"starlette.Mount", MakesMount}, {"fastapi.Mount", MakesMount}, {"starlette.StaticFiles", IsFileServer}, {"fastapi.StaticFiles", IsFileServer},
}

// RouteStyle is a family of routers that are used in the same way.
type RouteStyle uint8

// The styles.
const (
	FlaskStyle RouteStyle = iota + 1
	StarletteStyle
	RestStyle       // Django REST framework's routers
	AdminStyle      // Django's admin sites
	ModelAdminStyle // the part of an admin site that serves one model
)

// Router describes a class whose instances collect routes.
type Router struct {
	Style RouteStyle
	// IsApp is set if a server can run it, so that nothing needs to include it.
	IsApp bool
	// These are arguments of its constructor.
	Name, Prefix, Routes Argument
	// Builtin are the routes that it has from the start.
	Builtin []LibraryRoute
	// HasRootView is set if it adds an index of its routes, and a variant of each with a format suffix.
	HasRootView bool
}

// LibraryRoute is a route that a library defines.
type LibraryRoute struct {
	Pattern, Name, Handler string
	// Methods are separated by spaces. None means any.
	Methods  string
	IsRegexp bool
	// Option is the constructor's keyword that replaces Pattern. If that or one of Needs is None, there is no such route.
	Option string
	Needs  []string
}

// Routers lists the classes that collect routes.
var Routers = []Row[*Router]{
	{"flask.Flask", &Router{Style: FlaskStyle, IsApp: true}},
	{"flask.Blueprint", &Router{Style: FlaskStyle, Name: Argument{0, "name"}, Prefix: Argument{5, "url_prefix"}}},
	{"fastapi.FastAPI", &Router{Style: StarletteStyle, IsApp: true, Routes: Argument{-1, "routes"}, Builtin: fastAPIRoutes}},
	{"fastapi.APIRouter", &Router{Style: StarletteStyle, Prefix: Argument{-1, "prefix"}, Routes: Argument{-1, "routes"}}},
	{"starlette.Starlette", &Router{Style: StarletteStyle, IsApp: true, Routes: Argument{1, "routes"}}},
	{"starlette.Router", &Router{Style: StarletteStyle, Routes: Argument{0, "routes"}}},
	{"rest_framework.SimpleRouter", &Router{Style: RestStyle}},
	{"rest_framework.DefaultRouter", &Router{Style: RestStyle, HasRootView: true}},
	{AdminSiteClass, &Router{Style: AdminStyle, Name: Argument{0, "name"}}},
}

var fastAPIRoutes = []LibraryRoute{
	{Pattern: "/openapi.json", Name: "openapi", Handler: "fastapi.FastAPI.setup", Methods: "GET", Option: "openapi_url"},
	{Pattern: "/docs", Name: "swagger_ui_html", Handler: "fastapi.FastAPI.setup", Methods: "GET", Option: "docs_url", Needs: []string{"openapi_url"}},
	{
		Pattern: "/docs/oauth2-redirect", Name: "swagger_ui_redirect", Handler: "fastapi.FastAPI.setup", Methods: "GET",
		Option: "swagger_ui_oauth2_redirect_url", Needs: []string{"openapi_url", "docs_url"},
	},
	{Pattern: "/redoc", Name: "redoc_html", Handler: "fastapi.FastAPI.setup", Methods: "GET", Option: "redoc_url", Needs: []string{"openapi_url"}},
}

// FlaskStatic describes the route by which an app, or a blueprint that is given a folder, serves its files.
var FlaskStatic = struct {
	LibraryRoute
	FolderOption, Folder string
}{LibraryRoute{Pattern: "/<path:filename>", Name: "static", Handler: "flask.Flask.send_static_file", Methods: "GET", Option: "static_url_path"}, "static_folder", "static"}

// RouterEffect is what a router's method does.
type RouterEffect uint8

// The effects, each with an example.
const (
	Decorates   RouterEffect = iota + 1 // @app.get("/cart")
	AddsHandler                         // app.add_url_rule("/cart", view_func=cart)
	AddsRouter                          // app.include_router(carts, prefix="/carts")
	MountsApp                           // app.mount("/carts", carts)
	Registers                           // router.register("carts", CartViewSet)
	Unregisters                         // admin.site.unregister(Group)
	ListsRoutes                         // router.get_urls()
)

// RouterMethod describes a method of the routers of one style.
type RouterMethod struct {
	Style  RouteStyle
	Name   string
	Effect RouterEffect
	// Method is the HTTP method, if the name of the router's method settles it.
	Method                            string
	Path, Handler, RouteName, Methods Argument
}

// WebSocket stands in the place of an HTTP method for a route that takes WebSocket connections.
const WebSocket = "WEBSOCKET"

// HTTPMethods are the methods of a class-based view that serve requests.
var HTTPMethods = []string{"get", "post", "put", "patch", "delete", "head", "options", "trace"}

var (
	ruleArgument, pathArgument     = Argument{0, "rule"}, Argument{0, "path"}
	endpointKeyword, nameKeyword   = Argument{-1, "endpoint"}, Argument{-1, "name"}
	methodsKeyword, secondEndpoint = Argument{-1, "methods"}, Argument{1, "endpoint"}
)

var routerMethods = []RouterMethod{
	{Style: FlaskStyle, Name: "route", Effect: Decorates, Path: ruleArgument, RouteName: endpointKeyword, Methods: methodsKeyword},
	{Style: FlaskStyle, Name: "add_url_rule", Effect: AddsHandler, Path: ruleArgument, RouteName: secondEndpoint, Handler: Argument{2, "view_func"}, Methods: methodsKeyword},
	{Style: FlaskStyle, Name: "register_blueprint", Effect: AddsRouter, Handler: Argument{0, "blueprint"}, Path: Argument{-1, "url_prefix"}, RouteName: nameKeyword},

	{Style: StarletteStyle, Name: "route", Effect: Decorates, Path: pathArgument, Methods: Argument{1, "methods"}, RouteName: Argument{2, "name"}},
	{Style: StarletteStyle, Name: "api_route", Effect: Decorates, Path: pathArgument, Methods: methodsKeyword, RouteName: nameKeyword},
	{Style: StarletteStyle, Name: "websocket", Effect: Decorates, Method: WebSocket, Path: pathArgument, RouteName: Argument{1, "name"}},
	{Style: StarletteStyle, Name: "websocket_route", Effect: Decorates, Method: WebSocket, Path: pathArgument, RouteName: Argument{1, "name"}},
	{Style: StarletteStyle, Name: "add_route", Effect: AddsHandler, Path: pathArgument, Handler: Argument{1, "route"}, Methods: Argument{2, "methods"}, RouteName: Argument{3, "name"}},
	{Style: StarletteStyle, Name: "add_api_route", Effect: AddsHandler, Path: pathArgument, Handler: secondEndpoint, Methods: methodsKeyword, RouteName: nameKeyword},
	{Style: StarletteStyle, Name: "add_websocket_route", Effect: AddsHandler, Method: WebSocket, Path: pathArgument, Handler: Argument{1, "route"}, RouteName: Argument{2, "name"}},
	{Style: StarletteStyle, Name: "add_api_websocket_route", Effect: AddsHandler, Method: WebSocket, Path: pathArgument, Handler: secondEndpoint, RouteName: Argument{2, "name"}},
	{Style: StarletteStyle, Name: "include_router", Effect: AddsRouter, Handler: Argument{0, "router"}, Path: Argument{-1, "prefix"}},
	{Style: StarletteStyle, Name: "mount", Effect: MountsApp, Path: pathArgument, Handler: Argument{1, "app"}, RouteName: Argument{2, "name"}},

	{Style: RestStyle, Name: "register", Effect: Registers, Path: Argument{0, "prefix"}, Handler: Argument{1, "viewset"}, RouteName: Argument{2, "basename"}},
	{Style: RestStyle, Name: GetURLs, Effect: ListsRoutes},
	{Style: AdminStyle, Name: "register", Effect: Registers, Path: Argument{0, "model_or_iterable"}, Handler: Argument{1, "admin_class"}},
	{Style: AdminStyle, Name: "unregister", Effect: Unregisters, Path: Argument{0, "model_or_iterable"}},
	{Style: AdminStyle, Name: GetURLs, Effect: ListsRoutes},
	{Style: ModelAdminStyle, Name: GetURLs, Effect: ListsRoutes},
}

// These describe the arguments of Starlette's Route, WebSocketRoute and Mount.
var (
	StarletteRoute       = RouterMethod{Path: pathArgument, Handler: secondEndpoint, Methods: methodsKeyword, RouteName: nameKeyword}
	StarletteSocketRoute = RouterMethod{Method: WebSocket, Path: pathArgument, Handler: secondEndpoint, RouteName: nameKeyword}
	StarletteMount       = RouterMethod{Path: pathArgument, Handler: Argument{1, "app"}, RouteName: Argument{3, "name"}}
	MountedRoutes        = Argument{2, "routes"}
)

// RouterMethodNamed returns the method of a style's routers that has a name, or nil.
func RouterMethodNamed(style RouteStyle, name string) *RouterMethod {
	if at := slices.IndexFunc(routerMethods, func(m RouterMethod) bool { return m.Style == style && m.Name == name }); at >= 0 {
		return &routerMethods[at]
	}
	if style > StarletteStyle || !slices.Contains(HTTPMethods, name) {
		return nil
	}
	shortcut := *RouterMethodNamed(style, "route")
	shortcut.Name, shortcut.Method = name, strings.ToUpper(name)
	return &shortcut
}

// WebPackages are the top-level packages whose routes are known.
var WebPackages = []string{"django", "rest_framework", "flask", "fastapi", "starlette"}

// AppFrameworks gives, by their top-level packages, the frameworks that shape an application.
var AppFrameworks = []Row[string]{
	{"django", "Django"}, {"rest_framework", "Django REST framework"}, {"flask", "Flask"}, {"fastapi", "FastAPI"}, {"starlette", "Starlette"},
	{"celery", "Celery"}, {"sqlalchemy", "SQLAlchemy"}, {"pydantic", "Pydantic"}, {"click", "Click"}, {"typer", "Typer"},
}

// RouterCalls are the methods whose names alone show that a call declares routes.
var RouterCalls = []string{
	"add_url_rule", "register_blueprint", "include_router", "add_api_route", "add_api_websocket_route", "add_websocket_route", "add_route",
}

// RouteDecorators are the decorators that declare a route, if their first argument could be a path.
var RouteDecorators = []string{"route", "api_route", "websocket", "websocket_route", "get", "post", "put", "patch", "delete", "head", "options", "trace"}

// SettingsClass is the base of Pydantic's settings, which often hold an app's prefix.
const SettingsClass = "BaseSettings"

// RegistersWord is part of the name of a function that adds to a registry, from which routes may be built.
const RegistersWord = "register"

// RoutelessPackages are known to add no route to an app that they are given.
var RoutelessPackages = []string{
	"flask", "fastapi", "starlette", "werkzeug", "uvicorn", "hypercorn", "waitress", "gunicorn", "mangum", "httpx", "sentry_sdk", "opentelemetry", "celery",
	"flask_babel", "flask_bcrypt", "flask_caching", "flask_compress", "flask_cors", "flask_jwt_extended", "flask_limiter", "flask_login", "flask_mail",
	"flask_marshmallow", "flask_migrate", "flask_moment", "flask_session", "flask_sqlalchemy", "flask_talisman", "flask_wtf", "django", "rest_framework",
}

// RouteNamer is a function or method that takes the name of a route.
type RouteNamer struct {
	// Name is its last name. If Packages is set, it must come from one of them.
	Name     string
	Packages []string
	Argument Argument
	// TakesEndpoint is set if the name is, unless another is given, that of the route's function.
	TakesEndpoint bool
}

var djangoPackages = []string{"django", "rest_framework"}

// RouteNamers lists them.
var RouteNamers = []RouteNamer{
	{Name: "reverse", Packages: djangoPackages, Argument: Argument{0, "viewname"}},
	{Name: "reverse_lazy", Packages: djangoPackages, Argument: Argument{0, "viewname"}},
	{Name: "redirect", Packages: djangoPackages, Argument: Argument{0, "to"}},
	{Name: "resolve_url", Packages: djangoPackages, Argument: Argument{0, "to"}},
	{Name: "url_for", Argument: Argument{0, "endpoint"}, TakesEndpoint: true},
	{Name: "url_path_for", Argument: Argument{0, "name"}, TakesEndpoint: true},
}

// EndpointWords show that a module may keep or compare the name of an endpoint, as in request.endpoint == "login".
var EndpointWords = []string{"endpoint", "login_view", "refresh_view", "view_functions"}

// URLTag is Django's template tag that takes the name of a route.
const URLTag = "url"

// Converters gives the regular expression for each converter of a pattern's parameter. The first is the default.
type Converters []Row[string]

const uuidRegexp = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"

// The built-in converters.
var (
	DjangoConverters    = Converters{{"str", "[^/]+"}, {"int", "[0-9]+"}, {"slug", "[-a-zA-Z0-9_]+"}, {"uuid", uuidRegexp}, {"path", ".+"}}
	FlaskConverters     = Converters{{"string", "[^/]+"}, {"int", `\d+`}, {"float", `\d+\.\d+`}, {"uuid", "(?i:" + uuidRegexp + ")"}, {"path", "[^/].*?"}}
	StarletteConverters = Converters{
		{"str", "[^/]+"}, {"int", "[0-9]+"}, {"float", `[0-9]+(?:\.[0-9]+)?`}, {"path", ".*"},
		{"uuid", "(?i:[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12})"},
	}
)
