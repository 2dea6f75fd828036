package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestMCPReadsOnlyTheEnvironmentsPythonFiles(t *testing.T) {
	root, prefix := shop(t), t.TempDir()
	site := filepath.Join(prefix, "lib", "python3.13", "site-packages")
	testenv.Write(t, prefix, map[string]string{"pyvenv.cfg": "", "bin/tool.py": "hidden = 1\n", "notes.txt": "hidden\n"})
	testenv.Write(t, site, map[string]string{"lib/__init__.py": "def helper(): pass\n", "lib/data.txt": "hidden\n"})
	require.NoError(t, os.Symlink(filepath.Join(prefix, "notes.txt"), filepath.Join(site, "link.py")))
	t.Setenv("CODEMAP_ENVIRONMENT", prefix)
	client, file := connect(t, root), filepath.Join(site, "lib", "__init__.py")
	for _, target := range []string{"lib.helper", file, file + ":1-1", file + "::helper"} {
		assert.Regexp(t, `\[library lib\]\n1\tdef helper`, client.call("show", object{"targets": []string{target}}))
	}
	assert.Contains(t, client.call("query", object{"command": "outline", "args": []string{file}}), "helper")
	for _, path := range []string{site + "/lib/data.txt", site + "/link.py", prefix + "/bin/tool.py", site + "/../../../bin/tool.py"} {
		assert.Regexp(t, "^error: .*outside the project", client.call("show", object{"targets": []string{path}}))
		assert.Regexp(t, "^error: .*outside the project", client.call("query", object{"command": "outline", "args": []string{path}}))
	}
}
