package frameworks

var django = Framework{
	Name: "Django", Package: "django",
	Conventions: []Convention{
		{Files: djangoStartup, Names: []string{"Migration", "register", "default_app_config"}, Trigger: OnImport},
		{Files: djangoStartup, PathContains: "settings", Every: Setting, Trigger: OnImport},
		{Files: djangoStartup, PathContains: "formats.py", Every: Setting, Trigger: OnImport},
		{Files: djangoStartup, PathContains: "apps.py", Every: Class, Trigger: OnImport},
		{
			Files: []string{"**/urls.py", "**/urls/*.py", "**/management/commands/[!_]*.py"},
			Names: []string{"Command", "urlpatterns", "app_name", "handler[45]0[0-9]"}, Trigger: WithClient,
		},
	},
	ClientWords: []string{"call_command", "reverse", "reverse_lazy", "resolve", "live_server", "live_server_url"},
}

// djangoStartup are the files that Django may import as it starts.
var djangoStartup = []string{
	"**/{manage,settings,admin,apps,models}.py", "**/{settings,migrations,templatetags}/*.py", "**/{admin,models}/__init__.py", "**/locale/*/formats.py",
}

const djangoTests = "tests"

// AppTestsFile is where a Django app keeps its tests. pytest does not collect it by default.
const AppTestsFile = djangoTests + ".py"

// DiscoversModules imports the submodules of the given names from every installed app.
const DiscoversModules = "django.utils.module_loading.autodiscover_modules"

// DataFixtureFolder holds the files that loaddata and a test's fixtures name, with or without their extension.
const DataFixtureFolder = "fixtures"
