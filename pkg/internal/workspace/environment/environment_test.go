package environment

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

const sitePackages = "project/.venv/lib/python3.12/site-packages/"

// machine is a folder that holds a project with a .venv, and whatever else a test needs. In a path, @ stands for
// site-packages. In a file, $ROOT stands for the folder.
type machine struct {
	*testing.T
	root string
	tree *workspace.Tree
}

func newMachine(t *testing.T, files map[string]string) machine {
	testenv.Isolate(t)
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	m := machine{T: t, root: root}
	m.write(map[string]string{"project/.venv/pyvenv.cfg": "", "@README.txt": ""})
	m.write(files)
	m.tree, err = workspace.Open(m.path("project"))
	require.NoError(t, err)
	t.Cleanup(m.tree.Close)
	return m
}

func (m machine) path(name string) string {
	return filepath.Join(m.root, strings.Replace(name, "@", sitePackages, 1))
}

func (m machine) short(path string) string {
	return strings.Replace(strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, m.root)), "/"), sitePackages, "@", 1)
}

func (m machine) write(files map[string]string) {
	for name, content := range files {
		testenv.Write(m, "", map[string]string{m.path(name): strings.ReplaceAll(content, "$ROOT", filepath.ToSlash(m.root))})
	}
}

func (m machine) link(name, target string) {
	require.NoError(m, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	if os.Symlink(m.path(target), m.path(name)) != nil {
		m.Skip("needs symbolic links")
	}
}

// install writes files to site-packages with a RECORD, as pip would. Those that start with / go into the .dist-info.
func (m machine) install(nameAndVersion string, files map[string]string) {
	info := nameAndVersion + distInfo
	record := info + "/RECORD,,\r\n"
	for name, content := range files {
		if name[0] == '/' {
			name = info + name
		}
		m.write(map[string]string{"@" + name: content})
		record += fmt.Sprintf("%s,sha256=%s,%d\r\n", name, digestOf(content), len(content))
	}
	m.write(map[string]string{"@" + info + "/RECORD": record})
}

func (m machine) open() *Environment {
	chosen, problems := m.tree.ChooseEnvironment("", workspace.Environment{})
	require.Empty(m, problems)
	return Open(m.tree, chosen)
}

// expect compares modules with descriptions that name their files, flags and distributions. "" means not found.
func (m machine) expect(e *Environment, modules map[string]string) {
	m.Helper()
	for name, want := range modules {
		found, ok := e.Locate(name)
		words := []string{m.short(found.Source), m.short(found.Stub), map[bool]string{true: "package"}[found.IsPackage], map[bool]string{true: "compiled"}[found.IsCompiled]}
		for _, d := range []*Distribution{found.Distribution, found.StubDistribution} {
			if d != nil {
				words = append(words, d.Name+"="+d.Version+map[bool]string{true: "(keyless)"}[d.Key == ""])
			}
		}
		assert.Equal(m, want, strings.Join(strings.Fields(strings.Join(words, " ")), " "), name)
		assert.Equal(m, want != "", ok, name)
	}
}

func (m machine) filesOf(d *Distribution) (files []string) {
	for _, file := range d.Files() {
		files = append(files, m.short(file))
	}
	return files
}

func TestImportRules(t *testing.T) {
	m := newMachine(t, map[string]string{"@loose/__init__.py": "", "@loose/a.py": ""})
	m.install("Web_Kit-1.0", map[string]string{
		"webkit/__init__.py": "", "webkit/views.py": "", "webkit/views.pyi": "", "webkit/forms.py": "", "webkit/forms.pyi": "",
		"webkit/both.py": "", "webkit/both/__init__.py": "", "webkit/plain.py": "", "webkit/plain/data.py": "",
		"webkit/fast.cpython-312-darwin.so": "", "webkit/faster.pyd": "", "webkit/faster.py": "",
		"webkit/rust.abi3.so": "", "webkit/rust/__init__.pyi": "", "webkit/rust/keys.pyi": "",
	})
	m.install("types_webkit-2.0", map[string]string{"webkit-stubs/__init__.pyi": "", "webkit-stubs/views.pyi": "", "absent-stubs/__init__.pyi": ""})
	m.install("protobuf-5.0", map[string]string{"google/protobuf/__init__.py": "", "/top_level.txt": "google\n"})
	m.install("google_auth-2.0", map[string]string{"google/auth/__init__.py": ""})
	m.expect(m.open(), map[string]string{
		"webkit":            "@webkit/__init__.py @webkit-stubs/__init__.pyi package web_kit=1.0 types_webkit=2.0",
		"webkit.views":      "@webkit/views.py @webkit-stubs/views.pyi web_kit=1.0 types_webkit=2.0",
		"webkit.forms":      "@webkit/forms.py @webkit/forms.pyi web_kit=1.0 web_kit=1.0",
		"webkit.both":       "@webkit/both/__init__.py package web_kit=1.0",
		"webkit.plain":      "@webkit/plain.py web_kit=1.0",
		"webkit.plain.data": "",
		"webkit.fast":       "compiled web_kit=1.0",
		"webkit.faster":     "@webkit/faster.py web_kit=1.0",
		"webkit.rust":       "@webkit/rust/__init__.pyi package compiled web_kit=1.0 web_kit=1.0",
		"webkit.rust.keys":  "@webkit/rust/keys.pyi web_kit=1.0 web_kit=1.0",
		"absent":            "@absent-stubs/__init__.pyi package types_webkit=2.0 types_webkit=2.0",
		"google":            "package",
		"google.protobuf":   "@google/protobuf/__init__.py package protobuf=5.0",
		"google.auth":       "@google/auth/__init__.py package google_auth=2.0",
		"loose.a":           "@loose/a.py loose=(keyless)",
		"webkit.Views":      "", "webkit.": "", "": "", "..": "", "webkit/views": "",
	})
}

func TestNoEnvironmentFindsNothing(t *testing.T) {
	e := Open(nil, workspace.Environment{})
	_, found := e.Locate("a")
	_, err := e.Read("a.py")
	assert.False(t, found)
	assert.Error(t, err)
	assert.Nil(t, e.Distribution("a"))
}

func TestEditableInstalls(t *testing.T) {
	m := newMachine(t, map[string]string{
		"flat/one/__init__.py": "", "flat/docs/conf.py": "", "it's/two/__init__.py": "", "it's/other.py": "", "it's/single.py": "", "hatch/three/__init__.py": "",
		"old/four.py": "", "old/my_four.egg-info/requires.txt": "six\n", "@easy-install.pth": "$ROOT/old\n./egg-1.0-py3.12.egg\n", "@my-four.egg-link": "$ROOT/old\n.",
		"@egg-1.0-py3.12.egg/egg.py": "", "never/five.py": "", "@hack.pth": "import sys; sys.path.append('$ROOT/never')\n# $ROOT/never\n",
		"project/src/own/__init__.py": "", "project/mine.py": "", "project/.venv/src/cloned/six.py": "", "@cloned.pth": "../../../src/cloned\n",
		"@shared/__init__.py": "__path__ = __import__('pkgutil').extend_path(__path__, __name__)", "old/shared/part.py": "",
	})
	m.install("one-1.0", map[string]string{"_one.pth": "$ROOT/flat\r\n"})
	m.install("two-1.0", map[string]string{"__editable___two_1_0_finder.py": `MAPPING: dict[str, str] = {'acme.two': "$ROOT/it's/two", 'single': "$ROOT/it's/single"}`})
	m.install("three-1.0", map[string]string{"_editable_impl_three.py": "F.map_module('three', '$ROOT/hatch/three/__init__.py')"})
	m.install("own-1.0", map[string]string{"own.pth": "$ROOT/project/src\n$ROOT\n", "__editable___own_finder.py": "MAPPING = {'mine': '$ROOT/project/mine'}"})
	m.link("@linked", "project/src/own")
	e := m.open()
	m.expect(e, map[string]string{
		"one":         "flat/one/__init__.py package one=1.0(keyless)",
		"acme":        "package",
		"acme.two":    "it's/two/__init__.py package two=1.0(keyless)",
		"single":      "it's/single.py two=1.0(keyless)",
		"three":       "hatch/three/__init__.py package three=1.0(keyless)",
		"four":        "old/four.py my_four=(keyless)",
		"egg":         "@egg-1.0-py3.12.egg/egg.py egg=(keyless)",
		"six":         "project/.venv/src/cloned/six.py six=(keyless)",
		"shared.part": "old/shared/part.py my_four=(keyless)",
		"other":       "", "five": "", "own": "", "mine": "", "linked": "", "project.mine": "",
	})
	assert.Equal(t, []string{"flat/one/__init__.py", "@_one.pth", "@one-1.0.dist-info/RECORD"}, m.filesOf(e.Distribution("one")))
	assert.Equal(t, []string{"six"}, e.Distribution("My.Four").Requires())
}

func TestInstallsWithoutARecord(t *testing.T) {
	const inPrefix = "lib/python3.12/site-packages/"
	m := newMachine(t, map[string]string{
		"@yaml/__init__.py": "", "@PyYAML-6.0-py3.12.egg-info/top_level.txt": "yaml\n",
		"@PyYAML-6.0-py3.12.egg-info/requires.txt": "Base>=1\n\n[:python_version<'3.9']\nold\n\n[docs]\nsphinx\n",
		"@listed.py": "", "@named_apart-2.0.egg-info/installed-files.txt": "../listed.py\n",
		"@tables.py": "", "@tables-3.0-py3.12.egg-info": "",
		"project/.venv/conda-meta/pytables-3.0-py_0.json": `{"sha256": "ab", "files": ["` + inPrefix + `tables.py", "` + inPrefix + `tables-3.0-py3.12.egg-info"]}`,
	})
	e := m.open()
	m.expect(e, map[string]string{
		"yaml": "@yaml/__init__.py package pyyaml=6.0(keyless)", "listed": "@listed.py named_apart=2.0(keyless)", "tables": "@tables.py tables=3.0",
	})
	assert.Equal(t, []string{"@yaml/__init__.py"}, m.filesOf(e.Distribution("PyYAML")))
	assert.Equal(t, []string{"base", "old"}, e.Distribution("pyyaml").Requires())
}

func TestRequiresLeavesOutExtras(t *testing.T) {
	m := newMachine(t, nil)
	m.install("a-1", map[string]string{"/METADATA": "Name: a\nRequires-Dist: Zope.Interface (>=5)\nRequires-Dist: b[extra]>1; os_name == 'nt'\n" +
		"Requires-Dist: c; extra == 'test'\n\nRequires-Dist: d\n"})
	assert.Equal(t, []string{"b", "zope_interface"}, m.open().Distribution("A").Requires())
}

func TestAKeyStandsForTheCode(t *testing.T) {
	keyOf := func(files map[string]string) string {
		m := newMachine(t, nil)
		m.install("a-1!2+local", files)
		return m.open().Distribution("a").Key
	}
	key := keyOf(map[string]string{"a.py": "x = 1"})
	assert.Regexp(t, `^a-1_2_local-[0-9a-f]{16}$`, key)
	assert.Equal(t, key, keyOf(map[string]string{"a.py": "x = 1", "/INSTALLER": "uv", "../../../bin/a": "#!/here", "__pycache__/a.cpython-312.pyc": ""}))
	assert.NotEqual(t, key, keyOf(map[string]string{"a.py": "x = 2"}))

	m := newMachine(t, map[string]string{"@b.py": "", "@b-1.dist-info/RECORD": "b.py,,\n"})
	m.install("a-1", map[string]string{"a.py": "x = 1"})
	m.write(map[string]string{"@a.py": "x = 'patched'"})
	m.expect(m.open(), map[string]string{"a": "@a.py a=1(keyless)", "b": "@b.py b=1(keyless)"})
}

func TestFindingAnOwnerReadsFewRecords(t *testing.T) {
	m := newMachine(t, nil)
	for i := range 50 {
		m.install(fmt.Sprintf("a%d-1", i), map[string]string{fmt.Sprintf("a%d/__init__.py", i): ""})
	}
	m.install("beautifulsoup4-4", map[string]string{"bs4/__init__.py": ""})
	e := m.open()
	m.expect(e, map[string]string{"bs4": "@bs4/__init__.py package beautifulsoup4=4", "a42": "@a42/__init__.py package a42=1"})
	var read []string
	for _, i := range e.sites[0].installs {
		if i.files != nil {
			read = append(read, i.name)
		}
	}
	assert.Equal(t, []string{"a42", "beautifulsoup4"}, read)
}

func TestWhatMakesAnIndexStale(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"lib/one/used.py", "lib/one/used.py"},
		{"lib/one/new.py", "lib/one"},
		{"lib/one/unused.py", ""},
		{"lib/one/.used.py.swp", ""},
		{"lib/one/__pycache__/used.pyc", ""},
		{"later/two.py", "later"},
		{"@one.pth", "@one.pth"},
		{"@a-1.dist-info/RECORD", "@a-1.dist-info/RECORD"},
		{"project/.venv/pyvenv.cfg", "project/.venv/pyvenv.cfg"},
	} {
		m := newMachine(t, map[string]string{"lib/one/__init__.py": "", "lib/one/used.py": "", "lib/one/unused.py": "", "@one.pth": "$ROOT/lib\n$ROOT/later\n"})
		m.install("a-1", map[string]string{"a.py": ""})
		snapshot, e := &workspace.Snapshot{Started: time.Now().UnixNano()}, m.open()
		var group sync.WaitGroup
		for _, name := range []string{"one.used", "a"} {
			group.Go(func() {
				found, _ := e.Locate(name)
				_, err := e.Read(found.Source)
				assert.NoError(t, err)
			})
		}
		group.Wait()
		snapshot.Environment.Path, snapshot.Observed = e.Path, e.Observed()
		require.Empty(t, m.tree.Compare(snapshot).Changed)
		m.write(map[string]string{c.file: "changed"})
		var got []string
		for _, path := range m.tree.Compare(snapshot).Changed {
			got = append(got, m.short(m.tree.Abs(path)))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), c.file)
	}
}

func TestLinksAndClones(t *testing.T) {
	m := newMachine(t, map[string]string{
		"store/a.py": "x = 1", "store/b/__init__.py": "", "notes.txt": "", "lib/c.py": "", "@c.pth": "$ROOT/lib\n", "@d.py": "", "project/.venv/.gitignore": "*",
	})
	m.link("@a.py", "store/a.py")
	m.link("@b", "store/b")
	m.link("@notes.py", "notes.txt")
	m.link("@broken.py", "nowhere.py")
	testenv.Git(t, m.tree.Path, "init")
	testenv.Git(t, m.tree.Path, "add", "--force", ".venv/.gitignore")
	e := m.open()
	m.expect(e, map[string]string{"a": "@a.py a=(keyless)", "b": "@b/__init__.py package b=(keyless)", "c": "lib/c.py c=(keyless)", "broken": ""})
	content, err := e.Read(m.path("@a.py"))
	require.NoError(t, err)
	assert.Equal(t, "x = 1", string(content))
	for _, name := range []string{"@notes.py", "notes.txt", "@b"} {
		_, err = e.Read(m.path(name))
		assert.Error(t, err, name)
	}

	// Once git tracks the environment, nothing in it leads outside the repository.
	testenv.Git(t, m.tree.Path, "add", "--force", ".")
	e = m.open()
	m.expect(e, map[string]string{"a": "", "b": "", "c": "", "d": "@d.py d=(keyless)"})
	_, err = e.Read(m.path("@a.py"))
	assert.Error(t, err)
}

func FuzzMetadata(f *testing.F) {
	for _, seed := range []string{"\"a,b.py\",sha256=x,1\n../x,,", "MAPPING = {'a': 'C:\\\\a'}", "Requires-Dist: a[b]; extra == 'c'", "[:x]\na>1", "a-1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		i := newInstall(nil, string(content)+distInfo)
		i.files = map[string]int64{}
		i.readRecord(content)
		for name := range i.files {
			assert.True(t, filepath.IsLocal(name), name)
		}
		for _, name := range append(requiredByMetadata(content), requiredByEgg(content)...) {
			assert.Equal(t, normalize(name), name)
		}
		assert.LessOrEqual(t, len(pathLines("a"+eggLink, content)), 1)
		assert.LessOrEqual(t, 4*len(mappings("__editable___a.py", content)), len(content))
	})
}
