package flow

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// convention is how a framework or tool finds code that nothing names.
// Decorators that register, and members of a library's subclasses, need no entry: they count anyway.
type convention struct {
	name string
	// imported is a package that the project must import for the convention to hold; "" if it always does.
	imported string
	// files are loaded by their paths, and names are then looked up in them.
	files, names []string
	// apps are what a module calls to become something that the framework's command can serve.
	apps []string
	// A test that loads the framework may have it run all that, or, if it needsClient, one that also speaks of a client.
	runsInTests, needsClient bool
	// fieldsOf are decorators and bases that make use of a class's variables. Deriving from one registers nothing.
	fieldsOf []string
}

var conventions = []convention{
	{name: "Python", files: []string{"**/__main__.py", "**/sitecustomize.py", "**/usercustomize.py"}},
	{name: "a build tool", files: []string{"**/setup.py", "**/hatch_build.py", "**/pdm_build.py"}, names: []string{"pdm_build_*", "get_build_hook"}},
	{name: "a task runner", files: []string{"**/noxfile.py", "**/fabfile.py", "**/dodo.py", "**/locustfile.py", "tasks.py"}, names: []string{"task_*"}},
	{name: "a web server", files: []string{"**/{wsgi,asgi}.py", "**/gunicorn*conf*.py"}, names: []string{"[a-z]*"}},
	{name: "Sphinx", files: []string{"**/{doc,docs}/**/*.py"}, names: []string{"setup", "linkcode_resolve"}},
	{name: "Alembic", imported: "alembic", files: []string{"**/versions/*.py", "**/{alembic,migrations}/env.py"}, names: []string{"[a-z]*"}},
	{
		name: "Django", imported: "django", runsInTests: true,
		files: []string{
			"**/{manage,settings,admin,apps,models}.py", "**/{settings,migrations,templatetags}/*.py", "**/{admin,models}/__init__.py", "**/locale/*/formats.py",
		},
		names: []string{"Migration", "register", "default_app_config", settingName},
	},
	{
		name: "Django", imported: "django", runsInTests: true, needsClient: true,
		files: []string{"**/urls.py", "**/urls/*.py", "**/management/commands/[!_]*.py"}, names: []string{"Command", "urlpatterns", "app_name", "handler[45]0[0-9]"},
	},
	{name: "Flask", imported: "flask", apps: []string{"flask.Flask"}},
	{name: "FastAPI", imported: "fastapi", apps: []string{"fastapi.FastAPI"}},
	{name: "Click", imported: "click", apps: []string{"click.command", "click.group"}},
	{name: "Typer", imported: "typer", apps: []string{"typer.Typer"}},
	{name: "Celery", imported: "celery", files: []string{"**/{tasks,celery,celeryconfig}.py", "**/tasks/__init__.py"}, apps: []string{"celery.Celery", "celery.shared_task"}},
	{name: "Pydantic", fieldsOf: []string{"pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "pydantic.dataclasses.dataclass"}},
	{name: "dataclasses", fieldsOf: []string{"dataclasses.dataclass", "attr.s", "attr.define", "attrs.define", "attrs.frozen", "msgspec.Struct"}},
}

// settingName stands among names for any that is in capitals.
const settingName = "SETTING"

func usesFields(name string) bool {
	return slices.ContainsFunc(conventions, func(c convention) bool { return slices.Contains(c.fieldsOf, name) })
}

// importedNames returns the record of each name that the project imports or offers.
func (p *Project) importedNames() map[string]int {
	ids := map[string]int{}
	for _, key := range index.All(p.reader, index.Keys) {
		ids[key.Key] = key.ID
	}
	return ids
}

// activeConventions returns the conventions that hold for the project.
func activeConventions(imported map[string]int) (active []*convention) {
	tops := map[string]bool{"": true}
	for name := range imported {
		top, _, _ := strings.Cut(name, ".")
		tops[top] = true
	}
	for i := range conventions {
		if tops[conventions[i].imported] {
			active = append(active, &conventions[i])
		}
	}
	return active
}

// foundBy returns what a convention loads or looks up.
func (p *Project) foundBy(c *convention) (found []node) {
	for m, module := range p.Modules {
		if !slices.ContainsFunc(c.files, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, module.Path) }) {
			continue
		}
		found = append(found, p.loading(m))
		for _, global := range p.globals(m) {
			isSetting := global.name == strings.ToUpper(global.name) && slices.Contains(c.names, settingName) &&
				(strings.Contains(module.Path, "settings") || strings.HasSuffix(module.Path, "formats.py"))
			isApp := strings.HasSuffix(module.Path, "apps.py") && p.symbols[global.target].Kind == index.ClassTarget
			if isSetting || isApp || matchesAny(c.names, global.name) {
				found = append(found, global.target)
			}
		}
	}
	for _, group := range p.groups {
		if c.apps == nil || !slices.ContainsFunc(group.Outside, func(name string) bool { return slices.Contains(c.apps, name) }) {
			continue
		}
		for use := range group.Uses {
			if use.Role == facts.Calls {
				found = append(found, p.node(use.Owner), p.loading(use.Owner.Module))
			}
		}
	}
	return found
}
