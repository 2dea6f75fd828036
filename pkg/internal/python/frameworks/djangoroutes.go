package frameworks

// The names by which Django finds a project's routes.
const (
	RootURLsSetting      = "ROOT_URLCONF"
	InstalledAppsSetting = "INSTALLED_APPS"
	UserModelSetting     = "AUTH_USER_MODEL"
	StaticURLSetting     = "STATIC_URL"
	URLPatterns          = "urlpatterns"
	AppNameVariable      = "app_name"
	GetURLs              = "get_urls"
	AsView               = "as_view"
	AppConfigClass       = "django.apps.AppConfig"
	AdminSiteClass       = "django.contrib.admin.AdminSite"
	AdminNamespace       = "admin"
	DefaultUserModel     = "django.contrib.auth.models.User"
	UserAdminClass       = "django.contrib.auth.admin.UserAdmin"
)

const (
	authViews  = "django.contrib.auth.views."
	adminSite  = AdminSiteClass + "."
	modelAdmin = "django.contrib.admin.ModelAdmin."
)

// URLModule is a library's module of URL patterns.
type URLModule struct {
	AppName string
	Routes  []LibraryRoute
}

// URLModules lists them by their exact names.
var URLModules = []Row[URLModule]{
	{"django.contrib.auth.urls", URLModule{Routes: []LibraryRoute{
		{Pattern: "login/", Name: "login", Handler: authViews + "LoginView"},
		{Pattern: "logout/", Name: "logout", Handler: authViews + "LogoutView"},
		{Pattern: "password_change/", Name: "password_change", Handler: authViews + "PasswordChangeView"},
		{Pattern: "password_change/done/", Name: "password_change_done", Handler: authViews + "PasswordChangeDoneView"},
		{Pattern: "password_reset/", Name: "password_reset", Handler: authViews + "PasswordResetView"},
		{Pattern: "password_reset/done/", Name: "password_reset_done", Handler: authViews + "PasswordResetDoneView"},
		{Pattern: "reset/<uidb64>/<token>/", Name: "password_reset_confirm", Handler: authViews + "PasswordResetConfirmView"},
		{Pattern: "reset/done/", Name: "password_reset_complete", Handler: authViews + "PasswordResetCompleteView"},
	}}},
	{"django.conf.urls.i18n", URLModule{Routes: []LibraryRoute{{Pattern: "setlang/", Name: "set_language", Handler: "django.views.i18n.set_language"}}}},
	{"django.contrib.flatpages.urls", URLModule{Routes: []LibraryRoute{
		{Pattern: "<path:url>", Name: "django.contrib.flatpages.views.flatpage", Handler: "django.contrib.flatpages.views.flatpage"},
	}}},
	{"rest_framework.urls", URLModule{AppName: "rest_framework", Routes: []LibraryRoute{
		{Pattern: "login/", Name: "login", Handler: authViews + "LoginView"},
		{Pattern: "logout/", Name: "logout", Handler: authViews + "LogoutView"},
	}}},
}

// FolderRoute is what static() adds, after its prefix.
var FolderRoute = LibraryRoute{Pattern: "(?P<path>.*)$", Handler: "django.views.static.serve", IsRegexp: true}

// AdminRoutes come before those of an admin site's models.
var AdminRoutes = []LibraryRoute{
	{Pattern: "", Name: "index", Handler: adminSite + "index"},
	{Pattern: "login/", Name: "login", Handler: adminSite + "login"},
	{Pattern: "logout/", Name: "logout", Handler: adminSite + "logout"},
	{Pattern: "password_change/", Name: "password_change", Handler: adminSite + "password_change"},
	{Pattern: "password_change/done/", Name: "password_change_done", Handler: adminSite + "password_change_done"},
	{Pattern: "autocomplete/", Name: "autocomplete", Handler: adminSite + "autocomplete_view"},
	{Pattern: "jsi18n/", Name: "jsi18n", Handler: adminSite + "i18n_javascript"},
	{Pattern: "r/<path:content_type_id>/<path:object_id>/", Name: "view_on_site", Handler: "django.contrib.contenttypes.views.shortcut"},
}

// LastAdminRoutes come after them. {} stands for the labels of the models' apps.
var LastAdminRoutes = []LibraryRoute{
	{Pattern: "^(?P<app_label>{})/$", Name: "app_list", Handler: adminSite + "app_index", IsRegexp: true},
	{Pattern: "(?P<url>.*)$", Handler: adminSite + "catch_all_view", IsRegexp: true},
}

// ModelAdminRoutes are those of each model. {} stands for its app's label and its name.
var ModelAdminRoutes = []LibraryRoute{
	{Pattern: "", Name: "{}_changelist", Handler: modelAdmin + "changelist_view"},
	{Pattern: "add/", Name: "{}_add", Handler: modelAdmin + "add_view"},
	{Pattern: "<path:object_id>/history/", Name: "{}_history", Handler: modelAdmin + "history_view"},
	{Pattern: "<path:object_id>/delete/", Name: "{}_delete", Handler: modelAdmin + "delete_view"},
	{Pattern: "<path:object_id>/change/", Name: "{}_change", Handler: modelAdmin + "change_view"},
	{Pattern: "<path:object_id>/", Handler: "django.views.generic.RedirectView"},
}

// UserAdminRoute is what UserAdmin puts before them.
var UserAdminRoute = LibraryRoute{Pattern: "<id>/password/", Name: "auth_user_password_change", Handler: UserAdminClass + ".user_change_password"}

// AdminModels gives the models that a library's app adds to the default admin site. Django's other apps add none.
var AdminModels = []Row[[]string]{
	{"django.contrib.auth", []string{"django.contrib.auth.models.Group", DefaultUserModel}},
	{"django.contrib.flatpages", []string{"django.contrib.flatpages.models.FlatPage"}},
	{"django.contrib.redirects", []string{"django.contrib.redirects.models.Redirect"}},
	{"django.contrib.sites", []string{"django.contrib.sites.models.Site"}},
	{"rest_framework.authtoken", []string{"rest_framework.authtoken.models.TokenProxy"}},
	{"rest_framework", nil}, {"corsheaders", nil}, {"django_filters", nil}, {"django_extensions", nil}, {"crispy_forms", nil},
	{"debug_toolbar", nil}, {"drf_spectacular", nil}, {"storages", nil},
}

// RestAction is a method of a viewset that a router serves.
type RestAction struct {
	Name, Method string
	IsDetail     bool
}

// RestActions are the standard ones.
var RestActions = []RestAction{
	{"list", "GET", false}, {"create", "POST", false},
	{"retrieve", "GET", true}, {"update", "PUT", true}, {"partial_update", "PATCH", true}, {"destroy", "DELETE", true},
}

// RestRoot is the index that DefaultRouter adds.
var RestRoot = LibraryRoute{Name: "api-root", Handler: "rest_framework.routers.APIRootView", Methods: "GET"}

// The suffixes for a response's format, in a regular expression and in a path.
const (
	FormatSuffixRegexp = `\.(?P<format>[a-z0-9]+)/?$`
	FormatSuffixPath   = "<drf_format_suffix:format>"
)

// FormatSuffixConverter is the converter in FormatSuffixPath.
var FormatSuffixConverter = Row[string]{"drf_format_suffix", `\.[a-z0-9]+/?`}

const formMethods = "get post put"

// ViewMembers gives, for the libraries' views and mixins, their HTTP methods or a viewset's actions. Those of a decorator are all that it allows.
var ViewMembers = []Row[string]{
	{"django.views.View", ""}, {"django.views.TemplateView", "get"}, {"django.views.RedirectView", "get post put patch delete"},
	{"django.views.DetailView", "get"}, {"django.views.ListView", "get"}, {"django.views.BaseDetailView", "get"}, {"django.views.BaseListView", "get"},
	{"django.views.FormView", formMethods}, {"django.views.CreateView", formMethods}, {"django.views.UpdateView", formMethods},
	{"django.views.BaseFormView", formMethods}, {"django.views.BaseCreateView", formMethods}, {"django.views.BaseUpdateView", formMethods},
	{"django.views.ProcessFormView", formMethods}, {"django.views.DeleteView", "get post delete"}, {"django.views.BaseDeleteView", "get post delete"},
	{"django.views.DeletionMixin", "post delete"}, {"django.views.JavaScriptCatalog", "get"},
	{"django.views.ArchiveIndexView", "get"}, {"django.views.YearArchiveView", "get"}, {"django.views.MonthArchiveView", "get"},
	{"django.views.WeekArchiveView", "get"}, {"django.views.DayArchiveView", "get"}, {"django.views.TodayArchiveView", "get"}, {"django.views.DateDetailView", "get"},
	{"django.views.BaseArchiveIndexView", "get"}, {"django.views.BaseYearArchiveView", "get"}, {"django.views.BaseMonthArchiveView", "get"},
	{"django.views.BaseWeekArchiveView", "get"}, {"django.views.BaseDayArchiveView", "get"}, {"django.views.BaseTodayArchiveView", "get"},
	{"django.views.BaseDateDetailView", "get"}, {"django.views.BaseDateListView", "get"}, {"django.views.JSONCatalog", "get"},
	{"django.views.require_GET", "get"}, {"django.views.require_safe", "get"}, {"django.views.require_POST", "post"},
	{authViews + "LoginView", formMethods}, {authViews + "LogoutView", "post"}, {authViews + "PasswordChangeView", formMethods},
	{authViews + "PasswordResetView", formMethods}, {authViews + "PasswordResetConfirmView", formMethods}, {authViews + "PasswordChangeDoneView", "get"},
	{authViews + "PasswordResetDoneView", "get"}, {authViews + "PasswordResetCompleteView", "get"},

	{"rest_framework.APIView", ""}, {"rest_framework.GenericAPIView", ""}, {"rest_framework.ListAPIView", "get"}, {"rest_framework.RetrieveAPIView", "get"},
	{"rest_framework.CreateAPIView", "post"}, {"rest_framework.UpdateAPIView", "put patch"}, {"rest_framework.DestroyAPIView", "delete"},
	{"rest_framework.ListCreateAPIView", "get post"}, {"rest_framework.RetrieveUpdateAPIView", "get put patch"},
	{"rest_framework.RetrieveDestroyAPIView", "get delete"}, {"rest_framework.RetrieveUpdateDestroyAPIView", "get put patch delete"},
	{"rest_framework.ViewSet", ""}, {"rest_framework.GenericViewSet", ""}, {"rest_framework.ReadOnlyModelViewSet", "list retrieve"},
	{"rest_framework.ModelViewSet", "list create retrieve update partial_update destroy"},
	{"rest_framework.ListModelMixin", "list"}, {"rest_framework.CreateModelMixin", "create"}, {"rest_framework.RetrieveModelMixin", "retrieve"},
	{"rest_framework.UpdateModelMixin", "update partial_update"}, {"rest_framework.DestroyModelMixin", "destroy"},

	{"flask.MethodView", ""}, {"starlette.HTTPEndpoint", ""},
}

// FlaskView is the class-based view whose one method serves what its variable "methods" lists.
const FlaskView = "flask.views.View"
