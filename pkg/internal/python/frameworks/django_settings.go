package frameworks

import (
	"path"
	"slices"
	"strings"
)

// The names by which code gets at Django's settings.
const (
	SettingsPackage  = "django"
	SettingsObject   = "django.conf.settings"
	SettingsVariable = "DJANGO_SETTINGS_MODULE"
	SettingsFixture  = "settings" // of pytest-django
	WrappedSettings  = "_wrapped" // an attribute of the object that has the settings too
	// InstalledApps is a setting that only a settings module has. Its strings name packages.
	InstalledApps = "INSTALLED_APPS"
)

// SettingsOverriders are the short names of the functions whose keywords are settings.
var SettingsOverriders = []string{"django.override_settings", "django.modify_settings", "django.configure"}

// SettingsMethods are the methods of a test case whose keywords are settings.
var SettingsMethods = []string{"settings", "modify_settings"}

// IsSettingName reports whether Django takes a global of a settings module as a setting.
func IsSettingName(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

// LooksLikeSettings reports whether a file is named as settings modules are, or lies in a package that is.
func LooksLikeSettings(file string) bool {
	return strings.Contains(path.Base(file), "settings") || IsInSettingsPackage(file)
}

// IsInSettingsPackage reports whether a file lies in a folder into which settings are split.
func IsInSettingsPackage(file string) bool { return strings.Contains("/"+file, "/settings/") }

// IsDjangoSetting reports whether Django itself reads a setting.
func IsDjangoSetting(name string) bool { return matchesAny(djangoSettings, name) }

// SettingReader returns what reads a setting from outside the project, or "" if nothing is known to.
// Libraries start their settings with their own names, so it is also given the top-level packages that the project uses.
func SettingReader(name string, packages []string) string {
	if IsDjangoSetting(name) {
		return django.Name
	}
	for _, top := range packages {
		prefix := strings.ToUpper(strings.TrimPrefix(top, "django_"))
		if top != SettingsPackage && (name == prefix || strings.HasPrefix(name, prefix+"_")) {
			return top
		}
		if at := slices.IndexFunc(librarySettings, func(l settingsOf) bool { return l.top == top }); at >= 0 && matchesAny(librarySettings[at].patterns, name) {
			return top
		}
	}
	return ""
}

// djangoSettings are shell patterns for the settings of Django and its contrib apps, with those that older releases read.
var djangoSettings = []string{
	"ABSOLUTE_URL_OVERRIDES", "ADMINS", "ALLOWED_HOSTS", "APPEND_SLASH", "ASGI_APPLICATION", "AUTHENTICATION_BACKENDS", "AUTH_PASSWORD_VALIDATORS",
	"AUTH_USER_MODEL", "CACHES", "CACHE_MIDDLEWARE_*", "CSRF_*", "DATABASES", "DATABASE_ROUTERS", "DATA_UPLOAD_MAX_*", "DATETIME_FORMAT",
	"DATETIME_INPUT_FORMATS", "DATE_FORMAT", "DATE_INPUT_FORMATS", "DEBUG", "DEBUG_PROPAGATE_EXCEPTIONS", "DECIMAL_SEPARATOR", "DEFAULT_AUTO_FIELD",
	"DEFAULT_CHARSET", "DEFAULT_EXCEPTION_REPORTER*", "DEFAULT_FILE_STORAGE", "DEFAULT_FROM_EMAIL", "DEFAULT_INDEX_TABLESPACE", "DEFAULT_TABLESPACE",
	"DISALLOWED_USER_AGENTS", "EMAIL_BACKEND", "EMAIL_FILE_PATH", "EMAIL_HOST*", "EMAIL_PORT", "EMAIL_SSL_*", "EMAIL_SUBJECT_PREFIX", "EMAIL_TIMEOUT",
	"EMAIL_USE_*", "FILE_UPLOAD_*", "FIRST_DAY_OF_WEEK", "FIXTURE_DIRS", "FORCE_SCRIPT_NAME", "FORMAT_MODULE_PATH", "FORMS_URLFIELD_ASSUME_HTTPS",
	"FORM_RENDERER", "GDAL_LIBRARY_PATH", "GEOIP_*", "GEOS_LIBRARY_PATH", "IGNORABLE_404_URLS", InstalledApps, "INTERNAL_IPS", "LANGUAGES",
	"LANGUAGES_BIDI", "LANGUAGE_CODE", "LANGUAGE_COOKIE_*", "LOCALE_PATHS", "LOGGING", "LOGGING_CONFIG", "LOGIN_REDIRECT_URL", "LOGIN_URL",
	"LOGOUT_REDIRECT_URL", "MANAGERS", "MEDIA_ROOT", "MEDIA_URL", "MESSAGE_LEVEL", "MESSAGE_STORAGE", "MESSAGE_TAGS", "MIDDLEWARE", "MIGRATION_MODULES",
	"MONTH_DAY_FORMAT", "NUMBER_GROUPING", "PASSWORD_HASHERS", "PASSWORD_RESET_TIMEOUT", "POSTGIS_VERSION", "PREPEND_WWW", "ROOT_URLCONF", "SECRET_KEY",
	"SECRET_KEY_FALLBACKS", "SECURE_CONTENT_TYPE_NOSNIFF", "SECURE_CROSS_ORIGIN_OPENER_POLICY", "SECURE_CSP*", "SECURE_HSTS_*", "SECURE_PROXY_SSL_HEADER",
	"SECURE_REDIRECT_EXEMPT", "SECURE_REFERRER_POLICY", "SECURE_SSL_*", "SERIALIZATION_MODULES", "SERVER_EMAIL", "SESSION_CACHE_ALIAS", "SESSION_COOKIE_*",
	"SESSION_ENGINE", "SESSION_EXPIRE_AT_BROWSER_CLOSE", "SESSION_FILE_PATH", "SESSION_SAVE_EVERY_REQUEST", "SESSION_SERIALIZER", "SETTINGS_MODULE",
	"SHORT_DATETIME_FORMAT", "SHORT_DATE_FORMAT", "SIGNING_BACKEND", "SILENCED_SYSTEM_CHECKS", "SITE_ID", "SPATIALITE_LIBRARY_PATH", "STATICFILES_*",
	"STATIC_ROOT", "STATIC_URL", "STORAGES", "TASKS", "TEMPLATES", "TEST_NON_SERIALIZED_APPS", "TEST_RUNNER", "THOUSAND_SEPARATOR", "TIME_FORMAT",
	"TIME_INPUT_FORMATS", "TIME_ZONE", "URLIZE_ASSUME_HTTPS", "USE_I18N", "USE_L10N", "USE_THOUSAND_SEPARATOR", "USE_TZ", "USE_X_FORWARDED_*",
	"WSGI_APPLICATION", "X_FRAME_OPTIONS", "YEAR_MONTH_FORMAT",
}

type settingsOf struct {
	top      string
	patterns []string
}

// librarySettings has the settings that do not start with the name of the package that reads them.
var librarySettings = []settingsOf{
	{"allauth", []string{"ACCOUNT_*", "SOCIALACCOUNT_*", "MFA_*", "HEADLESS_*"}},
	{"celery", []string{"CELERY*", "BROKER_*"}},
	{"channels", []string{"CHANNEL_LAYERS"}},
	{"compressor", []string{"COMPRESS_*"}},
	{"corsheaders", []string{"CORS_*"}},
	{"crispy_forms", []string{"CRISPY_*"}},
	{"django_extensions", []string{"BASE_DIR", "SHELL_PLUS*", "GRAPH_MODELS"}},
	{"django_q", []string{"Q_CLUSTER"}},
	{"drf_spectacular", []string{"SPECTACULAR_SETTINGS"}},
	{"drf_yasg", []string{"SWAGGER_SETTINGS", "REDOC_SETTINGS"}},
	{"graphene_django", []string{"GRAPHENE"}},
	{"rest_framework_simplejwt", []string{"SIMPLE_JWT"}},
	{"social_django", []string{"SOCIAL_AUTH_*"}},
	{"storages", []string{"AWS_*", "AZURE_*", "GS_*", "DROPBOX_*", "SFTP_*"}},
	{"wagtail", []string{"WAGTAIL*"}},
}

// ListsPackages reports whether a variable of a settings module is named as the lists of apps and middleware are.
func ListsPackages(variable string) bool {
	return strings.HasSuffix(variable, "APPS") || strings.Contains(variable, "MIDDLEWARE")
}
