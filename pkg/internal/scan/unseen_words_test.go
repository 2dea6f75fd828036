package scan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/index"
)

func TestWordRoles(t *testing.T) {
	for text, want := range map[string]index.WordRole{
		"name()":                             index.AnyRole,
		"x = name":                           index.AnyRole,
		"# the name of it":                   index.AnyRole,
		"name(a=1)":                          index.AnyRole,
		"from a import (\n b,\n)\nname":      index.AnyRole,
		"ｎame()":                             index.AnyRole,
		"async def name(): ...":              index.MayDefine,
		"a, name = b":                        index.MayDefine,
		"self.name: int":                     index.MayDefine,
		"for a, name in b: ...":              index.MayDefine,
		"with a as name: ...":                index.MayDefine,
		"import a.name":                      index.MayImport,
		"from a import (  # (b)\n b,\n name": index.MayImport,
		"from a import b, \\\n name":         index.MayImport,
		"load('a.name')":                     index.MayImport,
		"x = 1\rimport name\r":               index.MayImport,
	} {
		role, found := wordRoles("a.py", []byte(text))["name"]
		assert.True(t, found, text)
		assert.Equal(t, want, role, text)
	}
	assert.Equal(t, index.MayImport, wordRoles("name/a.py", []byte("from . import b"))["name"])
	assert.NotContains(t, wordRoles("name/a.py", []byte("import b")), "name")
}

func FuzzWordRoles(f *testing.F) {
	f.Add("from . import (a,\n b)\nself.c: int = '\\nd.e'\n")
	f.Fuzz(func(t *testing.T, text string) {
		assert.Contains(t, wordRoles("a.py", []byte("\n\n"+text+"\nlast")), "last")
	})
}
