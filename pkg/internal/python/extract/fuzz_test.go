package extract

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
)

// FuzzExtract checks that no source makes extraction panic, and that facts survive the cache's format.
// Its seeds are the Python files of the end-to-end scripts.
func FuzzExtract(f *testing.F) {
	scripts, err := filepath.Glob("../../../../tests/scripts/*.txtar")
	require.NoError(f, err)
	require.NotEmpty(f, scripts)
	for _, script := range scripts {
		data, err := os.ReadFile(script)
		require.NoError(f, err)
		for _, file := range txtar.Parse(data).Files {
			if filepath.Ext(file.Name) == ".py" && len(file.Data) > 0 && file.Name != "hostile.py" {
				f.Add(file.Data)
			}
		}
	}
	var extractor Extractor
	f.Fuzz(func(t *testing.T, data []byte) {
		encoded := extractor.extract(source.Read("a.py", data)).Encode(nil)
		decoded, err := facts.Decode(string(encoded))
		require.NoError(t, err)
		require.Equal(t, encoded, decoded.Encode(nil))
		require.Equal(t, encoded, new(Extractor).extract(source.Read("a.py", data)).Encode(nil), "facts must depend on the bytes alone")
		_, _ = facts.Decode(string(data))
	})
}
