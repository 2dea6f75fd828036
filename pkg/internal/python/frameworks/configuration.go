package frameworks

import (
	"path"
	"strings"
)

// ConfigLoader is a method or function that reads the settings in a module, which it is given by name.
type ConfigLoader struct {
	Package, Name string
	Argument      Argument
	// TakesPath is set if the module is given as a file, and TakesVariable if as a variable of the environment that names one.
	TakesPath, TakesVariable bool
	// Reads reports whether a global is a setting.
	Reads func(name string) bool
}

// ConfigLoaders lists them.
var ConfigLoaders = []ConfigLoader{
	{Package: "flask", Name: "from_object", Argument: Argument{0, "obj"}, Reads: IsSettingName},
	{Package: "flask", Name: "from_pyfile", Argument: Argument{0, "filename"}, TakesPath: true, Reads: IsSettingName},
	{Package: "flask", Name: "from_envvar", Argument: Argument{0, "variable_name"}, TakesVariable: true, Reads: IsSettingName},
	{Package: "celery", Name: "config_from_object", Argument: Argument{0, "obj"}, Reads: isPublic},
	{Package: "celery", Name: "config_from_envvar", Argument: Argument{0, "variable_name"}, TakesVariable: true, Reads: isPublic},
	{Package: "celery", Name: "Celery", Argument: Argument{-1, "config_source"}, Reads: isPublic},
}

func isPublic(name string) bool { return !strings.HasPrefix(name, "_") }

// LooksLikeConfig reports whether a file's path suggests that it holds settings.
func LooksLikeConfig(file string) bool {
	last := path.Base(path.Dir(file)) + "/" + path.Base(file)
	return strings.Contains(last, "config") || strings.Contains(last, "settings")
}

// FormatsSetting names the packages in which Django looks for <locale>/FormatsModule.
const FormatsSetting, FormatsModule = "FORMAT_MODULE_PATH", "formats"

// IncludesURLs is the short name of the function that takes a URL module.
const IncludesURLs = "django.include"

// IncludedURLs is its argument.
var IncludedURLs = Argument{0, "arg"}

var urlModuleNames = []string{URLPatterns, AppNameVariable, "handler[45]0[0-9]"}

// IsURLModuleName reports whether Django looks up a global of a URL module.
func IsURLModuleName(name string) bool { return matchesAny(urlModuleNames, name) }
