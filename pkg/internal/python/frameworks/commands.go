package frameworks

// ModuleWords are the options, settings and programs that a module's name follows, even a name without a dot:
//
//	celery -A shop worker
var ModuleWords = []string{
	"-m", "-A", "--app", "--module", "--settings", "--ds", "gunicorn", "uvicorn", "hypercorn", "daphne", "module", "module:",
	"FLASK_APP", "FLASK_APP:", "CELERY_APP", "DJANGO_SETTINGS_MODULE", "DJANGO_SETTINGS_MODULE:",
}

// ModuleRunners are the programs, other than Python itself, whose options name a module.
var ModuleRunners = []string{"celery", "flask", "quart", "uv", "uwsgi", "debugpy", "django-admin", "manage.py", "torchrun", "PY", PytestCommand}

// OptionOwners are the programs whose own -m or -A option names no module.
var OptionOwners = []string{PytestCommand, "git", "grep", "tox", "mkdir", "install", "useradd", "docker"}

// ImageWords are the words that a container image follows, whose name:tag looks like module:name.
var ImageWords = []string{"image:", "image", "FROM", "-t", "--tag"}

// PackageListWords start the lists, in packaging metadata and in Django's settings, whose strings are the names of modules.
var PackageListWords = []string{"packages", "py-modules", "py_modules", "INSTALLED_APPS", "AppConfig"}
