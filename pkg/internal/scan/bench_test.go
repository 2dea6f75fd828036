package scan_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/base/gcpace"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

// BenchmarkCold scans the project in CODEMAP_BENCH_ROOT in process, for profiling.
// CODEMAP_ENVIRONMENT may name its libraries.
func BenchmarkCold(b *testing.B) {
	root := os.Getenv("CODEMAP_BENCH_ROOT")
	if root == "" {
		b.Skip("needs a Python project in CODEMAP_BENCH_ROOT")
	}
	environment := os.Getenv("CODEMAP_ENVIRONMENT")
	testenv.Isolate(b)
	b.Setenv("CODEMAP_ENVIRONMENT", environment)
	b.Setenv(index.DirVariable, b.TempDir())
	gcpace.Tune(200)
	tree, err := workspace.Open(root)
	require.NoError(b, err)
	defer tree.Close()
	b.ReportAllocs()
	for b.Loop() {
		_, err := scan.Update(b.Context(), scan.Options{Tree: tree})
		require.NoError(b, err)
	}
}
