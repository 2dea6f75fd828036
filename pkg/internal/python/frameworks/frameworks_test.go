package frameworks

import (
	"path"
	"slices"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
)

func TestRowsAreWellFormed(t *testing.T) {
	for _, f := range All {
		patterns := slices.Concat(f.ModuleHooks, f.ClassHooks)
		for _, c := range f.Conventions {
			assert.True(t, c.Files != nil || c.Apps != nil, "%s has a convention that finds nothing", f.Name)
			assert.True(t, c.Trigger != OnImport || f.Package != "", "%s needs a Package to be triggered by its import", f.Name)
			for _, pattern := range c.Files {
				assert.True(t, doublestar.ValidatePattern(pattern), "%s: %s", f.Name, pattern)
			}
			patterns = append(patterns, c.Names...)
		}
		for _, pattern := range patterns {
			_, err := path.Match(pattern, "")
			assert.NoError(t, err, "%s: %s", f.Name, pattern)
		}
		for i, call := range f.Calls {
			assert.Same(t, &f.Calls[i], CallNamed(call.Name), "another row hides %s of %s", call.Name, f.Name)
		}
	}
}

func TestConventions(t *testing.T) {
	type finder struct {
		framework string
		trigger   Trigger
	}
	for _, c := range []struct {
		imported, file, name string
		isClass              bool
		want                 []finder
	}{
		{"django", "shop/apps.py", "ShopConfig", true, []finder{{"Django", OnImport}}},
		{"django", "shop/apps.py", "helper", false, nil},
		{"flask", "shop/apps.py", "ShopConfig", true, nil},
		{"django", "site/settings/base.py", "DEBUG", false, []finder{{"Django", OnImport}}},
		{"django", "shop/models.py", "LIMIT", false, nil},
		{"django", "shop/urls.py", "handler404", false, []finder{{"Django", WithClient}}},
		{"django", "shop/management/commands/sync.py", "Command", true, []finder{{"Django", WithClient}}},
		{"django", "shop/management/commands/_base.py", "Command", true, nil},
		{"alembic", "db/versions/0001_start.py", "upgrade", false, []finder{{"Alembic", OutsideTests}}},
		{"", "docs/conf.py", "setup", false, []finder{{"Sphinx", OutsideTests}}},
		{"", "site/wsgi.py", "application", false, []finder{{"a web server", OutsideTests}}},
	} {
		var found []finder
		for _, d := range Discoveries(func(top string) bool { return top == c.imported }) {
			if slices.ContainsFunc(d.Conventions, func(row *Convention) bool { return row.Loads(c.file) && row.LooksUp(c.name, c.isClass) }) {
				found = append(found, finder{d.Framework.Name, d.Trigger})
			}
		}
		assert.Equal(t, c.want, found, "%s in %s", c.name, c.file)
	}
}

func TestCallNamed(t *testing.T) {
	for name, want := range map[string]Effect{
		"fixture": DefinesFixture, "usefixtures": RequestsFixtures, "patch": PatchesPath, "setuptools.setup": DeclaresProject,
		"pytest.param": GroupsParameters, "param": Ordinary, "setup": Ordinary, "pitch": Ordinary, "": Ordinary,
	} {
		assert.Equal(t, want, CallNamed(name).Effect, name)
	}
}

func TestNames(t *testing.T) {
	for rule, c := range map[string]struct {
		holds   func(string) bool
		yes, no []string
	}{
		"module hook":   {IsModuleHook, []string{"pytest_configure", "setUpModule", "teardown_module", "pytestmark"}, []string{"setUp", "helper"}},
		"class hook":    {IsClassHook, []string{"setUpClass", "setup_method", "pytest_generate_tests"}, []string{"pytest_configure", "setup_db"}},
		"conftest hook": {IsConftestHook, []string{"pytest_addoption", "collect_ignore_glob"}, []string{"setup", "pytestmark"}},
		"test file":     {IsTestStem, []string{"test_cart", "cart_test", "tests", "conftest"}, []string{"testing", "contest"}},
		"mark":          {IsMark, []string{"pytest.mark.slow", "mark.slow"}, []string{"benchmark.slow", "pytest.mark"}},
		"patch":         {IsSurelyPatch, []string{"patch", "mock.patch", "monkeypatch.setattr"}, []string{"client.patch"}},
		"client":        {IsClientWord, []string{"client", "APIClient", "call_command"}, []string{"clients", ""}},
		"fields":        {UsesFields, []string{"attrs.define", "pydantic.BaseModel"}, []string{"django.db.models.Model"}},
		"loaded":        {IsLoadedByName, []string{"conftest", "__main__"}, []string{"main"}},
	} {
		for _, name := range slices.Concat(c.yes, c.no) {
			assert.Equal(t, slices.Contains(c.yes, name), c.holds(name), "%s: %q", rule, name)
		}
	}
}
