package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestSitePackagesOfEachLayout(t *testing.T) {
	const system = "home = $ROOT/base/bin\nversion_info = 3.12.4.final.0\ninclude-system-site-packages = "
	for name, c := range map[string]struct{ settings, folders, link, want string }{
		"venv":          {"", "env/lib/python3.12/site-packages", "env/lib64 lib", "env/lib/python3.12/site-packages"},
		"conda":         {"", "env/lib/python3.12/site-packages", "env/lib/python3.1 python3.12", "env/lib/python3.12/site-packages"},
		"Windows":       {"", "env/Lib/site-packages", "", "env/Lib/site-packages"},
		"free threads":  {"version = 3.14.0", "env/lib/python3.14t/site-packages", "", "env/lib/python3.14t/site-packages"},
		"PyPy":          {"", "env/lib/pypy3.11/site-packages", "", "env/lib/pypy3.11/site-packages"},
		"old PyPy":      {"", "env/site-packages", "", "env/site-packages"},
		"Fedora":        {"", "env/lib/python3.12/site-packages env/lib64/python3.12/site-packages", "", "env/lib64/python3.12/site-packages env/lib/python3.12/site-packages"},
		"Debian":        {"", "env/lib/python3/dist-packages env/local/lib/python3.11/dist-packages", "", "env/local/lib/python3.11/dist-packages env/lib/python3/dist-packages"},
		"only python3":  {"", "env/lib/python3/dist-packages", "", "env/lib/python3/dist-packages"},
		"the newest":    {"", "env/lib/python3.9/site-packages env/lib/python3.10/site-packages", "", "env/lib/python3.10/site-packages"},
		"the one named": {"\ufeffVersion=3.9.2\r\n", "env/lib/python3.9/site-packages env/lib/python3.10/site-packages", "", "env/lib/python3.9/site-packages"},
		"with the system's": {
			system + "true", "env/lib/python3.12/site-packages base/lib/python3.12/site-packages base/lib/python3.13/site-packages", "",
			"env/lib/python3.12/site-packages base/lib/python3.12/site-packages",
		},
		"not another version's": {system + "true", "env/lib/python3.12/site-packages base/lib/python3.13/site-packages", "", "env/lib/python3.12/site-packages"},
		"without the system's":  {system + "false", "env/lib/python3.12/site-packages base/lib/python3.12/site-packages", "", "env/lib/python3.12/site-packages"},
		"empty":                 {"", "env/lib/python3.12", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := filepath.EvalSymlinks(t.TempDir())
			require.NoError(t, err)
			testenv.Write(t, root, map[string]string{"env/pyvenv.cfg": strings.ReplaceAll(c.settings, "$ROOT", root)})
			for dir := range strings.FieldsSeq(c.folders) {
				require.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
			}
			if link, target, ok := strings.Cut(c.link, " "); ok && os.Symlink(target, filepath.Join(root, link)) != nil {
				t.Skip("needs symbolic links")
			}
			var got []string
			for _, site := range SitePackages(filepath.Join(root, "env"), nil) {
				got = append(got, filepath.ToSlash(site[len(root)+1:]))
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}
