package languages

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
)

// FuzzRead checks that any bytes give an outline within the file, which fits a budget, and imports that can be linked.
func FuzzRead(f *testing.F) {
	samples, err := filepath.Glob("../../../tests/testdata/languages/*")
	require.NoError(f, err)
	for _, sample := range samples {
		content, err := os.ReadFile(sample)
		require.NoError(f, err)
		f.Add(filepath.Ext(sample), content)
		f.Add(filepath.Ext(sample), content[:len(content)/2])
	}
	f.Add(".rs", []byte("pub use crate::{a::{b, c as d}, self, super::*};\nmod e;\n"))
	f.Add(".ts", []byte("import a, {b as c} from './d'\nexport * from '@/e'\nconst f = require('g')\n"))
	f.Add(".svelte", []byte("<A {...b} on:c={d} use:e f=\"{`${g(/}/)}`}\">{#await import('./h')}"))
	f.Fuzz(func(t *testing.T, extension string, content []byte) {
		file := Read("a"+extension, content, true)
		for _, symbol := range file.Symbols {
			require.True(t, 1 <= symbol.First() && symbol.First() <= symbol.StartLine && symbol.StartLine <= symbol.EndLine && symbol.EndLine <= file.Lines, "%+v", symbol)
			require.NotContains(t, symbol.Name, index.NameEnd)
		}
		NewLinker([]string{file.Path}, []index.Source{file}, func(string) string { return "" }).Link(0, &file)
		const budget = 200
		file.Fit(budget)
		require.True(t, file.Size() <= budget || len(file.Symbols) == 0, file.Text())
	})
}
